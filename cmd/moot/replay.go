package main

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/moot/moot/cmd/moot/internal/config"
	"github.com/moot/moot/pipeline"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/ui/report"
)

func (a *app) replayCommand() *cobra.Command {
	var panel panelRequest
	var out output
	command := &cobra.Command{
		Use:   "replay [RUN]",
		Short: "Review a stored run's change again, and show what differs",
		Long: `Review a stored run's change again with its prompts, settings and reviewers, or with others.
The cache is not used. With a format, the new run is printed in place of the differences.`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			original, err := a.openRun(runName(args))
			if err != nil {
				return err
			}
			defer original.Close()
			s, err := a.replay(cmd.Context(), original, panel)
			if err != nil {
				return err
			}
			defer s.close()
			state, err := a.follow(cmd.Context(), s.run)
			if err != nil {
				return err
			}
			if out.format == "" && out.file == "" {
				err = report.Differences(a.stdout, original.State(), state)
			} else {
				err = a.print(s.run, out)
			}
			return cmp.Or(out.verdict(state), err)
		},
	}
	panel.bind(command.Flags())
	out.bind(command.Flags())
	return command
}

func (a *app) replay(ctx context.Context, original *pipeline.Run, panel panelRequest) (_ *session, err error) {
	cfg, err := a.config()
	if err != nil {
		return nil, err
	}
	state := original.State()
	s := &session{}
	defer s.closeOnError(&err)
	if s.source, err = reopen(ctx, state.Target); err != nil {
		return nil, err
	}
	spec := pipeline.Spec{Target: state.Target, Change: original.Change(), Settings: state.Settings, ExactThreshold: true, Files: s.files}
	// An experiment is not the last word on its target: the next review inherits from the original.
	spec.Target.Key, spec.Settings.NoCache = "", true
	spec.Settings.NoFalsify = spec.Settings.NoFalsify && !spec.Settings.GateIfUseful

	if len(panel.clis)+len(panel.reviewers) == 0 {
		spec.Reviewers, err = pinnedPanel(state, cfg, &s.source)
	} else {
		spec.Target.Scripted = false
		spec.Reviewers, err = otherPanel(ctx, state, cfg, panel, &s.source)
	}
	if err != nil {
		return nil, err
	}
	s.run, err = a.store().Start(context.WithoutCancel(ctx), spec)
	a.trace(s, cfg)
	return s, err
}

// otherPanel chooses among today's reviewers and the run's own.
func otherPanel(ctx context.Context, state *journal.State, cfg *config.Config, panel panelRequest, from *source) ([]pipeline.Reviewer, error) {
	pinned, err := pinnedEntries(state)
	if err != nil {
		return nil, err
	}
	today, err := registry(ctx, cfg, request{}, false)
	if err != nil {
		return nil, err
	}
	for _, entry := range pinned {
		if !slices.ContainsFunc(today, func(other config.Reviewer) bool { return other.Name == entry.Name }) {
			today = append(today, entry)
		}
	}
	entries, err := registry(ctx, &config.Config{CLIs: today}, request{panelRequest: panel}, false)
	from.equip()
	return buildPanel(entries, cfg, from.workspace), err
}
