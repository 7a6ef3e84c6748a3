// Package falsify is the gate: it weighs the attempts to refute a claim and gives a verdict.
package falsify

// Challenge is one reviewer's attempt to refute one claim.
type Challenge struct {
	// Claim is the ID of the finding that the challenger was shown.
	Claim      string  `json:"claim"`
	Reviewer   string  `json:"reviewer"`
	Falsified  bool    `json:"falsified"`
	Confidence float64 `json:"confidence"`
	Rationale  string  `json:"rationale"`
	Quote      string  `json:"quote,omitempty"`
	// Standing, Trigger, Worth and Compared are empty where the challenger did not say.
	Standing Standing `json:"standing,omitempty"`
	// Trigger is the input or situation in which the problem shows.
	Trigger string `json:"trigger,omitempty"`
	// Worth is how much the author would want to hear of it, from 0 to MaxWorth.
	Worth    *float64    `json:"worth,omitempty"`
	Compared *Comparison `json:"compared,omitempty"`
	// Unconfirmed says why a claim that the challenger called confirmed counts as unproven.
	Unconfirmed string `json:"unconfirmed,omitempty"`
	// Void says why the challenge does not count, such as a quote of code that is not there.
	Void string `json:"void,omitempty"`
}

// Comparison says which of the claims that were shown with one are the same problem, and which are not.
type Comparison struct {
	SameAs    []string `json:"same_as"`
	ApartFrom []string `json:"apart_from,omitempty"`
}

// Verdict is the gate's word on a claim.
type Verdict string

// The verdicts.
const (
	Refuted    Verdict = "refuted"
	Contested  Verdict = "contested"
	Upheld     Verdict = "upheld"
	Unverified Verdict = "unverified"
)

// DefaultThreshold is the confidence that a refutation needs unless the person sets another.
const DefaultThreshold = 0.7

// Gate is the rule that turns challenges into a verdict.
type Gate struct {
	// Threshold is the least confidence that refutes. At 0, any doubt does.
	Threshold float64 `json:"threshold"`
	// Majority makes a refutation need more than half of the challengers that answered, rather than one.
	Majority bool `json:"majority,omitempty"`
}

// Verdict weighs the challenges to one claim, at most one from each challenger.
func (g Gate) Verdict(challenges []Challenge) Verdict {
	var answered, doubting, sure int
	for _, challenge := range challenges {
		if challenge.Void != "" {
			continue
		}
		answered++
		if challenge.Falsified {
			doubting++
			if challenge.Confidence >= g.Threshold {
				sure++
			}
		}
	}
	switch {
	case sure > 0 && (!g.Majority || 2*sure > answered):
		return Refuted
	case doubting > 0:
		return Contested
	case answered > 0:
		return Upheld
	default:
		return Unverified
	}
}
