//! The `.gitattributes` files of a project.

use super::Files;
use crate::base::globs::Globs;
use crate::base::path;
use crate::base::unknown::Answer;

/// The value of an attribute for a file: `true` where it is only set, `false` where it is unset.
pub fn value(file: &str, attribute: &str, files: &dyn Files) -> Answer<Option<String>> {
    for folder in path::folders_above(file) {
        let Some(rules) = files.read(&path::child(folder, ".gitattributes"))? else {
            continue;
        };
        let inside = file[folder.len()..].trim_start_matches('/');
        for line in rules
            .text
            .lines()
            .rev()
            .filter(|line| !line.starts_with('#'))
        {
            let mut words = line.split_whitespace();
            let pattern = words.next().unwrap_or_default();
            if let Some(value) = words.find_map(|word| value_in(word, attribute))
                && Globs::new([pattern]).is_ok_and(|glob| glob.matches(inside))
            {
                return Ok(Some(value.to_owned()));
            }
        }
    }
    Ok(None)
}

fn value_in<'w>(word: &'w str, attribute: &str) -> Option<&'w str> {
    match word.split_once('=') {
        Some((name, value)) => (name == attribute).then_some(value),
        None if word == attribute => Some("true"),
        None => (word.strip_prefix(['-', '!']) == Some(attribute)).then_some("false"),
    }
}
