// env: LC_ALL=C

// A seeded stream of doubles of every magnitude.
function* randomDoubles(count) {
  const words = new Uint32Array(2);
  const double = new Float64Array(words.buffer);
  let state = 1;
  while (count > 0) {
    for (const i of [0, 1]) words[i] = state = (Math.imul(state, 1664525) + 1013904223) | 0;
    if (!Number.isFinite(double[0])) continue;
    count--;
    yield double[0];
  }
}

test("a number prints as the shortest text that reads back", () => {
  const values = [-0, 0.1 + 0.2, 1e21, 1e20, 1e-6, 1e-7, 5e-324, 2 ** 53, -(2 ** 31), 100, 1.7976931348623157e308];
  assertEqual(values.join(" "), "0 0.30000000000000004 1e+21 100000000000000000000 0.000001 1e-7 5e-324 " +
    "9007199254740992 -2147483648 100 1.7976931348623157e+308");
  for (const value of randomDoubles(500)) {
    assertEqual(Number(String(value)), value);
    assertEqual(parseFloat(value.toExponential() + "px"), value);
    assertEqual(Number(value.toPrecision(17)), value);
  }
});

test("short decimals read as the general algorithm reads them", () => {
  for (let i = 1; i < 500; i++) {
    const text = `${i * 7919}.${i * 104729}`;
    assertEqual(Number(text), Number(text + "e0"), text);
  }
});

test("Number takes whole literals only", () => {
  assertEqual(["", " \n1\ufeff", "0x1F", "0b11", "0o17", ".5", "5.", "-0", "+Infinity"].map(Number),
    [0, 1, 31, 3, 15, 0.5, 5, -0, Infinity]);
  for (const text of ["-0x1", "0x", "1e", "1_0", ".", "1n", "infinity", "1 2", "--1", "1.2.3", "\u0131"]) {
    assertEqual(Number(text), NaN, text);
  }
  assertEqual(Number("0x20000000000001"), 2 ** 53);
  assertEqual(Number("0x2000000000000100000001"), (2 ** 53 + 2) * 2 ** 32);
});

test("parseInt and parseFloat treat a number as its text", () => {
  for (const value of [0, -0, -0.5, 1e-6, 9e-7, 12.9, -12.9, 2 ** 53, 1e21, 5e-324, NaN, Infinity]) {
    assertEqual(parseInt(value), parseInt(String(value)));
    assertEqual(parseInt(value, 16), parseInt(String(value), 16));
    assertEqual(parseFloat(value), parseFloat(String(value)));
  }
  assertEqual([parseInt(" -0x1fg"), parseInt("0x1", 10), parseInt("zz", 36), parseInt("1", 37), parseInt("0b1")],
    [-31, 0, 1295, NaN, 0]);
  assertEqual(parseInt("0008310910364703382", 33), parseInt("8310910364703382", 33));
  assertEqual(parseInt("08310910364703382", 33), 4.850160558052862e23);
  assertEqual(["1e", "1e+", "1.e2x", "-.5.5", "Infinityx", "e1"].map(parseFloat), [1, 1, 100, -0.5, Infinity, NaN]);
});

test("fixed, exponential and precision forms round the exact value", () => {
  assertEqual([1.005.toFixed(2), 2.5.toFixed(), (-1e-7).toFixed(2), (-0).toFixed(1), 1e21.toFixed(2)],
    ["1.00", "3", "-0.00", "0.0", "1e+21"]);
  assertEqual((-999999999999999900000).toFixed(100), "-999999999999999868928." + "0".repeat(100));
  assertEqual([(25).toExponential(0), (0).toExponential(2), 123.456.toExponential()], ["3e+1", "0.00e+0", "1.23456e+2"]);
  assertEqual([(123456).toPrecision(2), 1e-6.toPrecision(2), 1e-7.toPrecision(2)], ["1.2e+5", "0.0000010", "1.0e-7"]);
  assertEqual((-1.5e-6).toPrecision(100).length, 108);
  assertThrows(RangeError, () => (1).toFixed(101), "between 0 and 100");
  assertThrows(RangeError, () => (1).toPrecision(0), "between 1 and 100");
});

test("other radixes", () => {
  assertEqual([(-255).toString(16), 0.5.toString(2), 0.1.toString(3), 255.999.toString(36), 1e21.toString(7)],
    ["-ff", "0.1", "0.0022002200220022002200220022002201", "73.zypcdtnwj", "5135235413265003022600000"]);
  assertEqual(5e-324.toString(2), "0." + "0".repeat(1073) + "1");
  assertThrows(RangeError, () => (1).toString(37), "between 2 and 36");
});

test("toLocaleString writes American English", () => {
  assertEqual([0, -0, 999.9995, 1234567.891, -123456.5, 0.0004, 1.0005, 1e21, -Infinity].map((n) => n.toLocaleString()),
    ["0", "-0", "1,000", "1,234,567.891", "-123,456.5", "0", "1.001", "1,000,000,000,000,000,000,000", "-∞"]);
  assertEqual((-123456789n).toLocaleString(), "-123,456,789");
});
