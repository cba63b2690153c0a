//! The versions of a file around each call that has no snapshot: backwards from the text on disk
//! as far as that is certain, then forwards from git.

use super::edits::{self, with_lf};
use super::plan::{Author, Known, Touch};
use super::weave::Step;
use crate::base::content::Content;
use crate::base::text::decode;
use crate::change::{lines, snapshot};
use crate::turn::{Edit, Operation, Original};

#[derive(Default)]
pub struct Resolved {
    /// Each with the place of its call in the turn.
    pub steps: Vec<(usize, Step)>,
    /// Texts that arrived as a whole by a copy.
    pub copies: Vec<Content>,
    pub gap: Option<Gap>,
}

/// Why a part of the turn's work on a file cannot be reviewed.
#[derive(Clone, Copy, PartialEq)]
pub enum Gap {
    /// An edit is no longer where it was made.
    Hidden,
    /// What the file held before a write is not known.
    NoSnapshot,
}

/// The file when the turn began, as far as git knows. `None` when git's version is not that.
pub type Base<'a> = &'a dyn Fn() -> Option<Content>;

fn text(content: &Content) -> Option<String> {
    match content {
        Content::Absent => Some(String::new()),
        Content::Bytes(bytes) => Some(with_lf(&decode(bytes))),
        Content::Unreadable(_) => None,
    }
}

/// `new` with the line endings of `model`, and its very bytes if they say the same.
fn like(model: &Content, new: &str) -> Content {
    let Some(bytes) = model.bytes() else {
        return Content::Bytes(new.into());
    };
    let old = decode(bytes);
    if with_lf(&old) == new {
        return model.clone();
    }
    let is_crlf = old.matches("\r\n").count() * 2 > old.matches('\n').count();
    Content::Bytes(
        if is_crlf {
            new.replace('\n', "\r\n")
        } else {
            new.to_owned()
        }
        .into_bytes(),
    )
}

fn applied(edit: &Edit, before: &Content, model: &Content) -> Option<Content> {
    match &edit.operation {
        Operation::Delete => Some(Content::Absent),
        Operation::Write(written) if text(model).is_none_or(|it| it != with_lf(written)) => {
            Some(Content::Bytes(written.clone().into()))
        }
        _ => Some(like(model, &edits::apply(edit, &text(before)?)?)),
    }
}

/// The user may save the file while an edit waits for permission, and a formatter may run beside
/// the second half of the snapshot. So a snapshot counts only as far as the edit accounts for it.
pub fn checked(edit: &Edit, shot: Step) -> Step {
    let expected =
        applied(edit, &shot.before, &shot.after).filter(|_| shot.after.bytes().is_some());
    match (&edit.original, expected) {
        (Original::Text(original), _)
            if text(&shot.before).is_some_and(|it| it != with_lf(original)) =>
        {
            let before = like(&shot.before, &with_lf(original));
            let is_text = shot
                .before
                .bytes()
                .is_none_or(|bytes| str::from_utf8(bytes).is_ok());
            applied(edit, &before, &shot.after)
                .filter(|_| is_text)
                .map_or(shot, |after| Step { before, after })
        }
        (_, Some(after)) if after != shot.after && !is_recoded(&after, &shot.after) => {
            Step { after, ..shot }
        }
        _ => shot,
    }
}

/// Whether the texts differ only outside ASCII, as when the client corrupts a Latin-1 file.
fn is_recoded(one: &Content, other: &Content) -> bool {
    let ascii = |content| text(content).map(|text| text.replace(|c: char| !c.is_ascii(), ""));
    ascii(one) == ascii(other)
}

pub fn resolve(touches: &[Touch], disk: &Content, base: Base) -> Resolved {
    let mut resolved = Resolved::default();
    let mut steps: Vec<Option<Step>> = vec![None; touches.len()];
    // What the file held after each call, or some time later.
    let mut later = vec![None; touches.len()];
    let mut state = Some(disk.clone());
    for (index, touch) in touches.iter().enumerate().rev() {
        steps[index] = match &touch.known {
            Known::Snapshot(step) => Some(step.clone()),
            Known::Told { edit, by, before } => {
                backwards(edit, *by, before.as_ref(), state.as_ref(), disk, base)
            }
            Known::Nothing => None,
        };
        match &steps[index] {
            Some(step) => state = Some(step.before.clone()),
            // Edits with a place of their own can still be undone across one that is left in.
            None => {
                later[index] = if touch.replaces {
                    state.take()
                } else {
                    state.clone()
                }
            }
        }
    }

    let mut previous: Option<Content> = None;
    for ((touch, step), later) in touches.iter().zip(steps).zip(later) {
        let step = step.or_else(|| {
            let Known::Told { edit, by, before } = &touch.known else {
                return None;
            };
            let before = before.clone().or(previous.clone()).or_else(base);
            let found = forwards(
                edit,
                *by,
                before,
                later.as_ref().unwrap_or(disk),
                &mut resolved,
            );
            let is_guess = found
                .as_ref()
                .is_none_or(|step| !survives(step, later.as_ref().unwrap_or(disk)));
            if is_guess
                && *by == Author::EditTool
                && resolved.gap.is_none()
                && base().as_ref() != Some(disk)
            {
                resolved.gap = Some(Gap::Hidden);
            }
            found.filter(|_| !is_guess || *by != Author::Perhaps)
        });
        previous = step.as_ref().map(|step| step.after.clone()).or(previous);
        resolved.steps.extend(step.map(|step| (touch.call, step)));
    }
    resolved
}

fn backwards(
    edit: &Edit,
    by: Author,
    shot: Option<&Content>,
    state: Option<&Content>,
    disk: &Content,
    base: Base,
) -> Option<Step> {
    let model = state.unwrap_or(disk);
    let known = shot.cloned().or_else(|| match &edit.original {
        Original::Absent => Some(Content::Absent),
        Original::Text(original) => Some(like(model, &with_lf(original))),
        Original::Present | Original::Unknown => None,
    });
    if let Some(step) = known.and_then(|before| {
        Some(Step {
            after: applied(edit, &before, model)?,
            before,
        })
    }) {
        return (by != Author::Perhaps || survives(&step, model)).then_some(step);
    }
    let after = match &edit.operation {
        Operation::Write(_) => applied(edit, &Content::Absent, model)?,
        _ => state.filter(|it| it.bytes().is_some())?.clone(),
    };
    let before = edits::undo(edit, &text(&after)?)?;
    // A command that failed may have stopped before it appended a line that was there already.
    if by == Author::Perhaps
        && matches!(edit.operation, Operation::Append(_))
        && base().is_none_or(|it| text(&it) == text(&after))
    {
        return None;
    }
    let created =
        before.is_empty() && edit.original == Original::Unknown && base() == Some(Content::Absent);
    Some(Step {
        before: if created {
            Content::Absent
        } else {
            like(&after, &before)
        },
        after,
    })
}

fn forwards(
    edit: &Edit,
    by: Author,
    before: Option<Content>,
    later: &Content,
    resolved: &mut Resolved,
) -> Option<Step> {
    let before = before.filter(|it| *it != Content::Absent || edit.original != Original::Present);
    if by == Author::Copy {
        resolved.copies.push(later.clone());
        return Some(Step {
            before: before?,
            after: later.clone(),
        });
    }
    let Some(before) = before else {
        let is_lost = matches!(edit.operation, Operation::Delete) || *later == Content::Absent;
        let is_unproven = matches!(edit.operation, Operation::Write(_)) || by == Author::Shell;
        resolved.gap = resolved
            .gap
            .or((is_unproven && !is_lost).then_some(Gap::NoSnapshot));
        return None;
    };
    if let Some(after) = applied(edit, &before, later) {
        return Some(Step {
            before: if before.bytes().is_some() {
                like(later, &text(&before)?)
            } else {
                before
            },
            after,
        });
    }
    let inserts = match &edit.operation {
        Operation::Insert(text) => text.clone(),
        Operation::Replace(replacements) => {
            replacements.iter().flat_map(|it| [&it.new, "\n"]).collect()
        }
        _ => return None,
    };
    later.bytes()?;
    let (own_undone, whole) = snapshot::explained(&text(&before)?, &text(later)?, &inserts);
    if !whole && by == Author::Shell {
        resolved.gap = Some(Gap::NoSnapshot);
    }
    let before = if whole && before == Content::Absent {
        before
    } else {
        like(later, &own_undone)
    };
    (before != *later).then(|| Step {
        before,
        after: later.clone(),
    })
}

/// Whether something of a step is to be seen in a later version.
fn survives(step: &Step, later: &Content) -> bool {
    let (Some(old), Some(new), Some(now)) = (text(&step.before), text(&step.after), text(later))
    else {
        return true;
    };
    let words = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "");
    let (old_words, now_words) = (words(&old), words(&now));
    let (old_lines, new_lines): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let hunks = lines::hunks(&lines::keys(&old), &lines::keys(&new));
    new == now
        || hunks.iter().any(|hunk| {
            let (removed, added) = (
                words(&old_lines[hunk.old.clone()].concat()),
                words(&new_lines[hunk.new.clone()].concat()),
            );
            match added.is_empty() {
                true => now_words.matches(&removed).count() < old_words.matches(&removed).count(),
                false => now_words.contains(&added),
            }
        })
}
