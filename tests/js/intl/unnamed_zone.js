// env: TZ=AAA-3BBB,M3.5.0,M10.5.0

test("a zone that is only a rule gives the hours that Date does", () => {
  const formatter = new Intl.DateTimeFormat("en-GB", { hour: "numeric", timeZoneName: "short" });
  const [winter, summer] = [new Date(Date.UTC(2024, 0, 1, 9)), new Date(Date.UTC(2024, 6, 1, 9))];
  assertEqual([winter.getHours(), summer.getHours()], [12, 13]);
  assertEqual([formatter.format(winter), formatter.format(summer)], ["12 GMT+3", "13 GMT+4"]);
  assert(/12 GMT\+3.*13 GMT\+4/.test(formatter.formatRange(winter, summer)));
});
