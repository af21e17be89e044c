"""The scripts in doc/examples do their jobs."""

from support.runner import ROOT
from support.shell_case import ShellCase

LOG_ANALYSER = str(ROOT / "doc/examples/log_analyser.mjs")
SITE_GENERATOR = str(ROOT / "doc/examples/site_generator.mjs")


def log_line(path: str, status: int, size: str) -> bytes:
    return f'10.0.0.1 - - [02/Jan/2020:03:04:05 +0000] "GET {path} HTTP/1.1" {status} {size} "-" "curl/8"\n'.encode()


class Examples(ShellCase):
    def test_the_log_analyser_reads_more_than_its_memory_limit(self) -> None:
        log = (log_line("/é?page=2", 200, "10") * 3 + log_line("/gone", 404, "-")) * 50000 + b"\xff\r\n"
        self.write("access.log", log)
        report = ("200000 requests, 1500000 bytes\n    150000  200\n     50000  404\n"
                  "    150000  /é\n     50000  /gone\n",
                  "Lines that were not understood: 1\n")
        self.assertEqual(self.run_shell("--memory-limit=8M", LOG_ANALYSER, stdin=log), report)
        self.assertEqual(self.run_shell("--memory-limit=8M", LOG_ANALYSER, "access.log"), report)

    def test_the_site_generator(self) -> None:
        self.write("notes/index.md", "\ufeff# A <b>\r\nSee [more](deep/é.md) and\r\n`[a](b)`.\r\n\r\nEnd.\r\n")
        self.write("notes/deep/é.md", "Untitled")
        self.write("notes/deep/logo.png", b"\x89\xff")
        for _ in range(2):
            self.assert_prints("Pages written to out/site: 2", SITE_GENERATOR, "notes", "out/site")
        site = self.folder / "out/site"
        self.assertEqual((site / "index.html").read_text().splitlines()[2:], [
            "<title>A &#60;b&#62;</title>", "<h1>A &#60;b&#62;</h1>", '<p>See <a href="deep/é.html">more</a> and',
            "<code>[a](b)</code>.</p>", "<p>End.</p>"])
        self.assertIn('<a href="deep/%C3%A9.html">deep/é.md</a>', (site / "pages.html").read_text())
        self.assertEqual((site / "deep/logo.png").read_bytes(), b"\x89\xff")
        self.assert_fails(1, "Cannot list absent: No such file", SITE_GENERATOR, "absent", "site")
