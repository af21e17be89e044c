// A change to what a RegExp inherits is seen. A realm notices only the first, so each case has its own.
// flags: --test262

const CASES = {
  exec: ["RegExp.prototype.exec = () => null", "/a/.test('a')", false],
  flags: ["getter(RegExp.prototype, 'flags', '')", "'aa'.match(/a/g).length", 1],
  global: ["getter(RegExp.prototype, 'global', false)", "'aa'.replace(/a/g, 'b')", "ba"],
  hasIndices: ["getter(RegExp.prototype, 'hasIndices', true)", "/a/.flags", "d"],
  ignoreCase: ["getter(RegExp.prototype, 'ignoreCase', true)", "'xAy'.split(/a/).length", 2],
  sticky: ["getter(RegExp.prototype, 'sticky', true)", "/a/.flags", "y"],
  match: ["RegExp.prototype[Symbol.match] = () => 1", "'a'.match(/a/)", 1],
  replace: ["RegExp.prototype[Symbol.replace] = () => 1", "'a'.replace(/a/, 'b')", 1],
  search: ["RegExp.prototype[Symbol.search] = () => 1", "'a'.search(/a/)", 1],
  split: ["delete RegExp.prototype[Symbol.split]", "'x/a/y'.split(/a/).join()", "x,y"],
  constructor: ["RegExp.prototype.constructor = { [Symbol.species]: Dash }", "'a-b'.split(/a/).join()", "a,b"],
  species: ["getter(RegExp, Symbol.species, Dash)", "'a-b'.split(/a/).join()", "a,b"],
};

const HELPERS = `
  function getter(object, key, value) { Object.defineProperty(object, key, { get: () => value }); }
  function Dash() { return /-/y; }`;

for (const [name, [change, expression, expected]] of Object.entries(CASES)) {
  test(name, () => {
    const realm = $262.createRealm();
    realm.evalScript(HELPERS);
    assert(realm.evalScript(expression) !== expected, "the change would show nothing");
    realm.evalScript(change);
    assertEqual(realm.evalScript(expression), expected);
  });
}
