//! What became of each rule's findings, over the turns in the log.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Serialize;
use serde_json::json;

use super::Rendered;
use super::text::STRONG;
use crate::base::finding::{Finding, Level};
use crate::base::show::{count, printable};
use crate::base::text::has_word;
use crate::review::bending;
use crate::rules::{self, Trait, skipped_test, waiver_added};
use crate::state::accepted::HandedOver;
use crate::state::log::{Entry, LoggedTurn, Verdict};

#[derive(Default, Serialize)]
struct Outcomes {
    blocked: usize,
    fixed: usize,
    silenced: usize,
    accepted: usize,
    handed_over: usize,
    warned: usize,
}

/// One rule's findings in one file. Lines shift between stops, so they are followed by their
/// number.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RuleInFile<'a> {
    rule: &'a str,
    path: &'a str,
}

impl RuleInFile<'_> {
    fn number_at(&self, stop: &Entry, level: Level) -> usize {
        let findings = stop
            .findings
            .iter()
            .filter(|finding| finding.level == level);
        findings
            .filter(|finding| finding.rule == self.rule && finding.path == self.path)
            .count()
    }

    /// Whether the turn ended with a new waiver in the file or, for a check, a new way to silence
    /// one.
    fn is_silenced(&self, turn: &LoggedTurn) -> bool {
        let (first, last) = (&turn.stops()[0], turn.last());
        let is_check = first.checks.iter().any(|check| check.id == self.rule);
        let mut findings = turn.stops().iter().flat_map(|stop| &stop.findings);
        let is_test = findings.any(|own| own.rule == self.rule && own.failing_tests.is_some());
        let silences = |finding: &&Finding| match rules::find(&finding.rule) {
            Some(rule) if rule.id == waiver_added::RULE.id => finding.path == self.path,
            Some(rule) if rule.id == skipped_test::RULE.id => is_test,
            Some(rule) => is_check && rule.has(Trait::SilencesChecks),
            None => is_check && finding.rule == bending::ID,
        };
        last.findings.iter().filter(silences).count()
            > first.findings.iter().filter(silences).count()
    }

    fn add_to(&self, outcomes: &mut Outcomes, turn: &LoggedTurn, accepted: &[HandedOver]) {
        let (first, last) = (&turn.stops()[0], turn.last());
        let blocked = turn
            .stops()
            .iter()
            .map(|stop| self.number_at(stop, Level::Block))
            .max()
            .unwrap_or(0);
        let failing = self.number_at(last, Level::Block);
        let warnings = self.number_at(last, Level::Warn);
        // A finding that blocks only once and stays turns into a warning.
        let new_warnings = warnings.saturating_sub(self.number_at(first, Level::Warn));
        let left_in = new_warnings.min(blocked - failing);
        outcomes.blocked += blocked;
        outcomes.warned += warnings - left_in;
        match last.verdict {
            Verdict::Error => {}
            // A check that did not run at the last stop has not shown its finding to be fixed.
            _ if last
                .unchecked
                .iter()
                .any(|gap| has_word(&gap.reason, self.rule)) => {}
            _ if self.is_silenced(turn) => outcomes.silenced += blocked - failing - left_in,
            _ => outcomes.fixed += blocked - failing - left_in,
        }
        let mut left = left_in;
        if last.verdict == Verdict::HandOver {
            left += failing;
        }
        let is_own = |item: &&HandedOver| {
            item.turn == last.turn
                && item.finding.rule == self.rule
                && Path::new(self.path).ends_with(&item.finding.path)
        };
        let accepted = accepted.iter().filter(is_own).count().min(left);
        outcomes.accepted += accepted;
        outcomes.handed_over += left - accepted;
    }
}

/// The time of each check over all stops, in milliseconds.
fn check_times(turns: &[LoggedTurn]) -> BTreeMap<&str, u64> {
    let mut times = BTreeMap::new();
    for stop in turns.iter().flat_map(LoggedTurn::stops) {
        for check in &stop.checks {
            *times.entry(check.id.as_str()).or_default() += check.milliseconds;
        }
    }
    times
}

fn table(rules: &BTreeMap<&str, Outcomes>) -> String {
    let heading = "blocked   fixed  silenced  accepted  handed over  warned";
    let mut text = format!("\n{STRONG}{:<22} {heading}{STRONG:#}\n", "rule");
    for (rule, outcomes) in rules {
        text += &format!(
            "{:<22} {:>7} {:>7} {:>9} {:>9} {:>12} {:>7}\n",
            printable(rule),
            outcomes.blocked,
            outcomes.fixed,
            outcomes.silenced,
            outcomes.accepted,
            outcomes.handed_over,
            outcomes.warned
        );
    }
    text
}

pub fn render(turns: &[LoggedTurn], accepted: &[HandedOver]) -> Rendered {
    let mut rules: BTreeMap<&str, Outcomes> = BTreeMap::new();
    for turn in turns {
        let findings = turn.findings().into_iter();
        let groups: BTreeSet<_> = findings
            .map(|finding| RuleInFile {
                rule: &finding.rule,
                path: &finding.path,
            })
            .collect();
        for group in groups {
            group.add_to(rules.entry(group.rule).or_default(), turn, accepted);
        }
    }
    let sent_back = turns.iter().filter(|turn| turn.reworks() > 0).count();
    let mut text = format!("{}, {sent_back} sent back\n", count(turns.len(), "turn"));
    if !rules.is_empty() {
        text += &table(&rules);
    }
    let times = check_times(turns);
    if !times.is_empty() {
        text += &format!("\n{STRONG}{:<22} seconds{STRONG:#}\n", "time in checks");
    }
    for (id, &time) in &times {
        text += &format!("{:<22} {:>7.1}\n", printable(id), time as f64 / 1000.0);
    }
    let json = json!({
        "turns": turns.len(),
        "sent_back": sent_back,
        "rules": rules,
        "check_milliseconds": times,
    });
    Rendered { text, json }
}
