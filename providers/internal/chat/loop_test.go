package chat

import (
	"context"
	"encoding/json"
	"slices"
	"testing"

	"github.com/moot/moot/pipeline/model"
	"github.com/moot/moot/providers/internal/apitest"
)

// glutton reads a big file, many times at once, for as long as it may.
func glutton(turns *[]Turn, callsAtOnce int) Send {
	return func(_ context.Context, turn Turn, _ func(model.Update)) (Answer, error) {
		*turns = append(*turns, turn)
		if turn.Final {
			return Answer{Text: "done"}, nil
		}
		return Answer{Calls: slices.Repeat([]Call{{Name: "read_file", Arguments: json.RawMessage(`{"path":"big.go"}`)}}, callsAtOnce)}, nil
	}
}

func TestTheLoopEndsInsideTheContext(t *testing.T) {
	for _, test := range []struct{ contextTokens, callsAtOnce, turns int }{
		{1_000_000, 1, maxRounds + 1}, {1_000_000, 20, 4}, {8192, 1, 3}, {4096, 5, 2}, {1500, 1, 1},
	} {
		var turns []Turn
		conversation := Conversation{Send: glutton(&turns, test.callsAtOnce), Workspace: apitest.Workspace(t), ContextTokens: test.contextTokens}
		reply, err := conversation.Ask(t.Context(), apitest.Review(), func(model.Update) {})
		if err != nil || reply.Text != "done" || len(turns) != test.turns || reply.Looked != (test.turns > 1) || !reply.Usage.Estimated {
			t.Errorf("%+v: %+v, %v after %d turns", test, reply, err, len(turns))
		}
		for _, turn := range turns {
			if turn.MaxTokens < 1000 || turn.tokens()+turn.MaxTokens > test.contextTokens {
				t.Errorf("%+v: a turn of %d tokens and %d for its answer", test, turn.tokens(), turn.MaxTokens)
			}
		}
	}
}

func TestDraftsAndVotesGetNoTools(t *testing.T) {
	for _, stage := range []model.Stage{model.Summary, model.Vote} {
		var turns []Turn
		conversation := Conversation{Send: glutton(&turns, 1), Workspace: apitest.Workspace(t), ContextTokens: 100_000}
		if _, err := conversation.Ask(t.Context(), model.Request{Stage: stage}, func(model.Update) {}); err != nil || len(turns) != 1 || turns[0].Tools != nil {
			t.Errorf("%s: %v, %+v", stage, err, turns)
		}
	}
}

func TestAnOverflowFromToolsFallsBackToThePlainRequest(t *testing.T) {
	var turns []Turn
	conversation := Conversation{Workspace: apitest.Workspace(t), ContextTokens: 100_000}
	conversation.Send = func(ctx context.Context, turn Turn, progress func(model.Update)) (Answer, error) {
		if len(turn.Rounds) > 0 {
			return Answer{}, model.ErrTooLong
		}
		return glutton(&turns, 1)(ctx, turn, progress)
	}
	reply, err := conversation.Ask(t.Context(), apitest.Review(), func(model.Update) {})
	if last := turns[len(turns)-1]; err != nil || reply.Text != "done" || reply.Looked || last.Prompt != apitest.Review().Prompt() {
		t.Errorf("%+v, %v after %+v", reply, err, last)
	}
}

func TestAnAnswerAfterALookKeepsTheToolsAndSoTheServersCache(t *testing.T) {
	var turns []Turn
	conversation := Conversation{Workspace: apitest.Workspace(t), ContextTokens: 100_000, LookFirst: true}
	conversation.Send = func(_ context.Context, turn Turn, _ func(model.Update)) (Answer, error) {
		turns = append(turns, turn)
		return Answer{Text: "READY"}, nil
	}
	_, err := conversation.Ask(t.Context(), apitest.Review(), func(model.Update) {})
	if err != nil || len(turns) != 2 || !turns[1].Final || len(turns[1].Schema) == 0 || len(turns[1].Tools) != len(turns[0].Tools) {
		t.Errorf("%v after %+v", err, turns)
	}
}

func TestNearby(t *testing.T) {
	for host, want := range map[string]bool{
		"localhost": true, "::1": true, "192.168.1.4": true, "desktop": true, "desktop.local": true, "api.openai.com": false, "203.0.113.9": false,
	} {
		if nearby(host) != want {
			t.Errorf("%s: want %t", host, want)
		}
	}
}

func TestBaseURL(t *testing.T) {
	for address, want := range map[string]string{
		"http://host:8000":                           "http://host:8000/v1",
		"https://host/v1/\r\n":                       "https://host/v1",
		"https://host/api":                           "https://host/api/v1",
		"https://host/v1beta/openai":                 "https://host/v1beta/openai",
		"https://host/deploy/x/chat/completions?v=2": "https://host/deploy/x?v=2",
		"localhost:8080":                             "http://localhost:8080/v1",
		"host/v1":                                    "",
		"ftp://host":                                 "",
	} {
		base, err := baseURL(address, "chat/completions")
		if (err != nil) != (want == "") || err == nil && base.String() != want {
			t.Errorf("%q gave %v, %v; want %q", address, base, err, want)
		}
	}
}
