package pipeline

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/moot/moot/pipeline/diff"
	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/internal/prompt"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/model"
)

// prompts builds requests about the whole change.
func (r *Run) prompts(files fs.FS, contextTokens int) prompt.Builder {
	return prompt.Builder{Change: r.change, Files: files, Target: r.briefing, Settings: r.log.Started().Settings, ContextTokens: contextTokens}
}

// reviewPrompts builds requests about what the reviewer has not read in an earlier run.
func (e *engine) reviewPrompts(reviewer journal.Reviewer) prompt.Builder {
	builder := e.run.prompts(e.files, contextTokens(reviewer))
	builder.Change, builder.Related = e.seats[reviewer.Name].toRead(), e.related
	return builder
}

func (r *Run) newCall(request model.Request) (journal.Call, error) {
	name, err := r.log.Put(request)
	return journal.Call{ID: newCallID(), Stage: request.Stage, Request: name}, err
}

func newCallID() string { return strings.ToLower(rand.Text()[:10]) }

// openingPlan fits the review and the draft to the reviewer's context.
func (e *engine) openingPlan(ctx context.Context, reviewer journal.Reviewer) (*journal.Plan, error) {
	plan := &journal.Plan{Reviewer: reviewer.Name, Opening: true}
	size, err := Reviewer{reviewer, e.seats[reviewer.Name].model}.measure(ctx)
	if err != nil {
		plan.Failure = asFailure(err)
		return plan, nil
	}
	plan.ContextTokens, reviewer.ContextTokens = size, size
	plan.NoFalsify = e.loneAndSmall(ctx, reviewer)

	key := fmt.Sprint(plan.ContextTokens, reviewer.Lenses, reviewer.Roles, e.run.log.Started().Earlier.Reader(reviewer.Name).Seen)
	shared, _ := e.openings.LoadOrStore(key, sync.OnceValues(func() ([]journal.Call, error) { return e.openingCalls(reviewer) }))
	calls, err := shared.(func() ([]journal.Call, error))()
	if errors.As(err, &plan.Failure) {
		return plan, nil
	}
	for _, call := range calls {
		call.ID = newCallID()
		plan.Calls = append(plan.Calls, call)
	}
	return plan, err
}

// smallModel is the most parameters of a model whose challenge of itself is not worth the wait: one of 3 billion
// upheld every finding of its own.
const smallModel = 4_000_000_000

func (e *engine) loneAndSmall(ctx context.Context, reviewer journal.Reviewer) bool {
	counter, tells := e.seats[reviewer.Name].model.(model.ParameterCounter)
	if !tells || len(e.seats) > 1 || !e.run.log.Started().Settings.GateIfUseful {
		return false
	}
	parameters := counter.Parameters(ctx)
	return parameters > 0 && parameters <= smallModel
}

// openingCalls words the review and the draft side by side, since no call starts before both are stored.
func (e *engine) openingCalls(reviewer journal.Reviewer) ([]journal.Call, error) {
	settings := e.run.log.Started().Settings
	var reviews, drafts []journal.Call
	var group errgroup.Group
	if reviewer.Plays(model.Review) && !settings.NoReview {
		group.Go(func() error {
			builder := e.reviewPrompts(reviewer)
			chunks, err := builder.Chunks()
			if err != nil {
				return &model.Failure{Cause: err.Error(), Remedy: "raise its context_tokens, or shorten the guidance"}
			}
			reviews, err = e.reviewCalls(builder, chunks, lensSets(settings, reviewer))
			return err
		})
	}
	if reviewer.Plays(model.Summary) && !settings.NoSummary {
		group.Go(func() error {
			draft, err := e.run.newCall(e.run.prompts(e.files, contextTokens(reviewer)).Summary())
			drafts = []journal.Call{draft}
			return err
		})
	}
	err := group.Wait()
	return append(reviews, drafts...), err
}

// reviewCalls keeps a chunk's lenses together, so that each call finds the chunk in the model's prefix cache.
func (e *engine) reviewCalls(builder prompt.Builder, chunks [][]diff.Part, sets [][]finding.Lens) ([]journal.Call, error) {
	var calls []journal.Call
	for i, parts := range chunks {
		reading := builder.Reading(parts)
		for _, lenses := range sets {
			call, err := e.run.newCall(builder.Review(reading, lenses))
			if err != nil {
				return nil, err
			}
			call.Parts, call.Shared, call.Related = parts, len(reading.Text), reading.Related
			for _, lens := range lenses {
				call.Lenses = append(call.Lenses, lens.Name)
			}
			var label []string
			if len(chunks) > 1 {
				label = append(label, fmt.Sprintf("%d/%d", i+1, len(chunks)))
			}
			if len(sets) > 1 {
				label = append(label, call.Lenses...)
			}
			call.Label = strings.Join(label, " ")
			calls = append(calls, call)
		}
	}
	return calls, nil
}

// lensSets returns the lenses of each call that the reviewer makes on one chunk.
func lensSets(settings journal.Settings, reviewer journal.Reviewer) [][]finding.Lens {
	lenses := named(settings.Lenses, reviewer.Lenses)
	if !settings.Deep {
		return [][]finding.Lens{lenses}
	}
	return slices.Collect(slices.Chunk(lenses, 1))
}

// named returns the lenses with those names, or all of them where none has.
func named(lenses []finding.Lens, names []string) []finding.Lens {
	chosen := slices.DeleteFunc(slices.Clone(lenses), func(lens finding.Lens) bool { return !slices.Contains(names, lens.Name) })
	if len(chosen) == 0 {
		return lenses
	}
	return chosen
}

// batchCalls stores a call for each batch.
func (e *engine) batchCalls(batches []prompt.Batch) ([]journal.Call, error) {
	var calls []journal.Call
	for i, batch := range batches {
		call, err := e.run.newCall(batch.Request)
		if err != nil {
			return nil, err
		}
		call.Subjects, call.Shared, call.Related = batch.Subjects, batch.Shared, batch.Related
		if len(batches) > 1 {
			call.Label = fmt.Sprintf("%d/%d", i+1, len(batches))
		}
		calls = append(calls, call)
	}
	return calls, nil
}

// smaller asks a call that proved too long again in two halves. It returns no calls where that cannot be done.
func (e *engine) smaller(reviewer journal.Reviewer, call journal.Call) (calls []journal.Call, err error) {
	switch {
	case call.Stage == model.Review:
		builder := e.reviewPrompts(reviewer)
		builder.Related = nil
		calls, err = e.reviewCalls(builder, builder.Halve(call.Parts), [][]finding.Lens{named(builder.Settings.Lenses, call.Lenses)})
	case call.Stage == model.Falsify && (len(call.Subjects) > 1 || call.Shared > 0):
		state, builder := e.run.State(), e.run.prompts(e.files, contextTokens(reviewer))
		var batches []prompt.Batch
		for half := range slices.Chunk(call.Subjects, (len(call.Subjects)+1)/2) {
			batches = append(batches, builder.Falsify(prompt.Reading{}, members(state, half))...)
		}
		calls, err = e.batchCalls(batches)
	}
	for i := range calls {
		calls[i].Label = strings.TrimSpace(call.Label + " part " + calls[i].Label)
	}
	return calls, err
}

// members returns the findings with those IDs, in their reviewers' own words.
func members(state *journal.State, ids []string) []finding.Finding {
	var found []finding.Finding
	for _, cluster := range state.Clusters {
		for _, member := range cluster.Members {
			if slices.Contains(ids, member.ID) {
				found = append(found, member)
			}
		}
	}
	return found
}
