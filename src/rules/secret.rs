use super::{Hit, Rule, Scope};
use crate::base::finding::Level;
use crate::base::secrets::{self, Kind, Secret};
use crate::base::text::mentions;
use crate::change::{ChangeSet, FileChange};
use crate::lang::{Language, Region, Source, role};

pub static RULE: Rule = Rule {
    id: "secret",
    summary: "A credential is written into a file, from where it reaches everyone with a clone.",
    blocks: "Private keys, the tokens of known vendors, and a random-looking value for a key or password name, in any \
        text file.",
    warns: "The same in tests and fixtures, unless it is a vendor's token.",
    silent: "Placeholders, documented example keys, hashes, lock files, public and publishable keys, and names such as \
        `cache_key`.",
    example: (
        "settings.py",
        " DEBUG = False\n+API_KEY = \"<32 random characters>\"",
    ),
    once: false,
    scope: Scope::Lines,
    check,
};

const FIX: &str =
    "remove it and read it from the environment; if it is real, tell the user to replace it";

fn check(file: &FileChange, change: &ChangeSet) -> Vec<Hit> {
    let Some(source) = file.text().filter(|it| !role::is_lock_file(&it.path)) else {
        return Vec::new();
    };
    let unless_in_tests = |line| {
        let is_in_test_module =
            source.text[..source.line_range(line).start].contains("#[cfg(test)]\nmod ");
        if is_in_test_module || role::is_test(&source.path) || role::is_fixture(&source.path) {
            Level::Warn
        } else {
            Level::Block
        }
    };
    let is_old = |value: &str| {
        change
            .files
            .iter()
            .filter_map(FileChange::old_text)
            .any(|old| old.text.contains(value))
    };
    let mut hits = Vec::new();
    for (line, text) in file.fresh_lines() {
        if let Some(start) = secrets::private_key_header(text) {
            let mut body = [&text[start..]]
                .into_iter()
                .chain((line + 1..line + 6).map(|it| source.line(it)));
            // A manual shows the start of a key, and then an ellipsis.
            let is_cut = body
                .clone()
                .take_while(|it| !it.contains("-----END"))
                .any(|it| it.contains("..."));
            if let Some(body) = body
                .find(|it| secrets::has_key_material(it))
                .filter(|it| !is_cut && !is_old(it.trim()))
            {
                hits.push(
                    Hit::new(
                        unless_in_tests(line),
                        line,
                        "a private key is in the file",
                        FIX,
                    )
                    .about(body),
                );
                continue;
            }
        }
        let found = secrets::find(text)
            .into_iter()
            .filter(|it| !is_old(&text[it.range.clone()]))
            .find_map(|secret| {
                let (level, message) = match &secret.kind {
                    _ if is_for_browsers(source, line) => return None,
                    Kind::Vendor(vendor) => (
                        Level::Block,
                        format!("a credential is in the file: {vendor}"),
                    ),
                    Kind::Named { name, .. } if is_value(source, line, &secret) => (
                        unless_in_tests(line),
                        format!("{name} is given a value that looks real"),
                    ),
                    Kind::Named { .. } => return None,
                };
                Some(Hit::new(level, line, message, FIX).about(&text[secret.range]))
            });
        hits.extend(found);
    }
    hits
}

/// Whether a random-looking word under a credential's name is data, and not the name of something.
fn is_value(source: &Source, line: usize, secret: &Secret) -> bool {
    let Kind::Named {
        certain, quoted, ..
    } = secret.kind
    else {
        return true;
    };
    let has_names = source.language.grammar().is_some() && source.language != Language::Shell
        || source.language == Language::SlashComments;
    certain
        && (quoted || !has_names || source.region(line, secret.range.start) != Region::Code)
        && !role::is_generated(source)
}

/// The `apiKey` of a Firebase or DocSearch client is sent to every visitor.
fn is_for_browsers(source: &Source, line: usize) -> bool {
    let mut around = (line.saturating_sub(6)..line + 7).map(|it| source.line(it));
    source.line(line).contains("apiKey")
        && around.any(|text| mentions(text, &["authDomain", "indexName"]))
}
