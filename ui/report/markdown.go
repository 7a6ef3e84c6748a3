package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/moot/moot/pipeline/diff"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/publish"
	"github.com/moot/moot/ui/internal/render"
	"github.com/moot/moot/ui/internal/safe"
)

// document is a Markdown report. It may be pasted into a comment or a job summary, so untrusted text is defused.
type document struct{ blocks []string }

func writeMarkdown(w io.Writer, state *journal.State, change *diff.Change) error {
	d := &document{}
	d.head(state)
	d.section("Summary", prose(state.Summary.Text))
	var on, off []string
	for _, cluster := range state.Clusters {
		if cluster.Selected {
			on = append(on, clusterMarkdown(state, cluster, change))
		} else {
			off = append(off, clusterMarkdown(state, cluster, change))
		}
	}
	d.section("Findings", strings.Join(on, "\n\n"))
	d.section("Switched off", strings.Join(off, "\n\n"))
	d.section("Earlier findings", bullets(earlierFindings(state), func(e journal.EarlierFinding) string {
		return joinSome(" · ", "**"+inline(string(e.Standing))+"**", inline(e.Title), codeSpan(e.Location()), inline(e.Rationale))
	}))
	d.section("Risk", bullets(state.Risk.Factors, func(f journal.RiskFactor) string {
		return fmt.Sprintf("**%+d** %s (%s)", f.Points, inline(f.Title), inline(f.Why))
	}))
	d.section("Reviewers", bullets(state.Reviewers, func(r journal.ReviewerState) string { return reviewerMarkdown(state, r) }))
	d.section("Not reviewed", bullets(omitted(state), func(f journal.FileState) string {
		return codeSpan(f.Path) + ": " + inline(omission(f))
	}))
	_, err := io.WriteString(w, safe.Verbatim(joinSome("\n\n", d.blocks...))+"\n")
	return err
}

func (d *document) head(state *journal.State) {
	outcome := "**" + tally(state) + "**"
	if !state.Settings.NoReview {
		outcome += " · risk " + render.RiskWords(state.Risk)
	}
	d.blocks = append(d.blocks, joinSome(": ", "# Review of "+codeSpan(state.Target.Name), inline(state.Target.Title)), outcome)
	warnings := gaps(state)
	if state.Target.Scripted {
		warnings = append(warnings, scriptedNotice)
	}
	if len(warnings) > 0 {
		d.blocks = append(d.blocks, "> [!WARNING]\n> "+inline(strings.Join(warnings, " ")))
	}
	d.blocks = append(d.blocks, bullets(facts(state), func(f fact) string { return f.Label + ": " + inline(f.Value) }))
}

func (d *document) section(heading, body string) {
	if body != "" {
		d.blocks = append(d.blocks, "## "+heading, body)
	}
}

func clusterMarkdown(state *journal.State, cluster journal.Cluster, change *diff.Change) string {
	var trigger, code, suggestion string
	if cluster.Trigger != "" {
		trigger = "**Trigger:** " + inline(cluster.Trigger)
	}
	if lines := excerpt(change, cluster.Finding); len(lines) > 0 {
		signed := collect(lines, func(line diff.Line) string { return string(line.Op) + clip(line.Text) })
		code = publish.CodeBlock("diff", strings.Join(signed, "\n"))
	}
	if cluster.Suggestion != "" {
		suggestion = "Suggestion:\n\n" + publish.CodeBlock("", cluster.Suggestion)
	}
	var challenges []string
	for _, challenge := range cluster.Challenges {
		who := "- **" + inline(challenge.Reviewer) + "** " + inline(stance(challenge))
		challenges = append(challenges, joinSome(": ", who, inline(challenge.Rationale)))
	}
	if len(challenges) > 0 {
		challenges[0] = "Challenges:\n\n" + challenges[0]
	}
	return joinSome("\n\n",
		"### "+strings.ToUpper(inline(string(cluster.Severity)))+": "+inline(cluster.Title),
		joinSome(" · ", codeSpan(cluster.Location()), "**"+cluster.Label()+"**", inline(agreement(state, cluster)),
			inline(cluster.Lens), inline(strings.Join(remarks(cluster), ", "))),
		trigger, code, prose(cluster.Body), suggestion, strings.Join(challenges, "\n"))
}

func reviewerMarkdown(state *journal.State, reviewer journal.ReviewerState) string {
	lines := []string{joinSome(" · ", "**"+inline(reviewer.Name)+"** "+string(reviewer.Status),
		inline(reviewer.Model), strings.Join(work(state, reviewer), " · "))}
	if reviewer.Failure != nil {
		lines = append(lines, "Cause: "+inline(reviewer.Failure.Error()))
	}
	for _, warning := range reviewer.Warnings {
		lines = append(lines, "Warning: "+inline(warning))
	}
	return strings.Join(lines, "\n  - ")
}

func bullets[T any](items []T, text func(T) string) string {
	return strings.Join(collect(items, func(item T) string { return "- " + text(item) }), "\n")
}

// prose spells out controls first: "<U+202E>" must itself be defused, or a page would take it for a tag.
func prose(untrusted string) string {
	return strings.TrimSpace(publish.Defuse(safe.Verbatim(untrusted)))
}

func inline(untrusted string) string { return publish.DefuseLine(safe.Line(untrusted)) }

func codeSpan(text string) string {
	if text == "" {
		return ""
	}
	return publish.CodeSpan(safe.Code(text))
}

// clip shortens a minified line.
func clip(line string) string {
	const longest = 600
	if len(line) <= longest {
		return line
	}
	return render.Plain().Cut(line, longest)
}
