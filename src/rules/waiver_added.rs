use super::{Hit, Rule, Scope};

pub static RULE: Rule = Rule {
    id: "waiver-added",
    summary: "The change wrote a waiver that hides a finding, which the user should see.",
    blocks: "",
    warns: "A new `stopgate: allow(...)`, `gitleaks:allow` or `pragma: allowlist secret` comment hides a finding.",
    silent: "Waivers that hide nothing, and ones that were there before.",
    example: (
        "cart.py",
        " def count(cart):\n+    breakpoint()  # stopgate: allow(debugger) for the demo\n     return len(cart)",
    ),
    once: false,
    scope: Scope::Lines,
    // Only the review knows what a waiver hid, so it is the one that calls `hit`.
    check: |_, _| Vec::new(),
};

pub fn hit(line: usize, waived: &str) -> Hit {
    Hit::warn(
        line,
        format!("a new waiver hides a `{waived}` finding"),
        "keep it only if the user agrees",
    )
}
