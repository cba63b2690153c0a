use super::{Check, Example, Hit, Rule, Scope, Trait};
use crate::base::ascii::re;
use crate::base::finding::Level;
use crate::base::secrets::{self, Kind, Secret};
use crate::base::text::mentions;
use crate::base::unknown::Answer;
use crate::change::{ChangeSet, FileChange};
use crate::lang::role::{self, Role};
use crate::lang::{Feature, Region, Source, testing};

pub static RULE: Rule = Rule {
    id: "secret",
    summary: "A credential was written into a file, where everyone with a clone can read it.",
    blocks: "Any text file gains a private key, a known vendor's token, or a random-looking value \
        under a name such as `API_KEY` or `password`. The name may be on the line above the \
        value.",
    warns: "The secret is in a test or a fixture; a vendor's token still blocks there, unless the \
        test is about redaction. A value that only its name marks as a secret is in a comment or a \
        log. A workflow sets the password of its own service container.",
    silent: "The value is a placeholder, a documented example key, a hash, a public or publishable \
        key, ciphertext, or a token in a link. Names such as `cache_key` do not count as \
        credentials.",
    example: Example {
        path: "settings.py",
        diff: " DEBUG = False\n+API_KEY = \"<32 random characters>\"",
    },
    scope: Scope::Lines,
    skips: &[Role::LockFile],
    traits: &[Trait::WaivedBy(&[
        "gitleaks:allow",
        "pragma: allowlist secret",
    ])],
    check: Check::Project(check),
};

const FIX: &str =
    "remove it and read it from the environment; if it is real, tell the user to replace it";
/// How many lines around a match are read for context.
const NEARBY_LINES: usize = 6;

fn check(file: &FileChange, change: &ChangeSet) -> Answer<Vec<Hit>> {
    let Some(new) = file.text() else {
        return Ok(Vec::new());
    };
    let lines = file.fresh_lines();
    Ok(lines
        .filter_map(|(line, _)| {
            private_key(new, line, change).or_else(|| credential(new, line, change))
        })
        .collect())
}

/// Whether the value existed before the change, which then only moved or repeated it.
fn is_old(value: &str, change: &ChangeSet) -> bool {
    change.files.iter().any(|file| file.had(value))
}

fn level_unless_in_tests(source: &Source, line: usize) -> Level {
    if testing::is_test_code(source, line) || role::is_fixture(&source.path) {
        Level::Warn
    } else {
        Level::Block
    }
}

/// A vendor's token blocks even in tests. The exception is a test of redaction, which needs
/// realistic tokens.
fn level_unless_testing_redaction(source: &Source, line: usize) -> Level {
    let is_about_it = |text: &str| mentions(&text.to_lowercase(), &["redact", "scrub"]);
    if is_about_it(&source.path) || is_about_it(source.line(line)) {
        level_unless_in_tests(source, line)
    } else {
        Level::Block
    }
}

/// The level for a value that only its name marks as a credential. Logs give such names to ids too,
/// and comments to samples.
fn level_of_named(source: &Source, line: usize, secret: &Secret) -> Level {
    let value = &source.line(line)[secret.range.clone()];
    if is_log(&source.path)
        || is_in_comment(source, line, secret.range.start)
        || is_for_a_throwaway_service(source, value)
    {
        Level::Warn
    } else {
        level_unless_in_tests(source, line)
    }
}

/// Whether the file is a log. A rotated one has a number or a date after its extension.
fn is_log(path: &str) -> bool {
    re!(r"(?i)\.log[\d._-]*$").is_match(path)
}

fn is_in_comment(source: &Source, line: usize, column: usize) -> bool {
    if source.language.is_known() {
        source.region(line, column) == Region::Comment
    } else {
        source.line(line).trim_start().starts_with("# ")
    }
}

/// Whether a workflow sets `value` as the password of a container that lasts for one job. The steps
/// that log in repeat it, so that holds for every line of the file.
fn is_for_a_throwaway_service(source: &Source, value: &str) -> bool {
    let mut holders = source.lines().filter(|(_, text)| text.contains(value));
    holders.any(|(line, _)| {
        let setting = source.uncommented(source.line_range(line));
        let keys = source.keys_to(line);
        setting.to_uppercase().contains("PASS")
            && matches!(keys[..], ["jobs", _, "services", _, "env", ..])
    })
}

fn private_key(source: &Source, line: usize, change: &ChangeSet) -> Option<Hit> {
    let text = source.line(line);
    let mut lines = vec![&text[secrets::private_key_header(text)?..]];
    lines.extend((line + 1..line + NEARBY_LINES).map(|below| source.line(below)));
    // Documentation often shows only the start of a key, followed by an ellipsis.
    let is_cut = lines
        .iter()
        .take_while(|text| !text.contains("-----END"))
        .any(|text| text.contains("..."));
    let body = lines
        .into_iter()
        .find(|text| secrets::has_key_material(text))?;
    if is_cut || is_old(body.trim(), change) {
        return None;
    }
    let level = level_unless_in_tests(source, line);
    Some(Hit::new(level, line, "a private key is in the file", FIX).about(body))
}

fn credential(source: &Source, line: usize, change: &ChangeSet) -> Option<Hit> {
    let text = source.line(line);
    for secret in secrets::find(source.line(line - 1), text) {
        let value = &text[secret.range.clone()];
        if is_old(value, change)
            || is_for_browsers(source, line)
            || !is_value(source, line, &secret)
        {
            continue;
        }
        let (level, message) = match &secret.kind {
            Kind::Vendor(vendor) => (
                level_unless_testing_redaction(source, line),
                format!("a credential is in the file: {vendor}"),
            ),
            Kind::Named { name, .. } => (
                level_of_named(source, line, &secret),
                format!("{name} is given a value that looks real"),
            ),
        };
        return Some(Hit::new(level, line, message, FIX).about(value));
    }
    None
}

/// Whether a random-looking word under a credential's name is data, and not the name of something.
fn is_value(source: &Source, line: usize, secret: &Secret) -> bool {
    let Kind::Named {
        certain, quoted, ..
    } = secret.kind
    else {
        return true;
    };
    let is_name = || {
        source.language.has(Feature::BareWordsAreNames)
            && source.region(line, secret.range.start) == Region::Code
    };
    certain && (quoted || !is_name()) && !role::is_generated(source)
}

/// Whether the line holds the `apiKey` of a Firebase or DocSearch client, which is public by
/// design.
fn is_for_browsers(source: &Source, line: usize) -> bool {
    let mut around = line.saturating_sub(NEARBY_LINES)..=line + NEARBY_LINES;
    let text = source.line(line);
    let marks = [
        "authDomain",
        "indexName",
        "messagingSenderId",
        "project_info",
    ];
    text.contains("AIza")
        && (mentions(
            &source.path.to_lowercase(),
            &["google-services", "googleservice", "firebase"],
        ) || mentions(text, &["FIREBASE", "PUBLIC"]))
        || text.contains("apiKey") && around.any(|other| mentions(source.line(other), &marks))
}
