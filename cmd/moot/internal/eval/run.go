package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/moot/moot/pipeline/consensus"
	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/model"
	"github.com/moot/moot/ui/report"
)

// ErrNoAnswer is returned, with the report, when no reviewer answered on any case.
var ErrNoAnswer = errors.New("every reviewer failed on every case: run `moot doctor`")

// Review reviews one change to its end. A reviewer's failure belongs in the state; an error stops the evaluation.
type Review func(ctx context.Context, c Case) (*journal.State, error)

// Run reviews each case in turn, and writes a line about it to progress. With an error, it still returns the
// report on the cases that were finished.
func Run(ctx context.Context, suite Suite, review Review, progress io.Writer) (Report, error) {
	result := Report{Schema: 1, Suite: suite.Name, Planned: len(suite.Cases), Rows: []Row{}, Cases: []CaseResult{}}
	for i, c := range suite.Cases {
		state, err := review(ctx, c)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return result, fmt.Errorf("case %s: %w", c.Name, err)
		}
		scored := c.score(state)
		result.add(c, scored)
		fmt.Fprintf(progress, "%d/%d %s\n", i+1, len(suite.Cases), report.Plain(scored.line()))
	}
	if !slices.ContainsFunc(result.Rows, func(row Row) bool { return row.Answered > 0 }) {
		return result, ErrNoAnswer
	}
	return result, nil
}

// CaseResult is how each row did on one case.
type CaseResult struct {
	Name    string   `json:"name"`
	Origin  *Origin  `json:"origin,omitempty"`
	Results []Result `json:"results"`
}

// Result is how one row did on one case.
type Result struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
	Marks
	// Answered says that some review came back. Failure is the first thing that went wrong, if any did.
	Answered bool        `json:"answered"`
	Failure  string      `json:"failure,omitempty"`
	Usage    model.Usage `json:"usage"`
	Seconds  float64     `json:"seconds"`
}

// score reads all rows from one review, so that they differ only in what was done with the same findings.
func (c Case) score(state *journal.State) CaseResult {
	scored := CaseResult{Name: c.Name, Origin: c.Origin}
	var reviews, challenges work
	for i := range state.Reviewers {
		reviewer := &state.Reviewers[i]
		challenges.add(reviewer, model.Falsify)
		if !reviewer.Plays(model.Review) {
			continue
		}
		reviews.add(reviewer, model.Review)
		var own work
		own.add(reviewer, model.Review)
		scored.Results = append(scored.Results, own.result(Alone, reviewer.Name, c.mark(own.findings())))
	}
	agreed := agreedOn(reviews.findings(), consensus.Options{Panel: state.Panel(), LensesApart: !state.Settings.Deep})
	scored.Results = append(scored.Results, reviews.result(Consensus, "consensus", c.mark(agreed)))
	if !state.Settings.NoFalsify {
		var kept []finding.Finding
		for _, cluster := range state.Selected() {
			kept = append(kept, cluster.Finding)
		}
		all := work{slices.Concat(reviews.calls, challenges.calls), cmp.Or(reviews.failure, challenges.failure)}
		scored.Results = append(scored.Results, all.result(Gate, "after the gate", c.mark(kept)))
	}
	return scored
}

// agreedOn returns what would start selected if there were no gate.
func agreedOn(findings []finding.Finding, options consensus.Options) []finding.Finding {
	var speakers []finding.Finding
	for _, cluster := range consensus.Group(findings, options) {
		if cluster.Selected(consensus.Evidence{}) {
			speakers = append(speakers, cluster.Members[0])
		}
	}
	return speakers
}

// work is the calls that a row rests on.
type work struct {
	calls   []journal.CallState
	failure string
}

func (w *work) add(reviewer *journal.ReviewerState, stage model.Stage) {
	before := len(w.calls)
	problem := ""
	for _, call := range reviewer.Calls {
		if call.Stage != stage {
			continue
		}
		w.calls = append(w.calls, call)
		if call.Outcome.Failure != nil {
			problem = cmp.Or(problem, call.Outcome.Failure.Error())
		} else if call.Status != journal.Done {
			problem = cmp.Or(problem, string(call.Status))
		}
	}
	// The reviewer's status has the last word on its review, since it knows which failed calls were made good.
	if stage == model.Review {
		switch {
		case reviewer.Status == journal.Done && len(w.calls) > before:
			problem = ""
		case reviewer.Failure != nil:
			problem = reviewer.Failure.Error()
		default:
			problem = cmp.Or(problem, "it did not read the whole change")
		}
	}
	if problem != "" && w.failure == "" {
		w.failure = fmt.Sprintf("%s (%s): %s", reviewer.Name, stage, problem)
	}
}

func (w *work) findings() []finding.Finding {
	var findings []finding.Finding
	seen := map[string]bool{}
	for _, call := range w.calls {
		for _, f := range call.Outcome.Findings {
			if !seen[f.ID] {
				seen[f.ID], findings = true, append(findings, f)
			}
		}
	}
	return findings
}

func (w *work) result(kind Kind, name string, marks Marks) Result {
	result := Result{Kind: kind, Name: name, Marks: marks, Failure: w.failure}
	var first, last time.Time
	for _, call := range w.calls {
		result.Answered = result.Answered || (call.Stage == model.Review && call.Status == journal.Done)
		result.Usage = result.Usage.Plus(call.Outcome.Reply.Usage)
		if call.Began.IsZero() || call.Ended.IsZero() {
			continue
		}
		if first.IsZero() || call.Began.Before(first) {
			first = call.Began
		}
		if call.Ended.After(last) {
			last = call.Ended
		}
	}
	result.Seconds = last.Sub(first).Seconds()
	return result
}

// line sums the case up by its last row, which is what the person would have seen selected.
func (c CaseResult) line() string {
	last := c.Results[len(c.Results)-1]
	if !last.Answered {
		return fmt.Sprintf("%s: failed: %s", c.Name, cmp.Or(last.Failure, "nobody reviewed it"))
	}
	line := fmt.Sprintf("%s: %d of %d bugs found, %d selected", c.Name, len(last.Found), len(last.Found)+len(last.Missed), last.Findings)
	if last.Failure != "" {
		line += "; failed: " + last.Failure
	}
	return line
}
