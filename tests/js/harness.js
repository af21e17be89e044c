// Loaded before each test file. It keeps its own references to builtins, since tests change them.
/* exported test, assert, assertEqual, assertThrows */
const { test, assert, assertEqual, assertThrows } = (function () {
  "use strict";

  const { is, getPrototypeOf } = Object;
  const { ownKeys } = Reflect;
  const { isArray } = Array;
  const { setTimeout, clearTimeout, print, Error, String } = globalThis;
  const objectPrototype = Object.prototype;
  // How long an async test may leave the event loop idle before it counts as never finishing.
  const PATIENCE_MS = 20000;

  function isPlain(value) {
    if (typeof value !== "object" || value === null) return false;
    return isArray(value) || getPrototypeOf(value) === objectPrototype || getPrototypeOf(value) === null;
  }

  function show(value, depth = 0) {
    if (typeof value === "string") return `"${value}"`;
    if (typeof value === "bigint") return value + "n";
    if (is(value, -0)) return "-0";
    if (!isPlain(value)) {
      try {
        return String(value);
      } catch {
        return typeof value;
      }
    }
    if (depth > 3) return "...";
    const keys = ownKeys(value);
    let text = "";
    for (let i = 0; i < keys.length && i < 50; i++) {
      const key = keys[i];
      if (isArray(value) && key === "length") continue;
      const label = isArray(value) && key === String(i) ? "" : String(key) + ": ";
      text += (text ? ", " : "") + label + show(value[key], depth + 1);
    }
    return isArray(value) ? `[${text}]` : `{${text}}`;
  }

  // Arrays are compared by length and elements, where a hole is not undefined; plain objects by their own
  // keys, in any order.
  function areEqual(left, right) {
    if (is(left, right)) return true;
    if (!isPlain(left) || !isPlain(right) || isArray(left) !== isArray(right)) return false;
    if (isArray(left)) {
      if (left.length !== right.length) return false;
      for (let i = 0; i < left.length; i++) {
        if (i in left !== i in right || !areEqual(left[i], right[i])) return false;
      }
      return true;
    }
    const keys = ownKeys(left);
    if (keys.length !== ownKeys(right).length) return false;
    for (let i = 0; i < keys.length; i++) {
      if (!(keys[i] in right) || !areEqual(left[keys[i]], right[keys[i]])) return false;
    }
    return true;
  }

  let failures = 0;

  // The other tests still run; the timer then makes the shell exit with status 1.
  function fail(name, error) {
    print(`FAIL ${name}: ${error?.stack ?? show(error)}`);
    if (failures++ > 0) return;
    setTimeout(() => {
      throw new Error(`${failures} failed`);
    });
  }

  async function finish(name, promise) {
    const timer = setTimeout(() => fail(name, "it never finished"), PATIENCE_MS);
    try {
      await promise;
    } catch (error) {
      fail(name, error);
    }
    clearTimeout(timer);
  }

  return {
    // Runs `body` now. If it returns a promise, that must be fulfilled.
    test(name, body) {
      try {
        const result = body();
        if (typeof result?.then === "function") finish(name, result);
      } catch (error) {
        fail(name, error);
      }
    },

    assert(condition, message = "assertion failed") {
      if (!condition) throw new Error(message);
    },

    // SameValue, and deep for arrays and plain objects.
    assertEqual(actual, expected, message) {
      if (areEqual(actual, expected)) return;
      throw new Error(`${message === undefined ? "" : message + ": "}expected ${show(expected)}, got ${show(actual)}`);
    },

    // `body` must throw an instance of `type` whose message contains `text`. Returns the error.
    assertThrows(type, body, text = "") {
      try {
        body();
      } catch (error) {
        if (error instanceof type && (text === "" || String(error.message).includes(text))) return error;
        throw new Error(`expected ${type.name}${text && ` with "${text}"`}, got ${show(error)}`);
      }
      throw new Error(`expected ${type.name}, but nothing was thrown`);
    },
  };
})();
