//! The reviewer: a model, or any command, that reads a change and names faults. Only a finding that
//! quotes a line of the change counts.

mod answer;
mod instructions;
mod models;
mod request;
mod sentences;

use std::path::Path;

use serde::{Deserialize, Serialize};

use self::answer::{ClaimChecker, Proven};
use self::instructions::Document;
use self::request::Request;
use crate::base::finding::{Finding, Level, Unchecked};
use crate::base::show::excerpt;
use crate::base::text::listed;
use crate::base::unknown::{Answer, Unknown};
use crate::base::{hash, path};
use crate::change::{ChangeSet, FileChange};
use crate::config::{Config, REVIEWER_ID, Reviewer};
use crate::exec::{self, Output, Streams, TimeLimit};
use crate::exec::{Breakdown, command_line};
use crate::lang::{Source, role};
use crate::review::{Reporter, Review};
use crate::rules::Hit;
use crate::state::{Collection, Store};

/// The cached result of reviewing one diff.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct CachedReview {
    findings: Vec<Proven>,
    dropped: usize,
}

/// One reviewer's run on one change.
struct ReviewerRun<'a> {
    reviewer: &'a Reviewer,
    change: &'a ChangeSet,
    config: &'a Config,
    /// The instructions that a ready-made reviewer judges by.
    documents: Vec<Document>,
}

pub fn run(
    reviewer: &Reviewer,
    change: &ChangeSet,
    config: &Config,
    store: Option<&Store>,
) -> Review {
    let mut review = Review::default();
    let mut files = reviewer.tool.files(change, config);
    files.retain(|file| !role::is_lock_file(&file.path) && !holds_secrets(&file.path));
    if !files.iter().any(|file| has_lines_to_judge(file, reviewer)) {
        return review;
    }
    let reviewer_run = ReviewerRun {
        reviewer,
        change,
        config,
        documents: instructions::gather(reviewer, &files, change, &mut review.unchecked),
    };
    let request = Request::new(reviewer, &reviewer_run.documents, &files, change);
    review.unchecked.extend(request.left_out.iter().cloned());
    if request.files.is_empty() {
        return review;
    }
    match reviewer_run.record(&request, store) {
        Ok(record) => {
            review.dropped = record.dropped;
            let proven = record.findings.into_iter();
            review.findings = proven
                .filter_map(|found| reviewer_run.report(found))
                .collect();
        }
        Err(cause) => {
            let reason = format!("the reviewer {cause}");
            let paths = request.files.iter().map(|file| &file.path);
            review
                .unchecked
                .extend(paths.map(|path| Unchecked::new(path, &reason)));
        }
    }
    review.findings.extend(reviewer_run.removed_instructions());
    review
}

/// The names of the instructions that hold for every file, and what keeps any from being read.
pub fn instructions_at_root(reviewer: &Reviewer, root: &Path) -> (Vec<String>, Vec<Unchecked>) {
    let mut unread = Vec::new();
    let documents = instructions::gather(reviewer, &[], &ChangeSet::none(root), &mut unread);
    (
        documents
            .into_iter()
            .map(|document| document.name)
            .collect(),
        unread,
    )
}

/// Whether a file is kept from the reviewer. Redaction would miss a made-up password in it.
fn holds_secrets(file: &str) -> bool {
    let name = path::name(file);
    listed(".env .envrc .netrc .npmrc .pypirc .pgpass", name)
        || name.starts_with(".env.")
        || listed("env pem key p12", path::extension(file))
}

/// Only a ready-made reviewer is asked about removals.
fn has_lines_to_judge(file: &FileChange, reviewer: &Reviewer) -> bool {
    file.fresh_lines().next().is_some()
        || reviewer.ready_made.is_some() && file.gone_lines().next().is_some()
}

impl ReviewerRun<'_> {
    /// Returns the reviewer's findings, from the cache if it has seen this diff before.
    fn record(&self, request: &Request, store: Option<&Store>) -> Answer<CachedReview> {
        let subject = (&self.change.root, &self.reviewer.tool.run, &request.subject);
        let key = hash(format!("{subject:?}").as_bytes());
        if let Some(record) = store.and_then(|store| store.load(Collection::Results, &key)) {
            return Ok(record);
        }
        let record = self.read(&self.ask(request)?.stdout, request)?;
        // If saving fails, the reviewer is simply asked again next time.
        let _ = store.map(|store| store.save(Collection::Results, &key, &record));
        Ok(record)
    }

    fn ask(&self, request: &Request) -> Answer<Output> {
        let tool = &self.reviewer.tool;
        let streams = Streams {
            input: request.text.clone(),
            are_merged: false,
        };
        let limit = TimeLimit::from_now(tool.timeout);
        let output = match &self.reviewer.ready_made {
            Some(ready_made) => models::ask(ready_made.model, streams, limit)?,
            None => {
                let mut command = command_line::command(&tool.run, &[], None);
                command.current_dir(&self.change.root);
                exec::run(command, streams, limit)?
            }
        };
        match (output.breakdown(), &self.reviewer.ready_made) {
            _ if output.has_succeeded() => Ok(output),
            (kind @ Some(_), _) | (kind, None) => {
                let kind = kind.unwrap_or(Breakdown::NoResult);
                Err(Unknown::because(
                    kind.explain(&output.complaint(), tool.timeout),
                ))
            }
            (None, Some(ready_made)) => Err(Unknown::because(format!(
                "failed ({}); see that `{}` is logged in, online and within its quota",
                output.complaint(),
                ready_made.model.program()
            ))),
        }
    }

    fn read(&self, answer: &str, request: &Request) -> Answer<CachedReview> {
        let Some(claims) = answer::claims(answer) else {
            let start = excerpt(answer.trim().lines().next().unwrap_or("nothing"));
            return Err(Unknown::because(format!(
                "did not answer with {{\"findings\": [...]}} (it said: {start}); `stopgate check` asks it again"
            )));
        };
        let checker = ClaimChecker {
            root: &self.change.root,
            files: &request.files,
            documents: &self.documents,
            takes_removals: self.reviewer.ready_made.is_some(),
        };
        let findings: Vec<_> = claims.iter().filter_map(|own| checker.prove(own)).collect();
        Ok(CachedReview {
            dropped: claims.len() - findings.len(),
            findings,
        })
    }

    /// Warns of removed instructions, since later changes will be judged without them.
    fn removed_instructions(&self) -> Vec<Finding> {
        let reporter = Reporter {
            id: REVIEWER_ID,
            keeps_own_level: true,
            config: self.config,
        };
        let mut findings = Vec::new();
        for document in &self.documents {
            if let Some(file) = self.change.file_ever_at(&document.name)
                && file.gone_lines().next().is_some()
            {
                let message = "instructions that the reviewer judges by were changed or removed";
                let hit = Hit::warn(
                    file.first_changed_line(),
                    message,
                    "keep it only if the user asked for it",
                );
                findings.extend(reporter.report(hit, &Source::new(&file.path, b""), None));
            }
        }
        findings
    }

    fn report(&self, found: Proven) -> Option<Finding> {
        let is_ready_made = self.reviewer.ready_made.is_some();
        let level = self.reviewer.tool.level?;
        let (level, fix) = match &found.criterion {
            Some(quote) => (level, format!("follow {quote}")),
            None if is_ready_made => (
                Level::Warn,
                "it is not proven to be a new breach of a written rule; judge it yourself".into(),
            ),
            None => (level, "change it to meet the project's criteria".into()),
        };
        let mut hit = Hit::new(level, found.line, found.message, fix);
        if let Some(text) = found.removed {
            hit.message += " (this line was removed)";
            hit = hit.showing(&text);
        }
        let reporter = Reporter {
            id: REVIEWER_ID,
            keeps_own_level: is_ready_made && found.criterion.is_none(),
            config: self.config,
        };
        let file = self.change.file(&found.path)?;
        let mut finding = reporter.report(hit, file.latest()?, Some(file))?;
        finding.once |= is_ready_made;
        Some(finding)
    }
}
