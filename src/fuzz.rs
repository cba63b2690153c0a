//! The readers of foreign text, each as a function of bytes that must not panic or hang.
//! `tests/fuzz` runs them under libFuzzer, and the tests below on seeded random input.

use std::path::Path;

use crate::change::lines;
use crate::change::turn::{self, edits};
use crate::clients;
use crate::shell::{self, Earlier};
use crate::turn::{Command, Dialect, Edit, Operation, PatchHunk, Replacement};

/// A folder that does not exist, so that relative paths find nothing.
const NOWHERE: &str = "/nonexistent/project";

pub fn transcript(bytes: &[u8]) {
    let file = tempfile::NamedTempFile::new().expect("a temporary file can be made");
    std::fs::write(&file, bytes).expect("it can be written");
    let _ = clients::receive(bytes, clients::default());
    for turn in clients::transcripts::Turns::open(file.path())
        .into_iter()
        .flatten()
        .map_while(Result::ok)
    {
        // Absolute paths would take the review to real files.
        let is_contained = !bytes
            .windows(2)
            .any(|pair| matches!(pair, b"\"/" | b".." | b" /" | b"\\/" | b"\\u"));
        if is_contained
            && turn
                .calls
                .iter()
                .all(|call| matches!(call.action, crate::turn::Action::Edit(_)))
        {
            turn::past_change(&turn, None, Path::new(NOWHERE), &mut Default::default());
        }
    }
}

pub fn shell(bytes: &[u8]) {
    /// Has the command itself as the script `again`.
    struct Recursive<'a>(&'a str);

    impl Earlier for Recursive<'_> {
        fn script(&self, file: &Path) -> Option<String> {
            file.ends_with("again").then(|| self.0.to_owned())
        }

        fn is_from_git(&self, file: &Path) -> bool {
            file.ends_with("borrowed")
        }
    }

    let text = String::from_utf8_lossy(bytes);
    // A glob below the root would walk the machine.
    if text.contains(['*', '?', '[']) && text.contains(['/', '\\', '~', '$']) {
        return;
    }
    for dialect in [Dialect::Posix, Dialect::PowerShell] {
        let command = Command {
            dialect,
            ..Command::posix(text.to_string())
        };
        shell::effects(&command, Path::new(NOWHERE), &Recursive(&text));
    }
}

/// The bytes are a text, a string to replace, its replacement and a patch, with NUL between them.
pub fn undoing(bytes: &[u8]) {
    let input = edits::with_lf(&String::from_utf8_lossy(bytes).replace(['\r', '\u{feff}'], ""));
    let mut parts = input.split('\0').chain(std::iter::repeat(""));
    let [text, old, new, patch] = std::array::from_fn(|_| parts.next().unwrap_or_default());
    let replacement = Replacement {
        old: old.to_owned(),
        new: new.to_owned(),
        all: patch.len() % 2 == 1,
    };
    let mut edit = Edit::new("a".into(), Operation::Replace(vec![replacement]));
    let after = edits::apply(&edit, text);
    if let Some(undone) = after
        .as_ref()
        .filter(|_| !old.is_empty() && text.matches(old).count() == 1)
        .and_then(|it| edits::undo(&edit, it))
    {
        assert_eq!(
            undone, text,
            "an undo by string is exact, or does not happen"
        );
    }

    let hunk = |rows: &str| PatchHunk {
        old_start: old.len(),
        new_start: new.len(),
        lines: rows.lines().map(str::to_owned).collect(),
    };
    edit = Edit {
        patch: patch.split('@').map(hunk).collect(),
        ..Edit::new("a".into(), Operation::Insert(String::new()))
    };
    let _ = (edits::apply(&edit, text), edits::undo(&edit, text));

    // A true patch, as one hunk, takes the new text back to the old.
    let rows = text
        .lines()
        .map(|line| format!("-{line}"))
        .chain(new.lines().map(|line| format!("+{line}")));
    edit.patch = vec![PatchHunk {
        old_start: 1,
        new_start: 1,
        lines: rows.collect(),
    }];
    assert_eq!(
        edits::undo(&edit, new).map(|it| lines::keys(&it)),
        Some(lines::keys(text))
    );
}

pub fn diagnostics(bytes: &[u8]) {
    for found in crate::checks::formats::diagnostics(&String::from_utf8_lossy(bytes)) {
        crate::base::show::excerpt(&found.message);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

    /// Feeds `reader` random sequences of `pieces`, which are separated by `¦`.
    fn survives(reader: fn(&[u8]), pieces: &'static str) {
        let texts = prop::collection::vec(
            prop::sample::select(pieces.split('¦').collect::<Vec<_>>()),
            0..40,
        );
        let config = Config {
            cases: 1500,
            failure_persistence: None,
            ..Config::default()
        };
        let outcome = TestRunner::new_with_rng(
            config,
            TestRng::deterministic_rng(RngAlgorithm::ChaCha),
        )
        .run(&texts, |text| {
            reader(text.concat().as_bytes());
            Ok(())
        });
        assert_eq!(outcome, Ok(()));
    }

    #[test]
    fn the_transcript_reader_survives() {
        survives(
            super::transcript,
            concat!(
                "\n¦\n¦\n¦\r¦[¦]¦,¦{¦é¦\u{feff}¦{\"type\":\"user\",\"message\":{\"content\":\"go\"}}\n¦{\"role\":\"user\",\"content\":[7]}\n",
                "¦{\"type\":\"tool_use\",\"name\":\"Edit\",\"input\":{\"file_path\":\"a\",\"old_string\":\"x\",\"new_string\":\"y\"}}\n",
                "¦{\"type\":\"tool_use\",\"name\":\"Write\",\"input\":{\"file_path\":\"a\",\"content\":\"x\\ny\"}}\n",
                "¦{\"type\":\"tool_result\",\"toolUseResult\":{\"originalFile\":\"x\",\"structuredPatch\":[{\"oldStart\":9,\"newStart\":0,\"lines\":[\"\",\"+é\"]}]}}\n",
                "¦{\"type\":\"event_msg\",\"payload\":{\"type\":\"task_started\"}}\n",
                "¦{\"payload\":{\"type\":\"item_completed\",\"item\":{\"type\":\"FileChange\",\"status\":\"completed\",\"changes\":{\"a\":{\"unified_diff\":\"@@ -1 +1 @@\\n+x\"}}}}}\n",
            ),
        );
    }

    #[test]
    fn the_shell_reader_survives() {
        survives(
            super::shell,
            "echo ¦cat ¦sed -i ¦cp ¦git ¦apply ¦find ¦-exec ¦xargs ¦sh -c ¦python3 ¦printf ¦cd ¦for a in ¦; do ¦; done¦a.py ¦{} ¦>¦>>¦<<E\n¦\nE\n¦|¦&&¦;¦(¦)¦$(¦$a¦${a%¦}¦{a,b}¦'¦\"¦\\¦%s¦é¦ ¦-¦a=¦open('a','w')",
        );
    }

    #[test]
    fn undoing_an_edit_survives() {
        survives(super::undoing, "a¦b¦é¦ ¦\t¦\n¦\n¦\0¦\0¦\n+¦\n-¦\n ¦\n\\¦@");
    }

    #[test]
    fn the_diagnostics_reader_survives() {
        survives(
            super::diagnostics,
            "a.py¦:¦1¦99999999999999999999¦ ¦\n¦(¦,¦): error ¦ --> ¦é¦[¦]¦{¦}¦[{\"filePath\":\"a\",\"messages\":[{\"line\":1,\"message\":\"\"}]}]¦{\"spans\":[{\"is_primary\":true}]}",
        );
    }
}
