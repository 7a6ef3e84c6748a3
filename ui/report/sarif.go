package report

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/moot/moot/pipeline/falsify"
	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/journal"
)

// These types are the part of SARIF 2.1.0 that moot writes.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		Invocations []sarifInvocation `json:"invocations"`
		Results     []sarifResult     `json:"results"`
	}
	sarifDriver struct {
		Name  string      `json:"name"`
		Rules []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID    string       `json:"id"`
		Short sarifMessage `json:"shortDescription"`
		Full  sarifMessage `json:"fullDescription,omitzero"`
	}
	sarifInvocation struct {
		Successful    bool                `json:"executionSuccessful"`
		Notifications []sarifNotification `json:"toolExecutionNotifications"`
	}
	sarifNotification struct {
		Level   string       `json:"level"`
		Message sarifMessage `json:"message"`
	}
	sarifResult struct {
		RuleID       string             `json:"ruleId"`
		Level        string             `json:"level"`
		Message      sarifMessage       `json:"message"`
		Locations    []sarifLocation    `json:"locations,omitempty"`
		Fingerprints map[string]string  `json:"partialFingerprints"`
		Suppressions []sarifSuppression `json:"suppressions"`
		Properties   sarifProperties    `json:"properties"`
	}
	sarifMessage struct {
		Text string `json:"text"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region sarifRegion `json:"region,omitzero"`
		} `json:"physicalLocation"`
	}
	sarifRegion struct {
		StartLine int `json:"startLine"`
		EndLine   int `json:"endLine"`
	}
	sarifSuppression struct {
		Kind          string `json:"kind"`
		Justification string `json:"justification"`
	}
	sarifProperties struct {
		Severity  finding.Severity `json:"severity"`
		Verdict   falsify.Verdict  `json:"verdict"`
		Standing  falsify.Standing `json:"standing,omitempty"`
		Reviewers []string         `json:"reviewers"`
	}
)

// newSARIF makes a rule of each lens and a result of each cluster. One that is switched off is suppressed.
func newSARIF(state *journal.State) sarifLog {
	run := sarifRun{Invocations: []sarifInvocation{invocation(state)}, Results: collect(state.Clusters, result)}
	rules := collect(state.Settings.Lenses, rule)
	for _, result := range run.Results {
		if !slices.ContainsFunc(rules, func(r sarifRule) bool { return r.ID == result.RuleID }) {
			rules = append(rules, rule(finding.Lens{Name: result.RuleID}))
		}
	}
	run.Tool.Driver = sarifDriver{Name: "moot", Rules: rules}
	return sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{run}}
}

func rule(lens finding.Lens) sarifRule {
	return sarifRule{ID: lens.Name, Short: message("Review finding: " + lens.Name), Full: message(lens.Prompt)}
}

func invocation(state *journal.State) sarifInvocation {
	made := sarifInvocation{Successful: state.Complete(), Notifications: []sarifNotification{}}
	notify := func(level, text string) {
		made.Notifications = append(made.Notifications, sarifNotification{level, message(text)})
	}
	for _, gap := range gaps(state) {
		notify("warning", gap)
	}
	for _, reviewer := range state.Reviewers {
		if reviewer.Failure != nil {
			notify("error", reviewer.Name+": "+reviewer.Failure.Error())
		}
		for _, warning := range reviewer.Warnings {
			notify("warning", reviewer.Name+": "+warning)
		}
	}
	for _, file := range omitted(state) {
		notify("note", file.Path+": "+omission(file))
	}
	return made
}

func result(cluster journal.Cluster) sarifResult {
	levels := [...]string{"note", "note", "note", "warning", "error", "error"}
	// The code outlasts a line number and a model's wording, so it tells an alert again after a push.
	identity := sha256.Sum256([]byte(cluster.File + "\x00" + cluster.Lens + "\x00" + cmp.Or(cluster.Code, cluster.Title)))
	made := sarifResult{
		RuleID:       cmp.Or(cluster.Lens, "general"),
		Level:        levels[cluster.Severity.Rank()],
		Message:      message(joinSome("\n\n", cluster.Title, cluster.Body)),
		Fingerprints: map[string]string{"moot/v1": fmt.Sprintf("%x", identity[:16])},
		Suppressions: []sarifSuppression{},
		Properties:   sarifProperties{cluster.Severity, cluster.Verdict, cluster.Standing, list(cluster.Reviewers)},
	}
	if cluster.File != "" {
		var place sarifLocation
		place.Physical.Artifact.URI = (&url.URL{Path: strings.TrimLeft(cluster.File, "/")}).String()
		// A region counts in the new file, which has neither a removed line nor one that a model made up.
		if span := cluster.Span(); span.First > 0 && !span.Old && cluster.Place != finding.Missing {
			place.Physical.Region = sarifRegion{span.First, span.Last}
		}
		made.Locations = []sarifLocation{place}
	}
	if !cluster.Selected {
		why := string(cluster.Verdict) + ", " + strings.Join(remarks(cluster), ", ")
		made.Suppressions = append(made.Suppressions, sarifSuppression{"external", why})
	}
	return made
}

// message parts "[text](url)", which even SARIF's plain text would show as a link.
func message(text string) sarifMessage {
	return sarifMessage{strings.ReplaceAll(text, "](", "] (")}
}
