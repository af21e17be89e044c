import { seen, readLate } from "./cycle_fixture.mjs";

export function hoisted() { return "hoisted"; }
export const late = "late";

test("in a cycle, functions are ready before a module runs and constants are not", () => {
  assertEqual(seen, ["hoisted", ReferenceError]);
  assertEqual(readLate(), "late");
});
