package reply

import (
	"fmt"
	"strconv"
	"strings"
)

// The limits on one reply. Lengths are in bytes. Whatever they shorten ends in an ellipsis.
const (
	maxFindings = 2000
	maxTitle    = 300
	maxPath     = 4096
	maxText     = 16_000
)

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// limiter shortens texts, and counts them for a note.
type limiter struct{ shortened int }

func (l *limiter) limit(text string, limit int) string {
	if len(text) > limit {
		l.shortened++
	}
	return shorten(text, limit)
}

func (l *limiter) note(notes []string) []string {
	return noteCount(notes, l.shortened, "overlong text was shortened", "overlong texts were shortened")
}

// noteCount adds a note about n things, unless there are none.
func noteCount(notes []string, n int, one, many string) []string {
	switch n {
	case 0:
		return notes
	case 1:
		return append(notes, "1 "+one+".")
	default:
		return append(notes, fmt.Sprintf("%d %s.", n, many))
	}
}

// lineRange reads 12, "L12", "12-14", "lines 12 to 14", [12, 14] and {"start": 12, "end": 14}.
// Of "12, 40", which names two places, it takes the first.
func lineRange(v *value) (first, last int) {
	switch {
	case v.is(object):
		first, _ = lineRange(v.get("start", "from", "begin", "first", "line", "startline"))
		last, _ = lineRange(v.get("end", "to", "last", "endline"))
		return first, last
	case v.is(list) && len(v.items) > 0:
		first, last = lineRange(v.items[0])
		if n := len(v.items); n > 1 {
			if end, _ := lineRange(v.items[n-1]); n == 2 || end == first+n-1 {
				last = end
			}
		}
		return first, last
	}
	text := v.scalar()
	if strings.HasPrefix(text, "-") {
		return 0, 0
	}
	first, _, rest := nextNumber(text)
	last, between, _ := nextNumber(rest)
	switch strings.Trim(between, " L") {
	case "-", "–", "—", "..", "...", "to", "~":
		return first, last
	default:
		return first, 0
	}
}

func nextNumber(text string) (n int, before, after string) {
	start := strings.IndexAny(text, "0123456789")
	if start < 0 {
		return 0, "", ""
	}
	after = strings.TrimLeft(text[start:], "0123456789")
	// A number out of range becomes the largest, which anchoring then reports as missing.
	wide, _ := strconv.ParseInt(text[start:len(text)-len(after)], 10, 31)
	return int(wide), text[:start], after
}

// unsure is the confidence of a verdict that states none: enough to contest a claim, too little to refute it.
const unsure = 0.5

// confidence reads 0.85, 85, "85%", "8/10" and "high".
func confidence(text string) (float64, bool) {
	switch plainName(text) {
	case "certain", "veryhigh", "high":
		return 0.9, true
	case "medium", "moderate":
		return 0.6, true
	case "low", "verylow":
		return 0.3, true
	}
	top, bottom, fraction := strings.Cut(strings.Replace(text, "%", "/100", 1), "/")
	n, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(top), ",", ".", 1), 64)
	if fraction {
		scale, _ := strconv.ParseFloat(strings.TrimSpace(bottom), 64)
		n /= scale
	} else if n > 1 {
		n /= 100
	}
	if err == nil && n >= 0 && n <= 1 {
		return n, true
	}
	return unsure, false
}

// code returns a quote or a suggestion without the fence that a model may have put around it.
func code(v *value) string {
	text := v.lines()
	if trimmed := strings.TrimSpace(text); strings.HasPrefix(trimmed, "```") && strings.HasSuffix(trimmed, "\n```") {
		_, text, _ = strings.Cut(strings.TrimSuffix(trimmed, "```"), "\n")
	}
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "", "...", "n/a", "none", "null":
		return ""
	}
	return strings.Trim(text, "\r\n")
}

// matchID returns the one of ids that the model meant: "c1" may come back as "C1", "claim 1" or 1.
func matchID(text string, ids []string) (string, bool) {
	name := plainName(text)
	for _, id := range ids {
		if plainName(id) == name {
			return id, true
		}
	}
	for _, prefix := range []string{"claim", "draft", "finding"} {
		name = strings.TrimPrefix(name, prefix)
	}
	for _, id := range ids {
		if name != "" && (name == id || name == strings.TrimLeft(id, "cd")) {
			return id, true
		}
	}
	return "", false
}
