package diff

import (
	"slices"
	"strings"

	"github.com/moot/moot/pipeline/internal/filename"
)

// IsTest tells a test by its file's name or folder.
func IsTest(name string) bool {
	_, named := filename.Subject(name)
	inFolder := func(folder string) bool { return strings.Contains("/"+name, "/"+folder+"/") }
	return named || slices.ContainsFunc([]string{"test", "tests", "spec", "__tests__", "testdata"}, inFolder)
}
