package cockpit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/ui/internal/render"
	"github.com/moot/moot/ui/internal/safe"
)

func (a *app) showOverview() {
	a.push(&sheet{app: a, title: "Overview", text: func(width int) []string {
		return joinBlocks(a.targetLines(width), a.troubleLines(width), a.riskLines(width), a.earlierLines(width),
			a.lensLines(width), a.panelLines(width), a.fileLines(width), a.relatedLines(width))
	}})
}

// gaps name whatever keeps the review from being whole. A file is not unread while its turn may still come.
func (a *app) gaps() []string {
	var gaps []string
	counts := map[journal.Status]int{}
	var warned, unread int
	for i := range a.state.Reviewers {
		counts[a.state.Reviewers[i].Status]++
		warned += len(a.state.Reviewers[i].Warnings)
	}
	if a.state.Settled {
		unread = len(a.state.Unread())
	}
	add := func(n int, noun, what string) {
		if n > 0 {
			gaps = append(gaps, render.Count(n, noun)+what)
		}
	}
	add(counts[journal.Failed], "reviewer", " failed")
	add(unread, "file", " unread")
	add(counts[journal.Partial], "reviewer", " unfinished")
	add(counts[journal.Cancelled], "reviewer", " cancelled")
	add(warned, "warning", "")
	return gaps
}

// labelled wraps untrusted text behind a label.
func (a *app) labelled(label, text string, width int) []string {
	if text == "" {
		return nil
	}
	return render.Indent(render.Wrap(a.look.Muted.Render(safe.Line(label))+" "+safe.Line(text), width-2), "", "  ")
}

func (a *app) targetLines(width int) []string {
	target := a.state.Target
	lines := slices.Concat(
		prose(a.look.Bold, safe.Line(target.Name+" "+target.Title), width),
		a.labelled("base", a.dotted(strings.TrimSpace(target.BaseRef+" "+short(target.Base)), target.BaseReason), width),
		a.labelled("head", short(target.Head), width),
		a.labelled("run ", a.dotted(a.state.ID, a.cost()), width),
	)
	if target.Scripted {
		lines = append(lines, signed(a.look.Warning, a.look.Glyphs.Warning, "The reviewers are scripts, not models.", width)...)
	}
	return lines
}

func short(hash string) string { return hash[:min(len(hash), 8)] }

func (a *app) troubleLines(width int) []string {
	look, g := a.look, a.look.Glyphs
	var lines []string
	for _, reviewer := range a.state.Reviewers {
		switch {
		case reviewer.Failure != nil:
			lines = append(lines, signed(look.Failed, g.Failed, reviewer.Name+": "+reviewer.Failure.Error(), width)...)
		case reviewer.Status == journal.Cancelled:
			lines = append(lines, signed(look.Warning, g.Cancelled, reviewer.Name+": cancelled", width)...)
		}
		for _, warning := range reviewer.Warnings {
			lines = append(lines, signed(look.Warning, g.Warning, reviewer.Name+": "+warning, width)...)
		}
	}
	return lines
}

func (a *app) riskLines(width int) []string {
	look, risk := a.look, a.state.Risk
	if risk.Level == "unknown" && risk.Score == 0 {
		return a.section("Risk", prose(look.Muted, "Unknown: not all of the change has been read.", width))
	}
	lines := []string{look.Title.Render("Risk") + " " + look.Risk(risk.Level).Render(render.RiskWords(risk)) + look.Muted.Render(" of 100")}
	for _, factor := range risk.Factors {
		points, title, why := fmt.Sprintf("%+3d ", factor.Points), safe.Line(factor.Title), look.Muted.Render(factor.Why)
		if render.Width(points+title+why)+2 <= width {
			lines = append(lines, look.Spread(points+title, why, width))
		} else {
			lines = append(lines, look.Cut(points+title, width), look.Cut("    "+why, width))
		}
	}
	note := "Each adds to those above it, by its severity, agreement and verdict. Minor ones never add up to a grave one."
	if len(risk.Factors) == 0 {
		note = "No standing finding adds to it."
	}
	return append(lines, prose(look.Muted, note, width)...)
}

func (a *app) earlierCounts() string {
	if a.state.Earlier == nil {
		return ""
	}
	counts := map[journal.Standing]int{}
	for i := range a.state.Earlier.Findings {
		counts[a.state.Earlier.Findings[i].Standing]++
	}
	var parts []string
	for _, standing := range []journal.Standing{journal.Resolved, journal.StillPresent, journal.PartlyResolved, journal.NotVerifiable} {
		if counts[standing] > 0 {
			parts = append(parts, fmt.Sprint(counts[standing], " ", standing))
		}
	}
	return strings.Join(parts, ", ")
}

func (a *app) earlierLines(width int) []string {
	earlier, look := a.state.Earlier, a.look
	if earlier == nil {
		return nil
	}
	var lines []string
	if len(earlier.Seen) > 0 {
		lines = prose(look.Muted, "Only what changed since then was read.", width)
	}
	for _, f := range earlier.Findings {
		style := look.Warning
		if f.Standing == journal.Resolved {
			style = look.OK
		}
		text := style.Render(string(f.Standing)) + " " + safe.Line(f.Title) + " " + look.Muted.Render(safe.Line(a.dotted(f.Location(), f.Rationale)))
		lines = append(lines, render.Indent(render.Wrap(text, width-2), "", "  ")...)
	}
	return a.section("Earlier findings", lines)
}

func (a *app) lensLines(width int) []string {
	settings := a.state.Settings
	var lines []string
	for _, lens := range settings.Lenses {
		lines = append(lines, a.labelled(lens.Name, lens.Prompt, width)...)
	}
	if settings.Deep {
		lines = append(lines, a.labelled("deep", "One call for each lens.", width)...)
	}
	lines = append(lines, a.labelled("focus", settings.Focus, width)...)
	for _, document := range slices.Concat(settings.Guidance, settings.Context) {
		lines = append(lines, a.labelled("reads", document.Name, width)...)
	}
	gate := fmt.Sprintf("One challenger refutes with a confidence of %.2f or more.", settings.Gate.Threshold)
	switch {
	case settings.NoFalsify:
		gate = "Off: " + render.WhyNoGate(settings) + "."
	case settings.Gate.Majority:
		gate = fmt.Sprintf("Most challengers must refute, with a confidence of %.2f or more.", settings.Gate.Threshold)
	}
	return joinBlocks(a.section("Lenses", lines), a.section("Gate", prose(a.look.Text, gate, width)))
}

func (a *app) panelLines(width int) []string {
	var lines []string
	for i := range a.state.Reviewers {
		reviewer := &a.state.Reviewers[i]
		lines = append(lines, a.labelled(reviewer.Name, a.dotted(a.describe(reviewer), reviewer.Runs), width)...)
	}
	return a.section("Reviewers", lines)
}

// mostFilesListed bounds a list that is built for every frame. The Diff tab has them all.
const mostFilesListed = 100

func (a *app) fileLines(width int) []string {
	look := a.look
	var unread, skipped []string
	for _, file := range a.state.Files {
		switch {
		case file.Skipped != "" && file.Unread:
			unread = append(unread, file.Path+" ("+file.Skipped+")")
		case file.Skipped != "":
			skipped = append(skipped, file.Path+" ("+file.Skipped+")")
		case file.Unread && a.state.Settled:
			unread = append(unread, file.Path)
		}
	}
	return joinBlocks(
		a.section("Read by no reviewer", pathLines(look.Warning, look.Glyphs.Warning, unread, width)),
		a.section("Skipped", pathLines(look.Muted, look.Glyphs.Bullet, skipped, width)),
	)
}

func pathLines(style render.Style, sign string, paths []string, width int) (lines []string) {
	for _, path := range paths[:min(len(paths), mostFilesListed)] {
		lines = append(lines, signed(style, sign, safe.Line(path), width)...)
	}
	if more := len(paths) - mostFilesListed; more > 0 {
		lines = append(lines, style.Render(fmt.Sprintf("  and %d more", more)))
	}
	return lines
}

// relatedLines say what the reviewers were shown of the repository beside the change.
func (a *app) relatedLines(width int) []string {
	sent := a.state.Related()
	if n := len(a.state.Settings.Commits); n > 0 {
		sent = slices.Insert(sent, 0, render.Count(n, "commit message"))
	}
	return a.section("Also sent", pathLines(a.look.Muted, a.look.Glyphs.Bullet, sent, width))
}
