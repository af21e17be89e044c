// flags: --test262
// trace(--eager): compile +write .*optimizing
// Applies seeded random operations to packed objects and arrays, and to a model of them that is made of Maps.

let state = 0;
function below(limit) {
  state = (Math.imul(state, 1103515245) + 12345) >>> 0;
  return (state >>> 8) % limit;
}
const oneOf = (list) => list[below(list.length)];

const VALUES = [0, 1, -7, 2 ** 31, 0.5, -0, NaN, "text", null, undefined, { other: 1 }, 5n];
const KEYS = ["x", "y", "next", "name", "extra", "0", "1", "2", "5", "70000"];
const PROTOTYPES = [null, Object.prototype, { extra: "inherited" }, Object.freeze({ y: "fixed", 5: "fixed" })];
const isIndex = (key) => key < "a";

class Model {
  constructor(object) {
    this.isArray = Array.isArray(object);
    this.length = object.length;
    this.hasFixedLength = false;
    this.isExtensible = true;
    this.prototype = Object.getPrototypeOf(object);
    this.own = new Map(Object.entries(object).map(([key, value]) => [key, Model.data(value)]));
  }
  static data(value, writable = true, enumerable = true, configurable = true) {
    return { value, writable, enumerable, configurable };
  }
  read(key) {
    return this.own.has(key) ? this.own.get(key).value : this.prototype?.[key];
  }
  define(key, wanted) {
    const old = this.own.get(key);
    const grows = this.isArray && isIndex(key) && +key >= this.length;
    if (old ? !old.configurable : !this.isExtensible || (grows && this.hasFixedLength)) {
      const keepsFlags = old && !wanted.configurable && wanted.enumerable === old.enumerable;
      if (!keepsFlags || (!old.writable && (wanted.writable || !Object.is(old.value, wanted.value)))) return;
    }
    this.own.set(key, wanted);
    if (grows) this.length = +key + 1;
  }
  write(key, value) {
    const old = this.own.get(key);
    const inherited = this.prototype && Object.getOwnPropertyDescriptor(this.prototype, key);
    if ((old ?? inherited)?.writable !== false) this.define(key, old ? { ...old, value } : Model.data(value));
  }
  remove(key) {
    if (this.own.get(key)?.configurable) this.own.delete(key);
  }
  restrict(freezes) {
    this.isExtensible = false;
    this.hasFixedLength ||= freezes;
    for (const each of this.own.values()) Object.assign(each, { configurable: false, writable: each.writable && !freezes });
  }
  resize(length) {
    if (this.hasFixedLength) return;
    for (const key of this.keys().filter(isIndex).reverse()) {
      if (+key >= length) this.remove(key);
      if (this.own.has(key)) length = Math.max(length, +key + 1);
    }
    this.length = length;
  }
  keys() {
    const all = [...this.own.keys()];
    return [...all.filter(isIndex).sort((a, b) => a - b), ...all.filter((key) => !isIndex(key))];
  }
}

// As text, so that each round has layouts that no earlier one has spoiled.
const CLASSES = `
  class Base { constructor(i) { this.x = i; this.y = i + 0.5; } }
  class Derived extends Base { next = null; name = "n"; }`;
const MAKERS = ["({x: i, y: 0.5, next: null})", "new Base(i)", "new Derived(i)", "[i, 2, 3]", "[i, 2.5]", "new Array(4)"];

// Each key has its own site, so that caches and compiled code take part.
const accessors = (body) => Object.fromEntries(KEYS.map((key) => [key, (0, eval)(body(isIndex(key) ? `o[${key}]` : `o.${key}`))]));

function runRound(writers, readers, make) {
  const pairs = Array.from({ length: 12 }, (_, i) => make(i)).map((object) => [object, new Model(object)]);
  for (let step = 0; step < 150; step++) {
    const [object, model] = oneOf(pairs);
    const key = oneOf(below(2) ? KEYS : [...model.own.keys(), "x"]);
    const value = below(3) ? below(100) : oneOf(VALUES);
    const choice = below(40);
    if (choice < 26) {
      writers[key](object, value);
      model.write(key, value);
    } else if (choice < 31) {
      delete object[key];
      model.remove(key);
    } else if (choice < 34) {
      const wanted = Model.data(value, below(2) > 0, below(2) > 0, below(3) > 0);
      Reflect.defineProperty(object, key, wanted);
      model.define(key, wanted);
    } else if (choice < 35) {
      const freezes = below(2) > 0;
      (freezes ? Object.freeze : Object.seal)(object);
      model.restrict(freezes);
    } else if (choice < 36) {
      const prototype = oneOf(PROTOTYPES);
      Reflect.setPrototypeOf(object, prototype);
      if (model.isExtensible) model.prototype = prototype;
    } else if (choice < 39 && model.isArray) {
      const length = below(8);
      object.length = length;
      model.resize(length);
    } else if (below(8) === 0) {
      $262.gc();
    }
    assert(Object.is(readers[key](object), model.read(key)), `reading ${key} at step ${step}`);
  }
  for (const [object, model] of pairs) {
    assertEqual(Object.getOwnPropertyNames(object).filter((key) => key !== "length"), model.keys());
    for (const [key, wanted] of model.own) assertEqual(Object.getOwnPropertyDescriptor(object, key), wanted, key);
    assertEqual([object.length, Object.isExtensible(object)], [model.length, model.isExtensible]);
    assert(Object.getPrototypeOf(object) === model.prototype);
  }
}

for (let seed = 1; seed <= Number(globalThis.SEEDS ?? 12); seed++) {
  test(`seed ${seed}`, () => {
    state = seed;
    const writers = accessors((place) => `(function write(o, value) { ${place} = value; })`);
    const readers = accessors((place) => `(function read(o) { return ${place}; })`);
    runRound(writers, readers, new Function(`${CLASSES}; return (i) => ${MAKERS[seed % MAKERS.length]};`)());
  });
}
