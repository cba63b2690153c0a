//! Lists of paths in gitignore's syntax.

use ignore::gitignore::{Gitignore, GitignoreBuilder};

#[derive(Default)]
pub struct Globs(Option<Gitignore>);

impl Globs {
    pub fn new<'a>(patterns: impl IntoIterator<Item = &'a str>) -> Result<Self, ignore::Error> {
        let mut patterns = patterns.into_iter().peekable();
        if patterns.peek().is_none() {
            return Ok(Self(None));
        }
        let mut builder = GitignoreBuilder::new(".");
        builder.allow_unclosed_class(false);
        for pattern in patterns {
            match pattern.strip_prefix("./") {
                Some(rest) => builder.add_line(None, &format!("/{rest}"))?,
                None => builder.add_line(None, pattern)?,
            };
        }
        Ok(Self(Some(builder.build()?)))
    }

    /// Whether a pattern matches `path`, which starts at the root, or a folder above it.
    pub fn matches(&self, path: &str) -> bool {
        let Some(globs) = &self.0 else { return false };
        let path = path.trim_start_matches('/');
        globs.matched_path_or_any_parents(path, false).is_ignore()
    }
}
