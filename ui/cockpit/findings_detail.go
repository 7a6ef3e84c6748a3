package cockpit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/moot/moot/pipeline/falsify"
	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/ui/cockpit/internal/layout"
	"github.com/moot/moot/ui/internal/render"
	"github.com/moot/moot/ui/internal/safe"
)

// widestText keeps lines of prose short enough to read.
const widestText = 120

func (t *findingsTab) drawDetail(area layout.Rect) []string {
	a, cluster, width := t.app, t.current(), min(textWidth(area), widestText)
	var pinned []string
	if t.opened && area.H > 1 {
		signs := " " + a.checkbox(cluster.Selected) + " " + a.look.Badge(cluster.Severity) + " " + a.agreement(cluster, a.state.Panel()) + " " + a.standing(cluster)
		pinned = []string{a.look.Selection.Under(a.look.Spread(signs, fmt.Sprintf("%d/%d ", t.cursor+1, len(t.listed)), area.W))}
		a.onTap(layout.Rect{X: area.X, Y: area.Y, W: checkboxCells, H: 1}, a.toggle)
	}
	lines := a.scroll(&t.detail, a.detailLines(cluster, width), area.Below(len(pinned)))
	if len(a.slow.wanted) == 0 && t.cursor+1 < len(t.listed) {
		a.detailLines(t.listed[t.cursor+1], width) // so that it is rendered by the time the cursor gets there
	}
	return append(pinned, lines...)
}

func (a *app) detailLines(cluster *journal.Cluster, width int) []string {
	return joinBlocks(
		slices.Concat(prose(a.look.Bold, safe.Line(cluster.Title), width), a.factLines(cluster, width), a.flagLines(cluster, width)),
		a.triggerLines(cluster, width),
		a.codeLines(cluster, width),
		a.markdown(cluster.Body, width),
		a.section("Suggestion", a.suggestionLines(cluster, width)),
		a.section("Challenges", a.challengeLines(cluster, width)),
		a.section("In their own words", a.memberLines(cluster, width)),
		a.section("Questions", a.questionLines(cluster, width)),
	)
}

// joinBlocks puts an empty line between the blocks that have lines.
func joinBlocks(blocks ...[]string) []string {
	var lines []string
	for _, block := range blocks {
		if len(block) > 0 && len(lines) > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, block...)
	}
	return lines
}

func (a *app) section(name string, lines []string) []string {
	if len(lines) == 0 {
		return nil
	}
	return append([]string{a.look.Title.Render(name)}, lines...)
}

// indented is Markdown under a name.
func (a *app) indented(text string, width int) []string {
	return inset(inset(a.markdown(text, max(width-2, 1))))
}

func (a *app) triggerLines(cluster *journal.Cluster, width int) []string {
	if cluster.Trigger == "" {
		return nil
	}
	return render.Wrap(a.look.Title.Render("Trigger")+" "+safe.Line(cluster.Trigger), width)
}

func (a *app) factLines(cluster *journal.Cluster, width int) []string {
	var edited, worth string
	if cluster.Worth != nil {
		worth = fmt.Sprintf("worth %.0f/%d", *cluster.Worth, falsify.MaxWorth)
	}
	if cluster.Edited {
		edited = "edited"
	}
	facts := a.dotted(strings.Join(lensesOf(cluster), ", "), strings.Join(cluster.Reviewers, ", "), worth, edited)
	return render.Wrap(a.look.Accent.Render(safe.Line(cluster.Location()))+"  "+a.look.Muted.Render(safe.Line(facts)), width)
}

func (a *app) flagLines(cluster *journal.Cluster, width int) []string {
	look, g := a.look, a.look.Glyphs
	var lines []string
	flag := func(applies bool, style render.Style, sign, text string) {
		if applies {
			lines = append(lines, signed(style, sign, text, width)...)
		}
	}
	flag(cluster.Place == finding.Missing, look.Warning, g.Warning, "There is no such file or line.")
	flag(cluster.Place == finding.Outside, look.Warning, g.Warning, "The change does not touch this file.")
	flag(cluster.Place == finding.InFile, look.Muted, g.Bullet, "Not on a line of the diff.")
	flag(cluster.Old, look.Muted, g.Bullet, "About removed code.")
	flag(cluster.ClaimedLine > 0, look.Muted, g.Bullet, fmt.Sprintf("The reviewer said line %d; its quote is here.", cluster.ClaimedLine))
	flag(cluster.Posted, look.OK, g.OK, "Already posted to the pull request.")
	flag(cluster.Dismissed, look.Muted, g.Cancelled, strings.TrimSuffix("Dismissed: "+cluster.Reason, ": "))
	flag(cluster.Unrated, look.Warning, g.Warning, "Its reviewer gave no severity that moot knows.")
	flag(cluster.OffBecause != "" && !cluster.Decided, look.Muted, g.Bullet,
		"It starts off: "+string(cluster.OffBecause)+". "+a.keys.keyOf("toggle")+" switches it on.")
	if earlier := a.state.Earlier; earlier != nil {
		for _, f := range earlier.Findings {
			flag(f.Cluster == cluster.ID && !cluster.Carried, look.Muted, g.Bullet, "Found in the earlier run too.")
			flag(f.Cluster == cluster.ID && cluster.Carried, look.Muted, g.Bullet,
				strings.TrimSuffix("From the earlier run, and "+string(f.Standing)+": "+f.Rationale, ": "))
		}
	}
	return lines
}

func (a *app) codeLines(cluster *journal.Cluster, width int) []string {
	if file := a.change.File(cluster.File); file != nil && cluster.Line > 0 && cluster.Place != finding.Missing {
		if lines := a.excerpt(file, cluster.Span(), width); len(lines) > 0 {
			return lines
		}
	}
	if cluster.Code == "" {
		return nil
	}
	return a.code(cluster.File, cluster.Code, width)
}

func (a *app) suggestionLines(cluster *journal.Cluster, width int) []string {
	if cluster.Suggestion == "" {
		return nil
	}
	edge := a.look.Added.Render(a.look.Glyphs.Vertical) + " "
	return render.Indent(slices.Clone(a.code(cluster.File, cluster.Suggestion, max(width-2, 1))), edge, edge)
}

func (a *app) challengeLines(cluster *journal.Cluster, width int) []string {
	look := a.look
	var lines []string
	for _, challenge := range cluster.Challenges {
		lines = append(lines, render.Wrap(look.Bold.Render(safe.Line(challenge.Reviewer))+" "+a.stance(challenge), width)...)
		if challenge.Void != "" {
			lines = append(lines, inset(inset(signed(look.Warning, look.Glyphs.Warning, "Does not count: "+challenge.Void, width-2)))...)
		}
		if challenge.Unconfirmed != "" {
			lines = append(lines, inset(inset(signed(look.Warning, look.Glyphs.Warning, "Not confirmed: "+challenge.Unconfirmed, width-2)))...)
		}
		lines = append(lines, a.indented(challenge.Rationale, width)...)
		if challenge.Quote != "" && (challenge.Falsified || challenge.Confirms()) {
			edge := "  " + look.Border.Render(look.Glyphs.Vertical) + " "
			lines = append(lines, render.Indent(slices.Clone(a.code(cluster.File, challenge.Quote, max(width-4, 1))), edge, edge)...)
		}
	}
	switch {
	case cluster.Own():
	case cluster.Checking:
		lines = append(lines, look.Muted.Render("Waiting for a challenger"+look.Glyphs.Ellipsis))
	case a.state.Settings.NoFalsify && len(lines) == 0:
		lines = prose(look.Muted, "The gate is off: "+render.WhyNoGate(a.state.Settings)+".", width)
	case len(lines) == 0:
		lines = prose(look.Warning, "No challenger gave a usable answer.", width)
	}
	return lines
}

func (a *app) stance(challenge falsify.Challenge) string {
	word, style := "stands", a.look.Verdict(falsify.Upheld)
	switch {
	case challenge.Void != "":
		word, style = "void", a.look.Muted
	case challenge.Falsified && challenge.Confidence >= a.state.Settings.Gate.Threshold:
		word, style = "refutes", a.look.Verdict(falsify.Refuted)
	case challenge.Falsified:
		word, style = "doubts", a.look.Verdict(falsify.Contested)
	case challenge.Confirms():
		word = "confirms"
	case challenge.Standing == falsify.Unproven:
		word, style = "cannot tell", a.look.Verdict(falsify.Unverified)
	}
	return style.Render(fmt.Sprintf("%s %.2f", word, challenge.Confidence))
}

func (a *app) memberLines(cluster *journal.Cluster, width int) []string {
	if len(cluster.Members) == 1 && !cluster.Edited {
		return nil
	}
	look := a.look
	var lines []string
	for _, member := range cluster.Members {
		who := look.Bold.Render(safe.Line(member.Reviewer)) + " " + look.Severity(member.Severity).Render(safe.Line(string(member.Severity)))
		if member.Location() != cluster.Location() {
			who += " " + look.Muted.Render(safe.Line(member.Location()))
		}
		if member.Title == cluster.Title && member.Body == cluster.Body {
			lines = append(lines, render.Wrap(who+"  "+look.Muted.Render("as above"), width)...)
			continue
		}
		lines = append(lines, render.Indent(render.Wrap(who+"  "+safe.Line(member.Title), width-2), "", "  ")...)
		lines = append(lines, a.indented(member.Body, width)...)
	}
	return lines
}

func (a *app) questionLines(cluster *journal.Cluster, width int) []string {
	look := a.look
	var lines []string
	for _, question := range cluster.Questions {
		call := question.Call
		a.canvas.answering = a.canvas.answering || call.Pending()
		lines = append(lines, signed(look.Accent, ">", call.Label, width)...)
		lines = append(lines, look.Bold.Render(safe.Line(question.Reviewer))+" "+a.mark(call.Status))
		switch live := a.feed.live[call.ID]; {
		case call.Status == journal.Done:
			lines = append(lines, a.indented(a.feed.answers[call.ID], width)...)
		case call.Outcome.Failure != nil:
			lines = append(lines, signed(look.Failed, " ", call.Outcome.Failure.Error(), width)...)
		case live.Readable != "":
			lines = append(lines, signed(look.Text, " ", tail(strings.TrimSpace(live.Readable)), width)...)
		default:
			lines = append(lines, signed(look.Muted, " ", a.dotted(string(call.Status), live.Status), width)...)
		}
	}
	return lines
}
