package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/moot/moot/pipeline/model"
	"github.com/moot/moot/providers/internal/httpapi"
	"github.com/moot/moot/providers/keys"
	"github.com/moot/moot/sandbox"
)

// LookupTimeout bounds a question about a model, as against one to it.
const LookupTimeout = 10 * time.Second

// unknownContextTokens is assumed of a compatible endpoint that does not tell.
const unknownContextTokens = 32768

// Dialect is all that sets one hosted API apart. A new provider fills one in and calls NewHosted.
type Dialect struct {
	Name string
	// URL, KeyEnv and ContextTokens are those of the vendor's own service.
	URL, KeyEnv   string
	ContextTokens int
	// Path is where turns are posted, below the URL.
	Path string
	// Sign sets the API's headers. The key is empty for a server that needs none.
	Sign func(header http.Header, key string)
	// Send makes one turn, once.
	Send func(ctx context.Context, to Endpoint, turn Turn, progress func(model.Update)) (Answer, error)
	// Lookup confirms that the model exists, and returns its context if the server tells it.
	Lookup func(ctx context.Context, at Endpoint) (contextTokens int, err error)
}

// Endpoint is one model on one server.
type Endpoint struct {
	*httpapi.Client
	Model string
	// Official says that the server is the vendor's own.
	Official bool
}

// Config is the person's choices. The providers document them.
type Config struct {
	URL, Model, APIKeyEnv string
	ContextTokens         int
	Workspace             *sandbox.Workspace
}

// Hosted is a reviewer behind an API that takes a key.
type Hosted struct {
	Endpoint Endpoint

	dialect  Dialect
	config   Config
	invalid  error // what is wrong with the configuration
	fallback fallback

	keyMu          sync.Mutex
	key, keySource string
	sizeMu         sync.Mutex
	contextTokens  int
}

// NewHosted sends nothing. Ask and Check report a bad configuration.
func NewHosted(dialect Dialect, config Config) *Hosted {
	h := &Hosted{dialect: dialect, config: config, contextTokens: config.ContextTokens}
	base, err := baseURL(cmp.Or(config.URL, dialect.URL), dialect.Path)
	if err != nil {
		h.invalid = err
		return h
	}
	client := &httpapi.Client{Base: base, Sign: h.sign, Stall: 5 * time.Minute, Pause: time.Second}
	h.Endpoint = Endpoint{Client: client, Model: config.Model, Official: client.Address() == dialect.URL}
	// The vendor's key goes to another server only when the person names it.
	if h.Endpoint.Official {
		h.config.APIKeyEnv = cmp.Or(config.APIKeyEnv, dialect.KeyEnv)
	}
	if err := keys.CheckName(h.config.APIKeyEnv); err != nil && h.config.APIKeyEnv != "" {
		h.invalid = &model.Failure{Cause: "api_key_env: " + err.Error(), Remedy: "put the key in a variable, and name that"}
	}
	if config.Model == "" {
		h.invalid = &model.Failure{Cause: "no model is named", Remedy: "set model for this reviewer"}
	}
	return h
}

// IsLocal reports whether the server is on this machine or a private network.
func (h *Hosted) IsLocal() bool {
	return h.Endpoint.Client != nil && nearby(h.Endpoint.Base.Hostname())
}

// Ask answers one request.
func (h *Hosted) Ask(ctx context.Context, request model.Request, progress func(model.Update)) (model.Reply, error) {
	contextTokens, err := h.ContextTokens(ctx)
	if err != nil {
		return model.Reply{}, err
	}
	conversation := Conversation{Send: h.fallback.around(h.send), Workspace: h.config.Workspace, ContextTokens: contextTokens}
	reply, err := conversation.Ask(ctx, request, progress)
	return reply, httpapi.Explain(err, h.remedy)
}

func (h *Hosted) send(ctx context.Context, turn Turn, progress func(model.Update)) (answer Answer, err error) {
	err = h.Endpoint.Retry(ctx, progress, func() error {
		answer, err = h.dialect.Send(ctx, h.Endpoint, turn, progress)
		return err
	})
	return answer, err
}

// ContextTokens is the configured size, or else the vendor's usual one, or less if another server says so.
func (h *Hosted) ContextTokens(ctx context.Context) (int, error) {
	h.sizeMu.Lock()
	defer h.sizeMu.Unlock()
	switch {
	case h.invalid != nil:
		return 0, h.invalid
	case h.contextTokens > 0:
	case h.Endpoint.Official:
		h.contextTokens = h.dialect.ContextTokens
	default:
		told, _ := h.dialect.Lookup(ctx, h.Endpoint) // a real fault shows when the model is asked
		if ctx.Err() != nil {
			return 0, ctx.Err()
		}
		h.contextTokens = min(cmp.Or(max(told, 0), unknownContextTokens), h.dialect.ContextTokens)
	}
	return h.contextTokens, nil
}

// Check tests the address, the key and the model's name, and spends no tokens.
func (h *Hosted) Check(ctx context.Context) (string, error) {
	if h.invalid != nil {
		return "", h.invalid
	}
	line := h.config.Model + " at " + h.Endpoint.Address()
	_, err := h.dialect.Lookup(ctx, h.Endpoint)
	if fault, ok := errors.AsType[*httpapi.Error](err); ok && fault.Status == http.StatusNotFound && !h.Endpoint.Official {
		line += " (unconfirmed: the server has no entry for it)"
	} else if err != nil {
		return "", httpapi.Explain(err, h.remedy)
	}
	if _, source := h.findKey(ctx); source != "" {
		return fmt.Sprintf("%s, %s from the %s", line, h.config.APIKeyEnv, source), nil
	}
	return line + ", no key", nil
}

// Describe says what the reviewer is.
func (h *Hosted) Describe() model.Description {
	description := model.Description{Provider: h.dialect.Name, Model: h.config.Model, Protection: h.config.Workspace.Protection()}
	if h.Endpoint.Client != nil {
		description.Runs = h.Endpoint.Address()
	}
	return description
}

func (h *Hosted) sign(ctx context.Context, header http.Header) (string, error) {
	key, _ := h.findKey(ctx)
	if key == "" && h.config.APIKeyEnv != "" {
		return "", &model.Failure{Cause: "no key in " + h.config.APIKeyEnv + " or the keyring", Remedy: "set " + h.config.APIKeyEnv}
	}
	h.dialect.Sign(header, key)
	return key, nil
}

// findKey keeps a key once it has one, since the keyring may ask for a password.
func (h *Hosted) findKey(ctx context.Context) (key, source string) {
	h.keyMu.Lock()
	defer h.keyMu.Unlock()
	if h.key == "" && h.config.APIKeyEnv != "" {
		h.key, h.keySource = keys.Lookup(ctx, h.config.APIKeyEnv)
	}
	return h.key, h.keySource
}

func (h *Hosted) remedy(fault *httpapi.Error) string {
	denied := fault.Status == http.StatusUnauthorized || fault.Status == http.StatusForbidden
	switch {
	case fault.OutOfCredit():
		return "add credit to the account, then retry"
	case denied && h.config.APIKeyEnv == "":
		return "set api_key_env to the variable that holds this server's key"
	case denied:
		return "check the key in " + h.config.APIKeyEnv + ", and that it may use this model"
	case fault.Status == http.StatusTooManyRequests:
		return "wait and retry, or lower this reviewer's concurrency"
	case fault.Kind == httpapi.Unreachable:
		return "check url, the network, and that the server is running"
	case fault.Kind == httpapi.Garbled, fault.Status/100 == 4:
		return "check this reviewer's model and url"
	}
	return "retry later"
}
