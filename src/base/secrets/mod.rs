//! Finding secrets in a line of text, and hiding them in everything that is printed or stored.

mod randomness;
mod texts;
mod vendors;

use std::borrow::Cow;
use std::ops::Range;

use super::ascii::re;
use super::text::{listed, mentions, name_parts};

pub use texts::{redact, redact_patch};

const HIDDEN: &str = "[redacted]";
/// No token or generated password is shorter.
const SHORTEST: usize = 16;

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
    long.map(move |run| (run.as_ptr().addr() - line.as_ptr().addr(), run))
}

/// An AWS key id has so few characters, in one case, that it is often pronounceable by chance.
fn is_words(run: &str) -> bool {
    let has_key_id =
        run.contains("AKIA") || run.contains("ASIA") && run.contains(|c: char| c.is_ascii_digit());
    !has_key_id && randomness::wordiness(run) >= 0.85
}

pub fn find(line: &str) -> Vec<Secret> {
    let in_password = |c: char| c.is_ascii_graphic() && !"\"'`\\(){}[]<>,;:=".contains(c);
    let mut found: Vec<Secret> = Vec::new();
    // Nearly every long run is an identifier or a path, and needs no pattern to say so.
    if !runs(line, in_password).any(|(_, run)| !is_words(run)) {
        return found;
    }
    for (name, range) in vendors::tokens(line) {
        let token = &line[range.clone()];
        if !randomness::is_placeholder(token) && !is_words(token) {
            found.push(Secret {
                range,
                kind: Kind::Vendor(name),
            });
        }
    }
    for (start, value) in runs(line, is_token_char).chain(runs(line, in_password)) {
        let range = start..start + value.len();
        let overlaps = found
            .iter()
            .any(|known| known.range.start < range.end && range.start < known.range.end);
        if !overlaps && randomness::looks_random(value) && !is_public(value) {
            found.extend(named(line, &range).map(|kind| Secret { range, kind }));
        }
    }
    found
}

/// Values that are published on purpose, or are hashes, addresses, paths or references.
fn is_public(value: &str) -> bool {
    const STARTS: &[&str] = &[
        "pk_",
        "pk.",
        "pub",
        "phc_",
        "sb_publishable",
        "sha1-",
        "sha256-",
        "sha384-",
        "sha512-",
        "$",
        "%",
        "@",
        "/",
        "./",
        "../",
        "~/",
        "0x",
        "AAAA",
        "age1",
        "ssh-",
        "1x0000",
        "pi_",
        "price_",
    ];
    STARTS.iter().any(|start| value.starts_with(start)) || mentions(value, &["...", "***", "//"])
}

/// How the text around a value says that it is a credential.
fn named(line: &str, value: &Range<usize>) -> Option<Kind> {
    let before = &line[line.floor_char_boundary(value.start.saturating_sub(120))..value.start];
    let after = line[value.end..].trim_start_matches('=');
    let quoted = before.ends_with(['"', '\'', '`']);
    let credential = |name: &str| {
        Some(Kind::Named {
            name: name.to_owned(),
            certain: true,
            quoted: true,
        })
    };
    if re!(r"://[^/\s:@]*:$").is_match(before) && after.starts_with('@') {
        return credential("the password of a URL");
    }
    if re!(r"(?i)\bbearer $").is_match(before) {
        return credential("a bearer token");
    }
    let assignment = re!(r#"(?x) ([A-Za-z_][\w.-]*) ["'`]? \]? \s*
            (?: (?: :\s*[\w&'\ ]+ | \ string )? \s* (?:=|:=|=>|\?=|\|\|=?|\?\?=?) | : | > | ["'],) \s* [brf@]?["'`]? $"#);
    let name = assignment
        .first(before)
        .filter(|_| !after.starts_with(['(', '[']))?;
    Some(Kind::Named {
        certain: names_credential(name)?,
        name: format!("`{name}`"),
        quoted,
    })
}

/// `Some(true)` for a credential's name, `Some(false)` for one that may be, `None` for others.
fn names_credential(name: &str) -> Option<bool> {
    const SUFFIXES: &str = "base value prod production live dev staging test b64 base64 hex";
    const PASSWORDS: &str =
        "password passwd pwd pass passphrase secret apikey secretkey accesskey authtoken";
    const PRIVATE: &str = "api access secret private signing encryption auth master license app client \
        account service subscription admin refresh bearer bot session jwt hmac aes oauth";
    const HARMLESS: &str = "public pub publishable anon site search cache primary foreign sort partition \
        row object storage idempotency dedupe dedup lookup index hash hashed encrypted sealed gpg pgp host \
        page next continuation cursor sync resume cancellation example sample dummy fake mock csrf xsrf \
        verification instrumentation websocket project issue translation";
    let mut parts: Vec<_> = name_parts(name).collect();
    while parts.len() > 1
        && parts
            .pop_if(|it| listed(SUFFIXES, it) || it.parse::<u32>().is_ok())
            .is_some()
    {}
    let last = parts.pop()?;
    let qualified = |list| parts.iter().any(|part| listed(list, part));
    let shouted = !name.contains(char::is_lowercase);
    match last.trim_end_matches(|c: char| c.is_ascii_digit()) {
        _ if qualified(HARMLESS) => None,
        word if listed(PASSWORDS, word) => Some(true),
        "token" | "credential" | "credentials" => {
            Some(parts.is_empty() || shouted || qualified(PRIVATE))
        }
        "key" if !parts.is_empty() => Some(shouted || qualified(PRIVATE)),
        _ => None,
    }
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
    let random = runs(text, |c| c.is_ascii_alphanumeric())
        .filter(|(_, run)| run.len() >= 20 && randomness::looks_random(run));
    let ranges = find(text)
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
