//! Saving the findings that the user may accept, and undoing decisions that the agent made in the
//! user's place.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::base::finding::Finding;
use crate::change::Part;
use crate::change::gate_files::Tampering;
use crate::project::places::Places;
use crate::shell::Decision;
use crate::state::Store;
use crate::state::accepted::HandOvers;
use crate::trust::Trust;
use crate::turn::Turn;

/// Keeps the findings that the user is left with, each for the working tree that it is in.
pub fn offer(store: &Store, turn: &str, project: &Path, findings: Vec<&Finding>) {
    let places = Places::new(project);
    let mut by_root: BTreeMap<PathBuf, Vec<Finding>> = BTreeMap::new();
    for finding in findings {
        let file = places.home.join(&finding.path);
        if let Some(place) = places.of(&file) {
            let path = place.relative(&file);
            let own = by_root.entry(place.root).or_default();
            own.push(Finding {
                path,
                ..finding.clone()
            });
        }
    }
    for (root, findings) in by_root {
        let mut hand_overs = HandOvers::of(store, &root);
        hand_overs.hand_over(turn, findings);
        let _ = hand_overs.save(store);
    }
}

/// `accept`, `pause` and `trust --direct` refuse an agent's call when a hook has announced it. This
/// undoes one that no hook did.
pub fn undo_agents_decisions(store: &Store, turn: &Turn, parts: &[Part]) {
    let Some(start) = turn.started else { return };
    for part in parts {
        for act in &part.change.tampering {
            match act {
                Tampering::Decision(Decision::Acceptance) => {
                    for mut hand_overs in HandOvers::all(store) {
                        hand_overs.reopen_since(start);
                        let _ = hand_overs.save(store);
                    }
                }
                Tampering::Decision(Decision::Pause) => {
                    let mut trust = Trust::of(Some(store), &part.change.root);
                    if trust
                        .pause()
                        .is_some_and(|own| own.given.may_be_agents(start))
                    {
                        trust.set_pause(None);
                        let _ = trust.save(store);
                    }
                }
                Tampering::Decision(_) => {
                    let mut trust = Trust::of(Some(store), &part.change.root);
                    if trust.revoke_direct_since(start) {
                        let _ = trust.save(store);
                    }
                }
                Tampering::Config { .. } => {}
            }
        }
    }
}
