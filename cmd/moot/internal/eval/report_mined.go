package eval

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/moot/moot/ui/report"
)

// writeMined lists the cases that came from a history, since only a person can tell what their scores are worth.
func (r Report) writeMined(out *strings.Builder) {
	var chance float64
	for _, c := range r.Cases {
		if c.Origin == nil {
			return
		}
		chance += c.Origin.Chance
	}
	fmt.Fprintf(out, "\nA bug counts as found if a finding points within %d lines of what its fix changed, whatever it says.\n", slackLines)
	fmt.Fprintf(out, "One finding for each case, on any added line at random, would find %.1f of %d. Read the cases:\n", chance, len(r.Cases))
	for _, c := range r.Cases {
		c.Origin.write(out)
		kept := c.Results[len(c.Results)-1]
		for _, result := range c.Results {
			if result.Kind != Alone {
				continue
			}
			if len(result.Said) == 0 {
				writeLine(out, "  %s: %s", result.Name, nothingSaid(result))
			}
			for _, said := range result.Said {
				mark := "elsewhere"
				if said.Credited != "" {
					mark = "on the lines"
				}
				if !slices.ContainsFunc(kept.Said, func(other Said) bool { return other.Location == said.Location && other.Title == said.Title }) {
					mark += ", not selected"
				}
				writeLine(out, "  %s (%s): %s %s", result.Name, mark, said.Location, said.Title)
				writeLine(out, "      %s", said.Body)
			}
		}
	}
}

func nothingSaid(result Result) string {
	if result.Failure != "" {
		return "failed"
	}
	return "no findings"
}

func (o *Origin) write(out *strings.Builder) {
	var places []string
	for _, place := range o.Places {
		places = append(places, place.String())
	}
	out.WriteByte('\n')
	writeLine(out, "%.10s %s", o.Commit, o.Subject)
	writeLine(out, "  fixed by %.10s %s", o.Fix, o.FixSubject)
	writeLine(out, "  at %s", strings.Join(places, ", "))
}

// writeLine keeps untrusted text to its line.
func writeLine(out *strings.Builder, format string, args ...any) {
	out.WriteString(report.Plain(strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", " ")) + "\n")
}

// WriteCases lists a mined suite without reviewing it.
func (s Suite) WriteCases(w io.Writer, asJSON bool) error {
	origins := []*Origin{}
	var out strings.Builder
	for _, c := range s.Cases {
		origins = append(origins, c.Origin)
		c.Origin.write(&out)
	}
	if asJSON {
		return report.WriteJSON(w, origins)
	}
	_, err := io.WriteString(w, strings.TrimPrefix(out.String(), "\n"))
	return err
}
