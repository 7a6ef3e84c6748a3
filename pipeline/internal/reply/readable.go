package reply

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/moot/moot/pipeline/model"
)

// Readable turns a reply, cut off anywhere, into plain lines for a pane: prose as it is, and JSON as what it says.
// The text is still untrusted.
func Readable(stage model.Stage, partial string) string {
	a := read(partial)
	if stage == model.Ask {
		return a.String()
	}
	var blocks []string
	var prose strings.Builder
	for _, p := range a.pieces {
		text := describe(stage, p)
		if text == "" && !p.framing() {
			prose.WriteString(p.text)
			continue
		}
		blocks = append(blocks, withoutFences(prose.String()), text)
		prose.Reset()
	}
	if !a.overlong {
		blocks = append(blocks, withoutFences(withoutOpening(prose.String())))
	}
	return paragraphs(blocks)
}

// framing reports whether the piece is the answer's JSON, and not a bracket in prose or code.
func (p piece) framing() bool {
	return p.json != nil && (p.json.find(hasAnswerKey) != nil || !p.code && p.opensLine && p.endsLine)
}

// withoutOpening drops the `{"find` with which a stream may end before it is recognisably JSON.
func withoutOpening(prose string) string {
	i := strings.LastIndexAny(prose, "[{")
	key := strings.Trim(prose[i+1:], blank+":")
	if i < 0 || key != "" && (key[0] != '"' || strings.ContainsAny(key, blank+"]}")) {
		return prose
	}
	return strings.TrimRight(prose[:i], blank+"[{")
}

func paragraphs(blocks []string) string { return joinFilled("\n\n", blocks...) }

func joinFilled(separator string, texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), separator)
}

// withoutFences also drops what only frames JSON: the punctuation between values, and the first bytes of a marker.
func withoutFences(prose string) string {
	var kept strings.Builder
	for line := range strings.Lines(prose) {
		trimmed := strings.TrimSpace(line)
		growing := trimmed != "" && !strings.HasSuffix(line, "\n") && partialMarker(trimmed)
		if !growing && !strings.HasPrefix(trimmed, "```") {
			kept.WriteString(line)
		}
	}
	if strings.Trim(kept.String(), blank+",]}") == "" {
		return ""
	}
	return strings.TrimSuffix(strings.TrimSpace(kept.String()), "```json")
}

func describe(stage model.Stage, p piece) string {
	if p.json == nil {
		return ""
	}
	var blocks []string
	each := func(match func(*value) bool, spell func(*value) string) {
		for _, v := range p.json.find(match) {
			blocks = append(blocks, spell(v))
		}
	}
	switch stage {
	case model.Review:
		each(startsFinding, describeFinding)
		if len(blocks) == 0 && p.clean() {
			blocks = []string{"No findings."}
		}
		blocks = slices.Insert(blocks, 0, p.json.get(reasoningKeys...).prose())
	case model.Falsify, model.Recheck:
		each(startsVerdict, describeVerdict)
	case model.Summary:
		each(isDraft, describeDraft)
	case model.Vote:
		blocks = append(blocks, p.json.get(rationaleKeys...).prose())
		each(isRanking, describeRanking)
	}
	if text := paragraphs(blocks); text != "" || !p.framing() {
		return text
	}
	return describeOther(p.json)
}

func startsFinding(v *value) bool {
	return !holdsFindings(v) && (v.get(fileKeys...) != nil || v.get("title", "severity") != nil || isFinding(v, false))
}

func describeFinding(v *value) string {
	f := entry{value: v}.finding()
	var label string
	if !f.Unrated && v.get(severityKeys...).closed {
		label = strings.ToUpper(string(f.Severity))
	}
	if v.get(titleKeys...) == nil {
		f.Title = ""
	}
	return joinFilled("\n", joinFilled(" ", label, f.Location(), f.Title), f.Body)
}

func startsVerdict(v *value) bool {
	return v.get(idKeys...) != nil || v.get(falsifiedKeys...) != nil || v.get(standingKeys...) != nil
}

func describeVerdict(v *value) string {
	label, sure := string(standing(v)), ""
	if yes, ok := falsified(v); ok && yes {
		label = "falsified"
	} else if ok {
		label = cmp.Or(string(claimStanding(v)), "stands")
	}
	if stated := v.get("confidence"); stated != nil && stated.closed {
		if n, ok := confidence(stated.scalar()); ok {
			sure = fmt.Sprintf("%.2f", n)
		}
	}
	return joinFilled("\n", joinFilled(" ", claimID(v), label, sure), v.get(rationaleKeys...).prose())
}

func describeDraft(v *value) string {
	var blocks []string
	for i, heading := range []string{"TL;DR", "Changed files", "Risk", "How to verify"} {
		if text := v.get(sectionKeys[i]...).prose(); text != "" {
			blocks = append(blocks, heading+"\n"+text)
		}
	}
	if text := v.get("walkthrough").prose(); text != "" {
		blocks = append(blocks, "Walkthrough\n"+text)
	}
	return paragraphs(blocks)
}

func describeRanking(v *value) string {
	if text := v.phrase(); text != "" {
		return "Ranking: " + strings.ReplaceAll(text, "; ", ", ")
	}
	return ""
}

// describeOther spells JSON of no known shape.
func describeOther(v *value) string {
	if v.is(object) && len(v.items) == 1 {
		v = v.items[0]
	}
	return v.prose()
}
