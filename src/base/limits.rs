//! Every limit on what stopgate reads, waits for, keeps and shows. `docs/performance.md` states
//! those that can change a verdict.

use std::time::Duration;

const MIB: usize = 1 << 20;
const DAY: u64 = 24 * 3600;

// Files and rules.

/// A larger file is neither snapshotted nor reviewed.
pub const FILE_BYTES: usize = 8 * MIB;
/// What one review reads, before and after together.
pub const CHANGE_BYTES: usize = 128 * MIB;
/// Larger source code is not parsed; rules that only read text still run.
pub const PARSED_BYTES: usize = 2 * MIB;
pub const PARSE_TIME: Duration = Duration::from_secs(2);
/// Exact parsers recurse, so deeper brackets are not parsed.
pub const NESTING: usize = 2000;
/// Parsers also recurse once for each operator in a chain.
pub const CHAIN: usize = 5000;
/// The stack of a parser's thread. This is only address space, and memory is used as a parser
/// recurses.
pub const STACK_BYTES: usize = 64 * MIB;
pub const THREADS: usize = 4;
/// After this time, a diff settles for coarser hunks.
pub const DIFF_TIME: Duration = Duration::from_secs(1);
/// Files that the built-in rules have not finished by then are unchecked.
pub const RULES_TIME: Duration = Duration::from_secs(8);
/// How much of the project's other files is cached in memory. Past that, a file is read each time.
pub const CACHED_BYTES: usize = 64 * MIB;

// Turns.

/// What one tool call may snapshot.
pub const SNAPSHOT_FILES: usize = 1000;
pub const SNAPSHOT_BYTES: usize = 32 * MIB;
/// A snapshot notes the names of this many further uncommitted files, for which it has no room.
pub const WATCHED_FILES: usize = 100_000;
pub const PAYLOAD_BYTES: usize = 256 * MIB;
/// The largest transcript that is read whole, as one that is not JSON Lines has to be.
pub const WHOLE_TRANSCRIPT_BYTES: usize = 256 * MIB;
/// How many transcripts are looked into, where a client keeps those of all projects together.
pub const SEARCHED_TRANSCRIPTS: usize = 1000;
/// A longer shell command is not read.
pub const COMMAND_BYTES: usize = MIB;
/// Scripts can call each other and nest without end, so a command is followed only this far.
pub const COMMAND_DEPTH: usize = 400;
pub const COMMAND_STEPS: usize = 100_000;
/// Deeper brackets are not given to the shell's parser.
pub const SHELL_NESTING: usize = 6;
/// Reading or copying this much text counts as a step.
pub const COMMAND_BYTES_PER_STEP: usize = 256;
/// How much of a call in a script is searched for its file.
pub const SCRIPT_CALL_CHARS: usize = 300;
/// A word of a command that could take more values than this counts as computed.
pub const WORD_VALUES: usize = 256;
/// How many turns before this one are searched for those that no stop reviewed.
pub const EARLIER_TURNS: usize = 10;
/// How much of a transcript is searched for such turns where only a Stop hook is installed, at a
/// session's first review.
pub const LOOK_BACK_BYTES: u64 = 256 << 10;
/// How many commits of a file a replay tries, to rebuild a turn.
pub const REPLAYED_VERSIONS: usize = 30;
/// How much of a prompt or of the agent's last message is kept, or shown to the reviewer.
pub const KEPT_MESSAGE_CHARS: usize = 20_000;
/// How long a stop waits for the client to write the end of the turn.
pub const FLUSH_WAIT: Duration = Duration::from_secs(1);

// Hooks and commands.

/// How long a hook may take in all. Checks and the reviewer add their own timeouts to a stop's.
pub const STOP_TIME: Duration = Duration::from_secs(20);
pub const SNAPSHOT_TIME: Duration = Duration::from_secs(10);
/// The part of a hook's time that is kept for writing the answer.
pub const ANSWER_TIME: Duration = Duration::from_secs(2);
/// A check's or the reviewer's timeout: the default, and the most that a config may set.
pub const TOOL_TIME: Duration = Duration::from_secs(120);
pub const LONGEST_TOOL_TIME: Duration = Duration::from_secs(540);
/// The longest stop, with all checks. It ends before the client's limit of 600 seconds.
pub const LONGEST_STOP: Duration = Duration::from_secs(580);
/// What is read of each stream of a command.
pub const OUTPUT_BYTES: usize = 16 * MIB;
/// A larger report of tests is not read.
pub const REPORT_BYTES: usize = 64 * MIB;
/// What the log of a run keeps of the start of each stream, and of its end.
pub const RUN_LOG_BYTES: usize = 128 << 10;
/// How long a command has between the interrupt and the kill.
pub const CLEAN_UP_TIME: Duration = Duration::from_secs(3);
#[cfg(unix)]
pub const PROBE_TIME: Duration = Duration::from_secs(20);
pub const DIAGNOSTICS: usize = 100_000;
/// The largest request to a reviewer of the user's own, and to a ready-made one, whose model has to
/// hold it. Instructions may take half of that.
pub const REVIEWED_BYTES: usize = MIB;
pub const MODEL_INPUT_BYTES: usize = 400 << 10;
/// How long after an agent announced a call it may still be running it.
pub const CALL_TIME: Duration = Duration::from_secs(600);
/// The largest project that a check's baseline is copied from.
pub const COPIED_FILES: usize = 50_000;
pub const COPIED_BYTES: usize = 1024 * MIB;
/// How much of what git ignores is copied for one run. The rest is linked, and cannot be written.
pub const IGNORED_FILES: usize = 5000;
pub const IGNORED_BYTES: u64 = 128 << 20;
/// A copy starts with the user's build cache, if that is no larger.
pub const SEEDED_BYTES: u64 = 2 << 30;
/// A check that took less runs whole. One that took `SLOW_CHECK` runs only its related part, until
/// that time is `SLOW_CHECK_AGE` old.
pub const QUICK_CHECK: Duration = Duration::from_secs(10);
pub const SLOW_CHECK: Duration = Duration::from_secs(30);
pub const SLOW_CHECK_AGE: Duration = Duration::from_secs(DAY);
/// In the background, a slow check runs whole again after this many times what it took.
pub const SLOW_CHECK_REST: u32 = 4;
/// With more related files, all of the tests run.
pub const RELATED_FILES: usize = if cfg!(windows) { 25 } else { 200 };
/// More file names than this go to a command in batches.
pub const ARGUMENT_BYTES: usize = if cfg!(windows) { 6000 } else { 128 << 10 };
/// How many variants of one tool's command run in one folder, unless an everyday task has more.
pub const COMMANDS_OF_A_TOOL: usize = 6;
/// How many tasks and scripts one task may lead to, and how deep.
pub const TASK_CALLS: usize = 5000;
pub const TASK_DEPTH: usize = 30;
/// How long Poetry or Pipenv may take to name its environment.
pub const QUESTION_TIME: Duration = Duration::from_secs(10);
/// How many checks run at once. A machine with more cores runs one for each.
pub const CHECKS_AT_ONCE: usize = 4;
/// A detected check that runs out of time in this many turns in a row is paused for the agent's
/// session.
pub const TIMEOUTS: usize = 2;
/// How many findings one run of a check gives for failing tests, and for what is not proven new.
pub const FAILED_TESTS: usize = 5;
pub const DOUBTFUL_FINDINGS: usize = 3;
/// How many of the newly failing tests of one run are judged and followed.
pub const EXAMINED_TESTS: usize = 100;
/// How many old failures of one run are followed when a turn moves, renames or rewords them.
pub const SUCCESSORS: usize = 1000;

// Work in the background. `docs/background.md` has the reasons for these values.

/// How long a stop waits for its checks where the agent can be woken, unless the config sets
/// `wait`.
pub const WAIT: Duration = Duration::from_secs(2);
/// How long the agent has to be quiet after an edit before checks start.
pub const QUIET_AFTER_EDIT: Duration = Duration::from_secs(12);
/// How long it has to be quiet after a command that succeeded, which is often the agent's last
/// call.
pub const QUIET_AFTER_COMMAND: Duration = Duration::from_millis(500);
/// How many times the checks may run before a stop. A run that was cancelled counts as half.
pub const EARLY_RUNS: f32 = 2.0;
/// A command of the agent's that takes longer than this has the machine to itself.
pub const SHORT_COMMAND: Duration = Duration::from_millis(200);
/// The checks of an earlier turn take a later one for interrupted once it has been quiet this long.
pub const ABANDONED_TURN: Duration = Duration::from_secs(60);
/// After this, the checks of a turn that has stopped are given up, if they still have to give way.
pub const LATE_TIME: Duration = Duration::from_secs(1800);
/// Those checks are also given up once the project has changed under them this often.
pub const LATE_TRIES: u32 = 3;

// State.

/// Snapshots and rework counts are kept this long, and to this size in all.
pub const SESSION_AGE: Duration = Duration::from_secs(14 * DAY);
pub const SESSION_BYTES: usize = 256 * MIB;
/// Copies of projects with their build folders, which are kept as long as snapshots.
pub const KEPT_COPIES_BYTES: u64 = 10 << 30;
/// How many files, findings and unchecked entries the log keeps of one stop.
pub const LOGGED: usize = 1000;
pub const LOG_AGE: Duration = Duration::from_secs(90 * DAY);
pub const LOG_BYTES: usize = 64 * MIB;

// Messages.

/// What a block's reason may hold.
pub const REASON_FINDINGS: usize = 10;
pub const REASON_CHARS: usize = 4000;
/// How many lines of each kind a message to the user holds.
pub const MESSAGE_LINES: usize = 10;
pub const EVIDENCE_CHARS: usize = 160;
/// How much of a failing command's output is quoted.
pub const EVIDENCE_LINES: usize = 8;
/// How many further lines of a diagnostic are quoted.
pub const DETAIL_LINES: usize = 4;

pub fn megabytes(bytes: usize) -> String {
    format!("{} MB", bytes / MIB)
}
