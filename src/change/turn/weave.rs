//! Carries the ownership of each line through a file's versions, to the text on disk.

use std::collections::HashMap;
use std::sync::Arc;

use crate::base::content::Content;
use crate::change::lines::{self, Hunk};
use crate::change::{FileChange, Run, Status};
use crate::lang::Source;

/// What one call made of a file.
#[derive(Clone)]
pub struct Step {
    pub before: Content,
    pub after: Content,
}

/// A line as it is without the turn, and with it. The turn wrote one that has no `old`, and
/// removed one that has no `new`.
struct Line<'a> {
    old: Option<&'a str>,
    new: Option<&'a str>,
}

/// The turn's change to a file that is now `disk`. `None` when nothing of it is left.
pub fn change(
    path: &str,
    steps: &[Step],
    disk: &Content,
) -> crate::base::unknown::Answer<Option<FileChange>> {
    let mut runs: Vec<(&Content, &Content)> = Vec::new();
    for step in steps
        .iter()
        .filter(|step| step.before != step.after || matches!(step.after, Content::Unreadable(_)))
    {
        match runs.last_mut() {
            Some(run) if *run.1 == step.before => run.1 = &step.after,
            // Someone else removed the file, or put it back, so earlier runs no longer matter.
            Some(run) if is_undone(*run, &step.before) => {
                let starts_afresh = *run.0 != step.before;
                runs.truncate(if starts_afresh { 0 } else { runs.len() - 1 });
                runs.push((&step.before, &step.after));
            }
            _ => runs.push((&step.before, &step.after)),
        }
    }
    crate::change::source(disk, path)?;
    match runs[..] {
        [] => return Ok(None),
        [(before, after)] if after == disk => return FileChange::between(path, before, after),
        [.., last]
            if last.1 != disk && is_undone(last, disk) && (runs.len() == 1 || last.0 != disk) =>
        {
            return Ok(None);
        }
        _ => {}
    }
    let runs = runs.iter().map(|(before, after)| {
        Ok(Run {
            before: crate::change::source(before, path)?,
            after: crate::change::source(after, path)?,
        })
    });
    let (runs, after) = (
        runs.collect::<Result<Vec<_>, crate::base::unknown::Unknown>>()?,
        crate::change::source(disk, path)?,
    );
    if runs
        .iter()
        .flat_map(|run| [&run.before, &run.after])
        .chain([&after])
        .flatten()
        .any(|it| it.is_binary())
    {
        return Ok(None);
    }

    let mut woven = Vec::new();
    for run in &runs {
        woven = by_another(woven, &lines_of(&run.before));
        woven = by_the_turn(woven, &lines_of(&run.after));
    }
    woven = by_another(woven, &lines_of(&after));
    if woven.iter().all(|line| line.old == line.new) {
        return Ok(None);
    }
    let mut old_text = String::new();
    woven
        .iter()
        .filter_map(|line| line.old)
        .for_each(|line| lines::push(&mut old_text, line));
    let hunks = hunks(&woven);
    let created = runs[0].before.is_none();
    let before = (!created || !old_text.trim().is_empty())
        .then(|| Arc::new(Source::new(path, old_text.as_bytes())));
    let mut file = match before {
        None if after.is_none() => return Ok(None),
        None => FileChange::new(path, None, after),
        before => FileChange::with_hunks(path, before, after, hunks),
    };
    if created && file.after.is_some() {
        file.status = Status::Created;
    }
    file.runs = runs;
    Ok(Some(file))
}

fn is_undone((before, after): (&Content, &Content), now: &Content) -> bool {
    before == now || *after == Content::Absent || *now == Content::Absent
}

fn lines_of(source: &Option<Arc<Source>>) -> Vec<&str> {
    source
        .iter()
        .flat_map(|source| source.text.split_inclusive('\n'))
        .collect()
}

/// A line without what a formatter adds, removes or swaps.
fn fingerprint(line: &str) -> String {
    line.chars()
        .filter(|c| !c.is_whitespace() && !";,'\"()\\".contains(*c))
        .collect()
}

/// Compares the lines that are there with `text`. `kept` gets each line that stays, and `replaced`
/// each group that gives way, with the removed lines that lie among them.
fn compare<'a, K: Eq + std::hash::Hash>(
    woven: Vec<Line<'a>>,
    text: &[&'a str],
    key: fn(&str) -> K,
    kept: fn(Line<'a>, &'a str) -> Line<'a>,
    mut replaced: impl FnMut(Vec<Line<'a>>, &[&'a str], &mut Vec<Line<'a>>),
) -> Vec<Line<'a>> {
    let present: Vec<_> = woven.iter().filter_map(|line| line.new.map(key)).collect();
    let mut hunks = lines::hunks(
        &present,
        &text.iter().map(|line| key(line)).collect::<Vec<_>>(),
    );
    hunks.push(Hunk {
        old: present.len()..present.len(),
        new: text.len()..text.len(),
    });
    let (mut rest, mut result, mut done) = (woven.into_iter(), Vec::new(), 0);
    let mut take = |mut count: usize| {
        let mut taken = Vec::new();
        while count > 0
            && let Some(line) = rest.next()
        {
            count -= usize::from(line.new.is_some());
            taken.push(line);
        }
        taken
    };
    for hunk in hunks {
        let mut same = text[done..hunk.new.start].iter();
        for line in take(same.len()) {
            result.push(match line.new.and_then(|_| same.next()) {
                Some(now) => kept(line, now),
                None => line,
            });
        }
        replaced(take(hunk.old.len()), &text[hunk.new.clone()], &mut result);
        done = hunk.new.end;
    }
    result.extend(rest);
    result
}

fn rewritten_by_the_turn<'a>(old: Vec<Line<'a>>, new: &[&'a str], result: &mut Vec<Line<'a>>) {
    result.extend(
        old.iter()
            .filter(|line| line.old.is_some())
            .map(|line| Line {
                old: line.old,
                new: None,
            }),
    );
    result.extend(new.iter().map(|&line| Line {
        old: None,
        new: Some(line),
    }));
}

fn by_the_turn<'a>(woven: Vec<Line<'a>>, text: &[&'a str]) -> Vec<Line<'a>> {
    compare(
        woven,
        text,
        lines::key,
        |line, now| Line {
            new: Some(now),
            ..line
        },
        rewritten_by_the_turn,
    )
}

fn by_another<'a>(woven: Vec<Line<'a>>, text: &[&'a str]) -> Vec<Line<'a>> {
    let mut restored: HashMap<lines::Key, usize> = HashMap::new();
    let kept = |line: Line<'a>, now| Line {
        old: if line.old == line.new {
            Some(now)
        } else {
            line.old
        },
        new: Some(now),
    };
    let mut woven = compare(
        woven,
        text,
        fingerprint,
        kept,
        |mut old, mut new, result| {
            while !old.is_empty() || !new.is_empty() {
                let reflowed = reflow(&old, new);
                let (old_count, new_count) = reflowed.unwrap_or((old.len(), new.len()));
                let (group, now): (Vec<_>, _) =
                    (old.drain(..old_count).collect(), &new[..new_count]);
                new = &new[new_count..];
                if reflowed.is_some() && group.iter().any(|line| line.old.is_none()) {
                    rewritten_by_the_turn(group, now, result);
                    continue;
                }
                result.extend(group.into_iter().filter(|line| line.new.is_none()));
                result.extend(now.iter().map(|&line| Line {
                    old: Some(line),
                    new: Some(line),
                }));
                now.iter()
                    .for_each(|line| *restored.entry(lines::key(line)).or_default() += 1);
            }
        },
    );
    // A line that the turn removed and someone put back is no longer removed.
    woven.retain(|line| {
        let count = line
            .old
            .filter(|_| line.new.is_none())
            .and_then(|old| restored.get_mut(&lines::key(old)));
        count
            .filter(|count| **count > 0)
            .map(|count| *count -= 1)
            .is_none()
    });
    woven
}

/// How many of the first old and new lines hold the same text, only broken differently.
fn reflow(old: &[Line], new: &[&str]) -> Option<(usize, usize)> {
    let (mut one, mut other, mut counts) = (String::new(), String::new(), (0, 0));
    while one.is_empty() || one != other {
        if one.len() <= other.len() {
            one += &fingerprint(old.get(counts.0)?.new.unwrap_or_default());
            counts.0 += 1;
        } else {
            other += &fingerprint(new.get(counts.1)?);
            counts.1 += 1;
        }
        (one.starts_with(&other) || other.starts_with(&one)).then_some(())?;
    }
    Some(counts)
}

fn hunks(woven: &[Line]) -> Vec<Hunk> {
    let is_shared = |line: &Line| line.old.is_some() && line.new.is_some();
    let (mut hunks, mut at) = (Vec::new(), (0, 0));
    for group in woven.chunk_by(|a, b| is_shared(a) == is_shared(b)) {
        let old: Vec<_> = group
            .iter()
            .filter_map(|line| line.old.map(lines::key))
            .collect();
        let new: Vec<_> = group
            .iter()
            .filter_map(|line| line.new.map(lines::key))
            .collect();
        // The turn may have removed a line and written it again.
        let inner = if is_shared(&group[0]) {
            Vec::new()
        } else {
            lines::hunks(&old, &new)
        };
        hunks.extend(inner.into_iter().map(|hunk| Hunk {
            old: at.0 + hunk.old.start..at.0 + hunk.old.end,
            new: at.1 + hunk.new.start..at.1 + hunk.new.end,
        }));
        at = (at.0 + old.len(), at.1 + new.len());
    }
    hunks
}
