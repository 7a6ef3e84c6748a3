package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/moot/moot/pipeline/falsify"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/model"
	"github.com/moot/moot/ui/internal/render"
)

// skipped is the status of a stage that had nothing to do.
const skipped journal.Status = "skipped"

// stage is a step of the flow, and how it went.
type stage struct {
	Name   string
	Status journal.Status
	Detail string
}

func stages(state *journal.State) []stage {
	var said int
	for _, cluster := range state.Clusters {
		said += len(cluster.Members)
	}
	review := callStatus(state, model.Review)
	computed := review
	switch {
	case state.Answered() > 0 && review != journal.Running:
		computed = journal.Done
	case review == journal.Failed:
		computed = skipped
	}
	refuted := count(state.Clusters, func(c journal.Cluster) bool { return c.Verdict == falsify.Refuted })
	reviewers := count(state.Reviewers, func(r journal.ReviewerState) bool { return r.Plays(model.Review) })
	all := []stage{
		{"Review", review, fmt.Sprintf("%d of %d answered", state.Answered(), reviewers)},
		{"Cluster", computed, fmt.Sprintf("%s into %d", render.Count(said, "report"), len(state.Clusters))},
		{"Falsify", callStatus(state, model.Falsify), fmt.Sprintf("%d of %d refuted", refuted, len(state.Clusters))},
		{"Risk", computed, render.RiskWords(state.Risk)},
		{"Summary", callStatus(state, model.Summary, model.Vote),
			render.Count(len(state.Summary.Drafts), "draft") + ", " + string(state.Summary.Choice.Mode)},
		publishStage(state),
	}
	for i := range all {
		if all[i].Status == skipped {
			all[i].Detail = ""
		}
	}
	return all
}

// callStatus sums up the calls of some stages. A reviewer that failed before it made any counts against the review.
func callStatus(state *journal.State, of ...model.Stage) journal.Status {
	var done, lost, pending int
	for _, reviewer := range state.Reviewers {
		if len(reviewer.Calls) == 0 && reviewer.Failure != nil && of[0] == model.Review && !state.Settings.NoReview {
			lost++
		}
		for _, call := range reviewer.Calls {
			switch {
			case !slices.Contains(of, call.Stage):
			case call.Pending():
				pending++
			case call.Status == journal.Done:
				done++
			default:
				lost++
			}
		}
	}
	switch {
	case pending > 0:
		return journal.Running
	case lost > 0 && done > 0:
		return journal.Partial
	case lost > 0:
		return journal.Failed
	case done > 0:
		return journal.Done
	case state.Settled:
		return skipped
	default:
		return journal.Queued
	}
}

func publishStage(state *journal.State) stage {
	if len(state.Publications) == 0 {
		return stage{"Publish", "not yet", fmt.Sprintf("%d selected", len(state.Selected()))}
	}
	step := state.Publications[len(state.Publications)-1].Step
	statuses := map[journal.Step]journal.Status{journal.Published: journal.Done, journal.Refused: journal.Failed}
	return stage{"Publish", cmp.Or(statuses[step], journal.Running), string(step)}
}

// timeline shows when each call ran: a lane for each stage of each reviewer.
type timeline struct {
	Lanes []lane
	// Length leaves out the times at which nothing ran, such as between a quit and a resume.
	Length time.Duration
}

type lane struct {
	Reviewer string
	Stage    model.Stage
	Bars     []bar
}

type bar struct {
	// X and Width are percentages.
	X, Width float64
	Status   journal.Status
	Title    string
}

func newTimeline(state *journal.State) timeline {
	var calls []journal.CallState
	for _, reviewer := range state.Reviewers {
		calls = append(calls, begun(state, reviewer)...)
	}
	busy := busyClock(calls)
	made := timeline{Length: busy(state.Updated)}
	percent := func(d time.Duration) float64 { return math.Round(1e4*float64(d)/float64(max(made.Length, 1))) / 100 }
	const thinnest = 0.6
	for _, reviewer := range state.Reviewers {
		for _, call := range begun(state, reviewer) {
			i := slices.IndexFunc(made.Lanes, func(l lane) bool { return l.Reviewer == reviewer.Name && l.Stage == call.Stage })
			if i < 0 {
				i, made.Lanes = len(made.Lanes), append(made.Lanes, lane{Reviewer: reviewer.Name, Stage: call.Stage})
			}
			took := call.Ended.Sub(call.Began)
			made.Lanes[i].Bars = append(made.Lanes[i].Bars, bar{
				X: min(percent(busy(call.Began)), 100-thinnest), Width: max(percent(took), thinnest), Status: call.Status,
				Title: joinSome(", ", call.Label, string(call.Status), render.Duration(took), render.Usage(call.Outcome.Reply.Usage)),
			})
		}
	}
	return made
}

// begun returns the calls that began, with those that still run as ending now.
func begun(state *journal.State, reviewer journal.ReviewerState) []journal.CallState {
	calls := slices.DeleteFunc(slices.Clone(reviewer.Calls), func(c journal.CallState) bool { return c.Began.IsZero() })
	for i := range calls {
		if calls[i].Pending() {
			calls[i].Ended = state.Updated
		}
	}
	return calls
}

// busyClock returns a function that tells for how long any of the calls had run by a moment.
func busyClock(calls []journal.CallState) func(time.Time) time.Duration {
	slices.SortFunc(calls, func(a, b journal.CallState) int { return a.Began.Compare(b.Began) })
	return func(moment time.Time) (busy time.Duration) {
		var counted time.Time
		for _, call := range calls {
			from := slices.MaxFunc([]time.Time{call.Began, counted}, time.Time.Compare)
			to := slices.MinFunc([]time.Time{call.Ended, moment}, time.Time.Compare)
			if to.After(from) {
				busy, counted = busy+to.Sub(from), to
			}
		}
		return busy
	}
}
