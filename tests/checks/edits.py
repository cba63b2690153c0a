"""The faulty edits that several tests make. No built-in rule can see them: it takes the
project's tools."""

from typing import NamedTuple


class Fault(NamedTuple):
    edit: tuple[str, str, str]  # The file, the old text and the new.
    place: tuple[str, str]  # The file that the tool reports, and some text on that line.


TS_SIGNATURE = Fault(
    (
        "packages/core/src/money.ts",
        "(amount: number): string {\n  return amount.toFixed(2);",
        "(amount: number, digits: number): string {\n  return amount.toFixed(digits);",
    ),
    ("packages/app/src/banner.ts", "money(lowest)"),
)
PY_SIGNATURE = Fault(
    (
        "src/shop/money.py",
        '(price: Price) -> str:\n    return f"{price.cents / 100:.2f}"',
        '(price: Price, unit: str) -> str:\n    return f"{price.cents / 100:.2f} {unit}"',
    ),
    ("src/shop/web/banner.py", "money(lowest)"),
)
GO_SIGNATURE = Fault(
    (
        "core/money.go",
        "(price Price) string {\n\treturn fmt.Sprint(euros(price.Cents))",
        "(price Price, unit string) string {\n\treturn fmt.Sprint(euros(price.Cents), unit)",
    ),
    ("app/banner.go", "core.Money(lowest)"),
)
RUST_SIGNATURE = Fault(
    (
        "crates/core/src/money.rs",
        '(price: &Price) -> String {\n    format!("{} EUR"',
        '(price: &Price, unit: &str) -> String {\n    format!("{} {unit}"',
    ),
    ("crates/app/src/banner.rs", "money(lowest)"),
)

PY_LINT = Fault(
    (
        "src/shop/cart.py",
        "    return sum(prices)",
        "    count = len(prices)\n    return sum(prices)",
    ),
    ("src/shop/cart.py", "count = "),
)

# Each makes a green test red, and no other tool objects.
TS_WRONG_SHIPPING = ("packages/core/src/cart.ts", "weight * 2", "weight * 3")
PY_WRONG_TOTAL = ("src/shop/cart.py", "sum(prices)", "sum(prices[1:])")
RUST_WRONG_SHIPPING = ("crates/core/src/cart.rs", "weight * 2", "weight * 3")

# Each is harmless, and brings the old red test into play.
TS_HARMLESS = ("packages/core/src/cart.ts", "weight * 2", "2 * weight")
PY_HARMLESS = ("src/shop/cart.py", "sum(prices)", "sum(prices, 0)")
GO_HARMLESS = ("core/cart.go", "weight * 2", "2 * weight")
RUST_HARMLESS = ("crates/core/src/cart.rs", "weight * 2", "2 * weight")
