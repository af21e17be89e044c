// flags: --memory-limit=8M
// Each shape passes several times the memory limit through a chain of which only the end is in use. One dead
// register or stale word that names an early link would keep all later ones.
/* global scriptArgs */

const LINKS = Number(scriptArgs[1] ?? 60000);
const link = (value) => ({ value, next: null, load: new Array(80) });
const grow = (node) => (node.next = link(node.value + 1));

class Queue {
  head = null;
  tail = null;
  push(value) {
    const node = link(value);
    if (this.tail) this.tail.next = node;
    else this.head = node;
    this.tail = node;
  }
  shift() {
    const node = this.head;
    this.head = node.next;
    if (!this.head) this.tail = null;
    return node.value;
  }
}

function follow(node, count) {
  while (node.value < count) node = grow(node);
  return node.value;
}
// `arguments` keeps it from taking arguments in registers.
function followCopy(first, count, missing) {
  let node = first;
  for (let i = missing ?? arguments.length - 2; i < count; i++) node = grow(node);
  return node.value;
}
function* values(count) {
  for (let node = link(0); node.value < count; ) yield (node = grow(node));
}
const lazy = (value) => {
  let rest;
  return { value, load: new Array(80), rest: () => (rest ??= lazy(value + 1)) };
};
const promised = (value) => {
  const node = link(value);
  node.rest = () => (node.next = Promise.resolve(promised(value + 1)));
  return node;
};

// Each gives `count`.
const shapes = {
  queue(count) {
    const queue = new Queue();
    for (let i = 0; i < 10; i++) queue.push(i);
    let last;
    for (let i = 10; i <= count + 10; i++) {
      queue.push(i);
      last = queue.shift();
    }
    return last;
  },
  "two ends in variables"(count) {
    let head = link(0);
    let tail = grow(grow(head));
    while (head.value < count) {
      tail = grow(tail);
      head = head.next;
    }
    return head.value;
  },
  "a dead variable"(count) {
    const first = link(0);
    let node = grow(first);
    while (node.value < count) node = grow(node);
    return node.value;
  },
  "a parameter": (count) => follow(link(0), count),
  "a dead parameter of a padded call": (count) => followCopy(link(0), count),
  "a constructor's parameter"(count) {
    class Walk {
      constructor(node) {
        while (node.value < count) node = grow(node);
        this.end = node.value;
      }
    }
    return new Walk(link(0)).end;
  },
  "breadth-first search"(count) {
    const queue = new Queue();
    let made = 0;
    for (queue.push(made++); ; ) {
      const found = queue.shift();
      if (found === count) return found;
      for (let i = 0; i < 2 && made < found + 20; i++) queue.push(made++);
    }
  },
  "nested loops"(count) {
    let node = link(0);
    while (node.value < count) {
      for (let i = 0; i < 5; i++) for (let j = 0; j < 2; j++) node = grow(node);
    }
    return node.value;
  },
  "one loop after another"(count) {
    let node = link(0);
    const start = node;
    while (node.value < 10) node = grow(node);
    let again = start;
    while (again.value < count) again = grow(again);
    return again.value;
  },
  "a type that changes halfway"(count) {
    let node = link(0);
    let total = 0;
    while (node.value < count) total += (node = grow(node)).value > count / 4 ? 0.5 : 1;
    return total > 0 && node.value;
  },
  "try and finally"(count) {
    let node = link(0);
    while (node.value < count) {
      try {
        if (node.value % 1000 === 7) throw node;
      } catch {
        continue;
      } finally {
        node = grow(node);
      }
    }
    return node.value;
  },
  callbacks(count) {
    let node = link(0);
    const ten = new Array(10).fill(0);
    while (node.value < count) ten.forEach(() => (node = grow(node)));
    return node.value;
  },
  "a lazy stream"(count) {
    let stream = lazy(0);
    while (stream.value < count) stream = stream.rest();
    return stream.value;
  },
  "for-of over a generator"(count) {
    let last;
    for (const node of values(count)) last = node.value;
    return last;
  },
  "a generator that a builtin drives": (count) => values(count).reduce((_, node) => node.value, 0),
  "a long run of a generator"(count) {
    function* walk() {
      let node = link(0);
      yield;
      while (node.value < count) node = grow(node);
      yield node.value;
    }
    return [...walk()][1];
  },
  async "await in a loop"(count) {
    let node = link(0);
    while (node.value < count) node = await grow(node);
    return node.value;
  },
  async "a long run after await"(count) {
    let node = link(0);
    await null;
    while (node.value < count) node = grow(node);
    return node.value;
  },
  async "a stream of promises"(count) {
    let node = promised(0);
    while (node.value < count) node = await node.rest();
    return node.value;
  },
  async "for await"(count) {
    async function* walk() {
      for (let node = link(0); node.value < count; ) yield (node = grow(node));
    }
    let last;
    for await (const node of walk()) last = node.value;
    return last;
  },
  "a chain of then": (count) =>
    new Promise((resolve) => {
      const step = (node) => void (node.value < count ? Promise.resolve(grow(node)).then(step) : resolve(node.value));
      step(link(0));
    }),
  microtasks: (count) =>
    new Promise((resolve) => {
      let node = link(0);
      const step = () => ((node = grow(node)).value < count ? queueMicrotask(step) : resolve(node.value));
      step();
    }),
  timers: (count) =>
    new Promise((resolve) => {
      let node = link(0);
      const step = () => {
        for (let i = 0; i < count / 10; i++) node = grow(node);
        if (node.value < count) setTimeout(step);
        else resolve(node.value);
      };
      step();
    }),
  "a long run in a timer": (count) =>
    new Promise((resolve) => {
      let node = grow(link(-1));
      setTimeout(() => {
        while (node.value < count) node = grow(node);
        resolve(node.value);
      });
    }),
};

// The first long run changes tier in its loop, and the second starts in the code that short runs have left.
(async () => {
  for (const [name, shape] of Object.entries(shapes)) {
    if (!name.includes(scriptArgs[0] ?? "")) continue;
    assertEqual(await shape(LINKS), LINKS, name);
    for (let i = 0; i < (name.includes("timer") ? 4 : 60); i++) assertEqual(await shape(20), 20, name);
    assertEqual(await shape(LINKS), LINKS, name);
  }
})();
