//! Findings that were handed to the user, and those of them that the user has accepted.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Collection, Store};
use crate::base::ascii::re;
use crate::base::content::Content;
use crate::base::finding::{FailureId, Finding, Level};
use crate::base::{disk, hash, limits};

const ACCEPTED: &str = " (accepted by the user)";

/// The hand-overs of one working tree, oldest first.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct HandOvers {
    root: PathBuf,
    pub items: Vec<HandedOver>,
}

#[derive(Serialize, Deserialize)]
pub struct HandedOver {
    /// The finding's path starts at the root of its own working tree.
    pub finding: Finding,
    /// The id of its turn in the log.
    pub turn: String,
    pub accepted: Option<Acceptance>,
    subject: Subject,
    /// The finding is about a failing test or command. It is set only in records that were stored
    /// before findings had a `failure`.
    #[serde(default, skip_serializing)]
    quotes_output: bool,
}

/// When and how the user said yes.
#[derive(Default, Serialize, Deserialize)]
pub struct Acceptance {
    /// In milliseconds since 1970.
    pub time: i64,
    /// The command was typed on a terminal. It refuses to run inside a client, so this was the
    /// user.
    pub is_from_terminal: bool,
}

impl Acceptance {
    pub fn now() -> Self {
        Self {
            time: jiff::Timestamp::now().as_millisecond(),
            is_from_terminal: io::IsTerminal::is_terminal(&io::stdin()),
        }
    }

    /// Whether it may have come from the agent, in a turn that began at `start`.
    pub fn may_be_agents(&self, start: i64) -> bool {
        self.time >= start && !self.is_from_terminal
    }
}

/// What has to stay as it is for an acceptance to hold.
#[derive(Serialize, Deserialize)]
enum Subject {
    /// A line, and how often the file has it. One more is another fault.
    Line { hash: String, count: usize },
    /// The whole file, for a finding that is about no single line.
    File { hash: String },
}

fn lines_with(hash: &str, file: &Content) -> usize {
    let text = file.text().unwrap_or_default();
    text.lines()
        .filter(|line| Finding::hash_of(line) == hash)
        .count()
}

impl HandedOver {
    fn new(finding: Finding, turn: &str, root: &Path) -> Self {
        let file = disk::read(&root.join(&finding.path));
        let count = lines_with(&finding.line_hash, &file);
        let subject =
            if count > 0 && finding.failure.is_none() && !finding.evidence.trim().is_empty() {
                Subject::Line {
                    hash: finding.line_hash.clone(),
                    count,
                }
            } else {
                Subject::File {
                    hash: hash(file.bytes().unwrap_or_default()),
                }
            };
        Self {
            turn: turn.to_owned(),
            accepted: None,
            subject,
            quotes_output: false,
            finding,
        }
    }

    fn matches(&self, other: &Finding) -> bool {
        let is_same = match &self.subject {
            _ if let Some(failure) = &self.finding.failure => {
                failure.matches(other.failure.as_ref())
            }
            Subject::Line { hash, .. } => {
                self.finding.path == other.path && *hash == other.line_hash
            }
            Subject::File { .. } => self.finding.path == other.path,
        };
        self.finding.rule == other.rule
            && is_same
            && self.fails_alike(other)
            && !self.may_hide_more(other)
    }

    /// The accepted tests may be all that are examined, so that a further failure shows only in the count.
    fn may_hide_more(&self, other: &Finding) -> bool {
        let counts = self.finding.failing_tests.zip(other.failing_tests);
        counts.is_some_and(|(accepted, now)| now > accepted.max(limits::EXAMINED_TESTS))
    }

    /// A check's acceptance covers one failure, and not another at the same line or in the same
    /// test.
    fn fails_alike(&self, other: &Finding) -> bool {
        let stable = |finding: &Finding| {
            let volatile = re!(r"0x[0-9a-fA-F]+|[\d.]+ ?m?s\b|:\d+|/tmp/\S+|\d{5,}");
            let mut output = finding.evidence.clone();
            for (_, part) in volatile.all(&finding.evidence) {
                output = output.replacen(part, "", 1);
            }
            output
        };
        let own = &self.finding;
        own.identity.is_none()
            || own.is_same_failure(other) && (own.failure.is_none() || stable(own) == stable(other))
    }

    fn is_unchanged(&self, root: &Path) -> bool {
        let file = disk::read(&root.join(&self.finding.path));
        match &self.subject {
            Subject::Line { hash, count } => (1..=*count).contains(&lines_with(hash, &file)),
            Subject::File { hash: was } => *was == hash(file.bytes().unwrap_or_default()),
        }
    }
}

impl HandOvers {
    pub fn of(store: &Store, root: &Path) -> Self {
        let stored: Self = store
            .load(Collection::Accepted, &key(root))
            .unwrap_or_default();
        Self {
            root: root.to_owned(),
            ..stored.migrated()
        }
    }

    pub fn all(store: &Store) -> Vec<Self> {
        let stored = store.load_all::<Self>(Collection::Accepted);
        stored.into_iter().map(Self::migrated).collect()
    }

    fn migrated(mut self) -> Self {
        for item in self.items.iter_mut().filter(|item| item.quotes_output) {
            item.finding.failure = Some(FailureId::from_message(&item.finding.message));
        }
        self
    }

    pub fn save(&self, store: &Store) -> io::Result<()> {
        store.save(Collection::Accepted, &key(&self.root), self)
    }

    pub fn relocate(store: &Store, from: &Path, to: &Path) -> io::Result<()> {
        let mut hand_overs = Self::of(store, from);
        hand_overs.root = to.to_owned();
        match hand_overs.items.is_empty() {
            true => Ok(()),
            false => hand_overs
                .save(store)
                .map(|()| store.remove(Collection::Accepted, &key(from))),
        }
    }

    /// Whether the user has accepted a check's failure from `time` on.
    pub fn has_accepted(&self, finding: &Finding, time: i64) -> bool {
        let mut same = self
            .items
            .iter()
            .filter(|item| item.finding.is_same_failure(finding));
        same.any(|item| item.accepted.as_ref().is_some_and(|own| own.time >= time))
    }

    /// Records the failures that are not yet waiting for the user.
    pub fn offer_again(&mut self, findings: &[Finding]) {
        if findings.is_empty() {
            return;
        }
        let mut missing = findings.to_vec();
        for item in self.open() {
            missing.retain(|finding| !item.finding.is_same_failure(finding));
        }
        for finding in missing {
            self.items.push(HandedOver::new(finding, "", &self.root));
        }
    }

    /// Stops offering a check's failure that is gone.
    pub fn withdraw(&mut self, finding: &Finding) {
        self.items
            .retain(|item| item.accepted.is_some() || !item.finding.is_same_failure(finding));
    }

    /// Each stop of a turn replaces what its earlier ones handed over.
    pub fn hand_over(&mut self, turn: &str, findings: Vec<Finding>) {
        self.items.retain(|item| {
            item.accepted.is_some() || item.turn != turn && item.is_unchanged(&self.root)
        });
        let is_repeated = |old: &Finding| findings.iter().any(|new| new.is_same_failure(old));
        self.items
            .retain(|item| item.accepted.is_some() || !is_repeated(&item.finding));
        for finding in findings {
            self.items.push(HandedOver::new(finding, turn, &self.root));
        }
        let excess = self.items.len().saturating_sub(limits::LOGGED);
        self.items.drain(..excess);
    }

    /// The findings that wait for the user's decision.
    pub fn open(&mut self) -> Vec<&mut HandedOver> {
        let items = self.items.iter_mut();
        items
            .filter(|item| item.accepted.is_none() && item.is_unchanged(&self.root))
            .collect()
    }

    /// Undoes what an agent may have accepted from `time` on.
    pub fn reopen_since(&mut self, time: i64) {
        for item in &mut self.items {
            item.accepted.take_if(|own| own.may_be_agents(time));
        }
    }

    /// A turn is only blamed for what is new, so nothing of another turn's can excuse it.
    pub fn keep_only_turn(&mut self, turn: &str) {
        self.items.retain(|item| item.turn == turn);
    }

    /// Lowers each accepted finding to a warning. Each acceptance covers one finding.
    pub fn excuse(&mut self, findings: &mut [Finding]) {
        for finding in findings {
            let excuses = |item: &HandedOver| {
                item.accepted.is_some() && item.matches(finding) && item.is_unchanged(&self.root)
            };
            if finding.level == Level::Block
                && let Some(index) = self.items.iter().position(excuses)
            {
                self.items.remove(index);
                (finding.level, finding.silences, finding.is_proven_by_check) =
                    (Level::Warn, false, false);
                finding.message += ACCEPTED;
            }
        }
    }
}

fn key(root: &Path) -> String {
    hash(root.as_os_str().as_encoded_bytes())
}
