//! The code cells of a Python notebook, as one source with a way back to the file's lines.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Language, Source};
use crate::base::text::listed;

/// Commands that IPython accepts without their `%`.
const AUTOMAGICS: &str =
    "pip conda cd ls pwd cat cp mv rm mkdir run time timeit load env matplotlib";

pub struct Cells {
    pub code: Source,
    /// For each line of `code`: its line in the file, and the number of its cell.
    pub places: Vec<(usize, usize)>,
}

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

pub fn cells(file: &Source) -> Option<Cells> {
    let notebook: Notebook = serde_json::from_str(&file.text).ok()?;
    let kernel =
        ["/kernelspec/language", "/language_info/name"].map(|at| notebook.metadata.pointer(at));
    if kernel
        .iter()
        .flatten()
        .any(|name| !name.to_string().to_lowercase().contains("python"))
    {
        return None;
    }
    let (mut code, mut places) = (String::new(), Vec::new());
    for (number, cell) in (1..)
        .zip(&notebook.cells)
        .filter(|(_, cell)| cell.cell_type == "code")
    {
        let parts = serde_json::from_str(cell.source.get()).unwrap_or_else(|_| vec![cell.source]);
        let (mut text, mut lines) = (String::new(), Vec::new());
        for part in parts {
            let line = file.line_at(part.get().as_ptr().addr() - file.text.as_ptr().addr());
            for piece in serde_json::from_str::<String>(part.get())
                .ok()?
                .split_inclusive('\n')
            {
                if text.is_empty() || text.ends_with('\n') {
                    lines.push((line, number));
                }
                text.push_str(piece);
            }
        }
        if is_python(&text) {
            code.extend(text.lines().flat_map(|line| [line, "\n"]));
            places.extend(lines);
        }
    }
    Some(Cells {
        code: Source::in_language(&file.path, Language::Python, code),
        places,
    })
}

fn is_python(cell: &str) -> bool {
    let first = cell
        .lines()
        .find(|line| !line.trim().is_empty() && !line.starts_with('#'));
    let (command, rest) = first
        .unwrap_or_default()
        .split_once(' ')
        .unwrap_or((first.unwrap_or_default(), ""));
    let automagic = listed(AUTOMAGICS, command) && !rest.starts_with(['=', '(']);
    let other_language = command.starts_with("%%") && !listed("%%time %%timeit %%capture", command);
    !(automagic || other_language || first.is_some_and(|line| line.starts_with([' ', '\t'])))
}
