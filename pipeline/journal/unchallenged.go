package journal

import (
	"slices"

	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/model"
)

// challenges reports whether the reviewer is one who challenges findings in this run.
func (s *State) challenges(reviewer *ReviewerState) bool {
	return !s.Settings.NoFalsify && reviewer.Plays(model.Falsify) && reviewer.Available()
}

// markChecking flags the clusters that some challenger has yet to answer on.
func (s *State) markChecking(index clusterIndex) {
	if s.Settings.NoFalsify || s.Settled {
		return
	}
	s.eachCall(model.Falsify, func(_ string, call *CallState) {
		if call.Pending() {
			index.each(call.Subjects, func(c *Cluster) { c.Checking = true })
		}
	})
	for i := range s.Reviewers {
		for _, cluster := range s.Unchallenged(&s.Reviewers[i]) {
			cluster.Checking = true
		}
	}
}

// Unchallenged returns the clusters that hold a claim which the reviewer should challenge and has not been shown.
func (s *State) Unchallenged(reviewer *ReviewerState) []*Cluster {
	var clusters []*Cluster
	s.eachDue(reviewer, func(cluster *Cluster, _ []finding.Finding) { clusters = append(clusters, cluster) })
	return clusters
}

// ClaimsDue returns the distinct findings that the reviewer should challenge and has not been shown.
func (s *State) ClaimsDue(reviewer *ReviewerState) []finding.Finding {
	var claims []finding.Finding
	s.eachDue(reviewer, func(_ *Cluster, due []finding.Finding) { claims = append(claims, due...) })
	return claims
}

func (s *State) eachDue(reviewer *ReviewerState, visit func(*Cluster, []finding.Finding)) {
	if !s.challenges(reviewer) {
		return
	}
	shown := map[string]bool{}
	for _, call := range reviewer.Calls {
		if call.Stage == model.Falsify {
			for _, id := range call.Subjects {
				shown[id] = true
			}
		}
	}
	for _, earlier := range s.carried() {
		for _, member := range earlier.Members {
			// What is reported anew is challenged anew. What points at code that is gone is left to the recheck.
			if !s.reported[member.ID] && s.Rules.JudgesFindings() && (!earlier.Intact || answeredBy(earlier.Challenges, reviewer.Name)) {
				shown[member.ID] = true
			}
		}
	}
	wasShown := func(member finding.Finding) bool { return shown[member.ID] }
	for i := range s.Clusters {
		cluster := &s.Clusters[i]
		var due []finding.Finding
		switch {
		case cluster.Own():
		case s.Rules.JudgesFindings():
			due = distinct(cluster.Members, wasShown)
		case !slices.ContainsFunc(cluster.Members, wasShown) && !answeredBy(cluster.Challenges, reviewer.Name):
			due = cluster.Members[:1]
		}
		if len(due) > 0 {
			visit(cluster, due)
		}
	}
}

// distinct returns one member for each wording that has not been shown.
func distinct(members []finding.Finding, shown func(finding.Finding) bool) (due []finding.Finding) {
	covered := map[finding.Wording]bool{}
	for _, member := range members {
		covered[member.Wording()] = covered[member.Wording()] || shown(member)
	}
	for _, member := range members {
		if !covered[member.Wording()] {
			covered[member.Wording()], due = true, append(due, member)
		}
	}
	return due
}
