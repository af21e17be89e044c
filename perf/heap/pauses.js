// Makes scriptArgs[0] MiB of old objects, and then only young garbage. perf/heap/run reads the pauses from the trace.
const NODE_BYTES = 16;
const grow = (depth) => (depth === 0 ? null : { left: grow(depth - 1), right: grow(depth - 1) });
const old = Array.from({ length: Number(scriptArgs[0]) }, () => grow(Math.log2(2 ** 20 / NODE_BYTES)));
const recent = new Array(1000).fill(null);
console.error("churning");
for (let i = 0; i < 1e8; i++) recent[i % 1000] = { left: old[i % old.length], right: null };
