const NUMBER_TYPES = [Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array,
  Float16Array, Float32Array, Float64Array];
const INTEGERS = [0, 1, -1, 127, 128, 255, 256, -129, 65535, 65520, 2 ** 31 - 1, -(2 ** 31)];
const DOUBLES = [-0, 0.5, 1.5, 254.5, -1.5, 2 ** 32 - 1, 2 ** 53, 1e300, NaN, Infinity, -Infinity];

// What assigning the items one at a time gives.
function assigned(Type, items) {
  const array = new Type(items.length);
  for (let i = 0; i < items.length; i++) array[i] = items[i];
  return [...array];
}

test("bulk conversions agree with assignment", () => {
  for (const Type of NUMBER_TYPES) {
    for (const items of [INTEGERS, DOUBLES, [1, "2", , null]]) {
      assertEqual([...new Type(items)], assigned(Type, items));
    }
    for (const Source of NUMBER_TYPES) {
      const source = new Source([...INTEGERS, ...DOUBLES]);
      assertEqual([...new Type(source)], assigned(Type, source));
    }
  }
});

test("Float16 rounds once", () => {
  assertEqual([...new Float16Array([1 + 2 ** -11, 1 + 2 ** -11 + 2 ** -40, 65519.99, 65520, 2 ** -25])],
    [1, 1 + 2 ** -10, 65504, Infinity, 0]);
});

test("an iterable is read to its end before any item is converted", () => {
  const items = [{ valueOf: () => (items.length = 0) }, 2];
  assertEqual([...new Int8Array(items)], [0, 2]);
  const numbers = [1, 2];
  assertEqual([...Int8Array.from(numbers, (item) => ((numbers[1] = 9), item))], [1, 2]);
});

test("set copies overlapping views of different types", () => {
  const words = new Uint16Array(4);
  const bytes = new Uint8Array(words.buffer, 0, 4);
  bytes.set([1, 2, 3, 4]);
  words.set(bytes);
  assertEqual([...words], [1, 2, 3, 4]);
  assertThrows(RangeError, () => words.set([1, 2], 3), "offset is out of bounds");
  assertThrows(TypeError, () => words.set(new BigInt64Array(1)), "Cannot mix BigInt");
});

test("copyWithin moves long runs both ways", () => {
  const length = 2 ** 20 + 10;
  const bytes = new Uint8Array(length);
  bytes[2 ** 20 - 1] = 1;
  bytes.copyWithin(3, 0);
  assertEqual([bytes.indexOf(1), bytes.lastIndexOf(1)], [2 ** 20 + 2, 2 ** 20 + 2]);
  bytes.copyWithin(0, 5);
  assertEqual([bytes.indexOf(1), bytes.lastIndexOf(1)], [2 ** 20 - 3, 2 ** 20 - 3]);
});

test("a search finds only what the type can hold", () => {
  assertEqual([256, -256, 0.5, "0", 0n, -0].map((item) => new Uint8Array(1).indexOf(item)), [-1, -1, -1, -1, -1, 0]);
  assertEqual([2n ** 64n, 0, 0n].map((item) => new BigInt64Array(1).includes(item)), [false, false, true]);
  for (const Type of [Float16Array, Float32Array, Float64Array]) {
    const array = new Type([Infinity, -0, NaN, 0]);
    assertEqual([array.indexOf(0), array.lastIndexOf(-0), array.indexOf(NaN), array.includes(NaN)], [1, 3, -1, true]);
    assert(!array.subarray(0, 2).includes(NaN));
  }
  assertEqual(new Float32Array([0.1]).indexOf(0.1), -1);
});

test("only canonical numeric keys are elements", () => {
  const array = new Int8Array(1);
  for (const key of ["-0", "1.5", "-1", "NaN", "Infinity", "4294967295", "1e21", "01", "Name"]) array[key] = 1;
  assertEqual(Object.keys(array), ["0", "1e21", "01", "Name"]);
});

test("slice and subarray honour a species set at any level", () => {
  const kinds = (array) => [array.slice().constructor, array.subarray().constructor];
  const array = new Int16Array(2);
  assertEqual(kinds(array), [Int16Array, Int16Array]);
  array.constructor = Uint16Array;
  assertEqual(kinds(array), [Uint16Array, Uint16Array]);
  class Derived extends Int16Array {}
  assertEqual(kinds(new Derived(2)), [Derived, Derived]);
  Object.defineProperty(Int16Array, Symbol.species, { value: Uint16Array, configurable: true });
  assertEqual(kinds(new Int16Array(2)), [Uint16Array, Uint16Array]);
  delete Int16Array[Symbol.species];
});
