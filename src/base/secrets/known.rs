//! The secrets that are known by their values: those of the environment and of `.env` files. A
//! password that a person made up does not look random, so no pattern would find it.

use std::borrow::Cow;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::{hide, redact};
use crate::base::ascii::re;
use crate::base::disk;
use crate::base::text::name_parts;
use crate::base::threads::lock;

/// A value that is shorter than this would match too much ordinary text.
const SHORTEST: usize = 6;
/// Test runners shorten a long value to its two ends, with this between them.
const CUT: &str = "...";
const SHORTEST_PIECE: usize = 4;

struct Known {
    /// Folders are read at the first redaction, since most hooks need none.
    unread: Vec<PathBuf>,
    /// `None` until the environment has been read.
    values: Option<Vec<String>>,
}

static KNOWN: Mutex<Known> = Mutex::new(Known {
    unread: Vec::new(),
    values: None,
});

/// From now on, this process also hides the secrets of the `.env` files in `folder`.
pub fn learn_from(folder: &Path) {
    let mut known = lock(&KNOWN);
    if !known.unread.iter().any(|other| other == folder) {
        known.unread.push(folder.to_owned());
    }
}

pub fn is_env_file(name: &str) -> bool {
    let is_sample = [".example", ".sample", ".template"]
        .iter()
        .any(|end| name.ends_with(end));
    (name.starts_with(".env") || name.ends_with(".env")) && !is_sample
}

/// Like [`redact`], for what a command printed or a person typed. It also hides the known secrets.
pub fn redact_output(text: &str) -> String {
    redact(&hide_known(text))
}

/// Hides the known secrets, and the password of every URL.
pub fn hide_known(text: &str) -> Cow<'_, str> {
    let mut ranges = Vec::from_iter(url_passwords(text).map(|(at, word)| at..at + word.len()));
    let is_in_word = |character: char| character.is_alphanumeric() || character == '_';
    let cuts = Vec::from_iter(text.match_indices(CUT).map(|(at, _)| at));
    for value in lock(&KNOWN).values() {
        ranges.extend(cuts.iter().flat_map(|&cut| pieces_around(text, cut, value)));
        // A password such as `postgres` is also a part of many names.
        let is_word = value.chars().all(char::is_alphabetic);
        for (start, _) in text.match_indices(value.as_str()) {
            let end = start + value.len();
            if !is_word
                || !text[..start].ends_with(is_in_word) && !text[end..].starts_with(is_in_word)
            {
                ranges.push(start..end);
            }
        }
    }
    hide(text, ranges)
}

/// Finds a shortened `secret` around the dots at `cut`: its start before the dots, and its end
/// after them.
fn pieces_around(text: &str, cut: usize, secret: &str) -> impl Iterator<Item = Range<usize>> {
    let (before, rest) = (&text[..cut], cut + CUT.len());
    let lengths = || (SHORTEST_PIECE..secret.len()).rev();
    let start = lengths().find(|&length| {
        secret
            .get(..length)
            .is_some_and(|piece| before.ends_with(piece))
    });
    let is_end = |piece| text[rest..].starts_with(piece);
    let end = lengths().find(|&length| secret.get(secret.len() - length..).is_some_and(is_end));
    let start = start.map(|length| cut - length..cut);
    start
        .into_iter()
        .chain(end.map(|length| rest..rest + length))
}

pub(super) fn url_passwords(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let may_hold_one = text.contains("://") && text.contains('@');
    let found = may_hold_one.then(|| re!(r"://[^/\s:@]*:([^/\s]+)@").all(text));
    found.into_iter().flatten()
}

impl Known {
    fn values(&mut self) -> &[String] {
        let values = self.values.get_or_insert_with(|| {
            let mut values = Vec::new();
            for (name, value) in std::env::vars_os() {
                add_secrets(
                    &name.to_string_lossy(),
                    &value.to_string_lossy(),
                    &mut values,
                );
            }
            values
        });
        for file in self
            .unread
            .drain(..)
            .flat_map(|folder| disk::entries(&folder))
        {
            if is_env_file(&disk::file_name(&file)) {
                add_from_env_file(
                    &disk::read_through_link(&file).text().unwrap_or_default(),
                    values,
                );
            }
        }
        values
    }
}

fn add_from_env_file(text: &str, values: &mut Vec<String>) {
    for (name, value) in text.lines().filter_map(|line| line.split_once('=')) {
        let value = value.trim();
        let value = match value.chars().next() {
            Some(quote @ ('"' | '\'')) => value.split(quote).nth(1),
            _ => value.split(" #").next(),
        };
        add_secrets(name, value.unwrap_or_default().trim(), values);
    }
}

fn add_secrets(name: &str, value: &str, values: &mut Vec<String>) {
    let mut found = Vec::from_iter(url_passwords(value).map(|(_, password)| password));
    // `PWD` is a folder, and `${OTHER}` stands for another variable.
    let is_reference =
        || value.starts_with("${") || value.starts_with('/') && Path::new(value).exists();
    if value.len() >= SHORTEST && names_secret(name) && !is_reference() {
        found.extend(value.lines());
    }
    for secret in found.into_iter().filter(|secret| secret.len() >= SHORTEST) {
        if !values.iter().any(|known| known == secret) {
            values.push(secret.to_owned());
        }
    }
}

/// Whether a variable's name suggests a secret. `SECRET_KEY_BASE` does, but `TOKEN_LIFETIME` is
/// only a setting.
fn names_secret(name: &str) -> bool {
    const SECRETS: [&str; 8] = [
        "password",
        "passwd",
        "passphrase",
        "pass",
        "secret",
        "token",
        "key",
        "credentials",
    ];
    const SETTINGS: [&str; 14] = [
        "public",
        "publishable",
        "path",
        "file",
        "url",
        "name",
        "type",
        "header",
        "prefix",
        "algorithm",
        "lifetime",
        "expire",
        "ttl",
        "length",
    ];
    let parts = Vec::from_iter(name_parts(name));
    let is_secret =
        |part: &String| part == "pwd" || SECRETS.iter().any(|word| part.ends_with(word));
    parts.iter().any(is_secret) && !parts.iter().any(|part| SETTINGS.contains(&part.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_env_file_gives_its_secrets_and_no_settings() {
        let text = "export PGPASSWORD='plain words' # local\r\nDB=mysql://me:sesame@db/x\n\
            TOKEN_LIFETIME=3600000\nHOST=localhost\nKEY_FILE=keys/one\nAPI_KEY=short\nSECRET_KEY_BASE = spaced out\n";
        let mut values = Vec::new();
        add_from_env_file(text, &mut values);
        assert_eq!(values, ["plain words", "sesame", "spaced out"]);
    }

    #[test]
    fn both_ends_of_a_shortened_secret_are_found() {
        let text = "got 'plain...words', and more...";
        let pieces = pieces_around(text, 10, "plain old words");
        assert_eq!(
            hide(text, pieces.collect()),
            "got '[redacted]...[redacted]', and more..."
        );
    }

    #[test]
    fn the_password_of_a_url_is_hidden_however_plain() {
        assert_eq!(
            redact_output("at db://me:a@b@host/x"),
            "at db://me:[redacted]@host/x"
        );
    }
}
