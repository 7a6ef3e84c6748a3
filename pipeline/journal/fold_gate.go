package journal

import (
	"cmp"
	"slices"

	"github.com/moot/moot/pipeline/consensus"
	"github.com/moot/moot/pipeline/falsify"
	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/model"
)

// littleWorth is the most that a lone, unproven finding can be worth and still start off.
const littleWorth = 3

// gate holds what the challengers have said, and judges by it.
type gate struct {
	*State
	// on says that the run has challengers.
	on bool
	// answers hold, by a finding's ID, one challenge from each challenger.
	answers map[string][]falsify.Challenge
	credits map[string]consensus.Credit
	changed map[string]bool
	// wasOn holds the members of the earlier run's selected clusters.
	wasOn map[string]bool
	// pending holds the reviewers whose findings or answers may still come.
	pending map[string]bool
}

func (s *State) newGate(said []finding.Finding) *gate {
	g := &gate{
		State: s, answers: map[string][]falsify.Challenge{}, credits: map[string]consensus.Credit{},
		changed: map[string]bool{}, wasOn: map[string]bool{}, pending: map[string]bool{},
	}
	g.collect(said)
	for id, answers := range g.answers {
		g.credits[id] = credit(s.Settings.Gate, answers)
	}
	for _, file := range s.Files {
		g.changed[file.Path] = true
	}
	for _, earlier := range s.carried() {
		for _, member := range earlier.Members {
			g.wasOn[member.ID] = earlier.Selected
		}
	}
	for i := range s.Reviewers {
		reviewer := &s.Reviewers[i]
		g.on = g.on || reviewer.Plays(model.Falsify) && !s.Settings.NoFalsify
		g.pending[reviewer.Name] = !s.Settled && reviewer.Available() && (reviewer.Reviewing() || s.challenges(reviewer) && !failedToChallenge(reviewer))
	}
	return g
}

func failedToChallenge(reviewer *ReviewerState) bool {
	return slices.ContainsFunc(reviewer.Calls, func(c CallState) bool { return c.Stage == model.Falsify && c.Status == Failed })
}

// collect keeps each challenger's first answer on each finding: one asked again is shown only to be compared. This
// run's answers go before an earlier run's.
func (g *gate) collect(said []finding.Finding) {
	twins := g.twins(said)
	g.eachChallenge(func(challenge falsify.Challenge) {
		ids, known := twins[challenge.Claim]
		if !known {
			ids = []string{challenge.Claim}
		}
		for _, id := range ids {
			if !answeredBy(g.answers[id], challenge.Reviewer) {
				g.answers[id] = append(g.answers[id], challenge)
			}
		}
	})
}

func (s *State) eachChallenge(visit func(falsify.Challenge)) {
	s.eachCall(model.Falsify, func(_ string, call *CallState) {
		for _, challenge := range call.Outcome.Challenges {
			visit(challenge)
		}
	})
	for _, earlier := range s.carried() {
		for _, challenge := range earlier.Challenges {
			visit(challenge)
		}
	}
}

// twins maps each finding to all that say the very same. They are one claim, and share its answers.
func (s *State) twins(said []finding.Finding) map[string][]string {
	if !s.Rules.JudgesFindings() {
		return nil
	}
	byWording := map[finding.Wording][]string{}
	for _, f := range said {
		byWording[f.Wording()] = append(byWording[f.Wording()], f.ID)
	}
	twins := map[string][]string{}
	for _, f := range said {
		twins[f.ID] = byWording[f.Wording()]
	}
	return twins
}

func answeredBy(challenges []falsify.Challenge, reviewer string) bool {
	return slices.ContainsFunc(challenges, func(challenge falsify.Challenge) bool { return challenge.Reviewer == reviewer })
}

func credit(rule falsify.Gate, answers []falsify.Challenge) consensus.Credit {
	switch verdict := rule.Verdict(answers); {
	case verdict == falsify.Refuted:
		return consensus.Refuted
	case rule.Standing(answers) == falsify.Confirmed:
		return consensus.Confirmed
	case verdict == falsify.Contested:
		return consensus.Doubted
	case verdict == falsify.Upheld:
		return consensus.Upheld
	default:
		return consensus.Unchecked
	}
}

// judge gives a group its verdict, its standing and its starting selection.
func (g *gate) judge(group consensus.Cluster) Cluster {
	cluster := Cluster{Finding: group.Members[0], Members: group.Members, Reviewers: group.Reviewers, Carried: true}
	refuted := func(f finding.Finding) bool { return g.Rules.JudgesFindings() && g.credits[f.ID] == consensus.Refuted }
	for _, member := range group.Members {
		for _, challenge := range g.answers[member.ID] {
			challenge.Claim = member.ID
			cluster.Answers = append(cluster.Answers, challenge)
		}
		// Only the person's merge puts a refuted finding beside a standing one.
		if refuted(member) != refuted(group.Members[0]) {
			continue
		}
		cluster.Raise(member)
		cluster.Carried = cluster.Carried && !g.reported[member.ID]
		for _, challenge := range g.answers[member.ID] {
			if !answeredBy(cluster.Challenges, challenge.Reviewer) {
				cluster.Challenges = append(cluster.Challenges, challenge)
			}
		}
	}
	slices.SortFunc(cluster.Challenges, func(a, b falsify.Challenge) int { return cmp.Compare(a.Reviewer, b.Reviewer) })
	deciding := cluster.Challenges
	if g.Rules.JudgesFindings() {
		// The speaker is the member that stood up best, so the cluster stands or falls with it.
		deciding = g.answers[cluster.ID]
	}
	cluster.Verdict, cluster.Standing = g.Settings.Gate.Verdict(deciding), g.Settings.Gate.Standing(deciding)
	cluster.Trigger, cluster.Worth = trigger(cluster.Challenges), falsify.Worth(cluster.Challenges)
	cluster.Panel = g.panelOn(&cluster)
	cluster.OffBecause = g.offBecause(&cluster, group)
	cluster.Selected = cluster.OffBecause == ""
	return cluster
}

// trigger prefers one that came with a confirmation.
func trigger(challenges []falsify.Challenge) string {
	var best string
	for _, challenge := range challenges {
		if challenge.Confirms() {
			return challenge.Trigger
		}
		if !challenge.Falsified && challenge.Void == "" {
			best = cmp.Or(best, challenge.Trigger)
		}
	}
	return best
}

// panelOn counts who has a say on a cluster. A reviewer's silence counts against it only if that reviewer read the
// file, and the finding was then put to the test: otherwise a failure would switch findings off.
func (g *gate) panelOn(cluster *Cluster) int {
	if !g.Rules.JudgesFindings() {
		return max(g.Panel(), len(cluster.Reviewers))
	}
	others := cluster.othersAnswers()
	panel := len(cluster.Reviewers)
	for i := range g.Reviewers {
		reviewer := &g.Reviewers[i]
		if !reviewer.Plays(model.Review) || slices.Contains(cluster.Reviewers, reviewer.Name) {
			continue
		}
		read := reviewer.HasRead(cluster.File) || !g.changed[cluster.File] && reviewer.Status == Done
		tested := !g.on || answeredBy(others, reviewer.Name) || !reviewer.Plays(model.Falsify) && len(others) > 0
		if g.pending[reviewer.Name] && (read || reviewer.Reviewing()) || read && tested {
			panel++
		}
	}
	return panel
}

// othersAnswers are the challenges that count, by those who are not among the cluster's authors.
func (c *Cluster) othersAnswers() []falsify.Challenge {
	return slices.DeleteFunc(slices.Clone(c.Challenges), func(challenge falsify.Challenge) bool {
		return challenge.Void != "" || slices.Contains(c.Reviewers, challenge.Reviewer)
	})
}

func (g *gate) offBecause(cluster *Cluster, group consensus.Cluster) OffReason {
	others := cluster.othersAnswers()
	evidence := consensus.Evidence{
		Contested:     cluster.Verdict == falsify.Contested,
		UpheldByOther: slices.ContainsFunc(others, func(c falsify.Challenge) bool { return !c.Falsified }),
	}
	current := g.Rules.JudgesFindings()
	if current {
		evidence.Panel = cluster.Panel
	}
	switch {
	case cluster.Verdict == falsify.Refuted:
		return OffRefuted
	case current && cluster.Place == finding.Missing && cluster.File != "" && !g.changed[cluster.File]:
		return OffNoSuchFile
	case slices.ContainsFunc(cluster.Members, func(member finding.Finding) bool { return g.wasOn[member.ID] }):
		return ""
	case len(cluster.Reviewers) == 1 && ofLittleWorth(others):
		return OffLittleWorth
	case !group.Selected(evidence):
		return OffFewAgree
	default:
		return ""
	}
}

// ofLittleWorth reports whether the challengers all withhold their support in so many words, and rate the claim low.
// One that states no standing upholds it.
func ofLittleWorth(challenges []falsify.Challenge) bool {
	supports := func(c falsify.Challenge) bool {
		return !c.Falsified && (c.Standing != falsify.Unproven || c.Unconfirmed != "")
	}
	worth := falsify.Worth(challenges)
	return worth != nil && *worth <= littleWorth && !slices.ContainsFunc(challenges, supports)
}
