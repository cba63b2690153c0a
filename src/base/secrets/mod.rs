//! Finding secrets in a line of text, and hiding them in everything that is printed or stored.

mod known;
mod names;
mod randomness;
mod texts;
mod vendors;

use std::borrow::Cow;
use std::ops::Range;

use super::ascii::re;
use super::text::{mentions, offset_in};

pub use known::{hide_known, is_env_file, learn_from, redact_output};
pub use texts::{redact, redact_line, redact_patch};

const HIDDEN: &str = "[redacted]";
/// No token or generated password is shorter than this.
const SHORTEST: usize = 14;

pub struct Secret {
    pub range: Range<usize>,
    pub kind: Kind,
}

pub enum Kind {
    Vendor(&'static str),
    /// A random value under a name. `certain` is whether such a name is always a credential's.
    Named {
        name: String,
        certain: bool,
        quoted: bool,
    },
}

fn is_token_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || "+/_-.~".contains(c)
}

/// The runs of `line` that are long enough to be a secret.
fn runs(line: &str, is_part: fn(char) -> bool) -> impl Iterator<Item = (usize, &str)> {
    let long = line
        .split(move |c| !is_part(c))
        .filter(|run| run.len() >= SHORTEST);
    long.map(move |run| (offset_in(line, run), run))
}

/// Whether `run` looks like words. AWS key ids never count, since they are often pronounceable by
/// chance.
fn reads_as_text(run: &str) -> bool {
    let has_key_id =
        run.contains("AKIA") || run.contains("ASIA") && run.contains(|c: char| c.is_ascii_digit());
    !has_key_id && randomness::oddness(run) < randomness::PLAIN
}

/// The secrets in `line`. `above` is the line before it, which may hold the name of a value.
pub fn find(above: &str, line: &str) -> Vec<Secret> {
    let mut found: Vec<Secret> = Vec::new();
    if line
        .split_ascii_whitespace()
        .all(|word| word.len() < SHORTEST)
    {
        return found;
    }
    // Nearly every long run is an identifier or a path, so check that before compiling any pattern.
    if values(line).all(|(_, run)| reads_as_text(run)) {
        return found;
    }
    // Blank the escapes, so that the `n` of `\n` does not join the token after it.
    for (name, range) in vendors::tokens(&line.replace("\\n", "  ").replace("\\t", "  ")) {
        let token = &line[range.clone()];
        // In a signed URL, the key id after `Credential=` is public.
        if !randomness::is_placeholder(token)
            && !reads_as_text(token)
            && !line[..range.start].ends_with("Credential=")
        {
            found.push(Secret {
                range,
                kind: Kind::Vendor(name),
            });
        }
    }
    for (start, value) in values(line) {
        let range = start..start + value.len();
        let overlaps = found
            .iter()
            .any(|known| known.range.start < range.end && range.start < known.range.end);
        if overlaps
            || !randomness::looks_random(value)
            || is_no_secret(value)
            || is_expression(value)
        {
            continue;
        }
        let (before, after) = (&line[..start], line[range.end..].trim_start_matches('='));
        if let Some(name) = names::of_value(above, before, after)
            && (!value.starts_with("0x") || name.shown.to_lowercase().contains("private"))
        {
            let quoted = before.ends_with(['"', '\'', '`']) || after.starts_with('@');
            found.push(Secret {
                range,
                kind: Kind::Named {
                    name: name.shown,
                    certain: name.is_certain,
                    quoted,
                },
            });
        }
    }
    found
}

/// The parts of `line` that may be a value: the password of a URL, a run of the characters that
/// tokens or passwords have, the text between two quotes, and the text after a key.
fn values(line: &str) -> impl Iterator<Item = (usize, &str)> {
    let quoted = ['"', '\'']
        .into_iter()
        .flat_map(|quote| line.split(quote).skip(1).step_by(2));
    let assigned = line.split_once(['=', ':']).map(|(_, value)| value.trim());
    let bare = assigned
        .filter(|value| !value.starts_with(['"', '\'', '`']) && !value.ends_with([',', ';', ')']));
    // An escaped quote would split the value in `quoted`, so take the whole string as well.
    let escaping = assigned
        .filter(|value| mentions(value, &["\\'", "\\\""]))
        .and_then(|value| value.strip_prefix(['"', '\''])?.strip_suffix(['"', '\'']));
    let whole = quoted.chain(bare).chain(escaping).filter(|value| {
        value.len() >= SHORTEST && value.bytes().all(|byte| byte.is_ascii_graphic())
    });
    let in_password =
        |letter: char| letter.is_ascii_graphic() && !"\"'`\\(){}[]<>,;:=".contains(letter);
    let in_urls = known::url_passwords(line)
        .filter(move |(_, value)| value.len() >= SHORTEST && value.chars().all(in_password));
    in_urls
        .chain(runs(line, is_token_char))
        .chain(runs(line, in_password))
        .chain(whole.map(|value| (offset_in(line, value), value)))
}

fn is_no_secret(value: &str) -> bool {
    is_published(value) || is_ciphertext(value) || is_pattern(value) || holds_code(value)
}

fn starts_with_any(value: &str, starts: &str) -> bool {
    starts.split(' ').any(|start| value.starts_with(start))
}

fn is_published(value: &str) -> bool {
    starts_with_any(
        value,
        "pk_ pk. pub phc_ sb_publishable appl_ goog_ AAAA age1 ssh- 1x0000 pi_ price_",
    )
}

/// Whether the value is ciphertext, a hash, or a JWT without a signature.
fn is_ciphertext(value: &str) -> bool {
    const SEALED: &str = "sha1- sha256- sha384- sha512- $2a$ $2b$ $2y$ $argon $6$ $5$ $1$ $apr $pbkdf pbkdf2 ENC[ ENC( vault: U2FsdGVk AQICAH {cipher}";
    const LONGEST: usize = 300;
    if value.starts_with("eyJ") {
        return mentions(value, &["eyJhbGci", "eyJ0eXAi"]) && value.matches('.').count() < 2;
    }
    value.len() > LONGEST || starts_with_any(value, SEALED)
}

/// Whether the value is a pattern, a URL, or a reference to a variable or a file.
fn is_pattern(value: &str) -> bool {
    let is_reference = || {
        re!(r"^[$%@]\{?\(?[A-Z_\d]+\)?\}?%?$|^[$@][a-z_]+[A-Z_.\[-]|^[.~]+/").is_match(value)
            && randomness::wordiness(value) > 0.5
    };
    mentions(
        value,
        &[
            "...", "***", "://", "[a-z", "[A-Z", "[0-9", "0-9]", "a-zA-Z", "/\\A",
        ],
    ) || is_reference()
}

/// Whether the value contains an interpolation, a call, an escape or part of a regex. Each must
/// match several characters, since any two can occur in a password by chance.
fn holds_code(value: &str) -> bool {
    let code = re!(
        r"(?x) (?:[$\#]\{|\{\{\.?|[$%]\() [A-Za-z_][\w.]* (?:[:})\[(|]|$) | [A-Za-z]{3}\(\) | ^\$\{.*\}$
        | \\u[0-9a-fA-F]{4} | \\x[0-9a-fA-F]{2} | \\d[+*{] | \(\?[:=!<Pi]"
    );
    value.contains(['{', '(', '\\']) && code.is_match(value)
}

/// Whether the value is mostly words joined by symbols, as a query, a pattern or a format string
/// is.
fn is_expression(value: &str) -> bool {
    const MOSTLY: f32 = 0.7;
    let mut pieces: Vec<_> = value.split(|c: char| !c.is_ascii_alphanumeric()).collect();
    pieces.retain(|piece| !piece.is_empty());
    let total: usize = pieces.iter().map(|piece| piece.len()).sum();
    pieces.retain(|piece| randomness::is_word(piece));
    let in_words: usize = pieces.iter().map(|piece| piece.len()).sum();
    !value.chars().all(is_token_char)
        && pieces.len() > 1
        && in_words as f32 >= MOSTLY * total as f32
}

/// Where the header of a private key starts in `line`.
pub fn private_key_header(line: &str) -> Option<usize> {
    let header = || {
        re!(r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----")
            .all(line)
            .next()
    };
    line.contains("PRIVATE KEY")
        .then(header)?
        .map(|(start, _)| start)
}

/// Whether `line` holds a line of a key's encoded body.
pub fn has_key_material(line: &str) -> bool {
    key_material(line).next().is_some()
}

fn key_material(line: &str) -> impl Iterator<Item = Range<usize>> {
    let encoded = runs(line, |c| c.is_ascii_alphanumeric() || "+/".contains(c))
        .filter(|(_, run)| run.len() >= 40);
    encoded
        .filter(|(_, run)| randomness::wordiness(run) < 0.7)
        .map(|(start, run)| start..start + run.len())
}

/// Hides everything in an excerpt that could be a secret. The lines around it, which would tell a
/// key from a hash, are not at hand.
pub fn redact_excerpt(text: &str) -> Cow<'_, str> {
    let random =
        runs(text, |c| c.is_ascii_alphanumeric()).filter(|(_, run)| randomness::looks_random(run));
    let ranges = find("", text)
        .into_iter()
        .map(|secret| secret.range)
        .chain(key_material(text));
    hide(
        text,
        ranges
            .chain(random.map(|(start, run)| start..start + run.len()))
            .collect(),
    )
}

fn hide(text: &str, mut ranges: Vec<Range<usize>>) -> Cow<'_, str> {
    if ranges.is_empty() {
        return Cow::Borrowed(text);
    }
    ranges.sort_by_key(|range| range.start);
    let (mut hidden, mut copied) = (String::new(), 0);
    for range in ranges {
        if range.start >= copied {
            hidden.extend([&text[copied..range.start], HIDDEN]);
        }
        copied = copied.max(range.end);
    }
    Cow::Owned(hidden + &text[copied..])
}
