package pipeline_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/moot/moot/pipeline"
	"github.com/moot/moot/pipeline/diff"
	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/model"
	"github.com/moot/moot/pipeline/publish"
)

func rechecks(standing journal.Standing) model.Func {
	return func(_ context.Context, request model.Request, _ func(model.Update)) (model.Reply, error) {
		var items []string
		for _, claim := range request.Claims {
			items = append(items, fmt.Sprintf(`{"id":%q,"standing":%q}`, claim.ID, standing))
		}
		return model.Reply{Text: list(items...)}, nil
	}
}

func TestAKnownBugStaysUntilItIsResolved(t *testing.T) {
	touched := "# Users.\n" + strings.Replace(authSource, "FROM users", "FROM people", 1)
	for name, test := range map[string]struct {
		next    *diff.Change
		recheck model.Func
		at      string
	}{
		"the same commit":                         {added("auth.py", authSource), fails("not asked"), "auth.py:4"},
		"another file is pushed":                  {added("auth.py", authSource, "b.py", "x = 1\n"), fails("not asked"), "auth.py:4"},
		"its file is renamed":                     {added("users.py", authSource), rechecks(journal.StillPresent), "users.py:4"},
		"it is renamed and edited":                {added("users.py", touched), rechecks(journal.StillPresent), "users.py:5"},
		"it moves to another file":                {added("auth.py", "x = 1\n", "db.py", "\n"+authSource), rechecks(journal.StillPresent), "db.py:5"},
		"a script no longer reports its new line": {added("auth.py", touched), says("[]"), ""},
		"a script no longer reports its old line": {added("auth.py", authSource+"x = 1\n"), says("[]"), "auth.py:4"},
		"its line is edited":                      {added("auth.py", touched), rechecks(journal.StillPresent), "auth.py:5"},
		"it is partly resolved":                   {added("auth.py", touched), rechecks(journal.PartlyResolved), "auth.py:5"},
		"the check of it fails":                   {added("auth.py", touched), fails("quota"), "auth.py:5"},
		"a reviewer says it is fixed":             {added("auth.py", touched), rechecks(journal.Resolved), ""},
	} {
		t.Run(name, func(t *testing.T) {
			run := start(t, pipeline.Store{}, specFor(&actor{name: "a", review: list(injection)}))
			edit := &journal.Edit{Title: "Bind the name", Body: "Please.", Severity: finding.Critical}
			must(t, run.Decide(journal.Decision{Findings: []string{settled(t, run).Clusters[0].ID}, Edit: edit}))
			for range 3 {
				run = again(t, run, test.next, false, (&actor{name: "a", review: "[]"}).direct(model.Recheck, test.recheck))
				state := run.State()
				if test.at == "" {
					want(t, "clusters", outline(state), "")
					continue
				}
				want(t, "clusters", outline(state), "[x] critical a upheld")
				want(t, "place", state.Clusters[0].Location(), test.at)
				want(t, "risk", state.Risk.Level, "critical")
				payload := publish.Build(state, run.Change())
				want(t, "the edit is posted", len(payload.Comments) == 1 && strings.Contains(payload.Comments[0].Body, "Bind the name"), true)
			}
		})
	}
}

func TestABugReportedInNewWordsEachTimeStaysOneFinding(t *testing.T) {
	run := start(t, pipeline.Store{}, specFor(&actor{name: "a", review: list(injection)}))
	settled(t, run)
	for n := range 5 {
		reworded := strings.Replace(injectionTold, "allows", fmt.Sprintf("allows (%d)", n), 1)
		run = again(t, run, added("auth.py", authSource), false, &actor{name: "a", review: list(reworded)})
		want(t, "clusters", outline(run.State()), "[x] critical a upheld")
		want(t, "members", len(run.State().Clusters[0].Members), 2+min(n, 1))
	}
}

func TestFixingOneMemberOfAClusterLeavesTheOthers(t *testing.T) {
	twice := strings.NewReplacer("auth.py", "admin.py", "SQL injection in find_user", "Admins too").Replace(injection)
	a := judges(&actor{name: "a", review: list(injection, twice)}, map[string]string{"injection": confirms, "Admins": unproven(9) + `,"same_as":["<injection>"]`})
	run := start(t, pipeline.Store{}, pipeline.Spec{Change: added("admin.py", authSource, "auth.py", authSource), Reviewers: panel(a)})
	want(t, "clusters at first", len(settled(t, run).Clusters), 1)
	same := again(t, run, run.Change(), false, &actor{name: "a", review: "[]"})
	want(t, "clusters while nothing is fixed", len(same.State().Clusters), 1)
	state := again(t, same, added("admin.py", authSource), true, &actor{name: "a", review: "[]"}).State()
	want(t, "what is left", titled(t, state, "Admins").Selected, true)
}

func TestAReviewIsWholeOnlyIfEveryFileWasRead(t *testing.T) {
	huge := func(path string) diff.File {
		return diff.Compare(diff.Version{}, diff.Version{Path: path, Mode: diff.Regular, TooLarge: true}, diff.Rules{})
	}
	onlyFirst := func(_ context.Context, request model.Request, _ func(model.Update)) (model.Reply, error) {
		if request.Files[0] == "pkg000/file.py" {
			return model.Reply{Text: "[]"}, nil
		}
		return model.Reply{Text: `{"success":false,"findings":[]}`}, nil
	}
	for name, test := range map[string]struct {
		change   *diff.Change
		review   model.Func
		complete bool
	}{
		"most files fail":        {manyFiles(20, 200, ""), onlyFirst, false},
		"a source is too large":  {&diff.Change{Files: []diff.File{huge("big.py")}}, says("[]"), false},
		"the reply is cut off":   {added("auth.py", authSource), says("[" + weakHash + `,{"file":"auth.py","severity":"crit`), false},
		"a picture is too large": {&diff.Change{Files: []diff.File{huge("logo.PNG")}}, says("[]"), true},
		"a lock file is skipped": {added("a.py", "x = 1\n", "yarn.lock", "x\n"), says("[]"), true},
	} {
		t.Run(name, func(t *testing.T) {
			store, a := diskStore(t), (&actor{name: "a"}).direct(model.Review, test.review)
			spec := pipeline.Spec{Change: test.change, Reviewers: panel(a)}
			spec.Reviewers[0].ContextTokens = 8192
			run := start(t, store, spec)
			state := settled(t, run)
			want(t, "complete", state.Complete(), test.complete)
			want(t, "risk is unknown", state.Risk.Level == "unknown", !test.complete)
			want(t, "all failed", state.AllFailed(), false)
			want(t, "posts as clean", strings.Contains(publish.Build(state, test.change).Body, "No findings"), test.complete)

			mendable := test.complete || a.calls(model.Review) > 0
			a.direct(model.Review, says("[]"))
			before := a.calls(model.Review)
			want(t, "complete once mended", settled(t, start(t, store, spec)).Complete(), mendable)
			want(t, "a failure was asked again", a.calls(model.Review) > before, mendable && !test.complete)
		})
	}
}

func TestARetryOfACutOffReviewLosesNothing(t *testing.T) {
	a := &actor{name: "a", review: "[" + weakHash + `,{"file":"au`}
	run := start(t, pipeline.Store{}, specFor(a))
	want(t, "status", settled(t, run).Reviewers[0].Status, journal.Partial)
	a.direct(model.Review, says(list(injection)))
	must(t, run.Retry("a"))
	state := settled(t, run)
	want(t, "clusters", outline(state), "[x] high a upheld; [x] medium a upheld")
	want(t, "complete", state.Complete(), true)
}

func TestEachReviewerReadsWhatItHasNotRead(t *testing.T) {
	next := added("auth.py", authSource, "b.py", "x = 1\n")
	incremental := func(before *pipeline.Run, actors ...*actor) *pipeline.Run {
		run := start(t, pipeline.Store{}, pipeline.Spec{Change: next, Reviewers: panel(actors...), Earlier: before.Bequeath(next, nil, true)})
		settled(t, run)
		return run
	}
	broken := func() *actor { return (&actor{name: "b"}).direct(model.Review, fails("quota")) }
	run := start(t, pipeline.Store{}, specFor(&actor{name: "a", review: "[]"}, broken()))
	settled(t, run)

	run = incremental(run, &actor{name: "a", review: "[]"}, broken())
	want(t, "still failing", run.State().Reviewer("b").Status, journal.Failed)
	want(t, "complete, by the other", run.State().Complete(), true)

	a, b := &actor{name: "a", review: "[]"}, &actor{name: "b", review: list(injection)}
	run = incremental(run, a, b)
	want(t, "a's reviews", a.calls(model.Review), 0)
	want(t, "b's files", fmt.Sprint(b.requests(model.Review)[0].Files), "[auth.py b.py]")
	want(t, "clusters", outline(run.State()), "[x] high b upheld")
	want(t, "a is shown the code that it challenges", strings.Contains(a.requests(model.Falsify)[0].Material, "db.execute"), true)
}

func TestASilentReviewerThatNeverChallengesSwitchesNothingOff(t *testing.T) {
	spec := specFor(&actor{name: "a", review: list(injectionTold)}, &actor{name: "linter", review: "[]"})
	spec.Reviewers[1].Roles = []model.Stage{model.Review}
	state, err := pipeline.Review(t.Context(), spec)
	must(t, err)
	want(t, "clusters", outline(state), "[x] critical a upheld")
}

func TestOneFindingUnderTwoLensesIsAsGraveAsEither(t *testing.T) {
	a := (&actor{name: "a"}).direct(model.Review, func(_ context.Context, request model.Request, _ func(model.Update)) (model.Reply, error) {
		severity := map[bool]string{true: "critical", false: "low"}[strings.Contains(request.Instructions, "- security:")]
		return model.Reply{Text: list(strings.Replace(injection, "high", severity, 1))}, nil
	})
	spec := specFor(a)
	spec.Settings.Deep = true
	state, err := pipeline.Review(t.Context(), spec)
	must(t, err)
	want(t, "clusters", outline(state), "[x] critical a upheld")
}

// randomPanel is reviewers who report some of three problems, and judge them in any way. The same seed gives the same.
func randomPanel(seed uint64) []pipeline.Reviewer {
	random := rand.New(rand.NewPCG(seed, 1))
	problems := []string{injection, weakHash, `{"file":"b.py","line":1,"severity":"critical","title":"The counter overflows","body":"It wraps."}`}
	answers := []string{confirms, refutes, unproven(1), unproven(8), `"falsified":false,"confidence":1`, `"falsified":true,"confidence":0.4`}
	var reviewers []pipeline.Reviewer
	for i := range 2 + random.IntN(4) {
		a := &actor{name: fmt.Sprint("r", i), review: list(slices.DeleteFunc(slices.Clone(problems), func(string) bool { return random.IntN(3) > 0 })...)}
		byWord := map[string]string{}
		for _, word := range []string{"injection", "MD5", "counter"} {
			byWord[word] = answers[random.IntN(len(answers))]
		}
		judges(a, byWord).direct(model.Recheck, rechecks(journal.StillPresent))
		reviewers = append(reviewers, pipeline.NewReviewer(a.name, a))
		if i > 1 && random.IntN(3) == 0 {
			reviewers[i].Roles = []model.Stage{[]model.Stage{model.Review, model.Falsify}[random.IntN(2)]}
		}
	}
	return reviewers
}

// cleaner says how a run looks cleaner than another, or "".
func cleaner(run, other *journal.State) string {
	for _, cluster := range other.Selected() {
		same := func(c journal.Cluster) bool {
			return c.Title == cluster.Title && c.Severity.Rank() >= cluster.Severity.Rank()
		}
		if !slices.ContainsFunc(run.Selected(), same) {
			return cluster.Title + " is not on"
		}
	}
	if run.Risk.Level != "unknown" && run.Risk.Score < other.Risk.Score {
		return fmt.Sprintf("risk %d is under %d", run.Risk.Score, other.Risk.Score)
	}
	return ""
}

func TestNoFailureMakesARunLookCleaner(t *testing.T) {
	failures := []model.Func{
		fails("quota"), hangs, says(""), says("I could not read the diff.\n[]"), says(`{"status":"error","findings":[]}`), says(`{"verdicts":[{"id":"c`),
	}
	stages := []model.Stage{model.Review, model.Falsify, model.Recheck, model.Summary}
	change := added("auth.py", authSource, "b.py", "count += 1\n")
	before := start(t, pipeline.Store{}, pipeline.Spec{Change: added("auth.py", authSource+"x = 1\n"), Reviewers: panel(&actor{name: "old", review: list(weakHash)})})
	settled(t, before)

	for seed := range uint64(240) {
		stage, failure := stages[seed%4], failures[seed/4%6]
		review := func(reviewers []pipeline.Reviewer) (state *journal.State) {
			spec := pipeline.Spec{Change: change, Reviewers: reviewers}
			spec.Settings.Gate.Majority = seed%5 == 0
			if stage == model.Recheck || seed%7 == 0 {
				spec.Earlier = before.Bequeath(change, nil, false)
			}
			synctest.Test(t, func(t *testing.T) {
				var err error
				state, err = pipeline.Review(t.Context(), spec)
				must(t, err)
			})
			return state
		}
		broken := randomPanel(seed)
		broken[0].Model.(*actor).direct(stage, failure)
		// A reviewer that fails at a summary or a recheck still refutes, as it should: there the measure is its health.
		other := randomPanel(seed)
		if stage == model.Review || stage == model.Falsify {
			other = other[1:]
		}
		if run, other := review(broken), review(other); cleaner(run, other) != "" {
			t.Errorf("seed %d, failing at %s: %s\n%s\n%s", seed, stage, cleaner(run, other), standings(run), standings(other))
		}
	}
}
