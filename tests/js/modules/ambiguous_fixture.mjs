import { increment } from "./star_fixture.mjs";
