package publish

import (
	"fmt"
	"strings"

	"github.com/moot/moot/pipeline/diff"
	"github.com/moot/moot/pipeline/falsify"
	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/journal"
)

// The fixed words of a finding's text, by which readFindings takes it apart again.
const (
	separator      = " · "
	placeLead      = "Where: "
	triggerLead    = "Trigger: "
	suggestionLead = "Suggested code"
	creditOpen     = "_moot" + separator
)

// findingText writes a cluster as Markdown. anchor is the range of its inline comment, or nil in the review's body.
func (b *builder) findingText(cluster journal.Cluster, anchor *diff.Span, limit int) string {
	var mark, place string
	if b.pull != nil {
		mark = findingMark(clipPlace(cluster.Finding))
	}
	exact := anchor != nil && *anchor == cluster.Span()
	if !exact {
		place = placeText(clipPlace(cluster.Finding))
	}
	suggestion := suggestionText(cluster, exact, limit)
	if cluster.Own() {
		return paragraphs(mark, place, within(limit, ownWords(cluster.Finding), contain), suggestion)
	}
	heading := "**" + severityName(cluster.Severity) + "**" + separator + DefuseLine(clip(cluster.Title, maxTitle))
	body := cluster.Body
	// The person's edit is the whole text that they want posted.
	if cluster.Standing == falsify.Confirmed && !cluster.Edited {
		body = paragraphs(body, triggerLead+cluster.Trigger)
	}
	return paragraphs(mark, heading, place, within(limit, body, Defuse), suggestion, credit(cluster))
}

// clipPlace bounds a path that a model made up.
func clipPlace(f finding.Finding) finding.Finding {
	const maxPath = 1000
	f.File = clip(f.File, maxPath)
	return f
}

// ownWords puts the person's comment together again: its first line became its title.
func ownWords(f finding.Finding) string {
	if strings.HasPrefix(f.Title, "```") {
		return f.Title + "\n" + f.Body
	}
	return paragraphs(f.Title, f.Body)
}

func severityName(severity finding.Severity) string {
	if severity.Rank() == 0 {
		return "Note"
	}
	return strings.ToUpper(string(severity[:1])) + string(severity[1:])
}

func placeText(f finding.Finding) string {
	if f.File == "" {
		return ""
	}
	place := placeLead + CodeSpan(f.Location())
	switch {
	case f.Place == finding.Missing:
		return place + ", a place that was not found in the code"
	case f.Old:
		return place + ", before the change"
	default:
		return place
	}
}

// suggestionText offers one-click replacement only where the click would do exactly what the reviewer meant.
func suggestionText(cluster journal.Cluster, exact bool, limit int) string {
	code := strings.TrimSuffix(strings.ReplaceAll(cluster.Suggestion, "\r\n", "\n"), "\n")
	if strings.TrimSpace(code) == "" || code == strings.TrimSuffix(cluster.Code, "\n") {
		return ""
	}
	if exact && !cluster.Old && length(code) <= limit && printable(code) == code {
		return CodeBlock("suggestion", code)
	}
	return paragraphs(suggestionLead+":", within(limit, code, func(code string) string { return CodeBlock("", code) }))
}

// credit says who found it and how it fared, so that a reader can weigh it.
func credit(cluster journal.Cluster) string {
	var facts []string
	if cluster.Lens != "" {
		facts = append(facts, DefuseLine(clip(cluster.Lens, maxName)))
	}
	facts = append(facts, "found by "+names(cluster.Reviewers))
	if cluster.Verdict == falsify.Refuted {
		facts = append(facts, "kept despite a refutation")
	} else {
		facts = append(facts, cluster.Label())
	}
	if cluster.Edited {
		facts = append(facts, "edited")
	}
	return fmt.Sprintf("%s%s_", creditOpen, strings.Join(facts, separator))
}

func names(reviewers []string) string {
	defused := make([]string, len(reviewers))
	for i, name := range reviewers {
		defused[i] = DefuseLine(clip(name, maxName))
	}
	return strings.Join(defused, ", ")
}
