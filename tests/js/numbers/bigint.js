// Values on both sides of each limb's edge.
const EDGES = [0n, 1n, 63n, 64n, 65n, 128n, 200n].flatMap((bits) => [(1n << bits) - 1n, 1n << bits, 3n ** bits])
  .flatMap((value) => [value, -value]);

test("arithmetic and bit operations obey their identities", () => {
  for (const a of EDGES) {
    for (const b of EDGES) {
      const holds = a + b - b === a && (a & b) + (a | b) === a + b && (a ^ b) === (a | b) - (a & b) &&
        (a + b) * (a - b) === a ** 2n - b ** 2n && (b === 0n || (a / b) * b + (a % b) === a) && a < b === a - b < 0n;
      if (!holds) assert(false, `${a} and ${b}`);
    }
  }
});

test("shifts round down, and wrapping is a remainder", () => {
  for (const a of EDGES) {
    for (const bits of [0, 1, 63, 64, 65, 128, 300]) {
      const modulus = 2n ** BigInt(bits);
      const low = ((a % modulus) + modulus) % modulus;
      assertEqual(a << BigInt(bits), a * modulus);
      assertEqual(a >> BigInt(bits), (a - low) / modulus);
      assertEqual(BigInt.asUintN(bits, a), low);
      assertEqual(BigInt.asIntN(bits, a), low * 2n >= modulus ? low - modulus : low);
    }
    assertEqual(~a, -a - 1n);
  }
});

test("text and numbers convert exactly", () => {
  for (const a of EDGES) {
    assertEqual(BigInt(String(a)), a);
    assertEqual(Number(a), Number(String(a)));
    if (a >= 0n) assertEqual(BigInt("0x" + a.toString(16)), a);
  }
  assertEqual(String(2n ** 100n), "1267650600228229401496703205376");
  assertEqual(BigInt(-Number.MAX_VALUE), (1n - 2n ** 53n) << 971n);
  assertEqual([2n ** 53n + 1n > 2 ** 53, 1n < 1.5, -1n > -1.5, 2n ** 1024n < Infinity], [true, true, true, true]);
  assertThrows(RangeError, () => BigInt(1.5), "1.5 cannot be converted");
  assertThrows(SyntaxError, () => BigInt("-0x1"));
});

test("a result past the size limit is refused", () => {
  const huge = 1n << 40n;
  for (const make of [() => 1n << huge, () => 3n ** huge, () => BigInt.asUintN(2 ** 40, -1n), () => 1n >> -huge]) {
    assertThrows(RangeError, make, "Maximum BigInt size exceeded");
  }
  assertEqual([0n << huge, -1n >> huge, (-1n) ** huge, BigInt.asIntN(2 ** 40, -5n)], [0n, -1n, 1n, -5n]);
  assertThrows(RangeError, () => 1n / 0n, "Division by zero");
});
