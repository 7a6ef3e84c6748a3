package eval

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/moot/moot/pipeline"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/model"
)

const (
	injection = `{"file": "auth.py", "line": 3, "severity": "high", "title": "SQL injection", "body": "The name is concatenated."}`
	weakHash  = `{"file": "auth.py", "line": 4, "severity": "high", "title": "MD5 is broken", "body": "It has collisions."}`
	nitpick   = `{"file": "auth.py", "line": 1, "severity": "low", "title": "Sort the imports", "body": ""}`
)

// finds reports the findings for 110 tokens, and for 22 more refutes any claim about MD5.
func finds(name string, findings ...string) pipeline.Reviewer {
	return pipeline.NewReviewer(name, model.Func(func(_ context.Context, request model.Request, _ func(model.Update)) (model.Reply, error) {
		if request.Stage == model.Review {
			return model.Reply{Text: "[" + strings.Join(findings, ",") + "]", Usage: model.Usage{Input: 100, Output: 10}}, nil
		}
		var verdicts []string
		for _, claim := range request.Claims {
			verdicts = append(verdicts, fmt.Sprintf(`{"id": %q, "falsified": %t, "confidence": 0.9, "rationale": "I looked."}`,
				claim.ID, strings.Contains(claim.Title, "MD5")))
		}
		return model.Reply{Text: `{"verdicts": [` + strings.Join(verdicts, ",") + `]}`, Usage: model.Usage{Input: 20, Output: 2}}, nil
	}))
}

func failing(stage model.Stage, reviewer pipeline.Reviewer) pipeline.Reviewer {
	return pipeline.NewReviewer(reviewer.Name, model.Func(func(ctx context.Context, request model.Request, progress func(model.Update)) (model.Reply, error) {
		if request.Stage == stage {
			return model.Reply{}, &model.Failure{Cause: "out of \x1b[2Jquota"}
		}
		return reviewer.Model.Ask(ctx, request, progress)
	}))
}

func reviewBy(settings journal.Settings, panel ...pipeline.Reviewer) Review {
	settings.NoSummary = true
	return func(ctx context.Context, c Case) (*journal.State, error) {
		return pipeline.Review(ctx, pipeline.Spec{Change: c.Change, Reviewers: panel, Settings: settings})
	}
}

func twoCases(t *testing.T) Suite {
	t.Helper()
	return mustLoad(t, folderOf(t, map[string]string{"one.yaml": sampleCase, "two.yaml": sampleCase}))
}

// checkRows compares each row as "name precision recall alarms failed".
func checkRows(t *testing.T, result Report, want ...string) {
	t.Helper()
	var got []string
	for _, row := range result.Rows {
		got = append(got, strings.Join(result.cells(row)[:5], " | "))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func mustRun(t *testing.T, review Review) Report {
	t.Helper()
	result, err := Run(t.Context(), twoCases(t), review, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestRows(t *testing.T) {
	result := mustRun(t, reviewBy(journal.Settings{}, finds("a", injection, weakHash), finds("b", injection, weakHash), finds("c")))
	checkRows(t, result,
		"a | 50% 2/4 | 100% 2/2 | 2/2 | 0/2",
		"b | 50% 2/4 | 100% 2/2 | 2/2 | 0/2",
		"c | - | 0% 0/2 | 0/2 | 0/2",
		"consensus | 50% 2/4 | 100% 2/2 | 2/2 | 0/2",
		"after the gate | 100% 2/2 | 100% 2/2 | 0/2 | 0/2",
	)
	var tokens []int
	for _, row := range result.Rows {
		tokens = append(tokens, row.Usage.Tokens())
	}
	// How many calls the challenges take depends on timing, but there is at least one for each reviewer and case.
	if !slices.Equal(tokens[:4], []int{220, 220, 220, 660}) || tokens[4] < 660+6*22 {
		t.Errorf("tokens: %v", tokens)
	}
}

func TestTheGateCanAddALoneFinding(t *testing.T) {
	checkRows(t, mustRun(t, reviewBy(journal.Settings{}, finds("a", injection), finds("b", nitpick))),
		"a | 100% 2/2 | 100% 2/2 | 0/2 | 0/2",
		"b | 0% 0/2 | 0% 0/2 | 0/2 | 0/2",
		"consensus | - | 0% 0/2 | 0/2 | 0/2",
		"after the gate | 50% 2/4 | 100% 2/2 | 0/2 | 0/2",
	)
}

func TestFailedChallengersAreReportedAndSwitchNothingOff(t *testing.T) {
	silent := func(name string) pipeline.Reviewer { return failing(model.Falsify, finds(name)) }
	rows := mustRun(t, reviewBy(journal.Settings{}, finds("a", nitpick), finds("b", nitpick), silent("c"), silent("d"))).Rows
	if gate := rows[len(rows)-1]; gate.Findings != 2 || gate.Failed != 2 {
		t.Errorf("in two cases: %+v", gate)
	}
}

func TestWithoutTheGate(t *testing.T) {
	checkRows(t, mustRun(t, reviewBy(journal.Settings{NoFalsify: true}, finds("a", injection, weakHash))),
		"a | 50% 2/4 | 100% 2/2 | 2/2 | 0/2",
		"consensus | 50% 2/4 | 100% 2/2 | 2/2 | 0/2",
	)
}

func TestAFailureIsNotACleanReview(t *testing.T) {
	result := mustRun(t, reviewBy(journal.Settings{}, finds("a", injection), failing(model.Review, finds("b"))))
	checkRows(t, result,
		"a | 100% 2/2 | 100% 2/2 | 0/2 | 0/2",
		"b | - | - | - | 2/2",
		"consensus | 100% 2/2 | 100% 2/2 | 0/2 | 2/2",
		"after the gate | 100% 2/2 | 100% 2/2 | 0/2 | 2/2",
	)
	var text strings.Builder
	if err := result.WriteText(&text); err != nil || strings.Count(text.String(), "b (review): out of") != 1 || strings.Contains(text.String(), "\x1b") {
		t.Errorf("want the failure once, without its escape: %v\n%q", err, text.String())
	}
}

func TestAFailedChallengeCountsOnlyForTheGate(t *testing.T) {
	checkRows(t, mustRun(t, reviewBy(journal.Settings{}, failing(model.Falsify, finds("a", weakHash)))),
		"a | 0% 0/2 | 0% 0/2 | 2/2 | 0/2",
		"consensus | 0% 0/2 | 0% 0/2 | 2/2 | 0/2",
		"after the gate | 0% 0/2 | 0% 0/2 | 2/2 | 2/2",
	)
}

// inTurn reviews each case in its own way.
func inTurn(reviews ...Review) Review {
	return func(ctx context.Context, c Case) (*journal.State, error) {
		next := reviews[0]
		reviews = reviews[1:]
		return next(ctx, c)
	}
}

func TestAFailedCaseMissesItsBugs(t *testing.T) {
	ungated := journal.Settings{NoFalsify: true}
	checkRows(t, mustRun(t, inTurn(reviewBy(ungated, finds("a", injection)), reviewBy(ungated, failing(model.Review, finds("a"))))),
		"a | 100% 1/1 | 50% 1/2 | 0/2 | 1/2",
		"consensus | 100% 1/1 | 50% 1/2 | 0/2 | 1/2",
	)
}

func TestNobodyAnswers(t *testing.T) {
	var progress strings.Builder
	result, err := Run(t.Context(), twoCases(t), reviewBy(journal.Settings{}, failing(model.Review, finds("a"))), &progress)
	if !errors.Is(err, ErrNoAnswer) || !strings.Contains(progress.String(), "2/2 two: failed: a (review)") {
		t.Errorf("%v\n%s", err, progress.String())
	}
	var out strings.Builder
	var decoded Report
	if err := errors.Join(result.WriteJSON(&out), json.Unmarshal([]byte(out.String()), &decoded)); err != nil {
		t.Fatal(err)
	}
	if len(decoded.Rows) != 3 || slices.ContainsFunc(decoded.Rows, func(row Row) bool { return row.Precision != nil || row.Recall != nil }) {
		t.Errorf("nothing was measured, yet: %s", out.String())
	}
}

func TestAStoppedRunKeepsItsFinishedCases(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	review := reviewBy(journal.Settings{}, finds("a", injection))
	result, err := Run(ctx, twoCases(t), inTurn(review, func(ctx context.Context, c Case) (*journal.State, error) {
		stop()
		return review(ctx, c)
	}), io.Discard)
	var text strings.Builder
	if !errors.Is(err, context.Canceled) || result.WriteText(&text) != nil || !strings.Contains(text.String(), "Cases: 1 of 2. Bugs: 1.") {
		t.Errorf("%v\n%s", err, text.String())
	}
}

func TestCallsThatOverlapAreTimedOnce(t *testing.T) {
	second := func(n int64) time.Time { return time.Unix(1000+n, 0) }
	calls := work{calls: []journal.CallState{{Began: second(1), Ended: second(7)}, {Began: second(0), Ended: second(5)}, {}}}
	if got := calls.result(Consensus, "", Marks{}).Seconds; got != 7 {
		t.Errorf("%v seconds", got)
	}
}
