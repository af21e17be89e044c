test("operations wrap, and give the old value", () => {
  const bytes = new Int8Array(1);
  assertEqual([Atomics.store(bytes, 0, 383.5), Atomics.add(bytes, 0, 1), Atomics.load(bytes, 0)], [383, 127, -128]);
  assertEqual([Atomics.compareExchange(bytes, 0, 128, 5), bytes[0]], [-128, 5]);
  assertThrows(RangeError, () => Atomics.load(bytes, 1), "Invalid atomic access index");
  assertThrows(TypeError, () => Atomics.load(new Float32Array(1), 0), "is not an integer typed array");
});

test("an element that an operand cuts in half is out of range", () => {
  const words = new Int32Array(new ArrayBuffer(8, { maxByteLength: 8 }));
  assertThrows(RangeError, () => Atomics.store(words, 1, { valueOf: () => words.buffer.resize(6) }));
});

test("a wait with nobody to notify it times out", async () => {
  const words = new Int32Array(new SharedArrayBuffer(4));
  assertEqual([Atomics.wait(words, 0, 1), Atomics.wait(words, 0, 0, 0.1)], ["not-equal", "timed-out"]);
  assertEqual(Atomics.waitAsync(words, 0, 0, 0), { async: false, value: "timed-out" });
  assertEqual(await Atomics.waitAsync(words, 0, 0, 0.1).value, "timed-out");
  assertEqual(Atomics.notify(words, 0), 0);
});

test("notify wakes the oldest waits on its own address, whatever their timeouts", async () => {
  const words = new Int32Array(new SharedArrayBuffer(8));
  const woken = [];
  const wait = (name, index, timeout) => Atomics.waitAsync(words, index, 0, timeout).value.then(() => woken.push(name));
  const waits = [wait("a", 0, 1e300), wait("b", 1), wait("c", 0, 1e9), wait("d", 0, 1e12)];
  assertEqual([Atomics.notify(words, 0, 2), Atomics.notify(words, 1), Atomics.notify(words, 0)], [2, 1, 1]);
  await Promise.all(waits);
  assertEqual(woken, ["a", "c", "b", "d"]);
});
