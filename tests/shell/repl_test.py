"""The prompt, through a pseudo-terminal."""

import os
import pty
import re
import select
import signal

from support.shell_case import PATIENCE, SHELL, ShellCase

CONTROL_C = "\x03"
CONTROL_D = "\x04"
UP = "\x1b[A"


class Prompt(ShellCase):
    def start(self, *arguments: str, no_color: str = "1", **more: str) -> None:
        environment = {"HOME": str(self.folder), "TERM": "xterm", "NO_COLOR": no_color, **more}
        self.process, self.terminal = pty.fork()
        if self.process == 0:
            os.chdir(self.folder)
            os.execve(SHELL, [SHELL, *arguments], environment)
        self.addCleanup(os.close, self.terminal)
        self.unread = b""
        self.expect("> $")

    def tearDown(self) -> None:
        if self.process:
            os.kill(self.process, signal.SIGKILL)
            os.waitpid(self.process, 0)

    def expect(self, pattern: str) -> str:
        """Reads up to a match, and gives what came before it."""
        while not (match := re.search(pattern.encode(), self.unread)):
            self.assertTrue(select.select([self.terminal], [], [], PATIENCE)[0], f"no {pattern} in {self.unread!r}")
            self.unread += os.read(self.terminal, 4096).replace(b"\r", b"")
        before, self.unread = self.unread[:match.start()], self.unread[match.end():]
        return before.decode()

    def press(self, keys: str) -> None:
        os.write(self.terminal, keys.encode())

    def enter(self, line: str) -> str:
        """Types a line, and gives what is written between its echo and the next prompt."""
        self.press(line + "\r")
        return self.expect(r"\n(>|\.\.\.) $").partition("\n")[2]

    def leave(self, keys: str) -> int:
        self.press(keys)
        status = os.waitpid(self.process, 0)[1]
        self.process = 0
        return os.waitstatus_to_exitcode(status)

    def test_values_and_declarations(self) -> None:
        self.write("first.js", "var given = 'é'")
        self.write("m.js", "export const x = 5")
        self.start("-I", "first.js")
        for line, answer in [
            ("given + 'ü'", "'éü'"),
            ("{ a: 1, b: new Set([2]) }", "{ a: 1, b: Set(1) { 2 } }"),
            ("_.a + 1", "2"),
            ("let n = 1", "undefined"),
            ("let n = 2; n", "2"),
            ("const { x } = await import('./m.js')", "undefined"),
            ("await new Promise((done) => setTimeout(done, 5, x + n))", "7"),
            ("Promise.resolve(1)", "Promise { 1 }"),
        ]:
            self.assertEqual(self.enter(line), answer)
        self.assertEqual(self.leave(CONTROL_D), 0)

    def test_several_lines(self) -> None:
        self.start()
        self.assertEqual([self.enter(line) for line in ("[`a", "b`,", "2]")], ["", "", "[ 'a\\nb', 2 ]"])

    def test_errors_leave_it_running(self) -> None:
        self.start()
        self.assertIn("ReferenceError: absent is not defined", self.enter("absent"))
        self.assertIn("SyntaxError", self.enter("1 1"))
        self.assertIn("Error: lost", self.enter("void Promise.reject(new Error('lost'))"))
        self.assertEqual(self.enter("1"), "1")
        self.assertEqual(self.leave(".exit\r"), 0)

    def test_an_error_shows_its_line_and_no_wrapper(self) -> None:
        self.start()
        self.assertEqual(self.enter("let q = nope"),
                         "[input 1]:1:9\nlet q = nope\n        ^\n"
                         "ReferenceError: nope is not defined\n    at [input 1]:1:9")
        self.enter("const fail = () => null.x")
        self.assertRegex(self.enter("  fail()"),
                         r"(?s)^\[input 2\]:1:25\nconst fail =.*at fail \(\[input 2\]:1:25\)\n    at \[input 3\]:1:3$")
        self.assertIn("[input 4]:1:9\nawait 1 2\n        ^\nSyntaxError", self.enter("await 1 2"))
        for line in ("let a = await 1; a + nope", "{ b: nope }"):
            self.assertRegex(self.enter(line), rf"at \[input \d\]:1:{line.index('nope') + 1}$")

    def test_imports_and_require(self) -> None:
        self.write("counter.mjs", "export let count = 0; export default () => ++count")
        self.write("data.json", "[1]")
        self.start()
        for line, answer in [
            ("import bump, {", ""),
            ("count } from './counter.mjs'", "undefined"),
            ("bump(), count", "1"),
            ("import data from './data.json' with { type: 'json' }; sloppy = data", "[ 1 ]"),
            ("require('./data.json')", "[ 1 ]"),
        ]:
            self.assertEqual(self.enter(line), answer)
        self.assertRegex(self.enter("import { absent } from './counter.mjs'"), r"^\[input 5\]:1:10\nimport { absent }")

    def test_a_pasted_block_is_one_input(self) -> None:
        self.start()
        block = "if (false) 1\relse [1, 2]\r\t.map(double)\r\rfunction double(n) { return 2 * n }\r"
        for keys in (block, f"\x1b[200~{block}\x1b[201~\r"):
            self.press(keys)
            self.assertNotRegex(self.expect(r"\n\[ 2, 4 \]\n> $"), "Error|undefined")
        self.press("\x1b[200~'a\tb'\x1b[201~\r")
        self.expect(r"'a\\tb'\n> $")
        self.assertEqual(self.leave("process.exitCode = 3\r.exit\r"), 3)

    def test_completion_after_a_literal(self) -> None:
        self.start()
        for line, answer in [("'a.b'.toUpp\t()", "'A.B'"), ("[[1], 2].findLastI\t(Array.isArray)", "0"),
                             ("/a/g.sour\t", "'a'"), ("1.5.toFi\t(2)", "'1.50'"), ("(7).toFi\t(1)", "'7.0'"),
                             ("`a`.length.toFi\t()", "'1'"), ("Math?.SQRT1\t < 1", "true"),
                             ("[[]][0].fla\t", "undefined")]:
            self.assertEqual(self.enter(line), answer)

    def test_control_c_keeps_the_state(self) -> None:
        self.start()
        for code in ("for (;;);", "await new Promise((done) => setTimeout(done, 1e9))"):
            self.press(f"var kept = 7; print(6 * kept); {code}\r")
            self.expect("\n42\n")
            self.press(CONTROL_C)
            self.expect("interrupted\n> $")
            self.assertEqual(self.enter("kept"), "7")
        self.enter("[kept,")
        self.press(CONTROL_C)
        self.expect("\n> $")
        self.assertEqual(self.enter("kept + 1"), "8")

    def test_the_time_limit_is_for_each_input(self) -> None:
        self.start("--timeout=500ms")
        self.assertIn("timeout", self.enter("for (;;);"))
        self.assertEqual(self.enter("1"), "1")

    def test_a_module_that_was_stopped_runs_again(self) -> None:
        self.write("slow.js", "while (!globalThis.ready); exports.done = true")
        self.start("--timeout=500ms")
        self.assertIn("timeout", self.enter("require('./slow')"))
        self.assertEqual(self.enter("ready = true; require('./slow')"), "{ done: true }")

    def test_timers_run_at_the_prompt(self) -> None:
        self.start()
        self.press("void setTimeout(() => print(6 * 7), 20)\r")
        self.expect("42\n")

    def test_completion(self) -> None:
        self.start()
        self.enter("let garden = { roses: 3, rosemary: 4 }")
        self.assertEqual(self.enter("Number.MAX_SA\t"), "9007199254740991")
        self.press("gard\t.r\t\t")
        self.expect(r"rosemary +roses\n")
        self.expect(r"> garden\.rose")
        self.assertEqual(self.enter("s"), "3")

    def test_history_is_kept_between_runs(self) -> None:
        self.start()
        self.enter("'é' + 6 * 7")
        self.leave(CONTROL_D)
        self.start()
        self.assertEqual(self.enter(UP), "'é42'")

    def test_prompts_keep_each_other_s_history(self) -> None:
        self.start()
        first = self.process, self.terminal
        self.start()
        self.enter("'second\\\\ one'")
        self.leave(CONTROL_D)
        self.process, self.terminal = first
        self.enter("'first'")
        self.leave(CONTROL_D)
        self.assertEqual((self.folder / ".tercel_history").stat().st_mode & 0o777, 0o600)
        self.start()
        self.assertEqual(self.enter(UP + UP), r"'second\\ one'")

    def test_a_history_that_libedit_saved_opens_whole(self) -> None:
        lines = ["[`é\\012`,\\040'\\134\\134']", *map(str, range(999))]
        self.write(".tercel_history", "\n".join(["_HiStOrY_V2_", *lines, ""]))
        self.start()
        self.press("\x12`\x05\r")
        self.expect(r"\[ 'é\\n', '\\\\' \]")

    def test_a_long_history_loses_only_its_oldest(self) -> None:
        self.write(".tercel_history", "\n".join(["_HiStOrY_V2_", *map(str, range(2000)), ""]))
        self.start()
        self.enter("2000")
        self.assertEqual((self.folder / ".tercel_history").read_text().split(),
                         ["_HiStOrY_V2_", *map(str, range(1001, 2001))])

    def test_what_is_not_history_is_left_alone(self) -> None:
        self.write("notes", "my notes\n")
        os.mkfifo(self.folder / "fifo")
        for name in ("notes", "fifo"):
            os.chmod(self.folder / name, 0o666)
            self.start(TERCEL_HISTORY=name)
            self.assertEqual("history is not kept in notes" in self.enter("1"), name == "notes")
            self.assertEqual(self.enter(UP), "1")
            self.leave(CONTROL_D)
            self.assertEqual((self.folder / name).stat().st_mode & 0o777, 0o666)
        self.assertEqual((self.folder / "notes").read_text(), "my notes\n")

    def test_a_blocked_read_can_be_stopped(self) -> None:
        os.mkfifo(self.folder / "fifo")
        self.start("--timeout=500ms")
        self.assertIn("timeout", self.enter("(await import('tercel:sys')).readText('fifo')"))
        self.assertEqual(self.enter("1"), "1")

    def test_colour_and_exit(self) -> None:
        self.start(no_color="")
        self.assertEqual(self.enter("[1, 'a']"), "[ \x1b[33m1\x1b[39m, \x1b[32m'a'\x1b[39m ]")
        self.assertEqual(self.leave("(await import('tercel:sys')).exit(5)\r"), 5)
