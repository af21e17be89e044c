// Short pieces of text are copied by whole blocks, so these try every length around one block, and two.

const NARROW = "abcdefghijklmnopqrstuvwxyz\u00e9\u00ff0123456789ABCDEFGHIJ";
const units = (text) => Array.from({ length: text.length }, (_, i) => text.charCodeAt(i));
const piece = (start, length) => String.fromCharCode(...units(NARROW).slice(start, start + length));

test("joining two strings", () => {
  for (let first = 0; first < 20; first++) {
    for (let second = 0; second < 20; second++) {
      const [left, right] = [piece(0, first), piece(20, second)];
      assertEqual(units(left + right), [...units(left), ...units(right)]);
      assertEqual(units(left + "\u20ac" + right), [...units(left), 0x20ac, ...units(right)]);
      assertEqual({ [left + right]: 1 }[[left, right].join("")], 1);
    }
  }
});

test("joining a string and an integer", () => {
  for (let length = 0; length < 20; length++) {
    for (const number of [0, 7, 10, 305, 4000, 50005, 654321, 7000007, 99999999, 100000000, -1]) {
      const digits = units(BigInt(number).toString());
      assertEqual(units(piece(10, length) + number), [...units(piece(10, length)), ...digits]);
      assertEqual(units("\u20ac" + piece(0, length) + number), [0x20ac, ...units(piece(0, length)), ...digits]);
    }
  }
});

test("parts of flat strings, slices and ropes", () => {
  for (const whole of [piece(0, 18), piece(0, 40).slice(3, 25), piece(0, 9) + piece(20, 12)]) {
    for (let start = 0; start <= whole.length; start++) {
      for (let end = start; end <= whole.length; end++) assertEqual(units(whole.slice(start, end)), units(whole).slice(start, end));
    }
  }
});

test("flattening ropes of any form, and again after they have grown", () => {
  let seed = 1;
  const random = (limit) => ((seed = (Math.imul(seed, 1103515245) + 12345) | 0) >>> 8) % limit;
  function grow(depth, expected, odd) {
    if (depth > 0 && random(5) > 0) return grow(depth - 1, expected, odd) + grow(depth - 1, expected, odd);
    const leaf = random(9) === 0 ? odd : piece(random(20), random(20));
    expected.push(...units(leaf));
    return leaf;
  }
  for (let round = 0; round < 40; round++) {
    const expected = [];
    const earlier = [];
    let text = "";
    for (let step = 0; step < 4; step++) {
      text += grow(random(5), expected, round & 1 ? "\u20ac" : "-");
      assertEqual(units(text), expected);
      earlier.push(text);
    }
    for (const start of earlier) assertEqual(units(start), expected.slice(0, start.length));
  }
  let leaning = piece(0, 17);
  for (let i = 0; i < 100; i++) leaning = piece(i % 20, 1) + leaning;
  assertEqual(leaning.slice(98), piece(1, 1) + piece(0, 1) + piece(0, 17));
});

test("JSON.stringify finds a character to escape at any place", () => {
  for (const length of [1, 2, 7, 8, 9, 15, 16, 17, 31, 32, 33, 95, 96, 97, 2100]) {
    const plain = NARROW.repeat(50).slice(0, length);
    assertEqual(JSON.stringify([plain, { [plain]: 1 }, { [plain]: 1 }]), `["${plain}",{"${plain}":1},{"${plain}":1}]`);
    for (let at = Math.max(0, length - 100); at < length; at++) {
      const [odd, written] = [['"', '\\"'], ["\\", "\\\\"], ["\x1f", "\\u001f"], ["\n", "\\n"], ["\u20ac", "\u20ac"]][(at + length) % 5];
      const around = (middle) => [plain.slice(0, at), middle, plain.slice(at + 1)].join("");
      assertEqual(JSON.stringify(around(odd)), `"${around(written)}"`);
    }
  }
});

test("JSON.stringify of text that fills its buffer many times", () => {
  const key = "k".repeat(60);
  for (const last of ["narrow", "\u20ac"]) {
    const texts = Array.from({ length: 200 }, (_, i) => (i === 120 ? last : "x".repeat(i % 101)));
    const rows = texts.map((text) => ({ [key]: text, empty: [[{}]], real: -1.2345678901234567e-6 }));
    const expected = texts.map((text) => `{"${key}":"${text}","empty":[[{}]],"real":-0.0000012345678901234567}`);
    assertEqual(JSON.stringify(rows), `[${expected}]`);
    assertEqual(JSON.stringify(rows, null, "\u2003\t").replace(/\s/g, ""), `[${expected}]`);
  }
});

test("comparing strings that differ at any place", () => {
  const relate = (left, right) => [left === right, left < right, left >= right, [left].indexOf(right), new Set([left]).has(right)];
  for (let length = 1; length < 20; length++) {
    const plain = piece(0, length);
    assertEqual(relate(plain, piece(0, length)), [true, false, true, 0, true]);
    assertEqual(relate(plain, `\u20ac${plain}${NARROW}`.slice(1, 1 + length)), [true, false, true, 0, true]);
    assertEqual(relate(plain, piece(0, length + 1)), [false, true, false, -1, false]);
    assertEqual(relate(plain, ""), [false, false, true, -1, false]);
    for (let at = 0; at < length; at++) {
      const later = [plain.slice(0, at), "\u00e9", plain.slice(at + 1).toUpperCase()].join("");
      assertEqual(relate(plain, later), [false, true, false, -1, false]);
      assertEqual(relate(later, plain), [false, false, true, -1, false]);
      assertEqual(Object.entries(JSON.parse(`{"${plain}":"${later}","${later}":"${plain}"}`)), [[plain, later], [later, plain]]);
    }
  }
});
