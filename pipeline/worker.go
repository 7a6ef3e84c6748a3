package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/internal/prompt"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/model"
)

// worker makes one call.
type worker struct {
	engine   *engine
	seat     *seat
	reviewer journal.Reviewer
	call     journal.Call
}

// work makes the call and records its outcome. It returns the failure if the reviewer gave no answer at all.
// A call that is cancelled records nothing, and so stays to be made.
func (w *worker) work(ctx context.Context) (unreachable *model.Failure, err error) {
	run := w.engine.run
	defer run.streams.close(w.call.ID)
	began := time.Now()
	outcome, askErr := w.answer(ctx)
	if ctx.Err() != nil && (askErr != nil || outcome.Failure != nil) {
		return nil, nil
	}
	outcome.Call = w.call.ID
	events := []journal.Event{{Finished: &outcome}}
	if askErr != nil {
		outcome.Failure = asFailure(askErr)
		unreachable = outcome.Failure
	}
	if errors.Is(askErr, model.ErrTooLong) {
		unreachable = nil
		calls, err := w.engine.smaller(w.reviewer, w.call)
		if err != nil {
			return nil, err
		}
		if len(calls) > 0 {
			events = append(events, journal.Event{Planned: &journal.Plan{Reviewer: w.reviewer.Name, Calls: calls, Replaces: w.call.ID}})
		}
	}
	run.logger.Info("call ended", "reviewer", w.reviewer.Name, "stage", w.call.Stage, "call", w.call.ID,
		"seconds", time.Since(began).Seconds(), "input_tokens", outcome.Reply.Usage.Input,
		"output_tokens", outcome.Reply.Usage.Output, "reused", outcome.Reused, "failed", outcome.Failure != nil)
	return unreachable, run.record(events...)
}

// answer gets a reply, from the cache or the model, and reads it. An unreadable reply gets one chance of repair.
func (w *worker) answer(ctx context.Context) (outcome journal.Outcome, err error) {
	// A panic here would take the other reviewers with it, and leave a terminal raw.
	defer func() {
		if panicked := recover(); panicked != nil {
			w.engine.run.logger.Error("call panicked", "reviewer", w.reviewer.Name, "stack", string(debug.Stack()))
			err = &model.Failure{Cause: fmt.Sprint("moot failed on this call: ", panicked), Remedy: "report it, with the log in moot's state folder"}
		}
	}()
	request, err := w.engine.run.Request(w.call)
	if err != nil {
		return journal.Outcome{}, err
	}
	if reply, ok := w.seat.cache.reply(ctx, w.call); ok {
		if outcome, err := w.read(request, reply); err == nil && !outcome.Partial {
			outcome.Reused, outcome.Reply.Usage = true, model.Usage{}
			return outcome, nil
		}
	}

	reply, err := w.ask(ctx, request)
	if err != nil {
		return journal.Outcome{Reply: reply}, err
	}
	outcome, problem := w.read(request, reply)
	// A model that ran out of room would only do so again.
	if problem != nil && !reply.Truncated && request.Stage != model.Ask {
		outcome, problem = w.repair(ctx, request, reply, problem)
	}
	if problem != nil {
		outcome.Failure = unusable(outcome.Reply, problem)
		return outcome, nil
	}
	w.remember(ctx, outcome)
	return outcome, nil
}

func (w *worker) repair(ctx context.Context, request model.Request, first model.Reply, problem error) (journal.Outcome, error) {
	w.progress(model.Update{Kind: model.Retrying, Text: "unusable answer (" + problem.Error() + "), asking once more"})
	second, err := w.ask(ctx, w.prompts().Repair(request, first.Text, problem))
	second.Usage, second.Looked = second.Usage.Plus(first.Usage), second.Looked || first.Looked
	if err != nil {
		first.Usage = second.Usage
		return journal.Outcome{Reply: first}, problem
	}
	outcome, problem := w.read(request, second)
	outcome.Unusable = first.Text
	return outcome, problem
}

func unusable(reply model.Reply, problem error) *model.Failure {
	if reply.Truncated {
		return &model.Failure{
			Cause:  "its answer ran past the room for it, and " + problem.Error(),
			Remedy: "raise its context_tokens, or use a stronger model",
		}
	}
	return &model.Failure{Cause: "unusable answer: " + problem.Error(), Remedy: "read its raw reply, then retry or use another model"}
}

func (w *worker) remember(ctx context.Context, outcome journal.Outcome) {
	if w.call.Stage != model.Falsify {
		if !outcome.Partial {
			w.seat.cache.putReply(ctx, w.call, outcome.Reply)
		}
		return
	}
	// A claim that was shown again only to be compared keeps its first answer.
	state := w.engine.run.State()
	challenger := state.Reviewer(w.reviewer.Name)
	claims := slices.DeleteFunc(members(state, w.call.Subjects), func(claim finding.Finding) bool {
		return slices.ContainsFunc(challenger.Calls, func(c journal.CallState) bool {
			return c.Stage == model.Falsify && c.Status == journal.Done && slices.Contains(c.Subjects, claim.ID)
		})
	})
	for _, group := range w.engine.byReading(challenger, claims) {
		w.seat.cache.putChallenges(ctx, claimKeys(group.builder, group.reading, group.claims), group.claims, outcome)
	}
}

func (w *worker) prompts() prompt.Builder {
	return w.engine.run.prompts(w.engine.files, contextTokens(w.reviewer))
}

func (w *worker) progress(update model.Update) (streamed int) {
	defer w.engine.run.anything.fire()
	return w.engine.run.streams.add(w.call.ID, update)
}

const keptOfFailure = 16 << 10

func (w *worker) ask(ctx context.Context, request model.Request) (model.Reply, error) {
	reply, err := Reviewer{w.reviewer, w.seat.model}.ask(ctx, request, w.progress)
	if err != nil {
		// What it said before it failed often shows why.
		said := cmp.Or(reply.Text, w.engine.run.streams.text(w.call.ID))
		reply.Text = said[:min(len(said), keptOfFailure)]
	}
	return reply, err
}

func asFailure(err error) *model.Failure {
	if failure, ok := errors.AsType[*model.Failure](err); ok {
		return failure
	}
	return &model.Failure{Cause: err.Error(), Remedy: "retry; `moot doctor` checks the set-up", Err: err}
}
