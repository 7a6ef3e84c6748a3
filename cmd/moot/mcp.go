package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/providers/github"
	"github.com/moot/moot/ui/mcp"
)

func (a *app) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Serve reviews to a coding agent, by the Model Context Protocol on stdio",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if a.onTerminal() {
				a.say("moot mcp waits for a client on stdin. An agent starts it, as in: claude mcp add moot -- moot mcp")
			}
			// Both streams belong to the protocol now.
			a.stdin, a.stdout = strings.NewReader(""), a.stderr
			return mcp.Serve(cmd.Context(), &sdk.StdioTransport{}, mcp.Backend{
				Version: buildName(),
				Start:   a.startForAgent,
				Resume:  func(ctx context.Context, id string) (mcp.Session, error) { return lend(a.resume(ctx, id)) },
				Open:    a.openRun,
				Host:    hostOf,
			})
		},
	}
}

func lend(s *session, err error) (mcp.Session, error) {
	if err != nil {
		return mcp.Session{}, err
	}
	return mcp.Session{Run: s.run, Close: s.close}, nil
}

func (a *app) startForAgent(ctx context.Context, id string, asked mcp.Request) (mcp.Session, error) {
	ask, err := agentRequest(asked)
	if err != nil {
		return mcp.Session{}, err
	}
	ask.id = id
	return lend(a.start(ctx, ask, nil))
}

func agentRequest(asked mcp.Request) (request, error) {
	ask := request{
		base: strings.TrimSpace(asked.Base), staged: asked.Staged, uncommitted: asked.Uncommitted, focus: asked.Focus,
		panelRequest: panelRequest{reviewers: asked.Reviewers},
	}
	if len(asked.Focus)+len(asked.Context) > maxDocumentBytes {
		return ask, fmt.Errorf("the focus and the context come to over %d MB; give the part that matters", maxDocumentBytes>>20)
	}
	if background := strings.TrimSpace(asked.Context); background != "" {
		ask.context = []journal.Document{{Name: "the agent's context", Text: background}}
	}
	if target := strings.TrimSpace(asked.Target); target != "" {
		if err := checkAgentTarget(target); err != nil {
			return ask, err
		}
		ask.args = []string{target}
	}
	return ask, ask.check()
}

// checkAgentTarget keeps an agent, which may be repeating what it has read, from having moot read stdin, send the
// reviewers a file from elsewhere, or call a host that the person never set up.
func checkAgentTarget(target string) error {
	if strings.HasPrefix(target, "-") {
		return errors.New("a target cannot be stdin or a flag; name a pull request, a branch, a range or a file")
	}
	if ref, ok := github.ParseTarget(target); ok && ref.Host != "" && !github.Known(ref.Host) {
		return fmt.Errorf("%s is not a GitHub that is set up here; the person can log in to it with gh, or set GH_HOST", ref.Host)
	}
	if _, err := os.Lstat(target); err == nil && !inWorkingFolder(target) {
		return fmt.Errorf("%s is not a file or folder under the working folder; give a relative path that stays inside it", target)
	}
	return nil
}

func inWorkingFolder(path string) bool {
	root, err := os.OpenRoot(".")
	if err != nil {
		return false
	}
	defer root.Close()
	info, err := root.Stat(path)
	return err == nil && (info.IsDir() || info.Mode().IsRegular())
}
