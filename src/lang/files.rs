//! What a language may ask about the project around a file.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Source;
use crate::base::unknown::Answer;

/// The project at one moment. Paths start at its root.
pub trait Files {
    /// The names in a folder, or `None` when there is no such folder.
    fn list(&self, folder: &str) -> Answer<Option<Arc<BTreeSet<String>>>>;

    fn exists(&self, path: &str) -> Answer<bool>;

    /// `None` when there is no regular file.
    fn read(&self, path: &str) -> Answer<Option<Arc<Source>>>;

    fn is_ignored(&self, path: &str) -> Answer<bool>;

    /// The files with one of `extensions` that may hold one of `texts`, as whole words. Ask for
    /// all the texts at once: each call may cost a pass over the project.
    fn mentioning(&self, texts: &[String], extensions: &[&str]) -> Answer<Vec<String>>;

    /// The paths of the files in the change under review.
    fn changed(&self) -> Vec<&str>;
}

#[cfg(test)]
pub use in_memory::InMemory;

#[cfg(test)]
mod in_memory {
    use super::*;
    use crate::base::path;

    /// Paths with their texts. What is under `build/` counts as ignored.
    pub struct InMemory(pub &'static [(&'static str, &'static str)]);

    impl Files for InMemory {
        fn list(&self, folder: &str) -> Answer<Option<Arc<BTreeSet<String>>>> {
            let prefix = path::child(folder, "");
            let inside = self
                .0
                .iter()
                .filter_map(|(path, _)| path.strip_prefix(&prefix));
            let names: BTreeSet<_> = inside
                .filter_map(|rest| rest.split('/').next())
                .map(str::to_owned)
                .collect();
            Ok((!names.is_empty()).then(|| Arc::new(names)))
        }

        fn exists(&self, path: &str) -> Answer<bool> {
            Ok(self.read(path)?.is_some() || self.list(path)?.is_some())
        }

        fn read(&self, path: &str) -> Answer<Option<Arc<Source>>> {
            let found = self.0.iter().find(|(known, _)| *known == path);
            Ok(found.map(|(_, text)| Arc::new(Source::new(path, text.as_bytes()))))
        }

        fn is_ignored(&self, path: &str) -> Answer<bool> {
            Ok(path.starts_with("build/"))
        }

        fn mentioning(&self, texts: &[String], _: &[&str]) -> Answer<Vec<String>> {
            let found = self
                .0
                .iter()
                .filter(|(_, text)| texts.iter().any(|wanted| text.contains(wanted)));
            Ok(found.map(|(path, _)| path.to_string()).collect())
        }

        fn changed(&self) -> Vec<&str> {
            Vec::new()
        }
    }
}
