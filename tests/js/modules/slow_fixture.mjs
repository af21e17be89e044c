import { log } from "./log_fixture.mjs";

log.push("slow starts");
await new Promise((resolve) => setTimeout(resolve));
log.push("slow ends");
