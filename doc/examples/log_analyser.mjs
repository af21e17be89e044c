// Sums up a web server's access log, of any size, in the common or combined format:
//   tercel log_analyser.mjs access.log
//   zcat access.log.gz | tercel --memory-limit=32M log_analyser.mjs
import { args, readLines, readStdinLines, writeStderr } from "tercel:sys";

const REQUEST = /^\S+ \S+ \S+ \[[^\]]*\] "\S+ ([^\s?"]+)[^"]*" (\d{3}) (\d+|-)/;
const SHOWN_PATHS = 5;
// A scanner asks for a new path each time, so past this many the rest are counted together.
const MAX_PATHS = 20000;

/** @type {Map<string, { count: number }>} */
const paths = new Map([["(other)", { count: 0 }]]);
const statuses = new Array(1000).fill(0);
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
  const { 1: path, 2: status, 3: size } = match;
  requests++;
  statuses[+status]++;
  if (size !== "-") bytes += +size;
  const tally = paths.get(path);
  if (tally) tally.count++;
  else if (paths.size < MAX_PATHS) paths.set(path, { count: 1 });
  else paths.get("(other)").count++;
}

/** @type {(count: number, name: string | number) => void} */
function printRow(count, name) {
  if (count > 0) console.log(`${String(count).padStart(10)}  ${name}`);
}

console.log(`${requests} requests, ${bytes} bytes`);
statuses.forEach(printRow);
const busiest = [...paths].sort((left, right) => right[1].count - left[1].count).slice(0, SHOWN_PATHS);
for (const [path, { count }] of busiest) printRow(count, path);
if (skipped > 0) writeStderr(`Lines that were not understood: ${skipped}\n`);
