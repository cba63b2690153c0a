//! What is not known is said, and is never taken for "nothing". What is secret is never said.

mod git;
mod input;
mod output;
mod scale;

use crate::support::Project;

/// Makes a repository that git2 refuses, so that every question goes to `git`.
fn hide_from_git2(project: &Project) {
    project.sh("git config core.repositoryFormatVersion 1; git config extensions.noop-v1 true");
}
