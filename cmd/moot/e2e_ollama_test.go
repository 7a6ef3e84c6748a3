//go:build e2e

package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/moot/moot/pipeline"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/model"
)

// realRepository runs the built moot with one reviewer, on MOOT_E2E_REPO or else on moot's own repository.
type realRepository struct {
	*testing.T
	moot, work, repo string
	env              []string
}

func newRealRepository(t *testing.T, reviewer string) *realRepository {
	o := &realRepository{T: t, moot: os.Getenv("MOOT_E2E_BIN"), work: t.TempDir(), repo: cmp.Or(os.Getenv("MOOT_E2E_REPO"), filepath.Join("..", ".."))}
	if o.moot == "" {
		t.Skip("MOOT_E2E_BIN does not name a built moot; use make e2e")
	}
	o.env = append(cleanEnv(t, o.work), "TERM=xterm-256color", "LANG=C.UTF-8")
	must(t, os.WriteFile(filepath.Join(o.work, "moot.yaml"), []byte("clis: ["+reviewer+"]\n"), 0o600))
	return o
}

func (o *realRepository) store() pipeline.Store {
	return pipeline.Store{Runs: filepath.Join(o.work, ".home/.local/state/moot/runs")}
}

func (o *realRepository) run(program string, args ...string) string {
	o.Helper()
	cmd := exec.Command(program, args...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stderr = o.repo, o.env, &stderr
	out, err := cmd.Output()
	if err != nil {
		o.Fatalf("%s %v: %v\n%s", program, args, err, &stderr)
	}
	return string(out)
}

// smallCommit is MOOT_E2E_COMMIT, or else the newest commit that adds 5 to 30 lines of code in all.
func (o *realRepository) smallCommit() string {
	if commit := os.Getenv("MOOT_E2E_COMMIT"); commit != "" {
		return commit
	}
	var commit string
	for line := range strings.Lines(o.run("git", "log", "--no-merges", "--min-parents=1", "--format=%H", "--shortstat", "--full-diff", "-200", "--", "*.go", "*.py")) {
		var files, added int
		if _, err := fmt.Sscanf(strings.Replace(line, "files", "file", 1), " %d file changed, %d", &files, &added); err != nil {
			commit = cmp.Or(strings.TrimSpace(line), commit)
		} else if files <= 2 && added >= 5 && added <= 30 {
			return commit
		}
	}
	o.Fatal("found no small commit; set MOOT_E2E_COMMIT")
	return ""
}

func TestARealModelReviewsARealCommitInTheCockpit(t *testing.T) {
	name := os.Getenv("MOOT_E2E_OLLAMA_MODEL")
	if name == "" {
		t.Skip("no Ollama is being served; use make e2e")
	}
	o := newRealRepository(t, fmt.Sprintf("{name: local, provider: ollama, model: %q, url: %q, context_tokens: 4096}", name, os.Getenv("OLLAMA_HOST")))
	commit := o.smallCommit()
	tmux := func(args ...string) string {
		return o.run("tmux", append([]string{"-S", filepath.Join(o.work, "tmux")}, args...)...)
	}
	tmux("new-session", "-d", "-x", "120", "-y", "40", o.moot, "--config", filepath.Join(o.work, "moot.yaml"), "--falsify", commit+"^.."+commit)
	defer tmux("kill-server")

	var state *journal.State
	// Screens are told apart by their words, so that a ticking clock does not pass for a stream.
	screens := map[string]bool{}
	for limit := time.Now().Add(45 * time.Minute); state == nil || !state.Settled; time.Sleep(200 * time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatalf("the run never ended:\n%s", tmux("capture-pane", "-p"))
		}
		screens[strings.Map(lettersOnly, tmux("capture-pane", "-p"))] = true
		for stored, err := range o.store().All() {
			must(t, err)
			state = stored
		}
	}
	t.Logf("%d different screens, the last:\n%s\n%s", len(screens), tmux("capture-pane", "-p"), o.run(o.moot, "inspect"))
	if len(screens) < 10 {
		t.Errorf("the pane did not stream")
	}
	checkTruthful(t, state)

	var stored struct{ Head string }
	must(t, json.Unmarshal([]byte(o.run(o.moot, "inspect", "--json")), &stored))
	if !strings.HasPrefix(stored.Head, commit) {
		t.Errorf("the stored run is of %s, not %s", stored.Head, commit)
	}
}

func lettersOnly(r rune) rune {
	if 'a' <= r && r <= 'z' {
		return r
	}
	return -1
}

// checkTruthful asks nothing of the model's judgement, only that moot reports what it did.
func checkTruthful(t *testing.T, state *journal.State) {
	reviewer := state.Reviewers[0]
	if reviewer.Usage.Output == 0 || reviewer.Usage.Estimated {
		t.Errorf("the server's own token counts are missing: %+v, %v", reviewer.Usage, reviewer.Failure)
	}
	if reviewer.Status == journal.Failed && !state.AllFailed() {
		t.Error("a failed review looks clean")
	}
	if _, challenges := reviewer.Progress(model.Falsify); len(state.Clusters) > 0 && challenges == 0 {
		t.Error("the gate did not run")
	}
	if len(state.Clusters) == 0 {
		t.Log("the model reported nothing, so the gate had nothing to do; try another MOOT_E2E_COMMIT")
	}
}
