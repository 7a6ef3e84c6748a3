package eval

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/moot/moot/pipeline/diff"
	"github.com/moot/moot/pipeline/finding"
	"github.com/moot/moot/providers/git"
)

// History names a suite that was mined from a repository.
const History = "history"

// What is mined. A larger fix changes much that is not the bug, and a larger commit is slow to review.
const (
	searchedCommits = 5000
	mostFixFiles    = 8
	mostFixLines    = 20
	mostCommitFiles = 10
	mostCommitLines = 200
)

// Origin is where in a history a case comes from.
type Origin struct {
	Commit     string `json:"commit"`
	Subject    string `json:"subject"`
	Fix        string `json:"fix"`
	FixSubject string `json:"fix_subject"`
	// Places are the commit's lines that the fix changed.
	Places []Place `json:"places"`
	// Chance is the share of the commit's added lines on which any finding would count.
	Chance float64 `json:"chance"`
}

// miner holds what a search needs.
type miner struct {
	repo  *git.Repo
	rules diff.Rules
	// fixes tells a subject that speaks of a bug, and chores one that only tidies up.
	fixes, chores *regexp.Regexp
}

// Mine finds up to count small commits whose lines a later fix changed, those with the newest fixes first.
func Mine(ctx context.Context, repo *git.Repo, rules diff.Rules, count int, progress io.Writer) (Suite, error) {
	head, err := repo.Resolve(ctx, "HEAD")
	if err != nil {
		return Suite{}, err
	}
	commits, err := repo.Commits(ctx, "", head, searchedCommits)
	if err != nil {
		return Suite{}, err
	}
	m := miner{
		repo: repo, rules: rules,
		fixes: regexp.MustCompile(`(?i)\b((bug|hot)?fix(e[sd]|ing)?|bug|regression|crash|panic|leak|race|deadlock|off.by.one)\b`),
		chores: regexp.MustCompile(`(?i)\b(typos?|spelling|grammar|wording|docs?|docstrings?|documentation|comments?|readme|changelog|` +
			`lint\w*|vet|style|format(ting)?|whitespace|indent\w*|tests?|flaky|ci|warnings?|mypy|pyright|typing|type (hints?|annotations?)|` +
			`annotations?|refactor\w*|renam\w+|nits?|review|feedback|merge|rebase|revert|chore|deps|bump|examples?|help text|links?)\b`),
	}
	suite := Suite{Name: History}
	for _, fix := range commits {
		if len(suite.Cases) == count {
			break
		}
		found, ok := m.caseFor(ctx, fix)
		if ctx.Err() != nil {
			return suite, ctx.Err()
		}
		if ok && !slices.ContainsFunc(suite.Cases, func(c Case) bool { return c.Name == found.Name }) {
			suite.Cases = append(suite.Cases, found)
		}
	}
	if len(suite.Cases) == 0 {
		return suite, fmt.Errorf("none of the last %d commits is a small fix of another small commit; "+
			"if this clone is shallow, run `git fetch --unshallow`", len(commits))
	}
	if len(suite.Cases) < count {
		fmt.Fprintf(progress, "The last %d commits hold only %d of the %d cases asked for.\n", len(commits), len(suite.Cases), count)
	}
	return suite, nil
}

// caseFor makes a case of the commit that a fix blames most. A commit that cannot be read is no case.
func (m miner) caseFor(ctx context.Context, fix git.Commit) (_ Case, ok bool) {
	if !m.fixes.MatchString(fix.Subject) || m.chores.MatchString(fix.Subject) {
		return Case{}, false
	}
	change := m.smallChange(ctx, fix, mostFixFiles)
	if change == nil || changedLines(change, isSource) > mostFixLines {
		return Case{}, false
	}
	id, blamed := mostBlamed(m.blame(ctx, fix, change))
	if id == "" {
		return Case{}, false
	}
	culprit, err := m.repo.Commit(ctx, id)
	if err != nil {
		return Case{}, false
	}
	change = m.smallChange(ctx, culprit, mostCommitFiles)
	if change == nil || changedLines(change, func(string) bool { return true }) > mostCommitLines {
		return Case{}, false
	}
	bug := Label{Title: fix.Subject, places: locate(change, blamed)}
	origin := &Origin{Commit: id, Subject: culprit.Subject, Fix: fix.ID, FixSubject: fix.Subject, Places: bug.places, Chance: bug.chance(change)}
	return Case{Name: fmt.Sprintf("%.10s", id), Title: culprit.Subject, Change: change, Bugs: []Label{bug}, Origin: origin}, len(bug.places) > 0
}

// smallChange is nil for a merge, a first commit, and one of more files.
func (m miner) smallChange(ctx context.Context, commit git.Commit, files int) *diff.Change {
	if len(commit.Parents) != 1 {
		return nil
	}
	if paths, err := m.repo.Touched(ctx, commit); err != nil || len(paths) > files {
		return nil
	}
	found, err := m.repo.Compare(ctx, git.Query{Target: commit.Parents[0] + ".." + commit.ID, Rules: m.rules})
	if err != nil {
		return nil
	}
	return found.Change
}

// isSource leaves out tests, prose, data and configuration, whose fixes say little about reviewing code.
func isSource(name string) bool {
	const others = " .md .rst .txt .adoc .json .yaml .yml .toml .ini .cfg .xml .csv .mod .sum .svg .css .scss .html .po "
	ending := strings.ToLower(path.Ext(name))
	return ending != "" && !strings.Contains(others, " "+ending+" ") && !diff.IsTest(name)
}

func changedLines(change *diff.Change, counts func(path string) bool) (lines int) {
	for _, file := range change.Files {
		if added, removed := file.Stat(); counts(file.Path) {
			lines += added + removed
		}
	}
	return lines
}

// blamedLine is a line of code that a fix changed, as it was just before.
type blamedLine struct {
	commit, path string
	line         diff.Line
}

func (m miner) blame(ctx context.Context, fix git.Commit, change *diff.Change) (blamed []blamedLine) {
	for _, file := range change.Files {
		if !isSource(file.Path) {
			continue
		}
		name := cmp.Or(file.OldPath, file.Path)
		for _, hunk := range file.Hunks {
			removed := slices.DeleteFunc(slices.Clone(hunk.Lines), func(line diff.Line) bool { return !changesCode(hunk, line, diff.Remove) })
			if len(removed) == 0 {
				continue
			}
			first := removed[0].Old
			ids, _ := m.repo.Blame(ctx, fix.Parents[0], name, first, removed[len(removed)-1].Old)
			for _, line := range removed {
				if at := line.Old - first; at < len(ids) && ids[at] != "" {
					blamed = append(blamed, blamedLine{ids[at], name, line})
				}
			}
		}
	}
	return blamed
}

// changesCode reports whether a line has that sign, and is more than a comment, an import, a bracket, or a line that
// the hunk only moves or indents.
func changesCode(hunk diff.Hunk, line diff.Line, op diff.Op) bool {
	text := strings.TrimSpace(line.Text)
	startsWith := func(prefix string) bool { return strings.HasPrefix(text, prefix) }
	moved := func(other diff.Line) bool {
		return other.Op != op && other.Op != diff.Keep && strings.TrimSpace(other.Text) == text
	}
	return line.Op == op && strings.Trim(text, "{}()[];,") != "" && !slices.ContainsFunc(hunk.Lines, moved) &&
		!slices.ContainsFunc([]string{"//", "# ", "/*", "* ", "import ", "from "}, startsWith)
}

// mostBlamed returns the commit behind more than half of the lines, and its lines. A fix with no such commit is
// more likely a change of design.
func mostBlamed(all []blamedLine) (commit string, own []blamedLine) {
	counts := map[string]int{}
	for _, b := range all {
		if counts[b.commit]++; 2*counts[b.commit] > len(all) {
			commit = b.commit
		}
	}
	return commit, slices.DeleteFunc(all, func(b blamedLine) bool { return b.commit != commit })
}

// locate finds the blamed lines among those that the commit added, since later commits will have shifted them.
func locate(change *diff.Change, blamed []blamedLine) (places []Place) {
	for _, b := range blamed {
		file := change.File(b.path)
		if file == nil {
			// A later commit may have moved the file.
			at := slices.IndexFunc(change.Files, func(f diff.File) bool { return path.Base(f.Path) == path.Base(b.path) })
			if at < 0 {
				continue
			}
			file = &change.Files[at]
		}
		distance := func(number int) int { return max(number-b.line.Old, b.line.Old-number) }
		best := 0
		for _, hunk := range file.Hunks {
			for _, line := range hunk.Lines {
				if line.Text == b.line.Text && changesCode(hunk, line, diff.Add) && (best == 0 || distance(line.New) < distance(best)) {
					best = line.New
				}
			}
		}
		switch last := len(places) - 1; {
		case best == 0:
		case last >= 0 && places[last].File == file.Path && best >= places[last].Line && best <= places[last].EndLine+1:
			places[last].EndLine = max(best, places[last].EndLine)
		default:
			places = append(places, Place{file.Path, best, best})
		}
	}
	return places
}

func (l Label) chance(change *diff.Change) float64 {
	var added, counting float64
	for _, file := range change.Files {
		for _, hunk := range file.Hunks {
			for _, line := range hunk.Lines {
				if line.Op != diff.Add {
					continue
				}
				if added++; l.matches(finding.Finding{File: file.Path, Line: line.New}) {
					counting++
				}
			}
		}
	}
	return counting / max(added, 1)
}
