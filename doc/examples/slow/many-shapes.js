// Each kind of event has its own set of properties.
const kinds = ["click", "key", "scroll", "focus", "blur", "drag", "drop", "paste"];
const make = (kind, time) => ({ [kind]: true, time }); // fix: const make = (kind, time) => ({ kind, time });
const events = Array.from({ length: 1000 }, (_, i) => make(kinds[i % kinds.length], i));

function latest() {
  let most = 0;
  for (const event of events) most = Math.max(most, event.time); // slow
  return most;
}

let result = 0;
for (let round = 0; round < 100000; round++) result = latest();
print(result);
