// Checks that template code agrees with the interpreter, both on what a site has seen and on what it has not.

let copies = 0;

// A function with fresh feedback. It runs in the interpreter until it has been called many times.
export function fresh(source) {
  return (0, eval)(`(${source}) // ${copies++}`);
}

// Enough for any small function to be compiled.
export const WARM_UP_CALLS = 60;

export function outcome(run, inputs) {
  try {
    return [run(...inputs), ...inputs.map(snapshot)];
  } catch (error) {
    return [`${error.name}: ${error.message}`];
  }
}

function snapshot(value) {
  if (typeof value !== "object" || value === null) return typeof value === "function" ? "function" : value;
  return Reflect.ownKeys(value).map((key) => {
    const { value: item } = Object.getOwnPropertyDescriptor(value, key);
    return [key, Object(item) === item ? typeof item : item];
  });
}

// For each of `habits`, compiles a copy of `source` that has only seen those inputs, and compares it on each of
// `trials` with a copy that is not compiled. Both hold functions that make a list of inputs.
export function checkAgreement(source, habits, trials = habits.flat()) {
  const expected = trials.map((make) => outcome(fresh(source), make()));
  habits.forEach((habit, habitIndex) => {
    const run = fresh(source);
    for (let i = 0; i < WARM_UP_CALLS; i++) {
      try {
        run(...habit[i % habit.length]());
      } catch {}
    }
    // The second round meets the feedback that the first has left.
    for (let i = 0; i < 2 * trials.length; i++) {
      const index = i % trials.length;
      assertEqual(outcome(run, trials[index]()), expected[index], `${source}, habit ${habitIndex}, trial ${index}`);
    }
  });
}

// Makers for lists of primitives.
export const given = (...lists) => lists.map((list) => () => list);

export const pairs = (lefts, rights = lefts) => lefts.flatMap((left) => rights.map((right) => [left, right]));
