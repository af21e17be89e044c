// For hostile.cpp: every builtin that a script can reach, and values that are too long, too deep or endless.
(function () {
  "use strict";

  const DEPTH = 1e5;
  const nest = (wrap, value) => {
    for (let i = 0; i < DEPTH; i++) value = wrap(value);
    return value;
  };
  const flat = (text) => (text.at(-1), text);
  const numbers = (count) => new Int32Array(count).map((_, i) => Math.imul(i, 2654435761));

  // The first two are harmless. Nothing here calls back into a script, whose calls would poll.
  const inputs = {
    nothing: () => undefined,
    "a function": () => Boolean,
    "a large number": () => 2 ** 29,
    "the largest integer": () => 2 ** 53 - 1,
    "a large BigInt": () => (1n << 400000n) - 1n,
    "a long string": () => flat("a".repeat(2 ** 22)),
    "a long needle": () => flat(`${"a".repeat(2 ** 15)}b${"a".repeat(2 ** 15)}`),
    "long accents": () => flat(`\u03a3${"\u0301\u0323".repeat(2 ** 20)}`),
    "long digits": () => flat("9".repeat(2 ** 22)),
    "long spaces": () => flat(" ".repeat(2 ** 22)),
    "deep brackets": () => flat("[(".repeat(DEPTH)),
    "a slow pattern": () => /(a+)+\1c/g,
    "an empty pattern": () => /(?:)/g,
    "an endless list": () => ({ length: 2 ** 53 - 1, raw: { length: 2 ** 53 - 1 }, [Symbol.isConcatSpreadable]: true }),
    "an endless iterator": () => ({
      __proto__: Iterator.prototype, next: Object, keys: Object.prototype.valueOf, has: Boolean, size: 1,
    }),
    "a sparse array": () => Array(2 ** 32 - 1),
    "a long array": () => Array.from(numbers(2 ** 18)),
    "a long typed array": () => new Uint8Array(2 ** 25),
    "a long list of floats": () => new Float64Array(numbers(2 ** 21)),
    "a large buffer": () => new ArrayBuffer(2 ** 25),
    "a large Set": () => new Set(numbers(2 ** 19)),
    "a large Map": () => new Map(numbers(2 ** 18).entries()),
    "many keys": () => Object.fromEntries(numbers(2 ** 17).values().map((n) => [`k${n}`, n])),
    "a deep array": () => nest((inner) => [inner], []),
    "a wide tree": () => Array(60).fill().reduce((inner) => [inner, inner], []),
    "a cycle": () => ((array) => (array.push(array), (array.cause = array)))([]),
    "deep prototypes": () => nest(Object.create, {}),
    "deep proxies": () => nest((inner) => new Proxy(inner, {}), function () {}),
    "deep bindings": () => nest((inner) => Object.defineProperty(inner.bind(), "name", { value: "" }), function () {}),
    "deep helpers": () => nest((inner) => inner.drop(0), [1].values()),
  };

  const builtins = [];
  const seen = new Set([globalThis]);
  function visit(holder, path) {
    for (const key of Reflect.ownKeys(holder)) {
      const { value, get, set } = Object.getOwnPropertyDescriptor(holder, key);
      for (const item of [value, get, set]) {
        if (Object(item) !== item || seen.has(item) || key === "constructor") continue;
        seen.add(item);
        const name = path + String(key);
        if (typeof item === "function") builtins.push({ name, holder, target: item });
        visit(item, `${name}.`);
      }
    }
  }
  visit(globalThis, "");
  visit(Object.getPrototypeOf(Int8Array), "TypedArray.");
  visit(Object.getPrototypeOf([].values().drop(0)), "IteratorHelper.prototype.");

  const made = new Map();
  const input = (name) => (made.has(name) ? made : made.set(name, inputs[name]())).get(name);
  const { apply, construct } = Reflect;

  return {
    inputs: Object.keys(inputs),
    builtins: builtins.map(({ name }) => name),
    // Gives the call, with its inputs made. A function that is no method takes its holder as the receiver.
    prepare(index, receiver, first, second) {
      const { name, holder, target } = builtins[index];
      const list = [input(first), input(second)];
      if (/^[A-Z]\w+$/.test(name) && receiver !== "nothing") return () => construct(target, list);
      const self = name.includes(".prototype.") ? input(receiver) : holder;
      return () => apply(target, self, list);
    },
  };
})();
