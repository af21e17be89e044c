// Temporal's exact arithmetic, its limits, and its text.

const { Duration, Instant, PlainDate, PlainDateTime, PlainTime } = Temporal;

test("the ends of time", () => {
  const last = 8640000000000000000000n;
  for (const ns of [last, -last, last - 1n, 2n ** 63n, -(2n ** 63n) - 1n, 2n ** 64n, -1n])
    assertEqual(Instant.from(new Instant(ns).toString()).epochNanoseconds, ns);
  for (const ns of [last + 1n, -last - 1n, 2n ** 128n]) assertThrows(RangeError, () => new Instant(ns), "out of range");
  assertEqual(new Instant(-last).until(new Instant(last)).toString(), "PT17280000000000S");
  assertThrows(RangeError, () => new PlainDate(-271821, 4, 19).toPlainDateTime(), "out of range");
});

test("the limits of a duration", () => {
  const longest = Duration.from({ seconds: 2 ** 53 - 1, nanoseconds: 999999999 });
  assertEqual(longest.toString(), "PT9007199254740991.999999999S");
  assertThrows(RangeError, () => longest.add({ nanoseconds: 1 }), "2^53 seconds");
  assertThrows(RangeError, () => Duration.from(`PT${"9".repeat(400)}H`), "2^53 seconds");
  assertThrows(RangeError, () => new Duration(2 ** 32), "2^32 years");
  assertThrows(RangeError, () => new Duration(1, -1), "mixed signs");
});

test("a total is rounded once", () => {
  assertEqual(Duration.from({ seconds: 2 ** 52, milliseconds: 500, nanoseconds: 1 }).total("second"), 2 ** 52 + 1);
  assertEqual(Duration.from({ seconds: 2 ** 52, milliseconds: 500 }).total("second"), 2 ** 52);
  assertEqual(Duration.from("P1M14D").total({ unit: "month", relativeTo: "2023-01-01" }), 1.5);
});

test("each rounding mode, at a tie", () => {
  const modes = ["ceil", "floor", "expand", "trunc", "halfCeil", "halfFloor", "halfExpand", "halfTrunc", "halfEven"];
  const rounded = (value) => modes.map((roundingMode) => value.round({ smallestUnit: "second", roundingMode }));
  assertEqual(rounded(Duration.from("PT2.5S")).map((each) => each.seconds), [3, 2, 3, 2, 3, 2, 3, 2, 2]);
  assertEqual(rounded(Duration.from("-PT2.5S")).map((each) => each.seconds), [-2, -3, -3, -2, -2, -3, -3, -2, -2]);
  assertEqual(rounded(new Instant(-2500000000n)).map((each) => each.epochMilliseconds / 1000),
    [-2, -3, -2, -3, -2, -3, -2, -3, -2]);
});

test("rounding carries into larger units", () => {
  const options = { largestUnit: "year", smallestUnit: "day", roundingMode: "ceil" };
  assertEqual(PlainDateTime.from("2023-01-01").until("2023-12-31T00:01", options).toString(), "P1Y");
  assertEqual(PlainDateTime.from("2023-12-31T23:59:59.5").round("second").toString(), "2024-01-01T00:00:00");
});

test("forms of text", () => {
  assertEqual(PlainDateTime.from("+0020240309 235960,5-03[!Etc/Any][x=y][u-ca=ROC]").toString(),
    "2024-03-09T23:59:59.5[u-ca=roc]");
  assertEqual(Duration.from("-p1wt0,5m").toString(), "-P1WT30S");
  assertEqual(PlainTime.from("T1214").toString({ fractionalSecondDigits: 2 }), "12:14:00.00");
});

test("an error names its cause", () => {
  assertThrows(RangeError, () => PlainTime.from("1214"), "needs a leading T");
  assertThrows(RangeError, () => PlainDate.from("2024-03-09T00:00Z"), "Z marks an exact time");
  assertThrows(RangeError, () => Instant.from("2024-03-09T00:00"), "no offset");
  assertThrows(RangeError, () => new PlainDate(2023, 2, 29), "day must be from 1 to 28");
  assertThrows(TypeError, () => PlainDate.from({ year: 2024, day: 1 }), "month or monthCode is required");
  assertThrows(RangeError, () => new PlainTime().round("day"), "from hour to nanosecond, not day");
  assertThrows(TypeError, () => new PlainTime() < new PlainTime(), "compare()");
});
