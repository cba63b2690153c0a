//! The project's config, the files that it extends, and the user's own.

mod criteria;
mod extending;
mod reading;
mod users;

/// Writes a line that the `no-print` criterion objects to, at `tax.py:6`.
pub const PRINT: &str = "echo 'print(RATE)' >> tax.py";

/// A config with the `no-print` criterion at the default level.
pub const NO_PRINT: &str =
    "criteria:\n  - {id: no-print, regex: 'print\\(', message: Use the logger.}\n";

/// A config with a check that leaves the file `../ran` if it runs in the project itself.
pub const TOUCH: &str = "checks:\n  - {id: mine, run: touch ../ran}\n";

pub fn no_print_at(level: &str) -> String {
    NO_PRINT.replace('}', &format!(", level: {level}}}"))
}
