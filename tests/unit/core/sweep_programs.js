// Small programs that together touch every subsystem, for sweep_test.cpp. Each may be run again after a stop, so
// none depends on what an earlier run has left.
({
  arrays() {
    const all = [];
    for (let i = 0; i < 300; i++) all.push(i % 3 ? i : i + 0.5);
    all[400] = "far";
    all[1e6] = "sparse";
    all.length = 310;
    const sorted = all.filter(Number.isFinite).toSorted((a, b) => b - a);
    sorted.splice(5, 2, ...sorted.slice(0, 60));
    sorted.unshift(sorted.shift(), [[1], [2]]);
    return [sorted.flat(2).concat(all).reverse().join(), Array.from({ length: 90 }, (_, i) => `k${i}`).sort()];
  },

  objects() {
    class Node {
      #weight = 1;
      constructor(next, value) {
        this.next = next;
        this.value = value;
      }
      get total() {
        return this.#weight + this.value;
      }
    }
    let list = null;
    for (let i = 0; i < 300; i++) list = new Node(list, i < 250 ? i : i / 2);
    const table = { __proto__: list };
    for (let i = 0; i < 200; i++) table[`key${i}`] = i;
    for (const key in table) if (key.endsWith("7")) delete table[key];
    const seen = new Proxy(Object.freeze({ ...table }), { ownKeys: Reflect.ownKeys });
    return [list.total, Object.entries(seen).length, Object.keys(Object.groupBy(Object.values(table), (n) => n % 9))];
  },

  strings() {
    let text = "";
    for (let i = 0; i < 200; i++) text += i % 50 ? `word${i} ` : "Stra\u00dfe e\u0301 ";
    const parts = text.toUpperCase().normalize("NFC").padEnd(3000, "-").split(" ");
    const coded = encodeURIComponent(text.replaceAll("word", "$&\u20ac"));
    return [parts.length, decodeURIComponent(coded).repeat(3).lastIndexOf("7"), text.localeCompare(coded), [...text]];
  },

  patterns() {
    const text = "2026-01-02 \u00e9t\u00e9 ab".repeat(40);
    const date = new RegExp("(?<year>\\d{4})-(\\d\\d)", "gd");
    const words = text.replace(/\p{L}+/giu, (word) => word.length);
    return [[...text.matchAll(date)].map((found) => found.indices.groups.year), words, text.split(/(a|b)+/)];
  },

  json() {
    const value = Array.from({ length: 60 }, (_, id) => ({ id, name: "\u20ac\n".repeat(id), tags: [id / 4, null] }));
    const text = JSON.stringify(value, null, 2);
    return JSON.parse(text, (key, item) => (key === "id" ? new Date(item * 1e10).toISOString() : item));
  },

  bigints() {
    const large = 7n ** 9000n;
    const text = ((large * large) / (large - 5n)).toString();
    return [BigInt(text) % 1000003n, BigInt.asIntN(5000, -large << 70n) >> 4990n, (0.1).toFixed(90)].map(String);
  },

  collections() {
    const keys = Array.from({ length: 150 }, (_, i) => (i % 2 ? { i } : `s${i}`));
    const map = new Map(keys.map((key, i) => [key, i]));
    const weak = new WeakMap();
    for (const [key, i] of map) i % 2 ? weak.set(key, new WeakRef(key)) : map.delete(key);
    new FinalizationRegistry(() => {}).register(keys[1], 1);
    return [new Set(keys).difference(map).size, weak.get(keys[3]).deref().i, map.values().drop(70).toArray()];
  },

  buffers() {
    const buffer = new ArrayBuffer(4096, { maxByteLength: 1 << 16 });
    const numbers = new Float64Array(buffer).map((_, i) => Math.sin(i));
    buffer.resize(20000);
    const bytes = new Uint8Array(buffer.transferToFixedLength(9000));
    bytes.set(numbers.toSorted().map((n) => n * 100));
    const shared = new Int32Array(new SharedArrayBuffer(4096));
    return [Uint8Array.fromBase64(bytes.toBase64()).toHex(), Atomics.add(shared, 1, 2), bytes.slice(9).join()];
  },

  compilers() {
    const body = Array.from({ length: 150 }, (_, i) => `if (a === ${i}) b = "${i}";`).join("\n");
    const large = new Function("a", `let b; ${body} return b;`);
    const scoped = eval("(function (o) { with (o) return eval('x + y'); })");
    const results = [];
    for (let i = 0; i < 3; i++) results.push(large(i), scoped({ x: i, y: 1 }));
    return results;
  },

  loops() {
    const point = (x, y) => ({ x, y });
    function sum(...items) {
      return items.reduce((total, item) => total + item, arguments.length);
    }
    const step = ({ x, y }, by) => point(y, sum(x, by) % 1000);
    let at = point(1, 2);
    const trail = [];
    for (let i = 0; i < 130; i++) {
      try {
        at = step(at, i);
        if (i % 40 === 0) throw at;
      } catch (thrown) {
        trail.push(() => thrown.x + i);
      } finally {
        at.y++;
      }
    }
    return [at, trail.map((read) => read())];
  },

  recursions() {
    const ways = (n, tag) => (n < 2 ? 1 : (ways(n - 1, tag) + ways(n - 2, tag)) % 1009);
    const deep = (n) => (n === 0 ? new Error("deep").stack.length > 0 : deep(n - 1));
    return [ways(18, "a"), deep(30)];
  },

  async coroutines() {
    function* count(limit) {
      for (let i = 0; i < limit; i++) yield i;
    }
    async function* relay() {
      yield* count(40);
    }
    const stack = new AsyncDisposableStack();
    const seen = await Array.fromAsync(relay());
    stack.defer(async () => seen.push("disposed"));
    await stack.disposeAsync();
    return Promise.allSettled([...seen, Promise.any([Promise.reject(1)]).catch((error) => error.errors)]);
  },

  async modules() {
    const name = `module${Math.random()}`;
    const [code, data] = await Promise.all([import(name), import(name, { with: { type: "json" } })]);
    return [Object.keys(code), code.next() - code.next(), data.default];
  },

  async library() {
    const value = { map: new Map([[1, new Uint8Array(3000)]]), text: btoa("x".repeat(900)), list: Array(70).fill(1) };
    const copy = await new Promise((resolve) => setTimeout(resolve, 0, structuredClone(value)));
    console.log("%s", "seen", copy.list.slice(0, 2));
    return new TextDecoder().decode(new TextEncoder().encode(atob(copy.text) + "\u20ac"));
  },
});
