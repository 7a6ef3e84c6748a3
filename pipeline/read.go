package pipeline

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/moot/moot/pipeline/falsify"
	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/internal/reply"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/model"
	"github.com/moot/moot/pipeline/summary"
)

// read turns a reply into what it says. Here the program stamps who said it, and gives the request's anonymous IDs
// their meanings back.
func (w *worker) read(request model.Request, answer model.Reply) (outcome journal.Outcome, err error) {
	var ids []string
	for _, claim := range request.Claims {
		ids = append(ids, claim.ID)
	}
	for _, draft := range request.Drafts {
		ids = append(ids, draft.ID)
	}
	switch w.call.Stage {
	case model.Review:
		outcome, err = w.readFindings(answer.Text, request.Schema)
	case model.Falsify:
		outcome, err = w.readChallenges(answer.Text, ids)
	case model.Summary:
		outcome, err = w.readDraft(answer.Text)
	case model.Vote:
		outcome, err = w.readBallot(answer.Text, ids)
	case model.Recheck:
		outcome.Rechecks, err = reply.Rechecks(answer.Text, ids)
		// A script that knows no stages prints its review again. That is no failure, and it says nothing of the claims.
		if err != nil {
			if review, notReview := reply.Findings(answer.Text, nil); notReview == nil && !review.Partial {
				err = nil
			}
		}
		for i := range outcome.Rechecks {
			outcome.Rechecks[i].Finding = w.subject(ids, outcome.Rechecks[i].Finding)
		}
	default:
		if answer.Text = reply.Prose(answer.Text); answer.Text == "" {
			err = errors.New("it is empty")
		}
	}
	if err != nil {
		return journal.Outcome{Reply: answer}, err
	}
	outcome.Reply, outcome.Partial = answer, outcome.Partial || answer.Truncated
	return outcome, nil
}

func (w *worker) subject(ids []string, id string) string {
	return w.call.Subjects[slices.Index(ids, id)]
}

func (w *worker) readFindings(text string, schema json.RawMessage) (journal.Outcome, error) {
	review, err := reply.Findings(text, schema)
	if err != nil {
		return journal.Outcome{}, err
	}
	findings, notes := review.Findings, review.Notes
	for i, found := range findings {
		if len(w.call.Lenses) == 1 {
			found.Lens = w.call.Lenses[0]
		}
		findings[i] = stamp(w.engine.anchors.Place(found), w.reviewer.Name)
	}
	if clipped := w.engine.reviewPrompts(w.reviewer).Clipped(w.call.Parts); len(clipped) > 0 {
		notes = append(notes, "read only the start of a line too long for its context: "+strings.Join(clipped, ", "))
	}
	return journal.Outcome{Findings: findings, Notes: notes, Partial: review.Partial}, nil
}

// stamp gives a finding its author, and an ID that is the same whenever that author says the same.
func stamp(f finding.Finding, author string) finding.Finding {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %d %q %q", author, f.File, f.Line, f.Title, f.Body))
	f.ID, f.Reviewer = hex.EncodeToString(sum[:5]), author
	return f
}

func (w *worker) readChallenges(text string, ids []string) (journal.Outcome, error) {
	verdicts, err := reply.Challenges(text, ids)
	if err != nil {
		return journal.Outcome{}, err
	}
	claims := map[string]finding.Finding{}
	for _, claim := range members(w.engine.run.State(), w.call.Subjects) {
		claims[claim.ID] = claim
	}
	claimOf := func(id string) finding.Finding {
		claim := claims[w.subject(ids, id)]
		claim.ID = w.subject(ids, id)
		return claim
	}
	outcome := journal.Outcome{Notes: verdicts.Notes, Partial: verdicts.Partial}
	for _, challenge := range verdicts.Challenges {
		claim := claimOf(challenge.Claim)
		if challenge.Compared != nil {
			compared := &falsify.Comparison{SameAs: []string{}}
			for _, id := range ids {
				// Words never join findings of different files, so nothing need keep those apart.
				switch other := claimOf(id); {
				case verdicts.Same(challenge.Claim, id):
					compared.SameAs = append(compared.SameAs, other.ID)
				case id != challenge.Claim && (other.File == claim.File || other.Place == finding.Missing || claim.Place == finding.Missing):
					compared.ApartFrom = append(compared.ApartFrom, other.ID)
				}
			}
			challenge.Compared = compared
		}
		outcome.Challenges = append(outcome.Challenges, w.engine.verify(challenge, w.reviewer.Name, claim))
	}
	return outcome, nil
}

// verify stamps a challenge. A refutation that rests on code which is not there is void, and a confirmation without
// its evidence leaves the claim unproven.
func (e *engine) verify(challenge falsify.Challenge, challenger string, claim finding.Finding) falsify.Challenge {
	challenge.Claim, challenge.Reviewer, challenge.Void = claim.ID, challenger, ""
	const invented = "it quotes code that is not there"
	quotes := strings.TrimSpace(challenge.Quote) != ""
	switch {
	case challenge.Falsified && quotes && !e.anchors.Quoted(challenge.Quote, claim.File):
		challenge.Void = invented
	case challenge.Standing != falsify.Confirmed:
	case challenge.Trigger == "":
		challenge.Standing, challenge.Unconfirmed = falsify.Unproven, "it names no trigger"
	case !quotes:
		challenge.Standing, challenge.Unconfirmed = falsify.Unproven, "it quotes no code"
	case !e.anchors.Quoted(challenge.Quote, claim.File):
		challenge.Standing, challenge.Unconfirmed = falsify.Unproven, invented
	}
	return challenge
}

func (w *worker) readDraft(text string) (journal.Outcome, error) {
	draft, err := reply.Draft(text)
	draft.Reviewer = w.reviewer.Name
	if !w.engine.run.log.Started().Settings.Walkthrough {
		draft.Walkthrough = nil
	}
	return journal.Outcome{Draft: &draft}, err
}

func (w *worker) readBallot(text string, ids []string) (journal.Outcome, error) {
	ranking, err := reply.Ranking(text, ids)
	ballot := &summary.Ballot{Reviewer: w.reviewer.Name}
	for _, id := range ranking {
		ballot.Ranking = append(ballot.Ranking, w.subject(ids, id))
	}
	return journal.Outcome{Ballot: ballot}, err
}
