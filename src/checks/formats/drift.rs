//! The output of tools that find a generated file out of date. They name no line of the project.

use crate::base::ascii::re;
use crate::checks::builtin::{self, Complaint};
use crate::checks::results::{Diagnostic, Severity};
use crate::exec::Output;

pub fn complaints(complaint: &Complaint, output: &Output) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    if !output.has_succeeded() {
        for subject in builtin::matches(&complaint.pattern, &output.all()) {
            let message = complaint.message.replace("{}", subject);
            found.push(Diagnostic::new(
                &complaint.file,
                1,
                &message,
                Severity::Error,
            ));
        }
    }
    found
}

/// Each operation that no migration has yet is a diagnostic in its app's `migrations` package.
pub fn django_migrations(output: &str) -> Vec<Diagnostic> {
    let (mut found, mut package) = (Vec::new(), String::new());
    for line in output.lines() {
        if let Some(folder) = re!(r"^  (\S.*[/\\])\d\w+\.py$").first(line) {
            package = format!("{folder}__init__.py");
        } else if let Some(operation) = re!(r"^    [-+~?] (.+)$").first(line) {
            let message = format!(
                "the models changed without a migration ({operation}); run `manage.py makemigrations`"
            );
            found.push(Diagnostic::new(&package, 1, &message, Severity::Error));
        }
    }
    found
}
