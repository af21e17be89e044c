// flags: --memory-limit=12M
// trace(--eager): compile +drain .*optimizing
// Each test would pass the limit if storage were kept for what is gone.

const SIZE = 50000;
const ROUNDS = 40;
const filled = () => new Array(SIZE).fill(0.5);

function keepsLittle(shorten, expected) {
  const kept = Array.from({ length: ROUNDS }, () => {
    const array = filled();
    array[1] = 1.5;
    shorten(array);
    return array;
  });
  for (const array of kept) assertEqual(Object.values(array), expected);
}

function drain(array) { while (array.length > 2) array.pop(); }

test("cutting the length", () => keepsLittle((array) => (array.length = 2), [0.5, 1.5]));
test("pop", () => keepsLittle(drain, [0.5, 1.5]));
test("splice", () => keepsLittle((array) => array.splice(2), [0.5, 1.5]));
test("shift", () => keepsLittle((array) => { while (array.length > 100) array.splice(0, 49), array.shift(); while (array.length > 1) array.shift(); }, [0.5]));
test("delete", () => keepsLittle((array) => { for (let i = 2; i < SIZE - 1; i++) delete array[i]; }, [0.5, 1.5, 0.5]));

test("many short arrays", () => {
  const kept = Array.from({ length: 2000 }, () => Object.assign(new Array(1000).fill(0.5), { length: 1 }));
  assertEqual(kept.flat().length, 2000);
});

test("a table of rising ids", () => {
  for (const [table, step] of [[{}, 1], [[], 1], [{}, 1000], [[], 50]]) {
    const count = step === 1 ? 1.5e6 : 40000;
    for (let id = 0; id < count; id++) {
      table[id * step] = id;
      if (id >= 3) delete table[(id - 3) * step];
    }
    assertEqual(Object.values(table), [count - 3, count - 2, count - 1]);
  }
});

test("named keys", () => {
  const keys = Array.from({ length: 20000 }, (_, i) => `k${i}`);
  const last = (table) => table.k19999;
  const kept = Array.from({ length: 60 }, () => {
    const table = {};
    for (const key of keys) table[key] = key;
    for (let i = 1; i < keys.length - 1; i++) {
      delete table[keys[i]];
      if (i % 1000 === 0) assertEqual(last(table), "k19999");
    }
    table.added = 1;
    return table;
  });
  for (const table of kept) assertEqual(table, { k0: "k0", k19999: "k19999", added: 1 });
});
