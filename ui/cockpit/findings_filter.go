package cockpit

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/ui/internal/safe"
)

// facet is a side of a finding that the list can be narrowed by.
type facet int

const (
	bySeverity facet = iota
	byVerdict
	byState
	byLens
	byReviewer
	byFile
	facetCount
)

var facetNames = [facetCount]string{"Severity", "Verdict", "State", "Lens", "Reviewer", "File"}

// values returns what the cluster is, by this facet.
func (f facet) values(cluster *journal.Cluster) []string {
	switch f {
	case bySeverity:
		return []string{string(cluster.Severity)}
	case byVerdict:
		return slices.Compact([]string{string(cluster.Verdict), cluster.Label()})
	case byState:
		return states(cluster)
	case byLens:
		return lensesOf(cluster)
	case byReviewer:
		return cluster.Reviewers
	default:
		return []string{cluster.File}
	}
}

func states(cluster *journal.Cluster) []string {
	states := []string{"off"}
	if cluster.Selected {
		states[0] = "on"
	}
	if cluster.Dismissed {
		states = append(states, "dismissed")
	}
	if cluster.Posted {
		states = append(states, "posted")
	}
	return states
}

func lensesOf(cluster *journal.Cluster) []string {
	var lenses []string
	for _, member := range cluster.Members {
		if member.Lens != "" && !slices.Contains(lenses, member.Lens) {
			lenses = append(lenses, member.Lens)
		}
	}
	return lenses
}

// filter lets through the findings that hold every word of text, and have each facet's value where that is set.
type filter struct {
	text   string
	facets [facetCount]string
}

func (f filter) matcher() func(*journal.Cluster) bool {
	words := strings.Fields(strings.ToLower(f.text))
	return func(cluster *journal.Cluster) bool {
		for i, value := range f.facets {
			if value != "" && !slices.Contains(facet(i).values(cluster), value) {
				return false
			}
		}
		return len(words) == 0 || containsAll(searchable(cluster), words)
	}
}

func searchable(cluster *journal.Cluster) string {
	words := []string{cluster.Title, cluster.Body, cluster.Location(), string(cluster.Severity), string(cluster.Verdict), cluster.Label(), cluster.Trigger}
	for _, member := range cluster.Members {
		words = append(words, member.Title, member.Reviewer, member.Lens)
	}
	return strings.Join(words, " ")
}

func (f filter) String() string {
	terms := slices.DeleteFunc(f.facets[:], func(value string) bool { return value == "" })
	if f.text != "" {
		terms = append(terms, `"`+f.text+`"`)
	}
	if len(terms) == 0 {
		return ""
	}
	return "filter " + safe.Line(strings.Join(terms, ", "))
}

func (t *findingsTab) setFilter(f filter) {
	t.filter, t.cursor, t.opened = f, 0, false
	t.list("")
}

func (t *findingsTab) search() {
	before, anchor := t.filter, t.anchor
	p := t.app.newPrompt("Search the findings", before.text, func(string) error { return nil })
	p.changed = func(text string) { t.setFilter(filter{strings.TrimSpace(text), before.facets}) }
	p.cancelled = func() {
		t.anchor = anchor
		t.setFilter(before)
	}
	t.app.push(p)
}

// chooseFilter offers each value that some finding has. Choosing one that is set clears it.
func (t *findingsTab) chooseFilter() {
	var options []option
	if t.filter != (filter{}) {
		options = append(options, option{Choice{Label: "Clear the filter"}, func() { t.setFilter(filter{}) }})
	}
	for f := range facetCount {
		counts := map[string]int{}
		for i := range t.app.state.Clusters {
			for _, value := range f.values(&t.app.state.Clusters[i]) {
				counts[value]++
			}
		}
		for _, value := range slices.SortedFunc(maps.Keys(counts), gravestFirst) {
			next, box := t.filter, "[ ] "
			if next.facets[f] = value; next == t.filter {
				next.facets[f], box = "", "[x] "
			}
			options = append(options, option{Choice{facetNames[f], box + value, strconv.Itoa(counts[value])}, func() { t.setFilter(next) }})
		}
	}
	t.app.menu("Show only", options)
}

func gravestFirst(a, b string) int {
	return cmp.Or(finding.Severity(b).Rank()-finding.Severity(a).Rank(), cmp.Compare(a, b))
}
