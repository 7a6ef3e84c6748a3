package cockpit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/model"
	"github.com/moot/moot/ui/cockpit/internal/layout"
	"github.com/moot/moot/ui/internal/render"
	"github.com/moot/moot/ui/internal/safe"
)

func (a *app) titleLine(area layout.Rect) string {
	look := a.look
	if a.state == nil || area.Empty() {
		return " " + look.Title.Render("moot")
	}
	a.onTap(area, a.showOverview)
	target, narrow := a.state.Target, area.W < layout.Narrow
	left := " " + a.targetName(narrow) + "  " + safe.Line(target.Title)
	right := a.riskLabel(!narrow)
	if !narrow {
		left = " " + look.Title.Render("moot") + " " + left
		right += "  " + look.Muted.Render(a.cost())
	}
	return look.Spread(left, a.scriptedLabel()+right+" ", area.W)
}

func (a *app) targetName(brief bool) string {
	target := a.state.Target
	if target.Pull != nil && brief {
		return a.look.Bold.Render("#" + strconv.Itoa(target.Pull.Number))
	}
	name := a.look.Bold.Render(safe.Line(target.Name))
	if target.BaseRef != "" && target.Kind != journal.Range {
		name += a.look.Muted.Render(" " + a.look.Glyphs.Arrow + " " + safe.Line(target.BaseRef))
	}
	return name
}

func (a *app) scriptedLabel() string {
	if !a.state.Target.Scripted {
		return ""
	}
	return a.look.Warning.Reverse().Render(" scripted ") + " "
}

func (a *app) riskLabel(withLevel bool) string {
	risk := a.state.Risk
	if risk.Level == "unknown" && risk.Score > 0 {
		return a.look.Warning.Render("risk " + strconv.Itoa(risk.Score) + "+?")
	}
	if risk.Level == "unknown" {
		return a.look.Muted.Render("risk ?")
	}
	text := "risk " + strconv.Itoa(risk.Score)
	if withLevel {
		text += " " + risk.Level
	}
	return a.look.Risk(risk.Level).Render(text)
}

// cost is the run's time and tokens, with what is still being streamed.
func (a *app) cost() string {
	usage, running := a.state.Usage, false
	for i := range a.state.Reviewers {
		reviewer := &a.state.Reviewers[i]
		usage = usage.Plus(a.streamed(reviewer))
		running = running || reviewer.Status == journal.Running
	}
	return a.clock(a.state.Elapsed, running) + "  " + render.Usage(usage)
}

func (a *app) streamed(reviewer *journal.ReviewerState) model.Usage {
	var tokens int
	for i := range reviewer.Calls {
		tokens += a.feed.live[reviewer.Calls[i].ID].Tokens
	}
	return model.Usage{Output: tokens, Estimated: tokens > 0}
}

// clock carries a time on from the latest event.
func (a *app) clock(elapsed time.Duration, running bool) string {
	if running && a.feed.err == nil {
		a.canvas.moving = true
		elapsed += time.Since(a.state.Updated)
	}
	return render.Duration(elapsed)
}

func (a *app) mark(status journal.Status) string {
	if status == journal.Running && a.feed.err == nil {
		return a.spinner()
	}
	return a.look.Mark(status)
}

// reviewerMark is mark, except that a reviewer with a warning does not pass for one without.
func (a *app) reviewerMark(reviewer *journal.ReviewerState) string {
	if reviewer.Status == journal.Done && len(reviewer.Warnings) > 0 {
		return a.look.Mark(journal.Partial)
	}
	return a.mark(reviewer.Status)
}

// tabsLine holds the tabs and as much about the reviewers as fits. Alone, it stands in for the title too.
func (a *app) tabsLine(area layout.Rect, alone bool) string {
	if area.Empty() {
		return ""
	}
	var buttons strip
	for i, name := range tabNames {
		number := strconv.Itoa(i + 1)
		text := " " + a.look.Accent.Render(number) + " " + a.look.Muted.Render(name) + " "
		switch {
		case i == a.current:
			text = a.look.Title.Render("[" + number + " " + name + "]")
		case area.W < layout.Narrow:
			text = " " + a.look.Muted.Render(number) + " "
		}
		buttons = append(buttons, chip{text, func() { a.show(1 << i) }})
	}
	left := a.drawStrip(buttons, a.current, "", area)
	if a.state == nil {
		return left
	}
	room := area.W - render.Width(left) - 2
	options := a.panelSummaries(alone, area.W < layout.Narrow)
	fitting := slices.IndexFunc(options, func(option string) bool { return render.Width(option) <= room })
	if fitting < 0 {
		return left
	}
	right := options[fitting] + " "
	width := render.Width(right)
	a.onTap(layout.Rect{X: area.W - width, Y: area.Y, W: width, H: 1}, func() { a.show(inReviewers) })
	return a.look.Spread(left, right, area.W)
}

// panelSummaries are ever shorter ways to say how the reviewers are doing.
func (a *app) panelSummaries(alone, narrow bool) []string {
	var named, marks []string
	counts := map[string]int{}
	for i := range a.state.Reviewers {
		reviewer := &a.state.Reviewers[i]
		mark := a.reviewerMark(reviewer)
		name := safe.Line(reviewer.Name) + " " + mark
		if reviewer.Status == journal.Running {
			name += " " + a.look.Muted.Render(a.clock(reviewer.Elapsed, true))
		}
		named, marks = append(named, name), append(marks, mark)
		counts[mark]++
	}
	var counted []string
	for i, mark := range marks {
		if slices.Index(marks, mark) == i {
			counted = append(counted, fmt.Sprint(counts[mark], mark))
		}
	}
	spaced, brief := strings.Join(marks, " "), strings.Join(counted, " ")
	switch {
	case alone:
		risk := a.scriptedLabel() + a.riskLabel(false) + "  "
		return []string{a.targetName(true) + "  " + risk + spaced, risk + spaced, risk + brief, a.scriptedLabel() + brief, brief}
	case narrow:
		cost := a.look.Muted.Render(a.cost())
		elapsed := a.look.Muted.Render(strings.Fields(a.cost())[0])
		return []string{cost + "  " + spaced, elapsed + "  " + spaced, spaced, brief}
	default:
		return []string{strings.Join(named, "  "), spaced, brief}
	}
}

// chip is a piece of a line that can be tapped.
type chip struct {
	text string
	tap  func()
}

type strip []chip

// drawStrip lays chips along a row, dropping the first ones where the one at keep would not show.
func (a *app) drawStrip(chips strip, keep int, gap string, area layout.Rect) string {
	line, first := "", 0
	for needed := 0; keep >= 0 && first == 0; keep-- {
		if needed += render.Width(chips[keep].text + gap); needed > area.W-2 && needed > render.Width(chips[keep].text+gap) {
			line, first = a.look.Muted.Render(a.look.Glyphs.Ellipsis), keep+1
		}
	}
	for _, c := range chips[first:] {
		x := render.Width(line)
		if c.tap != nil && x < area.W {
			a.onTap(layout.Rect{X: area.X + x, Y: area.Y, W: min(render.Width(c.text), area.W-x), H: 1}, c.tap)
		}
		line += c.text + gap
	}
	return a.look.Cut(strings.TrimSuffix(line, gap), area.W)
}

// tabChip is a chip that is in brackets while it is the chosen one.
func (a *app) tabChip(text string, chosen bool, tap func()) chip {
	if chosen {
		return chip{a.look.Title.Render("[") + a.look.Bold.Under(text) + a.look.Title.Render("]"), tap}
	}
	return chip{" " + text + " ", tap}
}

func (a *app) checkbox(on bool) string {
	if on {
		return a.look.OK.Bold().Render("[x]")
	}
	return a.look.Muted.Render("[ ]")
}

// dotted joins the pieces that are not empty.
func (a *app) dotted(pieces ...string) string {
	return strings.Join(slices.DeleteFunc(pieces, func(piece string) bool { return piece == "" }), " "+a.look.Glyphs.Dot+" ")
}
