//! The review of one file: which rules apply to it, and what becomes of their hits.

use super::proof::{FindHits, Prover, View};
use super::{Reporter, Review};
use crate::base::finding::{Finding, Level, Unchecked};
use crate::base::unknown::Unknown;
use crate::change::{ChangeSet, EmbeddedChange, FileChange};
use crate::config::Config;
use crate::lang::role::Role;
use crate::rules::{self, Hit, Rule, Scope, Trait};

const PAST_PARSER_LIMITS: &str =
    "too large or too deeply nested to parse, so only the text rules ran";

/// A rule or a criterion.
struct RuleJob<'a> {
    reporter: Reporter<'a>,
    scope: Scope,
    once: bool,
    check: FindHits<'a>,
}

struct FileReview<'a> {
    file: &'a FileChange,
    embedded: Option<EmbeddedChange>,
    prover: Prover<'a>,
    findings: Vec<Finding>,
    gaps: Vec<Undecided>,
}

/// The rules that could not decide, for one cause.
struct Undecided {
    ids: Vec<String>,
    cause: Unknown,
}

pub fn review(file: &FileChange, change: &ChangeSet, config: &Config) -> Review {
    if let Some(new) = &file.after {
        new.focus_on(file.altered_lines());
    }
    let mut review = FileReview {
        file,
        embedded: file.embedded(),
        prover: Prover::new(file, change),
        findings: Vec::new(),
        gaps: Vec::new(),
    };
    let is_only_watched = file.is_ignored || config.exclude.matches(&file.path);
    for rule in applicable_rules(file, config, is_only_watched) {
        review.run(&RuleJob {
            reporter: Reporter::of_rule(rule, config),
            scope: rule.scope,
            once: rule.has(Trait::BlocksOnce),
            check: &|file| rule.run(file, change),
        });
    }
    for criterion in config.criteria.iter().filter(|_| !is_only_watched) {
        review.run(&RuleJob {
            reporter: Reporter {
                id: &criterion.id,
                keeps_own_level: false,
                config,
            },
            scope: criterion.scope(),
            once: false,
            check: &|file| Ok(criterion.check(file)),
        });
    }
    // Few files have a finding, so the project's attributes are only read for those.
    if !review.findings.is_empty() {
        review.skip_by_attributes(change, config);
    }
    review.finish(config)
}

fn applicable_rules(
    file: &FileChange,
    config: &Config,
    is_only_watched: bool,
) -> Vec<&'static Rule> {
    let Some(source) = file.latest() else {
        return Vec::new();
    };
    let roles = Role::of(source);
    let kind = if source.is_binary() {
        "binary"
    } else {
        source.language.name
    };
    log::debug!(
        "{}: {:?}, {kind}, {} lines written",
        file.path,
        file.status,
        file.fresh_lines().count()
    );
    let mut applicable = Vec::new();
    for &rule in rules::ALL {
        if config.is_off(rule.id) || config.defines(rule.id) {
            log::debug!("{}: `{}` is off", file.path, rule.id);
        } else if is_only_watched && !rule.has(Trait::WatchesGate) {
            log::debug!(
                "{}: `{}` skips what is ignored or excluded",
                file.path,
                rule.id
            );
        } else if let Some(role) = rule.skips.iter().find(|role| roles.contains(role)) {
            log::debug!("{}: `{}` skips its kind, {role:?}", file.path, rule.id);
        } else {
            applicable.push(rule);
        }
    }
    applicable
}

impl FileReview<'_> {
    fn run(&mut self, job: &RuleJob) {
        let mut findings = Vec::new();
        let mut causes = Vec::new();
        if let Some(embedded) = &self.embedded
            && job.scope != Scope::Path
        {
            for mut finding in self.findings_in(&embedded.code, View::Embedded, job, &mut causes) {
                if let Some(origin) = embedded.origins.get(finding.line - 1) {
                    finding.line = origin.line;
                    if let Some(cell) = origin.cell {
                        finding.message = format!("in cell {cell}, {}", finding.message);
                    }
                }
                findings.push(finding);
            }
        }
        let mut in_file = self.findings_in(self.file, View::Whole, job, &mut causes);
        in_file.retain(|finding| findings.iter().all(|inner| inner.line != finding.line));
        findings.append(&mut in_file);
        log::debug!(
            "{}: `{}` ran and found {}",
            self.file.path,
            job.reporter.id,
            findings.len()
        );
        self.findings.append(&mut findings);
        if let Some(cause) = causes.pop() {
            self.add_gap(job.reporter.id, cause);
        }
    }

    /// Runs one rule on `change`. If the rule cannot decide, adds the reason to `causes`.
    fn findings_in(
        &self,
        change: &FileChange,
        view: View,
        job: &RuleJob,
        causes: &mut Vec<Unknown>,
    ) -> Vec<Finding> {
        let proof = match self.prover.prove(change, view, job.scope, job.check) {
            Ok(proof) => proof,
            Err(cause) => {
                causes.push(cause);
                return Vec::new();
            }
        };
        let mut findings: Vec<_> = proof
            .hits
            .into_iter()
            .filter_map(|hit| report(hit, change, job))
            .collect();
        if let Some(doubt) = proof.doubt
            && !findings.is_empty()
        {
            for finding in &mut findings {
                finding.level = Level::Warn;
            }
            causes.push(doubt);
        }
        findings
    }

    fn skip_by_attributes(&mut self, change: &ChangeSet, config: &Config) {
        let roles = Role::by_attributes(&self.file.path, &change.after);
        for mut finding in std::mem::take(&mut self.findings) {
            let skipped = config
                .built_in(&finding.rule)
                .map_or(&[][..], |rule| rule.skips);
            match &roles {
                Ok(roles) if skipped.iter().any(|role| roles.contains(role)) => {
                    log::debug!(
                        "{}: `{}` skips it by its attributes",
                        finding.path,
                        finding.rule
                    );
                    continue;
                }
                Err(cause) if !skipped.is_empty() => {
                    finding.level = Level::Warn;
                    self.add_gap(&finding.rule, cause.clone());
                }
                _ => {}
            }
            self.findings.push(finding);
        }
    }

    fn add_gap(&mut self, id: &str, cause: Unknown) {
        let id = format!("`{id}`");
        log::debug!("{}: {id} cannot decide: {cause}", self.file.path);
        match self.gaps.iter_mut().find(|gap| gap.cause == cause) {
            Some(gap) if gap.ids.contains(&id) => {}
            Some(gap) => gap.ids.push(id),
            None => self.gaps.push(Undecided {
                ids: vec![id],
                cause,
            }),
        }
    }

    fn finish(mut self, config: &Config) -> Review {
        let mut blocking = self
            .findings
            .iter()
            .filter(|finding| finding.level == Level::Block);
        if blocking.any(|finding| has_trait(finding, config, Trait::BreaksParsers)) {
            self.findings
                .retain(|finding| !has_trait(finding, config, Trait::ReportsParsing));
        }
        let path = &self.file.path;
        let mut unchecked = Vec::new();
        for Undecided { ids, cause } in &self.gaps {
            unchecked.push(Unchecked::new(
                path,
                format!("{} could not decide: {cause}", ids.join(", ")),
            ));
        }
        let code = self.embedded.as_ref().map(|embedded| &embedded.code);
        let mut texts = [Some(self.file), code]
            .into_iter()
            .flatten()
            .filter_map(FileChange::text);
        if texts.any(|text| text.exceeded_parser_limits()) {
            unchecked.push(Unchecked::new(path, PAST_PARSER_LIMITS));
        }
        Review {
            findings: self.findings,
            unchecked,
            ..Review::default()
        }
    }
}

fn report(mut hit: Hit, change: &FileChange, job: &RuleJob) -> Option<Finding> {
    let mut finding = match hit.elsewhere.take() {
        Some(other) if !job.reporter.config.covers(&other.path) => return None,
        Some(other) => job.reporter.report(hit, &other, None)?,
        None => job.reporter.report(hit, change.latest()?, Some(change))?,
    };
    finding.once |= job.once && finding.rule == job.reporter.id;
    Some(finding)
}

fn has_trait(finding: &Finding, config: &Config, wanted: Trait) -> bool {
    config
        .built_in(&finding.rule)
        .is_some_and(|rule| rule.has(wanted))
}
