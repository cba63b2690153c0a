//! Installing beside a git hook of the user's that needs bash.

use crate::install::git_hook::assert_earlier_hook_runs_as_it_did;

#[test]
fn an_earlier_git_hook_that_runs_only_as_a_program_still_runs() {
    assert_earlier_hook_runs_as_it_did(
        r#"#!/usr/bin/env bash
main() { echo ran >> ../ran; }
if [[ "${BASH_SOURCE[0]}" == "$0" ]]; then main "$@"; fi
"#,
    );
}

#[test]
fn an_earlier_git_hook_that_restarts_itself_under_bash_runs_once() {
    // The count of starts turns an endless chain of restarts into a failure.
    assert_earlier_hook_runs_as_it_did(
        r#"#!/bin/sh
export STARTS=$((STARTS + 1)); [ "$STARTS" -lt 10 ] || exit 1
[ -n "$BASH_VERSION" ] || exec bash "$0" "$@"
echo ran >> ../ran
"#,
    );
}
