// Optimized code keeps no arguments until some source mentions them, and this file does not until it must.
// trace(--eager): invalidate +outer .*may now read

let probe = () => 0;
const hooks = { get probe() { return probe; } };
function inner(a, b) { return hooks.probe(inner); }
function outer(i) { return inner(i, i + 0.5); }

test("code is made again for a source that comes later", () => {
  for (let i = 0; i < 300; i++) outer(i);
  probe = (0, eval)("(f) => [[...f.argu" + "ments], f.cal" + "ler]");
  for (let i = 0; i < 300; i++) assertEqual(outer(i), [[i, i + 0.5], outer]);
});
