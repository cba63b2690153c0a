//! Files that are only valid once something has filled them in.

use super::{Feature, Region, Source};
use crate::base::ascii::re;
use crate::base::path;
use crate::base::text::mentions;

const FOLDERS: &str = "template templates tmpl tpl skeleton scaffold boilerplate";

/// Whether a parser's error at `error_line` comes from the file being a template.
pub fn is_template(source: &Source, error_line: usize) -> bool {
    let has_front_matter = source.language.is_program() && source.text.starts_with("---\n");
    source.path.contains("{{")
        || has_front_matter
        || is_among_templates(source, error_line)
        || has_unquoted_tag(source, error_line)
        || has_variable(source, error_line)
        || has_build_placeholder(source)
}

fn is_among_templates(source: &Source, error_line: usize) -> bool {
    if !path::named(&source.path, FOLDERS)
        || !re!(r"\{\{[-#~ ]*[\w.$]|\{%|<%").is_match(&source.text)
    {
        return false;
    }
    // In a program, braces are also doubled in JSX and in format strings.
    !source.language.is_program() || mentions(source.line(error_line), &["{{", "{%", "<%"])
}

fn has_unquoted_tag(source: &Source, error_line: usize) -> bool {
    let tag = if source.language.is_program() {
        re!(r"(\{%-? .* -?%\})|(<%[-=_ ].*%>)|(\{\{ ?cookiecutter\.)")
    } else {
        re!(r"(?:^|[^$])(\{\{[-#~ ]*[\w.$/].*\}\})|(\{%.*%\})|(<%.*%>)")
    };
    source.lines().any(|(line, text)| {
        // A tag that starts a line often parses, as a mapping, and the error shows further down.
        let may_be_the_cause = line == error_line || text.trim_start().starts_with(['{', '<']);
        may_be_the_cause
            && tag
                .all(text)
                .any(|(column, _)| source.region(line, column) == Region::Code)
    })
}

/// Whether the error's line has an unquoted variable such as `${NAME}`. YAML is left out, since
/// such a variable parses there.
fn has_variable(source: &Source, error_line: usize) -> bool {
    !source.language.is_program()
        && !source.language.has(Feature::StringsAreIndented)
        && re!(r"\$\{\w+\}|@\w+@|[:=] *\$[A-Z_]+").is_match(&source.code(error_line))
}

/// Whether a YAML file has a placeholder that a build fills in: Maven's `@name@`, a line for
/// envsubst, or Terraform's `%{ ... }`.
fn has_build_placeholder(source: &Source) -> bool {
    let placeholder = re!(r"(?m)[:-] +@[\w.-]+@|^\s*(?:\$\{?\w+\}?\s*$|%\{)");
    source.language.has(Feature::StringsAreIndented)
        && placeholder
            .all(&source.text)
            .any(|(at, found)| source.region_at(at + found.len() - 1) == Region::Code)
}
