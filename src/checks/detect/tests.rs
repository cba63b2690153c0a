//! What is found in each place that holds commands. A row gives a project's files, and then each
//! command that runs and each entry that is not covered.

use super::Detection;
use crate::change::ChangeSet;
use crate::checks::tasks::{ProjectFiles, ROOT};
use crate::config::Config;
use crate::tree::Tree;

const WORKFLOW: &str = ".github/workflows/ci.yml";

fn detect(files: &[(&str, &str)]) -> Detection {
    let texts = Vec::from_iter(files.iter().map(|&(path, text)| [path, "", text]));
    let paths = Vec::from_iter(files.iter().map(|&(path, _)| path));
    let (change, tree) = (ChangeSet::of_texts(&texts), Tree::of_paths(&paths));
    let files = ProjectFiles {
        root: &change.root,
        tree: &tree,
        contents: &change.after,
    };
    Detection::of(&files, &Config::default())
}

#[track_caller]
fn assert_finds(files: &[(&str, &str)], expected: &[&str]) {
    let detection = detect(files);
    let commands = detection
        .commands
        .iter()
        .map(|found| format!("{}: {}", found.id, found.describe()));
    let uncovered = detection
        .uncovered
        .iter()
        .map(|entry| format!("not {} at {}", entry.subject, entry.origin));
    assert_eq!(Vec::from_iter(commands.chain(uncovered)), expected);
}

fn scripts(entries: &[(&str, &str)]) -> String {
    let scripts = serde_json::Map::from_iter(
        entries
            .iter()
            .map(|&(name, text)| (name.to_owned(), text.into())),
    );
    format!("{:#}", serde_json::json!({"scripts": scripts}))
}

fn workflow(steps: &str) -> String {
    format!("on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n{steps}")
}

#[test]
fn a_command_keeps_its_variables_wrappers_options_and_earlier_steps() {
    for (script, expected) in [
        (
            "TZ=UTC dotenv -e .env.test -- jest --config a.json",
            "jest: TZ=UTC dotenv -e .env.test -- jest --config a.json",
        ),
        (
            "node --experimental-vm-modules node_modules/jest/bin/jest.js",
            "jest: node --experimental-vm-modules node_modules/jest/bin/jest.js",
        ),
        (
            "svelte-kit sync && svelte-check",
            "svelte-check: svelte-kit sync && svelte-check",
        ),
        (
            "npm ci && echo start && vitest run | tee log",
            "vitest: vitest --run",
        ),
        (
            "export A=b; cd web && eslint . --fix",
            "eslint: export A=b && cd web && eslint .",
        ),
        (
            "prettier --write 'web/**/*.ts'",
            "prettier: prettier 'web/**/*.ts' --check",
        ),
        ("ava web", "task-test: ava web"),
    ] {
        assert_finds(
            &[
                ("package.json", &scripts(&[("test", script)])),
                ("web/a.ts", ""),
            ],
            &[expected],
        );
    }
}

#[test]
fn a_task_passes_its_variables_and_arguments_to_those_that_it_calls() {
    let manifest = scripts(&[
        ("test", "TZ=UTC npm run inner -- --globals"),
        ("preinner", "node gen.js"),
        ("inner", "vitest"),
    ]);
    assert_finds(
        &[("package.json", &manifest)],
        &["vitest: export TZ=UTC && node gen.js && vitest --globals --run"],
    );
}

#[test]
fn a_workspaces_task_leads_to_those_of_its_packages() {
    let own = scripts(&[("verify:types", "tsc -p ."), ("build", "tsup")]);
    for call in [
        "pnpm -r verify:types",
        "turbo run verify:types",
        "npm run verify:types --workspaces",
        "yarn workspace a verify:types",
    ] {
        let root = scripts(&[("typecheck", &format!("pnpm -r build && CI=1 {call}"))]);
        assert_finds(
            &[("package.json", &root), ("a/package.json", &own)],
            &["tsc: export CI=1 && cd a && tsc -p ."],
        );
    }
}

#[test]
fn what_watches_serves_or_may_fail_never_runs() {
    let manifest = scripts(&[
        ("test", "jest --watch"),
        ("test:watch", "vitest"),
        ("test:e2e", "playwright test"),
        ("lint", "eslint . || true"),
        ("deploy", "tsc && wrangler deploy"),
    ]);
    assert_finds(
        &[("package.json", &manifest)],
        &[
            "not jest --watch at package.json:3",
            "not test:e2e at package.json:5",
        ],
    );
}

#[test]
fn a_tool_that_the_project_lets_fail_does_not_come_back_by_its_config() {
    assert_finds(
        &[
            ("package.json", &scripts(&[("lint", "eslint . || true")])),
            ("eslint.config.js", ""),
        ],
        &[],
    );
    let ci = workflow("      - run: mypy .\n        continue-on-error: true\n");
    assert_finds(&[(WORKFLOW, &ci), ("mypy.ini", "")], &[]);
}

#[test]
fn a_wrapper_is_not_carried_into_another_folder() {
    let root = scripts(&[("test", "dotenv -e .env.test -- turbo run unit:all")]);
    let files = [
        ("package.json", &*root),
        ("a/package.json", &*scripts(&[("unit:all", "vitest")])),
    ];
    assert_finds(
        &files,
        &["task-test: dotenv -e .env.test -- turbo run unit:all"],
    );
}

#[test]
fn a_task_that_starts_something_or_puts_something_back_runs_whole() {
    for recipe in [
        "cp .env saved\n\tcp test.env .env\n\tpytest\n\tmv saved .env",
        "mv a.db b.db; trap 'mv b.db a.db' EXIT; pytest",
        "python -m http.server & pytest",
    ] {
        assert_finds(
            &[
                ("Makefile", &format!("test:\n\t{recipe}\n")),
                ("pytest.ini", ""),
            ],
            &["task-test: make test"],
        );
    }
    let makefile = "test:\n\t$(MAKE) run-tests DB=test.db\nrun-tests:\n\tpytest\n";
    assert_finds(
        &[("Makefile", makefile)],
        &["task-test: make run-tests DB=test.db"],
    );
}

#[test]
fn what_guards_the_tests_or_writes_their_settings_is_kept() {
    for (line, kept) in [
        (r#": "${DB:=test.db}""#, r#": "${DB:=test.db}""#),
        (
            "test \"$DB\" = test.db || exit 1",
            "test \"$DB\" = test.db || exit 1",
        ),
        (
            "if [ -z \"$DB\" ]; then exit 1; fi",
            "if [ -z \"$DB\" ]; then\n    exit 1\nfi",
        ),
        ("echo A=1 > .env.test", "echo A=1 > .env.test"),
    ] {
        let script = format!("{line}\npytest\n");
        assert_finds(
            &[("Makefile", "test:\n\tsh t.sh\n"), ("t.sh", &script)],
            &[&format!("pytest: {kept} && pytest")],
        );
    }
    let ci = workflow(
        "      - run: echo A=b >> $GITHUB_ENV\n      - run: pytest\n      - {run: mypy ., if: false}\n",
    );
    assert_finds(&[(WORKFLOW, &ci)], &["pytest: export A=b && pytest"]);
}

#[test]
fn no_command_of_a_checking_task_is_lost() {
    let manifest = scripts(&[
        ("test", "TZ=A jest && TZ=B jest && mix test a && mix test b"),
        ("posttest", "tsd"),
    ]);
    assert_finds(
        &[("package.json", &manifest)],
        &[
            "jest: TZ=A jest",
            "jest: TZ=B jest",
            "task-posttest: tsd",
            "task-test: mix test a",
            "task-test: mix test b",
        ],
    );
    let ci = workflow(
        "      - run: pytest ${{ matrix.suite }}\n    strategy:\n      matrix: {suite: [a, b]}\n",
    );
    assert_finds(
        &[(WORKFLOW, &ci)],
        &["pytest: pytest a", "pytest: pytest b"],
    );
    let files = [
        ("Makefile", "lint:\n\tshellcheck a.sh\n"),
        ("ruff.toml", ""),
    ];
    assert_finds(
        &files,
        &["ruff: ruff check . --no-fix", "shellcheck: shellcheck a.sh"],
    );
}

#[test]
fn the_everyday_task_selects_and_the_strictest_decides_what_fails() {
    let makefile = "test:\n\tpytest -m 'not live'\nlint:\n\tcargo clippy\n";
    let ci = workflow("      - run: pytest\n      - run: cargo clippy -- -D warnings\n");
    assert_finds(
        &[("Makefile", makefile), (WORKFLOW, &ci)],
        &[
            "clippy: cargo clippy -- -D warnings",
            "pytest: pytest -m 'not live'",
            "not pytest at .github/workflows/ci.yml:6",
        ],
    );
}

#[test]
fn make_gives_its_variables_and_what_a_target_needs() {
    let makefile = "PKGS = $(shell go list ./...)\nexport DB := :memory:\n\ngen:\n\tgo generate ./...\n\n\
        test: gen\n\t@go test -tags a \\\n\t  $(PKGS)\n\t-go vet ./...\nlint:\n\ttest -z \"$$(gofmt -l .)\"\n";
    assert_finds(
        &[("Makefile", makefile)],
        &[
            "go-test: export DB=\":memory:\" && go generate ./... && go test -tags a $(go list ./...)",
            "gofmt: export DB=\":memory:\" && gofmt -l .",
        ],
    );
}

#[test]
fn a_task_that_cannot_be_taken_apart_runs_whole() {
    for (file, text, command) in [
        (
            "Makefile",
            "test:\n\tpytest $(wildcard tests/*)\n",
            "make test",
        ),
        (
            "Makefile",
            "ifdef CI\nA = -v\nendif\ntest:\n\tpytest $(A)\n",
            "make test",
        ),
        (
            "justfile",
            "set dotenv-load\ntest:\n  pytest\n",
            "just test",
        ),
        (
            "Taskfile.yml",
            "tasks:\n  test:\n    cmds: ['pytest {{.A | upper}}']\n",
            "task test",
        ),
    ] {
        assert_finds(
            &[(file, text), ("pytest.ini", "")],
            &[&format!("task-test: {command}")],
        );
    }
}

#[test]
fn each_runner_has_a_reader() {
    for (file, text) in [
        (
            "justfile",
            "m := 'a'\nexport B := 'c'\ntest *args:\n  @pytest -m {{m}} {{args}}\n",
        ),
        (
            "mise.toml",
            "[tasks.test]\nenv = { B = 'c' }\nrun = 'pytest -m a'\n",
        ),
        (
            "Taskfile.yml",
            "vars: {M: a}\ntasks:\n  test:\n    env: {B: c}\n    cmds: ['pytest -m {{.M}} {{.CLI_ARGS}}']\n",
        ),
        (
            "tox.toml",
            "[env_run_base]\nset_env = { B = 'c' }\ncommands = [['pytest', '-m', 'a']]\n",
        ),
        (
            "pyproject.toml",
            "[tool.poe.tasks]\ntest = { cmd = 'pytest -m a', env = { B = 'c' } }\n",
        ),
        (
            ".gitlab-ci.yml",
            "test:\n  variables: {B: c}\n  script: [pip install ., pytest -m a]\n",
        ),
        (
            WORKFLOW,
            &workflow("      - run: pytest -m a\n        env: {B: c, TOKEN: '${{ secrets.T }}'}\n"),
        ),
    ] {
        for text in [
            text.to_owned(),
            format!("\u{feff}{}", text.replace('\n', "\r\n")),
        ] {
            assert_finds(&[(file, &text)], &["pytest: export B=c && pytest -m a"]);
        }
    }
    let tox = "[testenv]\nsetenv =\n    B = c\ncommands =\n    pytest {posargs:-m a}\n";
    assert_finds(
        &[("tox.ini", tox)],
        &["pytest: export B=\"c\" && pytest -m a"],
    );
    let nox = "import nox\n\n@nox.session\ndef tests(session):\n    session.run(\"pytest\", \"-m\", \"a\", *session.posargs)\n";
    assert_finds(&[("noxfile.py", nox)], &["pytest: pytest -m a"]);
}

#[test]
fn a_script_is_followed_unless_it_needs_its_own_shell() {
    let task = ("Makefile", "test:\n\tscripts/test.sh -q\n");
    let plain =
        "#!/bin/sh\nset -e\ncd \"$(dirname \"$0\")/..\"\nexport A=b\npython -m pytest \"$@\"\n";
    assert_finds(
        &[task, ("scripts/test.sh", plain)],
        &["pytest: export A=b && python -m pytest -q"],
    );
    assert_finds(
        &[task, ("scripts/test.sh", "#!/bin/sh\npytest \"$1\"\n")],
        &["task-test: scripts/test.sh -q"],
    );
}

#[test]
fn a_hook_keeps_its_arguments_and_its_choice_of_files() {
    let config = "exclude: ^old/\nrepos:\n  - repo: ../hooks\n    hooks:\n      - id: black\n        args: [-S]\n      - id: doc8\n";
    let files = [(".pre-commit-config.yaml", config)];
    assert_finds(
        &files,
        &[
            "black: black -S --check FILES",
            "not doc8 at .pre-commit-config.yaml:7",
        ],
    );
    let filter = detect(&files).commands[0].files.clone().unwrap();
    assert_eq!(
        filter
            .select(["a.py", "old/a.py", "a.js"].into_iter())
            .unwrap(),
        ["a.py"]
    );
    for (file, text) in [
        (
            "lefthook.yml",
            "pre-commit:\n  commands:\n    style:\n      glob: '*.{js,ts}'\n      run: prettier -w {staged_files}\n",
        ),
        (
            ".lintstagedrc.js",
            "export default {\n  '*.@(js|ts)': ['prettier --write'],\n};\n",
        ),
    ] {
        assert_finds(&[(file, text)], &["prettier: prettier --check FILES"]);
        let filter = detect(&[(file, text)]).commands[0].files.clone().unwrap();
        assert_eq!(
            filter.select(["a/b.ts", "a.md"].into_iter()).unwrap(),
            ["a/b.ts"]
        );
    }
}

#[test]
fn a_config_stands_for_a_tool_only_where_no_command_does_its_work() {
    let python = "dev = ['black', 'pytest']\n[tool.ruff.format]\n[tool.mypy]\nfiles = ['a']\n";
    assert_finds(
        &[("pyproject.toml", python)],
        &[
            "mypy: mypy",
            "pytest: pytest",
            "ruff: ruff check . --no-fix",
            "ruff-format: ruff format . --check",
        ],
    );
    assert_finds(
        &[("biome.json", "{}"), (".prettierrc", "")],
        &["biome: biome lint .", "prettier: prettier . --check"],
    );
    let ci = workflow("      - run: cargo test --all-features\n");
    assert_finds(
        &[("Cargo.toml", ""), (WORKFLOW, &ci)],
        &["cargo-test: cargo test --all-features"],
    );
    assert_finds(
        &[
            ("tests/fixtures/ruff.toml", ""),
            ("setup.cfg", "# mypy\nprofile = black\n"),
        ],
        &[],
    );
}

#[test]
fn a_mistake_is_named_with_its_line_and_switches_no_other_check_off() {
    for (file, text, entry) in [
        (
            "package.json",
            "{\n  \"scripts\": {,}\n}",
            "not package.json at package.json:2",
        ),
        (
            "Makefile",
            "test:\n    pytest\n",
            "not Makefile at Makefile:2",
        ),
        (
            "Makefile",
            "a = 1\ntest: unit\nunit: test\n",
            "not test at Makefile:2",
        ),
        (
            "Makefile",
            "test:\n\tpytest 'a\n",
            "not pytest 'a at Makefile:2",
        ),
        (
            WORKFLOW,
            "on: push\njobs: [\n",
            "not ci.yml at .github/workflows/ci.yml:3",
        ),
        (
            WORKFLOW,
            &workflow("      - run: pytest ${{ inputs.a }}\n"),
            "not pytest ${{ inputs.a }} at .github/workflows/ci.yml:6",
        ),
    ] {
        let detection = detect(&[(file, text), ("pytest.ini", "")]);
        let first = &detection.uncovered[0];
        assert_eq!(format!("not {} at {}", first.subject, first.origin), entry);
        assert_eq!(detection.commands[0].describe(), "pytest", "{text}");
    }
}

#[test]
fn a_tsconfig_beside_a_ci_counts_only_if_typescript_is_a_dependency() {
    let ci = workflow("      - run: npx eslint .\n");
    for (manifest, runs_tsc) in [
        ("{}", false),
        (r#"{"devDependencies": {"typescript": "5"}}"#, true),
    ] {
        let detection = detect(&[
            (WORKFLOW, &ci),
            ("package.json", manifest),
            ("tsconfig.json", "{}"),
        ]);
        let has_tsc = detection.commands.iter().any(|found| found.id == "tsc");
        assert_eq!(has_tsc, runs_tsc, "{manifest}");
    }
}

#[test]
fn a_step_of_the_ci_that_is_not_recognised_is_named_unless_it_only_prepares() {
    let steps = "      - uses: actions/checkout@v4\n      - run: npm ci\n      - run: sherif\n      - uses: some/scanner@v1\n";
    assert_finds(
        &[(WORKFLOW, &workflow(steps))],
        &[
            "not sherif at .github/workflows/ci.yml:8",
            "not some/scanner@v1 at .github/workflows/ci.yml:9",
        ],
    );
}

#[test]
fn a_recipe_that_passes_its_command_to_a_watcher_never_runs() {
    let recipes =
        "watch +args='check':\n  cargo watch -x '{{ args }}'\n\ntest: (watch 'test --all')\n";
    assert_finds(&[("justfile", recipes)], &["not just test at justfile:4"]);
}

#[test]
fn a_command_of_tox_runs_in_the_environments_that_its_factors_name() {
    let tox = "[testenv]\ncommands =\n    tests: pytest -m a\n    py27: flake8\n\n\
        [testenv:typing-{mypy,ty}]\ncommands =\n    mypy: mypy src\n    !mypy: ty check\n";
    assert_finds(
        &[("tox.ini", tox)],
        &["mypy: mypy src", "pytest: pytest -m a", "ty: ty check"],
    );
}

#[test]
fn a_build_tool_counts_by_its_goals_and_never_installs_or_publishes() {
    for (step, expected) in [
        (
            "./mvnw -B clean install",
            "maven: ./mvnw -B clean verify --offline",
        ),
        (
            "mvn spotless:apply",
            "spotless: mvn spotless:check --offline",
        ),
        (
            "./gradlew spotlessCheck :app:test --scan",
            "gradle: ./gradlew spotlessCheck :app:test --offline",
        ),
        (
            "./gradlew test publish",
            "not ./gradlew test publish at .github/workflows/ci.yml:6",
        ),
        ("bundle exec rake", "rake: bundle exec rake"),
        (
            "bin/rails db:test:prepare test test:system",
            "rails-test: bin/rails db:test:prepare test",
        ),
        (
            "dotnet restore && dotnet test --no-build",
            "dotnet-test: dotnet test",
        ),
        (
            "cmake -B out && cmake --build out && ctest --test-dir out",
            "ctest: cmake -B out && cmake --build out && ctest --test-dir out --output-on-failure",
        ),
        (
            "terraform init && terraform validate",
            "terraform-validate: terraform validate",
        ),
    ] {
        let steps = format!("      - run: {step}\n");
        assert_finds(&[(WORKFLOW, &workflow(&steps))], &[expected]);
    }
}

#[test]
fn a_wrapper_script_is_no_check_by_what_its_text_names() {
    let steps = "      - run: ./gradlew publish\n      - run: ./release.sh deploy\n";
    let script = "#!/bin/sh\ncase $1 in test) gradle test; pytest;; esac\n";
    let files = [
        (WORKFLOW, &*workflow(steps)),
        ("gradlew", script),
        ("release.sh", script),
    ];
    assert!(detect(&files).commands.is_empty());
}

#[test]
fn ctest_never_runs_without_its_build() {
    assert_finds(
        &[
            ("Makefile", "test:\n\tctest --test-dir out\n"),
            ("CMakeLists.txt", "project(shop)\nenable_testing()\n"),
            ("sample/CMakeLists.txt", "project(sample)\n"),
        ],
        &[
            "ctest: cmake -S . -B build && cmake --build build && ctest --test-dir build --output-on-failure",
            "not ctest --test-dir out at Makefile:2",
        ],
    );
}

#[test]
fn composers_scripts_are_followed() {
    let manifest = r#"{"scripts": {
        "test": ["Composer\\Config::disableProcessTimeout", "@putenv TZ=UTC", "@unit"],
        "unit": "@php vendor/bin/phpunit --stop-on-failure"
    }}"#;
    assert_finds(
        &[("composer.json", manifest)],
        &["phpunit: export TZ=UTC && php vendor/bin/phpunit"],
    );
}

#[test]
fn only_the_outermost_build_runs_and_each_test_project_does() {
    assert_finds(
        &[
            ("api/pom.xml", ""),
            ("api/mvnw", ""),
            ("api/core/pom.xml", ""),
        ],
        &["maven: cd api && ./mvnw test --offline"],
    );
    let tests = r#"<PackageReference Include="Microsoft.NET.Test.Sdk" />"#;
    assert_finds(
        &[
            ("My Shop.sln", ""),
            ("app/App.csproj", ""),
            ("tests/Tests.csproj", tests),
        ],
        &[
            "dotnet-build: dotnet build 'My Shop.sln'",
            "dotnet-test: cd tests && dotnet test",
        ],
    );
}

#[test]
fn a_pipeline_that_only_formats_does_not_stand_for_a_check() {
    let steps = "      - name: Lint\n        run: ls *.c | xargs clang-format -i\n";
    assert_finds(
        &[(WORKFLOW, &workflow(steps)), (".clang-format", "")],
        &[
            "clang-format: clang-format --dry-run -Werror FILES",
            "not ls *.c | xargs clang-format -i at .github/workflows/ci.yml:7",
        ],
    );
}

#[test]
fn a_build_tool_keeps_only_its_checking_goals_from_the_ci() {
    for (step, expected) in [
        (
            "rake db:drop db:create compile test",
            "rake: rake compile test",
        ),
        (
            "mvn -s ci -pl :core clean verify -B jib:build",
            "maven: mvn -s ci -pl :core verify -B --offline",
        ),
        (
            "gradle :app:spotlessApply check jib",
            "gradle: gradle :app:spotlessCheck check --offline",
        ),
    ] {
        let workflow = workflow(&format!("      - run: {step}\n"));
        assert_finds(&[(WORKFLOW, &workflow)], &[expected]);
    }
}

#[test]
fn the_workspace_of_the_ci_is_one_word_in_any_quotes() {
    for (path, expected) in [
        ("${{ github.workspace }}/api", r#""ROOT"/api"#),
        ("'${{ github.workspace }}/api'", r#"''"ROOT"'/api'"#),
        (r#""$GITHUB_WORKSPACE/api""#, r#""ROOT/api""#),
    ] {
        let workflow = workflow(&format!("      - run: mypy {path}\n"));
        let expected = format!("mypy: mypy {}", expected.replace("ROOT", ROOT));
        assert_finds(&[(WORKFLOW, &workflow)], &[&expected]);
    }
}

#[test]
fn a_lock_file_that_may_be_left_over_is_not_checked() {
    let locks = [("package-lock.json", "{}"), ("pnpm-lock.yaml", "a: b")];
    assert_finds(&[locks[0], locks[1], ("package.json", "{}")], &[]);
    let manifest = ("package.json", r#"{"packageManager": "pnpm@10.0.0"}"#);
    assert_finds(
        &[locks[0], locks[1], manifest],
        &["pnpm-lock: pnpm install --lockfile-only --frozen-lockfile --offline --ignore-scripts"],
    );
}

#[test]
fn a_conditional_of_the_ci_does_not_repeat_the_tests_that_it_calls() {
    let manifest = scripts(&[("test", "mocha"), ("test-cov", "nyc npm test")]);
    let step = "      - name: Run tests\n        run: if which nyc; then npm run test-cov; fi\n";
    let detection = detect(&[("package.json", &manifest), (WORKFLOW, &workflow(step))]);
    let ids = Vec::from_iter(detection.commands.iter().map(|found| found.id.as_str()));
    assert_eq!(ids, ["mocha"]);
}

#[test]
fn a_config_in_a_hidden_folder_starts_no_check_there() {
    assert_finds(&[(".github/linters/.flake8", "[flake8]\n")], &[]);
}

#[test]
fn a_makefile_with_tests_of_its_own_does_not_hide_those_of_cmake() {
    let detection = detect(&[
        ("Makefile", "test:\n\t./demo\n"),
        ("CMakeLists.txt", "enable_testing()\n"),
    ]);
    let ids = Vec::from_iter(detection.commands.iter().map(|found| found.id.as_str()));
    assert_eq!(ids, ["ctest", "task-test"]);
}
