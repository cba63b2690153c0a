//! The checks' failures that an agent session brought, and that were left to the user.
//!
//! To a later turn such a failure is old, so it never blocks again. But step 2 of a refactor must
//! not stop in silence on a project that does not compile, so each stop after an edit reminds the
//! user.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::base::finding::{Finding, Successor};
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
    /// In milliseconds since 1970.
    since: i64,
}

/// Records the failures that `review` leaves, and returns a reminder of those that earlier turns
/// left.
pub fn update(session: &Session, review: &Review, home: &Path) -> Option<String> {
    let mut standing: Vec<Standing> = session.load(STANDING, "").unwrap_or_default();
    let brought = Vec::from_iter(
        review
            .listed_and_unlisted()
            .filter(|own| own.is_proven_by_check),
    );
    if standing.is_empty() && brought.is_empty() {
        return None;
    }
    let mut hand_overs = HandOvers::of(session.store(), home);
    standing.retain(|own| !hand_overs.has_accepted(&own.finding, own.since));
    for own in &mut standing {
        own.follow(review, &mut hand_overs);
    }
    for fixed in standing.extract_if(.., |own| !own.still_fails(review)) {
        hand_overs.withdraw(&fixed.finding);
    }
    let reminder = remind(&standing, review, &mut hand_overs);
    let _ = hand_overs.save(session.store());
    for &finding in &brought {
        if standing
            .iter()
            .all(|own| !own.finding.is_same_failure(finding))
        {
            let alike = brought.iter().filter(|new| new.is_same_failure(finding));
            standing.push(Standing {
                older: review.lines_of(finding).len().saturating_sub(alike.count()),
                finding: finding.clone(),
                since: jiff::Timestamp::now().as_millisecond(),
            });
        }
    }
    let _ = session.save(STANDING, "", &standing);
    reminder
}

/// The line for the standing failures that `review` does not report itself.
fn remind(standing: &[Standing], review: &Review, hand_overs: &mut HandOvers) -> Option<String> {
    let mut earlier = Vec::from_iter(standing.iter().filter(|own| {
        let mut reported = review.listed_and_unlisted();
        !reported.any(|new| new.is_same_failure(&own.finding))
    }));
    earlier.sort_by_key(|own| own.times_seen(review) == 0);
    let findings = Vec::from_iter(earlier.iter().map(|own| own.at_its_line(review)));
    // A finding whose file has changed since it was handed over has to be offered again.
    hand_overs.offer_again(&findings);
    let total = earlier
        .iter()
        .map(|own| own.times_seen(review).max(1))
        .sum();
    let is_confirmed = earlier.first()?.times_seen(review) > 0;
    Some(messages::earlier_failures(
        &findings[0],
        total,
        is_confirmed,
    ))
}

impl Standing {
    /// Takes on the failure's new form, if the change has moved, renamed or reworded it.
    fn follow(&mut self, review: &Review, hand_overs: &mut HandOvers) {
        let is_own = |next: &&Successor| {
            next.finding.rule == self.finding.rule
                && Some(&next.was) == self.finding.identity.as_ref()
        };
        let successors = review.successors.iter().filter(is_own);
        let findings = Vec::from_iter(successors.map(|next| next.finding.clone()));
        if let Some(first) = findings.first().filter(|_| self.times_seen(review) == 0) {
            hand_overs.withdraw(&self.finding);
            hand_overs.offer_again(&findings);
            // The older failures that kept their identity are no longer counted with this one.
            self.older -= review.lines_of(&self.finding).len();
            self.finding = first.clone();
        }
    }

    /// How often the review has the failure, apart from the older ones like it.
    fn times_seen(&self, review: &Review) -> usize {
        review
            .lines_of(&self.finding)
            .len()
            .saturating_sub(self.older)
    }

    /// A failure stands until its check is seen not to have it.
    fn still_fails(&self, review: &Review) -> bool {
        self.times_seen(review) > 0 || !review.has_covered(&self.finding)
    }

    fn at_its_line(&self, review: &Review) -> Finding {
        let lines = Vec::from_iter(review.lines_of(&self.finding).into_iter().flatten());
        let mut finding = self.finding.clone();
        if !lines.contains(&finding.line) {
            finding.line = lines.last().copied().unwrap_or(finding.line);
        }
        finding
    }
}
