package cockpit

import (
	"slices"

	"github.com/moot/moot/pipeline/falsify"
	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/ui/cockpit/internal/layout"
)

// findingsTab is the list of clusters and the detail of one.
type findingsTab struct {
	app    *app
	filter filter
	order  order

	listed []*journal.Cluster
	// sections are the named runs of listed, after the first.
	sections []listSection
	// unfolded says that the unproven findings which start off are listed. Otherwise folded counts them.
	unfolded bool
	folded   int
	counts   counts

	// anchor is a finding of the cluster under the cursor, which outlasts any change to the list.
	// It is empty until the list has been seen.
	anchor string
	cursor int
	// offset is in rows, and pageSize in findings.
	offset, pageSize int

	split layout.Split
	// shape is the split as last drawn.
	shape layout.Split
	// opened says that the detail has the whole tab, and fromDiff that leaving it returns to the Diff tab.
	opened, fromDiff bool
	detail           pager
}

type counts struct {
	on, own    int
	bySeverity map[finding.Severity]int
	byVerdict  map[falsify.Verdict]int
}

func (t *findingsTab) current() *journal.Cluster {
	if len(t.listed) == 0 {
		return nil
	}
	return t.listed[t.cursor]
}

// refresh lists a new state. The finding under the cursor stays listed even if it has ceased to match the filter.
func (t *findingsTab) refresh() { t.list(t.anchor) }

func (t *findingsTab) list(keep string) {
	clusters := t.app.state.Clusters
	t.counts = counts{bySeverity: map[finding.Severity]int{}, byVerdict: map[falsify.Verdict]int{}}
	var standing, unproven, refuted []*journal.Cluster
	matches := t.filter.matcher()
	for i := range clusters {
		cluster := &clusters[i]
		t.counts.add(cluster)
		switch {
		case !matches(cluster) && !cluster.Has(keep):
		case cluster.Verdict == falsify.Refuted:
			refuted = append(refuted, cluster)
		case foldable(cluster):
			unproven = append(unproven, cluster)
		default:
			standing = append(standing, cluster)
		}
	}
	t.sections, t.folded = nil, len(unproven)
	if len(unproven) > 0 {
		t.sections = append(t.sections, listSection{unprovenSection, len(standing)})
	}
	// A search looks at everything, and a list is never folded to nothing.
	if !t.unfolded && t.filter == (filter{}) && len(standing)+len(refuted) > 0 {
		unproven = slices.DeleteFunc(unproven, func(c *journal.Cluster) bool { return !c.Selected && !c.Has(keep) })
	}
	t.folded -= len(unproven)
	if len(refuted) > 0 {
		t.sections = append(t.sections, listSection{refutedSection, len(standing) + len(unproven)})
	}
	for _, section := range [][]*journal.Cluster{standing, unproven, refuted} {
		slices.SortStableFunc(section, t.order.compare)
	}
	t.listed = slices.Concat(standing, unproven, refuted)
	if at := t.indexOf(t.anchor); at >= 0 {
		t.cursor = at
	} else if t.anchor != "" {
		t.moveTo(t.cursor)
	}
}

// foldable tells an unproven finding that starts off and is not grave. Most true findings are never confirmed, so one
// that would be published, or would matter much, stays in view.
func foldable(cluster *journal.Cluster) bool {
	grave := slices.ContainsFunc(cluster.Members, func(member finding.Finding) bool { return member.Reaches(finding.High) })
	return cluster.Label() == string(falsify.Unproven) && cluster.OffBecause != "" && !grave
}

func (t *findingsTab) toggleFold() {
	t.unfolded = !t.unfolded
	t.list("")
}

func (c *counts) add(cluster *journal.Cluster) {
	if cluster.Selected {
		c.on++
	}
	if cluster.Own() {
		c.own++
	} else {
		c.byVerdict[cluster.Verdict]++
	}
	if cluster.Selected || cluster.Verdict != falsify.Refuted && !cluster.Dismissed {
		c.bySeverity[cluster.Severity]++
	}
}

func (t *findingsTab) indexOf(findingID string) int {
	return slices.IndexFunc(t.listed, func(cluster *journal.Cluster) bool { return cluster.Has(findingID) })
}

func (t *findingsTab) moveTo(index int) {
	t.cursor = clamp(index, 0, len(t.listed)-1)
	if cluster := t.current(); cluster != nil && !cluster.Has(t.anchor) {
		t.anchor, t.detail = cluster.ID, pager{}
	}
}

// goTo puts the cursor on a finding, whatever the filter.
func (t *findingsTab) goTo(findingID string) {
	if findingID != t.anchor {
		t.anchor, t.detail = findingID, pager{}
	}
	t.refresh()
}

func (t *findingsTab) reading() bool { return t.opened && t.current() != nil }

func (t *findingsTab) move(lines int) {
	if t.reading() {
		t.detail.move(lines)
	} else {
		t.moveTo(t.cursor + lines)
	}
}

func (t *findingsTab) page(direction int) {
	if t.reading() {
		t.detail.page(direction)
	} else {
		t.move(direction * max(t.pageSize-1, 1))
	}
}

func (t *findingsTab) edge(direction int) { t.move(direction * max(t.detail.total, len(t.listed))) }

// enter goes one step deeper: to the detail where that is not already in full view, and then to the diff.
func (t *findingsTab) enter() {
	switch {
	case t.current() == nil:
	case t.opened || t.shape == layout.Beside:
		t.app.showInDiff()
	default:
		t.opened = true
	}
}

func (t *findingsTab) back() bool {
	switch {
	case t.opened:
		if t.opened = false; t.fromDiff {
			t.app.show(inDiff)
		}
		t.fromDiff = false
	case t.filter != filter{}:
		t.setFilter(filter{})
	default:
		return false
	}
	return true
}

func (t *findingsTab) nextSplit() {
	t.opened = false
	if t.split = t.shape + 1; t.split > layout.Single {
		t.split = layout.Beside
	}
}

func (t *findingsTab) hints() []hint {
	if t.current() == nil {
		if t.filter != (filter{}) {
			return []hint{{"back", "clear filter"}}
		}
		return []hint{{"tab-reviewers", "see the reviewers"}, {"tab-diff", "diff"}, {"overview", "overview"}, {"publish", "publish"}}
	}
	hints := []hint{{"toggle", "toggle"}, {"open", "open"}, {"publish", "publish"}, {"edit", "edit"}}
	switch {
	case t.opened:
		hints = []hint{{"toggle", "toggle"}, {"back", "back"}, {"next-finding", "next"}, {"edit", "edit"}, {"open", "diff"}}
	case t.shape == layout.Beside:
		hints = []hint{{"toggle", "toggle"}, {"edit", "edit"}, {"open", "diff"}, {"publish", "publish"}}
	}
	if !t.opened && t.shape != layout.Single && t.detail.position() != "" {
		hints = append(hints, hint{"detail-down", "scroll"})
	}
	if t.folded > 0 {
		hints = append(hints, hint{"unproven", "unproven"})
	}
	return append(hints, hint{"search", "search"}, hint{"dismiss", "dismiss"}, hint{"ask", "ask"},
		hint{"filter", "filter"}, hint{"copy", "copy"}, hint{"undo", "undo"}, hint{"overview", "overview"})
}

func (t *findingsTab) draw(area layout.Rect) []string {
	a := t.app
	t.moveTo(t.cursor)
	t.shape = t.split.Resolve(area)
	if t.current() == nil {
		return a.scroll(&t.detail, t.emptyLines(min(textWidth(area), sheetWidth)), area)
	}
	if t.opened {
		return t.drawDetail(area)
	}
	list, detail := t.split.Panes(area, t.rowsWanted(area))
	lines := t.drawList(list)
	switch {
	case detail.Empty():
		return lines
	case detail.X > list.X:
		return a.beside(lines, list, t.drawDetail(detail))
	default:
		lines = append(lines, make([]string, list.H-len(lines))...)
		return slices.Concat(lines, []string{a.rule(a.look.Border, "", "", area.W)}, t.drawDetail(detail))
	}
}
