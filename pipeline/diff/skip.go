package diff

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Rules are the user's say in which files are skipped. Patterns are globs as in .gitignore: one without a slash
// matches at any depth, and one that matches a folder covers all in it.
type Rules struct {
	Ignore []string `json:"ignore,omitempty"`
	// Include wins over Ignore and over the built-in rules, but cannot bring back a binary or too large file.
	Include []string `json:"include,omitempty"`
}

// SkippedTooLarge is the one reason to skip a file that leaves a review incomplete: it would have been worth reading.
const SkippedTooLarge = "too large"

const (
	skipIgnored   = "ignored"
	skipLock      = "lock file"
	skipGenerated = "generated"
	skipVendored  = "vendored"
	skipMinified  = "minified"
	skipBinary    = "binary"
	skipSubmodule = "submodule"
)

var (
	lockNames = []string{
		"go.sum", "go.work.sum", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "packages.lock.json",
		"Package.resolved", "Cartfile.resolved", "conda-lock.yml", "pylock.toml", "Manifest.toml",
	}
	lockEndings      = []string{".lock", ".lockb", ".lockfile", ".lock.hcl"}
	minifiedEndings  = []string{".min.js", ".min.mjs", ".min.css"}
	generatedEndings = []string{
		".pb.go", ".pb.gw.go", ".pb.cc", ".pb.h", ".pb.swift", "_pb2.py", "_pb2.pyi", "_pb2_grpc.py", "_pb.js", "_pb.d.ts",
		".g.dart", ".freezed.dart", ".g.cs", ".Designer.cs", ".designer.cs", ".js.map", ".mjs.map", ".css.map",
	}
	// binaryEndings tell, of a file too large to look into, that there would be nothing to review in it.
	binaryEndings = strings.Fields(`.png .jpg .jpeg .gif .webp .avif .heic .bmp .tif .tiff .ico .psd .mp3 .wav .flac .ogg
		.mp4 .mov .mkv .webm .avi .ttf .otf .woff .woff2 .pdf .docx .xlsx .pptx .zip .gz .tgz .bz2 .xz .zst .7z .tar .jar
		.war .apk .whl .exe .dll .so .dylib .a .o .wasm .bin .db .sqlite .parquet .onnx .safetensors .gguf .pt .npy`)
	vendorFolders = []string{"vendor", "node_modules", "bower_components", "third_party", "Pods", "site-packages"}
)

// Skip marks the files that reviewers should not read, and drops their hunks and content. After Fill it also sees
// the marks of a generator that lie outside the hunks.
func (c *Change) Skip(rules Rules) {
	for i := range c.Files {
		file := &c.Files[i]
		if file.Skipped != "" {
			file.Skipped = cmp.Or(rules.ByName(file.Path), file.Skipped)
		} else if before, after := file.sides(); max(len(before), len(after)) > MaxFileBytes {
			file.Skipped = rules.whenTooLarge(file.Path)
		} else {
			file.Skipped = rules.reason(file, before, after)
		}
		if file.Skipped != "" {
			file.Hunks, file.Content = nil, ""
		}
	}
}

// sides returns what is known of the old and the new text.
func (f *File) sides() (before, after string) {
	all := Hunk{Lines: f.Lines()}
	if len(all.Lines) > 0 && max(all.Lines[0].Old, all.Lines[0].New) > 1 {
		// A mark counts only at the top of a file, and the top is not known.
		gap := strings.Repeat("\n", headLines)
		return gap + all.side(Add), gap + all.side(Remove)
	}
	return all.side(Add), all.side(Remove)
}

// ByName returns why a file is skipped whatever it holds, or "".
func (r Rules) ByName(name string) string {
	base := path.Base(name)
	endsIn := func(ending string) bool { return strings.HasSuffix(base, ending) }
	switch {
	case matchesAny(r.Include, name):
		return ""
	case matchesAny(r.Ignore, name):
		return skipIgnored
	case slices.Contains(lockNames, base) || slices.ContainsFunc(lockEndings, endsIn):
		return skipLock
	case slices.ContainsFunc(strings.Split(path.Dir(name), "/"), IsVendorFolder):
		return skipVendored
	case slices.ContainsFunc(minifiedEndings, endsIn):
		return skipMinified
	case slices.ContainsFunc(generatedEndings, endsIn) || strings.HasPrefix(base, "zz_generated"):
		return skipGenerated
	}
	return ""
}

// IsVendorFolder reports whether a folder of that name holds other people's code.
func IsVendorFolder(name string) bool { return slices.Contains(vendorFolders, name) }

// ByContent returns why a file that holds this text is skipped, or "".
func (r Rules) ByContent(name, text string) string {
	return r.reason(&File{Path: name, Status: Whole}, "", text)
}

func (r Rules) whenTooLarge(name string) string {
	if slices.Contains(binaryEndings, strings.ToLower(path.Ext(name))) {
		return cmp.Or(r.ByName(name), skipBinary)
	}
	return cmp.Or(r.ByName(name), SkippedTooLarge)
}

// reason asks that a file looked generated or minified before the change too. Otherwise one added line would hide
// any edit from review.
func (r Rules) reason(file *File, before, after string) string {
	if reason := r.ByName(file.Path); reason != "" || matchesAny(r.Include, file.Path) {
		return reason
	}
	always := func(looks func(string) bool) bool {
		isNew := file.Status == Added || file.Status == Whole
		return (isNew || looks(before)) && (file.Status == Deleted || looks(after))
	}
	switch {
	case always(looksGenerated):
		return skipGenerated
	case always(looksMinified):
		return skipMinified
	}
	return ""
}

const headLines = 25

// looksGenerated finds a generator's mark in the comments at the top of a file.
func looksGenerated(text string) bool {
	n := 0
	for line := range strings.Lines(text) {
		if n++; n > headLines {
			break
		}
		line = strings.ToLower(strings.TrimSpace(line[:min(len(line), 300)]))
		if line == "" || !strings.ContainsAny(line[:1], "/#*-;<%") {
			continue
		}
		words := strings.TrimLeft(line, "/#*-;<%! \t")
		if strings.HasPrefix(words, "@generated") || strings.HasPrefix(words, "auto-generated>") ||
			strings.Contains(words, "generated") && strings.Contains(words, "do not edit") {
			return true
		}
	}
	return false
}

// looksMinified reports whether most of the text lies in lines longer than any paragraph.
func looksMinified(text string) bool {
	const longLine = 5000
	inLongLines := 0
	for line := range strings.Lines(text) {
		if len(line) > longLine {
			inLongLines += len(line)
		}
	}
	return inLongLines > len(text)/2
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		pattern, onlyFolder := strings.CutSuffix(strings.TrimSpace(pattern), "/")
		if pattern == "" {
			return false
		}
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
		return pattern == name || !onlyFolder && doublestar.MatchUnvalidated(pattern, name) ||
			doublestar.MatchUnvalidated(pattern+"/**/*", name)
	})
}
