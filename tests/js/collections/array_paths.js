// A method must do the same on a plain array, where it works on the elements directly, as on an array that
// forces the standard's steps.

class Subclass extends Array {
  static get [Symbol.species]() {
    return Array;
  }
}

const object = {};
const samples = [
  () => [],
  () => [3, 1, 2, 1],
  () => [1.5, NaN, -0, 2],
  () => ["b", object, undefined, 1, null, 7n],
  () => [1, , "a", ,],
  () => Object.assign(new Array(5), [4, 2]),
];

// Holes become visible, and arrays of either class compare equal.
function spell(value) {
  if (!Array.isArray(value)) return value;
  const items = [];
  for (let i = 0; i < value.length; i++) items.push(i in value ? value[i] : "hole");
  return items;
}

function agree(name, ...argumentLists) {
  test(`${name} agrees with the standard's steps`, () => {
    for (const make of samples) {
      for (const args of argumentLists) {
        const plain = make();
        const generic = Object.setPrototypeOf(make(), Subclass.prototype);
        assertEqual(spell(plain[name](...args)), spell(generic[name](...args)));
        assertEqual(spell(plain), spell(generic));
      }
    }
  });
}

const searches = [[1], [2, -1], [0], [NaN], [undefined], ["a"], [object], [7n], [1.5], [1, 2], [2 ** 32 + 1]];
agree("indexOf", ...searches);
agree("lastIndexOf", ...searches);
agree("includes", ...searches);
agree("push", [], [1], [0.5, "x"]);
agree("pop", []);
agree("shift", []);
agree("unshift", [], [1], [0.5], ["x", 1]);
agree("splice", [], [1], [1, 1], [0, 0, 0.5], [1, 2, "x"], [-1, 5, 1, 2, 3]);
agree("slice", [], [1], [1, -1], [3, 1]);
agree("concat", [], [1, [2]], [[0.5], "x"], [[1, , 3]], [object], [[], []]);
agree("fill", [0], [0.5, 1], ["x", 1, 3], [1, 4]);
agree("copyWithin", [0, 1], [1, 0], [2, 0, 1]);
agree("reverse", []);
agree("sort", [], [() => -1]);
agree("join", [], [""], ["\u2192"]);
agree("toReversed", []);
agree("toSpliced", [], [1], [1, 1, "x"], [0, 0, 0.5], [9, 9, 1, object], [0, 9]);

test("copies with a change, of arrays in each mode", () => {
  for (const items of [[3, 1, 2], [0.5, -0, NaN], ["a", object, undefined], [1, , 3]]) {
    const [first, second, third] = items;
    for (const array of [items, Object.freeze(items.slice())]) {
      assertEqual(spell(array.toReversed()), [third, second, first]);
      for (const item of [7, 1.5, object]) {
        assertEqual(spell(array.with(-1, item)), [first, second, item]);
        assertEqual(spell(array.toSpliced(0, 1, item, item)), [item, item, second, third]);
      }
      assertEqual(array.with(0, 0).push(1), 4);
    }
  }
});

test("a conversion that shrinks the array is seen", () => {
  const shrinking = (array, index) => ({ valueOf: () => ((array.length = 1), index) });
  const run = (operation) => spell(operation([1, 2, 3]));
  assertEqual(run((a) => a.slice(shrinking(a, 0))), [1, "hole", "hole"]);
  assertEqual(run((a) => a.fill(9, shrinking(a, 2))), [1, "hole", 9]);
  assertEqual(run((a) => a.with(shrinking(a, 1), 9)), [1, 9, undefined]);
  assertEqual(run((a) => a.toSpliced(shrinking(a, 0), 1)), [undefined, undefined]);
  assertEqual(run((a) => a.indexOf(3, shrinking(a, 0))), -1);
  assertEqual(run((a) => a.includes(undefined, shrinking(a, 0))), true);
  assertEqual(run((a) => (a.splice(shrinking(a, 0), 1), a)), ["hole", "hole"]);
});

test("an own constructor or isConcatSpreadable is seen", () => {
  class Other extends Array {}
  assert(Object.assign([1], { constructor: Other }).slice() instanceof Other);
  const unspread = Object.assign([1], { [Symbol.isConcatSpreadable]: false });
  assert([].concat(unspread)[0] === unspread);
});

test("join gives empty text for a cycle, and recovers from a throw", () => {
  const cycle = [1];
  cycle.push([2, cycle]);
  assertEqual(cycle.join("-"), "1-2,");
  const failing = [Symbol()];
  assertThrows(TypeError, () => failing.join());
  failing[0] = 5;
  assertEqual(failing.join(), "5");
  assertEqual(["a", "\u2192", "c"].join("+"), "a+\u2192+c");
});

test("limits are refused at once", () => {
  assertThrows(RangeError, () => new Array(2 ** 32), "Invalid array length");
  assertThrows(RangeError, () => new Array(2 ** 31).join(), "Invalid string length");
  assertThrows(RangeError, () => Array.prototype.toSorted.call({ length: 2 ** 32 }), "Invalid array length");
  assertThrows(TypeError, () => Array.prototype.push.call({ length: 2 ** 53 - 1 }, 1));
});

test("messages name the method", () => {
  assertThrows(TypeError, () => [].map.call(null), "Array.prototype.map called on null or undefined");
  assertThrows(TypeError, () => [].indexOf.call(null), "Array.prototype.indexOf called on null or undefined");
  assertThrows(TypeError, () => [].reduce(() => {}), "Reduce of empty array with no initial value");
  assertThrows(TypeError, () => [].forEach(3), "3 is not a function");
});

test("Array.from reads @@iterator once", () => {
  let reads = 0;
  const iterable = {
    get [Symbol.iterator]() {
      reads++;
      return () => [1, 2].values();
    },
  };
  assertEqual(Array.from(iterable), [1, 2]);
  assertEqual(Array.from(iterable, (item, index) => item + index), [1, 3]);
  assertEqual(reads, 2);
});

// These come last, since they turn the direct paths off for good.
test("changes to the builtins are seen", () => {
  Array.prototype[Symbol.isConcatSpreadable] = false;
  assertEqual([1].concat([2]), [[1], [2]]);
  delete Array.prototype[Symbol.isConcatSpreadable];
  Array.prototype[1] = "inherited";
  const results = [[0, , 2].indexOf("inherited"), [0, ,].pop(), Object.hasOwn([0, , 2].slice(), 1)];
  Array.prototype.length = 0;
  assertEqual(results, [1, "inherited", true]);
});

test("what only reads gives the same for a frozen, sealed or closed array, and a copy that can be written", () => {
  const readers = [(a) => [...a], (a) => [0, ...a, 1], (a) => a.slice(1), (a) => a.concat([0.5], a), (a) => [1].concat(a), Array.from,
    (a) => [...new Set(a)], (a) => Array.of(...a), (a) => a.toReversed(), (a) => a.toSpliced(1, 1),
    (a) => searches.flatMap((args) => [a.indexOf(...args), a.lastIndexOf(...args), a.includes(...args)])];
  for (const restrict of [Object.freeze, Object.seal, Object.preventExtensions]) {
    for (const make of samples) {
      for (const read of readers) {
        const result = read(restrict(make()));
        assertEqual(spell(result), spell(read(make())));
        result[0] = "written";
        assertEqual([result[0], result.push(1), Object.isSealed(result)], ["written", result.length, false]);
      }
    }
  }
  const own = Object.freeze(Object.assign([1, 2], { [Symbol.iterator]: () => ["own"].values(), constructor: Subclass }));
  assertEqual([...own], ["own"]);
});
