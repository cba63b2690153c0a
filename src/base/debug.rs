//! The debug log: why each file, command and rule was or was not taken up. It goes to stderr,
//! which no client shows to its model while the hook exits with 0.

use std::io::Write;

use log::{LevelFilter, Log, Metadata, Record};

use super::secrets::redact_excerpt;
use super::show::printable;

struct Stderr;

/// Switches the log on if `-v` or `STOPGATE_LOG` asks for it.
pub fn start(is_verbose: bool) {
    let setting = std::env::var("STOPGATE_LOG").unwrap_or_default();
    let level = setting.trim().parse().unwrap_or(LevelFilter::Off);
    if (is_verbose || level >= LevelFilter::Debug) && log::set_logger(&Stderr).is_ok() {
        log::set_max_level(LevelFilter::Debug);
    }
}

impl Log for Stderr {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with("stopgate::")
    }

    fn log(&self, record: &Record) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let module = record.target().split("::").nth(1).unwrap_or_default();
        let message = record.args().to_string();
        let line = format!(
            "debug: {module}: {}\n",
            printable(&redact_excerpt(&message))
        );
        let _ = std::io::stderr().write_all(line.as_bytes());
    }

    fn flush(&self) {}
}
