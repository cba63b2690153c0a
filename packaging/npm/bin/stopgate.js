#!/usr/bin/env node
// Runs the binary in this platform's package. Hooks use `stopgate-native`, which starts no Node.
"use strict";

const { spawn } = require("node:child_process");

const platform = `${process.platform}-${process.arch}`;
const file = process.platform === "win32" ? "stopgate.exe" : "stopgate";

function fail(problem) {
  console.error(`error: ${problem}`);
  process.exit(2);
}

function binary() {
  try {
    return require.resolve(`@stopgate/${platform}/bin/${file}`);
  } catch {
    fail(
      `the package @stopgate/${platform} is not installed; install stopgate again with its ` +
        "optional dependencies, or with cargo if there is no such package for this system",
    );
  }
}

const child = spawn(binary(), process.argv.slice(2), { stdio: "inherit" });
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => child.kill(signal));
}
child.on("error", (error) => fail(`stopgate's binary did not start: ${error.message}`));
child.on("exit", (code, signal) => {
  if (signal === null) process.exit(code);
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});
