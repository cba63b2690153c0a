use super::{Hit, Rule, Scope};
use crate::base::path;
use crate::base::show::count;
use crate::base::text::listed;
use crate::change::lines::{self, Hunk};
use crate::change::{ChangeSet, FileChange};
use crate::lang::{Source, role};

pub static RULE: Rule = Rule {
    id: "line-endings",
    summary: "Line endings changed, which breaks a script or buries the real change.",
    blocks: "A script's shebang line gains CRLF.",
    warns: "Endings flipped on lines that are otherwise unchanged: one finding a file.",
    silent: "Conversion that git itself does.",
    example: ("deploy.sh", "-#!/bin/sh\n+#!/bin/sh\r\n echo deploying"),
    once: false,
    scope: Scope::File,
    check,
};

fn has_crlf_shebang(source: &Source) -> bool {
    let first = source.line_with_ending(1);
    first.starts_with("#!") && first[2..].trim_start().starts_with('/') && first.ends_with("\r\n")
}

fn check(file: &FileChange, change: &ChangeSet) -> Vec<Hit> {
    let Some(new) = file.text() else {
        return Vec::new();
    };
    let old = file.old_text();
    let is_for_windows = listed("ps1 bat cmd csx fsx", path::extension(&new.path));
    // A file that had CRLF all along is not meant for a system that reads the shebang.
    let was_crlf = old.is_some_and(|old| old.line_with_ending(1).ends_with("\r\n"));
    let hit = if has_crlf_shebang(new) && !was_crlf && !is_for_windows {
        Some(Hit::block(
            1,
            "the shebang line ends in CRLF, so the script cannot be run",
            "convert the file to LF endings",
        ))
    } else {
        old.filter(|old| old.text.contains('\r') || new.text.contains('\r'))
            .and_then(|old| flipped(file, old, new))
    };
    hit.filter(|_| !role::is_fixture(&new.path) && !change.project.converts_endings(&file.path))
        .into_iter()
        .collect()
}

fn flipped(file: &FileChange, old: &Source, new: &Source) -> Option<Hit> {
    let outside = |count, side: fn(&Hunk) -> std::ops::Range<usize>| {
        let changed = lines::mask(count, file.hunks.iter().map(side));
        (1..=count).filter(move |line| !changed[line - 1])
    };
    let pairs = outside(old.line_count(), |hunk| hunk.old.clone())
        .zip(outside(new.line_count(), |hunk| hunk.new.clone()));
    let mut flipped = pairs.filter(|&(was, is)| {
        let (one, other) = (old.line_with_ending(was), new.line_with_ending(is));
        one != other
            && one.ends_with('\n')
            && other.ends_with('\n')
            && old.line(was) == new.line(is)
            && lines::is_significant(one)
    });
    let (_, line) = flipped.next()?;
    let (from, to) = if new.line_with_ending(line).ends_with("\r\n") {
        ("LF", "CRLF")
    } else {
        ("CRLF", "LF")
    };
    let message = format!(
        "the ending of {} changed from {from} to {to}",
        count(flipped.count() + 1, "untouched line")
    );
    Some(Hit::warn(line, message, format!("convert them back to {from}")).about("flipped"))
}
