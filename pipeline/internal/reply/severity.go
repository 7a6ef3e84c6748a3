package reply

import (
	"slices"
	"strings"
	"unicode"

	"github.com/moot/moot/pipeline/finding"
)

// severityWords are other names for the severities, without hyphens.
var severityWords = map[finding.Severity]string{
	finding.Critical: "crit blocker blocking fatal urgent showstopper highest p0 s0 s1 sev0 sev1 " +
		"严重 嚴重 致命 紧急 緊急 重大 심각 kritisch critique crítico crítica critico critica критический критично",
	finding.High: "major error severe serious important mustfix p1 s2 sev2 " +
		"高 高危 높음 hoch élevé élevée haute alto alta высокий высокая",
	finding.Medium: "med moderate warning warn normal shouldfix p2 s3 sev3 " +
		"中 中等 中危 一般 보통 mittel moyen moyenne medio media médio média средний средняя",
	finding.Low: "minor nonblocking lowest p3 s4 sev4 " +
		"低 低危 轻微 낮음 niedrig faible bajo baja baixo baixa низкий низкая",
	finding.Info: "informational information note nit nitpick trivial suggestion style hint none optional p4 sev5 提示 建议 情報",
}

var severityHyphens = strings.NewReplacer("non-block", "nonblock", "non block", "nonblock", "must-", "must", "must ", "must",
	"must_", "must", "should-", "should", "should ", "should", "should_", "should", "sev-", "sev", "sev ", "sev", "n't", " not")

// severity reads a severity as models write it. Of several, as in "medium to high", it takes the gravest, and one that
// is denied, as in "not critical", names none.
//
// Where it is not rated, no word stands for medium, and an unknown word for high: it may mean anything.
func severity(text string) (level finding.Severity, rated bool) {
	separator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	var named, implied []finding.Severity
	denying, deniedGrave := false, false
	words := strings.FieldsFunc(severityHyphens.Replace(strings.ToLower(text)), separator)
	for _, word := range words {
		level := severityOf(word)
		switch {
		case slices.Contains([]string{"not", "non", "no", "never", "hardly", "below", "neither", "nor"}, word):
			denying = true
		case level == "":
			denying = denying && slices.Contains([]string{"a", "very", "so", "too", "that", "really", "quite"}, word)
		case denying:
			denying, deniedGrave = false, deniedGrave || level.Rank() >= finding.High.Rank()
		case string(level) == word:
			named = append(named, level)
		default:
			implied = append(implied, level)
		}
	}
	switch {
	case len(named) > 0:
		return slices.MaxFunc(named, byRank), true
	case len(implied) > 0:
		return slices.MaxFunc(implied, byRank), true
	case deniedGrave || text == "":
		return finding.Medium, deniedGrave
	default:
		return finding.High, false
	}
}

func byRank(a, b finding.Severity) int { return a.Rank() - b.Rank() }

func severityOf(word string) finding.Severity {
	for _, level := range finding.Severities() {
		if string(level) == word || strings.Contains(" "+severityWords[level]+" ", " "+word+" ") {
			return level
		}
	}
	return ""
}
