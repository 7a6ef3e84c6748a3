package journal

import (
	"slices"

	"github.com/moot/moot/pipeline/consensus"
	"github.com/moot/moot/pipeline/falsify"
	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/model"
)

// applyRechecks gives the earlier findings their standings, in a copy: the events are shared between states.
func (s *State) applyRechecks() {
	if s.Earlier == nil {
		return
	}
	rechecks := map[string]Recheck{}
	s.eachCall(model.Recheck, func(_ string, call *CallState) {
		for _, recheck := range call.Outcome.Rechecks {
			rechecks[recheck.Finding] = recheck
		}
	})
	earlier := *s.Earlier
	earlier.Findings = slices.Clone(earlier.Findings)
	for i := range earlier.Findings {
		if recheck, ok := rechecks[earlier.Findings[i].ID]; ok {
			earlier.Findings[i].Standing, earlier.Findings[i].Rationale = recheck.Standing, recheck.Rationale
		}
	}
	if s.Rules.JudgesFindings() && s.nobodyRechecks() {
		for i := range earlier.Findings {
			if f := &earlier.Findings[i]; f.Standing == NotVerifiable && !f.Intact && s.readAgain(f) {
				f.Standing, f.Rationale = Resolved, "its lines have changed, and its reviewer no longer reports it"
			}
		}
	}
	s.Earlier = &earlier
}

// nobodyRechecks reports whether every reviewer has shown that it only reviews, as a simple script does. A failed
// call shows nothing.
func (s *State) nobodyRechecks() bool {
	return !slices.ContainsFunc(s.Reviewers, func(r ReviewerState) bool {
		_, asked := r.Progress(model.Recheck)
		mayAnswer := func(c CallState) bool { return c.Stage == model.Recheck && !c.Declined() }
		return (r.Plays(model.Review) || r.Plays(model.Falsify)) && (asked == 0 || slices.ContainsFunc(r.Calls, mayAnswer))
	})
}

// Declined reports whether a Recheck call was answered as a review would be, with no word on its claims.
func (c CallState) Declined() bool { return c.Status == Done && len(c.Outcome.Rechecks) == 0 }

// readAgain reports whether an author of the finding has read its file in this run.
func (s *State) readAgain(earlier *EarlierFinding) bool {
	return slices.ContainsFunc(earlier.Members, func(member finding.Finding) bool {
		author := s.Reviewer(member.Reviewer)
		return author != nil && author.HasRead(earlier.File)
	})
}

// carried returns the earlier findings that stay among this run's.
func (s *State) carried() []EarlierFinding {
	if s.Earlier == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.Earlier.Findings), func(e EarlierFinding) bool { return e.Standing == Resolved })
}

// repeatsOfEarlier pairs each carried finding with those of this run that report it again. Words alone would keep the
// two apart where one reviewer wrote both.
func (s *State) repeatsOfEarlier(said []finding.Finding) (pairs []consensus.Pair) {
	carried := s.carried()
	if len(carried) == 0 {
		return nil
	}
	byFile := map[string][]finding.Finding{}
	for _, f := range said {
		if s.reported[f.ID] {
			byFile[f.File] = append(byFile[f.File], f)
		}
	}
	for _, earlier := range carried {
		if len(earlier.Members) == 0 || s.reported[earlier.ID] {
			continue
		}
		if at := slices.IndexFunc(byFile[earlier.File], func(f finding.Finding) bool { return consensus.Same(f, earlier.Finding) }); at >= 0 {
			pairs = append(pairs, consensus.Pair{earlier.ID, byFile[earlier.File][at].ID})
		}
	}
	return pairs
}

// inherit passes what was decided about an earlier finding to the cluster that is the same problem.
func (s *State) inherit(index clusterIndex) {
	if s.Earlier == nil {
		return
	}
	byFile := map[string][]*Cluster{}
	for i := range s.Clusters {
		byFile[s.Clusters[i].File] = append(byFile[s.Clusters[i].File], &s.Clusters[i])
	}
	current := s.Rules.JudgesFindings()
	for i := range s.Earlier.Findings {
		earlier := &s.Earlier.Findings[i]
		cluster := index[earlier.ID]
		if cluster == nil || !current {
			cluster = earlier.match(byFile[earlier.File])
		}
		if cluster == nil {
			continue
		}
		earlier.Cluster = cluster.ID
		foundAgain := !cluster.Own() && (!current || !cluster.Carried && cluster.Verdict != falsify.Refuted)
		if foundAgain && (earlier.Standing == NotVerifiable || current && earlier.Standing == Resolved) {
			earlier.Standing, earlier.Rationale = StillPresent, "it is among this run's findings"
		}
		cluster.Posted = cluster.Posted || earlier.Posted
		if earlier.Intact || current && !earlier.Dismissed && earlier.Standing != Resolved {
			earlier.decision().applyTo(cluster)
		}
	}
}

func (e *EarlierFinding) match(clusters []*Cluster) *Cluster {
	// The very same finding wins over one that is only alike, which the person may have split from it.
	for _, same := range []func(finding.Finding) bool{
		func(member finding.Finding) bool { return member.ID == e.ID },
		func(member finding.Finding) bool { return consensus.Same(member, e.Finding) },
	} {
		for _, cluster := range clusters {
			if slices.ContainsFunc(cluster.Members, same) {
				return cluster
			}
		}
	}
	return nil
}

func (e *EarlierFinding) decision() Decision {
	decision := Decision{Findings: []string{e.ID}, Edit: e.Edit}
	switch {
	case e.Dismissed:
		decision.Dismiss = &Dismissal{Reason: e.Reason}
	case e.Kept:
		decision.Select = &e.Kept
	}
	return decision
}
