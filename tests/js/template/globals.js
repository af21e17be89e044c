// no-trace(--max-tier=template): compile +storeAgain .*other types

var unchanged = 7;

function storeAgain(count) {
  for (let i = 0; i < count; i++) unchanged = 7;
}

test("a global that keeps getting the same value is stored to inline", () => {
  storeAgain(20_000);
  assertEqual(unchanged, 7);
});
