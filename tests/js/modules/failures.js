const reasonOf = (promise) => promise.then(() => assert(false, "it was fulfilled"), (error) => error);

test("a link error names the export and the place", async () => {
  const missing = await reasonOf(import("./missing_fixture.mjs"));
  assertEqual(missing.constructor, SyntaxError);
  assert(missing.message.includes("does not provide an export named 'absent'"), missing.message);
  assert(missing.stack.includes("missing_fixture.mjs:2:10"), missing.stack);
  const ambiguous = await reasonOf(import("./ambiguous_fixture.mjs"));
  assert(ambiguous.message.includes("conflicting star exports for name 'increment'"), ambiguous.message);
});

test("a module's error is kept, and reaches its importers", async () => {
  const error = await reasonOf(import("./importer_fixture.mjs"));
  assertEqual(error.message, "late");
  assert((await reasonOf(import("./throwing_fixture.mjs"))) === error);
  assert((await reasonOf(import("./importer_fixture.mjs"))) === error);
});

test("import() rejects rather than throws", async () => {
  assert((await reasonOf(import("./nowhere.mjs"))).message.includes("nowhere.mjs"));
  assertEqual(await reasonOf(import({ toString() { throw "specifier"; } })), "specifier");
  for (const options of [1, { with: 1 }, { with: { type: 1 } }, { with: { type: "css" } }, { with: { other: "json" } }]) {
    assertEqual((await reasonOf(import("./counter_fixture.mjs", options))).constructor, TypeError);
  }
});
