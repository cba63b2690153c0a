roles: [test]
ecosystem: python
commands: [pytest, py.test]
never: [--lf, --last-failed, --collect-only, --co, --pdb, --looponfail, --benchmark-only, --codspeed]
extensions: [py]
configs: [pytest.ini, pytest.toml]
sections: [[pyproject.toml, "[tool.pytest"], [setup.cfg, "[tool:pytest"], [tox.ini, "[pytest"]]
packages: [pytest]
replaces: [django-test]
usual: [run: pytest]
selects: [-m=, -k=, -c=, --ignore=, --doctest*]
strict: [-W error]
drops: [-x, --exitfirst, --maxfail=, --snapshot-update, --junitxml=, --junit-xml=]
plugins: { pytest_cov: [--cov=, --cov-report=, --cov-config=, --cov-fail-under=, --cov*], xdist: [-n=, --numprocesses=, --dist=] }
reports: --maxfail=0 --continue-on-collection-errors --tb=short -o junit_family=xunit1 --junitxml="$STOPGATE_REPORT"
format: pytest
nothing: '(?m)^=* ?(?:no tests ran|\d+ deselected(?:, \d+ warnings?)?) in '
narrow: python-importers
suites: ""
rerun: "{suite} -k {title}"
needs_own_install: true
unresolved: "ModuleNotFoundError: No module named '(\\w+)"
sample:
  command: "pytest -q --tb=short -o junit_family=xunit1 --junitxml=report"
  exit: 1
  report: |2
    <?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="1" skipped="0" tests="1" time="0.074" timestamp="2026-12-30T00:07:12.931455+00:00" hostname="host"><testcase classname="test_cart" name="test_adds" file="test_cart.py" line="0" time="0.001"><failure message="assert (1 + 1) == 3">test_cart.py:2: in test_adds
        assert 1 + 1 == 3
    E   assert (1 + 1) == 3</failure></testcase></testsuite></testsuites>
  finds: ["test_adds"]
