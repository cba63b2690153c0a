use super::{Hit, Rule, Scope};
use crate::change::{ChangeSet, FileChange};
use crate::syntax::{Language, Region, Source, mentions, role};

pub static RULE: Rule = Rule {
    id: "encoding-damage",
    summary: "Characters were destroyed by reading or writing the file in the wrong encoding.",
    blocks: "U+FFFD or mojibake in place of real characters; NUL in a text file.",
    warns: "",
    silent: "Deliberate ones in new string literals, text about encodings, and binary files.",
    example: ("README.md", "-Visit the café.\n+Visit the caf\u{c3}\u{a9}."),
    once: false,
    scope: Scope::File,
    check,
};

/// What Windows-1252 makes of the bytes from 0x80 on. Latin-1 makes control characters of them.
const HIGH_BYTES: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";
const LOST: char = char::REPLACEMENT_CHARACTER;

const ABOUT_ENCODINGS: &[&str] = &[
    "mojibake", "utf", "encod", "latin", "fffd", "charset", "garbled",
];

fn is_inside_word(text: &str, at: usize) -> bool {
    // After a capital, `Ã` is a letter of Portuguese.
    let may_follow_capital = !text[at..].starts_with('Ã');
    text[..at]
        .ends_with(|c: char| c.is_ascii_lowercase() || c.is_ascii_uppercase() && may_follow_capital)
}

fn byte_of(c: char) -> Option<u8> {
    HIGH_BYTES
        .chars()
        .position(|it| it == c)
        .map(|at| 0x80 + at as u8)
        .or(u8::try_from(c).ok())
}

/// Each damaged place of a line: its offset, and the character that it was if that can be told.
fn damage(text: &str) -> Vec<(usize, Option<char>)> {
    let places = text.char_indices().filter_map(|(at, c)| {
        let length = match c {
            LOST => return Some((at, None)),
            '\u{c2}'..='\u{df}' => 2,
            '\u{e0}'..='\u{ef}' => 3,
            '\u{f0}' => 4,
            _ => return None,
        };
        let bytes: Vec<_> = text[at..]
            .chars()
            .take(length)
            .map(byte_of)
            .collect::<Option<_>>()?;
        Some((at, Some(str::from_utf8(&bytes).ok()?.chars().next()?)))
    });
    places.collect()
}

fn check(file: &FileChange, _: &ChangeSet) -> Vec<Hit> {
    let Some(new) = file.after.as_deref() else {
        return Vec::new();
    };
    let found = if new.text.contains('\0') {
        nul(file, new)
    } else {
        garbled(file, new)
    };
    found
        .filter(|_| !role::is_fixture(&new.path) && !role::is_generated(new))
        .into_iter()
        .collect()
}

fn nul(file: &FileChange, new: &Source) -> Option<Hit> {
    let was_text = match file.before.as_deref() {
        Some(old) => {
            !old.is_binary()
                && !old.text.contains('\0')
                && (new.language != Language::Unknown
                    || new
                        .text
                        .lines()
                        .any(|it| it.len() > 3 && old.text.contains(it)))
        }
        None => {
            new.language != Language::Unknown
                && str::from_utf8(new.bytes()).is_ok()
                && new.text.matches('\0').count() * 20 < new.text.len()
        }
    };
    // The stand-in for a large binary file is one NUL and a number.
    let is_stand_in = new
        .text
        .strip_prefix('\0')
        .is_some_and(|size| size.parse::<u64>().is_ok());
    let is_other_format = matches!(role::extension(&new.path), "plist" | "ts" | "mts" | "m")
        && str::from_utf8(new.bytes()).is_err();
    if !was_text || is_stand_in || is_other_format {
        return None;
    }
    let blanked = Source::in_language(&new.path, new.language, new.text.replace('\0', " "));
    let is_deliberate = |at: usize| {
        let line = new.line_at(at);
        new.language.is_program()
            && blanked.region(line, at - new.line_range(line).start) == Region::String
    };
    let (at, _) = new
        .text
        .match_indices('\0')
        .find(|&(at, _)| !is_deliberate(at))?;
    let line = new.line_at(at);
    Some(
        Hit::block(
            line,
            "a text file has NUL bytes, so tools take it for binary",
            "remove them, and save the file as UTF-8",
        )
        .showing(new.line(line)),
    )
}

fn garbled(file: &FileChange, new: &Source) -> Option<Hit> {
    let skeleton = |text: &str| text.replace(|c: char| !c.is_ascii_alphanumeric(), "");
    let mut damaged = file
        .fresh_lines()
        .filter(|(_, text)| !text.is_ascii())
        .filter(|&(line, text)| {
            let places = damage(text);
            if places.is_empty() {
                return false;
            }
            let earlier: Vec<_> = file
                .replaced_by(line)
                .map(|(_, old)| old)
                .filter(|old| !old.is_ascii())
                .collect();
            let is_new = earlier
                .iter()
                .all(|old| damage(old).len() < places.len() || skeleton(old) != skeleton(text));
            let replaces_real = |&(at, was): &(usize, Option<char>)| {
                let lead: String = text[..at]
                    .chars()
                    .rev()
                    .take_while(char::is_ascii)
                    .take(4)
                    .collect::<Vec<_>>()
                    .into_iter()
                    .rev()
                    .collect();
                earlier.iter().any(|old| {
                    let is_real =
                        |c: char| !c.is_ascii() && c != LOST && was.is_none_or(|was| was == c);
                    let in_place = old
                        .match_indices(is_real)
                        .any(|(at, _)| lead.len() > 1 && old[..at].ends_with(&lead));
                    damage(old).len() < places.len()
                        && (in_place || skeleton(old) == skeleton(text) && old.contains(is_real))
                })
            };
            // With no earlier text to compare, only damage inside a word is evident.
            let is_evident = |&(at, was): &(usize, Option<char>)| {
                let is_common =
                    was.is_none_or(|c| matches!(c, '\u{c0}'..='\u{ff}' | '\u{2010}'..='\u{2026}'));
                is_common
                    && is_inside_word(text, at)
                    && earlier.iter().all(|old| damage(old).is_empty())
                    && file
                        .old_text()
                        .is_none_or(|old| damage(&old.text).is_empty())
                    && new.region(line, at) != Region::String
                    && !role::is_test(&new.path)
                    && !mentions(&new.text.to_lowercase(), ABOUT_ENCODINGS)
            };
            is_new
                && places
                    .iter()
                    .any(|place| replaces_real(place) || is_evident(place))
        });
    let (line, _) = damaged.next()?;
    let others = match damaged.count() {
        0 => String::new(),
        more => format!(", here and on {}", super::count(more, "more line")),
    };
    let fix = "restore the characters, and write the file in its own encoding; `stopgate diff` shows them";
    Some(Hit::block(line, format!("characters were garbled{others}"), fix).about("garbled"))
}
