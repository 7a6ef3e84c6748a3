// Package openai makes a reviewer of any endpoint that speaks OpenAI's Chat Completions API.
package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/moot/moot/pipeline/model"
	"github.com/moot/moot/providers/internal/chat"
	"github.com/moot/moot/providers/internal/httpapi"
	"github.com/moot/moot/sandbox"
)

// KeyEnv is the variable that holds the key to OpenAI's own service.
const KeyEnv = "OPENAI_API_KEY"

const path = "chat/completions"

// Config chooses a model and its endpoint.
type Config struct {
	// URL may leave out /v1. Empty means OpenAI's own service.
	URL   string
	Model string
	// APIKeyEnv names the key's variable, which is also its account in the keyring. Empty means KeyEnv for OpenAI's
	// own service, and no key for any other.
	APIKeyEnv string
	// ContextTokens replaces the default of 128,000, or what another server tells, or 32,768 if it does not.
	ContextTokens int
	// Workspace is what the model's tools read. Nil means no tools.
	Workspace *sandbox.Workspace
}

// Model is a model.Model, Sizer, Checker and Describer.
type Model struct{ *chat.Hosted }

// New sends nothing. Ask and Check report a bad configuration.
func New(config Config) *Model {
	return &Model{chat.NewHosted(chat.Dialect{
		Name: "openai", URL: "https://api.openai.com/v1", Path: path, KeyEnv: KeyEnv, ContextTokens: 128_000,
		Sign: sign, Send: send, Lookup: lookup,
	}, chat.Config(config))}
}

// Parameters is the size of the model, which only llama.cpp's server tells, or else 0.
func (m *Model) Parameters(ctx context.Context) int64 {
	var list struct {
		Data []struct {
			Meta struct {
				Parameters int64 `json:"n_params"`
			}
		}
	}
	if !m.IsLocal() || m.Endpoint.JSON(ctx, chat.LookupTimeout, "models", nil, &list) != nil || len(list.Data) != 1 {
		return 0
	}
	return list.Data[0].Meta.Parameters
}

func sign(header http.Header, key string) {
	if key != "" {
		header.Set("Authorization", "Bearer "+key)
	}
}

func lookup(ctx context.Context, at chat.Endpoint) (int, error) {
	var list struct {
		Data []struct {
			ID string
			// OpenAI tells no size. These are vLLM's, OpenRouter's and Groq's names for it.
			MaxModelLen   int `json:"max_model_len"`
			ContextLength int `json:"context_length"`
			ContextWindow int `json:"context_window"`
		}
	}
	if err := at.JSON(ctx, chat.LookupTimeout, "models", nil, &list); err != nil {
		return 0, err
	}
	var names []string
	for _, entry := range list.Data {
		// A server with one model, such as llama.cpp's, answers to any name.
		if len(list.Data) == 1 || strings.TrimSuffix(strings.TrimPrefix(entry.ID, "models/"), ":latest") == at.Model || entry.ID == at.Model {
			return cmp.Or(entry.MaxModelLen, entry.ContextLength, entry.ContextWindow), nil
		}
		names = append(names, entry.ID)
	}
	return 0, &model.Failure{
		Cause:  fmt.Sprintf("%s does not list the model %s", at.Address(), at.Model),
		Remedy: fmt.Sprintf("set model to one of its %d, such as %s", len(names), strings.Join(names[:min(len(names), 5)], ", ")),
	}
}

type request struct {
	Model               string          `json:"model"`
	Messages            []message       `json:"messages"`
	Stream              bool            `json:"stream"`
	StreamOptions       streamOptions   `json:"stream_options,omitzero"`
	MaxTokens           int             `json:"max_tokens,omitempty"`
	MaxCompletionTokens int             `json:"max_completion_tokens,omitempty"`
	ResponseFormat      responseFormat  `json:"response_format,omitzero"`
	Tools               []chat.Function `json:"tools,omitempty"`
	ToolChoice          string          `json:"tool_choice,omitempty"`
}

type streamOptions struct {
	IncludeUsage bool `json:"include_usage"`
}

type responseFormat struct {
	Type   string      `json:"type"`
	Schema namedSchema `json:"json_schema"`
}

type namedSchema struct {
	Name   string          `json:"name"`
	Strict bool            `json:"strict"`
	Schema json.RawMessage `json:"schema"`
}

type message struct {
	Role      string     `json:"role"`
	Content   string     `json:"content"`
	ToolCalls []toolCall `json:"tool_calls,omitempty"`
	CallID    string     `json:"tool_call_id,omitempty"`
	// Some reasoning models refuse a conversation in which their reasoning does not come back.
	Reasoning string `json:"reasoning_content,omitempty"`
}

type toolCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	// Extra carries the signature that Gemini wants back.
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

func newRequest(to chat.Endpoint, turn chat.Turn) (request, error) {
	body := request{
		Model: to.Model, Messages: []message{{Role: "user", Content: turn.Prompt}},
		Stream: true, StreamOptions: streamOptions{turn.Usage}, Tools: turn.Functions(),
	}
	// OpenAI's reasoning models take only the new name, and many other servers only the old.
	if to.Official {
		body.MaxCompletionTokens = turn.MaxTokens
	} else {
		body.MaxTokens = turn.MaxTokens
	}
	if len(turn.Schema) > 0 {
		body.ResponseFormat = responseFormat{"json_schema", namedSchema{"answer", true, turn.Schema}}
	}
	if turn.Final && len(turn.Tools) > 0 {
		body.ToolChoice = "none"
	}
	for _, round := range turn.Rounds {
		var asked message
		if err := json.Unmarshal(round.Native, &asked); err != nil {
			return body, err
		}
		body.Messages = append(body.Messages, asked)
		for i, call := range round.Calls {
			body.Messages = append(body.Messages, message{Role: "tool", CallID: call.ID, Content: round.Results[i]})
		}
	}
	if turn.Closing != "" {
		body.Messages = append(body.Messages, message{Role: "user", Content: turn.Closing})
	}
	return body, nil
}

type chunk struct {
	Fingerprint string `json:"system_fingerprint"`
	Choices     []struct {
		FinishReason string `json:"finish_reason"`
		Delta        struct {
			Content, Refusal, Reasoning string
			ReasoningContent            string      `json:"reasoning_content"`
			ToolCalls                   []callDelta `json:"tool_calls"`
		}
	}
	Usage *struct {
		Input   int `json:"prompt_tokens"`
		Output  int `json:"completion_tokens"`
		Cost    float64
		Details struct {
			Cached int `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
	}
}

type callDelta struct {
	Index int
	toolCall
}

// reply gathers a stream.
type reply struct {
	text               chat.Stream
	reasoning, refusal strings.Builder
	calls              []callDelta
	usage              model.Usage
	finish             string
	fromOllama         bool
}

func send(ctx context.Context, to chat.Endpoint, turn chat.Turn, progress func(model.Update)) (chat.Answer, error) {
	body, err := newRequest(to, turn)
	if err != nil {
		return chat.Answer{}, err
	}
	got := reply{text: chat.Stream{Progress: progress}}
	err = to.Events(ctx, path, body, got.add)
	// Some servers leave out [DONE]. A finish reason ends the answer just as well.
	if err != nil && (got.finish == "" || ctx.Err() != nil) {
		return chat.Answer{}, err
	}
	return got.answer(turn)
}

func (r *reply) add(data []byte) (done bool, err error) {
	if string(data) == "[DONE]" {
		return true, nil
	}
	var next chunk
	if err := httpapi.Decode(data, &next); err != nil {
		return false, err
	}
	r.fromOllama = r.fromOllama || next.Fingerprint == "fp_ollama"
	if usage := next.Usage; usage != nil {
		r.usage = model.Usage{Input: usage.Input, Output: usage.Output, Cached: usage.Details.Cached, USD: usage.Cost}
	}
	if len(next.Choices) == 0 {
		return false, nil
	}
	delta := next.Choices[0].Delta
	if err := r.text.Say(delta.Content, cmp.Or(delta.ReasoningContent, delta.Reasoning)); err != nil {
		return false, err
	}
	r.finish = cmp.Or(next.Choices[0].FinishReason, r.finish)
	r.reasoning.WriteString(delta.ReasoningContent)
	r.refusal.WriteString(delta.Refusal)
	for _, piece := range delta.ToolCalls {
		r.addCall(piece)
	}
	return false, nil
}

// addCall joins a call's pieces by index. Some servers give every call index 0, so a new ID starts a new call too.
func (r *reply) addCall(piece callDelta) {
	for i, call := range slices.Backward(r.calls) {
		if call.Index == piece.Index && (piece.ID == "" || piece.ID == call.ID) {
			r.calls[i].Function.Name = cmp.Or(call.Function.Name, piece.Function.Name)
			r.calls[i].Function.Arguments += piece.Function.Arguments
			return
		}
	}
	piece.ID, piece.Type = cmp.Or(piece.ID, fmt.Sprint("call_", len(r.calls))), "function"
	r.calls = append(r.calls, piece)
}

func (r *reply) answer(turn chat.Turn) (answer chat.Answer, err error) {
	const mostBytesPerToken = 6
	switch {
	case r.refusal.Len() > 0 || r.finish == "content_filter":
		return answer, chat.Declined(cmp.Or(r.refusal.String(), "a content filter stopped the answer"))
	case r.finish == "error":
		return answer, &model.Failure{Cause: "the server broke off the answer with an error", Remedy: "retry later"}
	case r.fromOllama && r.usage.Input > 0 && r.usage.Input*mostBytesPerToken < len(turn.Prompt):
		return answer, &model.Failure{
			Cause:  fmt.Sprintf("the server is an Ollama, and read only %d tokens of the prompt", r.usage.Input),
			Remedy: "use provider: ollama, which can size the context",
			Err:    model.ErrTooLong,
		}
	}
	answer = chat.Answer{Text: r.text.Text(), Usage: r.usage, Truncated: r.finish == "length"}
	asked := message{Role: "assistant", Content: answer.Text, Reasoning: r.reasoning.String()}
	for _, call := range r.calls {
		call.Function.Arguments = cmp.Or(call.Function.Arguments, "{}")
		asked.ToolCalls = append(asked.ToolCalls, call.toolCall)
		answer.Calls = append(answer.Calls, chat.Call{ID: call.ID, Name: call.Function.Name, Arguments: json.RawMessage(call.Function.Arguments)})
	}
	answer.Native, err = json.Marshal(asked)
	return answer, err
}
