test("random values fill just the view", () => {
  const bytes = new Uint8Array(96);
  const view = new BigUint64Array(bytes.buffer, 32, 4);
  assert(crypto.getRandomValues(view) === view);
  assertEqual([0, 32, 64].map((start) => bytes.subarray(start, start + 32).some((byte) => byte !== 0)), [false, true, false]);
  assertEqual(new Set(crypto.getRandomValues(new Uint8Array(65536))).size, 256);
});

test("other arrays are refused", () => {
  const failure = (array) => assertThrows(DOMException, () => crypto.getRandomValues(array)).name;
  assertEqual([new Float32Array(1), new Uint8Array(65537)].map(failure), ["TypeMismatchError", "QuotaExceededError"]);
  assertThrows(TypeError, () => crypto.getRandomValues([]));
});

test("UUIDs have version 4, and differ", () => {
  const ids = new Set(Array.from({ length: 100 }, () => crypto.randomUUID()));
  assertEqual(ids.size, 100);
  for (const id of ids) assert(/^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/.test(id), id);
});
