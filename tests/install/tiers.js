// Runs long enough to climb every tier, and prints as the library bundles do.
function mix(count) {
  let hash = 0;
  for (let i = 0; i < count; i++) hash = (Math.imul(hash, 31) + i) | 0;
  return hash;
}

const expected = mix(1000);
for (let round = 0; round < 30000; round++) {
  if (mix(1000) !== expected) throw new Error(`round ${round} differs from the first`);
}
console.log("ok tiers");
