// Code from `eval` or a function constructor imports on behalf of the module that made it.

import * as expected from "./counter_fixture.mjs";

const PATH = "./counter_fixture.mjs";

test("import() resolves from the maker", async () => {
  const AsyncFunction = (async () => {}).constructor;
  const source = `import("${PATH}")`;
  const promises = [
    eval(source), (0, eval)(source), Function(`return ${source}`)(), AsyncFunction(`return ${source}`)(),
    [source].map(eval)[0], Function("source", "return (0, eval)(source)")(source),
    Promise.resolve(PATH).then(Function("path", "return import(path)")),
  ];
  for (const promise of promises) assert((await promise) === expected);
});

test("through any number of makers", async () => {
  let make = (source) => Function("source", source);
  for (let i = 0; i < 50; i++) make = make("return Function('source', source)");
  assert((await make(`return import("${PATH}")`)()) === expected);
});
