roles: [drift]
ecosystem: python
commands: [manage.py makemigrations, django makemigrations, django-admin makemigrations]
requires: [--check]
extensions: [py]
configs: [manage.py]
usual: [run: python manage.py makemigrations --check]
drops: [--dry-run, --noinput, --no-input, -v=, --verbosity=]
checks: --dry-run --noinput
# It opens the database, and SQLite then makes a file.
writes: true
format: django-migrations
unresolved: "ModuleNotFoundError: No module named '(\\w+)"
sample:
  command: "python manage.py makemigrations --check --dry-run --noinput"
  exit: 1
  stdout: |2
    Migrations for 'shop':
      shop/migrations/0002_order_old_order_priority.py
        + Add field old to order
        + Add field priority to order
  finds: ["shop/migrations/__init__.py:1"]
