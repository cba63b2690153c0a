//! Putting the verdicts of all checks into the review: each fault once, and each check's time.

use super::lineup::{Lineup, OVERRUNS};
use super::process::TroubleKind;
use super::records::LastRun;
use super::run::Attempt;
use super::survey::Survey;
use super::{Omissions, Permit, verdict};
use crate::base::finding::{CheckRun, Finding, Unchecked};
use crate::change::ChangeSet;
use crate::config::Config;
use crate::review::Review;

pub struct Summary<'a> {
    change: &'a ChangeSet,
    config: &'a Config,
    permit: Permit<'a>,
    review: &'a mut Review,
    omissions: &'a mut Omissions,
    echoes: Vec<Finding>,
}

impl<'a> Summary<'a> {
    pub fn new(
        change: &'a ChangeSet,
        config: &'a Config,
        permit: Permit<'a>,
        review: &'a mut Review,
        omissions: &'a mut Omissions,
    ) -> Self {
        Self {
            change,
            config,
            permit,
            review,
            omissions,
            echoes: Vec::new(),
        }
    }

    pub fn add_omitted(&mut self, lineup: &Lineup) {
        self.omissions
            .unapproved
            .extend(lineup.unapproved.iter().map(|&id| id.to_owned()));
        for id in &lineup.paused {
            let reason = format!(
                "the check `{id}` keeps running out of time, and is paused for this session; \
                 replace it in the config with a narrower one"
            );
            self.omissions
                .unchecked
                .push(Unchecked::new(&self.change.files[0].path, reason));
        }
    }

    pub fn add_attempts(&mut self, mut attempts: Vec<Attempt>, survey: &Survey) {
        attempts.sort_by_key(|attempt| attempt.job.check.id());
        for of_check in attempts.chunk_by(|one, other| one.job.check.id() == other.job.check.id()) {
            self.add_check(of_check, survey);
        }
        let findings = &mut self.review.findings;
        for echo in self.echoes.drain(..) {
            let is_said = |other: &Finding| other.path == echo.path && other.level <= echo.level;
            if !findings.iter().any(is_said) {
                findings.push(echo);
            }
        }
    }

    fn add_check(&mut self, attempts: &[Attempt], survey: &Survey) {
        let check = attempts[0].job.check;
        let mut last = LastRun::default();
        let mut old_failures = 0;
        for attempt in attempts {
            let mut verdict = verdict::judge(attempt, self.change, self.config, survey);
            old_failures += verdict.old;
            self.review.findings.append(&mut verdict.findings);
            self.echoes.append(&mut verdict.echoes);
            for gap in verdict.gaps {
                self.add_gap(attempt, &gap);
                last.trouble = Some(gap);
            }
        }
        let time = attempts.iter().filter_map(|attempt| attempt.time).max();
        last.milliseconds = time.unwrap_or_default().as_millis() as u64;
        self.review.checks.push(CheckRun {
            id: check.id().to_owned(),
            milliseconds: last.milliseconds,
            old_failures,
        });
        if time.is_none() {
            return;
        }
        if let Some(store) = self.permit.store {
            last.keep(store, &self.change.root, check.id());
        }
        if check.is_detected() {
            let overran = |attempt: &Attempt| {
                attempt
                    .now
                    .as_ref()
                    .is_err_and(|trouble| trouble.kind == TroubleKind::Overrun)
            };
            self.count_overrun(check.id(), attempts.iter().any(overran));
        }
    }

    fn add_gap(&mut self, attempt: &Attempt, gap: &str) {
        let files = attempt.job.concerns(self.change, self.config);
        let path = files.first().map_or(".", |file| &file.path);
        let reason = format!("the check `{}` {gap}", attempt.job.check.id());
        if self
            .omissions
            .unchecked
            .iter()
            .all(|known| known.reason != reason)
        {
            self.omissions.unchecked.push(Unchecked::new(path, reason));
        }
    }

    /// Counts the overruns in a row.
    fn count_overrun(&self, id: &str, has_overrun: bool) {
        let Some(session) = self.permit.session else {
            return;
        };
        let so_far: u32 = session.load(OVERRUNS, id).unwrap_or(0);
        if has_overrun || so_far > 0 {
            let _ = session.save(OVERRUNS, id, &if has_overrun { so_far + 1 } else { 0 });
        }
    }
}
