//! What a file held before the turn copied or moved it to its place.

use std::path::Path;

use super::Reading;
use super::resolve::Resolved;
use crate::base::content::Content;
use crate::base::disk;
use crate::project::places::Place;

impl Reading<'_> {
    /// The name under which the file's earlier texts count. A file that the turn moved had them
    /// at its old place, where its imports and importers still worked.
    pub(super) fn former_name(&self, path: &Path, place: &Place) -> String {
        for origin in self.plan.origins(path) {
            if let Some(history) = self.histories.get(origin)
                && history.end == Content::Absent
                && history.place.root == place.root
                && origin.extension() == path.extension()
            {
                return place.relative(origin);
            }
        }
        place.relative(path)
    }

    pub(super) fn ancestors(&self, path: &Path, own: &Resolved) -> Vec<Content> {
        let mut found = own.copies.clone();
        for origin in self.plan.origins(path) {
            let mut texts = match self.histories.get(origin) {
                Some(history) => history.resolved.texts_of_others(),
                None if self.plan.files.contains_key(origin) => Vec::new(),
                None => vec![disk::read(origin)],
            };
            // With the origin lost, the copy as it arrived stands for it.
            if texts.iter().all(|text| text.bytes().is_none()) {
                texts = self.as_it_arrived(path, own);
            }
            found.append(&mut texts);
        }
        found
    }

    fn as_it_arrived(&self, path: &Path, own: &Resolved) -> Vec<Content> {
        let mut texts = Vec::new();
        for step in &own.steps {
            let mut writes = self.plan.files[path].iter();
            if writes.any(|write| write.call == step.call && !write.sources.is_empty()) {
                texts.push(step.after.clone());
            }
        }
        texts
    }
}
