// env: TZ=America/New_York
// Temporal's time zones, and their agreement with Date.

const { Instant, Now, PlainDateTime, ZonedDateTime } = Temporal;

let seed = 1;
function random() {
  seed = (Math.imul(seed, 1103515245) + 12345) >>> 0;
  return seed / 2 ** 32;
}

function transition(text, direction) {
  return ZonedDateTime.from(text).getTimeZoneTransition(direction)?.toString({ timeZoneName: "never" }) ?? null;
}

test("Date and Temporal show the same clock", () => {
  assertEqual(Now.timeZoneId(), "America/New_York");
  for (let i = 0; i < 400; i++) {
    const date = new Date((random() * 2 - 1) * (i % 2 ? 4e12 : 8.6e15));
    const zoned = date.toTemporalInstant().toZonedDateTimeISO(Now.timeZoneId());
    assertEqual([zoned.year, zoned.month - 1, zoned.day, zoned.hour, zoned.minute, zoned.second],
      [date.getFullYear(), date.getMonth(), date.getDate(), date.getHours(), date.getMinutes(), date.getSeconds()], zoned);
  }
});

test("they read skipped and repeated times alike", () => {
  for (const [month, day] of [[3, 10], [11, 3]]) {
    for (let minutes = 0; minutes < 240; minutes += 30) {
      const zoned = new PlainDateTime(2024, month, day).add({ minutes }).toZonedDateTime(Now.timeZoneId());
      assertEqual(zoned.epochMilliseconds, new Date(2024, month - 1, day, 0, minutes).getTime(), zoned);
    }
  }
});

test("disambiguation", () => {
  const read = (text, disambiguation) => ZonedDateTime.from(`${text}[America/New_York]`, { disambiguation });
  const both = (text) => ["earlier", "later"].map((choice) => read(text, choice).toString().slice(11, 25));
  assertEqual(both("2024-03-10T02:30"), ["01:30:00-05:00", "03:30:00-04:00"]);
  assertEqual(both("2024-11-03T01:30"), ["01:30:00-04:00", "01:30:00-05:00"]);
  assertThrows(RangeError, () => read("2024-03-10T02:30", "reject"), "is skipped in America/New_York");
  assertThrows(RangeError, () => read("2024-11-03T01:30", "reject"), "occurs twice");
  assertThrows(RangeError, () => read("2024-01-01T00:00+01:00"), "is not +01:00");
});

test("days of other lengths", () => {
  const day = ZonedDateTime.from("2017-10-15T12:00[America/Sao_Paulo]");
  assertEqual([day.hoursInDay, day.startOfDay().hour], [23, 1]);
  const beforeLostDay = ZonedDateTime.from("2011-12-29T12:00[Pacific/Apia]");
  assertEqual(beforeLostDay.add({ days: 1 }).day, 31);
  assertEqual(beforeLostDay.add({ hours: 24 }).until(beforeLostDay.add({ hours: 23 }), { smallestUnit: "day" }).sign, 0);
});

test("transitions, near and far", () => {
  assertEqual(transition("2024-03-31T03:00[Europe/Paris]", "next"), "2024-10-27T02:00:00+01:00");
  assertEqual(transition("2024-03-31T03:00[Europe/Paris]", "previous"), "2023-10-29T02:00:00+01:00");
  assertEqual(transition("2024-03-31T03:00:00.000000001[Europe/Paris]", "previous"), "2024-03-31T03:00:00+02:00");
  assertEqual(transition("+202024-01-01[Europe/Paris]", "next"), "+202024-03-31T03:00:00+02:00");
  assertEqual(transition("+202024-01-01[Europe/Paris]", "previous"), "+202023-10-29T02:00:00+01:00");
  assertEqual(transition("+202024-01-01[Asia/Tokyo]", "previous"), "1951-09-09T00:00:00+09:00");
  assertEqual(transition("1968-03-01[Europe/London]", "next"), "1971-10-31T02:00:00+00:00");
  for (const text of ["2000-01-01[Asia/Tokyo]", "2000-01-01[UTC]", "2000-01-01[+01]", "+275760-09-01[Europe/Paris]"])
    assertEqual(transition(text, "next"), null);
});

test("a difference across transitions leads to the other time", () => {
  for (const zone of ["Australia/Lord_Howe", "America/St_Johns", "Pacific/Apia", "Antarctica/Casey"]) {
    let change = ZonedDateTime.from(`2009-01-01[${zone}]`);
    for (let i = 0; i < 60; i++) {
      if (i % 10 === 0) change = change.getTimeZoneTransition("next");
      const [one, two] = [0, 1].map(() => change.add({ minutes: 30 * Math.round(random() * 200 - 100) }));
      const difference = one.until(two, { largestUnit: "year" });
      assert(one.add(difference).equals(two), `${one} + ${difference} is not ${two}`);
    }
  }
});

test("identifiers keep their spelling, and compare by their primary zone", () => {
  const at = (zone) => new ZonedDateTime(0n, zone);
  assertEqual(["asia/calcutta", "utc", "-00", "+0530"].map((zone) => at(zone).timeZoneId),
    ["Asia/Calcutta", "UTC", "+00:00", "+05:30"]);
  for (const [one, two] of [["Asia/Calcutta", "Asia/Kolkata"], ["GMT0", "UTC"], ["Iceland", "Atlantic/Reykjavik"]])
    assert(at(one).equals(at(two)), one);
  for (const [one, two] of [["Europe/Prague", "Europe/Bratislava"], ["UTC", "+00:00"]]) assert(!at(one).equals(at(two)), one);
  for (const zone of ["", "BST", "SystemV/EST5", "posixrules", "/etc/localtime", "+24", "+05:", "+05:30:00", "UTC\0"])
    assertThrows(RangeError, () => at(zone), "Unknown time zone");
});

test("Now follows Date's clock", () => {
  const before = Date.now();
  const now = Now.instant();
  assert(now instanceof Instant && before <= now.epochMilliseconds && now.epochMilliseconds <= Date.now());
});
