package falsify

import "slices"

// Standing is the kind of evidence that there is about a claim. It is empty until a challenger has answered.
type Standing string

// The standings.
const (
	// Confirmed says that a challenger named what triggers the problem, and quoted code that is there.
	Confirmed Standing = "confirmed"
	// Unproven says that challengers looked, and could neither confirm nor refute it.
	Unproven Standing = "unproven"
	// Disproved goes with the verdict Refuted, and has its name.
	Disproved Standing = "refuted"
)

// MaxWorth is the worth of a problem that must be fixed. That of noise is 0.
const MaxWorth = 10

// Confirms reports whether the challenge counts as evidence for its claim.
func (c Challenge) Confirms() bool { return c.Standing == Confirmed && !c.Falsified && c.Void == "" }

// Standing weighs the challenges to one claim, at most one from each challenger.
func (g Gate) Standing(challenges []Challenge) Standing {
	switch verdict := g.Verdict(challenges); {
	case verdict == Refuted:
		return Disproved
	case verdict == Unverified:
		return ""
	case slices.ContainsFunc(challenges, Challenge.Confirms):
		return Confirmed
	default:
		return Unproven
	}
}

// Worth is the mean of what the challengers that count have said a claim is worth, or nil if none has.
func Worth(challenges []Challenge) *float64 {
	var sum, count float64
	for _, challenge := range challenges {
		if challenge.Worth != nil && challenge.Void == "" {
			sum, count = sum+*challenge.Worth, count+1
		}
	}
	if count == 0 {
		return nil
	}
	return new(sum / count)
}
