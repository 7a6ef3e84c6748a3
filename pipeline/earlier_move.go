package pipeline

import (
	"slices"
	"strings"

	"github.com/moot/moot/pipeline/diff"
	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/internal/anchor"
	"github.com/moot/moot/pipeline/journal"
)

// heir carries findings from one change to the next.
type heir struct {
	before, after *diff.Change
	anchors       *anchor.Index
	// lineMaps hold, by its two paths, a file's lines with their numbers before and after.
	lineMaps map[string][]diff.Line
}

// parts divides a cluster's members into those that share a fate, the speaker's first. A fix in one file, or of one
// member's lines, says nothing of a member elsewhere.
func (h heir) parts(cluster journal.Cluster) (parts [][]finding.Finding) {
	type fate struct {
		file      string
		untouched bool
	}
	_, speakerIntact := h.follow(cluster.Members[0])
	byFate := map[fate]int{}
	for _, member := range cluster.Members {
		_, intact := h.follow(member)
		key := fate{member.File, intact && !speakerIntact && member.Code != ""}
		if _, known := byFate[key]; !known {
			byFate[key], parts = len(parts), append(parts, nil)
		}
		parts[byFate[key]] = append(parts[byFate[key]], member)
	}
	return parts
}

// move gives a finding its new place, and the standing that the code alone can tell. NotVerifiable leaves it to a
// reviewer.
func (h heir) move(earlier journal.EarlierFinding) journal.EarlierFinding {
	was := h.before.File(earlier.File)
	moved, intact := h.follow(earlier.Finding)
	now := h.after.File(moved.File)
	same := was != nil && now != nil && was.Content == now.Content && slices.Equal(digests(was), digests(now))
	// What points at no code has been touched by no change of code.
	earlier.Intact = earlier.Intact && (intact || same || earlier.Place == finding.Missing)
	if intact || !same {
		earlier.Finding = moved
	}
	switch {
	case same:
		if earlier.Standing == journal.StillPresent {
			earlier.Rationale = "its file has not changed"
		}
	case was != nil && now == nil:
		earlier.Standing, earlier.Rationale, earlier.Intact = journal.Resolved, "the change no longer touches this file", false
	default:
		earlier.Standing, earlier.Rationale = journal.NotVerifiable, ""
	}

	if earlier.Standing == journal.Resolved || earlier.Dismissed && !earlier.Intact {
		earlier.Members, earlier.Challenges, earlier.Selected = nil, nil, false
	}
	for i, member := range earlier.Members {
		if moved, intact := h.follow(member); intact || !same {
			earlier.Members[i] = moved
		}
	}
	if earlier.Edit != nil && !earlier.Intact {
		earlier.Edit = &journal.Edit{Title: earlier.Edit.Title, Body: earlier.Edit.Body, Severity: earlier.Edit.Severity}
	}
	return earlier
}

// follow finds where a finding's lines are now, also in another file. If they were edited, it
// points at what took their place, keeps the code as it was, and drops a suggestion that was meant for that code.
func (h heir) follow(f finding.Finding) (_ finding.Finding, intact bool) {
	was := h.before.File(f.File)
	moved, intact := h.anchors.Move(f)
	if was != nil && (!intact || h.after.File(moved.File) == nil) {
		if home := h.newHome(was, f); home != "" {
			f.File = home
			moved, intact = h.anchors.Move(f)
		}
	}
	if intact {
		return moved, true
	}
	moved.Suggestion = ""
	if now := h.after.File(moved.File); was != nil && now != nil && now.Content != "" && f.Line > 0 && !f.Old {
		moved.Line, moved.EndLine, moved.ClaimedLine = h.lineNow(was, now, f.Line), 0, 0
		moved.Place = h.anchors.Place(finding.Finding{File: moved.File, Line: moved.Line}).Place
	}
	return moved, false
}

// newHome returns the file to which a finding's code has gone, or "": one that has gained those very lines or, if its
// own file has left the change, a new one with most of that file's lines.
func (h heir) newHome(was *diff.File, f finding.Finding) (home string) {
	const distinctive = 12 // letters; shorter lines turn up anywhere
	code := strings.TrimSpace(f.Code)
	gone := h.after.File(was.Path) == nil
	for _, file := range h.after.Files {
		old := h.before.File(file.Path)
		switch {
		case file.Path == was.Path:
		case len(code) >= distinctive && strings.Contains(file.Content, code) && adds(&file, code) && (old == nil || !strings.Contains(old.Content, code)):
			return file.Path
		case gone && old == nil && home == "" && holdsMostOf(file.Content, was.Content):
			home = file.Path
		}
	}
	return home
}

// adds reports whether the first line of code is among a file's added lines.
func adds(file *diff.File, code string) bool {
	first, _, _ := strings.Cut(code, "\n")
	return slices.ContainsFunc(file.Hunks, func(hunk diff.Hunk) bool {
		return slices.ContainsFunc(hunk.Lines, func(line diff.Line) bool { return line.Op == diff.Add && strings.Contains(line.Text, first) })
	})
}

func holdsMostOf(text, original string) bool {
	lines := map[string]bool{}
	for line := range strings.Lines(text) {
		lines[strings.TrimSpace(line)] = true
	}
	var kept, all int
	for line := range strings.Lines(original) {
		if line = strings.TrimSpace(line); line != "" {
			if all++; lines[line] {
				kept++
			}
		}
	}
	return 2*kept > all
}

// lineNow returns the line that stands where one of the earlier revision stood.
func (h heir) lineNow(was, now *diff.File, number int) int {
	key := was.Path + "\x00" + now.Path
	if h.lineMaps[key] == nil {
		version := func(file *diff.File) diff.Version {
			return diff.Version{Path: now.Path, Mode: diff.Regular, Data: []byte(file.Content)}
		}
		between := diff.Compare(version(was), version(now), diff.Rules{Include: []string{"*"}})
		h.lineMaps[key] = between.Lines()
	}
	last, reached := 1, false
	for _, line := range h.lineMaps[key] {
		if reached = reached || line.Old >= number; reached && line.New > 0 {
			return line.New
		}
		last = max(last, line.New)
	}
	return last
}
