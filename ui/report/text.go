package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/moot/moot/pipeline/diff"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/ui/internal/render"
	"github.com/moot/moot/ui/internal/safe"
)

func writeText(w io.Writer, state *journal.State, change *diff.Change) error {
	p := newPrinter(w)
	p.run(state, change)
	return p.flush()
}

// run ends with the outcome, since the end is what stays on a terminal's screen.
func (p *printer) run(state *journal.State, change *diff.Change) {
	p.head(state)
	p.reviewers(state)
	if state.Summary.Text != "" {
		p.heading("Summary")
		p.markdown("  ", state.Summary.Text)
	}
	if len(state.Clusters) > 0 {
		p.heading("Findings")
	}
	for i, cluster := range state.Clusters {
		if i > 0 {
			p.line("")
		}
		p.cluster(state, cluster, change)
	}
	p.earlier(state)
	p.omitted(state)
	p.risk(state)
	p.outcome(state)
}

func (p *printer) head(state *journal.State) {
	p.hang("", joinSome("  ", p.Title.Render(safe.Line(state.Target.Name)), p.Bold.Render(safe.Line(state.Target.Title))))
	for _, f := range facts(state) {
		p.hang("  "+p.Muted.Render(render.Pad(f.Label, 8)), safe.Line(f.Value))
	}
	if state.Target.Scripted {
		p.hang("  ", p.Warning.Render(scriptedNotice))
	}
}

func (p *printer) reviewers(state *journal.State) {
	p.heading("Reviewers")
	var longest int
	for _, reviewer := range state.Reviewers {
		longest = max(longest, render.Width(safe.Line(reviewer.Name)))
	}
	for _, reviewer := range state.Reviewers {
		name := p.Bold.Render(render.Pad(safe.Line(reviewer.Name), longest))
		status := p.Status(reviewer.Status).Render(string(reviewer.Status))
		p.hang("  "+p.Mark(reviewer.Status)+" ", name+"  "+p.join(status, safe.Line(reviewer.Model), p.join(work(state, reviewer)...)))
		if failure := reviewer.Failure; failure != nil {
			p.hang("      ", p.Failed.Render(safe.Line(failure.Cause)))
			if failure.Remedy != "" {
				p.hang("      "+p.Glyphs.Arrow+" ", safe.Line(failure.Remedy))
			}
		}
		for _, warning := range reviewer.Warnings {
			p.hang("      "+p.Warning.Render(p.Glyphs.Warning)+" ", safe.Line(warning))
		}
	}
}

func (p *printer) cluster(state *journal.State, cluster journal.Cluster, change *diff.Change) {
	const indent = "      "
	box, title := "[x]", p.Bold
	if !cluster.Selected {
		box, title = "[ ]", p.Muted
	}
	p.hang("  "+box+" ", p.Badge(cluster.Severity)+" "+title.Render(safe.Line(cluster.Title)))
	p.hang(indent, p.join(
		p.Accent.Render(safe.Line(location(cluster.Finding))),
		p.Label(&cluster),
		safe.Line(agreement(state, cluster)),
		safe.Line(cluster.Lens),
		p.Warning.Render(safe.Line(strings.Join(remarks(cluster), ", "))),
	))
	if cluster.Trigger != "" {
		p.hang(indent, p.Bold.Render("Trigger:")+" "+safe.Line(cluster.Trigger))
	}
	code := p.Excerpt(cluster.File, excerpt(change, cluster.Finding), cluster.Span(), p.width-len(indent))
	p.line(render.Indent(code, indent, indent)...)
	p.markdown(indent, cluster.Body)
	if cluster.Suggestion != "" {
		p.line(indent + p.Muted.Render("Suggestion:"))
		for _, line := range p.Code(cluster.File, cluster.Suggestion) {
			parts := render.Break(line, p.width-len(indent)-2)
			p.line(render.Indent(parts, indent+"  ", indent+p.Muted.Render(p.Glyphs.Continue)+" ")...)
		}
	}
	for _, challenge := range cluster.Challenges {
		style := p.OK
		if challenge.Falsified {
			style = p.Warning
		}
		who := p.Bold.Render(safe.Line(challenge.Reviewer)) + " " + style.Render(safe.Line(stance(challenge)))
		p.hang(indent+p.Muted.Render(p.Glyphs.Bullet)+" ", joinSome(": ", who, safe.Line(challenge.Rationale)))
	}
}

func (p *printer) earlier(state *journal.State) {
	for i, earlier := range earlierFindings(state) {
		if i == 0 {
			p.heading("Since run " + safe.Line(state.Earlier.Run))
		}
		style := p.Warning
		if earlier.Standing == journal.Resolved {
			style = p.OK
		}
		p.hang("  "+style.Render(render.Pad(safe.Line(string(earlier.Standing)), len(journal.PartlyResolved)))+" ", p.join(
			safe.Line(earlier.Title), p.Accent.Render(safe.Line(location(earlier.Finding))), safe.Line(earlier.Rationale)))
	}
}

func (p *printer) omitted(state *journal.State) {
	for i, file := range omitted(state) {
		if i == 0 {
			p.heading("Not reviewed")
		}
		style := p.Muted
		if file.Unread {
			style = p.Warning
		}
		p.hang("  ", safe.Code(file.Path)+"  "+style.Render(safe.Line(omission(file))))
	}
}

func (p *printer) risk(state *journal.State) {
	if state.Settings.NoReview {
		return
	}
	p.line("", p.Title.Render("Risk")+" "+p.Risk(state.Risk.Level).Render(render.RiskWords(state.Risk)))
	for _, factor := range state.Risk.Factors {
		p.hang(fmt.Sprintf("  %+4d ", factor.Points), safe.Line(factor.Title)+" "+p.Muted.Render("("+safe.Line(factor.Why)+")"))
	}
}

func (p *printer) outcome(state *journal.State) {
	p.line("")
	p.hang("", p.join(p.Bold.Render(tally(state)), render.Duration(state.Elapsed), render.Usage(state.Usage)))
	style := p.Warning
	if state.AllFailed() {
		style = p.Failed
	}
	for _, gap := range gaps(state) {
		p.hang(style.Render(p.Glyphs.Warning)+" ", style.Render(safe.Line(gap)))
	}
}
