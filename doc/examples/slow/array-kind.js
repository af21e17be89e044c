// One reading goes missing, and is marked with null.
const readings = Array.from({ length: 4000 }, (_, i) => i + 0.5);

function calibrate(values, count) {
  for (let i = 0; i < count; i++) values[i] = values[i] * 0.5 + 1; // slow
}

for (let round = 0; round < 100000; round++) {
  if (round === 2000) readings.push(null); // fix: if (round === 2000) readings.push(NaN);
  calibrate(readings, 4000);
}
print(readings[0]);
