package journal

import (
	"slices"
	"time"

	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/model"
)

// Fold computes the state after the events, the first of which is Started.
func Fold(events []Event) *State { return fold(events, &grouping{}) }

func fold(events []Event, groups *grouping) *State {
	f := newFolder(events[0])
	for _, event := range events[1:] {
		f.apply(event)
	}
	s := f.state
	s.Elapsed = f.clock.read(s.Updated)
	for _, reviewer := range f.reviewers {
		s.Reviewers = append(s.Reviewers, reviewer.sum(s))
		s.Usage = s.Usage.Plus(reviewer.Usage)
	}
	s.Paused = s.Paused && !s.Settled
	s.applyChoices()
	s.markUnread()
	s.applyRechecks()
	s.buildClusters(groups)
	s.buildSummary()
	s.Risk = s.assessRisk()
	return s
}

// folder replays events. What follows from them, such as clusters, is worked out once at the end.
type folder struct {
	state     *State
	reviewers []*reviewerFold
	calls     map[string]*callFold
	clock     stopwatch
}

type callFold struct {
	CallState
	owner    *reviewerFold
	replaced bool
}

func newFolder(first Event) *folder {
	started := first.Started
	f := &folder{calls: map[string]*callFold{}, state: &State{
		ID: started.ID, Rules: started.Rules, Target: started.Target, Settings: started.Settings, Earlier: started.Earlier,
		Started: first.At, Updated: first.At,
	}}
	for _, file := range started.Files {
		f.state.Files = append(f.state.Files, FileState{File: file})
	}
	for _, reviewer := range started.Reviewers {
		f.reviewers = append(f.reviewers, &reviewerFold{ReviewerState: ReviewerState{Reviewer: reviewer}})
	}
	return f
}

func (f *folder) apply(event Event) {
	s := f.state
	if event.At.After(s.Updated) {
		s.Updated = event.At
	}
	switch {
	case event.damaged > 0:
		s.Damaged = append(s.Damaged, event.damaged)
	case event.Planned != nil:
		f.plan(event.Planned)
	case event.Began != "":
		f.begin(event.Began, event.At)
	case event.Finished != nil:
		f.finish(event.Finished, event.At)
	case event.Cancelled != "":
		f.cancel(event.Cancelled, event.At)
	case event.Retried != "":
		f.retry(event.Retried, event.At)
	case event.Paused:
		f.pause(event.At)
	case event.Settled:
		// Another process may have added work just before this was written.
		s.Settled = !slices.ContainsFunc(f.reviewers, (*reviewerFold).busy)
	case event.Decided != nil:
		s.Decisions = append(s.Decisions, *event.Decided)
		s.Settled = s.Settled && !event.Decided.asksForCalls()
	case event.Undone && len(s.Decisions) > 0:
		s.Decisions = s.Decisions[:len(s.Decisions)-1]
	case event.Publication != nil:
		s.Publications = slices.DeleteFunc(s.Publications, func(p Publication) bool { return p.Hash == event.Publication.Hash })
		s.Publications = append(s.Publications, *event.Publication)
	}
}

// reviewer returns a stand-in for an unknown name, so that an event which a damaged line orphaned does no harm.
func (f *folder) reviewer(name string) *reviewerFold {
	for _, reviewer := range f.reviewers {
		if reviewer.Name == name {
			return reviewer
		}
	}
	return &reviewerFold{}
}

func (f *folder) plan(plan *Plan) {
	f.state.Settled, f.state.Paused = false, false
	reviewer := f.reviewer(plan.Reviewer)
	if plan.Opening {
		reviewer.Planned, reviewer.Failure = plan.Failure == nil, plan.Failure
		f.state.Settings.NoFalsify = f.state.Settings.NoFalsify || plan.NoFalsify
		if plan.ContextTokens > 0 {
			reviewer.ContextTokens = plan.ContextTokens
		}
	}
	if replaced := f.calls[plan.Replaces]; replaced != nil {
		replaced.replaced = true
	}
	for _, planned := range plan.Calls {
		call := &callFold{CallState: CallState{Call: planned, Status: Queued}, owner: reviewer}
		if reviewer.Stopped && call.Stage != model.Ask {
			call.Status = Cancelled
		}
		f.calls[call.ID] = call
		reviewer.calls = append(reviewer.calls, call)
	}
}

func (f *folder) begin(id string, at time.Time) {
	if call := f.calls[id]; call != nil && call.Status == Queued {
		f.state.Paused = false
		f.move(call, Running, at)
	}
}

func (f *folder) finish(outcome *Outcome, at time.Time) {
	call := f.calls[outcome.Call]
	if call == nil || call.Status == Done {
		return
	}
	kept := call.Outcome.Findings
	call.Outcome = *outcome
	call.Outcome.Findings = slices.Concat(outcome.Findings, slices.DeleteFunc(slices.Clone(kept), func(old finding.Finding) bool {
		return slices.ContainsFunc(outcome.Findings, func(f finding.Finding) bool { return f.ID == old.ID })
	}))
	// A failed attempt was paid for too, so usage outlives a retry.
	call.owner.Usage = call.owner.Usage.Plus(outcome.Reply.Usage)
	if outcome.Failure != nil {
		f.move(call, Failed, at)
	} else {
		f.move(call, Done, at)
	}
}

func (f *folder) cancel(name string, at time.Time) {
	reviewer := f.reviewer(name)
	reviewer.Stopped = true
	for _, call := range reviewer.calls {
		if call.Pending() {
			f.move(call, Cancelled, at)
		}
	}
}

func (f *folder) retry(name string, at time.Time) {
	f.state.Settled = false
	reviewer := f.reviewer(name)
	reviewer.Stopped, reviewer.Failure = false, nil
	for _, call := range reviewer.calls {
		if !call.replaced && call.retriable() {
			// What a partial answer held is not lost.
			call.Outcome = Outcome{Findings: call.Outcome.Findings}
			f.move(call, Queued, at)
		}
	}
}

func (f *folder) pause(at time.Time) {
	f.state.Paused = true
	for _, call := range f.calls {
		if call.Status == Running {
			f.move(call, Queued, at)
		}
	}
}

func (f *folder) move(call *callFold, to Status, at time.Time) {
	if call.Status == Running {
		f.clock.stop(at)
		call.owner.clock.stop(at)
	}
	switch call.Status = to; to {
	case Running:
		call.Began = at
		f.clock.start(at)
		call.owner.clock.start(at)
	case Queued:
		call.Began, call.Ended = time.Time{}, time.Time{}
	default:
		call.Ended = at
		if call.Began.IsZero() {
			call.Began = at
		}
	}
}

// stopwatch measures the time for which at least one call runs.
type stopwatch struct {
	running int
	since   time.Time
	total   time.Duration
}

func (w *stopwatch) start(at time.Time) {
	if w.running++; w.running == 1 {
		w.since = at
	}
}

func (w *stopwatch) stop(at time.Time) {
	if w.running--; w.running == 0 {
		w.total += max(at.Sub(w.since), 0)
	}
}

func (w *stopwatch) read(now time.Time) time.Duration {
	if w.running > 0 {
		return w.total + max(now.Sub(w.since), 0)
	}
	return w.total
}
