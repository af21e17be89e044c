"""Local time under each form of TZ. The offsets are checked against the C library's."""

import json
import os
import time
from unittest import mock

from support.shell_case import ShellCase

JANUARY, JULY = 1735732800, 1751371200
# Each quarter of an hour meets every change of the clocks. The years are 2024 and 2025.
MOMENTS = range(1704067200, 1767225600, 900)
OFFSETS = f"""JSON.stringify(Array.from({{length: {len(MOMENTS)}}},
    (_, i) => Math.round(new Date(({MOMENTS.start} + i * {MOMENTS.step}) * 1000).getTimezoneOffset() * -60)))"""
NO_DATABASE = {"TZDIR": "/nonexistent"}


class TimeZones(ShellCase):
    def value_in(self, zone: str, code: str, **environment: str) -> str:
        with mock.patch.dict(os.environ, TZ=zone, **environment):
            return self.run_shell("-p", code)[0].strip()

    def assert_agrees(self, zone: str, **environment: str) -> None:
        self.addCleanup(time.tzset)
        with mock.patch.dict(os.environ, TZ=zone):
            time.tzset()
            expected = [time.localtime(moment).tm_gmtoff for moment in MOMENTS]
        actual = json.loads(self.value_in(zone, OFFSETS, **environment))
        self.assertEqual([each for each in zip(MOMENTS, actual, expected) if each[1] != each[2]][:1], [], zone)

    def test_rules(self) -> None:
        for zone in ["JST-9", "UTC+3", "GMT-2", "<+0545>-5:45", "AAA0:01:02", "CET-1CEST,M3.5.0,M10.5.0/3",
                     "AEST-10AEDT,M10.1.0,M4.1.0/3", "IST-1GMT0,M10.5.0,M3.5.0/1", "AAA3BBB1:30,J60,J300/0:15",
                     "AAA3BBB,59,300", "<-02>2<-01>,M3.5.0/-1,M10.5.0/0", "IST-2IDT,M3.4.4/26,M10.5.0"]:
            self.assert_agrees(zone)

    def test_rules_at_their_edges(self) -> None:
        offsets = "[2024, 2025].flatMap((y) => [0, 6].map((m) => new Date(y, m).getTimezoneOffset())).join()"
        self.assertEqual(self.value_in("EST5EDT,0/0,J365/25", offsets), "240,240,240,240")
        self.assertEqual(self.value_in("AAA5BBB", offsets), "300,240,300,240")
        extremes = "[-8.64e15, 8.64e15].map((time) => new Date(time).getHours()).join()"
        self.assertEqual(self.value_in("CET-1CEST,M3.5.0,M10.5.0/3", extremes), "2,2")

    def test_names_and_files(self) -> None:
        (self.folder / "link").symlink_to("/usr/share/zoneinfo/Asia/Tokyo")
        for zone in ["Asia/Almaty", "Africa/Casablanca", ":Europe/Dublin", "EST5EDT", f"{self.folder}/link"]:
            self.assert_agrees(zone)

    def test_what_means_nothing_is_utc(self) -> None:
        for zone in ["", "Mars/Olympus", "BST", "A-1", "<AAA-1", "AAA-99999999999", "AAA1BBB,M13.1.0,M1.1.0",
                     "AAA1BBB,"]:
            self.assertEqual(self.value_in(zone, "new Date(0).toTimeString()"),
                             "00:00:00 GMT+0000 (Coordinated Universal Time)", zone)

    def test_without_a_database(self) -> None:
        for zone in ["America/New_York", "Australia/Lord_Howe", "Europe/Dublin", "CET"]:
            self.assert_agrees(zone, **NO_DATABASE)
        (self.folder / "link").symlink_to("/nonexistent/zoneinfo/Asia/Tokyo")
        self.assertEqual(self.value_in(f"{self.folder}/link", "new Date(0).getHours()", **NO_DATABASE), "9")

    def test_skipped_and_repeated_times(self) -> None:
        code = "[[2, 10, 2, 30], [2, 10, 3], [10, 3, 1, 30], [10, 3, 2]].map((at) => new Date(2024, ...at).toJSON())"
        for zone in ("America/New_York", "AAA5BBB,M3.2.0,M11.1.0"):
            self.assertEqual(self.value_in(zone, code + ".map((text) => text.slice(11, 16)).join()", **NO_DATABASE),
                             "07:30,07:00,05:30,07:00")

    def test_the_name_fits_the_offset(self) -> None:
        code = f"[{JANUARY}, {JULY}].map((time) => new Date(time * 1000).toTimeString().slice(12)).join()"
        for zone, names in [
            ("Europe/Dublin", "+0000 (Greenwich Mean Time),+0100 (Irish Standard Time)"),
            ("/usr/share/zoneinfo/Asia/Tokyo", "+0900 (Japan Standard Time),+0900 (Japan Standard Time)"),
            ("America/Mexico_City", "-0600 (Central Standard Time),-0600 (Central Standard Time)"),
            ("Africa/Casablanca", "+0100 (GMT+01:00),+0100 (GMT+01:00)"),
            ("CST-8", "+0800 (GMT+08:00),+0800 (GMT+08:00)"),
            ("GMT+3:30AAA", "-0330 (GMT-03:30),-0230 (GMT-02:30)"),
        ]:
            self.assertEqual(self.value_in(zone, code), names)

    def test_temporal_names_the_zone(self) -> None:
        for zone, name in [("Asia/Calcutta", "Asia/Kolkata"), ("/usr/share/zoneinfo/Asia/Tokyo", "Asia/Tokyo"),
                           ("Etc/GMT", "UTC"), ("Mars/Olympus", "UTC"), ("<+0545>-5:45", "+05:45")]:
            self.assertEqual(self.value_in(zone, "Temporal.Now.timeZoneId()"), name)

    def test_temporal_agrees_with_date(self) -> None:
        code = """[1900, 1950, 1975, 2025].every((year) => +new Date(year, 6) ===
            new Temporal.PlainDateTime(year, 7, 1).toZonedDateTime(Temporal.Now.timeZoneId()).epochMilliseconds)"""
        for zone in ["CET", "EST5EDT", "Iceland", "Africa/Asmera", "Europe/Amsterdam", "America/Ciudad_Juarez"]:
            self.assertEqual(self.value_in(zone, code), "true", zone)
            self.assertEqual(self.value_in(zone, code, **NO_DATABASE), "true", zone)

    def test_transitions_without_a_database(self) -> None:
        code = """['next', 'previous'].map((direction) => Temporal.ZonedDateTime.from('1968-03-01[Europe/London]')
            .getTimeZoneTransition(direction).toPlainDate()).join()"""
        self.assertEqual(self.value_in("UTC", code, **NO_DATABASE), "1971-10-31,1968-02-18")
