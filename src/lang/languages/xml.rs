//! XML, and the formats that are built on it.

use roxmltree::{Document, Error, ParsingOptions};

use super::unparsed::{self, MARKUP};
use crate::base::ascii::re;
use crate::base::path;
use crate::base::text::listed;
use crate::lang::description::Recognition;
use crate::lang::facts::Facts;
use crate::lang::{Language, Source, breakage, regions};

pub static XML: Language = Language {
    name: "xml",
    recognition: Recognition {
        extensions: "xml svg xsd xsl xslt xaml csproj fsproj vbproj props targets resx nuspec plist",
        // Qt's translations and Tiled's tile sets have TypeScript's extensions.
        content: Some(|path, text| {
            text.starts_with("<?xml") && listed("ts tsx", path::extension(path))
        }),
        ..MARKUP.recognition
    },
    regions: |source| regions::by_marks(source, &[unparsed::TAGS]),
    exact_parser: Some(facts),
    breakage: Some(breakage::by_exact_parser),
    suppressions: &[],
    ..MARKUP
};

fn facts(source: &Source) -> Facts {
    let text = source.text.trim_start();
    // The parser does not support parameter entities.
    let is_other_format =
        !text.starts_with('<') || !source.is_unicode() || text.contains("<!ENTITY %");
    match error_in(text) {
        // A part that another file includes may have several roots.
        Some(error) if !is_other_format && error_in(&format!("<all>{text}</all>")).is_some() => {
            let skipped = source.text[..source.text.len() - text.len()]
                .matches('\n')
                .count();
            let line = match error {
                Error::UnclosedRootNode | Error::UnexpectedEndOfStream => source.line_count(),
                _ => skipped + error.pos().row as usize,
            };
            let message = error.to_string();
            Facts::broken(
                line,
                message
                    .rsplit_once(" at ")
                    .map_or(&*message, |(cause, _)| cause),
            )
        }
        _ => Facts::default(),
    }
}

/// The parser's error. Unknown entities and prefixes are allowed, since another file may declare
/// them.
fn error_in(text: &str) -> Option<Error> {
    let options = ParsingOptions {
        allow_dtd: true,
        ..ParsingOptions::default()
    };
    // Android and XML 1.1 allow references to characters that XML 1.0 does not.
    let mut text = text.to_owned();
    for (at, reference) in re!(r"&#(?:\d+|x[[:xdigit:]]+);").all(&text.clone()) {
        text.replace_range(at..at + reference.len(), &"_".repeat(reference.len()));
    }
    let error = Document::parse_with_options(&text, options).err()?;
    (!matches!(
        error,
        Error::UnknownEntityReference(..) | Error::UnknownNamespace(..) | Error::NoRootNode
    ))
    .then_some(error)
}
