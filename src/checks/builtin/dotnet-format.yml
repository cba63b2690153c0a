roles: [format]
ecosystem: dotnet
commands: [dotnet format]
extensions: [cs, vb]
inputs: [.editorconfig]
drops: [--verify-no-changes, --no-restore, --report=]
checks: --verify-no-changes
variables: { DOTNET_CLI_UI_LANGUAGE: en }
writes: true
format: dotnet-format
fix: { options: --include }
sample:
  command: "dotnet format whitespace --verify-no-changes"
  exit: 2
  stderr: |2
    /shop/Cart.cs(3,47): error WHITESPACE: Fix whitespace formatting. Insert '\s'. [/shop/Shop.csproj]
    /shop/Cart.cs(3,48): error WHITESPACE: Fix whitespace formatting. Insert '\s'. [/shop/Shop.csproj]
    /shop/Legacy.cs(2,7): error WHITESPACE: Fix whitespace formatting. Delete 2 characters. [/shop/Shop.csproj]
  finds: ["/shop/Cart.cs:3", "/shop/Legacy.cs:2"]
