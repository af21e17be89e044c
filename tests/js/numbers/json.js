test("text survives a round trip", () => {
  for (const text of ['{"a":[1,-2.5,1e+21,true,null,{}],"b":{"c":[]},"":""}', '{"0":1,"7":2,"x":3}', '"€😀\\ud800\\n\\u001f\\"\\\\"',
    '{"__proto__":1}', "[2147483647,2147483648,-2147483649]"]) {
    assertEqual(JSON.stringify(JSON.parse(text)), text);
  }
  assertEqual(JSON.parse(" [-0, 1E2]\r\n"), [-0, 100]);
});

test("a special character is found at every position", () => {
  for (const filler of ["a", "é", "€"]) {
    for (let i = 0; i < 20; i++) {
      const [before, after] = [filler.repeat(i), filler.repeat(20 - i)];
      assertEqual(JSON.stringify(`${before}"${after}`), `"${before}\\"${after}"`);
      assertEqual(JSON.parse(`"${before}\\t${after}"`), `${before}\t${after}`);
      assertThrows(SyntaxError, () => JSON.parse(`"${before}\t${after}"`), `position ${i + 1} `);
    }
  }
});

test("parse tells similar objects apart", () => {
  const objects = JSON.parse('[{"a":1,"b":2},{"b":3,"a":4},{"a":5,"a":6},{"a":7},{"axbc":8},{"aybc":9},{"b":0,"1":1}]');
  assertEqual(objects.map((object) => Object.entries(object).join(" ")), ["a,1 b,2", "b,3 a,4", "a,6", "a,7", "axbc,8", "aybc,9", "1,1 b,0"]);
  for (const size of [1, 20, 128, 129, 300]) {
    const object = Object.fromEntries(Array.from({ length: size }, (_, i) => ["k" + i, [i]]));
    assertEqual(Object.entries(JSON.parse(JSON.stringify(object))), Object.entries(object));
  }
});

test("a syntax error says where", () => {
  assertThrows(SyntaxError, () => JSON.parse('{\n"a":1,}'), "at position 8 (line 2 column 7)");
  assertThrows(SyntaxError, () => JSON.parse("<html>"), `Unexpected token '<', "<html>" is not valid JSON`);
  assertThrows(SyntaxError, () => JSON.parse("[1,"), "Unexpected end of JSON input");
  for (const text of ["01", "1.", "-", "+1", "[1,]", "'a'", '"\\x"', "nul", "1 1", "\u00a01"]) {
    assertThrows(SyntaxError, () => JSON.parse(text));
  }
});

test("stringify sees an object change under it", () => {
  const changes = [
    [(object) => delete object.b, '{"a":0,"c":3}'],
    [(object) => (object.b = object.d = 9), '{"a":0,"b":9,"c":3}'],
    [(object) => Object.defineProperty(object, "b", { get: () => 8, enumerable: false }), '{"a":0,"b":8,"c":3}'],
    [(object) => delete Object.setPrototypeOf(object, { b: 7 }).b, '{"a":0,"b":7,"c":3}'],
  ];
  for (const [change, expected] of changes) {
    for (const wrap of [(object) => object, (object) => new Proxy(object, {})]) {
      const object = { a: { toJSON: () => (change(object), 0) }, [Symbol()]: 1, b: 2, c: 3 };
      assertEqual(JSON.stringify(wrap(object)), expected);
    }
  }
  const array = [{ toJSON: () => (array.length = 1) }, 2];
  assertEqual(JSON.stringify(array), "[1,null]");
});

test("stringify sees a toJSON that is added on the way", () => {
  class Item {}
  const add = { get x() { Item.prototype.toJSON = () => "late"; } };
  assertEqual(JSON.stringify([new Item(), add, new Item()]), '[{},{},"late"]');
});

test("replacers, gaps and wrappers", () => {
  assertEqual(JSON.stringify({ b: [1, {}], a: [], c: 1 }, ["a", "b", "a"], 1), '{\n "a": [],\n "b": [\n  1,\n  {}\n ]\n}');
  assertEqual(JSON.stringify([1], (key, value) => (key === "0" ? Object("s") : value), "0123456789x"), '[\n0123456789"s"\n]');
  assertEqual(JSON.stringify([undefined, test, Symbol(), NaN, Object(1), Object(false), , -0]), "[null,null,null,null,1,false,null,0]");
  assertThrows(TypeError, () => JSON.stringify(1n), "BigInt");
});

test("source text can be read and written", () => {
  const reviver = (key, value, { source }) => (typeof value === "number" ? JSON.rawJSON(source) : value);
  assertEqual(JSON.stringify(JSON.parse('{"a":0,"a":[1.0, 12345678901234567890]}', reviver)), '{"a":[1.0,12345678901234567890]}');
  const sources = [];
  JSON.parse("[1, 2]", function (key, value, context) {
    this[1] = 3;
    sources.push(context.source);
  });
  assertEqual(sources, ["1", undefined, undefined]);
  assertThrows(SyntaxError, () => JSON.rawJSON("{}"));
});

test("a cycle is found at any depth, and sharing is not one", () => {
  for (const depth of [0, 31, 32, 100]) {
    const inner = {};
    let outer = [inner, inner];
    for (let i = 0; i < depth; i++) outer = [outer];
    assertEqual(JSON.stringify(outer).length, 2 * depth + 7);
    inner.self = inner;
    assertThrows(TypeError, () => JSON.stringify(outer), "property 'self' closes the circle");
  }
});

test("endless nesting and endless text throw", () => {
  assertThrows(RangeError, () => JSON.parse("[".repeat(1e6)));
  assertThrows(RangeError, () => JSON.stringify(0, () => [0]));
  assertThrows(RangeError, () => JSON.parse("[0,0]", function () { this[1] = this; }));
  assertThrows(RangeError, () => JSON.stringify(new Array(2 ** 32 - 1)), "Invalid string length");
});
