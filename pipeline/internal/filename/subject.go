// Package filename reads what a source file's name says about it.
package filename

import (
	"path"
	"strings"
)

// Subject is "auth" for auth.go, auth_test.go, test_auth.py, auth.spec.ts and AuthTest.java.
func Subject(file string) (name string, test bool) {
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	name = strings.TrimPrefix(stem, "test_")
	for _, suffix := range []string{"_test", "_spec", ".test", ".spec", "Tests", "Test"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return name, name != stem
}
