package pipeline

import (
	"cmp"
	"context"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/moot/moot/pipeline/diff"
	"github.com/moot/moot/pipeline/internal/anchor"
	"github.com/moot/moot/pipeline/internal/related"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/model"
)

const (
	// defaultConcurrency lets --deep ask its four lenses and the draft at once.
	defaultConcurrency = 5
	// A reviewer that cannot be reached for this many pieces in a row is not asked for the rest.
	failuresInARow = 3
)

// engine makes the calls that a run's state lacks. It keeps no knowledge of its own beyond what is in flight, so a
// new engine carries on from any journal.
type engine struct {
	run     *Run
	files   fs.FS
	anchors *anchor.Index
	seats   map[string]*seat
	// related searches the repository when it is first needed. It is nil where no related code is shown.
	related func() *related.Index
	// openings holds the opening calls by context size and lenses, since most panels share them.
	openings sync.Map

	// Only the loop touches these.
	opening map[string]bool
	running map[string]flight
	// landed brings a finished worker's last words to the loop.
	landed chan func()
}

// seat is a reviewer's model, and what the engine has learnt of it.
type seat struct {
	model model.Model
	cache *replyCache
	// toRead is the change without what the reviewer has read in an earlier run.
	toRead func() *diff.Change
	streak int
	last   *model.Failure
}

type flight struct {
	reviewer string
	cancel   context.CancelFunc
}

func newEngine(ctx context.Context, run *Run, reviewers []Reviewer, files fs.FS) *engine {
	e := &engine{
		run: run, files: files, anchors: anchor.New(run.change, files), seats: map[string]*seat{},
		opening: map[string]bool{}, running: map[string]flight{}, landed: make(chan func()),
	}
	started := run.log.Started()
	if files != nil && !started.Settings.NoRelated {
		e.related = sync.OnceValue(func() *related.Index { return related.New(ctx, run.change, files, started.Settings.Skip) })
	}
	models := map[string]model.Model{}
	for _, reviewer := range reviewers {
		models[reviewer.Name] = reviewer.Model
	}
	for _, reviewer := range started.Reviewers {
		answers := models[reviewer.Name]
		if answers == nil {
			answers = model.Func(absent)
		}
		e.seats[reviewer.Name] = &seat{
			model: answers, cache: newReplyCache(run, reviewer, answers),
			toRead: sync.OnceValue(func() *diff.Change { return unseen(run.change, started.Earlier.Reader(reviewer.Name).Seen) }),
		}
	}
	return e
}

func absent(context.Context, model.Request, func(model.Update)) (model.Reply, error) {
	return model.Reply{}, &model.Failure{Cause: "it is not set up here", Remedy: "add it to the configuration, and resume"}
}

func (e *engine) loop(ctx context.Context) {
	changes, stop := e.run.events.watch()
	defer stop()
	for ctx.Err() == nil {
		var alarm <-chan time.Time
		wake, err := e.step(ctx, e.run.State())
		e.run.fail(err)
		if !wake.IsZero() {
			alarm = time.After(time.Until(wake))
		}
		select {
		case <-ctx.Done():
		case <-changes:
		case <-alarm:
		case land := <-e.landed:
			land()
		}
	}
	for len(e.opening)+len(e.running) > 0 {
		(<-e.landed)()
	}
	if !e.run.State().Settled && e.run.Err() == nil {
		e.run.fail(e.run.record(journal.Event{Paused: true}))
	}
}

// step does what the state calls for, and returns when to look again if nothing happens before.
func (e *engine) step(ctx context.Context, state *journal.State) (wake time.Time, err error) {
	if e.run.Err() != nil {
		return wake, nil
	}
	// What is due is planned before anything starts, since it may have to go first.
	events, wake, err := e.followUps(ctx, state)
	if err != nil {
		return wake, err
	}
	if len(events) > 0 {
		if err := e.run.record(events...); err != nil {
			return wake, err
		}
		state = e.run.State()
	}
	busy := len(events) > 0
	for i := range state.Reviewers {
		reviewer := &state.Reviewers[i]
		if !reviewer.Planned && reviewer.Status == journal.Queued && reviewer.Failure == nil && !reviewer.Stopped {
			e.open(ctx, reviewer.Reviewer)
		}
		if err := e.dispatch(ctx, state, reviewer); err != nil {
			return wake, err
		}
		busy = busy || reviewer.Status == journal.Queued || reviewer.Status == journal.Running
	}
	if !busy && wake.IsZero() && !state.Settled {
		err = e.run.record(journal.Event{Settled: true})
	}
	return wake, err
}

// open plans a reviewer's first calls in the background, since learning its context may take a request.
func (e *engine) open(ctx context.Context, reviewer journal.Reviewer) {
	if e.opening[reviewer.Name] {
		return
	}
	e.opening[reviewer.Name] = true
	go func() {
		plan, err := e.openingPlan(ctx, reviewer)
		if err == nil && ctx.Err() == nil {
			err = e.run.record(journal.Event{Planned: plan})
		}
		e.run.fail(err)
		e.landed <- func() { delete(e.opening, reviewer.Name) }
	}()
}

// dispatch ends the reviewer's calls that were cancelled, and starts the queued ones that it has room for.
func (e *engine) dispatch(ctx context.Context, state *journal.State, reviewer *journal.ReviewerState) error {
	room, calls := cmp.Or(reviewer.Concurrency, defaultConcurrency), reviewer.Calls
	if reviewer.InOrder {
		room, calls = 1, inReadingOrder(state, reviewer)
	}
	for _, flight := range e.running {
		if flight.reviewer == reviewer.Name {
			room--
		}
	}
	seat := e.seats[reviewer.Name]
	var untried []journal.Event
	for _, call := range calls {
		flight, flying := e.running[call.ID]
		switch {
		case flying && call.Status != journal.Running:
			flight.cancel()
		case flying || call.Status != journal.Queued:
		case seat.streak >= failuresInARow && call.Stage == model.Review:
			failure := &model.Failure{Cause: "not asked, after repeated failures: " + seat.last.Cause, Remedy: seat.last.Remedy}
			untried = append(untried, journal.Event{Finished: &journal.Outcome{Call: call.ID, Failure: failure}})
		case room > 0 || call.Stage == model.Ask:
			room--
			if err := e.launch(ctx, reviewer.Reviewer, call.Call); err != nil {
				return err
			}
		}
	}
	if ended, total := reviewer.Progress(model.Review); ended == total {
		seat.streak = 0
	}
	if len(untried) == 0 {
		return nil
	}
	return e.run.record(untried...)
}

// inReadingOrder sorts a reviewer's calls for a server that remembers only its latest prompt: a challenge follows
// the review that it repeats, and a draft waits until no challenge can come.
func inReadingOrder(state *journal.State, reviewer *journal.ReviewerState) []journal.CallState {
	first := []model.Stage{model.Falsify, model.Review}
	turn := func(call journal.CallState) int {
		if at := slices.Index(first, call.Stage); at >= 0 {
			return at
		}
		return len(first)
	}
	mayChallenge := !state.Settings.NoFalsify && reviewer.Plays(model.Falsify) && reviewer.Available() &&
		(slices.ContainsFunc(state.Reviewers, func(r journal.ReviewerState) bool { return r.Reviewing() }) || len(state.Unchallenged(reviewer)) > 0)
	calls := slices.DeleteFunc(slices.Clone(reviewer.Calls), func(call journal.CallState) bool {
		return mayChallenge && call.Status == journal.Queued && call.Stage == model.Summary
	})
	slices.SortStableFunc(calls, func(a, b journal.CallState) int { return turn(a) - turn(b) })
	return calls
}

func (e *engine) launch(ctx context.Context, reviewer journal.Reviewer, call journal.Call) error {
	if err := e.run.record(journal.Event{Began: call.ID}); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	e.running[call.ID] = flight{reviewer.Name, cancel}
	seat := e.seats[reviewer.Name]
	go func() {
		defer cancel()
		unreachable, err := (&worker{e, seat, reviewer, call}).work(ctx)
		e.run.fail(err)
		e.landed <- func() {
			delete(e.running, call.ID)
			if call.Stage != model.Review {
				return
			}
			if seat.streak, seat.last = seat.streak+1, unreachable; unreachable == nil {
				seat.streak = 0
			}
		}
	}()
	return nil
}
