package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/moot/moot/pipeline/consensus"
	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/ui/internal/render"
	"github.com/moot/moot/ui/internal/safe"
)

// Differences compares two reviews of one change: what only one of them found, and what they judged differently.
func Differences(w io.Writer, before, after *journal.State) error {
	p := newPrinter(w)
	p.side("Before", before)
	p.side("After", after)

	pairs, gone, added := match(before.Clusters, after.Clusters)
	p.only("Only before", "-", gone)
	p.only("Only after", "+", added)
	var changed int
	for _, pair := range pairs {
		moves := p.moves(pair[0], pair[1])
		if moves == "" {
			continue
		}
		if changed++; changed == 1 {
			p.heading("Changed")
		}
		p.brief("~", pair[1], moves)
	}
	p.line("")
	p.hang("", p.Bold.Render(fmt.Sprintf("%d the same, %d changed, %d only before, %d only after",
		len(pairs)-changed, changed, len(gone), len(added))))
	return p.flush()
}

// match pairs clusters that are one problem: first those with the same place and title, lest a near one take their
// partner, then those with members that say the same.
func match(before, after []journal.Cluster) (pairs [][2]journal.Cluster, gone, added []journal.Cluster) {
	identical := func(a, b journal.Cluster) bool { return a.Location() == b.Location() && a.Title == b.Title }
	alike := func(a, b journal.Cluster) bool {
		return slices.ContainsFunc(a.Members, func(x finding.Finding) bool {
			return slices.ContainsFunc(b.Members, func(y finding.Finding) bool { return consensus.Same(x, y) })
		})
	}
	gone, added = slices.Clone(before), slices.Clone(after)
	for _, same := range []func(a, b journal.Cluster) bool{identical, alike} {
		gone = slices.DeleteFunc(gone, func(old journal.Cluster) bool {
			i := slices.IndexFunc(added, func(c journal.Cluster) bool { return same(old, c) })
			if i >= 0 {
				pairs = append(pairs, [2]journal.Cluster{old, added[i]})
				added = slices.Delete(added, i, i+1)
			}
			return i >= 0
		})
	}
	return pairs, gone, added
}

func (p *printer) side(label string, state *journal.State) {
	p.hang(p.Title.Render(render.Pad(label, 8)), p.join(
		safe.Line(state.ID), safe.Line(strings.Join(reviewerNames(state), ", ")), tally(state),
		"risk "+p.Risk(state.Risk.Level).Render(render.RiskWords(state.Risk)), render.Usage(state.Usage)))
	for _, gap := range gaps(state) {
		p.hang(render.Spaces(8)+p.Warning.Render(p.Glyphs.Warning)+" ", p.Warning.Render(safe.Line(gap)))
	}
}

func (p *printer) only(heading, sign string, clusters []journal.Cluster) {
	for i, cluster := range clusters {
		if i == 0 {
			p.heading(heading)
		}
		p.brief(sign, cluster, p.join(cluster.Label(), safe.Line(strings.Join(cluster.Reviewers, ", "))))
	}
}

func (p *printer) brief(sign string, cluster journal.Cluster, detail string) {
	p.hang("  "+sign+" ", p.Badge(cluster.Severity)+" "+safe.Line(cluster.Title))
	p.hang("    ", p.join(p.Accent.Render(safe.Line(location(cluster.Finding))), detail))
}

func (p *printer) moves(before, after journal.Cluster) string {
	move := func(from, to string) string {
		if from == to {
			return ""
		}
		return safe.Line(from + " " + p.Glyphs.Arrow + " " + to)
	}
	switched := map[bool]string{true: "on", false: "off"}
	return p.join(
		move(string(before.Severity), string(after.Severity)),
		move(before.Label(), after.Label()),
		move(switched[before.Selected], switched[after.Selected]),
	)
}
