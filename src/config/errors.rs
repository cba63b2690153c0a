//! Errors in a config: the file, the line, and what was probably meant.

use std::fmt;

use crate::base::ascii::re;
use crate::base::show::suggestion;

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
    pub(super) fn from_yaml(file: &str, error: &serde_yaml::Error) -> Self {
        let mut problem = error.to_string();
        let places: Vec<_> = re!(r" at (?:line \d+ column \d+|position \d+)")
            .all(&problem)
            .map(|(at, it)| at..at + it.len())
            .collect();
        places
            .into_iter()
            .rev()
            .for_each(|place| problem.replace_range(place, ""));
        if let Some([path, key, known]) =
            re!(r"^(.*)unknown field `(.*?)`, expected (.*)").groups(&problem)
        {
            let known = known.split('`').skip(1).step_by(2);
            problem = format!("{path}unknown key `{key}`; {}", suggestion(key, known));
        } else if problem.contains("unknown escape") {
            problem.push_str("; put a pattern in single quotes");
        } else if problem.contains("while ")
            || problem.contains("not allowed in this context")
            || problem.contains("unknown anchor")
        {
            problem.push_str("; check the indentation (spaces, no tabs), and quote text that holds `:`, `*` or `#`");
        }
        Self {
            file: file.to_owned(),
            line: error.location().map_or(1, |place| place.line()),
            problem,
        }
    }
}
