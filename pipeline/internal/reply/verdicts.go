package reply

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/moot/moot/pipeline/falsify"
	"github.com/moot/moot/pipeline/journal"
)

var (
	idKeys        = []string{"id", "claimid", "claim", "findingid", "finding"}
	rationaleKeys = []string{"rationale", "reason", "reasoning", "explanation", "argument", "justification"}
	falsifiedKeys = []string{"falsified", "isfalsified", "refuted", "falsepositive", "verdict"}
	standingKeys  = []string{"standing", "status", "verdict", "resolved"}
)

// Verdicts is what a reply to a challenge holds.
type Verdicts struct {
	Challenges []falsify.Challenge
	Notes      []string
	// Partial says that there may have been more than could be read.
	Partial bool
}

// Same reports whether the verdict on either claim says that it repeats the other.
func (v Verdicts) Same(a, b string) bool {
	return slices.ContainsFunc(v.Challenges, func(c falsify.Challenge) bool {
		return c.Compared != nil && (c.Claim == a && slices.Contains(c.Compared.SameAs, b) || c.Claim == b && slices.Contains(c.Compared.SameAs, a))
	})
}

// Challenges reads a challenger's verdicts on the claims with the given ids. Each Challenge's Claim is one of ids.
// A claim with no usable verdict gets no Challenge; a reply with none at all is an error.
func Challenges(text string, ids []string) (Verdicts, error) {
	a := read(text)
	verdicts := a.find(func(v *value) bool { _, ok := falsified(v); return ok && v.closed })
	if len(verdicts) == 0 {
		return Verdicts{}, a.lacks("list of verdicts")
	}
	matched, unknown, repeated := matchClaims(verdicts, ids)
	if len(matched) == 0 {
		return Verdicts{}, errUnknownIDs(ids)
	}
	var challenges []falsify.Challenge
	var limits limiter
	var unrated, torn int
	for _, v := range matched {
		challenge := falsify.Challenge{
			Claim:     v.id,
			Rationale: limits.limit(v.get(rationaleKeys...).prose(), maxText),
			Quote:     limits.limit(code(v.get(quoteKeys...)), maxText),
		}
		challenge.Falsified, _ = falsified(v.value)
		challenge.Standing, challenge.Worth = claimStanding(v.value), worth(v.get("worth"))
		challenge.Trigger = limits.limit(trigger(v.get("trigger")), maxText)
		challenge.Compared = comparison(v, ids)
		if challenge.Falsified != (challenge.Standing == falsify.Disproved) && challenge.Standing != "" {
			// It says both, so it is evidence of neither.
			challenge.Standing, challenge.Falsified, challenge.Confidence = falsify.Unproven, true, 0
			torn++
			challenges = append(challenges, challenge)
			continue
		}
		var rated bool
		if challenge.Confidence, rated = confidence(v.get("confidence", "certainty").scalar()); !rated {
			unrated++
		}
		challenges = append(challenges, challenge)
	}
	notes := a.losses("verdicts")
	notes = noteCount(notes, unknown, "verdict on an unknown claim was left out", "verdicts on unknown claims were left out")
	notes = noteCount(notes, repeated, "repeated verdict was left out", "repeated verdicts were left out")
	notes = noteCount(notes, len(ids)-len(matched), "claim got no verdict", "claims got no verdict")
	notes = noteCount(notes, unrated, "verdict states no confidence, and counts as 0.5", "verdicts state no confidence, and count as 0.5")
	notes = noteCount(notes, torn, "verdict contradicts itself, and counts as a doubt", "verdicts contradict themselves, and count as doubts")
	return Verdicts{challenges, limits.note(notes), a.cut() || a.damaged()}, nil
}

func falsified(verdict *value) (falsified, ok bool) {
	v := verdict.get(falsifiedKeys...)
	if standing := claimStanding(verdict); v == nil && standing != "" {
		return standing == falsify.Disproved, true
	}
	switch plainName(v.scalar()) {
	case "falsified", "refuted", "falsepositive", "invalid":
		return true, true
	case "notfalsified", "notrefuted", "stands", "upheld", "confirmed", "valid", "unproven":
		return false, true
	// A verdict of "true" could be about the claim or about its refutation.
	case "true", "yes", "1":
		return true, v.name != "verdict"
	case "false", "no", "0":
		return false, v.name != "verdict"
	default:
		return false, false
	}
}

func claimStanding(verdict *value) falsify.Standing {
	switch plainName(verdict.get("standing").scalar()) {
	case "confirmed":
		return falsify.Confirmed
	case "unproven", "unconfirmed", "uncertain":
		return falsify.Unproven
	case "refuted", "falsified":
		return falsify.Disproved
	default:
		return ""
	}
}

// trigger is empty where the challenger only filled the field in.
func trigger(v *value) string {
	if text := v.prose(); !slices.Contains([]string{"", "none", "n/a", "na", "null", "unknown", "no trigger"}, strings.ToLower(strings.Trim(text, " .-?"))) {
		return text
	}
	return ""
}

// worth reads 7, "7" and "7/10". It is nil for anything off the scale.
func worth(v *value) *float64 {
	n, err := strconv.ParseFloat(strings.TrimSuffix(v.scalar(), "/10"), 64)
	if err != nil || !(n >= 0 && n <= falsify.MaxWorth) {
		return nil
	}
	return &n
}

// comparison reads same_as. It is nil where that is absent, or names a claim that was not shown: the challenger meant
// that there is a repeat, so its list must not be taken for an empty one.
func comparison(verdict claimVerdict, ids []string) *falsify.Comparison {
	listed := verdict.get("sameas")
	if listed == nil {
		return nil
	}
	items := listed.items
	if !listed.is(list) {
		items = []*value{listed}
	}
	compared := &falsify.Comparison{SameAs: []string{}}
	for _, item := range items {
		id, known := matchID(item.scalar(), ids)
		if !known {
			return nil
		}
		if id != verdict.id && !slices.Contains(compared.SameAs, id) {
			compared.SameAs = append(compared.SameAs, id)
		}
	}
	return compared
}

// Rechecks reads what became of the earlier findings with the given ids. Each Recheck's Finding is one of ids.
func Rechecks(text string, ids []string) ([]journal.Recheck, error) {
	a := read(text)
	verdicts := a.find(func(v *value) bool { return v.closed && standing(v) != "" })
	if len(verdicts) == 0 {
		return nil, a.lacks("list of standings")
	}
	matched, _, _ := matchClaims(verdicts, ids)
	if len(matched) == 0 {
		return nil, errUnknownIDs(ids)
	}
	rechecks := make([]journal.Recheck, len(matched))
	for i, v := range matched {
		rechecks[i] = journal.Recheck{Finding: v.id, Standing: standing(v.value), Rationale: shorten(v.get(rationaleKeys...).prose(), maxText)}
	}
	return rechecks, nil
}

func standing(recheck *value) journal.Standing {
	switch plainName(recheck.get(standingKeys...).scalar()) {
	case "resolved", "fixed", "addressed":
		return journal.Resolved
	case "stillpresent", "present", "unresolved", "notresolved", "notfixed", "open":
		return journal.StillPresent
	case "partlyresolved", "partiallyresolved", "partiallyfixed", "partlyfixed", "partial":
		return journal.PartlyResolved
	case "notverifiable", "unverifiable", "unknown", "unclear":
		return journal.NotVerifiable
	default:
		return ""
	}
}

// claimVerdict is a verdict with the request's id of its claim.
type claimVerdict struct {
	*value
	id string
}

// matchClaims keeps the first verdict on each of ids. A verdict may leave its id out where there is one claim.
func matchClaims(verdicts []*value, ids []string) (matched []claimVerdict, unknown, repeated int) {
	seen := map[string]bool{}
	for _, v := range verdicts {
		id, known := matchID(claimID(v), ids)
		if len(ids) == 1 && v.get(idKeys...) == nil && !strings.ContainsAny(v.key, "0123456789") {
			id, known = ids[0], true
		}
		switch {
		case !known:
			unknown++
		case seen[id]:
			repeated++
		default:
			seen[id] = true
			matched = append(matched, claimVerdict{v, id})
		}
	}
	return matched, unknown, repeated
}

// claimID also reads the id of {"c1": {...}}.
func claimID(verdict *value) string { return cmp.Or(verdict.get(idKeys...).scalar(), verdict.key) }

func errUnknownIDs(ids []string) error {
	return errors.New("the reply names none of the ids that were asked about: " + strings.Join(ids, ", "))
}
