name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --profile minimal
      - run: cargo +1.95 run --locked -- demo
      - name: Isolation, by Landlock on Ubuntu and by Seatbelt on macOS
        if: runner.os != 'Windows'
        run: cargo +1.95 test --locked --test it isolation
      - run: cargo +1.95 test --locked

  # pre-commit builds stopgate with the newest dependencies that Cargo.toml allows.
  unlocked:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --profile minimal
      - run: cargo +1.95 install --debug --path . --root installed
      - run: installed/bin/stopgate demo

  review:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: ./
