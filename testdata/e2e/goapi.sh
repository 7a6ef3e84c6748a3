#!/bin/sh
# Builds and runs a program in another module, set up as docs/go-api.md says, that uses the whole Go API.
set -eu

root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CGO_ENABLED=0 GOWORK=off

cd "$work"
cp "$root/testdata/e2e/goapi/main.go" .
go mod init example.com/caller
go mod edit -replace "github.com/moot/moot=$root"
go mod tidy
go build -o caller .
env -i ./caller >got.txt
diff -u "$root/testdata/e2e/goapi/want.txt" got.txt

if go list -deps . | grep -E 'bubbletea|lipgloss|go-git/|go-github|cobra|opentelemetry'; then
	echo "goapi.sh: the API links those packages, which only the program should need" >&2
	exit 1
fi
echo "goapi.sh: passed"
