package prompt

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/moot/moot/pipeline/falsify"
	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/journal"
)

// schema is the part of JSON Schema that both OpenAI's strict mode and Ollama's grammar take.
type schema struct {
	Type       string     `json:"type"`
	Enum       []string   `json:"enum,omitempty"`
	Items      *schema    `json:"items,omitempty"`
	MinItems   int        `json:"minItems,omitempty"`
	MaxItems   int        `json:"maxItems,omitempty"`
	Properties properties `json:"properties,omitempty"`
	Required   []string   `json:"required,omitempty"`
	Additional *bool      `json:"additionalProperties,omitempty"`
}

type property struct {
	name   string
	schema schema
}

// properties keep their order, in which a model writes them: evidence goes before the judgement that rests on it.
type properties []property

func (p properties) MarshalJSON() ([]byte, error) {
	members := make([]string, len(p))
	for i, member := range p {
		name, _ := json.Marshal(member.name) // a string cannot fail
		members[i] = string(name) + ":" + string(member.schema.json())
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

func (s schema) json() json.RawMessage {
	text, _ := json.Marshal(s) // strings and numbers cannot fail
	return text
}

var (
	aString   = schema{Type: "string"}
	anInteger = schema{Type: "integer"}
	aNumber   = schema{Type: "number"}
	aBoolean  = schema{Type: "boolean"}
)

func object(members ...property) schema {
	s := schema{Type: "object", Properties: members, Additional: new(false)}
	for _, member := range members {
		s.Required = append(s.Required, member.name)
	}
	return s
}

func list(item schema, least, most int) schema {
	return schema{Type: "array", Items: &item, MinItems: least, MaxItems: most}
}

func oneOf[S ~string](values ...S) schema {
	s := aString
	for _, value := range values {
		s.Enum = append(s.Enum, string(value))
	}
	return s
}

// maxFileChoices keeps a schema within what hosted models take.
const maxFileChoices = 50

// reviewSchema lists the files where it can, since a small model otherwise makes up paths. Made to start with
// a title, such a model names a common kind of bug and invents one to fit, so its reasoning and the body come first.
func reviewSchema(files, lenses []string, most int, instructions string) json.RawMessage {
	file := aString
	if len(files) <= maxFileChoices && !slices.ContainsFunc(files, needsEscaping) {
		file = oneOf(files...)
	}
	var analysis properties
	for _, lens := range lenses {
		analysis = append(analysis, property{lens, aString})
	}
	members := properties{{"analysis", object(analysis...)}, {"findings", list(object(
		property{"body", aString},
		property{"title", aString},
		property{"file", file},
		property{"quote", aString},
		property{"line", anInteger},
		property{"end_line", anInteger},
		property{"severity", oneOf(finding.Severities()...)},
		property{"lens", oneOf(lenses...)},
		property{"suggestion", aString},
	), 0, most)}}
	return object(members.namedIn(instructions, "analysis")...).json()
}

// needsEscaping tells a path that a grammar or a strict schema might refuse.
func needsEscaping(path string) bool { return strconv.Quote(path) != `"`+path+`"` }

// falsifySchema asks only for what the instructions name, since a replay or a program may bring older ones.
func falsifySchema(ids []string, instructions string) json.RawMessage {
	members := properties{
		{"id", oneOf(ids...)},
		{"quote", aString},
		{"rationale", aString},
		{"trigger", aString},
		{"standing", oneOf(falsify.Confirmed, falsify.Unproven, falsify.Disproved)},
		{"falsified", aBoolean},
		{"confidence", aNumber},
		{"worth", anInteger},
		{"same_as", list(oneOf(ids...), 0, len(ids))},
	}
	members = members.namedIn(instructions, "trigger", "standing", "worth", "same_as")
	return object(property{"verdicts", list(object(members...), len(ids), len(ids))}).json()
}

// namedIn leaves out those of the optional members that the instructions do not name.
func (p properties) namedIn(instructions string, optional ...string) properties {
	return slices.DeleteFunc(p, func(member property) bool {
		return slices.Contains(optional, member.name) && !strings.Contains(instructions, `"`+member.name+`"`)
	})
}

func recheckSchema(ids []string) json.RawMessage {
	return object(property{"rechecks", list(object(
		property{"id", oneOf(ids...)},
		property{"rationale", aString},
		property{"standing", oneOf(journal.Resolved, journal.PartlyResolved, journal.StillPresent, journal.NotVerifiable)},
	), len(ids), len(ids))}).json()
}

// summarySchema has a walkthrough unless steps is 0.
func summarySchema(steps int) json.RawMessage {
	members := []property{{"tldr", aString}, {"files_changed", aString}, {"risk", aString}, {"test_plan", aString}}
	if steps > 0 {
		members = append(members, property{"walkthrough", list(object(property{"file", aString}, property{"note", aString}), 0, steps)})
	}
	return object(members...).json()
}

func voteSchema(ids []string) json.RawMessage {
	return object(property{"rationale", aString}, property{"ranking", list(oneOf(ids...), len(ids), len(ids))}).json()
}

func evolveSchema(ids []string) json.RawMessage {
	return object(property{"suggestions", list(object(
		property{"evidence", list(oneOf(ids...), 0, 10)},
		property{"kind", oneOf("lens", "guidance")},
		property{"name", aString},
		property{"text", aString},
	), 0, 5)}).json()
}
