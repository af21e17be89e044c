export { count } from "./counter_fixture.mjs";
export function increment() {}
