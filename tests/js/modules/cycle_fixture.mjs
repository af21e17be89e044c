import { hoisted, late } from "./cycle.mjs";

export const seen = [hoisted()];
try {
  late;
} catch (error) {
  seen.push(error.constructor);
}
export const readLate = () => late;
