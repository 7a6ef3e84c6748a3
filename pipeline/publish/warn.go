package publish

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/moot/moot/pipeline/journal"
)

// warn adds what the person should know before approving.
func (b *builder) warn() {
	payload := &b.payload
	if payload.Empty() {
		return
	}
	b.flagSecrets("The body", payload.Body)
	for _, comment := range payload.Comments {
		b.flagSecrets("The comment on "+comment.Location(), comment.Body)
	}
	b.flagSecrets("The description", payload.Description)

	working := func(r journal.ReviewerState) bool { return r.Status == journal.Queued || r.Status == journal.Running }
	switch {
	case b.state.AllFailed():
		b.warnf("Every reviewer failed, so this review says nothing about the change.")
	case slices.ContainsFunc(b.state.Reviewers, working):
		b.warnf("Some reviewers have not finished. What they add will change the payload and its hash.")
	case len(b.state.Unread()) > 0:
		b.warnf("The review is incomplete: nobody read all of %s.", plural(len(b.state.Unread()), "file"))
	}
}

type secretPattern struct {
	name    string
	pattern *regexp.Regexp
	// hints are lower-case texts of which a match holds one. They spare most texts the search.
	hints []string
}

var secretPatterns = sync.OnceValue(func() []secretPattern {
	pattern := func(name, expression string, hints ...string) secretPattern {
		return secretPattern{name, regexp.MustCompile(expression), hints}
	}
	return []secretPattern{
		pattern("a private key", `-----BEGIN [A-Z ]*PRIVATE KEY`, "private key"),
		pattern("a GitHub token", `\b(gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,})`, "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
		pattern("an AWS access key", `\b(AKIA|ASIA)[A-Z0-9]{16}\b`, "akia", "asia"),
		pattern("an API key", `\b(sk-[\w-]{20,}|[sr]k_(live|test)_\w{16,}|AIza[\w-]{30,})`, "sk-", "k_live_", "k_test_", "aiza"),
		pattern("an access token", `\b(xox[abprs]-[\w-]{10,}|glpat-[\w-]{20,}|(npm|hf)_[A-Za-z0-9]{30,})`, "xox", "glpat-", "npm_", "hf_"),
		pattern("a Slack webhook", `hooks\.slack\.com/services/\w+/\w+/\w+`, "hooks.slack"),
		pattern("a signed token", `\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}`, "eyj"),
		pattern("a bearer token", `(?i)\bbearer [\w.~+/-]*\d[\w.~+/-]{16,}`, "bearer "),
		pattern("a password in a URL", `://[^\s/:@]+:[^\s/@$<{*]{4,}@`, "://"),
		pattern("a password or key", `(?i)(passw(or)?d|secret|token|api[_-]?key)\w*["']?\s*(:=|=>|[:=])\s*(["'][^\s"'$<{]{8,}["']|[\w+/-]*\d[\w+/-]{15,})`,
			"passw", "secret", "token", "key"),
	}
})

// flagSecrets names the kind and the first characters of a likely secret, since a warning may end up in a log.
func (b *builder) flagSecrets(where, text string) {
	const shown = 6
	lower := strings.ToLower(text)
	for _, secret := range secretPatterns() {
		if !slices.ContainsFunc(secret.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			continue
		}
		if match := secret.pattern.FindString(text); match != "" {
			b.warnf("%s may hold a secret: %s (%s). Edit it out before approving.", where, secret.name, clip(match, shown))
		}
	}
}
