package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"github.com/moot/moot/pipeline"
	"github.com/moot/moot/ui/report"
)

// output is how the result of a review is shown, and what it means for the exit status.
type output struct {
	// screen says that the cockpit may open, unless a report is asked for.
	screen bool
	format report.Format
	file   string
	policy
}

func (o *output) bind(flags *pflag.FlagSet) {
	o.bindFormat(flags)
	o.policy.bind(flags)
}

func (o *output) bindFormat(flags *pflag.FlagSet) {
	flags.Func("format", "print the review as `FORMAT`: text, json, markdown, sarif or html", func(text string) (err error) {
		o.format, err = report.ParseFormat(text)
		return err
	})
	for _, format := range []report.Format{report.JSON, report.HTML} {
		flags.BoolFunc(string(format), "the same as --format "+string(format), func(on string) error {
			if on == "true" {
				o.format = format
			}
			return nil
		})
	}
	flags.StringVarP(&o.file, "output", "o", "", "write it to `FILE`, not to stdout")
}

func (o output) cockpit() bool { return o.screen && o.format == "" && o.file == "" }

func (a *app) print(run *pipeline.Run, out output) error {
	state, format := run.State(), cmp.Or(out.format, report.Text)
	if out.file == "" {
		if state.Settings.NoReview && (format == report.Text || format == report.Markdown) && !state.AllFailed() {
			return report.WriteMarkdown(a.stdout, state.Summary.Text)
		}
		return report.Write(a.stdout, format, state, run.Change())
	}
	var page bytes.Buffer
	if err := report.Write(&page, format, state, run.Change()); err != nil {
		return err
	}
	if err := os.WriteFile(out.file, page.Bytes(), 0o600); err != nil {
		return fmt.Errorf("%w; the review is stored, so `moot inspect %s` prints it again", err, state.ID)
	}
	return nil
}
