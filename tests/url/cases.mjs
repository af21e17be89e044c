// Tries the cases in a folder of web-platform-tests, and prints JSON: for each, its name and what went wrong, or null.
import { args, joinPath, readText } from "tercel:sys";

const PARTS = "href origin protocol username password host hostname port pathname search searchParams hash".split(" ");

/** @type {(name: string) => any} */
const readCases = (name) => JSON.parse(readText(joinPath(args[0], name)));
/** @type {(value: unknown) => string} */
const toAsciiJson = (value) =>
  JSON.stringify(value).replace(/[^ -~]/g, (unit) => "\\u" + unit.charCodeAt(0).toString(16).padStart(4, "0"));

/** @type {(url: URL, expected: Record<string, string>) => string | null} */
function findDifference(url, expected) {
  const part = PARTS.find((name) => name in expected && String(url[name]) !== expected[name]);
  return part ? `${part} is ${toAsciiJson(url[part])}, not ${toAsciiJson(expected[part])}` : null;
}

/** @type {(test: any) => string | null} */
function tryParsing(test) {
  const base = test.base ?? undefined;
  if (URL.canParse(test.input, base) === !!test.failure) return test.failure ? "it is accepted" : "it is refused";
  if (test.failure) return URL.parse(test.input, base) === null ? null : "URL.parse accepts it";
  const url = new URL(test.input, base);
  return findDifference(url, test) ?? findDifference(new URL(url.href), test);
}

/** @type {(part: string, test: any) => string | null} */
function trySetting(part, test) {
  const url = new URL(test.href);
  url[part] = test.new_value;
  return findDifference(url, test.expected);
}

const results = [];
for (const test of readCases("urltestdata.json")) {
  if (typeof test !== "string") results.push([`parse ${toAsciiJson([test.input, test.base])}`, tryParsing(test)]);
}
for (const [part, tests] of Object.entries(readCases("setters_tests.json"))) {
  for (const test of part === "comment" ? [] : tests) {
    results.push([`${part} ${toAsciiJson([test.href, test.new_value])}`, trySetting(part, test)]);
  }
}
print(JSON.stringify(results));
