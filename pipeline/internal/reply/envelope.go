package reply

import (
	"encoding/json"
	"slices"
	"strings"
)

// envelopeKeys are where APIs and CLIs put a model's text. A script that wraps one often prints all that it got.
var envelopeKeys = []string{"response", "result", "content", "text", "arguments"}

// read finds the answer in a reply, also where that is one JSON string, or lies in the strings of an envelope.
func read(text string) answer {
	outer := scan(text)
	var enclosed string
	if !strings.HasPrefix(text, `"`) || json.Unmarshal([]byte(text), &enclosed) != nil {
		enclosed = outer.enclosed()
	}
	if enclosed == "" {
		return outer
	}
	inner := scan(enclosed)
	if inner.find(hasAnswerKey) == nil && !inner.clean() {
		return outer
	}
	return inner
}

// enclosed is the text in an answer that is one object, unless that reports an error or is an answer itself.
func (a answer) enclosed() string {
	text := a.String()
	at := slices.IndexFunc(a.pieces, func(p piece) bool { return p.json.is(object) && p.json.closed && p.text == text })
	if at < 0 {
		return ""
	}
	envelope := a.pieces[at].json
	speaks := func(v *value) bool { return hasAnswerKey(v) || isFinding(v, false) }
	if envelope.find(speaks) != nil || envelope.failure() != "" {
		return ""
	}
	var texts []string
	for _, v := range envelope.find(func(v *value) bool { return v.is(quoted) && v.named(envelopeKeys) }) {
		texts = append(texts, v.text)
	}
	return strings.Join(texts, "\n")
}
