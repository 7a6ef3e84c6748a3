package report

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"

	"github.com/moot/moot/pipeline/diff"
	"github.com/moot/moot/pipeline/journal"
	"github.com/moot/moot/themes"
	"github.com/moot/moot/ui/internal/render"
	"github.com/moot/moot/ui/internal/safe"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
)

func writeHTML(w io.Writer, state *journal.State, change *diff.Change) error {
	style, err := styleSheet()
	if err != nil {
		return err
	}
	digest := sha256.Sum256([]byte(style))
	page, err := template.New("page").Funcs(template.FuncMap{
		"style":     func() template.CSS { return template.CSS(style) },
		"styleHash": func() string { return base64.StdEncoding.EncodeToString(digest[:]) },
		"scripted":  func() string { return scriptedNotice },
		"code":      func(c journal.Cluster) []codeLine { return codeLines(change, c) },
		"agreement": func(c journal.Cluster) string { return agreement(state, c) },
		"work":      func(r journal.ReviewerState) []string { return work(state, r) },

		"markdown": markdownHTML, "duration": render.Duration, "usage": render.Usage, "location": location,
		"facts": facts, "gaps": gaps, "tally": tally, "risk": render.RiskWords, "remarks": remarks, "stance": stance,
		"omitted": omitted, "omission": omission, "earlier": earlierFindings,
		"stages": stages, "timeline": newTimeline, "ledgers": ledgers,
	}).Parse(pageTemplate)
	if err != nil {
		return fmt.Errorf("make the page: %w", err)
	}
	var out bytes.Buffer
	if err := page.Execute(&out, state); err != nil {
		return fmt.Errorf("make the page: %w", err)
	}
	_, err = io.WriteString(w, spellHidden(out.String()))
	return err
}

// spellHidden makes controls and direction overrides visible. It runs on the finished page, so that no field is missed.
func spellHidden(page string) string {
	var b strings.Builder
	for _, r := range strings.ReplaceAll(page, "\r\n", "\n") {
		if r != '\n' && r != '\t' && safe.Hidden(r) {
			b.WriteString(template.HTMLEscapeString(safe.Code(string(r))))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// styleSheet is page.css after the colours of the light and the dark theme, as variables.
func styleSheet() (string, error) {
	var sheets [2]string
	for i, name := range []string{"light", "dark"} {
		theme, err := themes.Load(name, "", false)
		if err != nil {
			return "", err
		}
		for key, color := range theme.All() {
			if color != "" {
				sheets[i] += fmt.Sprintf("--%s:%s;", key, color)
			}
		}
	}
	rules := strings.ReplaceAll(pageStyle, "\r", "") // a browser would, before it checks the hash
	return fmt.Sprintf("\n:root{%s}\n@media (prefers-color-scheme:dark){:root{%s}}\n%s", sheets[0], sheets[1], rules), nil
}

// markdownHTML renders untrusted Markdown. It has no raw HTML, and links and images are spelled out as text.
func markdownHTML(markdown string) (template.HTML, error) {
	source := []byte(markdown)
	document, ok := render.ParseMarkdown(source)
	if !ok {
		return template.HTML("<pre>" + template.HTMLEscapeString(markdown) + "</pre>"), nil
	}
	writer := goldmark.New(goldmark.WithExtensions(extension.Table), goldmark.WithRendererOptions(
		html.WithHardWraps(), renderer.WithNodeRenderers(util.Prioritized(inertLinks{}, 0)))).Renderer()
	var out strings.Builder
	err := writer.Render(&out, source, document)
	return template.HTML(out.String()), err
}

// inertLinks writes a link or an image as its text and its address.
type inertLinks struct{}

func (inertLinks) RegisterFuncs(nodes renderer.NodeRendererFuncRegisterer) {
	write := func(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
		var address []byte
		switch node := node.(type) {
		case *ast.Link:
			address = node.Destination
		case *ast.Image:
			address = node.Destination
		}
		if !entering {
			fmt.Fprintf(w, " (%s)", util.EscapeHTML(address))
		}
		return ast.WalkContinue, nil
	}
	nodes.Register(ast.KindLink, write)
	nodes.Register(ast.KindImage, write)
}

type codeLine struct {
	Number int
	Sign   string
	// Kind is "added", "removed" or "kept", and Pointed says that the finding is about this line.
	Kind    string
	Pointed bool
	Pieces  []codePiece
}

// codePiece is a run of code with the key of its colour in a theme.
type codePiece struct{ Text, Color string }

func codeLines(change *diff.Change, cluster journal.Cluster) []codeLine {
	lines := excerpt(change, cluster.Finding)
	texts := collect(lines, func(line diff.Line) string { return safe.Code(clip(line.Text)) })
	kinds := map[diff.Op]string{diff.Add: "added", diff.Remove: "removed", diff.Keep: "kept"}
	var made []codeLine
	for i, tokens := range render.LexDiff(cluster.File, lines, texts) {
		line, at := lines[i], 0
		var pieces []codePiece
		for _, token := range append(tokens, render.Token{End: len(texts[i]), Color: "text"}) {
			pieces, at = append(pieces, codePiece{texts[i][at:token.End], token.Color}), token.End
		}
		made = append(made, codeLine{
			Number: cmp.Or(line.Number(cluster.Old), line.New, line.Old), Sign: string(line.Op), Kind: kinds[line.Op],
			Pointed: cluster.Span().Holds(line), Pieces: pieces,
		})
	}
	return made
}
