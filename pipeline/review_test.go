package pipeline_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/moot/moot/pipeline"
	"github.com/moot/moot/pipeline/falsify"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/model"
	"github.com/moot/moot/pipeline/summary"
)

func TestVerdictsAndSelection(t *testing.T) {
	cutOff := says(`{"verdicts":[{"id":"c1","fals`)
	for _, test := range []struct {
		name     string
		actors   []*actor
		settings journal.Settings
		want     string
	}{
		{
			name:   "one bug in two wordings is one cluster, and a false alarm is switched off",
			actors: []*actor{{name: "a", review: list(injection, weakHash)}, {name: "b", review: list(injectionTold, weakHash)}, {name: "c", review: "[]", refutes: "MD5"}},
			want:   "[x] critical a+b upheld; [ ] medium a+b refuted",
		},
		{
			name:     "with a majority gate one challenger only contests",
			actors:   []*actor{{name: "a", review: list(weakHash)}, {name: "b", review: list(weakHash)}, {name: "c", review: "[]", refutes: "MD5"}},
			settings: journal.Settings{Gate: falsify.Gate{Threshold: 0.7, Majority: true}},
			want:     "[x] medium a+b contested",
		},
		{
			name:   "a refutation that quotes code which is not there does not count",
			actors: []*actor{{name: "a", review: list(injection)}, {name: "b", review: list(injection), refutes: "SQL", quote: "name = escape(name)"}},
			want:   "[x] high a+b upheld",
		},
		{
			name:   "a refutation that quotes real code counts",
			actors: []*actor{{name: "a", review: list(weakHash), refutes: "MD5", quote: "def cache_key(page):"}},
			want:   "[ ] medium a refuted",
		},
		{
			name:   "a lone finding is on once another reviewer upholds it",
			actors: []*actor{{name: "a", review: list(injection)}, {name: "b", review: "[]"}},
			want:   "[x] high a upheld",
		},
		{
			name:   "a challenger that fails does not switch it off",
			actors: []*actor{{name: "a", review: list(injection)}, (&actor{name: "b", review: "[]"}).direct(model.Falsify, fails("quota"))},
			want:   "[x] high a upheld",
		},
		{
			name:     "its author's own word is not enough against a doubt",
			actors:   []*actor{{name: "a", review: list(injection)}, {name: "b", review: "[]", refutes: "SQL"}},
			settings: journal.Settings{Gate: falsify.Gate{Threshold: 0.95}},
			want:     "[ ] high a contested",
		},
		{
			name:     "the only reviewer that answered is believed",
			actors:   []*actor{{name: "a", review: list(injection)}, (&actor{name: "b"}).direct(model.Review, fails("logged out"))},
			settings: journal.Settings{NoFalsify: true},
			want:     "[x] high a unverified",
		},
		{
			name: "empty and cut-off challenges leave a finding unverified",
			actors: []*actor{
				(&actor{name: "a", review: list(injection)}).direct(model.Falsify, says("")),
				(&actor{name: "b", review: list(injection)}).direct(model.Falsify, cutOff),
			},
			want: "[x] high a+b unverified",
		},
		{
			name:   "a model's claim to be another reviewer is ignored",
			actors: []*actor{{name: "a", review: list(`{"reviewer":"b",` + injection[1:])}},
			want:   "[x] high a upheld",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			spec := specFor(test.actors...)
			spec.Settings = test.settings
			state, err := pipeline.Review(t.Context(), spec)
			must(t, err)
			want(t, "clusters", outline(state), test.want)
		})
	}
}

func TestAFailureNeverLooksClean(t *testing.T) {
	endless := func(ctx context.Context, _ model.Request, progress func(model.Update)) (model.Reply, error) {
		for ctx.Err() == nil {
			progress(model.Update{Text: strings.Repeat("and so on ", 10_000)})
		}
		return model.Reply{}, ctx.Err()
	}
	panics := func(context.Context, model.Request, func(model.Update)) (model.Reply, error) { panic("a bug") }
	for cause, answer := range map[string]model.Func{
		"logged out": fails("logged out"), "timed out": hangs, "went past 4 MB": endless, "a bug": panics,
		"unusable answer": says("Looks good to me!"), "unusable answer: ": says(""),
	} {
		t.Run(cause, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				broken := (&actor{name: "a"}).direct(model.Review, answer)
				state, err := pipeline.Review(t.Context(), specFor(broken))
				must(t, err)
				reviewer := state.Reviewers[0]
				if reviewer.Status != journal.Failed || !strings.Contains(reviewer.Failure.Cause, cause) || reviewer.Failure.Remedy == "" {
					t.Errorf("got %s: %v", reviewer.Status, reviewer.Failure)
				}
				want(t, "all failed", state.AllFailed(), true)
				want(t, "unread", state.Files[0].Unread, true)
				want(t, "risk", state.Risk.Level, "unknown")
			})
		})
	}
}

func TestAnUnusableReplyGetsOneRepair(t *testing.T) {
	a := &actor{name: "a"}
	a.direct(model.Review, func(context.Context, model.Request, func(model.Update)) (model.Reply, error) {
		text := map[int]string{1: "The query is injectable.", 2: list(injection)}[a.calls(model.Review)]
		return model.Reply{Text: text, Usage: model.Usage{Input: 100, Output: 10}}, nil
	})
	state, err := pipeline.Review(t.Context(), specFor(a))
	must(t, err)
	outcome := state.Reviewers[0].Calls[0].Outcome
	want(t, "clusters", outline(state), "[x] high a upheld")
	want(t, "the first answer", outcome.Unusable, "The query is injectable.")
	want(t, "tokens of both attempts", outcome.Reply.Usage.Tokens(), 220)

	stubborn := &actor{name: "b", review: "No."}
	_, err = pipeline.Review(t.Context(), specFor(stubborn))
	must(t, err)
	want(t, "attempts", stubborn.calls(model.Review), 2)
}

func TestTimeInAQueueIsNotATimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queued := (&actor{name: "a"}).direct(model.Review, func(ctx context.Context, _ model.Request, progress func(model.Update)) (model.Reply, error) {
			progress(model.Update{Kind: model.Waiting, Text: "queued"})
			time.Sleep(time.Hour)
			progress(model.Update{Kind: model.Working})
			time.Sleep(time.Minute)
			return model.Reply{Text: "[]"}, ctx.Err()
		})
		state, err := pipeline.Review(t.Context(), specFor(queued))
		must(t, err)
		want(t, "status", state.Reviewers[0].Status, journal.Done)
	})
}

// slowed makes each of the actor's calls take latency.
func slowed(a *actor, latency time.Duration) *actor {
	for _, stage := range []model.Stage{model.Review, model.Falsify, model.Summary, model.Vote} {
		a.direct(stage, func(ctx context.Context, request model.Request, _ func(model.Update)) (model.Reply, error) {
			select {
			case <-time.After(latency):
			case <-ctx.Done():
			}
			return model.Reply{Text: a.usual(request)}, ctx.Err()
		})
	}
	return a
}

// The clock in these two is synctest's, so they test the schedule and not the machine.
func TestTheCriticalPathIsTwoCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		actors := []*actor{
			slowed(&actor{name: "a", review: list(injection)}, 58*time.Second),
			slowed(&actor{name: "b", review: list(weakHash)}, 59*time.Second),
			slowed(&actor{name: "c", review: list(injectionTold)}, time.Minute),
		}
		spec := specFor(actors...)
		spec.Settings.SummaryMode = summary.ByVote
		state, err := pipeline.Review(t.Context(), spec)
		must(t, err)
		want(t, "elapsed", state.Elapsed, 2*time.Minute)
		want(t, "winner", state.Summary.Vote.Winner, "c")
		for _, a := range actors {
			want(t, a.name+"'s challenge calls", a.calls(model.Falsify), 1)
			for _, draft := range a.requests(model.Vote)[0].Drafts {
				if strings.Contains(draft.Text, "Seen by "+a.name) {
					t.Errorf("%s was shown its own draft", a.name)
				}
			}
		}
	})
}

func TestASlowReviewerHoldsNobodyUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, slow := slowed(&actor{name: "a", review: list(injection)}, 3*time.Second), slowed(&actor{name: "slow", review: list(weakHash)}, 50*time.Second)
		run := start(t, pipeline.Store{}, specFor(a, slowed(&actor{name: "b", review: list(injectionTold)}, 3*time.Second), slow))
		time.Sleep(8 * time.Second)
		want(t, "before the slow one", outline(run.State()), "[x] critical a+b upheld")
		time.Sleep(time.Minute)
		want(t, "at the end", outline(settled(t, run)), "[x] critical a+b upheld; [x] medium slow upheld")
		want(t, "claims in a's second challenge: the new one, and its neighbour", len(a.requests(model.Falsify)[1].Claims), 2)
		want(t, "the slow one's challenge calls", slow.calls(model.Falsify), 1)
	})
}

func TestChallengersSeeTheCodeButNoAuthors(t *testing.T) {
	a := &actor{name: "first-reviewer", review: list(injection)}
	_, err := pipeline.Review(t.Context(), specFor(a))
	must(t, err)
	prompt := a.requests(model.Falsify)[0].Prompt()
	want(t, "shows the code", strings.Contains(prompt, "db.execute(query)"), true)
	want(t, "names the author", strings.Contains(prompt, a.name), false)
}

func TestRolesLensesAndDeep(t *testing.T) {
	deep, narrow, challenger := &actor{name: "deep", review: list(injection)}, &actor{name: "narrow", review: "[]"}, &actor{name: "challenger"}
	spec := specFor(deep, narrow, challenger)
	spec.Settings.Deep = true
	spec.Reviewers[1].Lenses = []string{"security"}
	spec.Reviewers[2].Roles = []model.Stage{model.Falsify}
	state, err := pipeline.Review(t.Context(), spec)
	must(t, err)
	calls := func(a *actor) string {
		return fmt.Sprint(a.calls(model.Review), a.calls(model.Falsify), a.calls(model.Summary))
	}
	want(t, "deep", calls(deep), "4 1 1")
	want(t, "narrow", calls(narrow), "1 1 1")
	want(t, "challenger", calls(challenger), "0 1 0")
	want(t, "four lenses' repeats count once", outline(state), "[x] high deep upheld")
}

func TestEveryLineIsReadHoweverSmallTheContext(t *testing.T) {
	a := &actor{name: "a"}
	// The model's real context is half of what it claims.
	a.direct(model.Review, func(_ context.Context, request model.Request, _ func(model.Update)) (model.Reply, error) {
		if len(request.Material) > 5000 {
			return model.Reply{}, &model.Failure{Cause: "too long", Err: model.ErrTooLong}
		}
		return model.Reply{Text: "[]"}, nil
	})
	spec := pipeline.Spec{Change: manyFiles(10, 500, ""), Reviewers: panel(a)}
	spec.Reviewers[0].ContextTokens = 8192
	state, err := pipeline.Review(t.Context(), spec)
	must(t, err)
	want(t, "status", state.Reviewers[0].Status, journal.Done)

	read := map[string]bool{}
	for _, request := range a.requests(model.Review) {
		if len(request.Material) <= 5000 {
			for word := range strings.FieldsSeq(request.Material) {
				read[strings.TrimPrefix(word, "+")] = true
			}
		}
	}
	for _, file := range spec.Change.Files {
		for _, line := range file.Hunks[0].Lines {
			if name, _, _ := strings.Cut(line.Text, " "); !read[name] {
				t.Fatalf("%s:%d was never read", file.Path, line.New)
			}
		}
	}
}

func TestAnUnreachableReviewerIsNotAskedForEveryChunk(t *testing.T) {
	a := (&actor{name: "a", review: "[]"}).direct(model.Review, fails("logged out"))
	spec := pipeline.Spec{Change: manyFiles(30, 200, ""), Reviewers: panel(a), Settings: journal.Settings{NoSummary: true}}
	spec.Reviewers[0].ContextTokens, spec.Reviewers[0].Concurrency = 8192, 1
	run := start(t, pipeline.Store{}, spec)
	want(t, "status", settled(t, run).Reviewers[0].Status, journal.Failed)
	want(t, "calls", a.calls(model.Review), 3)

	a.direct(model.Review, nil)
	must(t, run.Retry("a"))
	want(t, "after a retry", settled(t, run).Reviewers[0].Status, journal.Done)
}

func TestCancelAndRetryTouchOneReviewer(t *testing.T) {
	a, stuck := &actor{name: "a", review: list(injection)}, (&actor{name: "stuck", review: list(injectionTold)}).direct(model.Review, hangs)
	run := start(t, diskStore(t), specFor(a, stuck))
	state := until(t, run, "a's finding", func(s *journal.State) bool { return len(s.Clusters) == 1 && stuck.calls(model.Review) == 1 })
	must(t, run.Decide(journal.Decision{Findings: []string{state.Clusters[0].ID}, Select: new(false)}))

	must(t, run.Cancel("stuck"))
	want(t, "cancelled", settled(t, run).Reviewer("stuck").Status, journal.Cancelled)
	stuck.direct(model.Review, nil)
	must(t, run.Retry("stuck"))
	want(t, "the decision outlives the new member", outline(settled(t, run)), "[ ] critical a+stuck upheld")
	want(t, "a's reviews", a.calls(model.Review), 1)
	want(t, "a's challenges, one for each review", a.calls(model.Falsify), 2)
	if run.Retry("a") == nil {
		t.Error("a reviewer with no failure was retried")
	}
}

func TestLiveTextIsReadable(t *testing.T) {
	a := (&actor{name: "a"}).direct(model.Review, func(ctx context.Context, request model.Request, progress func(model.Update)) (model.Reply, error) {
		progress(model.Update{Kind: model.Tool, Text: "read auth.py"})
		progress(model.Update{Text: "[" + injection[:len(injection)-20]})
		return hangs(ctx, request, progress)
	})
	run := start(t, pipeline.Store{}, specFor(a))
	var live pipeline.Activity
	until(t, run, "streamed text", func(s *journal.State) bool {
		if calls := s.Reviewers[0].Calls; len(calls) > 0 {
			live = run.Activity(calls[0])
		}
		return live.Raw != ""
	})
	if !strings.Contains(live.Readable, "SQL injection in find_user") || strings.Contains(live.Readable, "{") || live.Log[0] != "read auth.py" {
		t.Errorf("got %+v", live)
	}
}

func TestAThresholdOfZeroIsTheDefaultUnlessItIsMeant(t *testing.T) {
	for exact, threshold := range map[bool]float64{false: 0.7, true: 0} {
		spec := specFor(&actor{name: "a", review: "[]"})
		spec.Settings.Gate.Majority, spec.ExactThreshold = true, exact
		state, err := pipeline.Review(t.Context(), spec)
		must(t, err)
		want(t, "threshold", state.Settings.Gate.Threshold, threshold)
	}
}

func TestAFullListSaysThatThereMayBeMore(t *testing.T) {
	for count, warned := range map[int]bool{29: false, 30: true} {
		var findings []string
		for n := range count {
			findings = append(findings, fmt.Sprintf(`{"file":"auth.py","line":4,"severity":"low","title":"Problem %d","body":"Wrong."}`, n))
		}
		state := settled(t, start(t, diskStore(t), specFor(&actor{name: "a", review: list(findings...)})))
		warnings := fmt.Sprint(state.Reviewers[0].Warnings)
		want(t, fmt.Sprint(count, " findings: ", warnings), strings.Contains(warnings, "there may be more"), warned)
	}
}
