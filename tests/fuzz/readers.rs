//! One libFuzzer target for all the readers. `READER` chooses among them.

#![no_main]

use std::sync::LazyLock;

use stopgate::fuzz;

static READER: LazyLock<fn(&[u8])> = LazyLock::new(|| match std::env::var("READER").as_deref() {
    Ok("transcript") => fuzz::transcript,
    Ok("shell") => fuzz::shell,
    Ok("undoing") => fuzz::undoing,
    Ok("diagnostics") => fuzz::diagnostics,
    _ => panic!("set READER to transcript, shell, undoing or diagnostics"),
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| READER(bytes));
