#!/usr/bin/env bash
# Installs the committed stopgate by each route, outside the checkout, and tries it.
# It needs maturin, uv, pre-commit, prek, npm, mypy, and the clients of tests/turns.
set -euo pipefail
source=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Packaging is what is tried here, so every route makes a debug build, from the dependencies that the
# checkout has compiled. They go into another folder, to leave the checkout's binary alone.
cargo build -q --locked --manifest-path "$source/Cargo.toml"
export CARGO_TARGET_DIR=$source/target/packages CARGO_INCREMENTAL=0
rm -rf "$CARGO_TARGET_DIR"
mkdir -p "$CARGO_TARGET_DIR/debug"
cp -a "$source"/target/debug/{.fingerprint,build} "$CARGO_TARGET_DIR/debug"
cp -al "$source/target/debug/deps" "$CARGO_TARGET_DIR/debug"
export STOPGATE_STATE_DIR=$scratch/state GIT_CONFIG_GLOBAL=$scratch/gitconfig
printf '[user]\nname = Test\nemail = test@example.invalid\n' >"$GIT_CONFIG_GLOBAL"

# Runs the demo, and the Stop hook that `stopgate install` writes, with no Rust on the PATH.
try() {
    local project=$scratch/project-$1 run=(env -i "PATH=$2:/usr/bin:/bin" "HOME=$scratch/home-$1")
    git init -q "$project"
    cd "$project"
    "${run[@]}" stopgate demo >../demo
    grep -q '^BLOCK: ' ../demo
    grep -q '^ALLOW$' ../demo
    "${run[@]}" stopgate install >/dev/null
    echo 'breakpoint()' >a.py
    echo '{"type":"tool_use","name":"Write","input":{"file_path":"a.py","content":"breakpoint()\n"}}' >../turn.jsonl
    hook=$(python3 -c 'import json; print(json.load(open(".claude/settings.local.json"))["hooks"]["Stop"][0]["hooks"][0]["command"])')
    "${run[@]}" sh -c "$hook" <<<'{"hook_event_name":"Stop","session_id":"s","transcript_path":"../turn.jsonl"}' | grep -q 'BLOCK: a.py:1 '
    echo "ok   installed from $1"
}

# A history of its own, since the checkout's may be shallow.
git init -q "$scratch/clone"
git -C "$source" archive HEAD | tar -x -C "$scratch/clone"
cd "$scratch/clone"
git add -A
git commit -qm stopgate
# The files of a packed crate have a fixed date, so cargo would take an earlier build for current.
cargo clean -q -p stopgate
cargo package -q --locked --no-verify
tar -xzf "$CARGO_TARGET_DIR"/package/stopgate-*.crate -C "$scratch"
cargo install -q --debug --locked --root "$scratch/crate" --path "$scratch"/stopgate-*/
cargo install -q --debug --locked --root "$scratch/git" --git "file://$scratch/clone" stopgate
# The git route has shown that these files compile. With an old date they are not compiled again.
find . -exec touch -t 200001010000 {} +
maturin build -q --out "$scratch/wheels"
UV_TOOL_DIR=$scratch/uv UV_TOOL_BIN_DIR=$scratch/wheel/bin uv tool install -q --no-index "$scratch"/wheels/stopgate_cli-*.whl
for route in crate git wheel; do
    try "$route" "$scratch/$route/bin"
done

# The hook definition that builds stopgate itself. The managers find this cargo first, which lets them
# reuse the build above. pre-commit itself ignores Cargo.lock; the workflow's job `unlocked` tries that.
mkdir "$scratch/bin"
cat >"$scratch/bin/cargo" <<END
#!/bin/sh
if [ "\$1" = install ]; then
    find build.rs Cargo.toml src hooks -exec touch -t 200001010000 {} +
    case " \$* " in *" --locked "*) ;; *) set -- "\$@" --locked ;; esac
    set -- "\$@" --debug
fi
# prek sets these two, and either would make compiled dependencies look stale.
unset RUSTC
CARGO_HOME=${CARGO_HOME:-$HOME/.cargo} exec $(command -v cargo) "\$@"
END
# prek asks rustup where rustc is, and takes the cargo beside it.
printf '#!/bin/sh\necho %s\n' "$scratch/bin/rustc" >"$scratch/bin/rustup"
printf '#!/bin/sh\nexec %s "$@"\n' "$(rustup which rustc)" >"$scratch/bin/rustc"
chmod +x "$scratch"/bin/*
export PATH=$scratch/bin:$PATH
for manager in pre-commit prek; do
    export PRE_COMMIT_HOME=$scratch/cache-$manager PREK_HOME=$scratch/cache-$manager
    git init -q "$scratch/$manager"
    cd "$scratch/$manager"
    printf 'repos:\n- repo: %s\n  rev: %s\n  hooks:\n  - id: stopgate\n' "$scratch/clone" "$(git -C "$scratch/clone" rev-parse HEAD)" >.pre-commit-config.yaml
    "$manager" install >/dev/null
    git add -A
    git commit -qm config
    echo 'breakpoint()' >a.py
    git add -A
    if git commit -qm fault >../refusal 2>&1; then exit 1; fi
    grep -q 'BLOCK: a.py:1 ' ../refusal
    echo "ok   built by $manager"
done

mypy --strict "$source/packaging/pack.py" "$source/tests/packages/registry.py"
"$source/tests/packages/run.sh" "$scratch"/wheels/stopgate_cli-*.whl
