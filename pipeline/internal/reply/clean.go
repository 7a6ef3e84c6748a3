package reply

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// An empty list is a clean review only if nothing else in the reply says otherwise. Words that are wrongly suspected
// cost one request for the bare JSON; words that are wrongly trusted hide a bug.

// clean reports whether an empty list of findings is given as the answer. A bare one amid prose is only an example.
func (a answer) clean() bool {
	text := a.String()
	return slices.ContainsFunc(a.pieces, func(p piece) bool {
		return p.clean() && (p.json.is(object) || p.fenced || strings.HasPrefix(text, p.text) || strings.HasSuffix(text, p.text))
	})
}

// clean reports whether the piece is an empty list of findings, and not one mentioned within a line.
func (p piece) clean() bool {
	if p.json == nil || p.code || p.json.failure() != "" {
		return false
	}
	if p.json.is(list) {
		return len(p.json.items) == 0 && p.json.closed && p.opensLine && p.endsLine
	}
	empty := func(v *value) bool { return v.is(list) && v.closed && len(v.items) == 0 && v.named(findingLists) }
	return (p.opensLine || p.endsLine) && p.json.find(empty) != nil
}

// failure returns what an object, or one that it wraps, says went wrong with the call. It is empty if nothing did.
func (v *value) failure() string {
	if !v.is(object) || isFinding(v, false) {
		return ""
	}
	for _, member := range v.items {
		if member.signalsFailure() {
			return shorten(oneLine(joinFilled(": ", member.key+" "+member.phrase(), v.get("message", "detail", "reason").scalar())), 120)
		}
		if inner := member.failure(); inner != "" && !member.named(reasoningKeys) {
			return inner
		}
	}
	return ""
}

func (v *value) signalsFailure() bool {
	said := plainName(v.scalar())
	no := slices.Contains([]string{"false", "no", "0", "none"}, said)
	switch v.name {
	case "error", "errors", "err", "exception", "errormessage", "errorcode", "iserror", "haserror", "failed", "failure",
		"timeout", "timedout", "truncated", "incomplete", "refusal":
		_, notNumber := strconv.Atoi(said)
		isSetting := v.name == "timeout" && notNumber == nil
		return v.prose() != "" && !no && !isSetting
	case "success", "succeeded", "successful", "ok", "complete", "completed", "done", "reviewed":
		return no
	case "status", "state", "level", "result", "outcome", "type", "subtype", "code", "statuscode", "httpstatus", "finishreason", "stopreason",
		"verdict", "decision":
		if number, err := strconv.Atoi(said); err == nil {
			return number >= 400 && number < 600
		}
		return len(said) < 40 && patterns().failedStatus.MatchString(said)
	case "exitcode", "returncode":
		return said != "" && !no
	default:
		return false
	}
}

func (a answer) failure() string {
	for _, p := range a.pieces {
		if said := p.json.failure(); said != "" && !p.code {
			return said
		}
	}
	return ""
}

// contradiction returns why the words beside an empty list keep it from being a clean review, or nil.
func (a answer) contradiction() error {
	var prose strings.Builder
	var notices, summaries []string
	for _, p := range a.pieces {
		if p.json == nil {
			prose.WriteString(p.text)
			continue
		}
		prose.WriteString("\n")
		for _, v := range p.json.find(func(v *value) bool { return v.is(quoted) || v.named(reasoningKeys) }) {
			if v.named(noticeKeys) {
				notices = append(notices, v.text)
			} else if v.named(summaryKeys) {
				summaries = append(summaries, sentences(v.text)...)
			}
		}
	}
	for _, text := range append(notices, withoutFences(prose.String())) {
		said := sentences(text)
		// An all-clear vouches for what comes before it, which is mostly an account of the change.
		vouched := 0
		for i, sentence := range said {
			if isAllClear(sentence) {
				vouched = i
			}
		}
		for i, sentence := range said {
			if err := objection(sentence, i < vouched || isChatter(sentence)); err != nil {
				return err
			}
		}
	}
	for _, sentence := range summaries {
		if err := objection(sentence, true); err != nil && !patterns().describesFix.MatchString(sentence) {
			return err
		}
	}
	return nil
}

// objection returns what speaks against one sentence. One that is not expected must itself be an all-clear.
func objection(sentence string, expected bool) error {
	var problem string
	switch p := patterns(); {
	case p.trouble.MatchString(p.nothingFound.ReplaceAllString(sentence, "")):
		problem = "the reply says that the review failed"
	case isAllClear(sentence):
		return nil
	case p.defect.MatchString(sentence):
		problem = "the reply tells of a problem, but lists no finding"
	case !expected:
		problem = "the reply has prose that its empty list may leave out"
	default:
		return nil
	}
	return fmt.Errorf("%s: %q", problem, shorten(oneLine(sentence), 120))
}

// Under noticeKeys a wrapper tells how the call went, and under summaryKeys a model tells of the change.
var (
	noticeKeys  = []string{"message", "msg", "detail", "details", "reason", "warning"}
	summaryKeys = []string{"summary", "note", "notes", "comment", "review", "overview", "conclusion"}
)

// reasoningKeys hold what a model thinks before it decides, in which it may raise a doubt and drop it.
var reasoningKeys = []string{"analysis", "reasoning", "thinking", "thoughts"}

func sentences(text string) []string {
	hasNoWord := func(sentence string) bool { return !strings.ContainsFunc(sentence, unicode.IsLetter) }
	marked := strings.NewReplacer(". ", ".\n", "! ", "!\n", "’", "'").Replace(text)
	return slices.DeleteFunc(strings.Split(marked, "\n"), hasNoWord)
}

func isAllClear(sentence string) bool {
	p := patterns()
	return (p.nothingFound.MatchString(sentence) || p.approval.MatchString(sentence)) && !p.exception.MatchString(sentence)
}

// isChatter tells a heading or a line of progress. It is a short list, since a few words can tell of any failure.
func isChatter(sentence string) bool { return patterns().progress.MatchString(sentence) }

type wordPatterns struct {
	failedStatus, trouble, defect, nothingFound, approval, exception, describesFix, progress *regexp.Regexp
}

var patterns = sync.OnceValue(func() wordPatterns {
	words := func(alternatives ...string) *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(` + strings.Join(alternatives, "|") + `)`)
	}
	const (
		cannot   = `(could ?n[o']t|can ?n[o']t|can't|did ?n[o']t|was ?n[o']t able to|unable to|not able to|failed to)`
		problems = `(finding|issue|problem|bug|defect|concern|regression|vulnerabilit|error|flaw)\w*`
	)
	return wordPatterns{
		failedStatus: regexp.MustCompile(`^(error|fail|timeout|timedout|abort|cancel|incomplete|partial|skipped|refus|denied|blocked|` +
			`unauthori|unavailable|overloaded|ratelimit|quota|length|maxtokens|contentfilter|reject|requestchanges|changesrequested)`),
		trouble: words(
			cannot+` (\w+ )?(read|access|open|see|review|load|parse|process|analy[sz]e|fetch|get|receive|complete|finish|connect|reach|help|assist|comply)\b`,
			`(could not|couldn't|cannot|can't) be (read|reviewed|parsed|loaded|opened|processed|completed)`,
			`no (diff|code|changes?|patch|input|files?|material)( (was|were|is|are))? (provided|given|attached|found|received|supplied|available)`,
			`(diff|patch|input|prompt|material|file) (is|was|seems|appears)( to be)? (empty|missing|truncated|too (long|large|big)|unreadable)`,
			`rate.?limit(ed| exceeded| reached| hit)`, `too many requests`, `quota (exceeded|exhausted|reached)`, `(usage|token|context) limit`,
			`timed out`, `overloaded\W*$`, `unauthori[sz]ed\W*$`, `not logged in`, `invalid api.key`, `connection (refused|reset)`,
			`(service|server|model) (is )?(unavailable|error|not found)`, `an error occurred`, `(review|request|call) (failed|skipped|aborted)`,
			`try again`, `sorry\b`, `traceback\b`, `command not found`, `(error|fatal|exception):`,
			`(failed|denied|incomplete|aborted)\W*$`, `\d+ (out )?of \d+ files`),
		defect: words(
			`lines? \d`, `\w+\.\w{1,5}:\d`, `(critical|high|medium|low)(:|\]|\*|.severity)`, `bugs?\b`, `vulnerab`, `inject`, `exploit`,
			`crash`, `panics?\b`, `leak`, `race condition`, `deadlock`, `overflow`, `off.by.one`, `unsafe`, `insecure`, `incorrect`,
			`wrong`, `broken`, `breaks\b`, `unescaped`, `unsanit`, `should (be|use|not)`, `must (be|use|not)`,
			`found (\d*[1-9]\d*|an?|one|two|three|several|some) (\w+ )?`+problems),
		nothingFound: words(
			`(no|zero|0|without( any)?) ([\w-]+,? ){0,4}`+problems, cannot+` (find|see|spot|identify) any`, `(do|does) ?n[o']t (see|find|introduce|have) any`,
			`nothing (to (report|flag|fix)|wrong|of (note|concern)|stands out|stood out|found)`, `found (nothing|none)`),
		approval: words(`(looks?|seems?|is|are|appears?( to be)?|all) (good|fine|correct|clean|safe|sound|ok(ay)?|clear)\b`, `lgtm\b`),
		exception: words(`but\b`, `however\b`, `except\b`, `(apart|aside) from`, `other than`, `besides\b`, `though\b`, `although\b`,
			`otherwise\b`, `no (other|further|more|additional)\b`),
		describesFix: regexp.MustCompile(`(?i)^\W*(no\b|(this (change |commit |PR )?|it )?(fix|prevent|avoid|resolve|guard|handle|add))`),
		progress: regexp.MustCompile(`(?i)^\s*#+ [\w ]{1,30}$|^\W*(done|ok|success|(review )?(complete|completed|finished)|findings|results?|review|answer|output|json)\W*$|` +
			`^\W*(I('ll| will| am going to|'ve| have)? (\w+ly )?(review|read|look|check|follow|examin|analy[sz]|go|went|start)|let me|let's|here('s| is| are))[^,;]*$|` +
			`^\W*(review|read|check|analy[sz]|scann|load|runn|us|start|think|process)(ing|ed)\b( \S+){0,4}\s*$`),
	}
})
