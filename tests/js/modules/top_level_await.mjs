import "./dependent_fixture.mjs";
import "./sibling_fixture.mjs";
import { log } from "./log_fixture.mjs";

test("a module that awaits holds up its importers, and not its siblings", () => {
  assertEqual(log, ["slow starts", "sibling", "slow ends", "dependent"]);
});
