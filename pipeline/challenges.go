package pipeline

import (
	"context"
	"slices"
	"time"

	"github.com/moot/moot/pipeline/diff"
	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/internal/prompt"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/model"
)

// After a reviewer finishes, the challenges wait for the others for a third of the time that it took, within these
// bounds. A panel of like speed then challenges in one call each, and a slow reviewer holds nobody up for long.
const (
	shortestGrace = 500 * time.Millisecond
	longestGrace  = 30 * time.Second
)

// closeLines is how near a claim must be to a new one, to be shown again beside it.
const closeLines = 3

// challengesDue is when to stop waiting for the reviewers that are still reading. It is zero if there are none.
func challengesDue(state *journal.State, challenger *journal.ReviewerState) time.Time {
	var latest time.Time
	var took time.Duration
	waiting := false
	for i := range state.Reviewers {
		reviewer := &state.Reviewers[i]
		if reviewer.Reviewing() {
			waiting = waiting || reviewer != challenger
			continue
		}
		for _, call := range reviewer.Calls {
			if call.Stage == model.Review && call.Status == journal.Done && call.Ended.After(latest) {
				latest, took = call.Ended, call.Ended.Sub(reviewer.Calls[0].Began)
			}
		}
	}
	if !waiting {
		return time.Time{}
	}
	return latest.Add(min(max(took/3, shortestGrace), longestGrace))
}

// toChallenge leaves out what comes from reviewers that are still reading: a long review is challenged in batches at
// its end, not chunk by chunk. Only the last to read, if it takes its calls in order, challenges each chunk as it
// finishes it, while its server still holds that code.
func (e *engine) toChallenge(state *journal.State, challenger *journal.ReviewerState) []finding.Finding {
	reading := map[string]bool{}
	othersReading := false
	for i := range state.Reviewers {
		reviewer := &state.Reviewers[i]
		reading[reviewer.Name] = reviewer.Reviewing()
		othersReading = othersReading || reviewer != challenger && reviewer.Reviewing()
	}
	if !reading[challenger.Name] {
		return slices.DeleteFunc(state.ClaimsDue(challenger), func(claim finding.Finding) bool { return reading[claim.Reviewer] })
	}
	if !challenger.InOrder || othersReading {
		return nil
	}
	builder := e.reviewPrompts(challenger.Reviewer)
	return slices.DeleteFunc(state.ClaimsDue(challenger), func(claim finding.Finding) bool {
		var read, unread bool
		for _, call := range challenger.Calls {
			if call.Stage == model.Review && builder.Shows(call.Parts, claim) {
				read, unread = read || !call.Pending(), unread || call.Pending()
			}
		}
		return !read || unread
	})
}

// planChallenges records what the challenger has said of each claim before, and words requests for the rest.
// Batches depend on timing, so challenges are cached claim by claim.
func (e *engine) planChallenges(ctx context.Context, state *journal.State, challenger *journal.ReviewerState, claims []finding.Finding) (events []journal.Event, batches []prompt.Batch) {
	reused := journal.Call{ID: newCallID(), Stage: model.Falsify}
	outcome := &journal.Outcome{Call: reused.ID, Reused: true}
	for _, group := range e.byReading(challenger, claims) {
		var open []finding.Finding
		for i, key := range claimKeys(group.builder, group.reading, group.claims) {
			claim := group.claims[i]
			said, ok := e.seats[challenger.Name].cache.challenge(ctx, key)
			if !ok {
				open = append(open, claim)
				continue
			}
			reused.Subjects = append(reused.Subjects, claim.ID)
			for _, challenge := range said {
				outcome.Challenges = append(outcome.Challenges, e.verify(challenge, challenger.Name, claim))
			}
		}
		if len(open) > 0 {
			batches = append(batches, group.builder.Falsify(group.reading, withNeighbours(state, challenger, open, claims))...)
		}
	}
	if len(reused.Subjects) > 0 {
		events = []journal.Event{{Planned: &journal.Plan{Reviewer: challenger.Name, Calls: []journal.Call{reused}}}, {Finished: outcome}}
	}
	return events, batches
}

// withNeighbours adds the claims that the challenger has judged already and that a new one may repeat, since it can
// call two claims the same only if it sees both. Due are all that it is being asked about now.
func withNeighbours(state *journal.State, challenger *journal.ReviewerState, open, due []finding.Finding) []finding.Finding {
	if !state.Rules.JudgesFindings() {
		return open
	}
	listed, judged := map[finding.Wording]bool{}, map[finding.Wording]bool{}
	isOpen, openIn := map[string]bool{}, map[string][]int{}
	for _, claim := range open {
		listed[claim.Wording()], isOpen[claim.ID], openIn[claim.File] = true, true, append(openIn[claim.File], claim.Line)
	}
	for _, claim := range due {
		judged[claim.Wording()] = true // from the cache, unless it is open
	}
	all := slices.Clone(open)
	for _, cluster := range state.Clusters {
		joined := slices.ContainsFunc(cluster.Members, func(member finding.Finding) bool { return isOpen[member.ID] })
		for _, member := range cluster.Members {
			near := slices.ContainsFunc(openIn[member.File], func(line int) bool { return max(line-member.Line, member.Line-line) <= closeLines })
			if (joined || near) && !listed[member.Wording()] && (judged[member.Wording()] || answered(&cluster, member, challenger.Name)) {
				listed[member.Wording()], all = true, append(all, member)
			}
		}
	}
	return all
}

func answered(cluster *journal.Cluster, member finding.Finding, challenger string) bool {
	for _, answer := range cluster.Answers {
		if answer.Claim == member.ID && answer.Reviewer == challenger {
			return true
		}
	}
	return false
}

// readingClaims are the claims that one reading is the evidence for.
type readingClaims struct {
	builder prompt.Builder
	reading prompt.Reading
	claims  []finding.Finding
}

// byReading sorts claims under the pieces of the change that the challenger has reviewed, or else would have. Those
// that belong to no piece come under the zero reading.
func (e *engine) byReading(challenger *journal.ReviewerState, claims []finding.Finding) []*readingClaims {
	builder := e.reviewPrompts(challenger.Reviewer)
	var reviews []journal.Call
	var chunks [][]diff.Part
	for _, call := range challenger.Calls {
		if call.Stage == model.Review && !slices.ContainsFunc(chunks, func(parts []diff.Part) bool { return slices.Equal(parts, call.Parts) }) {
			reviews, chunks = append(reviews, call.Call), append(chunks, call.Parts)
		}
	}
	if len(chunks) == 0 {
		builder.Change = e.run.change
		chunks, _ = builder.Chunks() // a context too small for a chunk may still hold a claim
	}
	var groups []*readingClaims
	byChunk := map[int]*readingClaims{}
	for _, claim := range claims {
		at := chunkFor(builder, chunks, claim)
		// Its file's other hunks are in the whole change alone.
		if file := builder.Change.File(claim.File); at >= 0 && file != nil && file.Skipped == readBefore {
			at = -1
		}
		if byChunk[at] == nil {
			group := &readingClaims{builder: builder}
			switch {
			case at < 0:
				group.builder.Change = e.run.change
			case at < len(reviews):
				group.reading = e.run.reading(reviews[at])
			default:
				group.reading = builder.Reading(chunks[at])
			}
			byChunk[at], groups = group, append(groups, group)
		}
		byChunk[at].claims = append(byChunk[at].claims, claim)
	}
	return groups
}

// chunkFor returns the chunk that shows a claim's line, or else its file, or else the only one. It is -1 for none.
func chunkFor(builder prompt.Builder, chunks [][]diff.Part, claim finding.Finding) int {
	for _, place := range []finding.Finding{claim, {File: claim.File}} {
		if at := slices.IndexFunc(chunks, func(parts []diff.Part) bool { return builder.Shows(parts, place) }); at >= 0 {
			return at
		}
	}
	if len(chunks) == 1 {
		return 0
	}
	return -1
}

// reading returns the very bytes with which a call began. It is the zero one if there are none to be had.
func (r *Run) reading(call journal.Call) prompt.Reading {
	request, err := r.Request(call)
	if err != nil || call.Shared <= 0 || call.Shared > len(request.Material) {
		return prompt.Reading{}
	}
	return prompt.Reading{Parts: call.Parts, Text: request.Material[:call.Shared], Related: call.Related}
}
