package journal

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/moot/moot/pipeline/consensus"
	"github.com/moot/moot/pipeline/falsify"
	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/model"
)

// grouping remembers the latest clustering, since most events leave the findings as they were.
type grouping struct {
	findings []finding.Finding
	options  consensus.Options
	groups   []consensus.Cluster
}

func (g *grouping) group(findings []finding.Finding, options consensus.Options) []consensus.Cluster {
	if !slices.Equal(findings, g.findings) || !reflect.DeepEqual(options, g.options) {
		*g = grouping{findings, options, consensus.Group(slices.Clone(findings), options)}
	}
	return g.groups
}

// clusterIndex finds a cluster by the ID of any member.
type clusterIndex map[string]*Cluster

// each visits the clusters that hold the findings.
func (index clusterIndex) each(findings []string, visit func(*Cluster)) {
	for _, id := range findings {
		if cluster := index[id]; cluster != nil {
			visit(cluster)
		}
	}
}

func (s *State) buildClusters(memo *grouping) {
	said, own := s.findings()
	gate := s.newGate(said)
	options := consensus.Options{Panel: s.Panel(), Pinned: pins(s.Decisions)}
	if s.Rules.JudgesFindings() {
		options.Credit, options.LensesApart = gate.credits, !s.Settings.Deep
		options.Same, options.Apart = gate.comparisons()
		options.Same = append(options.Same, s.repeatsOfEarlier(said)...)
	}
	for _, group := range memo.group(said, options) {
		s.Clusters = append(s.Clusters, gate.judge(group))
	}
	for _, comment := range own {
		s.Clusters = append(s.Clusters, Cluster{
			Finding: comment, Members: []finding.Finding{comment}, Reviewers: []string{Person},
			Verdict: falsify.Unverified, Selected: true,
		})
	}
	index := clusterIndex{}
	for i := range s.Clusters {
		for _, member := range s.Clusters[i].Members {
			index[member.ID] = &s.Clusters[i]
		}
	}
	// The order comes from what the reviewers said, before any edit, so that the list holds still under the person.
	order := s.rank()

	s.markChecking(index)
	s.inherit(index)
	pinned := slices.Concat(options.Pinned...)
	for _, decision := range s.Decisions {
		index.each(decision.subjects(pinned), decision.applyTo)
	}
	for _, publication := range s.Publications {
		if publication.Step == Published && s.Target.Pull != nil {
			index.each(publication.Findings, func(c *Cluster) { c.Posted = true })
		}
	}
	s.eachCall(model.Ask, func(reviewer string, call *CallState) {
		index.each(call.Subjects, func(c *Cluster) { c.Questions = append(c.Questions, Question{reviewer, *call}) })
	})
	slices.SortFunc(s.Clusters, func(a, b Cluster) int { return cmp.Compare(order[a.ID], order[b.ID]) })
}

// findings returns what the reviewers said and what the person wrote, each once.
func (s *State) findings() (said, own []finding.Finding) {
	seen := map[string]int{}
	add := func(findings ...finding.Finding) {
		for _, f := range findings {
			switch at, repeated := seen[f.ID]; {
			case !repeated && f.Reviewer == Person:
				seen[f.ID], own = len(own), append(own, f)
			case !repeated:
				seen[f.ID], said = len(said), append(said, f)
			case f.Reviewer != Person && s.Rules.JudgesFindings():
				said[at].Raise(f)
			}
		}
	}
	s.reported = map[string]bool{}
	s.eachCall(model.Review, func(_ string, call *CallState) { add(call.Outcome.Findings...) })
	for _, f := range said {
		s.reported[f.ID] = true
	}
	for _, earlier := range s.carried() {
		add(earlier.Members...)
	}
	for _, decision := range s.Decisions {
		if decision.Comment != nil {
			add(*decision.Comment)
		}
	}
	return said, own
}

// pins replays the person's merges and splits.
func pins(decisions []Decision) [][]string {
	var sets [][]string
	for _, decision := range decisions {
		if !decision.Merge && !decision.Split {
			continue
		}
		sets = slices.DeleteFunc(sets, func(set []string) bool {
			return slices.ContainsFunc(set, func(id string) bool { return slices.Contains(decision.Findings, id) })
		})
		if decision.Merge {
			sets = append(sets, decision.Findings)
			continue
		}
		for _, id := range decision.Findings {
			sets = append(sets, []string{id})
		}
	}
	return sets
}

// rank places the clusters by standing, severity and worth, and then as consensus ranked them.
func (s *State) rank() map[string]int {
	tier := func(c *Cluster) int {
		switch {
		case c.Verdict == falsify.Refuted:
			return 2
		case c.Standing == falsify.Confirmed:
			return 0
		default:
			return 1
		}
	}
	worth := func(c *Cluster) float64 { return *cmp.Or(c.Worth, new(falsify.MaxWorth/2.0)) }
	ranked := make([]*Cluster, len(s.Clusters))
	for i := range s.Clusters {
		ranked[i] = &s.Clusters[i]
	}
	slices.SortStableFunc(ranked, func(a, b *Cluster) int {
		return cmp.Or(tier(a)-tier(b), b.Severity.Rank()-a.Severity.Rank(), cmp.Compare(worth(b), worth(a)))
	})
	order := map[string]int{}
	for i, cluster := range ranked {
		order[cluster.ID] = i
	}
	return order
}

// subjects are the findings whose clusters the decision applies to. The person judged the words that they saw, so it
// does not follow a member that the gate has since taken for another problem, only one that they parted themselves.
func (d Decision) subjects(pinned []string) []string {
	if len(d.Seen) == 0 {
		return d.Findings
	}
	if d.Edit != nil {
		return d.Seen
	}
	return slices.Concat(d.Seen, slices.DeleteFunc(slices.Clone(d.Findings), func(id string) bool { return !slices.Contains(pinned, id) }))
}

func (d Decision) applyTo(c *Cluster) {
	if d.Select != nil {
		c.Selected, c.Decided, c.Dismissed, c.Reason = *d.Select, true, false, ""
	}
	if d.Dismiss != nil {
		c.Selected, c.Decided, c.Dismissed, c.Reason = false, true, true, d.Dismiss.Reason
	}
	if d.Edit != nil {
		c.Title, c.Body, c.Suggestion, c.Severity, c.Edited = d.Edit.Title, d.Edit.Body, d.Edit.Suggestion, d.Edit.Severity, true
		c.Unrated = false
		// A suggestion replaces particular lines, so the edit keeps the place of the member that was edited.
		for _, member := range c.Members {
			if len(d.Findings) > 0 && member.ID == d.Findings[0] {
				c.File, c.Line, c.EndLine, c.Old, c.Place, c.Code = member.File, member.Line, member.EndLine, member.Old, member.Place, member.Code
			}
		}
	}
}
