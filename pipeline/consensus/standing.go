package consensus

import "slices"

// standing is how a cluster starts when the gate has nothing to say for it.
type standing int

const (
	doubtful standing = iota // off
	credible                 // on, unless a challenger contests it
	carried                  // on
)

const (
	// quorum is the number of reviewers whose agreement is enough in a panel of any size.
	quorum = 3
	// convincingAt is the conviction at which two reviewers are enough, though they are no majority.
	convincingAt = 0.45
	// A lone finding is credible only if its reviewer made at most fewFindings, and explains it in explainedLetters.
	fewFindings      = 3
	explainedLetters = 180
)

// backing is what speaks for a cluster, whatever the size of the panel.
type backing struct {
	votes int
	// firmPair says that two reviewers rate it grave, or echo each other closely.
	firmPair bool
	// firmAlone says that one sparing reviewer asserts a defect, and explains it.
	firmAlone bool
}

// backing judges a cluster whose speaker comes first.
func (p panel) backing(members []*claim, votes int, probe *probe) backing {
	speaker := members[0]
	return backing{
		votes:     votes,
		firmPair:  votes == 2 && (slices.ContainsFunc(members, (*claim).grave) || conviction(members, probe) >= convincingAt),
		firmAlone: votes == 1 && speaker.lean() > 0 && speaker.letters >= explainedLetters && p.findings[speaker.Reviewer] <= fewFindings,
	}
}

func (b backing) standing(panel int) standing {
	switch {
	case b.votes >= quorum || 2*b.votes > panel || b.firmPair:
		return carried
	case b.firmAlone && panel <= quorum:
		return credible
	default:
		return doubtful
	}
}

// conviction is how closely another reviewer echoes the speaker: doubled if they assert a defect, and nothing if they
// only advise.
func conviction(members []*claim, probe *probe) float64 {
	speaker := members[0]
	others := slices.DeleteFunc(slices.Clone(members), func(c *claim) bool { return c.Reviewer == speaker.Reviewer })
	return probe.closest(speaker, others) * (1 + meanLean(members))
}
