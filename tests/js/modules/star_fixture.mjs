export * from "./counter_fixture.mjs";
export * from "./rival_fixture.mjs";
export * as counter from "./counter_fixture.mjs";
