//! Errors in a config: the file, the line, and what was probably meant.

use std::fmt;

use crate::base::ascii::re;
use crate::base::secrets;
use crate::base::show::suggestion;
use crate::base::text::mentions;

#[derive(Debug)]
pub struct ConfigError {
    pub file: String,
    pub line: usize,
    pub problem: String,
}

impl fmt::Display for ConfigError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}: {}", self.file, self.line, self.problem)
    }
}

impl std::error::Error for ConfigError {}

impl ConfigError {
    /// A problem quotes the config, and ends up in the log, so it is redacted.
    pub(super) fn new(file: &str, line: usize, problem: impl fmt::Display) -> Self {
        let problem = secrets::redact_excerpt(&problem.to_string()).into_owned();
        Self {
            file: file.to_owned(),
            line,
            problem,
        }
    }

    pub(super) fn from_yaml(file: &str, error: &serde_yaml::Error) -> Self {
        let line = error.location().map_or(1, |place| place.line());
        Self::new(file, line, with_advice(without_places(&error.to_string())))
    }
}

fn without_places(message: &str) -> String {
    let mut problem = message.to_owned();
    for (_, place) in re!(r" at (?:line \d+ column \d+|position \d+)").all(message) {
        problem = problem.replacen(place, "", 1);
    }
    problem
}

fn with_advice(problem: String) -> String {
    if let Some([path, key, known]) =
        re!(r"^(.*)unknown field `(.*?)`, expected (.*)").groups(&problem)
    {
        let known = known.split('`').skip(1).step_by(2);
        return format!("{path}unknown key `{key}`; {}", suggestion(key, known));
    }
    if problem.contains("unknown escape") {
        return problem + "; put a pattern in single quotes";
    }
    if mentions(
        &problem,
        &["while ", "not allowed in this context", "unknown anchor"],
    ) {
        return problem
            + "; check the indentation (spaces, no tabs), and quote text that holds `:`, `*` or `#`";
    }
    problem
}
