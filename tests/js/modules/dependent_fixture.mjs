import { log } from "./log_fixture.mjs";
import "./slow_fixture.mjs";

log.push("dependent");
