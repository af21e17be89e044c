// Temporal's calendars: known dates, and properties that must hold for any date.

const { PlainDate, PlainMonthDay, PlainYearMonth } = Temporal;

const CALENDARS = [
  "buddhist", "chinese", "coptic", "dangi", "ethioaa", "ethiopic", "gregory", "hebrew", "indian", "islamic-civil",
  "islamic-tbla", "islamic-umalqura", "iso8601", "japanese", "persian", "roc",
];

let seed = 1;
function between(least, most) {
  seed = (Math.imul(seed, 1103515245) + 12345) >>> 0;
  return least + Math.floor((seed / 2 ** 32) * (most - least + 1));
}

// Half are near the present, and half anywhere.
function randomDate(calendar) {
  const reach = between(0, 1) ? 50000 : 99990000;
  return new PlainDate(1970, 1, 1, calendar).add({ days: between(-reach, reach) });
}

function forRandomDates(check) {
  for (const calendar of CALENDARS) for (let i = 0; i < 25; i++) check(randomDate(calendar), calendar);
}

function named(iso, calendar) {
  const { era, eraYear, year, monthCode, day } = PlainDate.from(iso).withCalendar(calendar);
  return [era, eraYear, year, monthCode, day].join(" ").trim();
}

test("one day in each calendar", () => {
  assertEqual(CALENDARS.map((calendar) => named("2024-03-09", calendar)), [
    "be 2567 2567 M03 9", "2024 M01 29", "am 1740 1740 M06 30", "2024 M01 29", "aa 7516 7516 M06 30",
    "am 2016 2016 M06 30", "ce 2024 2024 M03 9", "am 5784 5784 M05L 29", "shaka 1945 1945 M12 19",
    "ah 1445 1445 M08 28", "ah 1445 1445 M08 29", "ah 1445 1445 M08 28", "2024 M03 9", "reiwa 6 2024 M03 9",
    "ap 1402 1402 M12 19", "roc 113 113 M03 9",
  ]);
});

test("eras change on their day", () => {
  assertEqual(named("2019-04-30", "japanese"), "heisei 31 2019 M04 30");
  assertEqual(named("2019-05-01", "japanese"), "reiwa 1 2019 M05 1");
  assertEqual(named("1872-12-31", "japanese"), "ce 1872 1872 M12 31");
  for (const [calendar, before] of [["ethiopic", "aa 5500"], ["gregory", "bce 1"], ["islamic-civil", "bh 1"],
    ["islamic-tbla", "bh 1"], ["islamic-umalqura", "bh 1"], ["roc", "broc 1"]]) {
    const first = PlainDate.from({ calendar, year: 1, month: 1, day: 1 });
    const last = first.subtract({ days: 1 });
    assertEqual([first.eraYear, `${last.era} ${last.eraYear}`], [1, before], calendar);
  }
});

test("Chinese months that begin close to midnight", () => {
  for (const [iso, month] of [["1906-04-24", "1906 M04"], ["1917-03-23", "1917 M02L"], ["1954-02-03", "1954 M01"],
    ["1987-07-26", "1987 M06L"], ["2018-11-08", "2018 M10"], ["2027-02-06", "2027 M01"], ["2030-02-03", "2030 M01"],
    ["2033-12-22", "2033 M11L"], ["2097-08-07", "2097 M07"]]) {
    assertEqual(named(iso, "chinese"), `${month} 1`);
  }
  assertEqual(named("1997-02-07", "chinese"), "1997 M01 1");
  assertEqual(named("1997-02-08", "dangi"), "1997 M01 1");
});

test("a date comes back from its fields", () => {
  forRandomDates((date, calendar) => {
    const { era, eraYear, year, month, monthCode, day } = date;
    assert(date.equals({ calendar, year, month, day }), date);
    assert(date.equals({ calendar, year, monthCode, day }), date);
    assert(era === undefined || date.equals({ calendar, era, eraYear, monthCode, day }), date);
    assert(date.toPlainYearMonth().toPlainDate({ day }).equals(date), date);
  });
});

test("the months of a year fill it", () => {
  const starts = [1299, 1300, 1600, 1601].map((year) => ({ calendar: "islamic-umalqura", year, month: 1, day: 1 }));
  const check = (date) => {
    const start = date.with({ month: 1, day: 1 });
    let next = start;
    for (let month = 1; month <= start.monthsInYear; month++) {
      assertEqual([next.year, next.month, next.day], [start.year, month, 1], date);
      assert(next.daysInMonth <= 31 && (next.daysInMonth >= 28 || next.monthCode === "M13"), next);
      next = next.add({ days: next.daysInMonth });
    }
    assertEqual([next.year, next.dayOfYear, start.until(next).days], [start.year + 1, 1, start.daysInYear], date);
  };
  forRandomDates(check);
  for (const start of starts) check(PlainDate.from(start));
});

test("adding a difference gives the other date", () => {
  forRandomDates((one, calendar) => {
    for (const two of [randomDate(calendar), one.add({ days: between(-800, 800) })]) {
      for (const largestUnit of ["year", "month", "week", "day"]) {
        const difference = one.until(two, { largestUnit });
        assert(one.add(difference).equals(two), `${one} + ${difference} is not ${two}`);
        assert(largestUnit === "day" || Math.abs(difference.days) <= 31, difference);
      }
    }
  });
});

test("a leap month that the year lacks", () => {
  const adarOne = PlainDate.from({ calendar: "hebrew", year: 5784, monthCode: "M05L", day: 30 });
  const next = adarOne.add({ years: 1 });
  assertEqual([next.monthCode, next.day], ["M06", 29]);
  assertThrows(RangeError, () => adarOne.add({ years: 1 }, { overflow: "reject" }), "5785 has no month M05L");
  assertEqual(PlainYearMonth.from({ calendar: "chinese", year: 2024, monthCode: "M02L" }).monthCode, "M02");
});

test("reference years", () => {
  const reference = (calendar, monthCode, day) => PlainMonthDay.from({ calendar, monthCode, day }).toString().slice(0, 4);
  assertEqual(reference("hebrew", "M05L", 1), "1970");
  assertEqual(reference("coptic", "M13", 6), "1971");
  assertEqual([reference("chinese", "M03", 30), reference("dangi", "M03", 30)], ["1966", "1968"]);
  assertEqual([reference("chinese", "M11L", 10), reference("chinese", "M11L", 11)], ["2033", "2034"]);
  assertEqual(PlainMonthDay.from({ calendar: "chinese", monthCode: "M12L", day: 1 }).monthCode, "M12");
});

test("huge years and durations are refused", () => {
  for (const calendar of CALENDARS) {
    for (const sign of [1, -1]) {
      const fields = { calendar, year: sign * 1e300, month: 1, day: 1 };
      assertThrows(RangeError, () => PlainDate.from(fields), "out of range");
      assertThrows(RangeError, () => PlainYearMonth.from(fields), "out of range");
      const most = sign * (2 ** 32 - 1);
      assertThrows(RangeError, () => randomDate(calendar).add({ years: most, months: most }), "out of range");
    }
  }
  assertEqual([2 ** 60, 1e15 + 100].map((year) => PlainMonthDay.from({ year, month: 2, day: 29 }).day), [29, 28]);
});
