//! Lists of paths in gitignore's syntax.

use ignore::gitignore::{Gitignore, GitignoreBuilder};

#[derive(Default)]
pub struct Globs {
    pub patterns: Vec<String>,
    matcher: Option<Gitignore>,
}

impl Globs {
    pub fn new<'a>(patterns: impl IntoIterator<Item = &'a str>) -> Result<Self, ignore::Error> {
        let patterns: Vec<_> = patterns.into_iter().map(str::to_owned).collect();
        if patterns.is_empty() {
            return Ok(Self::default());
        }
        let mut builder = GitignoreBuilder::new(".");
        builder.allow_unclosed_class(false);
        for pattern in &patterns {
            match pattern.strip_prefix("./") {
                Some(rest) => builder.add_line(None, &format!("/{rest}"))?,
                None => builder.add_line(None, pattern)?,
            };
        }
        let matcher = Some(builder.build()?);
        Ok(Self { patterns, matcher })
    }

    pub fn joined(earlier: &Self, later: &Self) -> Result<Self, ignore::Error> {
        let patterns = earlier.patterns.iter().chain(&later.patterns);
        Self::new(patterns.map(String::as_str))
    }

    /// Whether a pattern matches `path`, which starts at the root, or a folder above it.
    pub fn matches(&self, path: &str) -> bool {
        let Some(matcher) = &self.matcher else {
            return false;
        };
        let path = path.trim_start_matches('/');
        matcher.matched_path_or_any_parents(path, false).is_ignore()
    }

    /// The patterns that match none of `paths`.
    pub fn unmatched(&self, paths: &[String]) -> Vec<&str> {
        let mut unmatched = Vec::new();
        for pattern in &self.patterns {
            let alone = Self::new([pattern.trim_start_matches('!')]).unwrap_or_default();
            if !paths.iter().any(|path| alone.matches(path)) {
                unmatched.push(pattern.as_str());
            }
        }
        unmatched
    }
}
