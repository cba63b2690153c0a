roles: [types]
ecosystem: dotnet
commands: [dotnet build]
extensions: [cs, fs, vb, razor, cshtml, xaml, resx, props, targets]
configs: ["*.sln", "*.slnx", "*.csproj", "*.fsproj"]
inputs: [global.json, .editorconfig]
usual: [run: "dotnet build {config}"]
# The restore step is left out of a task, and needs no network for packages that are on this machine.
drops: [--no-restore, --tl*, -tl*]
variables: { DOTNET_CLI_UI_LANGUAGE: en, MSBUILDTERMINALLOGGER: "off" }
writes: true
format: build
sample:
  command: "dotnet build"
  exit: 1
  stdout: |2
      Determining projects to restore...
      Restored /shop/Shop.csproj (in 505 ms).
    /shop/Till.cs(3,23): error CS7036: There is no argument given that corresponds to the required parameter 'c' of 'Cart.Total(int, int, int)' [/shop/Shop.csproj]
    /shop/Legacy.cs(1,20): warning CS0169: The field 'Legacy.unused' is never used [/shop/Shop.csproj]

    Build FAILED.

    /shop/Legacy.cs(1,20): warning CS0169: The field 'Legacy.unused' is never used [/shop/Shop.csproj]
    /shop/Till.cs(3,23): error CS7036: There is no argument given that corresponds to the required parameter 'c' of 'Cart.Total(int, int, int)' [/shop/Shop.csproj]
        1 Warning(s)
        1 Error(s)

    Time Elapsed 00:00:22.38
  finds: ["/shop/Till.cs:3"]
