package main

import (
	"cmp"
	"context"
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/moot/moot/cmd/moot/internal/eval"
	"github.com/moot/moot/pipeline"
	"github.com/moot/moot/pipeline/journal"
)

const defaultHistoryCases = "10"

// evaluation is `moot eval` as its flags ask for it.
type evaluation struct {
	request
	history      string
	list, asJSON bool
}

func (a *app) evalCommand() *cobra.Command {
	ask := evaluation{request: request{noSummary: true}}
	command := &cobra.Command{
		Use:   "eval [SUITE | --history [N]]",
		Short: "Measure your reviewers on changes with known bugs, or on this repository's past",
		Long: `Measure your reviewers on changes with known bugs and false alarms. SUITE is a folder of cases, or "builtin", the default.
With --history, the cases are N small commits of this repository that a later commit had to fix.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if ask.history == "" && (ask.list || ask.noCache) {
				return errors.New("--list and --no-cache go with --history; a suite is always asked afresh")
			}
			// Whether the gate is of use is one of the things to measure.
			ask.falsify = cmp.Or(ask.falsify, new(true))
			if ask.history == "" {
				return a.evaluateSuite(cmd.Context(), append(args, eval.Builtin)[0], ask)
			}
			count, err := strconv.Atoi(append(args, ask.history)[0])
			if err != nil || count < 1 {
				return errors.New("--history takes a number of cases from 1 up, and no suite")
			}
			return a.evaluateHistory(cmd.Context(), count, ask)
		},
	}
	flags := command.Flags()
	flags.StringVar(&ask.history, "history", "", "mine `N` cases from this repository's commits")
	flags.Lookup("history").NoOptDefVal = defaultHistoryCases
	flags.BoolVar(&ask.list, "list", false, "list the mined cases, and review none")
	flags.BoolVar(&ask.noCache, "no-cache", false, "review the mined cases again, rather than carry on")
	ask.panelRequest.bind(flags)
	ask.bindLenses(flags)
	ask.bindGate(flags)
	flags.BoolVar(&ask.asJSON, "json", false, "print JSON")
	return command
}

// evaluateSuite keeps its runs out of the history and the cache: their times and tokens are what it measures.
func (a *app) evaluateSuite(ctx context.Context, name string, ask evaluation) error {
	suite, err := eval.Load(name)
	if err != nil {
		return err
	}
	cfg, err := a.config()
	if err != nil {
		return err
	}
	settings, err := a.settings(cfg, ask.request, nil)
	if err != nil {
		return err
	}
	entries, err := a.choosePanel(ctx, cfg, ask.request, nil)
	if err != nil {
		return err
	}
	reviewers := buildPanel(entries, cfg, nil)
	return a.evaluate(ctx, suite, ask.asJSON, func(ctx context.Context, c eval.Case) (*journal.State, error) {
		target := journal.Target{Kind: journal.Patch, Name: c.Title}
		return pipeline.Review(ctx, pipeline.Spec{Target: target, Change: c.Change, Reviewers: reviewers, Settings: settings, ExactThreshold: true})
	})
}

func (a *app) evaluate(ctx context.Context, suite eval.Suite, asJSON bool, review eval.Review) error {
	result, err := eval.Run(ctx, suite, review, a.stderr)
	if len(result.Cases) == 0 {
		return err
	}
	// Finished cases are paid for, so they are reported even if the run was stopped.
	write := result.WriteText
	if asJSON {
		write = result.WriteJSON
	}
	return cmp.Or(write(a.stdout), err)
}
