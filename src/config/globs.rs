//! Lists of paths in gitignore's syntax.

use ignore::gitignore::{Gitignore, GitignoreBuilder};

#[derive(Default)]
pub struct Globs(Option<Gitignore>);

impl Globs {
    pub fn new<'a>(patterns: impl IntoIterator<Item = &'a str>) -> Result<Self, String> {
        let mut builder = GitignoreBuilder::new(".");
        builder.allow_unclosed_class(false);
        let mut any = false;
        for pattern in patterns {
            let anchored = pattern.strip_prefix("./").map(|rest| format!("/{rest}"));
            builder
                .add_line(None, anchored.as_deref().unwrap_or(pattern))
                .map_err(|error| error.to_string())?;
            any = true;
        }
        any.then(|| builder.build())
            .transpose()
            .map(Self)
            .map_err(|error| error.to_string())
    }

    /// Whether a pattern matches `path`, which starts at the root, or a folder above it.
    pub fn matches(&self, path: &str) -> bool {
        let path = path.trim_start_matches('/');
        self.0
            .as_ref()
            .is_some_and(|globs| globs.matched_path_or_any_parents(path, false).is_ignore())
    }
}
