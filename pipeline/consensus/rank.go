package consensus

import (
	"cmp"
	"math"
	"slices"

	"github.com/moot/moot/pipeline/finding"
)

// panel is who reviewed, and how much each had to say.
type panel struct {
	size     int
	findings map[string]int
}

func newPanel(claims []*claim, size int) panel {
	findings := map[string]int{}
	for _, c := range claims {
		findings[c.Reviewer]++
	}
	return panel{max(size, len(findings)), findings}
}

// rank turns sets of findings into clusters: those that start selected first, then by support.
func rank(sets [][]*claim, panel panel, probe *probe) []Cluster {
	type ranked struct {
		Cluster
		support float64
	}
	list := make([]ranked, len(sets))
	for i, members := range sets {
		slices.SortStableFunc(members, panel.betterSpeaker)
		cluster := Cluster{panel: panel.size}
		for _, member := range members {
			cluster.Members = append(cluster.Members, *member.Finding)
		}
		if refutedFrom := slices.IndexFunc(members, (*claim).refuted); refutedFrom > 0 {
			members = members[:refutedFrom]
		}
		for _, member := range members {
			cluster.Reviewers = append(cluster.Reviewers, member.Reviewer)
		}
		slices.Sort(cluster.Reviewers)
		cluster.Reviewers = slices.Compact(cluster.Reviewers)
		cluster.backing = panel.backing(members, len(cluster.Reviewers), probe)
		list[i] = ranked{cluster, panel.support(members, cluster.Reviewers)}
	}
	var agreed []*claim
	for i, members := range sets {
		if len(list[i].Reviewers) > 1 && !members[0].refuted() {
			agreed = append(agreed, members...)
		}
	}
	for i, members := range sets {
		// A lone finding that is like an agreed one is more often a stray repeat than a second problem.
		if list[i].backing.standing(panel.size) == credible && probe.closest(members[0], agreed) >= joinAt {
			list[i].backing.firmAlone = false
		}
	}
	slices.SortStableFunc(list, func(a, b ranked) int {
		return cmp.Or(cmp.Compare(b.backing.standing(panel.size), a.backing.standing(panel.size)),
			cmp.Compare(b.support, a.support), gravest(b.Members)-gravest(a.Members))
	})
	clusters := make([]Cluster, len(list))
	for i := range list {
		clusters[i] = list[i].Cluster
	}
	return clusters
}

// support adds up the votes, and raises or lowers the sum by half as the members assert a defect or only advise.
func (p panel) support(members []*claim, reviewers []string) float64 {
	votes := 0.0
	for _, reviewer := range reviewers {
		votes += p.vote(reviewer)
	}
	return votes * (1 + meanLean(members)/2)
}

// vote counts for less the more its reviewer says.
func (p panel) vote(reviewer string) float64 { return math.Pow(float64(p.findings[reviewer]), -0.25) }

// betterSpeaker prefers the finding that stood up best, then one that can be shown beside its code, then one whose
// line is surest, then the fullest account by the most sparing reviewer.
func (p panel) betterSpeaker(a, b *claim) int {
	return cmp.Or(
		cmp.Compare(b.credit, a.credit),
		cmp.Compare(b.anchoring(), a.anchoring()),
		cmp.Compare(b.proof(), a.proof()),
		cmp.Compare(p.eloquence(b), p.eloquence(a)),
		cmp.Compare(b.Severity.Rank(), a.Severity.Rank()),
	)
}

func (p panel) eloquence(c *claim) float64 {
	return math.Sqrt(float64(c.letters)) * p.vote(c.Reviewer) * (1 + float64(c.lean())/4)
}

func (c *claim) anchoring() int {
	return slices.Index([]finding.Place{finding.Missing, "", finding.Outside, finding.InFile, finding.InDiff}, c.Place)
}

// proof counts the signs that a finding's line is the right one: a quote that is there, and a fix to put there.
func (c *claim) proof() int {
	signs := 0
	if c.quotesItsCode {
		signs++
	}
	if c.Suggestion != "" {
		signs++
	}
	return signs
}

func (c *claim) refuted() bool { return c.credit == Refuted }

func (c *claim) grave() bool { return c.Severity.Rank() >= finding.High.Rank() }

// lean is 1 for a finding that asserts a defect, -1 for advice, and 0 for both or neither.
func (c *claim) lean() int {
	lean := 0
	if c.tone&asserts != 0 {
		lean++
	}
	if c.tone&advises != 0 || c.Severity == finding.Low || c.Severity == finding.Info {
		lean--
	}
	return lean
}

func meanLean(members []*claim) float64 {
	sum := 0
	for _, member := range members {
		sum += member.lean()
	}
	return float64(sum) / float64(len(members))
}

func gravest(members []finding.Finding) int {
	rank := 0
	for _, member := range members {
		rank = max(rank, member.Severity.Rank())
	}
	return rank
}
