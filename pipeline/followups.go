package pipeline

import (
	"context"
	"slices"
	"time"

	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/internal/prompt"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/model"
	"github.com/moot/moot/pipeline/summary"
)

// followUps plans the calls that depend on other calls: challenges, ballots, and the check of earlier findings.
func (e *engine) followUps(ctx context.Context, state *journal.State) (events []journal.Event, wake time.Time, err error) {
	rechecker := rechecker(state)
	for i := range state.Reviewers {
		reviewer := &state.Reviewers[i]
		if !reviewer.Planned || !reviewer.Available() {
			continue
		}
		builder := e.run.prompts(e.files, contextTokens(reviewer.Reviewer))
		var batches []prompt.Batch
		if reviewer == rechecker {
			batches = builder.Recheck(toRecheck(state))
		}
		if drafts := toRank(state, reviewer); len(drafts) > 0 {
			batches = append(batches, builder.Vote(drafts))
		}
		claims := e.toChallenge(state, reviewer)
		if due := challengesDue(state, reviewer); len(claims) > 0 && time.Now().Before(due) {
			wake = due
		} else if len(claims) > 0 {
			reused, asked := e.planChallenges(ctx, state, reviewer, claims)
			events, batches = append(events, reused...), append(batches, asked...)
		}
		calls, err := e.batchCalls(batches)
		if err != nil {
			return nil, wake, err
		}
		if len(calls) > 0 {
			events = append(events, journal.Event{Planned: &journal.Plan{Reviewer: reviewer.Name, Calls: calls}})
		}
	}
	return events, wake, nil
}

// toRank returns the drafts on which the voter's ballot is due: the others', once all are in.
func toRank(state *journal.State, voter *journal.ReviewerState) []summary.Draft {
	drafts := state.Summary.Drafts
	if state.Summary.Choice.Mode != summary.ByVote || len(drafts) < summary.Quorum || !voter.Plays(model.Summary) {
		return nil
	}
	for i := range state.Reviewers {
		reviewer := &state.Reviewers[i]
		if ended, total := reviewer.Progress(model.Summary); ended < total || !reviewer.Planned && reviewer.Available() {
			return nil
		}
	}
	others := slices.DeleteFunc(slices.Clone(drafts), func(draft summary.Draft) bool { return draft.Reviewer == voter.Name })
	// Drafts are only ever added, so a ballot on as many is a ballot on these.
	if slices.ContainsFunc(voter.Calls, func(c journal.CallState) bool { return c.Stage == model.Vote && len(c.Subjects) == len(others) }) {
		return nil
	}
	return others
}

// rechecker returns who should check the earlier findings now: the first reviewer that has not tried, unless one is
// at it or has done it.
func rechecker(state *journal.State) *journal.ReviewerState {
	if len(toRecheck(state)) == 0 {
		return nil
	}
	var next *journal.ReviewerState
	for i := range state.Reviewers {
		reviewer := &state.Reviewers[i]
		tried := false
		for _, call := range reviewer.Calls {
			if call.Stage == model.Recheck {
				if call.Pending() || call.Status == journal.Done && !call.Declined() {
					return nil
				}
				tried = true
			}
		}
		if next == nil && !tried && reviewer.Available() && (reviewer.Plays(model.Review) || reviewer.Plays(model.Falsify)) {
			next = reviewer
		}
	}
	return next
}

func toRecheck(state *journal.State) []finding.Finding {
	if state.Earlier == nil || state.Settings.NoReview {
		return nil
	}
	var open []finding.Finding
	for _, earlier := range state.Earlier.Findings {
		if earlier.Standing == journal.NotVerifiable && !earlier.Dismissed {
			open = append(open, earlier.Finding)
		}
	}
	return open
}
