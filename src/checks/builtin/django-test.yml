roles: [test]
ecosystem: python
commands: [manage.py test, django test, django-admin test]
never: [--pdb]
extensions: [py]
configs: [manage.py]
usual: [run: python manage.py test]
selects: [--settings=, --tag=, --exclude-tag=, -k=]
drops: [--failfast, -v=, --verbosity=, --noinput, --no-input]
checks: --noinput
reports: --verbosity 2
format: unittest
nothing: NO TESTS RAN
rerun: "{dotted}"
sample:
  command: "python -m django test --settings settings --verbosity 2"
  exit: 1
  stdout: |2
    Found 1 test(s).
    Skipping setup of unused database(s): default.
    System check identified no issues (0 silenced).
  stderr: |2
    test_adds (test_cart.CartTest.test_adds) ... FAIL

    ======================================================================
    FAIL: test_adds (test_cart.CartTest.test_adds)
    ----------------------------------------------------------------------
    Traceback (most recent call last):
      File "/shop/test_cart.py", line 6, in test_adds
        self.assertEqual(1 + 1, 3)
    AssertionError: 2 != 3

    ----------------------------------------------------------------------
    Ran 1 test in 0.001s

    FAILED (failures=1)
  finds: ["CartTest::test_adds"]
