//! Waiting for what stopgate does in the background. A test waits for a fact, never for a duration.

use std::fs;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use super::{Project, Run, entries};

/// How long a test waits before it takes a process for stuck.
pub const PATIENCE_SECONDS: u64 = 60;

#[track_caller]
pub fn wait_until(what: &str, mut has_happened: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(PATIENCE_SECONDS);
    while !has_happened() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        sleep(Duration::from_millis(20));
    }
}

/// Repeats a hook until it prints something, and returns that run.
#[track_caller]
pub fn first_answer(hook: impl Fn() -> Run) -> Run {
    let mut answer = None;
    wait_until("the hook answers", || !answer.insert(hook()).out.is_empty());
    answer.unwrap()
}

/// Whether a file of `/proc` that lists words, such as `environ` or `cmdline`, has this one.
fn lists(file: &Path, word: &str) -> bool {
    let words = fs::read(file).unwrap_or_default();
    words
        .split(|&byte| byte == 0)
        .any(|other| other == word.as_bytes())
}

/// The ids of the processes that have this project's throwaway home.
fn processes(project: &Project) -> Vec<i32> {
    let home = format!("HOME={}", project.home.display());
    let mut ids = Vec::new();
    for folder in entries(Path::new("/proc")) {
        let Ok(id) = folder.file_name().unwrap().to_string_lossy().parse() else {
            continue;
        };
        if lists(&folder.join("environ"), &home) {
            ids.push(id);
        }
    }
    ids
}

/// The ids of the project's processes that have this argument.
pub fn processes_with(project: &Project, argument: &str) -> Vec<i32> {
    let mut ids = processes(project);
    ids.retain(|id| lists(Path::new(&format!("/proc/{id}/cmdline")), argument));
    ids
}

/// Waits until the project has no process left.
#[track_caller]
pub fn settle(project: &Project) {
    // A process shows no variables while it starts a program, so one empty look is not enough.
    let mut empty_looks = 0;
    wait_until("every process has ended", || {
        if processes(project).is_empty() {
            empty_looks += 1;
        } else {
            empty_looks = 0;
        }
        empty_looks == 3
    });
}
