//! Hides the secrets in multi-line texts, using each line as context for the next. Hashes stay
//! readable.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use super::{find, hide, is_token_char, key_material, names, private_key_header, runs};

/// A key's body starts within this many lines of its header, and has no longer gap.
const KEY_GAP: usize = 5;
/// A line that holds this much encoded text, and little else, is from the middle of a key.
const KEY_LINE: usize = 60;

pub fn redact(text: &str) -> String {
    redacted_lines(text).map(|(_, line)| line).collect()
}

/// Hides the secrets in `line`, whose name may be on the line `above` it.
pub fn redact_line<'l>(above: &str, line: &'l str) -> Cow<'l, str> {
    let secrets = find(above, line).into_iter();
    hide(line, secrets.map(|secret| secret.range).collect())
}

/// Redacts a patch. `texts` are the whole files, which supply the context that the hunks may lack.
pub fn redact_patch<'t>(patch: &str, texts: impl IntoIterator<Item = &'t str>) -> String {
    let mut secret_lines = HashMap::new();
    for (line, redacted) in texts.into_iter().flat_map(redacted_lines) {
        if line != redacted {
            secret_lines.insert(line.trim_end(), redacted.trim_end().to_owned());
        }
    }
    let mut result = String::new();
    for line in patch.split_inclusive('\n') {
        let body = line.get(1..).unwrap_or_default().trim_end();
        // A hunk's header ends with the start of some line above it.
        let heading = line
            .strip_prefix("@@ ")
            .and_then(|rest| rest.split_once("@@ "));
        if let Some((ranges, quoted)) = heading
            && secret_lines
                .keys()
                .any(|secret| secret.starts_with(quoted.trim_end()))
        {
            result += &format!("@@ {ranges}@@\n");
        } else if let Some(redacted) = secret_lines.get(body) {
            result += &line.replacen(body, redacted, 1);
        } else {
            result += line;
        }
    }
    result
}

/// Each line as it is, and with its secrets hidden.
fn redacted_lines(text: &str) -> impl Iterator<Item = (&str, Cow<'_, str>)> {
    let (mut key_lines_left, mut above) = (0_usize, "");
    text.split_inclusive('\n').map(move |line| {
        let has_material = key_material(line).next().is_some();
        if private_key_header(line).is_some() || key_lines_left > 0 && has_material {
            key_lines_left = KEY_GAP;
        }
        let mut ranges: Vec<_> = find(above, line)
            .into_iter()
            .map(|secret| secret.range)
            .collect();
        // A value may be split into pieces, one on each line below its name.
        let is_piece = ranges
            .iter()
            .any(|range| names::starts_line(&line[..range.start]));
        for (start, run) in runs(line, is_token_char) {
            if key_lines_left > 0 {
                ranges.push(start..start + run.len());
            }
        }
        let is_alone =
            |range: &Range<usize>| range.len() >= KEY_LINE && range.len() + 3 >= line.trim().len();
        ranges.extend(key_material(line).filter(is_alone));
        key_lines_left = if line.contains("-----END ") {
            0
        } else {
            key_lines_left.saturating_sub(1)
        };
        if !is_piece && !line.trim().is_empty() {
            above = line;
        }
        (line, hide(line, ranges))
    })
}
