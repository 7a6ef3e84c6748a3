package git

import (
	"fmt"
	"strings"
	"testing"
)

func TestCommitsAreTheBranchsOwn(t *testing.T) {
	f := forked(t)
	f.git("merge", "-q", "-m", "Merge main", "main")
	head := f.commit("Mend the feature\n\nIt was wrong.", "src/new.txt", "newer\n")
	eachBackend(t, f, func(t *testing.T, repo *Repo) {
		base, err := repo.Resolve(t.Context(), "main")
		must(t, err)
		commits, err := repo.Commits(t.Context(), base, head, 10)
		must(t, err)
		var subjects []string
		for _, c := range commits {
			subjects = append(subjects, c.Subject)
		}
		if got := strings.Join(subjects, "; "); got != "Mend the feature; Merge main; Add the feature" {
			t.Fatalf("got %s", got)
		}
		paths, err := repo.Touched(t.Context(), commits[2])
		if fmt.Sprint(paths) != "[a.txt src/new.txt]" || err != nil || !strings.HasSuffix(commits[0].Message, "It was wrong.") {
			t.Errorf("got %v, %v, %q", paths, err, commits[0].Message)
		}
		if all, err := repo.Commits(t.Context(), "", head, 4); len(all) != 4 || err != nil {
			t.Errorf("with a limit of 4: got %d, %v", len(all), err)
		}
	})
}

func readEach(t *testing.T, from *files, most int, names ...string) string {
	var got []string
	from.ReadEach(t.Context(), names, func(name string, data []byte) bool {
		got = append(got, name+"="+strings.TrimSpace(string(data)))
		return len(got) < most
	})
	return strings.Join(got, " ")
}

func TestReadEachPassesOverWhatIsNotThere(t *testing.T) {
	f := forked(t)
	f.write("src/b.txt", "edited\n")
	eachBackend(t, f, func(t *testing.T, repo *Repo) {
		names := []string{"docs/c.txt", "nowhere", "src", "src/b.txt", "src/new.txt"}
		if got := readEach(t, repo.WorkTree().(*files), 9, names...); got != "docs/c.txt=c src/b.txt=edited src/new.txt=new" {
			t.Errorf("the work tree: got %s", got)
		}
		if got := readEach(t, repo.Tree(f.git("rev-parse", "HEAD")).(*files), 2, names...); got != "docs/c.txt=c src/b.txt=b" {
			t.Errorf("two of a commit: got %s", got)
		}
	})
}

func TestReadEachDownloadsNothingIntoAPartialClone(t *testing.T) {
	origin := forked(t)
	origin.git("config", "uploadpack.allowFilter", "true")
	f := origin.clone("--filter=blob:none")
	repo := openWith(t, f.dir, findProgram())
	if got := readEach(t, repo.Tree(f.git("rev-parse", "origin/main")).(*files), 9, "main.txt", "src/b.txt"); got != "src/b.txt=b" {
		t.Errorf("got %s", got)
	}
}
