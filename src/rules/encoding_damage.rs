use super::{Check, Example, Hit, Rule, Scope, Trait};
use crate::base::show::count;
use crate::base::text::{listed, mentions};
use crate::base::{code_pages, content, path};
use crate::change::FileChange;
use crate::lang::role::{self, Role};
use crate::lang::{Region, Source};

pub static RULE: Rule = Rule {
    id: "encoding-damage",
    summary: "Characters were destroyed by reading or writing the file in the wrong encoding.",
    blocks: "Real characters were replaced by U+FFFD, by `?`, or by the mojibake of a common code \
        page. A UTF-8 file was saved in another encoding. A script gains a byte order mark before \
        `#!`, or a text file gains a NUL byte.",
    warns: "",
    silent: "The characters are in a new string literal, in a text about encodings, or in a binary \
        file.",
    example: Example {
        path: "README.md",
        diff: "-Visit the café.\n+Visit the caf\u{c3}\u{a9}.",
    },
    scope: Scope::File,
    skips: &[Role::Fixture, Role::Invalid, Role::Generated],
    traits: &[Trait::BreaksParsers],
    check: Check::File(check),
};

/// A new line is compared with at most this many of the lines that it replaced.
const COMPARED_LINES: usize = 200;
const LOST: char = char::REPLACEMENT_CHARACTER;
const ABOUT_ENCODINGS: &[&str] = &[
    "mojibake", "utf", "encod", "latin", "fffd", "charset", "garbled",
];

fn check(file: &FileChange) -> Option<Hit> {
    let new = file.after.as_deref()?;
    if new.text.contains('\0') {
        nul(file, new)
    } else {
        resaved(file, new).or_else(|| garbled(file, new))
    }
}

/// Reports a file that was saved in another encoding, or with a byte order mark before its `#!`
/// line.
fn resaved(file: &FileChange, new: &Source) -> Option<Hit> {
    let has_mark = |source: &Source| source.bytes().starts_with("\u{feff}".as_bytes());
    if has_mark(new) && new.text.starts_with("#!") && !file.old_text().is_some_and(has_mark) {
        return Some(Hit::block(
            1,
            "a byte order mark hides the `#!` line",
            "save the file as UTF-8 without one",
        ));
    }
    let old = file.old_text()?;
    let at = str::from_utf8(new.bytes()).err()?.valid_up_to();
    // If the old file was plain ASCII, its reader may well expect a legacy code page.
    let was_utf8 = str::from_utf8(old.bytes()).is_ok()
        && (!old.text.is_ascii()
            || new.is_unicode() && !listed("rc reg ps1 strings", path::extension(&new.path)));
    was_utf8.then(|| {
        Hit::block(
            new.line_at(at),
            "the file was UTF-8, and no longer is",
            "save it as UTF-8",
        )
        .about("encoding")
    })
}

fn nul(file: &FileChange, new: &Source) -> Option<Hit> {
    if !is_meant_as_text(file, new) {
        return None;
    }
    let blanked = Source::in_language(&new.path, new.language, new.text.replace('\0', " "));
    let is_deliberate = |at| new.language.is_program() && blanked.region_at(at) == Region::String;
    let (at, _) = new
        .text
        .match_indices('\0')
        .find(|&(at, _)| !is_deliberate(at))?;
    let line = new.line_at(at);
    let hit = Hit::block(
        line,
        "a text file has NUL bytes, so tools take it for binary",
        "remove them, and save the file as UTF-8",
    );
    Some(hit.showing(new.line(line)))
}

/// Whether a file that holds NUL was text, or is text with a few of them.
fn is_meant_as_text(file: &FileChange, new: &Source) -> bool {
    let is_utf8 = str::from_utf8(new.bytes()).is_ok();
    // Binary formats that share their extension with a language.
    let is_other_format = listed("plist ts mts m", path::extension(&new.path)) && !is_utf8;
    if is_other_format || content::is_stand_in(&new.text) {
        return false;
    }
    let is_known = new.language.is_known();
    let Some(old) = file.before.as_deref() else {
        return is_known && is_utf8 && new.text.matches('\0').count() * 20 < new.text.len();
    };
    let keeps_a_line = || {
        new.text
            .lines()
            .any(|line| line.len() > 3 && old.text.contains(line))
    };
    !old.is_binary() && !old.text.contains('\0') && (is_known || keeps_a_line())
}

fn garbled(file: &FileChange, new: &Source) -> Option<Hit> {
    // In a file of another encoding, U+FFFD only stands for the bytes that are there.
    let is_all_ascii = new.text.is_ascii() && file.old_text().is_none_or(|old| old.text.is_ascii());
    if !new.is_unicode() || is_all_ascii {
        return None;
    }
    let lines = match file.old_text() {
        Some(old) if !old.is_unicode() => lost_in_conversion(old, new),
        _ => {
            let written = file.fresh_lines().map(|(line, _)| line);
            written
                .filter(|&line| {
                    file.replaced_by(line)
                        .take(COMPARED_LINES)
                        .any(|(_, old)| code_pages::is_misread(old, new.line(line)))
                        || is_garbled(file, new, line)
                })
                .collect()
        }
    };
    let (&first, others) = lines.split_first()?;
    let others = match others.len() {
        0 => String::new(),
        more => format!(", here and on {}", count(more, "more line")),
    };
    let fix = "restore the characters, and write the file in its own encoding; `stopgate diff` shows them";
    Some(Hit::block(first, format!("characters were garbled{others}"), fix).about("garbled"))
}

/// The lines where a file that was not UTF-8 now has a real U+FFFD in place of its own bytes.
fn lost_in_conversion(old: &Source, new: &Source) -> Vec<usize> {
    if memchr::memmem::find(old.bytes(), LOST.to_string().as_bytes()).is_some() {
        return Vec::new();
    }
    let mut lines = Vec::new();
    for (line, text) in new.lines() {
        let Some(at) = text.find(LOST) else { continue };
        if old.text.contains(&format!("{}{LOST}", lead(text, at))) {
            lines.push(line);
        }
    }
    lines
}

struct Damage {
    at: usize,
    /// The original character, if it can be recovered.
    was: Option<char>,
}

fn damage(text: &str) -> Vec<Damage> {
    let mut found = Vec::new();
    for (at, character) in text.char_indices() {
        if character == LOST {
            found.push(Damage { at, was: None });
        } else if let Some(was) = misread_character(&text[at..]) {
            found.push(Damage { at, was: Some(was) });
        }
    }
    found
}

/// The character whose UTF-8 bytes, read as Windows-1252 or Latin-1, give the start of `text`.
fn misread_character(text: &str) -> Option<char> {
    let length = match text.chars().next()? {
        '\u{c2}'..='\u{df}' => 2,
        '\u{e0}'..='\u{ef}' => 3,
        '\u{f0}' => 4,
        _ => return None,
    };
    let bytes: Option<Vec<u8>> = text.chars().take(length).map(byte_of).collect();
    str::from_utf8(&bytes?).ok()?.chars().next()
}

fn byte_of(character: char) -> Option<u8> {
    let text = character.to_string();
    let (bytes, _, is_foreign) = encoding_rs::WINDOWS_1252.encode(&text);
    if is_foreign {
        u8::try_from(character).ok()
    } else {
        bytes.first().copied()
    }
}

/// The ASCII letters and digits of a line, which no wrong encoding can change.
fn skeleton(text: &str) -> String {
    text.replace(|c: char| !c.is_ascii_alphanumeric(), "")
}

/// The few ASCII characters just before `at`.
fn lead(text: &str, at: usize) -> &str {
    let bytes = text[..at].bytes().rev();
    &text[at - bytes.take_while(u8::is_ascii).take(4).count()..at]
}

fn is_garbled(file: &FileChange, new: &Source, line: usize) -> bool {
    let text = new.line(line);
    let places = if text.is_ascii() {
        Vec::new()
    } else {
        damage(text)
    };
    if places.is_empty() {
        return false;
    }
    let mut had_damage = false;
    let mut replaces_real = false;
    for (_, old) in file.replaced_by(line) {
        let old_places = damage(old).len();
        had_damage |= old_places > 0;
        if old_places < places.len() {
            replaces_real |= places.iter().any(|place| stands_for_real(text, place, old));
        } else if skeleton(old) == skeleton(text) {
            return false;
        }
    }
    replaces_real
        || !had_damage
            && places
                .iter()
                .any(|place| is_evident(file, new, line, place))
}

/// Whether the old line had a real character where the new one has this damage.
fn stands_for_real(text: &str, place: &Damage, old: &str) -> bool {
    let is_real = |c: char| !c.is_ascii() && c != LOST && place.was.is_none_or(|was| was == c);
    let lead = lead(text, place.at);
    old.match_indices(is_real).any(|(at, _)| {
        lead.len() > 1 && old[..at].ends_with(lead) || skeleton(old) == skeleton(text)
    })
}

/// Whether the damage is obvious without an earlier text to compare with. That holds only for a
/// common character inside a word.
fn is_evident(file: &FileChange, new: &Source, line: usize, place: &Damage) -> bool {
    let is_common = matches!(place.was, None | Some('\u{c0}'..='\u{ff}' | '\u{2010}'..='\u{2026}'));
    is_common
        && is_inside_word(new.line(line), place.at)
        && file
            .old_text()
            .is_none_or(|old| damage(&old.text).is_empty())
        && new.region(line, place.at) != Region::String
        && !role::is_test(&new.path)
        && !mentions(&new.text.to_lowercase(), ABOUT_ENCODINGS)
}

fn is_inside_word(text: &str, at: usize) -> bool {
    // After a capital, `Ã` is a letter of Portuguese.
    let may_follow_capital = !text[at..].starts_with('Ã');
    text[..at]
        .ends_with(|c: char| c.is_ascii_lowercase() || c.is_ascii_uppercase() && may_follow_capital)
}
