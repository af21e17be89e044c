// Makes and drops scriptArgs[0] shapes, closures, compiled functions and strings.
let sum = 0;
for (let i = 0; i < Number(scriptArgs[0]); i++) {
  const key = `key${i}`;
  const object = { [key]: i, read: () => key };
  sum += new Function("object", `return object.${key} + object.read().length`)(object) & 1;
}
print(sum);
