roles: [test]
ecosystem: dotnet
commands: [dotnet test]
never: [-t, --list-tests]
extensions: [cs, fs, vb, razor, cshtml]
packages: [Microsoft.NET.Test.Sdk, Microsoft.Testing.Platform, MSTest, NUnit, xunit, xunit.v3, TUnit]
# Microsoft.Testing.Platform takes no project as an operand, so the folder names it.
usual: [run: dotnet test]
selects: [--filter=]
drops: [--no-restore, --no-build, -l=, --logger=, "--logger:*", --results-directory=, --collect=, "--collect:*"]
variables: { DOTNET_CLI_UI_LANGUAGE: en, MSBUILDTERMINALLOGGER: "off" }
# As options, these would be an error under Microsoft.Testing.Platform.
exports: export VSTestLogger=trx VSTestResultsDirectory="$STOPGATE_REPORTS"
writes: true
format: build
# The sample is written from the tool's documents, and was not recorded.
sample:
  command: "dotnet test"
  exit: 1
  report: |2
    <?xml version="1.0" encoding="utf-8"?>
    <TestRun id="1" xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010">
      <Results>
        <UnitTestResult testId="2" testName="Shop.CartTests.Counts" outcome="Passed" />
        <UnitTestResult testId="3" testName="Shop.CartTests.Adds(a: 3, b: 4)" outcome="Failed">
          <Output><ErrorInfo>
            <Message>Assert.Equal() Failure: Values differ
    Expected: 7
    Actual:   12</Message>
            <StackTrace>   at Shop.CartTests.Adds(Int32 a, Int32 b) in /shop/Tests/CartTests.cs:line 9</StackTrace>
          </ErrorInfo></Output>
        </UnitTestResult>
      </Results>
      <TestDefinitions>
        <UnitTest id="2" name="Shop.CartTests.Counts"><TestMethod className="Shop.CartTests" name="Counts" /></UnitTest>
        <UnitTest id="3" name="Shop.CartTests.Adds(a: 3, b: 4)"><TestMethod className="Shop.CartTests" name="Adds" /></UnitTest>
      </TestDefinitions>
    </TestRun>
  finds: ["Adds[a: 3, b: 4]"]
