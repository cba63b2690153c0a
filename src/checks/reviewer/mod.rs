//! The reviewer: a model, or any command, that reads a change and names faults. Only a finding that
//! quotes a line of the change counts.

mod answer;
mod instructions;
mod models;
mod request;
mod sentences;

use serde::{Deserialize, Serialize};

use self::answer::{Proven, Prover};
use self::instructions::Document;
use self::request::Request;
use super::command_line;
use super::process::{self, Output, Streams, TimeLimit, Trouble};
use crate::base::finding::{Finding, Level, Unchecked};
use crate::base::show::excerpt;
use crate::base::{deadline, hash};
use crate::change::{ChangeSet, FileChange};
use crate::config::{Config, REVIEWER_ID, Reviewer};
use crate::lang::role;
use crate::review::{Reporter, Review};
use crate::rules::Hit;
use crate::state::{Collection, Store};

/// What became of the answer about one diff.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    findings: Vec<Proven>,
    dropped: usize,
    /// The start of an answer that could not be read.
    malformed: Option<String>,
}

/// One change, before one reviewer.
struct Hearing<'a> {
    reviewer: &'a Reviewer,
    change: &'a ChangeSet,
    config: &'a Config,
    /// What a ready-made reviewer judges by.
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
    files.retain(|file| !role::is_lock_file(&file.path));
    if !files.iter().any(|file| has_lines_to_judge(file, reviewer)) {
        return review;
    }
    let hearing = Hearing {
        reviewer,
        change,
        config,
        documents: instructions::gather(reviewer, &files, change, &mut review.unchecked),
    };
    let request = Request::new(reviewer, &hearing.documents, &files, change);
    review.unchecked.extend(request.left_out.iter().cloned());
    let Some(first) = request.files.first() else {
        return review;
    };
    match hearing.record(&request, store) {
        Ok(record) => {
            review.dropped = record.dropped;
            let proven = record.findings.into_iter();
            review.findings = proven.filter_map(|found| hearing.report(found)).collect();
        }
        Err(trouble) => {
            let reason = format!("the reviewer {}", trouble.cause);
            review.unchecked.push(Unchecked::new(&first.path, reason));
        }
    }
    review
}

/// Only a ready-made reviewer is asked about removals.
fn has_lines_to_judge(file: &FileChange, reviewer: &Reviewer) -> bool {
    file.fresh_lines().next().is_some()
        || reviewer.ready_made.is_some() && file.gone_lines().next().is_some()
}

impl Hearing<'_> {
    /// It is not asked twice about one diff.
    fn record(&self, request: &Request, store: Option<&Store>) -> Result<Record, Trouble> {
        let subject = (&self.change.root, &self.reviewer.tool.run, &request.subject);
        let key = hash(format!("{subject:?}").as_bytes());
        let stored = store.and_then(|store| store.load(Collection::Results, &key));
        let record = match stored {
            Some(record) => record,
            None => {
                let record = self.read(&self.ask(request)?.stdout, request);
                // Without the record it is only asked again.
                let _ = store.map(|store| store.save(Collection::Results, &key, &record));
                record
            }
        };
        let Some(start) = &record.malformed else {
            return Ok(record);
        };
        let remedy = match self.reviewer.ready_made {
            Some(_) => "it is asked again after the next edit",
            None => "check its `run`",
        };
        Err(Trouble::new(format!(
            "did not answer with {{\"findings\": [...]}} (it said: {start}); {remedy}"
        )))
    }

    fn ask(&self, request: &Request) -> Result<Output, Trouble> {
        let tool = &self.reviewer.tool;
        let streams = Streams {
            input: request.text.clone().into_bytes(),
            are_merged: false,
        };
        deadline::extend(tool.timeout);
        let limit = TimeLimit::from_now(tool.timeout);
        let output = match &self.reviewer.ready_made {
            Some(ready_made) => models::ask(ready_made.model, streams, limit)?,
            None => {
                let mut command = command_line::command(&tool.run, &[], None);
                command.current_dir(&self.change.root);
                process::run(command, streams, limit)?
            }
        };
        match output.code {
            0 => Ok(output),
            _ => Err(output.breakdown()),
        }
    }

    fn read(&self, answer: &str, request: &Request) -> Record {
        let Some(claims) = answer::claims(answer) else {
            let start = answer.trim().lines().next().unwrap_or("nothing");
            return Record {
                malformed: Some(excerpt(start)),
                ..Record::default()
            };
        };
        let prover = Prover {
            root: &self.change.root,
            files: &request.files,
            documents: &self.documents,
            takes_removals: self.reviewer.ready_made.is_some(),
        };
        let findings: Vec<_> = claims.iter().filter_map(|own| prover.prove(own)).collect();
        Record {
            dropped: claims.len() - findings.len(),
            findings,
            malformed: None,
        }
    }

    fn report(&self, found: Proven) -> Option<Finding> {
        let is_ready_made = self.reviewer.ready_made.is_some();
        let level = self.reviewer.tool.level?;
        let (level, fix) = match &found.criterion {
            Some(quote) => (level, format!("follow {quote}")),
            None if is_ready_made => (
                Level::Warn,
                "no written rule says so; judge it yourself".into(),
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
