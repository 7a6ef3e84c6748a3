name: moot review
description: Review a pull request with several models, write the job summary, and publish if asked to.

inputs:
  config:
    description: The configuration, as YAML text.
    default: ""
  config-file:
    description: The path of a configuration in the repository. It is read from the pull request's base, never from its head.
    default: ""
  publish:
    description: What to put on the pull request. "false", "true" (summary and comments), or any of "summary,comments,description".
    default: "false"
  fail-on:
    description: Fail if a selected finding has this severity or a graver one (critical, high, medium, low or info).
    default: ""
  require-reviewers:
    description: Fail unless this many reviewers, or all, have read the whole change.
    default: ""
  reviewers:
    description: Use only these reviewers of the configuration, as in "a,b".
    default: ""
  focus:
    description: What the reviewers should look at.
    default: ""
  pull-request:
    description: The pull request's number.
    default: ${{ github.event.pull_request.number }}
  token:
    description: The token. It needs contents read and pull-requests read, or write to publish.
    default: ${{ github.token }}

outputs:
  risk:
    description: The risk, from 0 to 100.
    value: ${{ steps.review.outputs.risk }}
  json:
    description: The path of the review as JSON.
    value: ${{ steps.review.outputs.json }}
  sarif:
    description: The path of the review as SARIF.
    value: ${{ steps.review.outputs.sarif }}
  url:
    description: The address of what was published, if anything was.
    value: ${{ steps.review.outputs.url }}

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/../../../go.mod
        cache: false

    - name: Build moot
      shell: bash
      env:
        CGO_ENABLED: "0"
      run: go build -C "$GITHUB_ACTION_PATH/../../.." -o "$RUNNER_TEMP/moot-bin/moot" ./cmd/moot

    # Every value arrives as a variable. An expression in a script would be pasted into it as code.
    - name: Review
      id: review
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_CONFIG_FILE: ${{ inputs.config-file }}
        INPUT_PUBLISH: ${{ inputs.publish }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_REQUIRE_REVIEWERS: ${{ inputs.require-reviewers }}
        INPUT_REVIEWERS: ${{ inputs.reviewers }}
        INPUT_FOCUS: ${{ inputs.focus }}
        INPUT_PULL_REQUEST: ${{ inputs.pull-request }}
        BASE_COMMIT: ${{ github.event.pull_request.base.sha }}
      run: bash "$GITHUB_ACTION_PATH/review.sh"
