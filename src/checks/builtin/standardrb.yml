roles: [lint, format]
ecosystem: ruby
commands: [standardrb]
never: [--generate-todo, --lsp]
extensions: [rb, rake, gemspec, ru, ""]
configs: [.standard.yml]
inputs: [.standard*, Gemfile.lock]
replaces: [rubocop]
usual:
  - { beside: [Gemfile], run: bundle exec standardrb }
  - { run: standardrb }
drops: [--fix, --fix-unsafely, --no-fix, -f=, --format=, -P, --parallel, --cache=]
checks: --no-fix
reports: --format emacs --cache false
format: text
# The sample is written from the tool's documents, and was not recorded.
sample:
  command: "standardrb --no-fix --format emacs --cache false"
  exit: 1
  stdout: |2
    /shop/lib/cart.rb:2:8: C: [Correctable] Style/StringLiterals: Prefer double-quoted strings.
  finds: ["/shop/lib/cart.rb:2"]
