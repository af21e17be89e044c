// Prices and counts, by formatters and by toLocaleString, with and without options.
const formats = [
  new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" }),
  new Intl.NumberFormat("de-DE", { maximumFractionDigits: 1 }),
  new Intl.NumberFormat("en-IN", { style: "percent" }),
  new Intl.NumberFormat("en-US", { notation: "compact" }),
  new Intl.NumberFormat("en-US", { style: "unit", unit: "kilometer", unitDisplay: "long" }),
];
let hash = 0;
function mix(text) {
  for (let i = 0; i < text.length; i++) hash = (hash * 31 + text.charCodeAt(i)) | 0;
}
for (let i = 0; i < 150000; i++) {
  const value = (i * 7919) % 1000003 / 8 - 1000;
  for (const format of formats) mix(format.format(value));
  mix(value.toLocaleString("en-US"));
  if (i % 10 === 0) for (const part of formats[0].formatToParts(value)) mix(part.value);
  if (i % 50 === 0) mix(value.toLocaleString("en-GB", { minimumFractionDigits: 2 }));
}
if (hash !== -1511289540) throw new Error(`wrong result: ${hash}`);
(globalThis.print ?? console.log)("ok numbers");
