// Checks that optimized code agrees with unoptimized code, on what it has seen and at the moment a guard fails.

import { fresh, outcome } from "../template/agreement_fixture.mjs";

// Under --eager, the first leaves a function in quick code and the second in LLVM's.
const WARM_UPS = [14, 40];

// Each trial gets copies of `source` that have seen only `habit`. All are functions that make a list of inputs.
export function checkTrials(source, habit, ...trials) {
  [habit, ...trials].forEach((trial, index) => {
    const expected = outcome(fresh(source), trial(1));
    for (const calls of WARM_UPS) {
      const run = fresh(source);
      for (let i = 0; i < calls; i++) outcome(run, habit(i));
      assertEqual(outcome(run, trial(1)), expected, `${source}, trial ${index} after ${calls} calls`);
    }
  });
}

// The same for a function of `a` and `b` with this body.
export const checkBody = (body, habit, ...trials) => checkTrials(`function subject(a, b) { ${body} }`, habit, ...trials);

export const each = (...lists) => lists.map((list) => () => list);
