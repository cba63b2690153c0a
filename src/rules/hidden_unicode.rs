use super::{Check, Example, Hit, Rule, Scope};
use crate::base::path;
use crate::base::text::listed;
use crate::change::FileChange;
use crate::lang::role::{self, Role};
use crate::lang::{Region, Source};

pub static RULE: Rule = Rule {
    id: "hidden-unicode",
    summary: "Invisible characters make the text read differently from how it runs.",
    blocks: "Source code gains a bidirectional override or an invisible tag character.",
    warns: "",
    silent: "The characters belong to an emoji, or to right-to-left text in a string, a document \
        or a translation. Data files among the tests are not checked.",
    example: Example {
        path: "access.js",
        diff: " function canEdit(user) {\n+  /* owners only \u{202e} */\n   return user.isOwner;\n }",
    },
    scope: Scope::Lines,
    skips: &[Role::Fixture, Role::Invalid, Role::Generated],
    traits: &[],
    check: Check::Text(check),
};

const BLACK_FLAG: char = '\u{1f3f4}';
/// The emoji for a region's flag is a black flag followed by at most this many tag characters.
const FLAG_TAGS: usize = 7;
const END_OF_OVERRIDE: char = '\u{202c}';

fn check(file: &FileChange, new: &Source) -> Vec<Hit> {
    let mut hits = Vec::new();
    if role::is_in_tests(&new.path) && !new.language.is_program() && !new.language.is_document() {
        return hits;
    }
    for (line, text) in file.fresh_lines().filter(|(_, text)| !text.is_ascii()) {
        let mut characters = text.char_indices();
        let Some((_, hidden)) = characters.find(|&(at, character)| hides(new, line, at, character))
        else {
            continue;
        };
        let kind = if is_tag(hidden) {
            "an invisible tag character"
        } else {
            "a bidirectional control character"
        };
        let message = format!("the line holds {kind}, U+{:04X}", u32::from(hidden));
        hits.push(Hit::block(line, message, "delete it, or write it as an escape").about(kind));
    }
    hits
}

fn is_tag(character: char) -> bool {
    matches!(character, '\u{e0000}'..='\u{e007f}')
}

fn is_right_to_left(character: char) -> bool {
    matches!(character, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
}

fn hides(source: &Source, line: usize, at: usize, character: char) -> bool {
    let text = source.line(line);
    if is_tag(character) {
        let mut before = text[..at].chars().rev().take(FLAG_TAGS);
        return before.find(|&earlier| !is_tag(earlier)) != Some(BLACK_FLAG);
    }
    let is_override = matches!(character, '\u{202d}' | '\u{202e}');
    let is_embedding = matches!(character, '\u{202a}' | '\u{202b}' | '\u{2066}'..='\u{2068}');
    if !is_override && !is_embedding || is_translation(source) {
        return false;
    }
    let is_text = !source.language.is_program() || source.region(line, at) == Region::String;
    let has_right_to_left = text.contains(is_right_to_left);
    if is_embedding {
        return !is_text && !has_right_to_left;
    }
    let is_prose = source.language.is_document() || !source.language.is_known();
    !(is_text && has_right_to_left || is_prose && text[at..].contains(END_OF_OVERRIDE))
}

fn is_translation(source: &Source) -> bool {
    const FOLDERS: &str = "locale locales i18n l10n lang langs translation translations messages";
    path::named(&source.path, FOLDERS) && !source.language.is_program()
        || listed(
            "po pot ftl arb xliff xlf strings resx srt",
            path::extension(&source.path),
        )
}
