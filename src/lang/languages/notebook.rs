//! The code cells of a Python notebook, as one source with a way back to the file's lines.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{json, python};
use crate::base::text::{listed, offset_in};
use crate::lang::description::Recognition;
use crate::lang::{Embedded, Kind, Language, Origin, Source, breakage, regions};

pub static NOTEBOOK: Language = Language {
    name: "notebook",
    family: "notebook",
    includes: &[],
    kind: Kind::Data,
    features: &[],
    recognition: Recognition {
        aliases: "",
        extensions: "ipynb",
        file_names: "",
        interpreters: "",
        content: None,
    },
    grammar: None,
    regions: |source| regions::by_marks(source, &[]),
    exact_parser: Some(json::facts),
    breakage: Some(breakage::by_exact_parser),
    redefinitions: None,
    embedded: Some(code_cells),
    names: None,
    modules: None,
    tests: None,
    breakpoints: None,
    suppressions: &[],
};

/// Commands that IPython accepts without their `%`.
const AUTOMAGICS: &str =
    "pip conda cd ls pwd cat cp mv rm mkdir run time timeit load env matplotlib";

#[derive(Deserialize)]
struct Notebook<'a> {
    #[serde(borrow)]
    cells: Vec<Cell<'a>>,
    #[serde(default)]
    metadata: serde_json::Value,
}

#[derive(Deserialize)]
struct Cell<'a> {
    cell_type: String,
    #[serde(borrow)]
    source: &'a RawValue,
}

fn code_cells(file: &Source) -> Option<Embedded> {
    let notebook: Notebook = serde_json::from_str(&file.text).ok()?;
    for pointer in ["/kernelspec/language", "/language_info/name"] {
        let kernel = notebook.metadata.pointer(pointer);
        if kernel.is_some_and(|name| !name.to_string().to_lowercase().contains("python")) {
            return None;
        }
    }
    let mut code = String::new();
    let mut origins = Vec::new();
    for (number, cell) in (1..).zip(&notebook.cells) {
        if cell.cell_type != "code" {
            continue;
        }
        let (text, lines) = read_cell(file, cell)?;
        if is_python(&text) {
            code.extend(text.lines().flat_map(|line| [line, "\n"]));
            origins.extend(lines.into_iter().map(|line| Origin {
                line,
                cell: Some(number),
            }));
        }
    }
    let code = Source::in_language(&file.path, &python::PYTHON, code);
    Some(Embedded { code, origins })
}

/// A cell's text, and for each of its lines the line of the file on which it starts.
fn read_cell(file: &Source, cell: &Cell) -> Option<(String, Vec<usize>)> {
    let parts = serde_json::from_str(cell.source.get()).unwrap_or_else(|_| vec![cell.source]);
    let mut text = String::new();
    let mut lines = Vec::new();
    for part in parts {
        let line = file.line_at(offset_in(&file.text, part.get()));
        let part: String = serde_json::from_str(part.get()).ok()?;
        for piece in part.split_inclusive('\n') {
            if text.is_empty() || text.ends_with('\n') {
                lines.push(line);
            }
            text.push_str(piece);
        }
    }
    Some((text, lines))
}

fn is_python(cell: &str) -> bool {
    let mut statements = cell
        .lines()
        .filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
    let first = statements.next().unwrap_or_default();
    let (command, rest) = first.split_once(' ').unwrap_or((first, ""));
    let is_automagic = listed(AUTOMAGICS, command) && !rest.starts_with(['=', '(']);
    let is_other_language =
        command.starts_with("%%") && !listed("%%time %%timeit %%capture", command);
    !is_automagic && !is_other_language && !first.starts_with([' ', '\t'])
}
