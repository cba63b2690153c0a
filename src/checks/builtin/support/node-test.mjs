// A reporter for `node --test`. Node's own JUnit reporter does not say which file has a test.
const xml = (value) =>
  String(value ?? "")
    .replace(/\x1b\[[\d;]*m|[\0-\x08\x0b-\x1f]/g, "")
    .replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);

export default async function* report(events) {
  const titles = [];
  const printed = new Map();
  yield "<testsuites>";
  for await (const { type, data } of events) {
    if (type === "test:start") titles.splice(data.nesting, Infinity, data.name);
    if (type === "test:stderr") printed.set(data.file, (printed.get(data.file) ?? "") + data.message);
    if (type !== "test:pass" && type !== "test:fail") continue;

    const error = data.details.error;
    const isFile = data.file?.endsWith(data.name);
    const onlyGroups = error ? error.failureType === "subtestsFailed" : data.details.type === "suite";
    if (onlyGroups) continue;

    // Node reports a file that crashed, or a plain script that passed, as a test with the file's name.
    const nameOfFile = error ? "" : "the script";
    const name = isFile ? nameOfFile : [...titles.slice(0, data.nesting), data.name].join(" > ");
    const cause = (isFile && printed.get(data.file)) || (error?.cause ?? error);
    const body = data.skip || data.todo ? "<skipped/>" : error ? `<failure>${xml(cause)}</failure>` : "";
    yield `<testcase name="${xml(name)}" file="${xml(data.file)}" line="${xml(data.line)}">${body}</testcase>`;
  }
  yield "</testsuites>";
}
