// Package consensus groups the findings of several reviewers into problems, ranks the problems, and says which
// start selected. It calls no model, and its results do not depend on the order of the findings.
package consensus

import (
	"cmp"
	"slices"

	"github.com/moot/moot/pipeline/finding"
)

// Cluster is one problem, as one or more reviewers described it.
type Cluster struct {
	// Members starts with the finding that speaks for the cluster.
	Members []finding.Finding
	// Reviewers are the members' distinct authors, sorted. A refuted member's author counts only if all are refuted.
	Reviewers []string

	backing backing
	panel   int
}

// Options is what Group needs to know beside the findings.
type Options struct {
	// Panel is how many reviewers answered, including those that found nothing.
	// It is taken to be at least the number of reviewers among the findings.
	Panel int
	// Pinned lists sets of finding IDs. Each set stays together, and two sets never join; other findings may join
	// either. An ID in several sets belongs to the last.
	Pinned [][]string
	// Same and Apart are pairs of finding IDs that somebody has judged to be one problem, or two. They overrule the
	// findings' words, and Pinned overrules them.
	Same, Apart []Pair
	// LensesApart says that each reviewer looked through all its lenses at once, and so meant findings under two of
	// them as two problems, however alike their words.
	LensesApart bool
	// Credit is what the gate made of each finding, by its ID.
	Credit map[string]Credit
}

// Pair is the IDs of two findings.
type Pair [2]string

// Credit is how well a finding stood up to its challengers. The member with the most speaks for a cluster.
type Credit int

// The credits. A Refuted finding shares a cluster only with other refuted ones, unless it is pinned.
const (
	Refuted Credit = iota - 2
	Doubted
	Unchecked
	Upheld
	Confirmed
)

// Evidence is what the falsification gate made of a cluster. The zero value means that it said nothing.
type Evidence struct {
	Refuted bool
	// Contested says that a challenger argued against the cluster, but not enough to refute it.
	Contested bool
	// UpheldByOther says that a reviewer who is not among the cluster's authors tried to refute it and could not.
	UpheldByOther bool
	// Panel, unless it is 0, is how many reviewers have a say on this cluster, where that is not all of them.
	Panel int
}

// Selected reports whether the cluster starts switched on.
func (c Cluster) Selected(evidence Evidence) bool {
	if evidence.Refuted {
		return false
	}
	standing := c.backing.standing(cmp.Or(evidence.Panel, c.panel))
	return evidence.UpheldByOther || standing == carried || (standing == credible && !evidence.Contested)
}

// Group puts every finding in exactly one cluster, best cluster first. It leaves its arguments as they are.
func Group(findings []finding.Finding, options Options) []Cluster {
	claims := readClaims(slices.SortedFunc(slices.Values(findings), compareFindings))
	for _, c := range claims {
		c.credit = options.Credit[c.ID]
	}
	groups := newPartition(claims, options)
	links := candidates(claims)
	if options.LensesApart {
		links = slices.DeleteFunc(links, func(l link) bool { return l.a.Reviewer == l.b.Reviewer && l.a.Lens != l.b.Lens })
	}
	groups.joinAll(links)
	return rank(groups.sets(), newPanel(claims, options.Panel), newProbe(claims))
}

// Same reports whether two findings describe one problem, whoever wrote them. If they come from different runs,
// their lines must count in the same revision of the file.
func Same(a, b finding.Finding) bool {
	if !placeOf(a).reaches(placeOf(b)) {
		return false
	}
	claims := readClaims([]finding.Finding{a, b})
	probe := newProbe(claims)
	probe.load(claims[0])
	return a.Wording() == b.Wording() || probe.likeness(claims[1]) >= joinAt
}

// compareFindings is the one order in which findings are worked on. Place comes first, so that neighbours in the
// code are neighbours in every list.
func compareFindings(a, b finding.Finding) int {
	if order := cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)); order != 0 {
		return order
	}
	return cmp.Or(
		cmp.Compare(a.Title, b.Title), cmp.Compare(a.Body, b.Body),
		cmp.Compare(a.Reviewer, b.Reviewer), cmp.Compare(a.ID, b.ID),
	)
}
