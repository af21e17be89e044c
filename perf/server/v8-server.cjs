// V8's side of server_bench.cpp, with the same output: one vm.Script for each file, and a fresh context for each
// request. Usage: node v8-server.cjs BUNDLE TENANT REQUESTS
const fs = require("node:fs");
const vm = require("node:vm");

const [bundle, tenant] = process.argv.slice(2, 4).map((path) => new vm.Script(fs.readFileSync(path, "utf8")));
const requests = Number(process.argv[4]);
const residentMiB = () => process.memoryUsage.rss() / 2 ** 20;

function serve(request) {
  // An ordinary global object, where this node has those, is quicker than one with interceptors.
  const context = vm.createContext(vm.constants?.DONT_CONTEXTIFY);
  bundle.runInContext(context);
  return tenant.runInContext(context)(request);
}

const answers = Array.from({ length: 10 }, (_, request) => serve(request));
let early = 0;
const start = process.cpuUsage();
for (let request = 0; request < requests; request++) {
  if (serve(request) !== answers[request % answers.length]) throw new Error(`request ${request} has a wrong answer`);
  if (request === Math.floor(requests / 10)) early = residentMiB();
}
const { user, system } = process.cpuUsage(start);
console.log((user + system) / 1e3 / requests, early, residentMiB());
console.log(answers.join("\n"));
