// Timestamps, by formatters in several zones and by toLocaleDateString.
const formats = [
  new Intl.DateTimeFormat("en-US", { timeZone: "America/New_York", dateStyle: "medium", timeStyle: "medium" }),
  new Intl.DateTimeFormat("de-DE", { timeZone: "Europe/Berlin", weekday: "long", day: "numeric", month: "long" }),
  new Intl.DateTimeFormat("ja-JP", { timeZone: "Asia/Tokyo" }),
  new Intl.DateTimeFormat("en-US", { timeZone: "America/Los_Angeles", timeStyle: "long" }),
];
let hash = 0;
function mix(text) {
  for (let i = 0; i < text.length; i++) hash = (hash * 31 + text.charCodeAt(i)) | 0;
}
for (let i = 0; i < 60000; i++) {
  const date = new Date(1e12 + i * 9876543);
  for (const format of formats) mix(format.format(date));
  mix(new Date(2020, 0, i % 1000, 12).toLocaleDateString("en-GB"));
  if (i % 10 === 0) for (const part of formats[0].formatToParts(date)) mix(part.value);
  if (i % 50 === 0) mix(date.toLocaleString("en-GB", { timeZone: "UTC" }));
}
if (hash !== -1018457684) throw new Error(`wrong result: ${hash}`);
(globalThis.print ?? console.log)("ok dates");
