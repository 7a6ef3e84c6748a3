package diff

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"
)

// Mode is git's mode of a file. It is 0 where there is no file.
type Mode uint32

// The modes that git records.
const (
	Regular    Mode = 0o100644
	Executable Mode = 0o100755
	Symlink    Mode = 0o120000
	Submodule  Mode = 0o160000
)

// Version is a file before or after a change. The zero Version is a file that is not there.
type Version struct {
	Path string
	Mode Mode
	// Data is the content, a link's target or a submodule's commit.
	Data []byte
	// TooLarge says that Data was not read, being over MaxFileBytes.
	TooLarge bool
}

// Compare describes how a file changed, with its Content. A file that the rules skip is not compared, and one that
// they skip by name needs no Data.
func Compare(before, after Version, rules Rules) File {
	file := describe(before, after)
	switch {
	case file.Skipped != "":
	case before.TooLarge || after.TooLarge:
		file.Skipped = rules.whenTooLarge(file.Path)
	case isBinary(before.Data) || isBinary(after.Data):
		file.Skipped = cmp.Or(rules.ByName(file.Path), skipBinary)
	default:
		oldText, newText := string(before.Data), string(after.Data)
		file.Skipped = rules.reason(&file, oldText, newText)
		if file.Skipped == "" {
			file.Hunks = hunksBetween(splitLines(oldText), splitLines(newText), 0, 0)
			file.Content = contentText(newText)
			file.noteWhiteSpace()
		}
	}
	return file
}

// NewFile is a file to review as it stands.
func NewFile(path string, content []byte) File {
	file := File{Path: EscapePath(path), Status: Whole}
	if len(content) > MaxFileBytes {
		file.Skipped = Rules{}.whenTooLarge(file.Path)
		return file
	}
	content, _ = io.ReadAll(decoded(bytes.NewReader(content))) // the decoder replaces what it cannot read
	if isBinary(content) {
		file.Skipped = skipBinary
		return file
	}
	file.Content = contentText(string(content))
	file.Hunks = hunksBetween(nil, splitLines(file.Content), 0, 0)
	return file
}

// describe says what the names and modes alone tell.
func describe(before, after Version) File {
	file := File{Path: after.Path, Status: Modified}
	switch {
	case before.Mode == 0:
		file.Status = Added
	case after.Mode == 0:
		file.Path, file.Status = before.Path, Deleted
	case before.Path != after.Path:
		file.OldPath, file.Status = before.Path, Renamed
	}
	switch mode := cmp.Or(after.Mode, before.Mode); {
	case before.Mode != 0 && before.Mode != mode:
		file.Note = fmt.Sprintf("mode %o → %o", before.Mode, mode)
	case mode == Symlink:
		file.Note = "symbolic link"
	case mode == Submodule:
		file.Skipped = skipSubmodule
		file.Note = validText(fmt.Sprintf("commit %.12s → %.12s",
			cmp.Or(string(before.Data), "none"), cmp.Or(string(after.Data), "none")))
	}
	return file
}

// noteWhiteSpace explains hunks whose old and new lines read the same.
func (f *File) noteWhiteSpace() {
	if f.Note != "" || len(f.Hunks) == 0 || f.Status == Added || f.Status == Deleted {
		return
	}
	for _, hunk := range f.Hunks {
		if hunk.side(Add) != hunk.side(Remove) {
			return
		}
	}
	f.Note = "only line endings or the encoding changed"
}

// side is the hunk's text without the lines of one sign.
func (h Hunk) side(without Op) string {
	var text strings.Builder
	for _, line := range h.Lines {
		if line.Op != without {
			text.WriteString(line.Text)
			text.WriteByte('\n')
		}
	}
	return text.String()
}
