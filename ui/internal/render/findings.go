package render

import (
	"fmt"

	"github.com/moot/moot/pipeline/falsify"
	"github.com/moot/moot/pipeline/journal"
)

// GraveOff counts, for a headline, the high and critical findings that moot has switched off. It is empty for none.
func GraveOff(state *journal.State) string {
	if n := state.GraveOff(); n > 0 {
		return fmt.Sprint(n, " grave off")
	}
	return ""
}

// Label is the word for how a cluster fared, in its colour. Unproven has that of a finding which nobody has checked.
func (l *Look) Label(cluster *journal.Cluster) string {
	label := cluster.Label()
	if label == string(falsify.Unproven) {
		return l.Verdict(falsify.Unverified).Render(label)
	}
	return l.Verdict(cluster.Verdict).Render(label)
}

// WhyNoGate says why a run's findings are not challenged.
func WhyNoGate(settings journal.Settings) string {
	if settings.GateIfUseful {
		return "a lone small model only upholds itself; add a reviewer, or ask with --falsify"
	}
	return "no finding is checked"
}

// RiskWords is a risk's score and level, or as much as is known of them.
func RiskWords(risk journal.Risk) string {
	if risk.Level == "unknown" && risk.Score > 0 {
		return fmt.Sprint("unknown, at least ", risk.Score)
	}
	if risk.Level == "unknown" {
		return risk.Level
	}
	return fmt.Sprintf("%d %s", risk.Score, risk.Level)
}
