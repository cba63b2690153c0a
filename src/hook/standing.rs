//! The checks' failures that an agent session brought, and that were left to the user.
//!
//! To a later turn such a failure is old, so it never blocks again. But step 2 of a refactor must not
//! stop in silence on a project that does not compile, so each stop after an edit tells of it.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::base::finding::Finding;
use crate::report::messages;
use crate::review::Review;
use crate::state::Session;
use crate::state::accepted::HandOvers;

const STANDING: &str = "standing";

#[derive(Serialize, Deserialize)]
struct Standing {
    finding: Finding,
    /// How many failures of the same identity were there before the session brought this one.
    older: usize,
}

/// Notes what `review` leaves, and returns the line that tells of what earlier turns left.
pub fn update(session: &Session, review: &Review, home: &Path) -> Option<String> {
    let mut standing: Vec<Standing> = session.load(STANDING, "").unwrap_or_default();
    let was_empty = standing.is_empty();
    let is_reported = |old: &Finding| review.findings.iter().any(|new| new.is_same_failure(old));
    if !was_empty {
        let hand_overs = HandOvers::of(session.store(), home);
        standing
            .retain_mut(|own| !hand_overs.has_accepted(&own.finding) && own.still_fails(review));
    }
    let earlier = standing.iter().map(|own| &own.finding);
    let line = messages::standing(&Vec::from_iter(earlier.filter(|old| !is_reported(old))));
    for finding in review.findings.iter().filter(|own| own.is_checks_block) {
        if standing
            .iter()
            .all(|own| !own.finding.is_same_failure(finding))
        {
            let own = review
                .findings
                .iter()
                .filter(|new| new.is_same_failure(finding));
            standing.push(Standing {
                older: review.lines_of(finding).len().saturating_sub(own.count()),
                finding: finding.clone(),
            });
        }
    }
    if !(was_empty && standing.is_empty()) {
        let _ = session.save(STANDING, "", &standing);
    }
    line
}

impl Standing {
    /// A failure stands until its check is seen not to have it. Its line follows the check's.
    fn still_fails(&mut self, review: &Review) -> bool {
        let lines = review.lines_of(&self.finding);
        if let Some(&line) = lines.get(self.older) {
            if line > 0 && !lines.contains(&self.finding.line) {
                self.finding.line = line;
            }
            return true;
        }
        lines.is_empty() && !review.has_covered(&self.finding)
    }
}
