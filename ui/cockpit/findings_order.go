package cockpit

import (
	"cmp"
	"slices"

	"github.com/moot/moot/pipeline/falsify"
	"github.com/moot/moot/pipeline/journal"
)

type order int

const (
	bestFirst order = iota
	severityOrder
	agreementOrder
	verdictOrder
	fileOrder
)

var orderNames = [...]string{"rank", "severity", "agreement", "verdict", "file"}

func (o order) note() string {
	if o == bestFirst {
		return ""
	}
	return "by " + orderNames[o]
}

func (o order) compare(a, b *journal.Cluster) int {
	switch o {
	case severityOrder:
		return b.Severity.Rank() - a.Severity.Rank()
	case agreementOrder:
		return len(b.Reviewers) - len(a.Reviewers)
	case verdictOrder:
		labels := []string{string(falsify.Confirmed), string(falsify.Upheld), string(falsify.Unproven), string(falsify.Contested), string(falsify.Unverified)}
		return slices.Index(labels, a.Label()) - slices.Index(labels, b.Label())
	case fileOrder:
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line)
	default:
		return 0
	}
}

func (t *findingsTab) chooseOrder() {
	var options []option
	for i, name := range orderNames {
		options = append(options, option{Choice{Label: name}, func() {
			t.order = order(i)
			t.refresh()
		}})
	}
	t.app.menu("Sort by", options).move(int(t.order))
}
