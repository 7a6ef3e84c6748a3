package cockpit

import (
	"fmt"
	"strings"

	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/ui/cockpit/internal/layout"
	"github.com/moot/moot/ui/internal/render"
	"github.com/moot/moot/ui/internal/safe"
)

const (
	// oneRowWidth is the width from which a finding's title fits beside its signs.
	oneRowWidth = 76
	// checkboxCells is the part of a row where a tap toggles.
	checkboxCells = 5
)

// listSection is a run of the list under a row with its name. From is the index of its first finding.
type listSection struct {
	name string
	from int
}

const (
	unprovenSection = "unproven"
	refutedSection  = "refuted"
)

// listRows is the arithmetic of the list, so that only the rows in view are ever built.
type listRows struct {
	each, count int
	sections    []listSection
}

func (t *findingsTab) rows(area layout.Rect) listRows {
	rows := listRows{2, len(t.listed), t.sections}
	if area.W >= oneRowWidth || area.H < 3 {
		rows.each = 1
	}
	return rows
}

// top is the first row of a finding.
func (r listRows) top(index int) int {
	row := index * r.each
	for _, section := range r.sections {
		if index >= section.from {
			row++
		}
	}
	return row
}

func (r listRows) total() int { return r.top(r.count) }

// at returns the finding on a row and which of its rows that is, or else the name of the section that starts there.
func (r listRows) at(row int) (index, part int, heading string) {
	for _, section := range r.sections {
		switch first := section.from * r.each; {
		case row == first:
			return 0, 0, section.name
		case row > first:
			row--
		}
	}
	return row / r.each, row % r.each, ""
}

func (t *findingsTab) sectionLine(name string, row layout.Rect) string {
	a := t.app
	if name == unprovenSection {
		a.onTap(row, t.toggleFold)
		if t.folded > 0 {
			name = a.dotted(fmt.Sprint(t.folded, " unproven and off"), a.keys.keyOf("unproven")+" lists them")
		}
	}
	return a.rule(a.look.Border, a.look.Muted.Render(name), "", row.W)
}

func (t *findingsTab) rowsWanted(area layout.Rect) int {
	return len(t.listHeading(area)) + t.rows(area).total()
}

func (t *findingsTab) drawList(area layout.Rect) []string {
	a, rows := t.app, t.rows(area)
	heading := t.listHeading(area)
	heading = heading[:clamp(len(heading), 0, area.H-rows.each)]
	a.onTap(layout.Rect{X: area.X, Y: area.Y, W: area.W, H: len(heading)}, a.showOverview)
	area = area.Below(len(heading))
	a.onWheel(area, func(lines int) { t.move(lines / wheelLines) })

	t.pageSize = area.H / rows.each
	first := rows.top(t.cursor)
	margin := min((area.H-rows.each)/2, rows.each) // shows what the next key comes to
	t.offset = reveal(t.offset, first-margin, first+rows.each-1+margin, rows.total(), area.H)
	var lines []string
	panel := a.state.Panel()
	for y := range min(area.H, rows.total()-t.offset) {
		index, part, section := rows.at(t.offset + y)
		if section != "" {
			lines = append(lines, t.sectionLine(section, area.Row(y)))
			continue
		}
		a.canvas.zones = append(a.canvas.zones, zone{Rect: area.Row(y), tap: func(x, _ int) { t.tap(index, x < checkboxCells) }})
		line := t.rowLines(index, panel, rows.each, area.W-1)[part] + " "
		if index == t.cursor {
			line = a.look.Selection.Under(line)
		}
		lines = append(lines, line)
	}
	lines = a.scrollBar(lines, t.offset, rows.total(), area)
	return append(append(heading, lines...), t.spareLines(area.Below(len(lines)))...)
}

func (t *findingsTab) tap(index int, onCheckbox bool) {
	again := index == t.cursor
	switch t.moveTo(index); {
	case onCheckbox:
		t.app.toggle()
	case again || t.shape == layout.Single:
		t.enter()
	}
}

// spareLines put the room under a short list to use.
func (t *findingsTab) spareLines(area layout.Rect) []string {
	if area.H < 6 {
		return nil
	}
	a := t.app
	a.onTap(area, a.showOverview)
	width := textWidth(area)
	lines := append([]string{""}, inset(joinBlocks(a.riskLines(width), a.earlierLines(width)))...)
	if lenses := a.lensLines(width); len(lines)+len(lenses) < area.H {
		lines = joinBlocks(lines, inset(lenses))
	}
	if len(lines) > area.H {
		lines[area.H-1] = " " + a.look.Muted.Render(a.look.Glyphs.Ellipsis+" "+a.keys.keyOf("overview")+" shows the rest")
	}
	return lines[:min(len(lines), area.H)]
}

func (t *findingsTab) rowLines(index, panel, each, width int) []string {
	a, look, cluster := t.app, t.app.look, t.listed[index]
	pointer := " "
	if index == t.cursor {
		pointer = look.Accent.Render(look.Glyphs.Cursor)
	}
	signs := pointer + a.checkbox(cluster.Selected) + " " + look.Badge(cluster.Severity) + " " + a.agreement(cluster, panel) + " " + a.standing(cluster)
	title := safe.Line(titleOf(cluster))
	if !cluster.Selected {
		title = look.Muted.Render(title)
	}
	title = a.marks(cluster) + title
	place := func(room int) string {
		return a.placeStyle(cluster).Render(a.shortPlace(cluster.Location(), room))
	}
	if each == 1 {
		return []string{look.Spread(render.Pad(signs, min(panel, mostDots)+21)+" "+title, place((width-30)/3), width)}
	}
	return []string{look.Spread(signs, place(width-render.Width(signs)-1), width), look.Fit("     "+title, width)}
}

// shortPlace drops whole folders before it cuts a name.
func (a *app) shortPlace(location string, room int) string {
	location = safe.Line(location)
	for render.Width(location) > room && strings.Contains(location, "/") {
		_, location, _ = strings.Cut(location, "/")
	}
	return a.look.CutLeft(location, room)
}

// titleOf falls back on the body, since an edit may leave no title.
func titleOf(cluster *journal.Cluster) string {
	if cluster.Title != "" {
		return cluster.Title
	}
	first, _, _ := strings.Cut(cluster.Body, "\n")
	return first
}

const mostDots = 5

func (a *app) agreement(cluster *journal.Cluster, panel int) string {
	switch agree := len(cluster.Reviewers); {
	case cluster.Own():
		return render.Spaces(min(panel, mostDots))
	case max(agree, panel) > mostDots:
		return render.Pad(a.look.Accent.Render(fmt.Sprintf("%d/%d", agree, max(agree, panel))), mostDots)
	default:
		return a.look.Agreement(agree, panel)
	}
}

// standing is the verdict, or what matters more than the verdict.
func (a *app) standing(cluster *journal.Cluster) string {
	switch {
	case cluster.Dismissed:
		return a.look.Muted.Render("dismissed")
	case cluster.Own():
		return a.look.Accent.Render("yours")
	case cluster.Checking && len(cluster.Challenges) == 0:
		return a.look.Muted.Render("checking" + a.look.Glyphs.Ellipsis)
	default:
		return a.look.Label(cluster)
	}
}

func (a *app) marks(cluster *journal.Cluster) string {
	var marks string
	if cluster.Posted {
		marks += a.look.OK.Render("posted") + " "
	}
	if cluster.Place == finding.Missing {
		marks += a.look.Warning.Render(a.look.Glyphs.Warning) + " "
	}
	return marks
}

func (a *app) placeStyle(cluster *journal.Cluster) render.Style {
	if cluster.Place == finding.Missing {
		return a.look.Warning
	}
	return a.look.Muted
}

// listHeading holds the counts, and whatever keeps the list from being the whole story.
func (t *findingsTab) listHeading(area layout.Rect) []string {
	a, look := t.app, t.app.look
	var lines []string
	if gaps := a.gaps(); len(gaps) > 0 {
		lines = append(lines, look.Warning.Render(look.Glyphs.Warning+" "+strings.Join(gaps, ", ")))
	}
	counts := look.Bold.Render(fmt.Sprintf("%d of %d on", t.counts.on, len(a.state.Clusters))) + " "
	if grave := render.GraveOff(a.state); grave != "" && !t.checking() {
		counts += " " + look.Warning.Render(grave) + " "
	}
	for _, severity := range finding.Severities() {
		if n := t.counts.bySeverity[severity]; n > 0 {
			counts += " " + look.Severity(severity).Render(fmt.Sprint(n, " ", shortSeverity(severity)))
		}
	}
	position := look.Muted.Render(fmt.Sprintf("%d/%d", t.cursor+1, len(t.listed)))
	if t.checking() {
		position = a.mark(journal.Running) + " " + position
	}
	lines = append(lines, look.Spread(counts, position, textWidth(area)))
	if view := a.dotted(t.filter.String(), t.order.note()); view != "" {
		lines = append(lines, look.Accent.Render(view))
	}
	if earlier := a.earlierCounts(); earlier != "" {
		lines = append(lines, look.Muted.Render("earlier: "+earlier))
	}
	return inset(lines)
}

// checking reports whether the gate may yet switch findings on.
func (t *findingsTab) checking() bool { return !t.app.state.Settled && !t.app.state.Paused }

func shortSeverity(severity finding.Severity) string {
	switch severity {
	case finding.Critical:
		return "crit"
	case finding.Medium:
		return "med"
	default:
		return string(severity)
	}
}

// emptyLines say why the list is empty. Only a whole and finished review is called clean.
func (t *findingsTab) emptyLines(width int) []string {
	a, look, g := t.app, t.app.look, t.app.look.Glyphs
	var verdict []string
	switch gaps := a.gaps(); {
	case len(a.state.Clusters) > 0:
		return append([]string{""}, prose(look.Muted, fmt.Sprintf("None of the %d findings matches the %s.", len(a.state.Clusters), t.filter), width)...)
	case a.state.Settings.NoReview:
		verdict = prose(look.Muted, "This run only summarises: nobody looked for problems.", width)
	case a.state.AllFailed():
		verdict = signed(look.Failed, g.Failed, "No reviewer answered, so nothing was reviewed.", width)
	case !a.state.Settled && (a.state.Paused || a.feed.err != nil):
		verdict = signed(look.Warning, g.Warning, "No findings so far. The review is not finished.", width)
	case !a.state.Settled:
		verdict = []string{a.spinner() + " No findings yet. Still reviewing."}
	case len(gaps) > 0:
		verdict = signed(look.Warning, g.Warning, "No findings, but the review is incomplete: "+strings.Join(gaps, ", ")+".", width)
	case a.state.Answered() == 0:
		verdict = signed(look.Warning, g.Warning, "Nothing in this change was for a reviewer to read.", width)
	default:
		verdict = signed(look.OK, g.OK, "No findings from "+render.Count(a.state.Answered(), "reviewer")+".", width)
	}
	return append([]string{""}, joinBlocks(verdict, a.troubleLines(width), a.fileLines(width), a.earlierLines(width))...)
}
