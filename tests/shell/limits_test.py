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
    ("let s = 'x'; for (let i = 0; i < 26; i++) s += s; s.length === 2 ** 26", "'x'.repeat(2 ** 30 - 24)",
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

    def test_a_rope_that_does_not_fit_is_a_stop(self) -> None:
        done = self.run_confined("-e", "let s = '€'.repeat(1000); for (let i = 0; i < 20; i++) s += s; s[5]")
        self.assertEqual(done.returncode, 3)

    def test_the_builder_does_not_recurse_along_a_chain_of_objects(self) -> None:
        for link in ("{next: o}", "[o]", "((p) => () => p)(o)"):
            with self.subTest(link):
                chain = f"const f = Function('let o = null;' + 'o = {link};'.repeat(1000) + 'return o');"
                done = self.run_confined("--eager", "--trace=tier", "-e", chain + "for (let i = 0; i < 12; i++) f()")
                self.assertEqual(done.returncode, 0)
                self.assertRegex(done.stderr, "compile +anonymous .*optimizing")

    def test_big_integers_near_the_end_of_the_stack(self) -> None:
        for work in ("big.toString()", "big * big", "big / (big >> 200000n)", "BigInt(digits)", "3n ** 400000n"):
            with self.subTest(work):
                done = self.run_confined("-p", f"""
                    const big = (1n << 512000n) - 12345n, digits = String(big);
                    const dive = () => {{ try {{ return [0].map(dive)[0]; }} catch {{ return {work}; }} }};
                    dive() === {work}""")
                self.assertEqual((done.stdout, done.stderr), ("true\n", ""))

    def test_running_out_of_address_space_is_a_stop(self) -> None:
        for item in ("Array(1e6).fill(0.5)", "new ArrayBuffer(1e8)", "{}"):
            with self.subTest(item):
                done = self.run_confined("-e", f"for (let list; ; ) list = [list, {item}]")
                self.assertIn("memory" if done.returncode == 3 else "RangeError", done.stderr)


class AnyAddressSpace(ShellCase):
    def test_it_runs_or_says_why_not(self) -> None:
        script = "let s = 0; for (let i = 0; i < 3e5; i++) s += [i].length; s"
        for mebibytes in (*range(64, 400, 24), 512, 1024, 4096, 32768, 32800, 33300, 34000, 50000):
            with self.subTest(mebibytes):
                done = subprocess.run(["prlimit", f"--as={mebibytes << 20}", SHELL, "--eager", "-p", script],
                                      capture_output=True, text=True, timeout=PATIENCE)
                if done.returncode == 0 or mebibytes >= 256:
                    self.assertEqual((done.stdout, done.stderr), ("300000\n", ""))
                else:
                    self.assertGreater(done.returncode, 0)
                    self.assertRegex(done.stderr, "memory|address space|failed to map")
