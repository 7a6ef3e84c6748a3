package journal

import (
	"fmt"
	"slices"

	"github.com/moot/moot/pipeline/model"
)

type reviewerFold struct {
	ReviewerState
	calls []*callFold
	clock stopwatch
}

func (r *reviewerFold) busy() bool {
	if !r.Planned && r.Failure == nil && !r.Stopped {
		return true
	}
	return slices.ContainsFunc(r.calls, func(call *callFold) bool { return call.Pending() })
}

// mainStage is the work by which a reviewer succeeds or fails.
func (r Reviewer) mainStage(settings Settings) model.Stage {
	switch {
	case settings.NoReview:
		return model.Summary
	case r.Plays(model.Review):
		return model.Review
	case r.Plays(model.Falsify):
		return model.Falsify
	default:
		return model.Summary
	}
}

// sum works out the reviewer's status and warnings from its calls.
func (r *reviewerFold) sum(s *State) ReviewerState {
	main := r.mainStage(s.Settings)
	mainCalls := map[Status]int{}
	running, partial := false, false
	for _, call := range r.calls {
		if call.replaced {
			continue
		}
		r.Calls = append(r.Calls, call.CallState)
		r.Findings += len(call.Outcome.Findings)
		running = running || call.Status == Running
		if call.Stage == main {
			mainCalls[call.Status]++
			partial = partial || main == model.Review && call.Outcome.Partial
			if r.Failure == nil {
				r.Failure = call.Outcome.Failure
			}
		}
	}
	unfinished := mainCalls[Failed]+mainCalls[Cancelled] > 0 || !r.Planned || partial
	switch {
	case running:
		r.Status = Running
	case r.busy():
		r.Status = Queued
	case !unfinished:
		r.Status = Done
	case mainCalls[Done] > 0:
		r.Status = Partial
	case r.Failure != nil:
		r.Status = Failed
	default:
		r.Status = Cancelled
	}
	if r.Status != Failed && r.Status != Cancelled {
		r.Warnings = warnings(r.Calls, main)
	}
	r.Elapsed = r.clock.read(s.Updated)
	return r.ReviewerState
}

func warnings(calls []CallState, main model.Stage) []string {
	work := map[model.Stage]string{
		model.Review: "review", model.Falsify: "challenge", model.Summary: "summary", model.Vote: "ballot",
		model.Recheck: "check of earlier findings",
	}
	var all []string
	add := func(warning string) {
		if !slices.Contains(all, warning) {
			all = append(all, warning)
		}
	}
	for _, call := range calls {
		switch {
		case call.Stage == model.Ask:
		case call.Status == Done:
			for _, note := range call.Outcome.Notes {
				add(work[call.Stage] + ": " + note)
			}
		case call.Status == Cancelled:
			add(work[call.Stage] + " cancelled")
		case call.Status == Failed && call.Stage != main:
			add(fmt.Sprintf("%s failed: %v", work[call.Stage], call.Outcome.Failure))
		}
	}
	return all
}

// Reviewing reports whether the reviewer has yet to finish reading the change.
func (r *ReviewerState) Reviewing() bool {
	ended, total := r.Progress(model.Review)
	return ended < total || !r.Planned && r.Status == Queued && r.Plays(model.Review)
}

// Available reports whether the reviewer may be given more work: it is not cancelled, and if it has tried to review,
// it got somewhere.
func (r *ReviewerState) Available() bool {
	if r.Stopped || !r.Planned {
		return r.Status == Queued && !r.Stopped
	}
	tried := false
	for _, call := range r.Calls {
		if call.Stage == model.Review {
			if call.Pending() || call.Status == Done {
				return true
			}
			tried = true
		}
	}
	return !tried
}

// Panel counts the reviewers whose findings are in or may still come. Counting the latter keeps the first findings
// to arrive from being selected, and then dropped, as the word of a lone reviewer.
func (s *State) Panel() int {
	var panel int
	for _, reviewer := range s.Reviewers {
		answered := slices.ContainsFunc(reviewer.Calls, func(c CallState) bool { return c.Stage == model.Review && c.Status == Done })
		readBefore := len(s.Earlier.Reader(reviewer.Name).Files) > 0
		if answered || readBefore || reviewer.Plays(model.Review) && reviewer.Available() {
			panel++
		}
	}
	return panel
}

// eachCall visits the calls of one stage, reviewer by reviewer.
func (s *State) eachCall(stage model.Stage, visit func(reviewer string, call *CallState)) {
	for i := range s.Reviewers {
		reviewer := &s.Reviewers[i]
		for j := range reviewer.Calls {
			if reviewer.Calls[j].Stage == stage {
				visit(reviewer.Name, &reviewer.Calls[j])
			}
		}
	}
}

// Retriable reports whether the reviewer has failed or cancelled work that a retry would take up.
func (r *ReviewerState) Retriable() bool {
	return r.Stopped || r.Failure != nil || slices.ContainsFunc(r.Calls, CallState.retriable)
}
