// Package ollama makes a reviewer of a model on an Ollama server, on this machine or another. It uses the native
// API, since only that can set the context's size and refuse a prompt that does not fit.
package ollama

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/moot/moot/pipeline/model"
	"github.com/moot/moot/providers/internal/chat"
	"github.com/moot/moot/providers/internal/httpapi"
	"github.com/moot/moot/sandbox"
)

const (
	// defaultContextTokens keeps a 7B model within 8 GB, and still holds most changes whole.
	defaultContextTokens = 16384
	// defaultLoadTimeout is Ollama's own limit on a stalled load. The call's timeout is held meanwhile.
	defaultLoadTimeout = 5 * time.Minute
)

// Config chooses a model and its server.
type Config struct {
	// URL is read as by Address.
	URL   string
	Model string
	// ContextTokens replaces the Modelfile's num_ctx, or the default of 16,384. The trained length caps all three.
	ContextTokens int
	// Think is "on", "off", "low", "medium" or "high". Empty leaves it to the model.
	Think string
	// Workspace is what a model that can call tools may read. Nil means no tools.
	Workspace *sandbox.Workspace
}

// Model is a model.Model, Sizer, Checker, Describer and Versioner.
type Model struct {
	config      Config
	server      server
	queue       *queue
	invalid     error // what is wrong with the configuration
	loadTimeout time.Duration
	traits      atomic.Pointer[traits]
}

// New sends nothing. Ask and Check report a bad configuration.
func New(config Config) *Model {
	config.Think = strings.ToLower(config.Think)
	m := &Model{config: config, loadTimeout: defaultLoadTimeout}
	base, err := parseAddress(config.URL)
	if err != nil {
		m.invalid = err
		return m
	}
	m.server, m.queue = newServer(base), queueFor(base)
	if config.Model == "" {
		m.invalid = &model.Failure{Cause: "no model is named", Remedy: "set model to one that `ollama list` shows"}
	} else if _, known := thinkValue(config.Think); !known {
		m.invalid = &model.Failure{Cause: fmt.Sprintf("think is %q", config.Think), Remedy: "use on, off, low, medium or high"}
	}
	return m
}

// Ask waits for the host's turn, and answers one request.
func (m *Model) Ask(ctx context.Context, request model.Request, progress func(model.Update)) (model.Reply, error) {
	reply, err := m.ask(ctx, request, progress)
	return reply, m.server.explain(err, m.config.Model)
}

func (m *Model) ask(ctx context.Context, request model.Request, progress func(model.Update)) (model.Reply, error) {
	traits, err := m.learn(ctx, progress)
	if err != nil {
		return model.Reply{}, err
	}
	name := fullName(m.config.Model)
	leave, err := m.queue.enter(ctx, name, request.Stage, func() {
		progress(model.Update{Kind: model.Waiting, Text: "queued for " + m.server.Base.Host})
	})
	if err != nil {
		return model.Reply{}, err
	}
	defer leave()

	size := traits.contextTokens(m.config.ContextTokens)
	call := call{Model: m, traits: traits, numCtx: m.queue.shareContext(name, size)}
	if err := m.server.Retry(ctx, progress, func() error { return call.load(ctx, progress) }); err != nil {
		return model.Reply{}, err
	}
	progress(model.Update{Kind: model.Working})

	conversation := chat.Conversation{Send: call.send, Workspace: m.workspace(), ContextTokens: size, LookFirst: true}
	return conversation.Ask(ctx, request, progress)
}

// learn asks the server about the model until it has answered once.
func (m *Model) learn(ctx context.Context, progress func(model.Update)) (*traits, error) {
	if known := m.traits.Load(); known != nil || m.invalid != nil {
		return known, m.invalid
	}
	var shown *traits
	err := m.server.Retry(ctx, progress, func() (err error) {
		shown, err = m.server.show(ctx, m.config.Model)
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(shown.Capabilities) > 0 && !shown.can("completion") {
		return nil, &model.Failure{Cause: m.config.Model + " does not write text", Remedy: "set model to a chat or instruct model"}
	}
	m.queue.shareContext(fullName(m.config.Model), shown.contextTokens(m.config.ContextTokens))
	m.traits.Store(shown)
	return shown, nil
}

// workspace is nil once the model is known to have no use for one.
func (m *Model) workspace() *sandbox.Workspace {
	if traits := m.traits.Load(); traits != nil && !traits.can("tools") {
		return nil
	}
	return m.config.Workspace
}

// ContextTokens is the size that Ask has the server use.
func (m *Model) ContextTokens(ctx context.Context) (int, error) {
	traits, err := m.learn(ctx, func(model.Update) {})
	if err != nil {
		return 0, m.server.explain(err, m.config.Model)
	}
	return traits.contextTokens(m.config.ContextTokens), nil
}

// Parameters is the size of the model, or 0 if the server does not tell.
func (m *Model) Parameters(ctx context.Context) (count int64) {
	if traits, err := m.learn(ctx, func(model.Update) {}); err == nil {
		_ = json.Unmarshal(traits.Info["general.parameter_count"], &count)
	}
	return count
}

// Check finds the server and the model, and loads nothing.
func (m *Model) Check(ctx context.Context) (string, error) {
	tokens, err := m.ContextTokens(ctx)
	if fault, ok := errors.AsType[*httpapi.Error](err); ok && fault.Status == http.StatusNotFound {
		return "", m.withAlternatives(ctx, err)
	} else if err != nil {
		return "", err
	}
	var about struct{ Version string }
	if err := m.server.JSON(ctx, chat.LookupTimeout, "api/version", nil, &about); err != nil {
		return "", m.server.explain(err, m.config.Model)
	}
	return fmt.Sprintf("%s on Ollama %s at %s, context of %d tokens", m.config.Model, about.Version, m.server.Address(), tokens), nil
}

func (m *Model) withAlternatives(ctx context.Context, err error) error {
	installed, _ := m.server.installed(ctx)
	var names []string
	for _, other := range installed[:min(len(installed), 8)] {
		names = append(names, other.Name)
	}
	if failure, ok := errors.AsType[*model.Failure](err); ok && len(names) > 0 {
		failure.Remedy += ", or set model to one of: " + strings.Join(names, ", ")
	}
	return err
}

// Version is the digest of the weights behind the model's name, with the choice of thinking.
func (m *Model) Version(ctx context.Context) (string, error) {
	if m.invalid != nil {
		return "", m.invalid
	}
	installed, err := m.server.installed(ctx)
	if err != nil {
		return "", m.server.explain(err, m.config.Model)
	}
	i := slices.IndexFunc(installed, func(other Installed) bool { return fullName(other.Name) == fullName(m.config.Model) })
	if i < 0 {
		return "", &model.Failure{
			Cause:  fmt.Sprintf("%s does not list %s", m.server.Address(), m.config.Model),
			Remedy: fmt.Sprintf("run `ollama pull %s`", m.config.Model),
		}
	}
	return strings.TrimSpace(installed[i].Digest + " " + m.config.Think), nil
}

// IsLocal is true of any Ollama, which is given one call at a time wherever it runs.
func (m *Model) IsLocal() bool { return true }

// Describe says what the reviewer is. Whether it can use tools is known only after the first contact.
func (m *Model) Describe() model.Description {
	description := model.Description{Provider: "ollama", Model: m.config.Model, Protection: m.workspace().Protection()}
	if m.workspace() != nil && m.traits.Load() == nil {
		description.Protection = "at most " + description.Protection
	}
	if m.server.Client != nil {
		description.Runs = m.server.Address()
	}
	return description
}
