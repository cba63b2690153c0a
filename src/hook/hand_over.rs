//! What a stop does for `stopgate accept`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::base::finding::Finding;
use crate::change::Part;
use crate::change::gate_files::Tampering;
use crate::project::places::Places;
use crate::shell::Decision;
use crate::state::accepted::HandOvers;
use crate::state::{Collection, Store};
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

/// An agent's `accept` refuses when a hook has announced it. This undoes one that none did.
pub fn undo_agents_acceptance(store: &Store, turn: &Turn, parts: &[Part]) {
    let mut acts = parts.iter().flat_map(|part| &part.change.tampering);
    if !acts.any(|act| matches!(act, Tampering::Decision(Decision::Acceptance))) {
        return;
    }
    for mut hand_overs in store.load_all::<HandOvers>(Collection::Accepted) {
        if let Some(start) = turn.started {
            hand_overs.reopen_since(start);
            let _ = hand_overs.save(store);
        }
    }
}
