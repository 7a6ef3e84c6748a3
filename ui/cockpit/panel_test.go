package cockpit

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/moot/moot/pipeline"
	"github.com/moot/moot/pipeline/diff"
	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/model"
	"github.com/moot/moot/pipeline/publish"
)

// TestMain keeps the tests off the clipboard and the editor of whoever runs them.
func TestMain(m *testing.M) {
	for _, name := range []string{"TMUX", "DISPLAY", "WAYLAND_DISPLAY", "VISUAL"} {
		os.Unsetenv(name)
	}
	os.Setenv("SSH_CONNECTION", "test")
	os.Setenv("EDITOR", "true")
	m.Run()
}

const authSource = `import hashlib

def find(db, name):
    q = "SELECT * FROM users WHERE name='" + name + "'"
    return db.execute(q)

def cache_key(url):
    return hashlib.md5(url.encode()).hexdigest()

def expired(invite, now):
    return invite.expires > now
`

const auditSource = `def record(log, event):
    for attempt in range(3):
        log.append(event)
        if log.flush():
            return
`

var (
	injection = finding.Finding{File: "auth.py", Line: 4, Severity: finding.High, Lens: "security",
		Title: "SQL built by concatenation", Body: "The `name` reaches the SQL query unescaped, which allows SQL injection.",
		Suggestion: `    q = "SELECT * FROM users WHERE name=?"`}
	injectionAgain = finding.Finding{File: "auth.py", Line: 4, Severity: finding.Medium, Lens: "security",
		Title: "SQL injection in find", Body: "Concatenation puts an unescaped name into the SQL query."}
	duplicates = finding.Finding{File: "audit.py", Line: 3, Severity: finding.Medium, Lens: "bugs",
		Title: "Retry duplicates audit records", Body: "Each retry appends the event again."}
	weakHash = finding.Finding{File: "auth.py", Line: 8, Severity: finding.High, Lens: "security",
		Title: "MD5 is insecure", Body: "MD5 has known collisions."}
	untested = finding.Finding{File: "auth.py", Line: 11, Severity: finding.Low, Lens: "tests",
		Title: "No test for expiry", Body: "Nothing covers an expired invite."}
)

func reply(value any) (model.Reply, error) {
	text, err := json.Marshal(value)
	return model.Reply{Text: string(text), Usage: model.Usage{Input: 900, Output: 100}}, err
}

// says is a reviewer that reports the findings, refutes the one on MD5, doubts the one on retries, and doubts the one
// about tests or refutes it with code that is not there.
func says(name string, findings ...finding.Finding) model.Func {
	return func(_ context.Context, request model.Request, _ func(model.Update)) (model.Reply, error) {
		switch request.Stage {
		case model.Review:
			return reply(append([]finding.Finding{}, findings...))
		case model.Falsify:
			var verdicts []map[string]any
			for _, claim := range request.Claims {
				verdict := map[string]any{"id": claim.ID, "falsified": false, "confidence": 0.95, "rationale": "The code does just that."}
				switch {
				case claim.Title == weakHash.Title:
					verdict["falsified"], verdict["confidence"], verdict["rationale"] = true, 0.9, "It is only a cache key."
				case claim.Title == duplicates.Title && name == "qwen":
					verdict["falsified"], verdict["confidence"], verdict["rationale"] = true, 0.6, "The log may drop repeats."
				case claim.Title == untested.Title && name == "codex":
					verdict["falsified"], verdict["confidence"] = true, 0.3
				case claim.Title == untested.Title && name == "claude":
					verdict["falsified"], verdict["quote"] = true, "def test_expiry_that_is_not_there():"
				}
				verdicts = append(verdicts, verdict)
			}
			return reply(map[string]any{"verdicts": verdicts})
		case model.Summary:
			return reply(map[string]string{"tldr": "Adds invites, says " + name + ".", "files_changed": "auth.py, audit.py", "risk": "SQL.", "test_plan": "Invite someone."})
		case model.Vote:
			ranking := []string{request.Drafts[0].ID, request.Drafts[1].ID}
			if strings.Contains(request.Drafts[1].Text, "codex") || strings.Contains(request.Drafts[0].Text, "qwen") {
				ranking[0], ranking[1] = ranking[1], ranking[0]
			}
			return reply(map[string]any{"ranking": ranking})
		default:
			return model.Reply{Text: "Yes: the handler passes it as typed."}, nil
		}
	}
}

func fails(cause, remedy string) model.Func {
	return func(context.Context, model.Request, func(model.Update)) (model.Reply, error) {
		return model.Reply{}, &model.Failure{Cause: cause, Remedy: remedy}
	}
}

// stalls streams the updates at one stage, and then waits for release before it lets answers take over.
func stalls(stage model.Stage, release <-chan struct{}, answers model.Func, updates ...model.Update) model.Func {
	return func(ctx context.Context, request model.Request, progress func(model.Update)) (model.Reply, error) {
		if request.Stage == stage {
			for _, update := range updates {
				progress(update)
			}
			select {
			case <-release:
			case <-ctx.Done():
				return model.Reply{}, ctx.Err()
			}
		}
		return answers(ctx, request, progress)
	}
}

// scene is a review to open. Tests change what they are about.
type scene struct {
	pipeline.Spec
	store   pipeline.Store
	host    publish.Host
	again   func(context.Context, Dialog) (*Review, error)
	options Options
}

func newScene() *scene {
	return &scene{Spec: pipeline.Spec{
		ID:     "20300101-120000-test",
		Target: journal.Target{Kind: journal.Branch, Name: "invites", Title: "Add team invites", BaseRef: "main", BaseReason: "the default branch"},
		Change: &diff.Change{Files: []diff.File{diff.NewFile("audit.py", []byte(auditSource)), diff.NewFile("auth.py", []byte(authSource))}},
		Files:  fstest.MapFS{"audit.py": {Data: []byte(auditSource)}, "auth.py": {Data: []byte(authSource)}},
		Reviewers: []pipeline.Reviewer{
			pipeline.NewReviewer("claude", says("claude", injection, duplicates, weakHash)),
			pipeline.NewReviewer("codex", says("codex", injectionAgain, duplicates)),
			pipeline.NewReviewer("qwen", says("qwen", injection, weakHash, untested)),
		},
	}}
}

func (s *scene) start(t testing.TB) *Review {
	t.Helper()
	run, err := s.store.Start(context.Background(), s.Spec)
	must(t, err)
	t.Cleanup(func() { run.Close() })
	return &Review{Run: run, Host: s.host, Again: s.again}
}

// watch opens the cockpit on a run that may still be going.
func (s *scene) watch(t testing.TB, width, height int) *user {
	t.Helper()
	review := s.start(t)
	s.options.Open = func(context.Context, Dialog) (*Review, error) { return review, nil }
	u := launch(t, width, height, s.options)
	u.run = review.Run
	return u.until("the review to open", func() bool { return u.app.review != nil })
}

func (s *scene) open(t testing.TB, width, height int) *user {
	t.Helper()
	return s.watch(t, width, height).settle()
}

// cluster returns the cluster that holds a finding with that one's title.
func (u *user) cluster(f finding.Finding) journal.Cluster {
	u.t.Helper()
	for _, cluster := range u.state().Clusters {
		for _, member := range cluster.Members {
			if member.Title == f.Title {
				return cluster
			}
		}
	}
	u.t.Fatalf("no cluster holds %q", f.Title)
	return journal.Cluster{}
}
