test("a message names the culprit", () => {
  const config = { parts: [1] };
  assertThrows(TypeError, () => config.load(), "config.load is not a function");
  assertThrows(TypeError, () => config.parts[0](), "config.parts[0] is not a function");
  assertThrows(TypeError, () => config.load(...[1]), "config.load is not a function");
  assertThrows(TypeError, () => new config.parts(), "config.parts is not a constructor");
  assertThrows(TypeError, () => [...config], "config is not iterable");
  assertThrows(TypeError, () => Math.max(...config), "Spread syntax requires");
  assertThrows(TypeError, () => { const [first] = config; }, "config is not iterable");
  assertThrows(TypeError, () => { for (const item of config.missing); }, "config.missing is not iterable");
  assertThrows(TypeError, () => config.user.name, "Cannot read properties of undefined (reading 'name')");
  assertThrows(ReferenceError, () => { early; let early; }, "Cannot access 'early' before initialization");
});

test("classes", () => {
  class Point {
    #method() {}
    static use(object) { object.#method(); }
  }
  assertThrows(TypeError, () => Point(), "Class constructor Point cannot be invoked without 'new'");
  assertThrows(TypeError, () => Point.use({}), "Receiver must be an instance of class Point");
});

test("a trace names a function after the property that it is assigned to", () => {
  function Shape() {}
  Shape.prototype.draw = function () { return new Error().stack; };
  assertEqual(Shape.prototype.draw.name, "");
  assert(new Shape().draw().includes("at Shape.draw ("));
});
