# shellcheck shell=bash
# A scenario's setup starts with this. It leaves no stopgate and no Rust on the PATH, and serves the
# packages that tests/packages.sh made as the only registry.
PACKED=$SOURCE/target/packed
rm "$ROOT/bin/stopgate"
if command -v stopgate cargo rustc; then exit 1; fi
ln -s "$PACKED"/tools/* "$ROOT/bin"
registry=$("$SOURCE/tests/packages/registry.py" "$PACKED" 2>"$ROOT/requests")
printf 'registry=%s\naudit=false\nfund=false\nupdate-notifier=false\n' "$registry" >~/.npmrc

# Commits the project with stopgate as a dev dependency, by npm or by pnpm.
add_dev_dependency() {
    echo '{"name": "shop", "private": true}' >package.json
    echo node_modules >>.gitignore
    "$1" add --save-dev stopgate
    git add -A
    git commit -qm "Add stopgate"
}

# After this, a hook that goes through Node fails.
break_launcher() {
    test -f "$1/bin/stopgate.js"
    printf '#!/usr/bin/env node\nprocess.exit(9);\n' >"$1/bin/stopgate.js"
}
