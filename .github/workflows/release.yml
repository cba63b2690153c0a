name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          rust-toolchain: stable
          manylinux: "2_28"
          args: --release --out dist
      - name: Try the wheel, and pack its binary
        run: |
          python -m pip install --no-index --find-links dist stopgate-cli
          stopgate demo
          mkdir pack
          python -m zipfile -e dist/*.whl wheel
          cp wheel/*.data/scripts/stopgate* LICENSE README.md pack
          chmod +x pack/stopgate*
          stopgate man > pack/stopgate.1
          for shell in bash zsh fish; do stopgate completions "$shell" > "pack/stopgate.$shell"; done
          tar -czf "dist/stopgate-$TARGET.tar.gz" -C pack .
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  static:
    runs-on: ubuntu-24.04
    env:
      TARGET: x86_64-unknown-linux-musl
    steps:
      - uses: actions/checkout@v5
      - run: sudo apt-get update && sudo apt-get install -y musl-tools
      - run: rustup toolchain install stable --profile minimal --target "$TARGET"
      - name: Build, try and pack the binary
        run: |
          cargo +stable build --release --locked --target "$TARGET"
          mkdir pack dist
          cp "target/$TARGET/release/stopgate" LICENSE README.md pack
          pack/stopgate demo
          tar -czf "dist/stopgate-$TARGET.tar.gz" -C pack .
      - uses: actions/upload-artifact@v4
        with:
          name: static
          path: dist

  npm:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          pattern: "*-*-*"
          path: built
          merge-multiple: true
      - name: Pack the binaries for npm, and lock the plugin to them
        run: |
          for archive in built/*.tar.gz; do
            mkdir "${archive%.tar.gz}"
            tar -xzf "$archive" -C "${archive%.tar.gz}"
          done
          packaging/pack.py dist \
            linux-x64=built/stopgate-x86_64-unknown-linux-gnu/stopgate \
            linux-arm64=built/stopgate-aarch64-unknown-linux-gnu/stopgate \
            darwin-x64=built/stopgate-x86_64-apple-darwin/stopgate \
            darwin-arm64=built/stopgate-aarch64-apple-darwin/stopgate \
            win32-x64=built/stopgate-x86_64-pc-windows-msvc/stopgate.exe
          tar -czf dist/stopgate-plugin.tar.gz -C dist/marketplace .
          rm -r dist/marketplace
      - name: Try the packages
        run: |
          npm install --prefix trial --offline ./dist/stopgate-[0-9]*.tgz ./dist/stopgate-linux-x64-*.tgz
          trial/node_modules/.bin/stopgate demo
          trial/node_modules/.bin/stopgate-native --version
      - uses: actions/upload-artifact@v4
        with:
          name: npm
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: [build, static, npm]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes dist/*
