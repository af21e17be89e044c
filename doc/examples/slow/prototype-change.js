// The unit of measure is chosen by swapping a prototype, again and again.
const metres = { scale: 1 };
const feet = { scale: 3 };
class Ruler {
  measure(length) {
    return length * this.scale;
  }
}
const ruler = new Ruler();

function survey() {
  let sum = 0;
  for (let i = 0; i < 1000; i++) sum += ruler.measure(i);
  return sum;
}

let result = 0;
for (let round = 0; round < 100000; round++) {
  const unit = round % 400 < 200 ? metres : feet;
  Object.setPrototypeOf(Ruler.prototype, unit); // slow; fix: ruler.scale = unit.scale;
  result = survey();
}
print(result);
