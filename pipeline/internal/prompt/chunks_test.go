package prompt

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/moot/moot/pipeline/diff"
	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/pipeline/model"
)

// file makes a file of signed lines. Those that start with "=" are unchanged and lie between its hunks.
func file(path, listing string) diff.File {
	f := diff.File{Path: path, Status: diff.Modified}
	var content strings.Builder
	var before, after int
	between := true
	for text := range strings.SplitSeq(strings.TrimSuffix(listing, "\n"), "\n") {
		line := diff.Line{Op: diff.Op(text[0]), Text: text[1:]}
		if line.Op != '=' && between {
			f.Hunks = append(f.Hunks, diff.Hunk{OldStart: before + 1, NewStart: after + 1})
		}
		if line.Op != diff.Add {
			before++
			line.Old = before
		}
		if line.Op != diff.Remove {
			after++
			line.New = after
			content.WriteString(line.Text + "\n")
		}
		if between = line.Op == '='; !between {
			hunk := &f.Hunks[len(f.Hunks)-1]
			hunk.Lines = append(hunk.Lines, line)
		}
	}
	f.Content = content.String()
	return f
}

func added(path string, lines int) diff.File {
	return file(path, strings.Repeat("+\tresult = compute(result, input)\n", lines))
}

func changeOf(files ...diff.File) *diff.Change { return &diff.Change{Files: files} }

func randomChange(r *rand.Rand) *diff.Change {
	change := changeOf()
	for i := range 1 + r.IntN(12) {
		var listing strings.Builder
		for run := range 1 + r.IntN(12) {
			sign := "=+- =+"[r.IntN(6)]
			for n := range 1 + r.IntN([]int{4, 30, 300}[r.IntN(3)]) {
				filler := []string{"x := 1", "func f() {", "数据 12345", "}"}[r.IntN(4)]
				if r.IntN(1500) == 0 {
					filler = strings.Repeat("minified();", 3000)
				}
				fmt.Fprintf(&listing, "%c%s«%d.%d.%d» %s\n", sign, strings.Repeat("\t", r.IntN(3)), i, run, n, filler)
			}
		}
		f := file(fmt.Sprintf("dir%d/file%d.go", r.IntN(3), i), listing.String())
		if r.IntN(10) == 0 {
			f.Skipped = "generated"
		}
		if r.IntN(4) == 0 {
			f.Content = ""
		}
		change.Files = append(change.Files, f)
	}
	return change
}

func checkFits(t *testing.T, b Builder, request model.Request) {
	t.Helper()
	if used := Tokens(request.Prompt()) + request.MaxTokens; used > b.ContextTokens {
		t.Fatalf("%s takes %d tokens of %d", request.Stage, used, b.ContextTokens)
	}
	if len(request.Instructions) >= 8000 {
		t.Fatalf("%s has %d bytes of instructions", request.Stage, len(request.Instructions))
	}
}

func chunksOf(t *testing.T, b Builder) [][]diff.Part {
	t.Helper()
	chunks, err := b.Chunks()
	if err != nil {
		t.Fatal(err)
	}
	return chunks
}

func TestEveryLineIsReadOnceAndEveryChunkFits(t *testing.T) {
	for seed := range uint64(24) {
		r := rand.New(rand.NewPCG(seed, 1))
		b := Builder{Change: randomChange(r), ContextTokens: []int{2048, 4096, 8192, 32768}[seed%4]}
		chunks := chunksOf(t, b)
		if seed%3 == 0 && len(chunks) > 0 {
			if halves := b.Halve(chunks[0]); halves != nil {
				chunks = append(halves, chunks[1:]...)
			}
		}
		read := map[string]int{}
		for _, chunk := range chunks {
			for _, line := range checkShown(t, b, chunk) {
				read[tag(line.Text)]++
			}
		}
		for _, f := range b.Change.Files {
			for _, line := range hunkLines(&f) {
				if n := read[tag(line.Text)]; n > 1 || (n == 0) != (f.Skipped != "") {
					t.Fatalf("seed %d: line %s is read %d times", seed, tag(line.Text), n)
				}
			}
		}
	}
}

func hunkLines(f *diff.File) (lines []diff.Line) {
	for _, hunk := range f.Hunks {
		lines = append(lines, hunk.Lines...)
	}
	return lines
}

func tag(text string) string {
	_, text, _ = strings.Cut(text, "«")
	text, _, _ = strings.Cut(text, "»")
	return text
}

// checkShown returns the chunk's lines, each of which its request must show once.
func checkShown(t *testing.T, b Builder, chunk []diff.Part) (lines []diff.Line) {
	t.Helper()
	request := b.Review(b.Reading(chunk), nil)
	checkFits(t, b, request)
	if len(b.Clipped(chunk)) > 0 && !strings.Contains(request.Material, shortened) {
		t.Fatalf("%v: a clipped line has no mark", chunk)
	}
	shown := map[string]int{}
	for text := range strings.Lines(request.Material) {
		shown[tag(text)]++
	}
	for _, part := range chunk {
		lines = append(lines, hunkLines(b.Change.File(part.Path))[part.From:part.To]...)
	}
	for _, line := range lines {
		if n := shown[tag(line.Text)]; n != 1 {
			t.Fatalf("%v: line %s is shown %d times", chunk, tag(line.Text), n)
		}
	}
	return lines
}

func manyFiles() *diff.Change {
	r := rand.New(rand.NewPCG(1, 2))
	change := changeOf()
	for i := range 150 {
		change.Files = append(change.Files, added(fmt.Sprintf("pkg%d/file%d.go", i/15, i), 5+r.IntN(60)))
	}
	return change
}

func TestAnEditLeavesOtherChunksAlone(t *testing.T) {
	b := Builder{Change: manyFiles(), ContextTokens: 8192}
	cached := map[string]bool{}
	var used int
	for _, chunk := range chunksOf(t, b) {
		cached[b.Review(b.Reading(chunk), nil).Prompt()] = true
		used += Tokens(strings.Join(b.sheets(chunk, b.reviewRoom()), ""))
	}
	if full := 100 * used / (len(cached) * int(b.reviewRoom()/token)); full < 60 {
		t.Errorf("chunks are %d%% full", full)
	}
	var edits, alone int
	for i := 0; i < 150; i += 5 {
		edited := b
		edited.Change = manyFiles()
		edited.Target.Head, edited.Target.Title = "abc", "Another commit"
		f := &edited.Change.Files[i]
		*f = added(f.Path, len(f.Hunks[0].Lines)+3)
		var asked int
		for _, chunk := range chunksOf(t, edited) {
			if !cached[edited.Review(edited.Reading(chunk), nil).Prompt()] {
				asked++
			}
		}
		if edits++; asked == 1 {
			alone++
		} else if asked > 3 {
			t.Errorf("editing %s changes %d chunks", f.Path, asked)
		}
	}
	if alone < edits*9/10 {
		t.Errorf("only %d of %d edits change a single chunk", alone, edits)
	}
}

func TestTestsStayWithTheirSources(t *testing.T) {
	b := Builder{ContextTokens: 8192, Change: changeOf(
		added("src/auth.py", 120), added("src/db.py", 120), added("tests/test_auth.py", 120), added("tests/test_db.py", 120))}
	var got [][]string
	for _, chunk := range chunksOf(t, b) {
		got = append(got, b.Review(b.Reading(chunk), nil).Files)
	}
	if want := [][]string{{"src/auth.py", "tests/test_auth.py"}, {"src/db.py", "tests/test_db.py"}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
	if b.ContextTokens = 128_000; len(chunksOf(t, b)) != 1 {
		t.Error("a change that fits was split")
	}
}

func TestALineOfAMegabyte(t *testing.T) {
	b := Builder{ContextTokens: 4096, Change: changeOf(file("app.js", "+short\n+"+strings.Repeat("f();", 1<<18)))}
	chunks := chunksOf(t, b)
	last := chunks[len(chunks)-1]
	if got := b.Clipped(slices.Concat(chunks...)); !slices.Equal(got, []string{"app.js:2"}) || !strings.Contains(b.Review(b.Reading(last), nil).Material, shortened) {
		t.Errorf("clipped %v", got)
	}
	if halves := b.Halve([]diff.Part{{Path: "app.js", From: 1, To: 2}}); halves != nil {
		t.Errorf("one line was halved: %v", halves)
	}
	checkFits(t, b, b.Falsify(Reading{}, []finding.Finding{{File: "app.js", Line: 2}})[0].Request)
}

func TestAContextTooSmallIsRefused(t *testing.T) {
	if _, err := (Builder{ContextTokens: 1024, Change: changeOf(added("a.go", 1))}).Chunks(); err == nil || !strings.Contains(err.Error(), "context_tokens") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkPlan150Files(b *testing.B) {
	for _, context := range []int{8192, 200_000} {
		builder := Builder{Change: manyFiles(), ContextTokens: context}
		b.Run(fmt.Sprint(context), func(b *testing.B) {
			for b.Loop() {
				chunks, _ := builder.Chunks()
				for _, chunk := range chunks {
					builder.Review(builder.Reading(chunk), nil)
				}
			}
		})
	}
}
