//! From a hit to a finding: the config's level, any waiver, and redaction.

use super::waivers;
use crate::base::finding::Finding;
use crate::base::limits;
use crate::base::secrets::{redact_excerpt, redact_line};
use crate::base::show::{excerpt, shorten};
use crate::change::FileChange;
use crate::config::Config;
use crate::lang::Source;
use crate::rules::{self, Check, Hit, Rule, Trait};

/// Reports the hits of one rule, criterion or check.
pub struct Reporter<'a> {
    pub id: &'a str,
    /// The rule's warnings rest on weaker evidence, so a `block` in the config does not raise them.
    pub keeps_own_level: bool,
    pub config: &'a Config,
}

impl<'a> Reporter<'a> {
    pub fn of_rule(rule: &'a Rule, config: &'a Config) -> Self {
        Self {
            id: rule.id,
            keeps_own_level: rule.can_block(),
            config,
        }
    }

    /// `change` is the change to `source`, if it has one.
    pub fn report(
        &self,
        mut hit: Hit,
        source: &Source,
        change: Option<&FileChange>,
    ) -> Option<Finding> {
        let waiver = match waivers::find(source, hit.line, self.id) {
            Some(waiver) if waiver.has_reason => waiver.line,
            Some(_) => {
                hit.message += " (its waiver does not count, since it gives no reason)";
                return self.at_its_level(hit, source);
            }
            None => return self.at_its_level(hit, source),
        };
        self.config
            .level(self.id, &source.path, hit.level, self.keeps_own_level)?;
        log::debug!("{}:{}: `{}` is waived", source.path, hit.line, self.id);
        if !change.is_some_and(|change| change.is_fresh(waiver)) {
            return None;
        }
        rules::ALL.iter().find_map(|rule| {
            let Check::Waiver(notice) = rule.check else {
                return None;
            };
            let reporter = Reporter::of_rule(rule, self.config);
            reporter.at_its_level(notice(waiver, self.id), source)
        })
    }

    fn at_its_level(&self, mut hit: Hit, source: &Source) -> Option<Finding> {
        let level = self
            .config
            .level(self.id, &source.path, hit.level, self.keeps_own_level)?;
        let text = if source.is_binary() {
            ""
        } else {
            source.line(hit.line)
        };
        let above = source.line(hit.line.saturating_sub(1));
        hit.evidence
            .get_or_insert_with(|| redact_line(above, text).into_owned());
        let rule = self.config.built_in(self.id);
        let silences = rule.is_some_and(|rule| rule.has(Trait::SilencesChecks))
            && !self.config.sets_level(self.id);
        Some(Finding {
            once: self.config.blocks_once(self.id),
            silences,
            ..finding(self.id, &source.path, Hit { level, ..hit }, text)
        })
    }
}

/// Turns a hit into a finding. Every finding is made here, so that all are redacted.
pub(super) fn finding(rule: &str, path: &str, hit: Hit, line_text: &str) -> Finding {
    let quoted = hit.evidence.as_deref().unwrap_or(line_text);
    let evidence: Vec<_> = quoted.lines().map(excerpt).collect();
    Finding {
        rule: rule.to_owned(),
        level: hit.level,
        path: path.to_owned(),
        line: hit.line,
        message: shorten(&redact_excerpt(&hit.message), 2 * limits::EVIDENCE_CHARS),
        evidence: evidence.join("\n"),
        fix: redact_excerpt(&hit.fix).into_owned(),
        once: false,
        silences: false,
        failure: None,
        identity: None,
        failing_tests: None,
        run_in: None,
        is_proven_by_check: false,
        is_announced: false,
        line_hash: Finding::hash_of(line_text),
    }
}
