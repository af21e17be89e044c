let seed = 1;
const random = () => (seed = (Math.imul(seed, 1103515245) + 12345) | 0);

function assertSorted(array) {
  let sum = 0;
  for (let i = 0; i < array.length; i++) sum += Number(array[i]) % 1024;
  array.sort();
  for (let i = 0; i < array.length; i++) {
    sum -= Number(array[i]) % 1024;
    if (i > 0 && !(array[i - 1] <= array[i])) assert(false, `${array.constructor.name} is out of order at ${i}`);
  }
  assertEqual(sum, 0);
}

test("short and long arrays of each type sort by value", () => {
  for (const Type of [Int8Array, Uint8Array, Int16Array, Uint16Array, Int32Array, Uint32Array, Float16Array,
    Float32Array, Float64Array]) {
    const shift = Type === Float16Array ? 17 : 0;
    for (const length of [0, 20, 32 * Type.BYTES_PER_ELEMENT ** 2 + 1]) {
      assertSorted(new Type(length).map(() => random() >> shift));
    }
  }
  for (const Type of [BigInt64Array, BigUint64Array]) {
    assertSorted(new Type(new Int32Array(40).map(random).buffer));
  }
});

test("-0 comes before +0, and NaN of either sign last", () => {
  for (const Type of [Float16Array, Float32Array, Float64Array]) {
    for (const padding of [0, 3000]) {
      const array = new Type(7 + padding).fill(1);
      array.set([0, NaN, Infinity, 0, -0, -Infinity, -1]);
      new Uint8Array(array.buffer).fill(0xff, 0, Type.BYTES_PER_ELEMENT);
      array.sort();
      assertEqual([...array.slice(0, 4), ...array.slice(-3)], [-Infinity, -1, -0, 0, Infinity, NaN, NaN]);
    }
  }
});

test("a sort with a comparison is stable", () => {
  const array = new Uint8Array([21, 12, 23, 14, 25, 16, 7]);
  assertEqual([...array.toSorted((a, b) => Math.floor(a / 10) - Math.floor(b / 10))], [7, 12, 14, 16, 21, 23, 25]);
});

test("a comparison may throw, or shrink the buffer", () => {
  const array = new Uint8Array(new ArrayBuffer(4, { maxByteLength: 4 }));
  array.set([4, 3, 2, 1]);
  assertThrows(RangeError, () => array.sort(() => array.buffer.resize(5)));
  assertEqual([...array], [4, 3, 2, 1]);
  assertEqual([...array.sort((a, b) => (array.buffer.resize(2), a - b))], [1, 2]);
});
