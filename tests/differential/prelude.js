// Loaded before each generated program: the things that its functions work on, and how results are written down.
/* exported attempt, fresh, resize, total, pick, spread, adder, lister, compose, record, count, wait */
/* exported walk, itemOf, varied, bulky, descend, Point3, Box, ODD_NANS, LIMITS, KEY */
var effects = 0;
var kept = null;
const KEY = Symbol("key");
const LIMITS = Object.freeze({ low: -3, high: 2147483647, inner: Object.freeze([1, 2.5, "3"]) });
// NaNs whose bits look like an object, an integer and undefined.
const ODD_NANS = new Float64Array(new Uint32Array([1, 0xfffa0000, 7, 0xfff90000, 0xfffffffa, 0xffffffff, 0, 0]).buffer);

class Point {
  #secret = 1;
  constructor(x, y) {
    this.x = x;
    this.y = y;
    this.next = null;
  }
  sum(extra) {
    return this.x + this.y + extra;
  }
  tick() {
    return this.#secret++;
  }
  get twice() {
    return this.x * 2;
  }
  set twice(value) {
    this.x = value / 2;
  }
}

class Point3 extends Point {
  z = 3;
  sum(extra) {
    return super.sum(extra) + this.z;
  }
}

function Box(x, y) {
  this.x = x;
  if (y !== undefined) this.y = y;
}
Box.prototype.sum = function (extra) {
  return this.x - extra;
};
Box.size = 2;
Box.prototype.tick = () => 0;

function total() {
  let sum = 0;
  for (let i = 0; i < arguments.length; i++) sum += arguments[i];
  return sum;
}
const pick = (first, second = 5, third) => (third === undefined ? second : first);
const spread = (first, ...rest) => rest.length + first;
const itemOf = (list, at) => list[at];
const adder = (first) => (second) => first + second;
const lister = (first) => (second) => [first, second];
const compose = (outer, inner) => (value) => outer(inner(value));
const record = (x, y) => ({ x, y, sum: (extra) => x + extra, tick: () => y++ });
function* count(from, limit) {
  for (let i = 0; i < limit; i++) from += (yield from + i) ?? 1;
  return from;
}
function* walk(items, change) {
  for (const item of items) yield change(item);
}
// More shapes than a cache lists.
const varied = (kind) => (kind === 13 ? { get x() { return ++effects; } } : { ["k" + (kind % 9)]: kind, x: 1, y: 0.5 });
// Too long to inline.
const bulky = new Function("a", "b", "c", "d", "e", "f", "g", "h",
  `let k = c | 0; ${"k = (k * 3 + 1) | 0;".repeat(70)} return [a, b * 0.5, k, d, e, f, g, h, typeof new.target];`);
const descend = (depth, held) => (effects++, depth > 0 ? descend(depth - 1, held) + descend(depth - 2, held) : held - 1);
async function wait(from, limit) {
  for (let i = 0; i < limit; i++) from += await i;
  return from;
}

function resize(view, length) {
  if (view?.buffer?.resizable && !view.buffer.detached) view.buffer.resize(length * view.BYTES_PER_ELEMENT);
  else if (length === 0 && view?.buffer?.byteLength > 0) view.buffer.transfer();
}

const fresh = {
  point: () => new Point(1, 2),
  integers: () => [3, 1, 4, 1, 5, 9, 2, 6],
  resizable: () => new Int32Array(new ArrayBuffer(32, { maxByteLength: 64 })),
};

const attempt = (function () {
  const { stringify } = JSON;
  const { is } = Object;
  const numbers = new Map();
  // Keeps apart all that a script can tell apart, identity included.
  function replace(key, value) {
    if (typeof value !== "object" || value === null) return is(value, -0) ? "-0" : typeof value + String(value);
    if (numbers.has(value)) return numbers.get(value);
    numbers.set(value, numbers.size);
    return value.length > 1000 ? value.length : value;
  }
  return function (target, ...values) {
    let result;
    try {
      result = target(...values);
    } catch (error) {
      result = error instanceof Error ? error.name + error.message : error;
    }
    numbers.clear();
    try {
      print(stringify([result, effects, kept], replace));
    } catch (error) {
      print(error?.name);
    }
  };
})();
