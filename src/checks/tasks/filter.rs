//! Which files a hook gives to its command.

use regex::Regex;
use serde::Serialize;

use crate::base::globs::Globs;
use crate::base::path;

/// A file has to fit each of the parts that are set.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct FileFilter {
    /// The folder from which the parts see a file's path.
    pub base: String,
    pub globs: Vec<String>,
    pub excluded_globs: Vec<String>,
    pub patterns: Vec<String>,
    pub excluded_patterns: Vec<String>,
}

impl FileFilter {
    /// lint-staged and lefthook also write alternatives as `@(js|ts)`.
    pub fn of_globs(globs: &[&str]) -> Self {
        let with_braces = |glob: &&str| {
            let glob = glob.replace("@(", "(").replace("+(", "(");
            glob.replace('(', "{").replace(')', "}").replace('|', ",")
        };
        Self {
            globs: globs.iter().map(with_braces).collect(),
            ..Self::default()
        }
    }

    /// Whether the filter takes all files of some kinds, wherever they are.
    pub fn goes_only_by_kind(&self) -> bool {
        self.excluded_globs.is_empty()
            && self.excluded_patterns.is_empty()
            && self
                .globs
                .iter()
                .all(|glob| !glob.trim_start_matches("**/").contains('/'))
            && self
                .patterns
                .iter()
                .all(|pattern| pattern.starts_with(r"\."))
    }

    pub fn is_valid(&self) -> bool {
        let is_negated = self.globs.iter().any(|glob| glob.contains("!{"));
        !is_negated && self.select(std::iter::empty()).is_some()
    }

    /// Returns the `files` that pass the filter, or `None` if a pattern cannot be compiled.
    pub fn select<'f>(&self, files: impl Iterator<Item = &'f str>) -> Option<Vec<&'f str>> {
        let globs = |list: &[String]| Globs::new(list.iter().map(String::as_str)).ok();
        let patterns = |list: &[String]| -> Option<Vec<Regex>> {
            list.iter().map(|text| Regex::new(text).ok()).collect()
        };
        let (wanted, unwanted) = (globs(&self.globs)?, globs(&self.excluded_globs)?);
        let (required, excluded) = (
            patterns(&self.patterns)?,
            patterns(&self.excluded_patterns)?,
        );
        let fits = |file: &&str| {
            let file = &path::relative(file, &self.base);
            (self.globs.is_empty() || wanted.matches(file))
                && !unwanted.matches(file)
                && required.iter().all(|pattern| pattern.is_match(file))
                && !excluded.iter().any(|pattern| pattern.is_match(file))
        };
        Some(files.filter(fits).collect())
    }
}
