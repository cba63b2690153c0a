//! Reconstructs a file's text before and after each call that wrote it. A snapshot gives both texts
//! directly. For a call without one, only the transcript's record of the edit is known, and the
//! texts have to be derived.
//!
//! Suppose that a turn replaced `one` with `two` and then `two` with `three`, and that the disk now
//! holds a line of the user's followed by `three`. Undoing both edits, last first, gives the user's
//! line followed by `one`. The user's line is in both versions, so the turn is not blamed for it.
//!
//! Some writes cannot be undone, such as one that overwrote the whole file. Those are replayed
//! forwards from the last known text, or from git's version. If that fails too, the file gets a
//! [`Gap`], and is reported as not checked.

use super::edits::{self, with_lf};
use super::step::Step;
use super::writes::{Author, Evidence, FileWrite, Recorded};
use crate::base::content::Content;
use crate::base::unknown::Unknown;
use crate::change::{lines, snapshot};
use crate::turn::{Edit, Operation, Original};

#[derive(Default)]
pub struct Resolved {
    pub steps: Vec<Step>,
    /// The texts that a copy wrote into the file as a whole.
    pub copies: Vec<Content>,
    pub gap: Option<Gap>,
    /// The step of at least one write could not be reconstructed.
    has_hole: bool,
    /// Some change that may be the turn's was left out.
    pub has_doubt: bool,
}

/// How sure it has to be that a change is the turn's.
#[derive(Clone, Copy, PartialEq)]
pub enum Certainty {
    Proven,
    Possible,
}

/// Why a part of the turn's work on a file cannot be reviewed.
#[derive(Debug, PartialEq)]
pub enum Gap {
    /// An edit is no longer where it was made.
    Hidden,
    /// What the file held before a write was not kept.
    NoSnapshot,
    /// The file's earlier content could not be read.
    Unreadable(Unknown),
}

impl Gap {
    pub fn reason(&self) -> Unknown {
        Unknown::because(match self {
            Self::Hidden => {
                "later edits hide what the turn did to it; `stopgate check --worktree` reviews it as it stands"
            }
            Self::NoSnapshot => {
                "written with no snapshot of what was there before; run `stopgate install`"
            }
            Self::Unreadable(unknown) => return unknown.clone(),
        })
    }
}

impl Resolved {
    pub fn is_whole(&self) -> bool {
        self.gap.is_none() && !self.has_hole
    }

    /// Each text that no earlier step led to, which is someone else's work.
    pub fn texts_of_others(&self) -> Vec<Content> {
        let mut texts = Vec::new();
        let mut previous = None;
        for step in &self.steps {
            if previous != Some(&step.before) {
                texts.push(step.before.clone());
            }
            previous = Some(&step.after);
        }
        texts
    }
}

/// Returns the file as it was when the turn began. Returns `None` if git's version cannot be that
/// text.
pub type Base<'a> = &'a dyn Fn() -> Option<Content>;

/// What the walk backwards learns about one write.
enum Traced {
    Step(Step),
    /// The write could not be undone. Only a later text of the file is known, if any.
    Later(Option<Content>),
    /// The write continues the previous one, and was merged into that one's step.
    Joined,
}

impl Traced {
    /// Merges this step into `earlier` if it continues from there, so that many edits cost no more
    /// than one.
    fn join(&mut self, earlier: &mut Step) {
        if let Self::Step(step) = self
            && step.before == earlier.after
        {
            std::mem::swap(&mut earlier.after, &mut step.after);
            *self = Self::Joined;
        }
    }
}

struct Resolver<'a> {
    end: &'a Content,
    base: Base<'a>,
    certainty: Certainty,
    resolved: Resolved,
}

pub fn resolve(writes: &[FileWrite], end: &Content, base: Base, certainty: Certainty) -> Resolved {
    let mut resolver = Resolver {
        end,
        base,
        certainty,
        resolved: Resolved::default(),
    };
    for (write, traced) in writes.iter().zip(resolver.trace_back(writes)) {
        let step = match (traced, &write.evidence) {
            (Traced::Joined, _) => continue,
            _ if write.may_not_have_run && certainty == Certainty::Proven => {
                resolver.resolved.has_doubt = true;
                continue;
            }
            (Traced::Step(step), _) => Some(step),
            (Traced::Later(later), Evidence::Transcript(recorded)) => {
                resolver.play(write.call, recorded, later.as_ref().unwrap_or(end))
            }
            (Traced::Later(_), _) => None,
        };
        let resolved = &mut resolver.resolved;
        resolved.has_hole |= step.is_none();
        resolved.has_doubt |= matches!(write.evidence, Evidence::Doubted(..));
        resolved.steps.extend(step);
    }
    if writes.iter().all(|write| write.may_not_have_run) {
        resolver.resolved.gap = None;
    }
    resolver.resolved
}

impl Resolver<'_> {
    fn trace_back(&self, writes: &[FileWrite]) -> Vec<Traced> {
        let mut traced: Vec<Traced> = Vec::new();
        let mut later = Some(self.end.clone());
        let mut may_join = false;
        for write in writes.iter().rev() {
            let mut step = match &write.evidence {
                _ if write.may_not_have_run && self.certainty == Certainty::Proven => None,
                Evidence::Doubted(_, step) if self.certainty == Certainty::Possible => {
                    Some(step.clone())
                }
                Evidence::Snapshot(step) | Evidence::Doubted(step, _) => Some(step.clone()),
                Evidence::Transcript(recorded) => self.undo(write.call, recorded, later.as_ref()),
                Evidence::None => None,
            };
            let is_plain_edit =
                matches!(write.evidence, Evidence::Transcript(_)) && write.sources.is_empty();
            if let (Some(step), Some(next)) = (&mut step, traced.last_mut())
                && may_join
                && is_plain_edit
            {
                next.join(step);
            }
            may_join = is_plain_edit;
            traced.push(match step {
                Some(step) => {
                    later = Some(step.before.clone());
                    Traced::Step(step)
                }
                None if write.replaces => Traced::Later(later.take()),
                // Earlier edits at other places in the file can still be undone, although this one
                // could not.
                None => Traced::Later(later.clone()),
            });
        }
        traced.reverse();
        traced
    }

    /// The step of a recorded write, from its own record or from what the file held `later`.
    fn undo(&self, call: usize, recorded: &Recorded, later: Option<&Content>) -> Option<Step> {
        let Recorded { edit, author, .. } = recorded;
        let model = later.unwrap_or(self.end);
        let known = recorded.before.clone().or_else(|| match &edit.original {
            Original::Absent => Some(Content::Absent),
            Original::Text(original) => Some(styled_like(model, &with_lf(original))),
            Original::Present | Original::Unknown => None,
        });
        if let Some(before) = known
            && let Some(after) = applied(edit, &before, model)
        {
            let step = Step::new(call, before, after);
            return (*author != Author::Unconfirmed || survives(&step, model)).then_some(step);
        }
        let after = match &edit.operation {
            Operation::Write(_) => applied(edit, &Content::Absent, model)?,
            _ => later.filter(|later| later.bytes().is_some())?.clone(),
        };
        let before = edits::undo(edit, &text(&after)?)?;
        // A command that failed may have stopped before it appended a line that was there already.
        let may_have_stopped =
            *author == Author::Unconfirmed && matches!(edit.operation, Operation::Append(_));
        if may_have_stopped && (self.base)().is_none_or(|base| text(&base) == text(&after)) {
            return None;
        }
        let is_created = before.is_empty()
            && edit.original == Original::Unknown
            && (self.base)() == Some(Content::Absent);
        let before = if is_created {
            Content::Absent
        } else {
            styled_like(&after, &before)
        };
        Some(Step::new(call, before, after))
    }

    /// The step of a write that could not be undone, from the last text that is known before it.
    fn play(&mut self, call: usize, recorded: &Recorded, later: &Content) -> Option<Step> {
        let previous = self.resolved.steps.last().map(|step| &step.after);
        let known = recorded.before.as_ref().or(previous).cloned();
        let is_guessed = known.is_none();
        let before = known.or_else(self.base);
        // The command may have rewritten the file with uncommitted lines that it already had, which
        // git cannot show.
        if is_guessed
            && self.certainty == Certainty::Proven
            && recorded.is_whole_text_of_command()
            && before
                .as_ref()
                .is_some_and(|before| before.bytes().is_some())
        {
            self.resolved.has_doubt = true;
            return None;
        }
        let step = self.play_from(call, recorded, before, later);
        if step.as_ref().is_some_and(|step| survives(step, later)) {
            return step;
        }
        if recorded.author == Author::EditTool
            && self.resolved.gap.is_none()
            && (self.base)().as_ref() != Some(self.end)
        {
            self.resolved.gap = Some(Gap::Hidden);
        }
        step.filter(|_| recorded.author != Author::Unconfirmed)
    }

    fn play_from(
        &mut self,
        call: usize,
        recorded: &Recorded,
        before: Option<Content>,
        later: &Content,
    ) -> Option<Step> {
        let Recorded { edit, author, .. } = recorded;
        let before = before
            .filter(|before| *before != Content::Absent || edit.original != Original::Present);
        if *author == Author::Copy {
            self.resolved.copies.push(later.clone());
            return Some(Step::new(call, before?, later.clone()));
        }
        let Some(before) = before else {
            let is_gone = matches!(edit.operation, Operation::Delete) || *later == Content::Absent;
            let is_unproven =
                matches!(edit.operation, Operation::Write(_)) || *author == Author::Shell;
            if is_unproven && !is_gone {
                self.resolved.gap.get_or_insert(Gap::NoSnapshot);
            }
            return None;
        };
        if let Content::Unreadable(unknown) = before {
            self.resolved.gap = Some(Gap::Unreadable(unknown));
            return None;
        }
        let old = text(&before)?;
        match applied(edit, &before, later) {
            Some(after) if before == Content::Absent => Some(Step::new(call, before, after)),
            Some(after) => Some(Step::new(call, styled_like(later, &old), after)),
            None => self.explain(call, recorded, before, later),
        }
    }

    /// Attributes to the write those differences from `later` that its inserted text accounts for.
    fn explain(
        &mut self,
        call: usize,
        recorded: &Recorded,
        before: Content,
        later: &Content,
    ) -> Option<Step> {
        let inserted = match &recorded.edit.operation {
            Operation::Insert(text) => text.clone(),
            Operation::Replace(replacements) => replacements
                .iter()
                .flat_map(|one| [&one.new, "\n"])
                .collect(),
            _ => return None,
        };
        later.bytes()?;
        let explained =
            snapshot::explained(&text(&before)?, &text(later)?, &inserted, &recorded.sought);
        if !explained.is_whole && recorded.author == Author::Shell {
            self.resolved.gap = Some(Gap::NoSnapshot);
        }
        let is_created = explained.is_whole && before == Content::Absent;
        let before = if is_created {
            before
        } else {
            styled_like(later, &explained.undone)
        };
        (before != *later).then(|| Step::new(call, before, later.clone()))
    }
}

/// The content as text with LF endings. An absent file is empty.
fn text(content: &Content) -> Option<String> {
    match content {
        Content::Unreadable(_) => None,
        _ => Some(with_lf(&content.text().unwrap_or_default())),
    }
}

/// `new` with the line endings of `model`. If the two texts are equal, returns `model`'s exact
/// bytes.
fn styled_like(model: &Content, new: &str) -> Content {
    let Some(old) = model.text() else {
        return Content::Bytes(new.into());
    };
    if with_lf(&old) == new {
        return model.clone();
    }
    let is_crlf = old.matches("\r\n").count() * 2 > old.matches('\n').count();
    Content::Bytes(if is_crlf {
        new.replace('\n', "\r\n").into()
    } else {
        new.into()
    })
}

fn applied(edit: &Edit, before: &Content, model: &Content) -> Option<Content> {
    match &edit.operation {
        Operation::Delete => Some(Content::Absent),
        Operation::Write(written) if text(model) != Some(with_lf(written)) => {
            Some(Content::Bytes(written.clone().into()))
        }
        _ => Some(styled_like(model, &edits::apply(edit, &text(before)?)?)),
    }
}

/// The user may save the file while an edit waits for permission, and a formatter may run beside
/// the second half of the snapshot. So a snapshot counts only as far as the edit accounts for it.
pub fn as_far_as_edited(edit: &Edit, snapshot: Step) -> Step {
    if let Original::Text(original) = &edit.original
        && text(&snapshot.before).is_some_and(|before| before != with_lf(original))
    {
        let is_utf8 = snapshot
            .before
            .bytes()
            .is_none_or(|bytes| str::from_utf8(bytes).is_ok());
        let before = styled_like(&snapshot.before, &with_lf(original));
        return match applied(edit, &before, &snapshot.after) {
            Some(after) if is_utf8 => Step {
                before,
                after,
                ..snapshot
            },
            _ => snapshot,
        };
    }
    match applied(edit, &snapshot.before, &snapshot.after) {
        Some(after)
            if snapshot.after.bytes().is_some() && ascii(&after) != ascii(&snapshot.after) =>
        {
            Step { after, ..snapshot }
        }
        _ => snapshot,
    }
}

/// The ASCII characters of the content, which survive even if a client corrupts the file's
/// encoding.
fn ascii(content: &Content) -> Option<String> {
    Some(text(content)?.replace(|c: char| !c.is_ascii(), ""))
}

/// Whether any part of a step's change is still visible in a later version.
fn survives(step: &Step, later: &Content) -> bool {
    let (Some(old), Some(new), Some(now)) = (text(&step.before), text(&step.after), text(later))
    else {
        return true;
    };
    if new == now {
        return true;
    }
    let (old_letters, now_letters) = (letters(&old), letters(&now));
    let (old_lines, new_lines) = (lines::split(&old), lines::split(&new));
    lines::hunks(&lines::keys(&old), &lines::keys(&new))
        .into_iter()
        .any(|hunk| {
            let removed = letters(&old_lines[hunk.old].concat());
            let added = letters(&new_lines[hunk.new].concat());
            if added.is_empty() {
                return now_letters.matches(&removed).count()
                    < old_letters.matches(&removed).count();
            }
            now_letters.contains(&added)
        })
}

fn letters(text: &str) -> String {
    text.replace(|c: char| !c.is_alphanumeric(), "")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::turn::Replacement;

    fn resolve(writes: &[FileWrite], end: &Content, base: Base) -> Resolved {
        super::resolve(writes, end, base, Certainty::Possible)
    }

    fn bytes(text: &str) -> Content {
        Content::Bytes(text.into())
    }

    fn write(author: Author, operation: Operation) -> FileWrite {
        let replaces = matches!(operation, Operation::Write(_));
        let recorded = Recorded {
            edit: Edit::new("a".into(), operation),
            author,
            before: None,
            sought: "".into(),
        };
        FileWrite {
            replaces,
            ..FileWrite::new(0, Evidence::Transcript(recorded))
        }
    }

    fn replace(old: &str, new: &str) -> Operation {
        Operation::Replace(vec![Replacement {
            old: old.into(),
            new: new.into(),
            all: false,
        }])
    }

    fn befores(resolved: &Resolved) -> Vec<Content> {
        resolved
            .steps
            .iter()
            .map(|step| step.before.clone())
            .collect()
    }

    #[test]
    fn edits_are_undone_from_the_disk_and_keep_its_line_endings() {
        let writes = [replace("one", "two"), replace("two", "three")]
            .map(|edit| write(Author::EditTool, edit));
        let resolved = resolve(&writes, &bytes("user\r\nthree\r\n"), &|| None);
        assert_eq!(befores(&resolved), [bytes("user\r\none\r\n")]);
        assert_eq!(resolved.gap, None);
    }

    #[test]
    fn a_whole_file_is_compared_with_git_or_else_is_a_gap() {
        let writes = [write(Author::Shell, Operation::Write("new\n".into()))];
        assert_eq!(
            befores(&resolve(&writes, &bytes("new\n"), &|| Some(bytes("old\n")))),
            [bytes("old\n")]
        );
        assert_eq!(
            resolve(&writes, &bytes("new\n"), &|| None).gap,
            Some(Gap::NoSnapshot)
        );
    }

    #[test]
    fn only_the_lines_that_a_command_spells_are_its_own() {
        let writes = [write(Author::Shell, Operation::Insert("mine".into()))];
        let resolved = resolve(&writes, &bytes("theirs\nold\nmine\n"), &|| {
            Some(bytes("old\n"))
        });
        assert_eq!(befores(&resolved), [bytes("theirs\nold\n")]);
        assert_eq!(resolved.gap, Some(Gap::NoSnapshot));
    }

    #[test]
    fn an_edit_that_is_not_on_disk_is_hidden_or_never_ran() {
        let resolve_as = |author| {
            resolve(
                &[write(author, replace("old", "new"))],
                &bytes("other\n"),
                &|| Some(bytes("old\n")),
            )
        };
        assert_eq!(resolve_as(Author::EditTool).gap, Some(Gap::Hidden));
        let unconfirmed = resolve_as(Author::Unconfirmed);
        assert!(unconfirmed.steps.is_empty() && unconfirmed.gap.is_none());
    }

    #[test]
    fn a_failure_of_git_is_a_gap() {
        let writes = [write(Author::Shell, Operation::Insert("mine".into()))];
        let resolved = resolve(&writes, &bytes("mine\n"), &|| {
            Some(Content::unreadable("git failed"))
        });
        assert_eq!(
            resolved.gap.map(|gap| gap.reason().to_string()).as_deref(),
            Some("git failed")
        );
    }
}
