package journal

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/moot/moot/pipeline/falsify"
	"github.com/moot/moot/pipeline/finding"
)

// The score is a weighted mean of severities' ceilings: from the gravest down, each cluster takes a share of the weight
// that is left. So no number of minor findings adds up to a grave one. The share falls with less agreement and with a
// weaker verdict.
var (
	riskCeiling  = map[finding.Severity]float64{finding.Critical: 100, finding.High: 74, finding.Medium: 49, finding.Low: 24}
	verdictShare = map[falsify.Verdict]float64{falsify.Upheld: 1, falsify.Unverified: 0.8, falsify.Contested: 0.6, falsify.Refuted: 0.6}
)

const (
	fullShare = 0.85 // of a cluster that everyone reported and upheld
	loneShare = 0.6  // what is left of it as agreement falls to nothing
)

const unknownRisk = "unknown"

// unprovenShare is left of a cluster that the challengers let stand, but say that they could not confirm.
const unprovenShare = 0.8

func share(c Cluster) float64 {
	if c.Own() {
		return fullShare
	}
	agreement := float64(len(c.Reviewers)) / float64(c.Panel)
	weight := fullShare * (loneShare + (1-loneShare)*agreement) * verdictShare[c.Verdict]
	if c.Label() == string(falsify.Unproven) {
		weight *= unprovenShare
	}
	return weight
}

func (s *State) assessRisk() Risk {
	if s.Settings.NoReview || !s.Rules.JudgesFindings() && s.nothingRead() {
		return Risk{Level: unknownRisk}
	}
	// The person's word overrides the gate's, either way.
	surviving := slices.DeleteFunc(slices.Clone(s.Clusters), func(c Cluster) bool {
		return !c.Selected && (c.Decided || c.OffBecause == OffRefuted || c.OffBecause == OffNoSuchFile)
	})
	slices.SortStableFunc(surviving, func(a, b Cluster) int {
		return cmp.Or(cmp.Compare(b.Severity.Rank(), a.Severity.Rank()), cmp.Compare(share(b), share(a)))
	})

	// The running total is what is rounded, so that the points add up.
	var risk Risk
	score, left, panel := 0.0, 1.0, s.Panel()
	for _, cluster := range surviving {
		score += left * share(cluster) * riskCeiling[cluster.Severity]
		left *= 1 - share(cluster)
		points := int(math.Round(score)) - risk.Score
		if points == 0 {
			continue
		}
		why := fmt.Sprintf("%s, %d of %d agree, %s", cluster.Severity, len(cluster.Reviewers), cluster.Panel, cluster.Label())
		if cluster.Panel < panel {
			why = fmt.Sprintf("%s, %d of %d who weighed it, %s", cluster.Severity, len(cluster.Reviewers), cluster.Panel, cluster.Label())
		}
		if cluster.Own() {
			why = fmt.Sprintf("%s, your comment", cluster.Severity)
		}
		risk.Score += points
		risk.Factors = append(risk.Factors, RiskFactor{Cluster: cluster.ID, Title: cluster.Title, Points: points, Why: why})
	}
	risk.Level = [...]string{"low", "medium", "high", "critical", "critical"}[risk.Score/25]
	if risk.Score == 0 {
		risk.Level = "none"
	}
	if s.Rules.JudgesFindings() && len(s.Unread()) > 0 {
		risk.Level = unknownRisk
	}
	return risk
}
