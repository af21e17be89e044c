"""What `console` writes, and where."""

from pathlib import Path

from support.shell_case import ShellCase

SAMPLE = Path(__file__).resolve().with_name("console_sample.js")


class Console(ShellCase):
    def test_values_print_as_in_node(self) -> None:
        self.assertEqual(self.run_shell(str(SAMPLE)), (SAMPLE.with_suffix(".txt").read_text(encoding="utf-8"), ""))

    def test_warnings_and_errors_go_to_standard_error(self) -> None:
        code = """for (const level of ['log', 'info', 'debug', 'warn', 'error']) console[level](level);
            console.assert(true, 'unseen'); console.assert(false, '%d left', 2);
            (function f() { console.trace(1); })()"""
        output, errors = self.run_shell("-e", code)
        self.assertEqual(output, "log\ninfo\ndebug\n")
        self.assertRegex(errors, r"^warn\nerror\nAssertion failed: 2 left\nTrace: 1\n    at f \(\[eval\]:3:")

    def test_the_library_s_objects(self) -> None:
        for code, shown in [
            ("new URLSearchParams('a=1&a=é')", "URLSearchParams { 'a' => '1', 'a' => 'é' }"),
            ("new AbortController()", "AbortController { signal: AbortSignal { aborted: false } }"),
            ("new (class Bus extends EventTarget { size = 1 })()", "Bus { size: 1 }"),
            ("new MessageChannel()", "MessageChannel { port1: MessagePort {}, port2: MessagePort {} }"),
            ("[crypto]", "[ Crypto {} ]"),
        ]:
            self.assert_prints(shown, "-p", code)
        self.assertRegex(self.run_shell("-p", "new URL('http://a/b?c')")[0],
                         r"(?s)^URL {\n  href: 'http://a/b\?c',\n.*  searchParams: URLSearchParams { 'c' => '' },\n")
        self.assertRegex(self.run_shell("-p", "new CustomEvent('a', { detail: [1] })")[0],
                         r"(?s)^CustomEvent {\n  type: 'a',.*detail: \[ 1 \]\n}")

    def test_temporal_objects(self) -> None:
        for name, text in [("PlainDate", "2020-01-02"), ("Duration", "PT1H"), ("Instant", "2020-01-02T03:04:05Z"),
                           ("ZonedDateTime", "2020-01-02T00:00:00+01:00[Europe/Paris]")]:
            self.assert_prints(f"[ Temporal.{name} {text} ]", "-p", f"[Temporal.{name}.from('{text}')]")

    def test_intl_objects(self) -> None:
        self.assert_prints("Intl.ListFormat { locale: 'de', type: 'conjunction', style: 'short' }", "-p",
                           "new Intl.ListFormat('de', { style: 'short' })")
        self.assert_prints("[ Intl.Locale de-CH ]", "-p", "[new Intl.Locale('de-ch')]")
        for name in ("Collator", "DateTimeFormat", "DurationFormat", "NumberFormat", "PluralRules", "Segmenter"):
            self.assertRegex(self.run_shell("-p", f"new Intl.{name}('fr')")[0], rf"^Intl\.{name} {{\s+locale: 'fr',")

    def test_an_uncaught_error_shows_its_own_properties(self) -> None:
        for code, ending in [
            ("throw Object.assign(new Error('a'), { code: 'E', at: [1] })", ":1:21 { code: 'E', at: [ 1 ] }\n"),
            ("throw new Error('a', { cause: Object.assign(Error('b'), { n: 1 }) })", ":1:45 { n: 1 }\n"),
            ("throw new AggregateError([1])", ":1:7 { errors: [ 1 ] }\n"),
            ("throw Object.defineProperty(Error(), 'x', { get() { throw 1 }, enumerable: true })", ":1:29\n"),
            ("throw new DOMException('gone', 'AbortError')", "AbortError: gone\n    at [eval]:1:7\n"),
        ]:
            self.assertEqual(self.run_shell("-e", code, status=1)[1][-len(ending):], ending)

    def test_timing(self) -> None:
        output, errors = self.run_shell("-e", "console.time('t'); console.timeLog('t', [1]); console.timeEnd('t');"
                                              "console.timeEnd('t')")
        self.assertRegex(output, r"^t: \d+\.\d{3}m?s \[ 1 \]\nt: \d+\.\d{3}m?s\n$")
        self.assertEqual(errors, "Timer 't' does not exist\n")

    def test_printing_runs_no_trap_and_ignores_changed_builtins(self) -> None:
        self.assert_prints("[ { a: 1 } ]", "-e", """
            const proxy = new Proxy({a: 1}, new Proxy({}, {get() { throw 'trap'; }}));
            Array.prototype.join = Array.prototype.map = Object.keys = null;
            console.log([proxy])""")
