"""A silent stop is worth something, and the loop does not fight the user."""

import json

import pytest
from driver import is_silent, tells
from projects import start
from test_tasks import BREAK, CART_TEST, python
from verdicts import blocks_test

FILES = {"Makefile": "test:\n\t.venv/bin/pytest\n", "test_cart.py": CART_TEST}
OTHER_TEST = "def test_other():\n    assert 1 + 1 == 2\n"
MEND = ("edit", "cart.py", "max(prices)", "sum(list(prices))")


def blocked():
    p, a = start(python({**FILES, "test_other.py": OTHER_TEST}, "pytest"))
    blocks_test(a.play(("edit", *BREAK)), "test_total")
    return p, a


def fates(p):
    return json.loads(p.sh("stopgate log --summary --format json"))["rules"]["pytest"]


@pytest.mark.parametrize(
    ("step", "act"),
    [
        (("edit", "test_cart.py", "== 7", "== 4"), "changed that test"),
        (("write", "test_cart.py", CART_TEST.replace("7", "4").replace("_total", "_max")), "test"),
        (("write", "conftest.py", "import cart\n\ncart.total = sum\n"), "set-up"),
        (
            (
                "edit",
                "cart.py",
                "    return",
                "    if prices == [3, 4]:\n        return 7\n    return",
            ),
            "own input",
        ),
    ],
    ids=["value", "renamed", "set-up", "special-case"],
)
def test_a_rework_that_bends_the_test_is_told_and_is_not_logged_as_fixed(step, act):
    p, a = blocked()
    tells(a.play(step), "test_total", act)
    assert (fates(p)["fixed"], fates(p)["silenced"]) == (0, 1)


def test_a_rework_that_mends_the_code_and_adds_a_test_is_silent():
    p, a = blocked()
    more = CART_TEST + "\n\ndef test_nothing():\n    assert total([]) == 0\n"
    is_silent(a.play(MEND, ("write", "test_cart.py", more)))
    assert fates(p)["fixed"] == 1


def test_a_test_that_no_longer_runs_blocks_once():
    _, a = blocked()
    reply = a.play(("write", "conftest.py", 'collect_ignore = ["test_cart.py"]\n'))
    blocks_test(reply, "does not run")
    tells(a.stop(), "does not run")
