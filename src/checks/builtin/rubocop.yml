roles: [lint, format]
ecosystem: ruby
commands: [rubocop]
never: [--auto-gen-config, --regenerate-todo, --init, --lsp, -L, --list-target-files]
extensions: [rb, rake, gemspec, ru, jbuilder, ""]
configs: [.rubocop.yml]
inputs: [.rubocop*, Gemfile.lock]
usual:
  - { beside: [Gemfile], run: bundle exec rubocop }
  - { run: rubocop }
hooks: { rubocop: rubocop }
hook_arguments: --force-exclusion
hook_files: \.rb$
selects: [-c=, --config=, --only=]
drops: [-a, -A, -x, --auto*, --fix-layout, -F, --fail-fast, -f=, --format=, -o=, --out=, -P, --parallel, --cache=, --server]
reports: --format emacs --display-only-fail-level-offenses --cache false
format: text
narrow: files
related: --force-exclusion --only-recognized-file-types
sample:
  command: "rubocop lib --format emacs --display-only-fail-level-offenses --cache false"
  exit: 1
  stdout: |2
    /shop/lib/cart.rb:1:1: C: Style/Documentation: Missing top-level documentation comment for `module Cart`.
    /shop/lib/cart.rb:1:1: C: [Correctable] Style/FrozenStringLiteralComment: Missing frozen string literal comment.
    /shop/lib/cart.rb:2:38: C: [Correctable] Style/MethodCallWithoutArgsParentheses: Do not use parentheses for method calls with no arguments.
  finds: ["/shop/lib/cart.rb:1", "/shop/lib/cart.rb:2"]
