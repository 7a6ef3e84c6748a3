package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/providers/git"
	"github.com/moot/moot/ui/report"
)

// runFilter chooses among the stored runs.
type runFilter struct {
	words      []string
	here       bool
	unfinished bool
	// reviews leaves out the runs that made only a summary.
	reviews   bool
	olderDays int
	keep      int
	limit     int
}

func (a *app) runsCommand() *cobra.Command {
	var filter runFilter
	var asJSON, prune bool
	command := &cobra.Command{
		Use:   "runs [WORD...]",
		Short: "List, filter and prune the stored runs",
		Long:  "List the stored runs, newest first. Each WORD must occur in a run's ID, target, title or reviewers.",
		Example: `  moot runs --here
  moot runs --prune --older-than 30
  moot runs --prune --keep 50`,
		RunE: func(_ *cobra.Command, args []string) error {
			filter.words = args
			if prune && len(args) == 0 && filter.olderDays == 0 && filter.keep == 0 && !filter.here && !filter.unfinished {
				return errors.New("--prune alone would delete every run; say which, with --older-than, --keep or a WORD")
			}
			states, err := a.findRuns(filter)
			switch {
			case err != nil:
				return err
			case prune:
				return a.prune(states, filter.olderDays)
			case asJSON:
				return report.RunsJSON(a.stdout, states)
			case len(states) == 0:
				a.say("No runs to list. `moot` starts one, and `moot demo` shows a sample.")
				return nil
			default:
				return report.Runs(a.stdout, states)
			}
		},
	}
	flags := command.Flags()
	flags.BoolVar(&filter.here, "here", false, "only the runs of this repository")
	flags.BoolVar(&filter.unfinished, "unfinished", false, "only the runs that have calls left")
	flags.IntVar(&filter.olderDays, "older-than", 0, "only the runs not touched for `DAYS`")
	flags.IntVar(&filter.keep, "keep", 0, "leave out the newest `N`")
	flags.IntVarP(&filter.limit, "limit", "n", 0, "at most `N` runs")
	flags.BoolVar(&prune, "prune", false, "delete these runs; with --older-than, cached replies of that age too")
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func (a *app) findRuns(filter runFilter) ([]*journal.State, error) {
	var root string
	if filter.here {
		repo, err := git.Open(".")
		if err != nil {
			return nil, fmt.Errorf("--here: %w", err)
		}
		defer repo.Close()
		root = repo.Root()
	}
	var states []*journal.State
	for state, err := range a.store().All() {
		switch {
		case err != nil:
			a.say("moot: %v", err)
		case !filter.matches(state, root):
		case filter.keep > 0:
			filter.keep--
		case filter.olderDays > 0 && state.Updated.After(daysAgo(filter.olderDays)):
		default:
			if states = append(states, state); len(states) == filter.limit {
				return states, nil
			}
		}
	}
	return states, nil
}

func daysAgo(days int) time.Time { return time.Now().AddDate(0, 0, -days) }

func (f runFilter) matches(state *journal.State, root string) bool {
	about := []string{state.ID, state.Target.Name, state.Target.Title}
	for _, reviewer := range state.Reviewers {
		about = append(about, reviewer.Name)
	}
	text := strings.ToLower(strings.Join(about, " "))
	lacks := func(word string) bool { return !strings.Contains(text, strings.ToLower(word)) }
	return !slices.ContainsFunc(f.words, lacks) && (!f.here || state.Target.Root == root) &&
		(!f.unfinished || !state.Settled) && (!f.reviews || !state.Settings.NoReview)
}

func (a *app) prune(states []*journal.State, olderDays int) error {
	var problems error
	for _, state := range states {
		if err := a.store().Remove(state.ID); err != nil {
			problems = errors.Join(problems, err)
			continue
		}
		fmt.Fprintln(a.stdout, "deleted", state.ID, report.Plain(state.Target.Name))
	}
	if len(states) == 0 {
		a.say("No run matches, so none was deleted.")
	}
	if olderDays > 0 {
		problems = errors.Join(problems, a.store().Forget(daysAgo(olderDays)))
	}
	return problems
}

func (a *app) completeRuns(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	states, _ := a.findRuns(runFilter{limit: listedRuns})
	var completions []cobra.Completion
	for _, state := range states {
		completions = append(completions, cobra.CompletionWithDesc(state.ID, report.Plain(state.Target.Name)))
	}
	return completions, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

func (a *app) inspectCommand() *cobra.Command {
	var out output
	var prompts bool
	command := &cobra.Command{
		Use:               "inspect [RUN]",
		Short:             "Print a stored run as text, JSON, Markdown, SARIF or an HTML page",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeRuns,
		RunE: func(_ *cobra.Command, args []string) error {
			run, err := a.openRun(runName(args))
			if err != nil {
				return err
			}
			defer run.Close()
			if prompts {
				return report.Prompts(a.stdout, run.State(), run.Request)
			}
			return a.print(run, out)
		},
	}
	out.bindFormat(command.Flags())
	command.Flags().BoolVar(&prompts, "prompts", false, "print all that was sent to each reviewer, in place of the review")
	for _, other := range []string{"format", "json", "html", "output"} {
		command.MarkFlagsMutuallyExclusive("prompts", other)
	}
	return command
}
