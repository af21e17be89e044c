// The error points at the next line.
import { absent } from "./counter_fixture.mjs";
