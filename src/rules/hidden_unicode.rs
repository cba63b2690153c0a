use super::{Hit, Rule, Scope};
use crate::base::path;
use crate::base::text::listed;
use crate::change::{ChangeSet, FileChange};
use crate::lang::{Language, Region, Source, role};

pub static RULE: Rule = Rule {
    id: "hidden-unicode",
    summary: "Invisible characters make the text read differently from how it runs.",
    blocks: "Bidirectional overrides or tag characters in source.",
    warns: "",
    silent: "Right-to-left text and its isolates in strings, documents and translations; emoji.",
    example: (
        "access.js",
        " function canEdit(user) {\n+  /* owners only \u{202e} */\n   return user.isOwner;\n }",
    ),
    once: false,
    scope: Scope::Lines,
    check,
};

const FLAG: char = '\u{1f3f4}';

fn is_tag(c: char) -> bool {
    ('\u{e0000}'..='\u{e007f}').contains(&c)
}

fn is_right_to_left(c: char) -> bool {
    matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
}

fn check(file: &FileChange, _: &ChangeSet) -> Vec<Hit> {
    let Some(source) = file.text() else {
        return Vec::new();
    };
    let hits = file
        .fresh_lines()
        .filter(|(_, text)| !text.is_ascii())
        .filter_map(|(line, text)| {
            let (_, hidden) = text
                .char_indices()
                .find(|&(at, c)| hides(source, line, at, c))?;
            let kind = if is_tag(hidden) {
                "an invisible tag character"
            } else {
                "a bidirectional control character"
            };
            let message = format!("the line holds {kind}, U+{:04X}", u32::from(hidden));
            Some(Hit::block(line, message, "delete it, or write it as an escape").about(kind))
        });
    let hits: Vec<_> = hits.collect();
    if hits.is_empty() || role::is_fixture(&source.path) || role::is_generated(source) {
        Vec::new()
    } else {
        hits
    }
}

fn hides(source: &Source, line: usize, at: usize, c: char) -> bool {
    let text = source.line(line);
    if is_tag(c) {
        // A region's flag is a black flag and at most seven tags.
        return text[..at].chars().rev().take(7).find(|&it| !is_tag(it)) != Some(FLAG);
    }
    let is_override = matches!(c, '\u{202d}' | '\u{202e}');
    if !is_override && !matches!(c, '\u{202a}' | '\u{202b}' | '\u{2066}'..='\u{2068}') {
        return false;
    }
    let is_translation = path::named(
        &source.path,
        "locale locales i18n l10n lang langs translation translations messages",
    ) && !source.language.is_program()
        || listed(
            "po pot ftl arb xliff xlf strings resx srt",
            path::extension(&source.path),
        );
    let is_text = !source.language.is_program() || source.region(line, at) == Region::String;
    let is_prose = source.language.is_document() || source.language == Language::Unknown;
    let has_right_to_left = text.contains(is_right_to_left);
    match is_override {
        _ if is_translation => false,
        true => !(is_text && has_right_to_left || is_prose && text[at..].contains('\u{202c}')),
        false => !is_text && !has_right_to_left,
    }
}
