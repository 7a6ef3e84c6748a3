package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/journal"
)

// everyReviewer is the value of --require-reviewers all.
const everyReviewer = -1

// policy is what a review must come to for the exit status to be 0.
type policy struct {
	failOn finding.Severity
	// reviewers is how many must have read the whole change.
	reviewers int
}

func (p *policy) bind(flags *pflag.FlagSet) {
	flags.Func("fail-on", "exit with 1 if a selected finding has `SEVERITY` or worse, and with 2 if a file went unread", func(text string) (err error) {
		p.failOn, err = finding.ParseSeverity(text)
		return err
	})
	flags.Func("require-reviewers", "exit with 2 unless `N` reviewers, or all, have read the whole change", func(text string) (err error) {
		if strings.EqualFold(text, "all") {
			p.reviewers = everyReviewer
		} else if p.reviewers, err = strconv.Atoi(text); err != nil || p.reviewers < 1 {
			return errors.New("expected a number from 1 up, or all")
		}
		return nil
	})
}

// verdict is the error, if any, that a review stands for. A finding outranks a gap, since it is sure.
func (p policy) verdict(state *journal.State) error {
	if reaching := state.Reaching(p.failOn); p.failOn != "" && len(reaching) > 0 {
		if !slices.ContainsFunc(reaching, func(c journal.Cluster) bool { return c.Severity.Rank() >= p.failOn.Rank() }) {
			return fmt.Errorf("a selected finding has no known severity, so it may reach %w %s", errFindings, p.failOn)
		}
		return fmt.Errorf("a selected finding reaches %w %s", errFindings, p.failOn)
	}
	retry := "`moot resume --retry " + state.ID + "` asks again"
	whole, short := state.Finished()
	switch {
	case state.AllFailed():
		return errors.New("every reviewer failed; `moot doctor` checks them, and " + retry)
	case p.failOn == "" && p.reviewers == 0:
		return nil
	case !state.Complete():
		return incompleteError(state, retry)
	case p.reviewers > len(whole)+len(short):
		return fmt.Errorf("--require-reviewers is %d, but only %d reviewed; add reviewers, or lower it", p.reviewers, len(whole)+len(short))
	case p.reviewers > len(whole), p.reviewers == everyReviewer && len(short) > 0:
		return fmt.Errorf("--require-reviewers is not met: %s did not read the whole change; %s", strings.Join(short, ", "), retry)
	default:
		return nil
	}
}

func incompleteError(state *journal.State, retry string) error {
	unread := state.Unread()
	if !state.Settled || len(unread) == 0 {
		return errors.New("the review has not finished; `moot resume " + state.ID + "` carries on")
	}
	what := unread[0].Path
	if len(unread) > 1 {
		what += fmt.Sprintf(" and %d more", len(unread)-1)
	}
	if unread[0].Skipped != "" {
		return fmt.Errorf("the review is incomplete: nobody read %s, which is too large; list it under `ignore` if it needs no review", what)
	}
	return fmt.Errorf("the review is incomplete: nobody read all of %s; %s", what, retry)
}
