package journal

import (
	"cmp"
	"slices"

	"github.com/moot/moot/pipeline/consensus"
	"github.com/moot/moot/pipeline/falsify"
)

// comparisons returns the pairs of findings that most of the challengers who compared them take for one problem, and
// for two. A tie leaves a pair to its words.
func (g *gate) comparisons() (same, apart []consensus.Pair) {
	byChallenger := map[string][]falsify.Challenge{}
	g.eachChallenge(func(challenge falsify.Challenge) {
		if challenge.Compared != nil && challenge.Void == "" {
			byChallenger[challenge.Reviewer] = append(byChallenger[challenge.Reviewer], challenge)
		}
	})
	lead := map[consensus.Pair]int{}
	for _, challenges := range byChallenger {
		for pair, vote := range votesOn(challenges) {
			lead[pair] += vote
		}
	}
	for pair, votes := range lead {
		if votes > 0 {
			same = append(same, pair)
		} else if votes < 0 {
			apart = append(apart, pair)
		}
	}
	order := func(a, b consensus.Pair) int { return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1])) }
	slices.SortFunc(same, order)
	slices.SortFunc(apart, order)
	return same, apart
}

// votesOn gives one challenger's word on each pair: 1 for the same, and -1 for apart. A model often says only that the
// second claim repeats the first, and the third the second, so sameness runs both ways and along a chain.
func votesOn(challenges []falsify.Challenge) map[consensus.Pair]int {
	problems := map[string]*[]string{}
	problemOf := func(id string) *[]string {
		if problems[id] == nil {
			problems[id] = &[]string{id}
		}
		return problems[id]
	}
	votes := map[consensus.Pair]int{}
	vote := func(a, b string, value int) { votes[consensus.Pair{min(a, b), max(a, b)}] = value }
	for _, challenge := range challenges {
		for _, id := range challenge.Compared.ApartFrom {
			vote(challenge.Claim, id, -1)
		}
	}
	for _, challenge := range challenges {
		for _, id := range challenge.Compared.SameAs {
			own, other := problemOf(challenge.Claim), problemOf(id)
			if own == other {
				continue
			}
			for _, joining := range *other {
				for _, member := range *own {
					vote(joining, member, 1)
				}
				problems[joining] = own
			}
			*own = append(*own, *other...)
		}
	}
	return votes
}
