//! The texts that a file descends from: what the turn copied or moved into it, and what it held
//! before that was set aside. Their faults are old ones.

use std::collections::HashSet;
use std::path::Path;

use super::{Attributor, FileHistory};
use crate::base::content::Content;
use crate::base::disk;
use crate::change::turn::step::Step;
use crate::change::turn::weave;
use crate::change::turn::writes::{Evidence, FileWrite};
use crate::change::{FileChange, lines};
use crate::project::places::Place;

/// A file whose content a call passed on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct CopySource<'p> {
    file: &'p Path,
    call: usize,
}

impl Attributor<'_> {
    fn writes_of(&self, file: &Path) -> &[FileWrite] {
        self.plan.files.get(file).map_or(&[], Vec::as_slice)
    }

    /// The file's steps, without those that only led back to a text that git had displaced. An
    /// agent does that to try the committed version, and has then written nothing.
    pub(super) fn lasting_steps(&self, path: &Path, history: &FileHistory) -> Vec<Step> {
        let mut steps: Vec<Step> = Vec::new();
        for step in &history.resolved.steps {
            let is_undone = |write: &&FileWrite| {
                write.call < step.call && write.displaced() == Some(&step.after)
            };
            match self.writes_of(path).iter().find(is_undone) {
                Some(write) => steps.retain(|earlier| earlier.call < write.call),
                None => steps.push(step.clone()),
            }
        }
        steps
    }

    /// Where the content of `path` came from, through any chain of copies.
    fn origins(&self, path: &Path) -> Vec<CopySource<'_>> {
        let (mut origins, mut seen) = (Vec::new(), HashSet::new());
        let mut pending: Vec<_> = self.writes_of(path).iter().collect();
        while let Some(write) = pending.pop() {
            for file in &write.sources {
                let call = write.call;
                if seen.insert(CopySource { file, call }) {
                    origins.push(CopySource { file, call });
                    let earlier = self.writes_of(file).iter();
                    pending.extend(earlier.filter(|earlier| earlier.call <= call));
                }
            }
        }
        origins
    }

    /// The path that the file had before the turn. A moved file's old text is judged at its old
    /// path, where its imports still resolved.
    pub(super) fn former_name(&self, path: &Path, place: &Place) -> String {
        for origin in self.origins(path) {
            if let Some(history) = self.histories.get(origin.file)
                && history.end == Content::Absent
                && history.place.root == place.root
                && origin.file.extension() == path.extension()
            {
                return place.relative(origin.file);
            }
        }
        place.relative(path)
    }

    pub(super) fn ancestors(
        &self,
        path: &Path,
        own: &FileHistory,
        change: &FileChange,
    ) -> Vec<Content> {
        let mut found = own.resolved.copies.clone();
        for origin in self.origins(path) {
            let place = self.places.of(origin.file);
            // A file from outside is new to the project.
            let is_inside = place.is_some_and(|place| place.is_part_of(&own.place));
            if is_inside && origin.file != path {
                found.extend(self.texts_of(origin, path));
            }
        }
        let fresh: HashSet<_> = change
            .fresh_lines()
            .map(|(_, text)| lines::key(text))
            .collect();
        for write in self.writes_of(path) {
            let Some(earlier) = self.found_by(write, path) else {
                continue;
            };
            let is_put_back = earlier.text().is_some_and(|text| {
                let mut significant = text.lines().filter(|line| lines::is_significant(line));
                significant.any(|line| fresh.contains(&lines::key(line)))
            });
            found.extend(is_put_back.then_some(earlier));
        }
        found.retain(|content| content.bytes().is_some());
        found
    }

    /// `file` as `write` found it, without what the turn had written there by then.
    fn found_by(&self, write: &FileWrite, file: &Path) -> Option<Content> {
        let found = write.found.as_ref()?;
        let steps = &self.histories.get(file)?.resolved.steps;
        let earlier = &steps[..steps.partition_point(|step| step.call < write.call)];
        Some(match weave::change("", earlier, found) {
            Ok(Some(change)) => change
                .before
                .map_or(Content::Absent, |old| Content::Bytes(old.bytes().to_vec())),
            _ => found.clone(),
        })
    }

    /// What others had written in `origin`, which was passed on to `path`.
    fn texts_of(&self, origin: CopySource, path: &Path) -> Vec<Content> {
        let writes = self.writes_of(origin.file);
        let reading = writes.iter().find(|write| write.call == origin.call);
        if let Some(found) = reading.and_then(|write| self.found_by(write, origin.file)) {
            return vec![found];
        }
        if writes
            .first()
            .is_some_and(|first| first.replaces && first.call <= origin.call)
        {
            return Vec::new();
        }
        let texts = match self.histories.get(origin.file) {
            Some(history) => history.resolved.texts_of_others(),
            None => vec![disk::read(origin.file)],
        };
        let was_watched = |write: &FileWrite| matches!(write.evidence, Evidence::Snapshot(_));
        if texts.iter().any(|text| text.bytes().is_some()) || writes.iter().any(was_watched) {
            return texts;
        }
        // The origin's text is not known, so use the copy as it was first written.
        let steps = self.histories[path].resolved.steps.iter();
        let arrivals = steps.filter(|step| step.call == origin.call);
        arrivals.map(|step| step.after.clone()).collect()
    }
}
