package report

import (
	"io"

	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/pipeline/model"
	"github.com/moot/moot/ui/internal/safe"
)

// Prompts writes every request of a run as it was sent, under its reviewer's name. Request reads a stored one.
func Prompts(w io.Writer, state *journal.State, request func(journal.Call) (model.Request, error)) error {
	for _, reviewer := range state.Reviewers {
		for _, call := range reviewer.Calls {
			if call.Request == "" {
				continue
			}
			asked, err := request(call.Call)
			if err != nil {
				return err
			}
			note := ""
			if call.Outcome.Reused {
				note = "(answered from the cache)"
			}
			heading := safe.Line(joinSome(" ", "=====", reviewer.Name, string(call.Stage), call.Label, note, "====="))
			if _, err := io.WriteString(w, heading+"\n"+Plain(asked.Prompt())+"\n\n"); err != nil {
				return err
			}
		}
	}
	return nil
}
