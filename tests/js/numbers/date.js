// env: TZ=America/New_York
// env: LC_ALL=C

const iso = (...values) => new Date(...values).toJSON();

test("fields and time values agree over the whole range", () => {
  for (let time = -8.64e15; time <= 8.64e15; time += 43210987654321) {
    const date = new Date(time);
    const rebuilt = new Date(0);
    rebuilt.setUTCFullYear(date.getUTCFullYear(), date.getUTCMonth(), date.getUTCDate());
    rebuilt.setUTCHours(date.getUTCHours(), date.getUTCMinutes(), date.getUTCSeconds(), date.getUTCMilliseconds());
    assertEqual(rebuilt.getTime(), time);
    assertEqual(Date.parse(date.toISOString()), time);
  }
  assertEqual([iso(8.64e15), iso(-8.64e15), iso(8.64e15 + 1)], ["+275760-09-13T00:00:00.000Z", "-271821-04-20T00:00:00.000Z", null]);
  assertEqual([1900, 2000, 2024].map((year) => new Date(Date.UTC(year, 1, 29)).getUTCDate()), [1, 29, 29]);
  assertEqual(iso(Date.UTC(99, -13, 0, 25)), "1997-12-01T01:00:00.000Z");
});

test("local time follows TZ", () => {
  assertEqual([new Date(2024, 0).getTimezoneOffset(), new Date(2024, 6).getTimezoneOffset()], [300, 240]);
  assertEqual(iso(2024, 2, 10, 2, 30), "2024-03-10T07:30:00.000Z", "a skipped time");
  assertEqual(iso(2024, 10, 3, 1, 30), "2024-11-03T05:30:00.000Z", "a repeated time");
  assertEqual(iso(1800, 0), "1800-01-01T04:56:02.000Z", "local mean time");
  assertEqual(iso(2500, 6), "2500-07-01T04:00:00.000Z", "past the table of changes");
});

test("each form of text", () => {
  const date = new Date("2024-07-04T16:05:09.007Z");
  assertEqual(String(date), "Thu Jul 04 2024 12:05:09 GMT-0400 (Eastern Daylight Time)");
  assertEqual(new Date(0).toTimeString(), "19:00:00 GMT-0500 (Eastern Standard Time)");
  assertEqual(date.toUTCString(), "Thu, 04 Jul 2024 16:05:09 GMT");
  assertEqual(date.toLocaleString(), "7/4/2024, 12:05:09 PM");
  assertEqual(new Date("-000001-07-01T00:00Z").toUTCString(), "Thu, 01 Jul -0001 00:00:00 GMT");
  assertEqual(String(new Date(NaN)), "Invalid Date");
  assertThrows(RangeError, () => new Date(NaN).toISOString(), "Invalid time value");
});

test("parse takes the everyday spellings", () => {
  const spellings = {
    "2024-03-09T00:00:00.000Z": ["2024-03-09", "2024-03-08T24:00Z", "9 Mar 2024 UTC", "2024-03-09Z"],
    "2024-03-09T05:00:00.000Z": ["2024-03-09T00:00", "2024-3-9", "2024/03/09", "3/9/24", "March 9, 2024", "09-Mar-2024",
      "Saturday, 9 march 2024", "2024 Mar 9", "3.9.2024", "Mar 9 2024 12:00 AM"],
    "2024-03-09T22:05:00.000Z": ["2024-03-09 17:05", "3/9/2024, 5:05:00 PM", "Mar 9 2024 2:05 pm PST", "2024-03-09t22:05z",
      "Sat, 09 Mar 2024 23:05:00 +0100 (CET)", "2024-03-10T03:35+0530", "2024-03-09 23:05:00+01:00", "Sat Mar 9 22:05:00 GMT 2024",
      "Sat Mar 09 2024 17:05:00 GMT-0500 (Eastern (Standard) Time)", "2024-03-09T22:05:00.0009999Z", "Mar 9 2024 20:05 GMT-2"],
    "2001-03-09T05:00:00.000Z": ["Mar 9"],
  };
  for (const [expected, texts] of Object.entries(spellings)) {
    for (const text of texts) assertEqual(iso(text), expected, text);
  }
  for (const text of ["", "soon", "2024-13-01", "2024-03-09T25:00", "2024-03-09T10", "2024-03-09T24:01", "13/13/2024",
    "Mar 9 2024 13:00 PM", "Mar 9 2024 noon", "-000000-01-01T00:00Z", "2024-03-09T10:00Z ", "1 2 3 4", "10:00"]) {
    assertEqual(Date.parse(text), NaN, text);
  }
});

test("a setter reads the date before it converts its arguments", () => {
  const date = new Date(0);
  assertEqual(date.setUTCSeconds({ valueOf: () => (date.setTime(NaN), 5) }), 5000);
  const invalid = new Date(NaN);
  assertEqual([invalid.setMonth(1), invalid.setYear(99), invalid.getYear()], [NaN, new Date(1999, 0).getTime(), 99]);
});
