// Sums up a web server's access log, of any size, in the common or combined format:
//   tercel log_analyser.mjs access.log
//   zcat access.log.gz | tercel --memory-limit=32M log_analyser.mjs
import { args, readLines, readStdinLines, writeStderr } from "tercel:sys";

const REQUEST = /^\S+ \S+ \S+ \[[^\]]*\] "\S+ ([^\s?"]+)[^"]*" (\d{3}) (\d+|-)/;
const SHOWN_PATHS = 5;
// A scanner asks for a new path each time, so past this many the rest are counted together.
const MAX_PATHS = 20000;

/** @type {(counts: Map<string, number>, key: string) => void} */
const count = (counts, key) => void counts.set(key, (counts.get(key) ?? 0) + 1);

const statuses = new Map();
const paths = new Map();
let requests = 0;
let bytes = 0;
let skipped = 0;

// Clients can put any bytes in a log.
for (const line of args.length > 0 ? readLines(args[0], { lossy: true }) : readStdinLines({ lossy: true })) {
  const match = REQUEST.exec(line);
  if (!match) {
    if (line !== "") skipped++;
    continue;
  }
  const [, path, status, size] = match;
  requests++;
  if (size !== "-") bytes += Number(size);
  count(statuses, status);
  count(paths, paths.size < MAX_PATHS || paths.has(path) ? path : "(other)");
}

/** @type {(entry: [string, number]) => void} */
const printRow = ([key, total]) => console.log(`${String(total).padStart(10)}  ${key}`);

console.log(`${requests} requests, ${bytes} bytes`);
[...statuses].sort().forEach(printRow);
[...paths].sort((left, right) => right[1] - left[1]).slice(0, SHOWN_PATHS).forEach(printRow);
if (skipped > 0) writeStderr(`Lines that were not understood: ${skipped}\n`);
