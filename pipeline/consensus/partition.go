package consensus

import (
	"cmp"
	"maps"
	"slices"

	"github.com/moot/moot/pipeline/finding"
)

// set is a cluster in the making.
type set struct {
	members []*claim
	place   place
	// pin numbers the pinned set that is part of this one, from 1.
	pin int
	// placedBy holds the reviewers of the members that have an exact place.
	placedBy map[string]bool
	// refuted says that every member is.
	refuted bool
	// apartFrom holds the findings that were judged to be another problem than some member.
	apartFrom []*claim
}

// admits reports whether the places allow two sets to be one problem. A reviewer that points at both, in findings
// that do not repeat each other, has told them apart.
func (s *set) admits(smaller *set) bool {
	for reviewer := range smaller.placedBy {
		if s.placedBy[reviewer] {
			return false
		}
	}
	return s.place.reaches(smaller.place)
}

// partition holds, by a finding's index, the set that it is in.
type partition []*set

// newPartition joins what needs no weighing of words: pinned findings, identical ones, and those judged the same.
func newPartition(claims []*claim, options Options) partition {
	pins := map[string]int{}
	for i, ids := range options.Pinned {
		for _, id := range ids {
			pins[id] = i + 1
		}
	}
	p := make(partition, len(claims))
	byPin := map[int]*claim{}
	for i, c := range claims {
		pin := pins[c.ID]
		p[i] = &set{members: []*claim{c}, place: c.place, pin: pin, placedBy: map[string]bool{}, refuted: c.refuted()}
		if c.place.exact() {
			p[i].placedBy[c.Reviewer] = true
		}
		if first := byPin[pin]; first != nil && pin != 0 {
			p.join(first, c)
		}
		byPin[pin] = c
	}
	byWording := map[finding.Wording]*claim{}
	for _, c := range claims {
		key := c.Wording()
		if twin := byWording[key]; twin != nil && p.open(twin, c) {
			p.join(twin, c)
		}
		byWording[key] = c
	}
	for _, pair := range claimPairs(claims, options.Apart) {
		for i, c := range pair {
			p[c.index].apartFrom = append(p[c.index].apartFrom, pair[1-i])
		}
	}
	for _, pair := range claimPairs(claims, options.Same) {
		if p.open(pair[0], pair[1]) {
			p.join(pair[0], pair[1])
		}
	}
	return p
}

// claimPairs finds the pairs' claims, in an order that does not depend on how they were given.
func claimPairs(claims []*claim, pairs []Pair) (found [][2]*claim) {
	if len(pairs) == 0 {
		return nil
	}
	byID := map[string]*claim{}
	for _, c := range claims {
		byID[c.ID] = c
	}
	for _, pair := range pairs {
		switch a, b := byID[pair[0]], byID[pair[1]]; {
		case a == nil || b == nil:
		case a.index < b.index:
			found = append(found, [2]*claim{a, b})
		default:
			found = append(found, [2]*claim{b, a})
		}
	}
	slices.SortFunc(found, func(a, b [2]*claim) int { return cmp.Or(a[0].index-b[0].index, a[1].index-b[1].index) })
	return found
}

// open reports whether two findings are in different sets that neither pins nor judgements keep apart.
func (p partition) open(a, b *claim) bool {
	small, large := p.smallerFirst(a, b)
	return small != large && (small.pin == 0 || large.pin == 0) && small.refuted == large.refuted &&
		!slices.ContainsFunc(small.apartFrom, func(c *claim) bool { return p[c.index] == large })
}

// smallerFirst returns the sets of two findings.
func (p partition) smallerFirst(a, b *claim) (small, large *set) {
	small, large = p[a.index], p[b.index]
	if len(small.members) > len(large.members) {
		return large, small
	}
	return small, large
}

func (p partition) join(a, b *claim) {
	small, large := p.smallerFirst(a, b)
	for _, c := range small.members {
		p[c.index] = large
	}
	large.members = append(large.members, small.members...)
	maps.Copy(large.placedBy, small.placedBy)
	large.refuted, large.apartFrom = large.refuted && small.refuted, append(large.apartFrom, small.apartFrom...)
	large.place, large.pin = large.place.with(small.place), max(large.pin, small.pin)
}

// joinAll folds each reviewer's repeats together. It then follows the links between reviewers, strongest first,
// wherever the two sets are alike on average, so that one vague finding cannot bridge two problems.
func (p partition) joinAll(links []link) {
	for _, l := range links {
		if l.repeats() && p.open(l.a, l.b) {
			p.join(l.a, l.b)
		}
	}
	links = slices.DeleteFunc(links, func(l link) bool { return l.a.Reviewer == l.b.Reviewer })
	p.discountRivals(links)
	links = slices.DeleteFunc(links, func(l link) bool { return l.score <= 0 })
	ends := endsOf(links, len(p))

	strong := slices.DeleteFunc(slices.Clone(links), func(l link) bool { return l.score < joinAt })
	slices.SortFunc(strong, strongestFirst)
	refusedAt := map[[2]*set]int{} // the number of members that two sets had when they were found unalike
	for _, l := range strong {
		small, large := p.smallerFirst(l.a, l.b)
		pair, size := [2]*set{small, large}, len(small.members)+len(large.members)
		if !p.open(l.a, l.b) || refusedAt[pair] == size || !large.admits(small) {
			continue
		}
		if p.meanScore(small, large, ends) >= joinAt {
			p.join(l.a, l.b)
		} else {
			refusedAt[pair] = size
		}
	}
}

// discountRivals weakens a link by as much as either end prefers another finding by the same reviewer, since a
// reviewer rarely reports one problem twice.
func (p partition) discountRivals(links []link) {
	favourites := map[string]end{}
	for _, ends := range endsOf(links, len(p)) {
		clear(favourites)
		for _, e := range ends {
			if e.score > favourites[e.other.Reviewer].score {
				favourites[e.other.Reviewer] = e
			}
		}
		for _, e := range ends {
			if favourite := favourites[e.other.Reviewer]; p[favourite.other.index] != p[e.other.index] {
				links[e.link].score -= favourite.score - e.score
			}
		}
	}
}

func (p partition) meanScore(small, large *set, ends [][]end) float64 {
	sum := 0.0
	for _, c := range small.members {
		for _, e := range ends[c.index] {
			if p[e.other.index] == large {
				sum += e.score
			}
		}
	}
	return sum / float64(len(small.members)*len(large.members))
}

// sets returns each set's members, in the order of their indexes.
func (p partition) sets() [][]*claim {
	var sets [][]*claim
	seen := map[*set]bool{}
	for _, s := range p {
		if !seen[s] {
			seen[s] = true
			sets = append(sets, slices.SortedFunc(slices.Values(s.members), func(a, b *claim) int { return cmp.Compare(a.index, b.index) }))
		}
	}
	return sets
}
