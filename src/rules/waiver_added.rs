use super::{Check, Example, Hit, Rule, Scope};

pub static RULE: Rule = Rule {
    id: "waiver-added",
    summary: "The change wrote a waiver that hides a finding, which the user should see.",
    blocks: "",
    warns: "A new `stopgate: allow(...)`, `gitleaks:allow` or `pragma: allowlist secret` comment hides a finding.",
    silent: "The waiver hides nothing, or was there before the change.",
    example: Example {
        path: "cart.py",
        diff: " def count(cart):\n+    breakpoint()  # stopgate: allow(debugger) for the demo\n     return len(cart)",
    },
    scope: Scope::Lines,
    skips: &[],
    traits: &[],
    check: Check::Waiver(check),
};

fn check(line: usize, waived: &str) -> Hit {
    let message = format!("a new waiver hides a `{waived}` finding");
    Hit::warn(line, message, "keep it only if the user agrees")
}
