package diffview

import (
	"strconv"
	"strings"

	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/ui/internal/render"
	"github.com/moot/moot/ui/internal/safe"
)

const (
	// widestFinding keeps prose readable on a wide screen.
	widestFinding = 100
	// titleLines and bodyLines bound a finding among the code. Its detail has the rest.
	titleLines, bodyLines = 2, 3
	checkboxWidth         = len("[x]")
)

// tone is the colour of a finding's frame, and of the bar beside its lines.
func (v *View) tone(cluster *journal.Cluster) render.Style {
	if !cluster.Selected {
		return v.look.Muted
	}
	return v.look.Color(v.look.Theme.Severity(string(cluster.Severity)))
}

// findingIndent is the cells between the cursor's column and a finding's frame.
func (v *View) findingIndent(f *file) int {
	if v.listWidth() < twoNumbersFrom {
		return 0
	}
	return f.digits + 1
}

// checkboxX is where a finding's checkbox starts: after the cursor's column, the indent and the frame's corner.
func (v *View) checkboxX(f *file) int { return 1 + v.findingIndent(f) + 2 }

// drawFinding frames a finding on its left. One that is switched off shows only its title.
func (v *View) drawFinding(f *file, cluster *journal.Cluster, current bool) []string {
	look, tone := v.look, v.tone(cluster)
	room := max(min(v.listWidth()-v.checkboxX(f), widestFinding), 1)
	title := look.Bold
	if !cluster.Selected {
		title = look.Muted
	}
	lines := []string{look.Cut(v.findingHead(f, cluster), room)}
	lines = append(lines, v.firstLines(v.marked(opening(cluster.Title, room*titleLines), title), room, titleLines)...)
	if body := opening(cluster.Body, room*bodyLines); cluster.Selected && body != "" && body != cluster.Title {
		lines = append(lines, v.firstLines(v.withCode(body), room, bodyLines)...)
	}
	for i, line := range lines {
		frame := look.Glyphs.Vertical
		switch i {
		case 0:
			frame = look.Glyphs.TopLeft
		case len(lines) - 1:
			frame = look.Glyphs.BottomLeft
		}
		lines[i] = render.Spaces(v.findingIndent(f)) + tone.Render(frame) + " " + line
	}
	return v.withCursor(lines, current)
}

func (v *View) findingHead(f *file, cluster *journal.Cluster) string {
	look := v.look
	box := look.Muted.Render("[ ]")
	if cluster.Selected {
		box = look.Bold.Render("[x]")
	}
	parts := []string{box, look.Badge(cluster.Severity)}
	if !cluster.Own() {
		verdict := look.Label(cluster)
		if cluster.Checking {
			verdict += look.Muted.Render(look.Glyphs.Ellipsis)
		}
		parts = append(parts, look.Agreement(len(cluster.Reviewers), v.panel), verdict)
	}
	var remarks []string
	if cluster.Line > 0 && len(f.within(cluster.Span())) == 0 {
		remarks = append(remarks, "line "+strconv.Itoa(cluster.Line))
	}
	if cluster.Place == finding.Missing {
		remarks = append(remarks, "no such place")
	}
	if cluster.Dismissed {
		remarks = append(remarks, "dismissed")
	}
	if cluster.Posted {
		remarks = append(remarks, "posted")
	}
	remarks = append(remarks, strings.Join(cluster.Reviewers, ", "))
	return strings.Join(parts, " ") + " " + look.Muted.Render(safe.Line(strings.Join(remarks, " "+look.Glyphs.Dot+" ")))
}

// opening is the start of untrusted text as one safe line, with more than enough to fill so many cells.
func opening(text string, cells int) string {
	const bytesPerCell = 3
	return safe.Line(strings.ToValidUTF8(text[:min(len(text), (cells+1)*bytesPerCell)], ""))
}

func (v *View) firstLines(text string, room, most int) []string {
	lines := render.Wrap(text, room)
	if len(lines) > most {
		lines = lines[:most]
		lines[most-1] = v.look.Cut(lines[most-1]+v.look.Muted.Render(v.look.Glyphs.Ellipsis), room)
	}
	return lines
}

// withCode colours what stands in backticks. That is all the Markdown that there is time for in a frame.
func (v *View) withCode(text string) string {
	code := v.look.Color(v.look.Theme.Type)
	var b strings.Builder
	for i, piece := range strings.Split(text, "`") {
		if i%2 == 0 {
			b.WriteString(v.look.Text.Render(piece))
		} else if piece != "" {
			b.WriteString(code.Render("`" + piece + "`"))
		}
	}
	return b.String()
}
