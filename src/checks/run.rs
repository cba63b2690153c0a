//! Running the project's checks side by side, and keeping what is proven to be the change's own.

use std::collections::HashMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::baseline::Tree;
use super::diagnostics::{self, Diagnostic};
use super::process::{self, FILES, Output};
use super::suites;
use crate::base::finding::{Finding, Level, Unchecked};
use crate::base::{crash, deadline, disk, hash, limits};
use crate::change::{ChangeSet, FileChange};
use crate::config::{Check, Config, Kind};
use crate::lang::{Files, Source};
use crate::review::{Reporter, Review};
use crate::rules::Hit;
use crate::state::{Collection, Store};

/// A check's result for one state of the project.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    passed: bool,
    /// The files that it was given, if it takes any.
    files: Vec<String>,
    faults: Vec<Fault>,
}

/// A diagnostic without its line number, which edits above it change. Texts are kept as hashes.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Fault {
    path: String,
    message: String,
    line: String,
}

struct Run<'a> {
    check: &'a Check,
    change: &'a ChangeSet,
    config: &'a Config,
    store: Option<&'a Store>,
    /// The project now and before the change, where they are known.
    trees: &'a (Option<Tree>, Option<Tree>),
    files: Vec<&'a FileChange>,
}

/// What one run of a check came to.
struct Ran {
    output: Output,
    diagnostics: Vec<Diagnostic>,
    record: Record,
}

pub fn run(
    checks: &[&Check],
    change: &ChangeSet,
    config: &Config,
    store: Option<&Store>,
) -> Vec<Review> {
    let Some(longest) = checks
        .iter()
        .map(|check| check.tool.timeout * (1 + u32::from(check.copies)))
        .max()
    else {
        return Vec::new();
    };
    deadline::extend(longest);
    let now = Tree::on_disk(&change.root);
    let before = now.as_ref().and_then(|tree| tree.before(change));
    let (trees, differing) = (&(now, before), &change.after.storage().differing_on_disk());
    std::thread::scope(|scope| {
        let start = |&check| {
            let run = Run {
                check,
                change,
                config,
                store,
                trees,
                files: check.tool.files(change, config),
            };
            scope.spawn(move || match differing {
                Ok(differing) => run.review(differing),
                Err(unknown) => Err(format!("could not run: {unknown}")),
            })
        };
        let threads: Vec<_> = checks.iter().map(start).collect();
        let reviews = threads.into_iter().zip(checks).map(|(thread, check)| {
            let result = thread
                .join()
                .unwrap_or_else(|panic| Err(crash::describe(&*panic)));
            result.unwrap_or_else(|cause| {
                let first = check
                    .tool
                    .files(change, config)
                    .first()
                    .map_or(".".to_owned(), |file| file.path.clone());
                Review {
                    unchecked: vec![Unchecked::new(
                        first,
                        format!("the check `{}` {cause}", check.tool.id),
                    )],
                    ..Review::default()
                }
            })
        });
        reviews.collect()
    })
}

impl Run<'_> {
    fn takes_files(&self) -> bool {
        self.check.tool.run.contains(FILES)
    }

    /// `differing` are the files on disk that are not the ones under review.
    fn review(&self, differing: &[String]) -> Result<Review, String> {
        let tool = &self.check.tool;
        let matters = |path: &&String| {
            if self.takes_files() {
                self.files.iter().any(|it| it.path == **path)
            } else {
                tool.covers(path, self.config)
            }
        };
        if let Some(path) = differing.iter().find(matters) {
            return Err(format!(
                "could not run, since {path} on disk is not the version under review; stage or stash the rest, or check the commit out"
            ));
        }
        let names: Vec<_> = self
            .files
            .iter()
            .filter(|file| file.after.is_some())
            .map(|file| file.path.as_str())
            .collect();
        let mut review = Review::default();
        if self.takes_files() && names.is_empty() {
            return Ok(review);
        }
        let ran = self.execute(&self.change.root, &names)?;
        if self
            .files
            .iter()
            .any(|file| file.text().is_some_and(|new| self.is_rewritten(new)))
        {
            return Err(
                "changed the files that it was to check; use its option that only reports"
                    .to_owned(),
            );
        }
        self.keep(&self.trees.0, &ran.record);
        if ran.output.is_cut
            && self.check.kind != Some(Kind::PassOrFail)
            && !suites::is_suite(&tool.run, "")
        {
            let cause = format!(
                "printed more than {}; make it quieter",
                limits::megabytes(limits::OUTPUT_BYTES)
            );
            if ran.diagnostics.is_empty() {
                return Err(cause);
            }
            review.unchecked.push(Unchecked::new(
                &self.files[0].path,
                format!("the check `{}` {cause}", tool.id),
            ));
        }
        if !ran.diagnostics.is_empty() {
            review.findings = self.new_diagnostics(&ran);
        } else if !ran.record.passed {
            review.findings.extend(self.failure(&ran.output));
        }
        Ok(review)
    }

    fn is_rewritten(&self, new: &Source) -> bool {
        let now = disk::read(&self.change.root.join(&new.path));
        now.bytes().is_none_or(|bytes| {
            !crate::base::text::decode(bytes)
                .lines()
                .eq(new.text.lines())
        })
    }

    fn execute(&self, folder: &Path, names: &[&str]) -> Result<Ran, String> {
        let (command, folder) = (&self.check.tool.run, disk::real(folder));
        let output = process::run(&self.check.tool, names, &folder, String::new())?;
        let is_suite = self.check.kind.map_or_else(
            || suites::is_suite(command, &output.all()),
            |kind| kind == Kind::PassOrFail,
        );
        let mut found = if is_suite {
            Vec::new()
        } else {
            [&output.stdout, &output.stderr]
                .into_iter()
                .flat_map(|it| diagnostics::read(it))
                .collect()
        };
        if found.len() > limits::DIAGNOSTICS {
            return Err(format!(
                "gave more than {} diagnostics; narrow the command",
                limits::DIAGNOSTICS
            ));
        }
        // A command that changes folder first gives paths from there.
        let inner = crate::base::ascii::re!(
            r"(?:^|&& *)cd +([\w./-]+) *(?:&&|;)|--manifest-path[ =]([\w./-]+)/Cargo"
        )
        .first(command)
        .unwrap_or_default();
        let mut sources: HashMap<String, Option<Source>> = HashMap::new();
        let mut faults = Vec::new();
        found.retain_mut(|diagnostic| {
            let source = sources.entry(diagnostic.path.clone()).or_insert_with(|| {
                let mut places = [inner, ""]
                    .into_iter()
                    .map(|inner| disk::locate(&folder.join(inner).join(&diagnostic.path)));
                let place = places.find(|it| it.starts_with(&folder) && it.is_file())?;
                Some(Source::new(
                    &disk::relative(&place, &folder),
                    disk::read(&place).bytes()?,
                ))
            });
            let Some(source) = source else { return false };
            diagnostic.path = source.path.clone();
            let message = diagnostic
                .message
                .replace(&*folder.to_string_lossy(), "")
                .replace(|c: char| c.is_ascii_digit(), "");
            let [message, line] =
                [&message, source.line(diagnostic.line).trim()].map(|text| hash(text.as_bytes()));
            faults.push(Fault {
                path: source.path.clone(),
                message,
                line,
            });
            true
        });
        let is_breakdown = self.check.kind == Some(Kind::Diagnostics)
            || suites::is_breakdown(command, output.code);
        if output.code != 0 && found.is_empty() && is_breakdown {
            return Err(format!(
                "failed with exit code {} ({}); run it by hand to see why",
                output.code,
                output.complaint()
            ));
        }
        let files = names
            .iter()
            .filter(|_| self.takes_files())
            .map(|name| name.to_string())
            .collect();
        Ok(Ran {
            record: Record {
                passed: output.code == 0 && (is_suite || !output.is_cut),
                files,
                faults,
            },
            output,
            diagnostics: found,
        })
    }

    fn key(&self, tree: &Option<Tree>) -> Option<String> {
        Some(hash(
            format!(
                "{:?}",
                (
                    &self.change.root,
                    &self.check.tool.run,
                    tree.as_ref()?.fingerprint()
                )
            )
            .as_bytes(),
        ))
    }

    fn keep(&self, tree: &Option<Tree>, record: &Record) {
        // Without the record, a later failure only warns.
        let _ = self
            .store
            .zip(self.key(tree))
            .map(|(store, key)| store.save(Collection::Results, &key, record));
    }

    /// The result before the change: one that was recorded or else, if allowed, one from a copy.
    fn baseline(&self) -> Option<Record> {
        let olds: Vec<_> = self
            .files
            .iter()
            .filter_map(|file| file.before.as_ref())
            .map(|old| old.path.as_str())
            .collect();
        let recorded: Option<Record> = self
            .store
            .zip(self.key(&self.trees.1))
            .and_then(|(store, key)| store.load(Collection::Results, &key));
        let is_whole = |record: &Record| {
            !self.takes_files()
                || olds
                    .iter()
                    .all(|path| record.files.iter().any(|it| it == path))
        };
        let record = recorded.filter(is_whole).or_else(|| {
            let copy = self
                .trees
                .1
                .as_ref()
                .filter(|_| self.check.copies && !(self.takes_files() && olds.is_empty()))?
                .copy(self.change)
                .ok()?;
            let record = self.execute(copy.path(), &olds).ok()?.record;
            // A copy may fail for want of an ignored file, which says nothing about the project.
            record.passed.then(|| self.keep(&self.trees.1, &record));
            Some(record)
        });
        record.filter(|record| record.passed || !record.faults.is_empty())
    }

    fn new_diagnostics(&self, ran: &Ran) -> Vec<Finding> {
        let changed = |path: &str| self.change.files.iter().find(|file| file.path == path);
        let baseline = self.baseline();
        let mut counts: HashMap<(&str, &str), (usize, usize)> = HashMap::new();
        for fault in baseline.iter().flat_map(|it| &it.faults).filter(|it| {
            !self.takes_files() || self.files.iter().any(|file| file.old_path() == it.path)
        }) {
            counts.entry((&fault.path, &fault.message)).or_default().0 += 1;
        }
        let old_path = |fault: &'_ Fault| {
            changed(&fault.path).map_or(fault.path.clone(), |file| file.old_path().to_owned())
        };
        let old_paths: Vec<_> = ran.record.faults.iter().map(old_path).collect();
        for (fault, path) in ran.record.faults.iter().zip(&old_paths) {
            counts.entry((path, &fault.message)).or_default().1 += 1;
        }
        // A tool stops at some faults, so one that is now mended may have hidden old ones.
        let is_comparable =
            baseline.is_some() && counts.values().all(|(before, now)| before <= now);
        let had: std::collections::HashSet<_> = baseline
            .iter()
            .flat_map(|it| &it.faults)
            .map(|it| (&it.path, &it.message, &it.line))
            .collect();

        let mut findings = Vec::new();
        for ((diagnostic, fault), path) in ran
            .diagnostics
            .iter()
            .zip(&ran.record.faults)
            .zip(&old_paths)
        {
            let file = changed(&diagnostic.path);
            let (before, now) = counts[&(path.as_str(), fault.message.as_str())];
            let is_touched = file.is_some_and(|file| file.is_fresh(diagnostic.line));
            let was_checked =
                !self.takes_files() || self.files.iter().any(|file| file.path == diagnostic.path);
            // Code that only moved brings its faults along.
            let has_moved =
                file.is_some_and(|file| file.hunk_at(diagnostic.line).is_some()) && !is_touched;
            let is_proven_new = is_comparable
                && was_checked
                && !has_moved
                && !had.contains(&(path, &fault.message, &fault.line));
            if now <= before
                || !is_touched && !is_proven_new
                || self.config.exclude.matches(&diagnostic.path)
            {
                continue;
            }
            let read = file
                .and_then(|file| file.after.clone())
                .or_else(|| self.change.after.read(&diagnostic.path).ok().flatten());
            let fix = format!("fix what `{}` reports", self.check.tool.id);
            let hit = Hit::new(
                self.check.tool.level.unwrap_or(Level::Warn),
                diagnostic.line,
                &diagnostic.message,
                fix,
            );
            findings.extend(read.and_then(|source| {
                Reporter {
                    id: &self.check.tool.id,
                    can_block: false,
                    config: self.config,
                }
                .report(hit, &source, file)
            }));
        }
        findings
    }

    fn failure(&self, output: &Output) -> Option<Finding> {
        let tool = &self.check.tool;
        let mut touched = self
            .files
            .iter()
            .flat_map(|file| file.fresh_lines().map(move |(line, _)| (*file, line)));
        let text = output.all();
        let is_named = |&(file, line): &(&FileChange, usize)| {
            text.contains(&file.path)
                && [
                    format!("{}:{line}:", file.path),
                    format!("{}\", line {line},", file.path),
                ]
                .iter()
                .any(|it| text.contains(it))
        };
        let first = touched.next();
        let (file, line) = first
            .into_iter()
            .chain(touched.take(2000))
            .find(is_named)
            .or(first)
            .unwrap_or_else(|| {
                (
                    self.files[0],
                    self.files[0]
                        .hunks
                        .first()
                        .map_or(1, |hunk| self.files[0].new_line_for(hunk.old.start + 1)),
                )
            });
        let level = self
            .config
            .level(&tool.id, &file.path, tool.level?, false)?;
        let fix = format!("run `{}` and fix what fails", tool.run.trim());
        let hit = match self.baseline().is_some_and(|before| before.passed) {
            true => Hit::new(
                level,
                line,
                format!("`{}` passed before this change, and now fails", tool.id),
                fix,
            ),
            false => Hit::warn(
                line,
                format!(
                    "`{}` fails; it is not known to have passed before this change",
                    tool.id
                ),
                fix,
            ),
        };
        let finding = crate::review::finding(
            &tool.id,
            &file.path,
            hit.showing(&crate::base::secrets::redact(&suites::failing_part(output))),
            "",
        );
        Some(Finding {
            once: true,
            quotes_output: true,
            ..finding
        })
    }
}
