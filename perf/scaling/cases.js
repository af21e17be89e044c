// Runs the case scriptArgs[0] at scriptArgs[1] times its size. With no arguments it lists the cases.
const repeat = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const scrambled = (i) => Math.imul(i, 2654435761) >>> 8;

const CASES = {
  "sort numbers": (n) => repeat(n * 2, scrambled).sort((a, b) => a - b).length,
  "sort strings": (n) => repeat(n, (i) => `k${scrambled(i)}`).sort().length,
  parse: (n) => (0, eval)(`(() => {${repeat(n / 2, (i) => `function f${i}(a) { return a + ${i}; }`).join("\n")}})`).length,
  "one huge function": (n) => {
    const run = new Function("a", `${repeat(n / 5, (i) => `if (a & ${i}) a = (a * 3 + ${i}) | 0;`).join("\n")} return a;`);
    return repeat(200, run).length;
  },
  "append and index": (n) => {
    let text = "a";
    for (let i = 0; i < n * 20; i++) text += text[i >> 1];
    return text.length;
  },
  "shift queue": (n) => {
    const queue = repeat(n * 5, (i) => i);
    for (let i = 0; i < n * 10; i++) queue.push(queue.shift());
    while (queue.length > 0) queue.shift();
  },
  "unshift queue": (n) => {
    const queue = [];
    for (let i = 0; i < n * 10; i++) queue.unshift(i);
    for (let i = 0; i < n * 10; i++) queue.unshift(queue.pop());
  },
  "shift with a hole": (n) => {
    const queue = repeat(n * 5, (i) => i);
    queue.length++;
    while (queue.length > 1) queue.unshift(queue.shift()), queue.splice(0, 1);
  },
  "rising ids": (n) => {
    const table = {};
    for (let id = 0; id < n * 10; id++) {
      table[id] = id;
      delete table[id - n / 10];
    }
  },
  "cut and regrow": (n) => {
    const array = repeat(n * 5, (i) => i);
    while (array.length > 2) array.push(0), (array.length -= 2);
  },
  "sparse walks": (n) => {
    const array = [];
    for (let i = 0; i < n / 2; i++) array[i * 5000] = i;
    array.forEach((item, i) => i % 5000 || (array[i + 2500] = item));
    array.reverse().shift();
    while (array.length > 5000) array.length -= 5000;
  },
  "deep prototype chain": (n) => {
    let scope = { level: 0 };
    for (let i = 0; i < n; i++) (scope = Object.create(scope)).level = i;
  },
  "many variables": (n) => new Function(repeat(n, (i) => `let v${i} = ${i};`).join(""))(),
  "Map churn": (n) => {
    const map = new Map();
    for (let i = 0; i < n * 10; i++) {
      map.set(i, i);
      if (i >= n) map.delete(map.keys().next().value);
    }
  },
  "object churn": (n) => {
    const object = {};
    for (let i = 0; i < n * 3; i++) {
      object[`k${i}`] = i;
      delete object[`k${i - n}`];
    }
  },
  // Keys that the usual unseeded hashes send to one bucket.
  "colliding keys": (n) => {
    const map = new Map();
    const object = {};
    for (let i = 0; i < n / 5; i++) {
      const text = i.toString(2).padStart(20, 0).replaceAll(0, "Aa").replaceAll(1, "BB");
      for (const key of [text, i * 2 ** 14, i * 2 ** 32, BigInt(i) << 64n]) object[key] = map.set(key, i).size;
    }
  },
  JSON: (n) => JSON.parse(JSON.stringify(repeat(n * 2, (i) => ({ id: i, name: `n${i}`, tags: [i, 0.5] })))).length,
  "global pattern": (n) => {
    const text = "lorem 12 ipsum\n".repeat(n * 2);
    return text.replace(/\d+/g, (digits) => digits.length).length + [...text.matchAll(/^\w/gm)].length;
  },
};

if (scriptArgs.length === 0) print(Object.keys(CASES).join("\n"));
else CASES[scriptArgs[0]](1e5 * scriptArgs[1]);
