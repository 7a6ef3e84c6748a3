package diff

import (
	"path"
	"slices"
	"strings"
)

// IsTest tells a test by its file's name or folder.
func IsTest(name string) bool {
	stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
	endsIn := func(suffix string) bool { return strings.HasSuffix(stem, suffix) }
	inFolder := func(folder string) bool { return strings.Contains("/"+name, "/"+folder+"/") }
	return strings.HasPrefix(stem, "test_") || slices.ContainsFunc([]string{"_test", "_spec", ".test", ".spec", "Test", "Tests"}, endsIn) ||
		slices.ContainsFunc([]string{"test", "tests", "spec", "__tests__", "testdata"}, inFolder)
}
