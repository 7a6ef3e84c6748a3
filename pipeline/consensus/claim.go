package consensus

import (
	"cmp"
	"math"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/moot/moot/pipeline/finding"
)

const (
	// fragmentWeight keeps a long identifier from outweighing the prose, which is what tells two defects apart.
	fragmentWeight = 0.4
	// unseenFindings is added to the number of findings, or in a small review every shared word would look common.
	unseenFindings = 10
)

// claim is a finding, read for comparison with the others of its review.
type claim struct {
	*finding.Finding
	credit Credit
	index  int
	place  place
	// terms is a TF-IDF vector of length 1.
	terms []term
	// topic holds the kinds of defect in the title or, if it names none, in the body. mentions holds both.
	topic, mentions kinds
	tone            tone
	// letters is the length of the longer of title and body.
	letters       int
	quotesItsCode bool
}

type term struct {
	id     int32
	role   role
	weight float64
}

func readClaims(findings []finding.Finding) []*claim {
	words := vocabulary{ids: map[string]int32{}, tokens: map[string][]term{}}
	claims := make([]*claim, len(findings))
	for i := range findings {
		f := &findings[i]
		title, body := norm.NFKC.String(f.Title), norm.NFKC.String(f.Body)
		titleKinds, titleTone := readCues(title)
		bodyKinds, bodyTone := readCues(body)
		claims[i] = &claim{
			Finding: f, index: i, place: placeOf(*f), terms: words.count(title, body),
			topic: cmp.Or(titleKinds, bodyKinds), mentions: titleKinds | bodyKinds, tone: titleTone | bodyTone,
			letters: max(utf8.RuneCountInString(title), utf8.RuneCountInString(body)), quotesItsCode: quotesItsCode(f),
		}
	}
	rarity := words.rarity(len(claims))
	for _, c := range claims {
		weigh(c.terms, rarity)
	}
	return claims
}

// quotesItsCode reports whether a finding has a quote that the lines it points at bear out, where those are known.
func quotesItsCode(f *finding.Finding) bool {
	quote := strings.Join(strings.Fields(f.Quote), "")
	if quote == "" {
		return false
	}
	code := strings.Join(strings.Fields(f.Code), "")
	return strings.Contains(code, quote) || strings.Contains(quote, code)
}

// vocabulary numbers the terms of one review.
type vocabulary struct {
	ids map[string]int32
	// tokens remembers the terms of each token, since most tokens come again.
	tokens map[string][]term
	// spread counts, by ID, the findings that use a term.
	spread []int
	// slots holds, by ID, where count keeps a term in its list, from 1. It is all zero between calls.
	slots []int
}

func (v *vocabulary) termsOf(token string, script script) []term {
	terms, known := v.tokens[token]
	if !known {
		eachTerm(token, script, func(word string, role role) {
			id, known := v.ids[word]
			if !known {
				id = int32(len(v.spread))
				v.ids[word], v.spread, v.slots = id, append(v.spread, 0), append(v.slots, 0)
			}
			terms = append(terms, term{id: id, role: role})
		})
		v.tokens[token] = terms
	}
	return terms
}

// count returns the distinct terms of one finding, each weighted by the number of times that it occurs.
func (v *vocabulary) count(title, body string) []term {
	const bytesPerTerm, usualTerms = 6, 100
	terms := make([]term, 0, min(usualTerms, (len(title)+len(body))/bytesPerTerm))
	add := func(token string, script script, quoted bool) {
		for _, t := range v.termsOf(token, script) {
			if quoted {
				t.role = min(t.role, name)
			}
			if v.slots[t.id] == 0 {
				terms = append(terms, t)
				v.slots[t.id] = len(terms)
			}
			kept := &terms[v.slots[t.id]-1]
			kept.role, kept.weight = max(kept.role, t.role), kept.weight+1
		}
	}
	eachWord(title, add)
	eachWord(body, add)
	for _, t := range terms {
		v.spread[t.id]++
		v.slots[t.id] = 0
	}
	return terms
}

// rarity returns the inverse document frequency of each term.
func (v *vocabulary) rarity(findings int) []float64 {
	rarity := make([]float64, len(v.spread))
	for id, spread := range v.spread {
		rarity[id] = math.Log(1 + float64(findings+unseenFindings)/float64(spread))
	}
	return rarity
}

// weigh turns counts into a TF-IDF vector of length 1.
func weigh(terms []term, rarity []float64) {
	squares := 0.0
	for i := range terms {
		t := &terms[i]
		t.weight = (1 + math.Log(t.weight)/2) * rarity[t.id]
		if t.role == fragment {
			t.weight *= fragmentWeight
		}
		squares += t.weight * t.weight
	}
	length := math.Sqrt(squares)
	for i := range terms {
		terms[i].weight /= length
	}
}
