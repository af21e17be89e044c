// Lengths on both sides of where a buffer leaves its cell, and of where a resizable one maps pages.
const LENGTHS = [0, 1, 2048, 2049, 70000];

test("a new buffer is zero, and keeps what is written", () => {
  for (const length of LENGTHS) {
    const bytes = new Uint8Array(length);
    assertEqual(bytes.buffer.byteLength, length);
    assertEqual(bytes.lastIndexOf(0), length - 1);
    assertEqual(bytes.fill(7).indexOf(0), -1);
  }
});

test("transfer moves the bytes and detaches every view", () => {
  for (const length of LENGTHS.slice(1)) {
    for (const extra of [0, 5]) {
      const bytes = new Uint8Array(length).fill(9);
      const view = new DataView(bytes.buffer);
      const moved = new Uint8Array(bytes.buffer.transfer(length + extra));
      assertEqual([moved.length, moved.lastIndexOf(9)], [length + extra, length - 1]);
      assertEqual([bytes.buffer.detached, bytes.length, bytes[0]], [true, 0, undefined]);
      assertThrows(TypeError, () => view.getInt8(0), "DataView.prototype.getInt8 on a detached");
      assertThrows(TypeError, () => bytes.fill(0), "%TypedArray%.prototype.fill on a detached");
    }
  }
});

test("bytes that a buffer loses and regains are zero", () => {
  for (const length of [100, 70000]) {
    const buffer = new ArrayBuffer(length, { maxByteLength: length });
    const bytes = new Uint8Array(buffer).fill(1);
    buffer.resize(10);
    assertEqual(bytes.length, 10);
    buffer.resize(length);
    assertEqual([bytes.length, bytes.lastIndexOf(1)], [length, 9]);
    const moved = buffer.transfer(5);
    moved.resize(length);
    assertEqual(new Uint8Array(moved).lastIndexOf(1), 4);
  }
});

test("a shared buffer only grows", () => {
  const buffer = new SharedArrayBuffer(4, { maxByteLength: 16 });
  const words = new Int32Array(buffer);
  buffer.grow(12);
  assertEqual(words.length, 3);
  assertThrows(RangeError, () => buffer.grow(8), "Invalid length parameter");
  assertThrows(RangeError, () => buffer.grow(17), "Invalid length parameter");
});

test("a length past 8 GiB is refused", () => {
  const tooLong = 2 ** 33 + 1;
  assertThrows(RangeError, () => new ArrayBuffer(tooLong), "Array buffer allocation failed");
  assertThrows(RangeError, () => new SharedArrayBuffer(tooLong), "Array buffer allocation failed");
  assertThrows(RangeError, () => new ArrayBuffer(0, { maxByteLength: tooLong }), "allocation failed");
  assertThrows(RangeError, () => new Float64Array(2 ** 30 + 1), "Invalid typed array length: 1073741825");
  assertThrows(RangeError, () => new Int8Array(-1), "Invalid typed array length: -1");
});

test("a DataView reads and writes either byte order at any offset", () => {
  const view = new DataView(new ArrayBuffer(12), 1);
  view.setUint32(1, 0x01020304);
  assertEqual([view.getUint32(1, true), view.getUint16(2)], [0x04030201, 0x0203]);
  view.setBigInt64(3, -1n);
  assertEqual([view.getFloat64(3), view.getBigUint64(3)], [NaN, 2n ** 64n - 1n]);
  assertThrows(RangeError, () => view.getFloat64(4), "Offset is outside the bounds of the DataView");
});
