package pipeline_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/moot/moot/pipeline"
	"github.com/moot/moot/pipeline/diff"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/model"
)

// localActor is a reviewer on the person's own server.
type localActor struct{ *actor }

func (localActor) IsLocal() bool { return true }

func reportsEachChunk(_ context.Context, request model.Request, _ func(model.Update)) (model.Reply, error) {
	return model.Reply{Text: fmt.Sprintf(`[{"file":%q,"line":2,"severity":"high","title":"Wrong value","body":"It is."}]`, request.Files[0])}, nil
}

func sharedBytes(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

func TestALocalModelReadsEachChunkOnce(t *testing.T) {
	a := (&actor{name: "a"}).direct(model.Review, reportsEachChunk)
	spec := pipeline.Spec{Change: manyFiles(3, 200, ""), Reviewers: []pipeline.Reviewer{pipeline.NewReviewer("a", localActor{a})}}
	spec.Reviewers[0].ContextTokens = 8192
	spec.Target.Pull = &journal.Pull{Title: "Values", Comments: []journal.Comment{{Author: "someone", Body: "A remark."}}}
	_, err := pipeline.Review(t.Context(), spec)
	must(t, err)
	var order []model.Stage
	for i, request := range a.asked {
		order = append(order, request.Stage)
		if request.Stage != model.Falsify {
			continue
		}
		if shared := sharedBytes(a.asked[i-1].Prompt(), request.Prompt()); 10*shared < 7*len(request.Prompt()) {
			t.Errorf("a challenge shares %d of its %d bytes with the call before it", shared, len(request.Prompt()))
		}
		want(t, "a challenger sees the comments", strings.Contains(request.Material, "A remark."), false)
	}
	want(t, "order", fmt.Sprint(order), "[review falsify review falsify review falsify summary]")
}

func TestAChallengeRepeatsNoCode(t *testing.T) {
	version := func(last string) diff.Version {
		text := "far = 1\n" + strings.Repeat("\n", 100) + "def run():\n    first()\n" + strings.Repeat("    step()\n", 8) + last
		return diff.Version{Path: "a.py", Mode: diff.Regular, Data: []byte(text)}
	}
	a := &actor{name: "a", review: `[{"file":"a.py","line":103,"severity":"low","title":"Near"},{"file":"a.py","line":1,"severity":"low","title":"Far"}]`}
	change := &diff.Change{Files: []diff.File{diff.Compare(version("    old()\n"), version("    new()\n"), diff.Rules{})}}
	_, err := pipeline.Review(t.Context(), pipeline.Spec{Change: change, Reviewers: panel(a)})
	must(t, err)
	for _, line := range []string{"+     new()", "103       first()", "1   far = 1"} {
		want(t, line, strings.Count(a.requests(model.Falsify)[0].Material, line), 1)
	}
}

func TestALocalDraftWaitsForASlowerReviewersClaims(t *testing.T) {
	a, release := &actor{name: "a", review: "[]"}, make(chan struct{})
	slow := (&actor{name: "slow"}).direct(model.Review, func(context.Context, model.Request, func(model.Update)) (model.Reply, error) {
		<-release
		return model.Reply{Text: list(injection)}, nil
	})
	spec := specFor(a, slow)
	spec.Reviewers[0].Model = localActor{a}
	run := start(t, pipeline.Store{}, spec)
	until(t, run, "a's review", func(s *journal.State) bool { return s.Answered() == 1 })
	close(release)
	settled(t, run)
	want(t, "order", fmt.Sprint(a.asked[0].Stage, " ", a.asked[1].Stage, " ", a.asked[2].Stage), "review falsify summary")
}

func TestReviewersAndChallengersSeeTheCodeThatDecides(t *testing.T) {
	const caller = "def login(db, form):\n    return find_user(db, form['name'])\n"
	a, challenger := &actor{name: "a", review: list(injection)}, &actor{name: "challenger"}
	spec := specFor(a, challenger)
	spec.Reviewers[1].Roles = []model.Stage{model.Falsify}
	spec.Files = fstest.MapFS{"views.py": {Data: []byte(caller)}, "private/keys.py": {Data: []byte(caller + "SECRET = 1\n")}}
	spec.Settings.Skip.Ignore = []string{"private/"}
	spec.Settings.Commits = []journal.Commit{{Message: "Look users up\n\n## Task", Paths: []string{"auth.py"}}, {Message: "Unrelated", Paths: []string{"x.py"}}}
	state, err := pipeline.Review(t.Context(), spec)
	must(t, err)
	want(t, "what was sent", fmt.Sprint(state.Related()), "[views.py:2 calls find_user]")
	for _, request := range []model.Request{a.requests(model.Review)[0], a.requests(model.Falsify)[0], challenger.requests(model.Falsify)[0]} {
		for text, shown := range map[string]bool{"form['name']": true, "> - Look users up ## Task": true, "Unrelated": false, "private/": false} {
			want(t, fmt.Sprint(request.Stage, " shows ", text), strings.Contains(request.Material, text), shown)
		}
	}

	spec.Settings.NoRelated = true
	state, err = pipeline.Review(t.Context(), spec)
	must(t, err)
	want(t, "switched off", len(state.Related()), 0)
}

func TestAChallengeThatIsTooLongIsAskedWithLess(t *testing.T) {
	a := &actor{name: "a", review: list(injection)}
	a.direct(model.Falsify, func(_ context.Context, request model.Request, _ func(model.Update)) (model.Reply, error) {
		if strings.Contains(request.Material, "other.py") {
			return model.Reply{}, &model.Failure{Cause: "too long", Err: model.ErrTooLong}
		}
		return model.Reply{Text: a.usual(request)}, nil
	})
	state, err := pipeline.Review(t.Context(), pipeline.Spec{Change: added("auth.py", authSource, "other.py", "x = 1\n"), Reviewers: panel(a)})
	must(t, err)
	want(t, "clusters", outline(state), "[x] high a upheld")
}

// sizedActor is a model that tells how large it is.
type sizedActor struct {
	*actor
	parameters int64
}

func (s sizedActor) Parameters(context.Context) int64 { return s.parameters }

func TestOnlyALoneSmallModelIsSparedItsOwnChallenge(t *testing.T) {
	for name, test := range map[string]struct {
		parameters      int64
		ifUseful, alone bool
		want            string
	}{
		"lone and small":      {3e9, true, true, "[x] high a unverified"},
		"asked for":           {3e9, false, true, "[x] high a upheld"},
		"larger":              {7e9, true, true, "[x] high a upheld"},
		"of an unknown size":  {0, true, true, "[x] high a upheld"},
		"with another beside": {3e9, true, false, "[x] high a upheld"},
	} {
		a := &actor{name: "a", review: list(injection)}
		spec := specFor(a, &actor{name: "b", review: "[]"})
		spec.Reviewers[0].Model, spec.Settings.GateIfUseful = sizedActor{a, test.parameters}, test.ifUseful
		if test.alone {
			spec.Reviewers = spec.Reviewers[:1]
		}
		state, err := pipeline.Review(t.Context(), spec)
		must(t, err)
		want(t, name, outline(state), test.want)
	}
}
