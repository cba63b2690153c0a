//! The config that judges a turn, and what the turn did to the gate where no diff shows it.

use std::path::{Path, PathBuf};

use super::{Attributor, draft_for};
use crate::base::content::Content;
use crate::base::disk;
use crate::change::config_chain::{ConfigChain, ConfigFile};
use crate::change::gate_files::Tampering;
use crate::change::snapshot;

impl Attributor<'_> {
    /// The config as it stood before the turn.
    pub(super) fn config_before(&self, root: &Path) -> ConfigChain {
        ConfigChain::of(root, None, &|path| self.config_file_before(path))
    }

    fn config_file_before(&self, path: &Path) -> Content {
        let mut prompts = self.turn.prompt_ids.iter();
        if let Some(content) =
            prompts.find_map(|id| snapshot::config_at_prompt(self.session?, id, path))
        {
            return content;
        }
        let Some(place) = self.written_place(path) else {
            return disk::read_through_link(path);
        };
        // The earlier text of an ignored or outside file is unknown. Its new text must not judge
        // the turn that wrote it.
        let Some(history) = self.histories.get(place.as_path()) else {
            return Content::Absent;
        };
        match history.resolved.steps.first() {
            Some(first) if history.resolved.gap.is_none() => first.before.clone(),
            _ => self
                .beginning
                .file(&history.place, &place, &history.end)
                .unwrap_or(Content::Absent),
        }
    }

    /// The name under which the turn wrote `path`, if it did: the file's own, or its link's target.
    fn written_place(&self, path: &Path) -> Option<PathBuf> {
        let places = [disk::locate(path), disk::real(path)];
        places
            .into_iter()
            .find(|place| self.plan.files.contains_key(place))
    }

    pub(super) fn report_tampering(&mut self) {
        let Some(home) = self.places.of(&self.places.home) else {
            return;
        };
        let mut acts = Vec::new();
        // Reading the config takes time, and most turns write only what is reviewed.
        let written = &self.plan.files;
        if written.keys().any(|path| !self.is_in_home_diff(path)) {
            for file in self.config_before(&home.root).files {
                if self.has_changed_unseen(&file) {
                    let name = file.name;
                    acts.push(Tampering::Config { name, line: 1 });
                }
            }
        }
        for &decision in &self.plan.decisions {
            acts.push(Tampering::Decision(decision));
        }
        if !acts.is_empty() {
            draft_for(&mut self.drafts, &home).tampering = acts;
        }
    }

    fn is_in_home_diff(&self, path: &Path) -> bool {
        let history = self.histories.get(path);
        history.is_some_and(|history| history.place.root == self.places.home)
    }

    fn has_changed_unseen(&self, file: &ConfigFile) -> bool {
        // A folder above it may have been removed as a whole.
        let place = disk::locate(&file.path);
        let is_in_written_folder = || {
            place
                .ancestors()
                .any(|folder| self.plan.files.contains_key(folder))
        };
        let written = self.written_place(&file.path);
        written.map_or_else(is_in_written_folder, |place| !self.is_in_home_diff(&place))
            && file.content != disk::read_through_link(&file.path)
    }
}
