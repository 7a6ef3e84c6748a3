package reply

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/moot/moot/pipeline/finding"
)

func TestAnAnswerInAnEnvelope(t *testing.T) {
	for _, envelope := range []string{
		`%s`,
		`{"model":"m","response":%s,"done":true}`,
		`{"type":"result","is_error":false,"result":%s}`,
		`{"id":"1","error":null,"choices":[{"message":{"role":"assistant","content":%s}}]}`,
		`{"content":[{"type":"thinking","thinking":` + strconv.Quote(draft) + `},{"type":"text","text":%s}]}`,
		`{"name":"report","arguments":%s}`,
	} {
		wrapped := func(text string) string { return fmt.Sprintf(envelope, strconv.Quote(text)) + "\n" }
		got, notes, err := findingsIn(wrapped("<think>" + draft + "</think>\n" + fence("json", "["+injection+"]")))
		if err != nil || notes != nil || !reflect.DeepEqual(got, []finding.Finding{wantInjection}) {
			t.Errorf("%s: got %+v, %q, %v", envelope, got, notes, err)
		}
		if got, _, err := findingsIn(wrapped("[]")); got != nil || err != nil {
			t.Errorf("%s, clean: got %+v, %v", envelope, got, err)
		}
		if _, _, err := findingsIn(wrapped("Looks fine.")); err == nil {
			t.Errorf("%s: prose passed for a clean review", envelope)
		}
		if got, _, err := challengesIn(wrapped(`{"verdicts":[{"id":"c1","falsified":true,"confidence":1}]}`), []string{"c1"}); len(got) != 1 {
			t.Errorf("%s, challenges: got %+v, %v", envelope, got, err)
		}
	}
}

func TestAnEnvelopeHidesNoFailureAndNoFinding(t *testing.T) {
	for _, text := range []string{`{"is_error":true,"result":"[]"}`, `{"error":"quota","response":"[]"}`, `{"response":"[]","done":fa`} {
		if _, _, err := findingsIn(text); err == nil {
			t.Errorf("%s passed for a clean review", text)
		}
	}
	if got, _, err := findingsIn(`{"path":"a.py","line":3,"text":"It returns\n[]"}`); len(got) != 1 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAReplyInUTF16IsNamed(t *testing.T) {
	if _, _, err := findingsIn("\xff\xfe[\x00]\x00"); err == nil || !strings.Contains(err.Error(), "UTF-8") {
		t.Error(err)
	}
}

func TestAFullListIsNoted(t *testing.T) {
	schema := json.RawMessage(`{"properties":{"findings":{"type":"array","maxItems":2}}}`)
	for text, noted := range map[string]bool{
		injection: false, injection + "," + leak: true, injection + "," + injection: true,
		injection + "," + leak + "," + leak: false, // nothing held this reviewer to the schema
	} {
		list := read("[" + text + "]").harvest()
		if notes := list.atCap(schema); (len(notes) == 1 && strings.Contains(notes[0], "limit of 2")) != noted {
			t.Errorf("%s: %q", text, notes)
		}
	}
	empty := read("[]").harvest()
	if notes := empty.atCap(nil); notes != nil {
		t.Errorf("without a schema: %q", notes)
	}
}
