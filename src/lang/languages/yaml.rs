//! YAML. Parsers disagree at the edges of the format, so a file is broken only when two reject it.

use saphyr_parser::{Event, Parser, ScalarStyle};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::base::ascii::re;
use crate::base::path;
use crate::lang::description::Recognition;
use crate::lang::facts::{Definitions, Facts};
use crate::lang::regions::{self, HASH, Span};
use crate::lang::{Feature, Kind, Language, Source, breakage};

pub static YAML: Language = Language {
    name: "yaml",
    family: "yaml",
    includes: &[],
    kind: Kind::Data,
    features: &[Feature::HoldsCommands, Feature::StringsAreIndented],
    recognition: Recognition {
        aliases: "",
        extensions: "yml yaml",
        file_names: "",
        interpreters: "",
        content: None,
    },
    grammar: None,
    regions: |source| parsed_regions(source).unwrap_or_else(|| regions::by_marks(source, &[HASH])),
    exact_parser: Some(facts),
    breakage: Some(breakage::by_exact_parser),
    redefinitions: None,
    embedded: None,
    names: None,
    modules: None,
    tests: None,
    breakpoints: None,
    suppressions: &[],
};

/// An open collection: for a mapping, its keys and the one whose value is being read.
enum Open {
    Sequence,
    Mapping(Definitions, Option<String>),
}

fn facts(source: &Source) -> Facts {
    let mut facts = Facts::default();
    let mut open: Vec<Open> = Vec::new();
    for event in Parser::new_from_str(&source.text) {
        let (event, span) = match event {
            Ok(event) => event,
            Err(_) if libyaml_accepts(&source.text) => return Facts::default(),
            Err(error) => return Facts::broken(error.marker().line(), error.info()),
        };
        let name = match event {
            Event::SequenceStart(..) => {
                open.push(Open::Sequence);
                continue;
            }
            Event::MappingStart(..) => {
                let scope = match open.last() {
                    Some(Open::Mapping(_, Some(key))) => key.as_str(),
                    _ => "",
                };
                open.push(Open::Mapping(Definitions::new(scope), None));
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => open.pop().and(None),
            Event::Scalar(text, ..) => Some(text),
            Event::Alias(_) => None,
            _ => continue,
        };
        if let Some(Open::Mapping(keys, key)) = open.last_mut()
            && key.take().is_none()
        {
            let name = name.unwrap_or_default();
            if !matches!(&*name, "" | "<<") {
                facts
                    .duplicates
                    .extend(keys.define(&name, span.start.line()));
            }
            *key = Some(name.into_owned());
        }
    }
    // In a conda recipe, repeated keys with a `# [selector]` are alternatives.
    facts
        .duplicates
        .retain(|repeated| !source.line(repeated.line).contains("# ["));
    // Cirrus CI reads each repeated key.
    if path::name(&source.path) == ".cirrus.yml" {
        facts.duplicates.clear();
    }
    facts
}

fn libyaml_accepts(text: &str) -> bool {
    serde_yaml::Deserializer::from_str(text)
        .all(|document| IgnoredAny::deserialize(document).is_ok())
}

/// Quoted and block scalars are strings; a `#` outside any scalar opens a comment.
/// `None` when the file does not parse.
fn parsed_regions(source: &Source) -> Option<Vec<Span>> {
    let text = source.text.as_str();
    // The parser counts characters, and its positions only ever move forwards.
    let mut offsets = text
        .char_indices()
        .map(|(offset, _)| offset)
        .enumerate()
        .peekable();
    let mut offset_of = |index: usize| {
        while offsets.next_if(|&(at, _)| at < index).is_some() {}
        offsets.peek().map_or(text.len(), |&(_, offset)| offset)
    };
    let (mut spans, mut read) = (Vec::new(), 0);
    for event in Parser::new_from_str(text) {
        let (Event::Scalar(_, style, ..), span) = event.ok()? else {
            continue;
        };
        let start = offset_of(span.start.index());
        let mut end = offset_of(span.end.index());
        if matches!(style, ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted) {
            end = start + quoted_length(&text[start..end]);
        }
        spans.extend(comments(text, read..start));
        if style != ScalarStyle::Plain {
            spans.push(Span::string(start..end));
        }
        read = end;
    }
    spans.extend(comments(text, read..text.len()));
    Some(spans)
}

/// The length of the quoted scalar that starts `text`. The parser's own span also includes a
/// following comment.
fn quoted_length(text: &str) -> usize {
    let quoted = re!(r#"(?s)^(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')"#);
    quoted.first(text).map_or(text.len(), str::len)
}

fn comments(text: &str, between_scalars: std::ops::Range<usize>) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut start = between_scalars.start;
    for line in text[between_scalars].split_inclusive('\n') {
        let end = start + line.len();
        spans.extend(
            line.find('#')
                .map(|column| Span::comment(start + column..end)),
        );
        start = end;
    }
    spans
}
