// env: TZ=Australia/Lord_Howe

test("dates that lie close together see a change of offset at its very moment", () => {
  const change = Date.UTC(2023, 8, 30, 15, 30);
  for (const step of [60000, 25 * 60000]) {
    for (let time = change - 8 * 25 * 60000; time < change + 7200000; time += step) {
      assertEqual(new Date(time).getTimezoneOffset(), time < change ? -630 : -660);
    }
  }
});
