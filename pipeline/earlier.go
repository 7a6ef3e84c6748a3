package pipeline

import (
	"io/fs"
	"slices"

	"github.com/moot/moot/pipeline/diff"
	"github.com/moot/moot/pipeline/falsify"
	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/internal/anchor"
	"github.com/moot/moot/pipeline/journal"
)

// Bequeath returns what a run on a newer revision of the same target inherits from this one: its findings, which stay
// until they are resolved, and the person's decisions about them. With onlyNew, each reviewer of that run reads only
// the hunks that it has not read before.
//
// The two changes are compared by content and not by commits, so a rebase or a force-push makes no difference.
func (r *Run) Bequeath(next *diff.Change, files fs.FS, onlyNew bool) *journal.Earlier {
	state := r.State()
	earlier := &journal.Earlier{Run: state.ID, Head: state.Target.Head}
	if onlyNew {
		earlier.Readers = r.readers(next)
		listed := map[string]bool{}
		for _, reader := range earlier.Readers {
			earlier.Seen = append(earlier.Seen, slices.DeleteFunc(slices.Clone(reader.Seen), func(digest string) bool { return listed[digest] })...)
			for _, digest := range reader.Seen {
				listed[digest] = true
			}
		}
	}
	heir := heir{before: r.change, after: next, anchors: anchor.New(next, files), lineMaps: map[string][]diff.Line{}}
	var older []journal.EarlierFinding
	if state.Earlier != nil {
		older = state.Earlier.Findings
	}
	standings := map[string]journal.Standing{}
	for _, f := range older {
		standings[f.Cluster] = f.Standing
	}
	for _, cluster := range state.Clusters {
		// What the gate threw out is nobody's to resolve.
		thrownOut := cluster.OffBecause == journal.OffRefuted || cluster.OffBecause == journal.OffNoSuchFile
		if thrownOut && !cluster.Decided && !cluster.Posted {
			continue
		}
		inherited := fromCluster(cluster)
		if standing, known := standings[cluster.ID]; known && cluster.Carried {
			inherited.Standing = standing
		}
		earlier.Findings = append(earlier.Findings, heir.move(inherited))
	}
	// A finding that is in no cluster is still owed an answer, and its dismissal still holds.
	for _, f := range older {
		if f.Cluster == "" && f.Standing != journal.Resolved && (f.Intact || !f.Dismissed) {
			f.Members = []finding.Finding{f.Finding}
			earlier.Findings = append(earlier.Findings, heir.move(f))
		}
	}
	return earlier
}

// fromCluster counts a finding that the person switched off as dismissed: they do not want to be asked twice.
// It keeps one member for each reviewer, since every run may word the problem anew.
func fromCluster(cluster journal.Cluster) journal.EarlierFinding {
	earlier := journal.EarlierFinding{
		Finding: cluster.Members[0], Standing: journal.StillPresent, Intact: true, Posted: cluster.Posted, Selected: cluster.Selected,
		Kept: cluster.Decided && cluster.Selected, Dismissed: cluster.Decided && !cluster.Selected, Reason: cluster.Reason,
	}
	earlier.Severity = cluster.Severity
	if cluster.Edited {
		earlier.Edit = &journal.Edit{Title: cluster.Title, Body: cluster.Body, Suggestion: cluster.Suggestion, Severity: cluster.Severity}
	}
	for _, member := range cluster.Members {
		if at := slices.IndexFunc(earlier.Members, func(kept finding.Finding) bool { return kept.Reviewer == member.Reviewer }); at >= 0 {
			earlier.Members[at].Raise(member)
			continue
		}
		earlier.Members = append(earlier.Members, member)
		earlier.Challenges = append(earlier.Challenges, slices.DeleteFunc(slices.Clone(cluster.Answers), func(c falsify.Challenge) bool { return c.Claim != member.ID })...)
	}
	return earlier
}

// heir carries findings from one change to the next.
type heir struct {
	before, after *diff.Change
	anchors       *anchor.Index
	// lineMaps hold, by path, a file's lines with their numbers before and after.
	lineMaps map[string][]diff.Line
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

// follow finds where a finding's lines are now, also in a file that the branch has renamed. If they were edited, it
// points at what took their place, keeps the code as it was, and drops a suggestion that was meant for that code.
func (h heir) follow(f finding.Finding) (_ finding.Finding, intact bool) {
	was := h.before.File(f.File)
	if was != nil && h.after.File(f.File) == nil {
		f.File = h.renamed(was, f)
	}
	moved, intact := h.anchors.Move(f)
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

// renamed returns a file that is new to the change and holds the finding's code, or else the finding's own.
func (h heir) renamed(was *diff.File, f finding.Finding) string {
	for _, file := range h.after.Files {
		if f.File = file.Path; h.before.File(file.Path) == nil && f.Code != "" {
			if _, intact := h.anchors.Move(f); intact {
				return file.Path
			}
		}
	}
	return was.Path
}

// lineNow returns the line that stands where one of the earlier revision stood.
func (h heir) lineNow(was, now *diff.File, number int) int {
	if h.lineMaps[now.Path] == nil {
		version := func(file *diff.File) diff.Version {
			return diff.Version{Path: now.Path, Mode: diff.Regular, Data: []byte(file.Content)}
		}
		between := diff.Compare(version(was), version(now), diff.Rules{Include: []string{"*"}})
		h.lineMaps[now.Path] = between.Lines()
	}
	last, reached := 1, false
	for _, line := range h.lineMaps[now.Path] {
		if reached = reached || line.Old >= number; reached && line.New > 0 {
			return line.New
		}
		last = max(last, line.New)
	}
	return last
}
