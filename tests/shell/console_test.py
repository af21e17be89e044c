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
