//! Having a tool write its reports, and collecting them afterwards.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, SystemTime};

use super::Call;
use crate::base::text::decode;
use crate::base::unknown::{Answer, Unknown};
use crate::base::{disk, limits, path, platform, programs};
use crate::checks::builtin::{SUPPORT_FILES, Tool};
use crate::exec;

/// A file's time may lag behind the clock by this much.
const CLOCK_TICK: Duration = Duration::from_millis(20);

/// The reports of one command.
pub struct Reports<'c> {
    call: &'c Call<'c>,
    started: SystemTime,
}

impl<'c> Reports<'c> {
    /// Tells `command` where its reports go, and where the reporters are that `tool` loads.
    pub fn prepare(call: &'c Call, tool: Option<&Tool>, command: &mut Command) -> Answer<Self> {
        let folder = &call.checkout.reports;
        command
            .env("STOPGATE_REPORT", call.report_path())
            .env("STOPGATE_REPORTS", folder);
        if tool.is_some_and(Tool::loads_support) {
            let support = folder.join("support");
            fs::create_dir_all(&support).map_err(no_place)?;
            for (name, text) in SUPPORT_FILES {
                fs::write(support.join(name), text).map_err(no_place)?;
            }
            let support = platform::with_slashes(&support.to_string_lossy());
            command.env("STOPGATE_SUPPORT", support);
        }
        let started = SystemTime::now() - CLOCK_TICK;
        Ok(Self { call, started })
    }

    /// Reads the reports and removes them. With `pattern`, they are the files of the project that
    /// match it and that the command wrote.
    pub fn take(&self, pattern: Option<&str>) -> Answer<Vec<String>> {
        if let Some(pattern) = pattern {
            self.copy_from_project(pattern)?;
        }
        let mut files = disk::entries(&self.call.checkout.reports);
        files.retain(|file| {
            file.extension()
                .is_some_and(|own| own == "xml" || own == "trx")
        });
        files.sort();
        files.iter().map(|file| take_file(file)).collect()
    }

    /// Only a command sees what an isolated run wrote, so one finds the reports and another copies
    /// them.
    fn copy_from_project(&self, pattern: &str) -> Answer<()> {
        let folder = &self.call.checkout.reports;
        let stamp = folder.join("started");
        let marked = File::create(&stamp).and_then(|file| file.set_modified(self.started));
        marked.map_err(no_place)?;
        let pattern = path::resolve("", pattern).unwrap_or(pattern.to_owned());
        let fixed = pattern
            .split('/')
            .take_while(|part| !part.contains(['*', '?', '[']));
        let start = exec::operand(&Vec::from_iter(fixed).join("/"));
        let search = r#"find "${1:-.}" \( -name node_modules -o -name .git \) -prune -o -type f -newer "$2" -print"#;
        let mut command = self.script(search);
        command.arg(&start).arg(&stamp);
        let listing = self.call.run(command, false)?;
        let glob = glob::Pattern::new(&pattern).unwrap_or_default();
        let is_report = |file: &&str| {
            let file = file.trim_start_matches("./");
            glob.matches(file) || path::is_within(file, &pattern) && file.ends_with(".xml")
        };
        let copy = r#"to=$1; shift; n=0; for file; do cp "$file" "$to/$n.xml"; n=$((n + 1)); done"#;
        let mut command = self.script(copy);
        command
            .arg(folder)
            .args(listing.stdout.lines().filter(is_report));
        self.call.run(command, false).map(drop)
    }

    fn script(&self, text: &str) -> Command {
        let mut command = Command::new(programs::sh().unwrap_or_default());
        command
            .args(["-c", text, "sh"])
            .current_dir(self.call.working_dir());
        command
    }
}

fn no_place(error: std::io::Error) -> Unknown {
    Unknown::because(format!("has no place for its reports ({error})"))
}

fn take_file(file: &Path) -> Answer<String> {
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    if size > limits::REPORT_BYTES as u64 {
        let limit = limits::megabytes(limits::REPORT_BYTES);
        return Err(Unknown::because(format!(
            "wrote a report of over {limit}; have its tests print less"
        )));
    }
    let bytes = disk::read_start(file, size as usize).unwrap_or_default();
    let _ = disk::remove(file);
    Ok(decode(&bytes).into_owned())
}
