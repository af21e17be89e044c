// trace(--eager): compile +drain .*optimizing
// Long arrays move their start instead of their elements.

test("a queue of each kind agrees with a model", () => {
  for (const make of [(i) => i, (i) => i + 0.5, (i) => ({ i }), (i) => (i % 5000 ? i : `${i}`)]) {
    const queue = [];
    const model = new Map();
    let [first, end, state] = [0, 0, 1];
    for (let step = 0; step < 30000; step++) {
      state = (Math.imul(state, 1103515245) + 12345) >>> 0;
      const choice = step < 3000 ? 0 : (state >>> 16) % 8;
      const item = make(step);
      if (choice < 2) {
        model.set(end++, item);
        queue.push(item);
      } else if (choice < 4) {
        model.set(--first, item);
        assertEqual(queue.unshift(item), end - first);
      } else if (choice < 6) {
        assert(queue.shift() === model.get(first++));
      } else if (choice < 7) {
        assert(queue.splice(0, 3, item)[2] === model.get((first += 2)));
        model.set(first, item);
        queue.push(item, item);
        model.set(end++, item).set(end++, item);
      } else {
        const at = state % queue.length;
        model.set(first + at, (queue[at] = item));
      }
    }
    assertEqual(queue.length, end - first);
    assert(queue.every((item, i) => item === model.get(first + i)));
  }
});

test("young objects that only a queue holds stay alive", () => {
  const queue = Array.from({ length: 3000 }, (_, i) => ({ i }));
  function drain(count) {
    for (let i = 0; i < count; i++) {
      const item = { i: queue.shift().i + 1 };
      queue[queue.length] = item;
    }
  }
  for (let round = 0; round < 60; round++) drain(500);
  queue.reverse();
  for (let round = 0; round < 6; round++) drain(500);
  assert(queue.every((item, i) => item.i === 3010 - i));
});

test("a shifted array is an ordinary one", () => {
  const queue = Array.from({ length: 5000 }, (_, i) => i + 0.5);
  queue.shift();
  queue[1] = "text";
  queue.length = 3;
  assertEqual(JSON.stringify(Object.freeze(queue)), '[1.5,"text",3.5]');
});
