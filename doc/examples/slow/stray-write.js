// A counter, left over from debugging, makes every call matter.
globalThis.calls = 0;

function routes(across, down) {
  globalThis.calls++; // slow; fix:
  return across === 0 || down === 0 ? 1 : routes(across - 1, down) + routes(across, down - 1);
}

print(routes(14, 14));
