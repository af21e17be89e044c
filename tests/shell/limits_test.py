"""The limits of doc/limits.md. Each is tried in a process with little address space and a small stack."""

import resource
import subprocess

from support.shell_case import PATIENCE, SHELL, ShellCase

NAMES = "Array.from({length: %d}, (_, i) => 'v' + i).join()"

# Code at or near a limit, which gives true; code past it; and the error that this must end in.
SIZES = [
    (f"Function(`let ${{{NAMES % 100000}}}; return true`)()",
     "Function(`f(${'0,'.repeat(1000)}`.repeat(33) + ')'.repeat(33))()", "RangeError: Too many variables"),
    (f"Function({NAMES % 32000}, 'return true')()", f"Function({NAMES % 32001}, '')()",
     "RangeError: Too many parameters"),
    ("eval(`Array.of(${'0,'.repeat(65535)})`).length === 65535", "eval(`Array.of(${'0,'.repeat(65536)})`)",
     "SyntaxError: Too many arguments"),
    ("Math.max(...Array(200000).fill(1)) === 1", "Math.max(...Array(300000).fill(1))", "RangeError"),
    ("Math.max.apply(0, {length: 200000}) !== 0", "Math.max.apply(0, {length: 2 ** 32})", "RangeError"),
    ("(function f(n) { return n ? f(n - 1) : true; })(2000)", "(function f() { f(); })()", "RangeError: Maximum call"),
    ("eval('('.repeat(300) + 'true' + ')'.repeat(300))", "eval('('.repeat(1e6))", "RangeError: Maximum call"),
    ("JSON.stringify(JSON.parse('['.repeat(1000) + ']'.repeat(1000))).length === 2000",
     "let a = []; for (let i = 0; i < 1e6; i++) a = [a]; JSON.stringify(a)", "RangeError: Maximum call"),
    ("let s = 'x'; for (let i = 0; i < 29; i++) s += s; s.length === 2 ** 29", "'x'.repeat(2 ** 30 - 24)",
     "RangeError: Invalid string length"),
    ("Array(2 ** 32 - 1).length > 0", "Array(2 ** 32)", "RangeError: Invalid array length"),
    ("new ArrayBuffer(2 ** 28).byteLength > 0", "new ArrayBuffer(2 ** 33 + 1)", "RangeError"),
    ("(1n << 16777215n) > 0n", "1n << 16777216n", "RangeError: Maximum BigInt size"),
    ("2n ** 16777215n > 0n", "3n ** (2n ** 40n)", "RangeError: Maximum BigInt size"),
    ("RegExp('a'.repeat(2 ** 20)).source.length > 0", "RegExp('a'.repeat(2 ** 20 + 1))", "SyntaxError"),
    ("RegExp('()'.repeat(32767)).test('')", "RegExp('()'.repeat(32768))", "SyntaxError"),
    ("RegExp('('.repeat(200) + ')'.repeat(200)).test('')", "RegExp('('.repeat(30000) + ')'.repeat(30000))",
     "SyntaxError"),
    ("RegExp('\\\\p{RGI_Emoji}'.repeat(10), 'v').test('😀'.repeat(10))",
     "RegExp('\\\\p{RGI_Emoji}'.repeat(5000), 'v').test('')", "SyntaxError"),
    ("/^(a|ab)*c/.test('a'.repeat(1e6) + 'c')", "/^(a|ab)*c/.test('a'.repeat(1e7))", "RangeError"),
    ("true", "import('x'.repeat(2 ** 20 + 1))", "RangeError: The module's specifier is too long"),
]


def confine() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (2_000_000 << 10,) * 2)
    resource.setrlimit(resource.RLIMIT_STACK, (512 << 10,) * 2)


class Confined(ShellCase):
    def run_confined(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([SHELL, *arguments], capture_output=True, text=True, timeout=PATIENCE, preexec_fn=confine)

    def test_sizes(self) -> None:
        for within, past, complaint in SIZES:
            with self.subTest(within):
                done = self.run_confined("-p", within)
                self.assertEqual((done.stdout, done.stderr), ("true\n", ""))
            with self.subTest(past):
                done = self.run_confined("-e", past)
                self.assertEqual(done.returncode, 1)
                self.assertIn(complaint, done.stderr)

    def test_every_tier_runs(self) -> None:
        done = self.run_confined("--eager", "--trace=tier", "-p", "let s = 0; for (let i = 0; i < 1e7; i++) s += i; s")
        self.assertEqual(done.stdout, "49999995000000\n")
        self.assertIn("-> optimizing", done.stderr)

    def test_running_out_of_address_space_is_a_stop(self) -> None:
        for item in ("Array(1e6).fill(0.5)", "new ArrayBuffer(1e8)", "{}"):
            with self.subTest(item):
                done = self.run_confined("-e", f"for (let list; ; ) list = [list, {item}]")
                self.assertIn("memory" if done.returncode == 3 else "RangeError", done.stderr)
