package main

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/moot/moot/cmd/moot/internal/config"
	"github.com/moot/moot/cmd/moot/internal/demo"
	"github.com/moot/moot/pipeline"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/providers/git"
	"github.com/moot/moot/ui/cockpit"
)

func (a *app) resumeCommand() *cobra.Command {
	var out output
	var retry bool
	command := &cobra.Command{
		Use:               "resume [RUN]",
		Short:             "Open a stored run, and make the calls that it lacks",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			out.screen = a.onTerminal()
			return a.show(cmd.Context(), out, func(ctx context.Context, _ cockpit.Dialog) (_ *session, err error) {
				s, err := a.resume(ctx, runName(args))
				if err != nil || !retry {
					return s, err
				}
				defer s.closeOnError(&err)
				return s, retryFailed(s.run)
			})
		},
	}
	command.Flags().BoolVar(&retry, "retry", false, "make the failed and cancelled calls again too")
	out.bind(command.Flags())
	return command
}

func retryFailed(run *pipeline.Run) error {
	for _, reviewer := range run.State().Reviewers {
		if reviewer.Retriable() {
			if err := run.Retry(reviewer.Name); err != nil {
				return err
			}
		}
	}
	return nil
}

// runName is the run that a command's arguments name, or else the newest.
func runName(args []string) string {
	if len(args) == 0 {
		return pipeline.Latest
	}
	return args[0]
}

func (a *app) openRun(name string) (*pipeline.Run, error) {
	run, err := a.store().Open(name)
	if err == nil && len(run.State().Damaged) > 0 {
		a.say("moot: lines %v of this run's journal are damaged and were left out; check your latest decisions", run.State().Damaged)
	}
	return run, err
}

// resume opens a stored run with the reviewers that it pinned, and carries on with it until it is closed.
func (a *app) resume(ctx context.Context, name string) (_ *session, err error) {
	cfg, err := a.config()
	if err != nil {
		return nil, err
	}
	s := &session{}
	defer s.closeOnError(&err)
	if s.run, err = a.openRun(name); err != nil {
		return nil, err
	}
	state := s.run.State()
	if s.source, err = reopen(ctx, state.Target); err != nil {
		return nil, err
	}
	reviewers, err := pinnedPanel(state, cfg, &s.source)
	if err != nil {
		return nil, err
	}
	if pull := state.Target.Pull; pull != nil {
		s.again = &request{pr: pullURL(pull.PullRef)}
	}
	a.trace(s, cfg)
	s.run.Resume(context.WithoutCancel(ctx), reviewers, s.files)
	return s, nil
}

// reopen finds a stored target's surroundings again. A run holds its own change, so where the repository is gone the
// reviewers only lose their tools.
func reopen(ctx context.Context, target journal.Target) (s source, err error) {
	s.target = target
	if s.host, err = hostOf(target); err != nil {
		return s, err
	}
	switch {
	case target.Clone != "":
		pull := git.Pull{Remote: target.Clone, Number: target.Pull.Number, Base: target.Pull.BaseSHA, Head: target.Head}
		s.repo, _ = git.Clone(ctx, clonesFolder(), pull)
	case target.Root != "":
		s.repo, _ = git.Open(target.Root)
	}
	switch {
	case s.repo == nil:
	case target.Kind == journal.Staged:
		s.files = s.repo.Index()
	case target.Kind == journal.Uncommitted, target.Kind == journal.WholeFiles, target.Kind == journal.Patch:
		s.files = s.repo.WorkTree()
	case s.repo.Has(ctx, target.Head):
		s.files = s.repo.Tree(target.Head)
	}
	return s, nil
}

func clonesFolder() string { return filepath.Join(cacheFolder(), "clones") }

// pinnedPanel makes a stored run's reviewers again.
func pinnedPanel(state *journal.State, cfg *config.Config, from *source) ([]pipeline.Reviewer, error) {
	if state.Target.Scripted {
		return demo.Reviewers(false)
	}
	entries, err := pinnedEntries(state)
	from.equip()
	return buildPanel(entries, cfg, from.workspace), err
}

// pinnedEntries leaves out a reviewer that another program gave the run through the Go API.
func pinnedEntries(state *journal.State) ([]config.Reviewer, error) {
	var entries []config.Reviewer
	for _, reviewer := range state.Reviewers {
		if reviewer.Recipe == nil {
			continue
		}
		var entry config.Reviewer
		if err := json.Unmarshal(reviewer.Recipe, &entry); err != nil {
			return nil, fmt.Errorf("the run's record of reviewer %s is damaged: %w; start a new review", reviewer.Name, err)
		}
		entries = append(entries, entry)
	}
	return entries, nil
}
