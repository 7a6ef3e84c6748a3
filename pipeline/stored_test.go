package pipeline_test

import (
	"os"
	"strings"
	"testing"

	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/publish"
)

// These runs were stored by the first release. They are never regenerated: a build that cannot open them needs a
// migration.
func TestRunsOfFormat1StillOpen(t *testing.T) {
	store := diskStore(t)
	must(t, os.CopyFS(store.Runs, os.DirFS("../testdata/runs/format-1")))

	run := reopen(t, store, "20261225-181102-fv4z")
	state := run.State()
	want(t, "clusters", outline(state), "[x] high a+b upheld; [x] high a upheld; [ ] medium c upheld; [x] info you unverified; [ ] medium b refuted")
	want(t, "damaged lines", len(state.Damaged), 0)
	want(t, "settled", state.Settled, true)
	want(t, "pull request", state.Target.Pull.String(), "acme/widgets#123")
	want(t, "edit", state.Clusters[0].Title, "SQL injection in find_user by name")
	want(t, "answer", state.Clusters[0].Questions[0].Call.Outcome.Reply.Text, "Any caller can.")
	want(t, "posted", state.Clusters[1].Posted, true)
	want(t, "dismissal", state.Clusters[2].Reason, "logged on purpose")
	want(t, "threshold", state.Settings.Gate.Threshold, 0.75)
	want(t, "reviewed mark", state.Files[0].Reviewed, true)
	want(t, "vote", state.Summary.Vote.Winner, "c")
	want(t, "publication", state.Publications[0].Step, journal.Published)
	want(t, "code", run.Change().File("app/pages.py").Excerpt(state.Clusters[4].Span(), 0)[0].Text, `    key = hashlib.md5(f"{name}:{locale}".encode()).hexdigest()`)
	want(t, "whole file", strings.HasPrefix(run.Change().File("app/invites.py").Content, `"""Invitations to join a team."""`), true)
	request, err := run.Request(state.Reviewers[0].Calls[0].Call)
	must(t, err)
	want(t, "prompt", strings.Contains(request.Material, "def find_user"), true)

	want(t, "hash", publish.Build(state, run.Change()).Hash, "a64fd0d8a7df0ce3f262f04e6f7ce118e19fd718a6202dd3a126e32dc14b750a")

	second := reopen(t, store, "20261225-181123-53qa")
	next := second.State()
	want(t, "its hash", publish.Build(next, second.Change()).Hash, "80076d8eb81e7c0bce9b8eddcb71dd929836a42e2204b961a97ff4f251e1cf34")
	want(t, "inherited clusters", outline(next), "[x] high a+b upheld; [ ] medium c upheld; [x] info you unverified")
	want(t, "standing", next.Earlier.Findings[1].Standing, journal.Resolved)

	third := again(t, second, second.Change(), true, &actor{name: "a", review: "[]"}).State()
	want(t, "what a run of today inherits", outline(third), outline(next))
}

func TestRunsJudgedFindingByFindingStillOpen(t *testing.T) {
	store := diskStore(t)
	must(t, os.CopyFS(store.Runs, os.DirFS("../testdata/runs/format-1-rules-1")))
	for id, stored := range map[string]struct{ clusters, hash string }{
		"one1": {"[x] critical a+b confirmed; [ ] medium a unproven; [ ] critical b refuted", "4ce4bcb454ed2d0b393121004bec7704d5efcf4060bb19eec025b5b481bd1db7"},
		"two2": {"[x] critical a+b confirmed; [ ] medium a unproven", "d8b6fdaabaf92cd4730a996c6ae35264aa4e3d4ffcbdfca46fb704d2b784df7a"},
	} {
		run := reopen(t, store, id)
		want(t, "clusters", standings(run.State()), stored.clusters)
		want(t, "the edit", run.State().Clusters[0].Title, "Bind the name")
		want(t, "hash", publish.Build(run.State(), run.Change()).Hash, stored.hash)
	}
}
