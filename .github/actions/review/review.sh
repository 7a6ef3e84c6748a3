#!/usr/bin/env bash
# The Review step of action.yml. It exits as moot does: 1 if a finding reaches fail-on, 2 for an error.
set -euo pipefail

moot=$RUNNER_TEMP/moot-bin/moot
max_summary_bytes=1000000 # GitHub drops a summary over 1 MiB

# The runner obeys output lines such as "::add-mask::", and the log quotes the pull request and the models.
resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
exec 2>&1
echo "::stop-commands::$resume"
trap 'echo "::$resume::"' EXIT

fail() {
	trap - EXIT
	printf '::%s::\n::error title=moot::%s\n' "$resume" "$1"
	exit "${2:-2}"
}

# chosen_parts prints what the publish input asks for, as --parts takes it.
chosen_parts() {
	local parts
	parts=$(tr -d '[:space:]' <<<"$INPUT_PUBLISH" | tr '[:upper:]' '[:lower:]')
	case $parts in
	'' | false) ;;
	true) echo summary,comments ;;
	*) [[ $parts, =~ ^((summary|comments|description),)+$ ]] && echo "$parts" ;;
	esac
}

# write_config never reads a checkout: a configuration names commands, and the head's is the author's to choose.
# Where the event has no base, the file comes from the default branch.
write_config() {
	if [[ -n $INPUT_CONFIG ]]; then
		printf '%s\n' "$INPUT_CONFIG" >config.yaml
		return
	fi
	local path
	path=$(jq -rn --arg path "${INPUT_CONFIG_FILE#./}" '$path | split("/") | map(@uri) | join("/")')
	curl --silent --show-error --fail --location --retry 2 --output config.yaml \
		--header @- --header 'Accept: application/vnd.github.raw+json' \
		"$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/contents/$path${BASE_COMMIT:+?ref=$BASE_COMMIT}" <<<"Authorization: Bearer $GH_TOKEN" ||
		fail "config-file cannot be read from the pull request's base. Merge the file first, or give its text as config."
}

write_reports() {
	"$moot" inspect "$run" --format markdown >review.md
	"$moot" inspect "$run" --format sarif >review.sarif
	head -c "$max_summary_bytes" review.md >>"$GITHUB_STEP_SUMMARY"
	if (($(wc -c <review.md) > max_summary_bytes)); then
		printf '\n\n_Cut at the size limit of a job summary. The json output has the whole review._\n' >>"$GITHUB_STEP_SUMMARY"
	fi
	printf 'risk=%d\njson=%s\nsarif=%s\n' "$(jq .risk review.json)" "$PWD/review.json" "$PWD/review.sarif" >>"$GITHUB_OUTPUT"
}

publish() {
	"$moot" preview "$run" --json --parts "$parts" >payload.json
	jq -r '(.warnings[] | "Warning: \(.)"), (.omitted[] | "Left out: \(.what): \(.reason)")' payload.json
	# Nobody reads the warnings before this approval.
	if jq -e 'any(.warnings[]; contains("may hold a secret"))' payload.json >/dev/null; then
		fail "The review may hold a secret, so it is not published. The log says where."
	fi
	if jq -e '.body == "" and .description == null' payload.json >/dev/null; then
		echo "There is nothing new to publish."
		return
	fi
	local url
	url=$("$moot" publish "$run" --approve "$(jq -r .hash payload.json)") || fail "Publishing failed. The log says why."
	echo "Published: $url"
	echo "url=${url%%$'\n'*}" >>"$GITHUB_OUTPUT"
}

[[ $INPUT_PULL_REQUEST =~ ^[0-9]+$ ]] || fail "There is no pull request. Run this on a pull_request event, or give its number as pull-request."
[[ -z $INPUT_CONFIG || -z $INPUT_CONFIG_FILE ]] || fail "Give config or config-file, not both."
parts=$(chosen_parts) || fail "publish must be true, false, or any of summary,comments,description."

# In an empty folder, a relative path in the configuration cannot lead into a checkout of the pull request.
work=$(mktemp -d "$RUNNER_TEMP/moot.XXXXXX")
cd "$work"
flags=(--json)
if [[ -n $INPUT_CONFIG$INPUT_CONFIG_FILE ]]; then
	write_config
	flags+=(--config="$work/config.yaml")
fi
flags+=(${INPUT_FAIL_ON:+"--fail-on=$INPUT_FAIL_ON"} ${INPUT_REVIEWERS:+"--reviewers=$INPUT_REVIEWERS"} ${INPUT_FOCUS:+"--focus=$INPUT_FOCUS"})
flags+=(${INPUT_REQUIRE_REVIEWERS:+"--require-reviewers=$INPUT_REQUIRE_REVIEWERS"})

status=0
"$moot" review "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/pull/$INPUT_PULL_REQUEST" "${flags[@]}" >review.json || status=$?
run=$(jq -r .run review.json)
[[ -z $run ]] || write_reports
((status <= 1)) || fail "The review failed. The log says why."
[[ -z $parts ]] || publish
((status == 0)) || fail "A finding reaches fail-on. The job summary has it." 1
