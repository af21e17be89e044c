// Some prices came from a form, and are still text.
const rows = Array.from({ length: 1000 }, (_, i) => ({ price: i % 100, count: 3 }));

function total() {
  let sum = 0;
  for (const row of rows) sum += row.price * row.count; // slow
  return sum;
}

let result = 0;
for (let day = 0; day < 60000; day++) {
  if (day === 2000) for (const row of rows) row.price = `${row.price}`; // fix: if (day === 2000) for (const row of rows) row.price = Number(`${row.price}`);
  result = total();
}
print(result);
