package report

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/ui/internal/render"
	"github.com/moot/moot/ui/internal/safe"
)

// runEntry is a run in a list.
type runEntry struct {
	Run       string    `json:"run"`
	Started   time.Time `json:"started"`
	Status    string    `json:"status"`
	Complete  bool      `json:"complete"`
	Target    string    `json:"target"`
	Title     string    `json:"title,omitempty"`
	Root      string    `json:"root,omitempty"`
	Base      string    `json:"base"`
	Head      string    `json:"head"`
	Risk      int       `json:"risk"`
	RiskLevel string    `json:"risk_level"`
	Findings  int       `json:"findings"`
	Selected  int       `json:"selected"`
	Reviewers []string  `json:"reviewers"`
	Published bool      `json:"published"`
}

func newRunEntry(state *journal.State) runEntry {
	target := state.Target
	return runEntry{
		Run: state.ID, Started: state.Started, Status: runStatus(state), Complete: state.Complete(),
		Target: target.Name, Title: target.Title, Root: target.Root, Base: target.Base, Head: target.Head,
		Risk: state.Risk.Score, RiskLevel: state.Risk.Level, Findings: len(state.Clusters), Selected: len(state.Selected()),
		Reviewers: reviewerNames(state),
		Published: count(state.Publications, func(p journal.Publication) bool { return p.Step == journal.Published }) > 0,
	}
}

func reviewerNames(state *journal.State) []string {
	return collect(state.Reviewers, func(r journal.ReviewerState) string { return r.Name })
}

// RunsJSON lists runs as a JSON array, in the order given.
func RunsJSON(w io.Writer, states []*journal.State) error {
	return WriteJSON(w, collect(states, newRunEntry))
}

// Runs lists runs as a table, in the order given. Each line starts with the run's ID. No runs make no table.
func Runs(w io.Writer, states []*journal.State) error {
	if len(states) == 0 {
		return nil
	}
	p := newPrinter(w)
	p.runs(states)
	return p.flush()
}

func (p *printer) runs(states []*journal.State) {
	rows := [][]string{collect([]string{"RUN", "STARTED", "STATUS", "RISK", "SELECTED", "TARGET"}, p.Muted.Render)}
	for _, state := range states {
		rows = append(rows, p.runRow(state))
	}
	p.table(rows)
}

func (p *printer) runRow(state *journal.State) []string {
	entry := newRunEntry(state)
	style := p.Warning
	switch entry.Status {
	case complete:
		style = p.OK
	case failed:
		style = p.Failed
	}
	if entry.Published {
		entry.Status += ", published"
	}
	return []string{
		p.Accent.Render(safe.Line(entry.Run)),
		entry.Started.Local().Format("2006-01-02 15:04"),
		style.Render(entry.Status),
		p.Risk(entry.RiskLevel).Render(render.RiskWords(state.Risk)),
		fmt.Sprintf("%d of %d", entry.Selected, entry.Findings),
		joinSome("  ", safe.Line(entry.Target), p.Muted.Render(safe.Line(entry.Title))),
	}
}

// table aligns rows under their head. Where a terminal has no room for that, each row becomes a few lines.
func (p *printer) table(rows [][]string) {
	const gap, leastForLast = 2, 16
	last := len(rows[0]) - 1
	widths, total := make([]int, last), 0
	for i := range widths {
		for _, row := range rows {
			widths[i] = max(widths[i], render.Width(row[i])+gap)
		}
		total += widths[i]
	}
	if p.terminal && total+leastForLast > p.columns {
		for _, row := range rows[1:] {
			p.line(p.Cut(row[0]+"  "+row[last], p.columns))
			p.hang("  ", p.join(row[1:last]...))
		}
		return
	}
	for _, row := range rows {
		var line strings.Builder
		for i, width := range widths {
			line.WriteString(render.Pad(row[i], width))
		}
		if p.terminal {
			row[last] = p.Cut(row[last], p.columns-total)
		}
		p.line(line.String() + row[last])
	}
}
