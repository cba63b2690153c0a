//! What linters and compilers print: lines of text, SARIF, ESLint's JSON and cargo's.

use serde_json::Value;

use crate::base::ascii::re;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Diagnostic {
    /// As the tool gives it.
    pub path: String,
    pub line: usize,
    pub message: String,
}

fn diagnostic(path: &Value, line: &Value, code: &Value, message: &Value) -> Option<Diagnostic> {
    let text = message.as_str()?.lines().next()?;
    let message = code
        .as_str()
        .map_or(text.to_owned(), |code| format!("{code}: {text}"));
    Some(Diagnostic {
        path: path.as_str()?.to_owned(),
        line: line.as_u64()?.try_into().ok()?,
        message,
    })
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// The diagnostics in one stream of a tool's output, whatever their format.
pub fn read(output: &str) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    let mut rest = output.trim_start_matches('\u{feff}');
    // The heading of a diagnostic whose place follows on the next line, as rustc and Ruff write them.
    let mut heading = "";
    while !rest.is_empty() {
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
        if rest.starts_with(['{', '['])
            && let Some(Ok(value)) = values.next()
        {
            found.extend(sarif(&value).chain(eslint(&value)).chain(cargo(&value)));
            rest = &rest[values.byte_offset()..];
            continue;
        }
        let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
        found.extend(text_line(line.trim_end(), heading));
        (heading, rest) = (line.trim(), after);
    }
    found.sort();
    found.dedup();
    found
}

fn text_line(text: &str, heading: &str) -> Option<Diagnostic> {
    let below = || {
        re!(r"^ *--> (.+?):(\d+):\d+$")
            .groups(text)
            .map(|[path, line]| [path, line, heading])
    };
    let tsc = || re!(r"^(\S.*?)\((\d+),\d+(?:,\d+,\d+)?\): ((?:error|warning) .+)$").groups(text);
    let plain = || re!(r"^(\S.*?):(\d+)(?::\d+)?(?:: ?| - )(.*[^\d\s:].*)$").groups(text);
    let [path, line, message] = Some(text)
        .filter(|it| it.len() < 4000 && it.contains(':'))
        .and_then(|_| below().or_else(tsc).or_else(plain))?;
    let is_remark = re!(r"(?i)^(?:note|info|help|hint)\b:?").is_match(message);
    (!is_remark).then_some(Diagnostic {
        path: path.to_owned(),
        line: line.parse().ok()?,
        message: message.trim().to_owned(),
    })
}

fn sarif(log: &Value) -> impl Iterator<Item = Diagnostic> {
    let results = items(&log["runs"]).flat_map(|run| items(&run["results"]));
    let faults = results.filter(|it| {
        !matches!(it["level"].as_str(), Some("note" | "none"))
            && items(&it["suppressions"]).next().is_none()
    });
    faults.filter_map(|result| {
        let place = &result["locations"][0]["physicalLocation"];
        let found = diagnostic(
            &place["artifactLocation"]["uri"],
            &place["region"]["startLine"],
            &result["ruleId"],
            &result["message"]["text"],
        )?;
        let path = percent_encoding::percent_decode_str(found.path.trim_start_matches("file://"))
            .decode_utf8_lossy()
            .into_owned();
        Some(Diagnostic { path, ..found })
    })
}

fn eslint(files: &Value) -> impl Iterator<Item = Diagnostic> {
    items(files).flat_map(|file| {
        items(&file["messages"]).filter_map(|it| {
            diagnostic(
                &file["filePath"],
                &it["line"],
                &it["ruleId"],
                &it["message"],
            )
        })
    })
}

fn cargo(row: &Value) -> Option<Diagnostic> {
    let message = if row["reason"] == "compiler-message" {
        &row["message"]
    } else {
        row
    };
    let span = items(&message["spans"]).find(|span| span["is_primary"] == true)?;
    // A fault inside a macro is its caller's.
    let span = std::iter::successors(Some(span), |it| {
        Some(&it["expansion"]["span"]).filter(|it| it.is_object())
    })
    .last()?;
    let is_fault = matches!(message["level"].as_str(), Some("error" | "warning"));
    diagnostic(
        &span["file_name"],
        &span["line_start"],
        &message["code"]["code"],
        &message["message"],
    )
    .filter(|_| is_fault)
}
