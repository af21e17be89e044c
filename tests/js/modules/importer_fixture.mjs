import "./throwing_fixture.mjs";
