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
		for _, members := range heir.parts(cluster) {
			inherited := fromCluster(cluster, members)
			if standing, known := standings[cluster.ID]; known && cluster.Carried {
				inherited.Standing = standing
			}
			earlier.Findings = append(earlier.Findings, heir.move(inherited))
		}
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
// Of the members, it keeps one for each reviewer and line, since every run may word the problem anew.
func fromCluster(cluster journal.Cluster, members []finding.Finding) journal.EarlierFinding {
	earlier := journal.EarlierFinding{
		Finding: members[0], Standing: journal.StillPresent, Intact: true, Posted: cluster.Posted, Selected: cluster.Selected,
		Kept: cluster.Decided && cluster.Selected, Dismissed: cluster.Decided && !cluster.Selected, Reason: cluster.Reason,
	}
	speaks := earlier.ID == cluster.ID
	if speaks {
		earlier.Severity = cluster.Severity
	}
	if speaks && cluster.Edited {
		earlier.Edit = &journal.Edit{Title: cluster.Title, Body: cluster.Body, Suggestion: cluster.Suggestion, Severity: cluster.Severity}
	}
	for _, member := range members {
		repeated := func(kept finding.Finding) bool { return kept.Reviewer == member.Reviewer && kept.Line == member.Line }
		if at := slices.IndexFunc(earlier.Members, repeated); at >= 0 {
			earlier.Members[at].Raise(member)
			continue
		}
		earlier.Members = append(earlier.Members, member)
		earlier.Challenges = append(earlier.Challenges, slices.DeleteFunc(slices.Clone(cluster.Answers), func(c falsify.Challenge) bool { return c.Claim != member.ID })...)
	}
	return earlier
}
