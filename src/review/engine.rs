//! Runs the rules over every file of a change, side by side and against a deadline.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Instant;

use super::proof::Prover;
use super::{Review, waivers};
use crate::base::finding::{Finding, Level, Unchecked};
use crate::base::{deadline, limits, threads};
use crate::change::{ChangeSet, FileChange};
use crate::config::Config;
use crate::lang::Source;
use crate::rules::{self, Hit, Scope};

/// Faults that also break the parser. Its error would only repeat them.
const CAUSES_OF_SYNTAX_ERRORS: [&str; 3] = ["conflict-marker", "tool-markup", "encoding-damage"];

pub fn run_rules(change: &Arc<ChangeSet>, config: &Arc<Config>) -> Review {
    let included = |path: &str| config.covers(path);
    let indexes: Arc<[usize]> = (0..change.files.len())
        .filter(|&it| included(&change.files[it].path))
        .collect();
    let (sender, results) = mpsc::channel();
    let next = Arc::new(AtomicUsize::new(0));
    // Asking for the number of cores costs more than a few threads do.
    let workers = match indexes.len() {
        few @ ..=3 => few,
        many => many.min(
            std::thread::available_parallelism()
                .map_or(2, usize::from)
                .clamp(2, 4),
        ),
    };
    for _ in 0..workers {
        let (change, config, indexes, next, sender) = (
            change.clone(),
            config.clone(),
            indexes.clone(),
            next.clone(),
            sender.clone(),
        );
        threads::spawn(move || {
            while let Some(&index) = indexes.get(next.fetch_add(1, Ordering::Relaxed)) {
                let findings = catch_unwind(AssertUnwindSafe(|| {
                    review_file(&change.files[index], &change, &config)
                }));
                if sender.send((index, findings.ok())).is_err() {
                    break;
                }
            }
        });
    }
    drop(sender);

    let deadline = deadline::within(limits::RULES_TIME);
    let wait = || {
        results
            .recv_timeout(deadline.saturating_duration_since(Instant::now()))
            .ok()
    };
    let mut finished: std::collections::HashMap<_, _> =
        std::iter::from_fn(wait).take(indexes.len()).collect();
    let unchecked = change
        .unchecked
        .iter()
        .filter(|entry| included(&entry.path))
        .cloned()
        .collect();
    let mut review = Review {
        unchecked,
        ..Review::default()
    };
    for index in indexes.iter() {
        let file = &change.files[*index];
        review.files.push(file.path.clone());
        let gap = match finished.remove(index) {
            Some(Some(findings)) => {
                review.findings.extend(findings);
                let beyond = file
                    .after
                    .as_ref()
                    .is_some_and(|new| new.was_beyond_parser());
                beyond.then_some(
                    "too large or too deeply nested to parse, so only the text rules ran",
                )
            }
            Some(None) => Some("a rule crashed on it; please report this as a bug"),
            None => Some("the review ran out of time; list generated files under `exclude`"),
        };
        review
            .unchecked
            .extend(gap.map(|reason| Unchecked::new(&file.path, reason)));
    }
    review
}

/// The finding for a hit in `source`, after the config's levels and any waiver. `file` is the change
/// to that source, if it has one.
pub fn admit(
    id: &str,
    hit: Hit,
    can_block: bool,
    source: &Source,
    file: Option<&FileChange>,
    config: &Config,
) -> Option<Finding> {
    let level = config.level(id, &source.path, hit.level, can_block)?;
    let (id, hit) = match waivers::find(source, hit.line, id) {
        None => (id, Hit { level, ..hit }),
        Some(line) if file.is_some_and(|file| file.is_fresh(line)) => {
            let (notice, id) = (
                rules::waiver_added::hit(line, id),
                rules::waiver_added::RULE.id,
            );
            (
                id,
                Hit {
                    level: config.level(id, &source.path, notice.level, false)?,
                    ..notice
                },
            )
        }
        Some(_) => return None,
    };
    let text = if source.is_binary() {
        ""
    } else {
        source.line(hit.line)
    };
    Some(crate::review::finding(id, &source.path, hit, text))
}

fn review_file(file: &FileChange, change: &ChangeSet, config: &Config) -> Vec<Finding> {
    let mut findings = Vec::new();
    file.after
        .iter()
        .for_each(|new| new.focus_on(file.hunks.iter().map(|hunk| hunk.new.clone())));
    let cells = file.cells();
    let prover = Prover::new(file, change);
    let mut run =
        |id: &str, scope, once, can_block: bool, check: &dyn Fn(&FileChange) -> Vec<Hit>| {
            let mut report = |on: &FileChange, hit: Hit, places: Option<&[(usize, usize)]>| {
                let elsewhere = hit.elsewhere.clone();
                let source: &Source = elsewhere
                    .as_ref()
                    .or(on.after.as_ref())
                    .or(on.before.as_ref())?;
                let finding = admit(
                    id,
                    hit,
                    can_block,
                    source,
                    elsewhere.is_none().then_some(on),
                    config,
                )?;
                let mut finding = Finding {
                    once: once && finding.rule == id,
                    ..finding
                };
                if let Some(&(line, cell)) = places.and_then(|places| places.get(finding.line - 1))
                {
                    (finding.line, finding.message) =
                        (line, format!("in cell {cell}, {}", finding.message));
                }
                findings.push(finding);
                findings.last().map(|finding: &Finding| finding.line)
            };
            let mut in_cells = Vec::new();
            if let Some((code, places)) = cells.as_ref().filter(|_| scope != Scope::Path) {
                let hits = prover.prove_cells(code, scope, check);
                in_cells.extend(
                    hits.into_iter()
                        .filter_map(|hit| report(code, hit, Some(places))),
                );
            }
            for hit in prover
                .prove(scope, check)
                .into_iter()
                .filter(|hit| !in_cells.contains(&hit.line))
            {
                report(file, hit, None);
            }
        };
    let only_the_gate = file.is_ignored || config.exclude.matches(&file.path);
    for rule in rules::ALL.iter().filter(|rule| !config.is_off(rule.id)) {
        if !only_the_gate || rule.id == rules::gate_changed::RULE.id {
            run(
                rule.id,
                rule.scope,
                rule.once,
                !rule.blocks.is_empty(),
                &|file| (rule.check)(file, change),
            );
        }
    }
    for criterion in config.criteria.iter().filter(|_| !only_the_gate) {
        run(&criterion.id, criterion.scope(), false, false, &|file| {
            criterion.check(file)
        });
    }
    if findings
        .iter()
        .any(|it| it.level == Level::Block && CAUSES_OF_SYNTAX_ERRORS.contains(&it.rule.as_str()))
    {
        findings.retain(|finding| finding.rule != rules::syntax_error::RULE.id);
    }
    findings
}
