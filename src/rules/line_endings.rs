use super::{Check, Example, Hit, Rule, Scope};
use crate::base::path;
use crate::base::show::count;
use crate::base::text::listed;
use crate::base::unknown::Answer;
use crate::change::{ChangeSet, FileChange, lines};
use crate::lang::Source;
use crate::lang::role::Role;

pub static RULE: Rule = Rule {
    id: "line-endings",
    summary: "Line endings changed, which breaks a script or buries the real change.",
    blocks: "A script's `#!` line now ends in CRLF.",
    warns: "The endings of otherwise unchanged lines were converted. Each file gets one finding.",
    silent: "Git itself converts the file's line endings.",
    example: Example {
        path: "deploy.sh",
        diff: "-#!/bin/sh\n+#!/bin/sh\r\n echo deploying",
    },
    scope: Scope::File,
    skips: &[Role::Fixture],
    traits: &[],
    check: Check::Project(check),
};

fn check(file: &FileChange, change: &ChangeSet) -> Answer<Vec<Hit>> {
    let hit = file
        .text()
        .and_then(|new| broken_shebang(file, new).or_else(|| flipped(file, new)));
    if hit.is_some() && change.after.storage().converts_endings(&file.path)? {
        return Ok(Vec::new());
    }
    Ok(Vec::from_iter(hit))
}

fn has_crlf(source: &Source, line: usize) -> bool {
    source.line_with_ending(line).ends_with("\r\n")
}

fn broken_shebang(file: &FileChange, new: &Source) -> Option<Hit> {
    let is_shebang = new
        .line(1)
        .strip_prefix("#!")?
        .trim_start()
        .starts_with('/');
    let is_for_windows = listed("ps1 bat cmd csx fsx", path::extension(&new.path));
    // A file that had CRLF all along is not meant for a system that reads the shebang.
    let had_crlf = file.old_text().is_some_and(|old| has_crlf(old, 1));
    let message = "the shebang line ends in CRLF, so the script cannot be run";
    let is_broken = is_shebang && has_crlf(new, 1) && !had_crlf && !is_for_windows;
    is_broken.then(|| Hit::block(1, message, "convert the file to LF endings"))
}

fn flipped(file: &FileChange, new: &Source) -> Option<Hit> {
    let old = file
        .old_text()
        .filter(|old| old.text.contains('\r') || new.text.contains('\r'))?;
    let is_changed = lines::mask(
        old.line_count(),
        file.hunks.iter().map(|hunk| hunk.old.clone()),
    );
    let mut flipped = Vec::new();
    for (was, text) in old.lines().filter(|&(was, _)| !is_changed[was - 1]) {
        let now = file.new_line_for(was);
        let both_end =
            old.line_with_ending(was).ends_with('\n') && new.line_with_ending(now).ends_with('\n');
        if both_end
            && has_crlf(old, was) != has_crlf(new, now)
            && text == new.line(now)
            && lines::is_significant(text)
        {
            flipped.push(now);
        }
    }
    let &line = flipped.first()?;
    let (from, to) = if has_crlf(new, line) {
        ("LF", "CRLF")
    } else {
        ("CRLF", "LF")
    };
    let message = format!(
        "the ending of {} changed from {from} to {to}",
        count(flipped.len(), "untouched line")
    );
    Some(Hit::warn(line, message, format!("convert them back to {from}")).about("flipped"))
}
