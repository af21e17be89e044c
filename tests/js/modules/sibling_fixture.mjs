import { log } from "./log_fixture.mjs";

log.push("sibling");
