package main

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/summary"
)

// request is a review as the flags, or an agent, ask for it. What it leaves out, the configuration decides.
type request struct {
	// id is the run's, where the caller needs it beforehand.
	id string

	args                []string
	base, pr, diffFile  string
	staged, uncommitted bool
	incremental, fresh  bool

	panelRequest

	focus        string
	contextFiles []string
	context      []journal.Document
	lenses       []string
	deep         bool
	noRelated    bool
	falsify      *bool
	noFalsify    bool
	threshold    *float64
	mode         summary.Mode
	noSummary    bool
	summaryOnly  bool
	walkthrough  bool
	noCache      bool
	budget       *int
}

// panelRequest chooses the reviewers.
type panelRequest struct {
	clis      []string
	reviewers []string
	listCLIs  bool
}

func (r *request) bind(flags *pflag.FlagSet) {
	flags.SortFlags = false
	flags.StringVar(&r.base, "base", "", "compare with `REF`, not with the base that moot finds")
	flags.StringVar(&r.pr, "pr", "", "review the pull request `REF`: N, owner/repo#N or a URL")
	flags.BoolVar(&r.staged, "staged", false, "review what is staged")
	flags.BoolVar(&r.uncommitted, "uncommitted", false, "review what is not committed, new files too")
	flags.StringVar(&r.diffFile, "diff-file", "", "review the patch in `FILE`, or on stdin for -")
	flags.BoolVar(&r.incremental, "incremental", false, "read only what has changed since the last run on this target")
	flags.BoolVar(&r.fresh, "fresh", false, "take over no finding or decision from earlier runs on this target")
	r.bindRules(flags)
}

// bindRules binds the flags that are not about the target.
func (r *request) bindRules(flags *pflag.FlagSet) {
	flags.SortFlags = false
	r.panelRequest.bind(flags)
	flags.BoolVar(&r.listCLIs, "list-clis", false, "show the reviewers and what each will run, then stop")
	r.bindLenses(flags)
	r.bindGate(flags)
	flags.Func("mode", "make the summary by `MODE`: merge or vote (default merge)", func(text string) error {
		if r.mode = summary.Mode(strings.ToLower(text)); r.mode != summary.ByMerge && r.mode != summary.ByVote {
			return errors.New("expected merge or vote")
		}
		return nil
	})
	flags.BoolVar(&r.walkthrough, "walkthrough", false, "add a line or two on each substantially changed file to the summary")
	flags.BoolVar(&r.noSummary, "no-summary", false, "ask for no summary")
	flags.BoolVar(&r.noCache, "no-cache", false, "ask again what has been answered before")
	flags.Func("budget", "spend up to `TOKENS` without asking; 0 is no limit (default 2000000)", func(text string) error {
		value, err := strconv.Atoi(text)
		if err != nil || value < 0 {
			return errors.New("expected a whole number of tokens")
		}
		r.budget = &value
		return nil
	})
}

func (r *request) bindLenses(flags *pflag.FlagSet) {
	flags.StringVar(&r.focus, "focus", "", "tell the reviewers what to look at, in `TEXT`")
	flags.StringArrayVar(&r.contextFiles, "context", nil, "give the reviewers a spec or a ticket in `FILE` (repeatable)")
	flags.StringSliceVar(&r.lenses, "lenses", nil, "use only the lenses `A,B`")
	flags.BoolVar(&r.deep, "deep", false, "make one call for each lens")
	flags.BoolVar(&r.noRelated, "no-related", false, "send no callers or definitions from outside the change")
}

func (r *request) bindGate(flags *pflag.FlagSet) {
	flags.BoolFunc("falsify", "have every reviewer try to refute each finding (default, but for a lone small model)", func(text string) error {
		on, err := strconv.ParseBool(text)
		r.falsify = &on
		return err
	})
	flags.BoolVar(&r.noFalsify, "no-falsify", false, "leave the findings unverified")
	flags.Func("threshold", "refute at a confidence of `N` or more, from 0 to 1 (default 0.7)", func(text string) error {
		value, err := strconv.ParseFloat(text, 64)
		if err != nil || !(value >= 0 && value <= 1) {
			return errors.New("expected a number from 0 to 1, such as 0.7")
		}
		r.threshold = &value
		return nil
	})
}

func (r *panelRequest) bind(flags *pflag.FlagSet) {
	flags.StringArrayVar(&r.clis, "cli", nil, "use the reviewer `NAME=CMD[,ARG...]` (repeatable)")
	flags.StringSliceVar(&r.reviewers, "reviewers", nil, "use only the reviewers `A,B`")
}

// check refuses flags that contradict one another.
func (r *request) check() error {
	var targets []string
	for _, target := range []struct {
		name  string
		given bool
	}{
		{"a TARGET", len(r.args) > 0}, {"--pr", r.pr != ""}, {"--diff-file", r.diffFile != ""},
		{"--staged", r.staged}, {"--uncommitted", r.uncommitted},
	} {
		if target.given {
			targets = append(targets, target.name)
		}
	}
	switch {
	case len(targets) > 1:
		return errors.New(strings.Join(targets, " and ") + " each say what to review; give one of them")
	case r.base != "" && (r.pr != "" || r.diffFile != ""):
		return errors.New("a pull request or a patch has its own base; leave out --base")
	case r.fresh && r.incremental:
		return errors.New("--incremental builds on the last run, which --fresh sets aside; give one of them")
	case r.noSummary && r.summaryOnly:
		return errors.New("--no-summary leaves `moot summary` nothing to do")
	}
	return nil
}

// bare reports whether nothing says what to review.
func (r *request) bare() bool {
	return len(r.args) == 0 && r.base+r.pr+r.diffFile == "" && !r.staged && !r.uncommitted
}
