test("bind takes the name and length of an untouched function", () => {
  const bound = function add(a, b, c) {}.bind(null, 1);
  assertEqual([bound.name, bound.length], ["bound add", 2]);
  assertEqual((() => {}).bind(null, 1).length, 0);
});

test("bind takes a name and length that were computed or redefined", () => {
  const key = "computed";
  assertEqual({ [key]() {} }[key].bind().name, "bound computed");
  assertEqual(class { static name() {} }.bind().name, "bound ");
  function target() {}
  Object.defineProperty(target, "length", { value: Infinity });
  assertEqual(target.bind(null, 1).length, Infinity);
});

test("toString gives the source, and hides that of builtins", () => {
  assertEqual(String((a /* b */) => a), "(a /* b */) => a");
  assertEqual(String(Object.keys), "function keys() { [native code] }");
  assertEqual(String(Array.prototype.map), "function map() { [native code] }");
  assertEqual(String(Object.keys.bind()), "function () { [native code] }");
});

test("a wrong receiver is reported with the builtin's full name", () => {
  assertThrows(TypeError, () => Boolean.prototype.valueOf.call(1),
    "Method Boolean.prototype.valueOf called on incompatible receiver 1");
  assertThrows(TypeError, () => Reflect.get(Symbol.prototype, "description", []),
    "Method get Symbol.prototype.description called on incompatible receiver [object Array]");
  assertThrows(TypeError, () => Proxy({}, {}), "Constructor Proxy requires 'new'");
});

test("the text of a builtin leaves out a name that would not parse", () => {
  const getterText = (key) => String(Object.getOwnPropertyDescriptor(RegExp, key).get);
  assertEqual(getterText("$1"), "function get $1() { [native code] }");
  for (const key of ["$&", "$+", "$`", "$'"]) assertEqual(getterText(key), "function () { [native code] }");
});
