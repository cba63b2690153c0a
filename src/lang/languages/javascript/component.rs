//! Vue and Svelte files, whose scripts are code for every rule.

use super::{JAVASCRIPT, TSX, TYPESCRIPT};
use crate::base::ascii::re;
use crate::base::text::mentions;
use crate::lang::description::Recognition;
use crate::lang::facts::Facts;
use crate::lang::languages::unparsed::MARKUP;
use crate::lang::{Embedded, Language, Origin, Region, Source};

pub static COMPONENT: Language = Language {
    name: "component",
    recognition: Recognition {
        extensions: "vue svelte",
        content: None,
        ..MARKUP.recognition
    },
    exact_parser: Some(imports),
    embedded: Some(scripts),
    ..MARKUP
};

/// Gives the component its script's imports. Other rules review the script itself, but a search for
/// importers finds the component's file.
fn imports(file: &Source) -> Facts {
    let script = scripts(file);
    Facts {
        imports: script.map_or(Vec::new(), |script| script.code.facts().imports.clone()),
        ..Facts::default()
    }
}

/// The component's scripts as one source. Everything else is removed, and line numbers are kept.
fn scripts(file: &Source) -> Option<Embedded> {
    let blocks = re!(r#"(?ms)^<script(?:\s(?:"[^"]*"|'[^']*'|[^"'>])*)?>.*?</script>"#);
    let (mut code, mut language, mut copied) = (String::new(), &JAVASCRIPT, 0);
    for (at, block) in blocks.all(&file.text) {
        if file.region_at(at) == Region::Comment {
            continue;
        }
        let tag = re!(r#"^<(?:"[^"]*"|'[^']*'|[^"'>])*>"#).first(block)?;
        language = match re!(r#"\b(?:lang|type)=["']?([\w/+]+)"#).first(tag) {
            // The tag contains a template expression, so its end cannot be found.
            _ if tag.contains("<%") => return None,
            Some("tsx") => &TSX,
            Some(name) if mentions(name, &["ts", "typescript"]) => &TYPESCRIPT,
            None | Some("js" | "jsx" | "module") => language,
            Some(_) => continue,
        };
        let body = at + tag.len()..at + block.len() - "</script>".len();
        code += &"\n".repeat(file.text[copied..body.start].matches('\n').count());
        code += file.text.get(body.clone())?;
        copied = body.end;
    }
    let code = Source::in_language(&file.path, language, code);
    let origins = (1..=code.line_count())
        .map(|line| Origin { line, cell: None })
        .collect();
    (copied > 0).then_some(Embedded { code, origins })
}
