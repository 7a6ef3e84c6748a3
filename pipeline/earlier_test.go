package pipeline_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/moot/moot/pipeline"
	"github.com/moot/moot/pipeline/diff"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/model"
)

// again reviews the next revision with what the run before it bequeaths.
func again(t *testing.T, before *pipeline.Run, next *diff.Change, onlyNew bool, a *actor) *pipeline.Run {
	t.Helper()
	run := start(t, pipeline.Store{}, pipeline.Spec{Change: next, Reviewers: panel(a), Earlier: before.Bequeath(next, nil, onlyNew)})
	settled(t, run)
	return run
}

func TestADismissalHoldsUntilItsCodeChanges(t *testing.T) {
	run := start(t, pipeline.Store{}, specFor(&actor{name: "a", review: list(injection)}))
	must(t, run.Decide(journal.Decision{Findings: []string{settled(t, run).Clusters[0].ID}, Dismiss: &journal.Dismissal{Reason: "trusted input"}}))

	run = again(t, run, added("auth.py", authSource, "other.py", "x = 1\n"), false, &actor{name: "a", review: list(injectionTold)})
	want(t, "in other words, after another file is pushed", run.State().Clusters[0].Reason, "trusted input")

	run = again(t, run, added("auth.py", authSource), false, &actor{name: "a", review: "[]"})
	moved := strings.Replace(injection, `"line":4`, `"line":34`, 1)
	run = again(t, run, added("auth.py", strings.Repeat("\n", 30)+authSource), false, &actor{name: "a", review: list(moved)})
	want(t, "after a run that missed it, and 30 lines further down", outline(run.State()), "[ ] critical a upheld")

	rewritten := strings.NewReplacer("FROM users", "FROM admins", "fetchone", "fetchall").Replace(authSource)
	run = again(t, run, added("auth.py", rewritten), false, &actor{name: "a", review: list(injection)})
	want(t, "after its own code changed", outline(run.State()), "[x] high a upheld")
}

func TestOnlyWhatIsNewIsRead(t *testing.T) {
	run := start(t, pipeline.Store{}, specFor(&actor{name: "a", review: list(injection)}))
	settled(t, run)
	for _, pushed := range [][]string{{"b.py", "second = 2\n"}, {"b.py", "second = 2\n", "c.py", "third = 3\n"}} {
		a := &actor{name: "a", review: "[]"}
		run = again(t, run, added(append([]string{"auth.py", authSource}, pushed...)...), true, a)
		state := run.State()
		want(t, "files read", fmt.Sprint(a.requests(model.Review)[0].Files), "["+pushed[len(pushed)-2]+"]")
		want(t, "the earlier finding", outline(state), "[x] high a upheld")
		want(t, "its standing", state.Earlier.Findings[0].Standing, journal.StillPresent)
		want(t, "calls about it", a.calls(model.Falsify)+a.calls(model.Recheck), 0)
	}
}

func TestWhatBecameOfAnEarlierFinding(t *testing.T) {
	run := start(t, pipeline.Store{}, specFor(&actor{name: "a", review: list(injection)}))
	settled(t, run)
	edited := added("auth.py", strings.Replace(authSource, `'" + name + "'"`, `?"`, 1))
	rules := func(standing string) model.Func {
		return func(_ context.Context, request model.Request, _ func(model.Update)) (model.Reply, error) {
			return model.Reply{Text: fmt.Sprintf(`[{"id":%q,"standing":%q,"rationale":"Looked."}]`, request.Claims[0].ID, standing)}, nil
		}
	}
	for _, test := range []struct {
		next    *diff.Change
		recheck model.Func
		want    journal.Standing
	}{
		{edited, rules("resolved"), journal.Resolved},
		{edited, rules("partly resolved"), journal.PartlyResolved},
		{edited, rules("still present"), journal.StillPresent},
		{edited, fails("quota"), journal.NotVerifiable},
		{added("other.py", "x = 1\n"), fails("not asked"), journal.Resolved},
	} {
		next := again(t, run, test.next, true, (&actor{name: "a", review: "[]"}).direct(model.Recheck, test.recheck))
		want(t, "standing", next.State().Earlier.Findings[0].Standing, test.want)
	}
}
