name: stopgate
description: Reviews what a pull request or a push adds, and annotates its lines

inputs:
  range:
    description: The commits to review. By default, those of the pull request or the push
    default: ""
  trust:
    description: With "true", the config's checks and reviewer run too. Install their tools first
    default: "false"

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        id=$(find Cargo.toml Cargo.lock build.rs src hooks -type f | sort | xargs cat | git hash-object --stdin)
        echo "id=$id" >>"$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/stopgate
        key: stopgate-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.id }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      # Outside the repository, whose own toolchain may be too old.
      working-directory: ${{ runner.temp }}
      run: cargo install --locked --path "$GITHUB_ACTION_PATH" --root stopgate
    - shell: bash
      env:
        RANGE: ${{ inputs.range }}
        DEFAULT: origin/${{ github.event.repository.default_branch }}
        TRUST: ${{ inputs.trust }}
        BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
      run: |
        # GitHub checks a pull request out as a merge, whose base may be newer than the event's.
        if [ "$GITHUB_EVENT_NAME" = pull_request ] && [ "$(git rev-parse HEAD)" = "${GITHUB_SHA:-$(git rev-parse HEAD)}" ] &&
          git rev-parse -q --verify 'HEAD^2' >/dev/null; then
          BASE=$(git rev-parse 'HEAD^1')
        fi
        if [ -z "$RANGE" ]; then
          # A new branch has no earlier commit, and a forced push may have dropped it.
          if git cat-file -e "$BASE^{commit}" 2>/dev/null; then
            RANGE="$BASE...HEAD"
          elif [ "$(git rev-parse --is-shallow-repository)" = true ]; then
            echo "::error::stopgate needs the history; give actions/checkout 'fetch-depth: 0'"
            exit 2
          elif [ -n "$(git rev-list -1 "$DEFAULT..HEAD" 2>/dev/null)" ]; then
            RANGE="$DEFAULT...HEAD"
          else
            RANGE=HEAD
          fi
        fi
        options=(--range "$RANGE" --format github)
        if [ "$TRUST" = true ]; then options+=(--trust); fi
        "$RUNNER_TEMP/stopgate/bin/stopgate" check "${options[@]}"
