//! Tells a command's own edits from concurrent ones by their words. A line that the command wrote
//! consists of words that are in its text, in the files that it read, or in the lines that it
//! removed.

use std::collections::HashSet;

use super::record::CallRecord;
use super::vocabulary::{Vocabulary, words_of};
use super::watched::Watched;
use crate::base::content::Content;
use crate::base::path;
use crate::change::lines::{self, Comparison, Hunk};
use crate::shell::WriteExtent;

/// At most this many of a hunk's old words are tried as the origin of a new word.
const ORIGINS: usize = 40;

/// The words of one call.
pub struct Wording {
    /// The words in the call's own text.
    pub spelled: Vocabulary,
    /// The words in the call's source files, and in the lines that were removed while it ran.
    passed_on: Vocabulary,
    sought: Vocabulary,
}

impl Wording {
    pub fn of_call(record: &CallRecord, files: &[Watched]) -> Self {
        let mut passed_on = Vocabulary::default();
        let needs_words = !record.areas.is_empty()
            || files
                .iter()
                .any(|file| !matches!(file.entry.extent, WriteExtent::None | WriteExtent::Open));
        for file in files.iter().filter(|_| needs_words) {
            let old = file.before.text().unwrap_or_default();
            let mut others = files.iter().filter(|other| other.path() != file.path());
            let is_passed_on = file.entry.is_source
                && (file.entry.extent == WriteExtent::None
                    || others.any(|other| other.entry.sources.contains(&file.entry.path)));
            if is_passed_on {
                passed_on.add(&old);
            } else if file.before != file.after {
                let new = file.after.text().unwrap_or_default();
                let change = Comparison::new(&old, &new);
                for hunk in &change.hunks {
                    passed_on.add(&change.removed(hunk).concat());
                }
            }
        }
        Self {
            spelled: Vocabulary(record.words.iter().copied().collect()),
            passed_on,
            sought: record.sought.clone(),
        }
    }

    /// Whether the command picks files by a part of this name, or by a word of this content.
    pub fn picks(&self, name: &str, content: &Content) -> bool {
        self.sought.has_distinctive_word_of(name)
            || self
                .sought
                .has_distinctive_word_of(&content.text().unwrap_or_default())
    }

    /// Applies to `start` only those changes on disk that the call's words account for.
    pub fn own_part(&self, start: &Content, file: &Watched, extent: WriteExtent) -> Content {
        let name = file.path().to_string_lossy();
        let stem = path::name(&name).split('.').next().unwrap_or_default();
        let extent = if extent == WriteExtent::Possible && self.sought.has_distinctive_word_of(stem)
        {
            WriteExtent::Spelled
        } else {
            extent
        };
        let is_named = extent > WriteExtent::Possible;
        let (old, new) = (start.text(), file.after.text());
        let (Some(new), false) = (new, matches!(start, Content::Unreadable(_))) else {
            return file.after.clone();
        };
        let old = old.unwrap_or_default();
        let change = Comparison::new(&old, &new);
        let mut own_text = String::new();
        let (mut copied, mut has_own_hunk) = (0, false);
        for hunk in &change.hunks {
            lines::push_all(&mut own_text, &change.new[copied..hunk.new.start]);
            copied = hunk.new.end;
            let own = self.own_lines(&change, hunk, extent);
            has_own_hunk |= own.is_some();
            lines::push_all(
                &mut own_text,
                own.as_deref().unwrap_or(change.removed(hunk)),
            );
        }
        lines::push_all(&mut own_text, &change.new[copied..]);
        let only_respaces = is_named && change.hunks.is_empty();
        if !has_own_hunk && !only_respaces {
            start.clone()
        } else if own_text == new {
            file.after.clone()
        } else {
            Content::Bytes(own_text.into_bytes())
        }
    }

    /// What the call put in the place of a hunk's old lines. `None` when it left them alone.
    fn own_lines<'t>(
        &self,
        change: &Comparison<'t>,
        hunk: &Hunk,
        extent: WriteExtent,
    ) -> Option<Vec<&'t str>> {
        let (removed, added) = (change.removed(hunk).concat(), change.added(hunk));
        if extent == WriteExtent::AppendsOutput
            && hunk.new.end == change.new.len()
            && !added.is_empty()
        {
            return Some(added.to_vec());
        }
        let is_named =
            extent == WriteExtent::Spelled || extent > WriteExtent::Possible && !added.is_empty();
        let old_words: HashSet<_> = words_of(&removed).into_iter().collect();
        let new_words: HashSet<_> = words_of(&added.concat()).into_iter().collect();
        let mut origins = words_of(&removed);
        origins.sort_by_key(|word| new_words.contains(word));
        origins.truncate(ORIGINS);
        let is_own_word = |word: &String| {
            old_words.contains(word)
                || self.spelled.has(word)
                || self.passed_on.has(word)
                || hunk.old.len() == hunk.new.len()
                    && origins.iter().any(|old| self.spelled.can_reword(old, word))
        };
        let mut own = added.to_vec();
        own.retain(|line| words_of(line).iter().all(is_own_word));
        let gains_words = || {
            words_of(&own.concat())
                .iter()
                .any(|word| !old_words.contains(word))
        };
        // Matching words alone are not proof. The command must name the file. Otherwise it must
        // account for the whole hunk, and have either added a word or searched for a removed one.
        let is_tied = match own.len() == added.len() {
            true => is_named || gains_words() || self.sought.has_distinctive_word_of(&removed),
            false => is_named && own.iter().any(|line| lines::is_significant(line)),
        };
        is_tied.then_some(own)
    }
}

pub struct Explained {
    /// The new text without the hunks that are accounted for.
    pub undone: String,
    /// Every hunk is accounted for.
    pub is_whole: bool,
}

/// Finds the hunks that `inserted` accounts for. This is for a write that has no snapshot, where
/// `base` may lack changes that are older than the turn.
/// A line that `sought` holds twice may be one that the command only looked for, and put back.
pub fn explained(base: &str, after: &str, inserted: &str, sought: &str) -> Explained {
    let words = Vocabulary::of_commands([inserted]);
    let change = Comparison::new(base, after);
    let gains: Vec<_> = change
        .hunks
        .iter()
        .map(|hunk| gain(&change, hunk))
        .collect();
    let (mut undone, mut copied, mut is_whole) = (String::new(), 0, true);
    for (hunk, gain) in change.hunks.iter().zip(&gains) {
        // If two insertions have the same words, one of them may be the user's.
        let has_twin =
            hunk.old.is_empty() && gains.iter().filter(|&other| other == gain).count() > 1;
        if gain.is_empty() || has_twin || !gain.iter().all(|word| words.has(word)) {
            is_whole = false;
            continue;
        }
        lines::push_all(&mut undone, &change.new[copied..hunk.new.start]);
        lines::push_all(&mut undone, change.removed(hunk));
        for line in change
            .added(hunk)
            .iter()
            .filter(|line| lines::is_significant(line))
        {
            if sought.matches(line.trim()).nth(1).is_some() {
                lines::push(&mut undone, line);
                is_whole = false;
            }
        }
        copied = hunk.new.end;
    }
    lines::push_all(&mut undone, &change.new[copied..]);
    Explained { undone, is_whole }
}

/// The words that a hunk has only on its new side.
fn gain(change: &Comparison, hunk: &Hunk) -> Vec<String> {
    let had: HashSet<_> = words_of(&change.removed(hunk).concat())
        .into_iter()
        .collect();
    let mut words = words_of(&change.added(hunk).concat());
    words.retain(|word| !had.contains(word));
    words
}
