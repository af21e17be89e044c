"""Traces, dumps, and the map for perf."""

import json
import platform
import re
import subprocess
from pathlib import Path
from typing import Any

from support.runner import ROOT
from support.shell_case import PATIENCE, SHELL, ShellCase

BUSY = """\
function inner(x) {
  let sum = 0;
  for (let i = 0; i < 50; i++) sum += Math.sqrt(x + i) * (i & 3) + (x ^ i);
  return sum;
}
function outer(n) {
  let total = 0;
  for (let i = 0; i < n; i++) total += inner(i);
  return total;
}
"""


class Tracing(ShellCase):
    def events(self, code: str, *flags: str, status: int = 0) -> list[dict[str, Any]]:
        self.write("main.js", code)
        self.run_shell("--trace-file=trace.jsonl", *flags, "main.js", status=status)
        return [json.loads(line) for line in (self.folder / "trace.jsonl").read_text().splitlines()]

    def exit_of(self, body: str, usual: str, surprise: str, setup: str = "") -> tuple[str, int, str]:
        code = f"{setup}function f(a) {{\nreturn {body};\n}}\nfor (let i = 0; i < 20; i++) f({usual});\nf({surprise});"
        [event] = [each for each in self.events(code, "--eager", "--trace=exit")
                   if each["event"] == "exit" and each["function"] == "f"]
        return event["cause"], event["line"], event["reason"]

    def test_a_running_loop_changes_tier_twice(self) -> None:
        events = self.events("let sum = 0;\nfor (let i = 0; i < 1e8; i++) sum ^= i;")
        self.assertEqual(events[0], {"event": "start", "time_us": 0, "version": 1})
        moves = [(each["from"], each["to"], each["line"]) for each in events if each["event"] == "osr"]
        self.assertEqual(moves[:2], [("interpreter", "template", 2), ("template", "optimizing", 2)])
        for event in (each for each in events if each["event"] == "compile"):
            self.assertLessEqual({"function", "file", "line", "column", "tier", "reason", "ops", "compile_us"},
                                 set(event))

    def test_a_short_script_never_loads_llvm(self) -> None:
        code = "import {readText} from 'tercel:sys'; let sum = 0; for (let i = 0; i < 2e5; i++) sum += i & 1;"
        self.assert_prints("false", "-e", code + "print(readText('/proc/self/maps').includes('tercel-llvm'))")

    def test_an_exit_reads_the_tested_argument_before_it_rebuilds_the_frame(self) -> None:
        code = ("function f(a, b, c, d, e, g, list) {\nconst same = list;\na.x = 1;\nreturn same[0];\n}\n"
                "for (let i = 0; i < 14; i++) f({}, 0, 0, 0, 0, 0, [1]);\nf({}, 0, 0, 0, 0, 0, [2.5]);")
        reasons = [each["reason"] for each in self.events(code, "--eager") if each["event"] == "exit"]
        self.assertIn("`same[0]` expected an empty array or one of integers, and met an array of numbers", reasons)

    def test_an_exit_says_what_was_expected_and_what_came(self) -> None:
        self.assertEqual(self.exit_of("a + 1", "i", "'x'"),
                         ("type", 2, "`a + 1` expected an integer, and met a string"))
        self.assertEqual(self.exit_of("a[0]", "[0.5]", "[1, null]"), ("element-kind", 2,
                         "`a[0]` expected an array of numbers, and met an array of any values, with null at index 1"))
        self.assertEqual(self.exit_of("a(1)", "Math.abs", "Math.sign"),
                         ("callee", 2, "`a` expected `abs`, and met `sign`"))

    def test_an_exit_names_what_differs_between_two_objects(self) -> None:
        many = "a: 1, b: 1, c: 1, d: 1, e: 1, f: 1, x: 1"
        setup = "const [p, q] = [{}, {}]; class A { x = 1; } class B { x = 1; } const on = Object.setPrototypeOf;"
        for usual, surprise, difference in [
            ("{x: 1}", "{y: 1, x: 2}", "also has `y`"),
            ("{x: 1, y: 1}", "{x: 2}", "lacks `y`"),
            ("{x: 1, y: 1}", "{y: 1, x: 2}", "has `y` before `x`"),
            (f"{{{many}, g: 1}}", f"{{{many}, h: 1}}", "also has `h`"),
            ("new A", "new B", "has the prototype of `B`"),
            ("{__proto__: p, x: 1}", "{__proto__: q, x: 1}", "has another object as its prototype"),
            ("{x: 1}", "on({x: 1}, null)", "has no prototype"),
            ("{x: 1}", "{get x() { return 1; }}", "has a `x` that is an accessor"),
            ("{x: 1}", "Object.freeze({x: 1})", "is frozen, sealed or not extensible"),
        ]:
            with self.subTest(difference):
                cause, _, reason = self.exit_of("a.x", usual, surprise, setup)
                self.assertEqual((cause, reason.rpartition(", which ")[2]), ("shape", difference))

    def test_an_exit_says_what_a_field_holds_and_not_what_it_held(self) -> None:
        setup = "const make = (x) => ({x}); for (let i = 0; i < 600; i++) make(i);"
        self.assertEqual(self.exit_of("a.x", "make(i)", "make('text')", setup),
                         ("type", 2, "`a.x` expected an integer in the field `x`, and met a string"))
        self.assertNotIn("always", (ROOT / "engine/base/reasons.def").read_text())

    def test_an_exit_tells_two_functions_of_one_name_apart(self) -> None:
        setup = "const g = function same() {}, h = function same() { return 1; };"
        self.assertEqual(self.exit_of("a()", "g", "h", setup)[2],
                         "`a` expected `same`, and met the function of that name at main.js:1:35")

    def test_an_invalidation_names_the_change_and_its_place(self) -> None:
        code = "var limit = 1;\nconst f = () => limit;\nfor (let i = 0; i < 20; i++) f();\nlimit = 2;"
        [event] = [each for each in self.events(code, "--eager") if each["event"] == "invalidate"]
        self.assertEqual((event["function"], event["reason"], event["culprit_line"]),
                         ("f", "`limit` was reassigned", 4))

    def test_caches_collections_and_refusals_have_events(self) -> None:
        code = f"""const read = (o) => o.x; for (let i = 0; i < 9; i++) read({{['k' + i]: 1, x: 1}});
            for (let i = 0; i < 1e6; i++) globalThis.kept = [i];
            function huge(x) {{ {'x = x * 3 | 1;' * 3000} }} for (let i = 0; i < 20; i++) huge(i);"""
        events = self.events(code, "--eager")
        caches = [each for each in events if each["event"] == "ic" and each["function"] == "read"]
        self.assertEqual([(each["state"], each["property"]) for each in caches],
                         [("polymorphic", "x"), ("megamorphic", "x")])
        self.assertLessEqual({"kind", "pause_us", "live_bytes"},
                             set(next(each for each in events if each["event"] == "gc")))
        self.assertEqual([each["cause"] for each in events if each["event"] == "refuse"], ["too-large"])

    def test_both_forms_carry_the_same_events_but_lines_count_their_repeats(self) -> None:
        self.write("main.js", BUSY + """outer(50); outer('2');
            const fib = (n) => n < 2 ? n : fib(n - 1) + fib(n - 2); for (let i = 0; i < 500; i++) fib(20);""")
        _, text = self.run_shell("--eager", "--trace", "--trace-file=trace.jsonl", "main.js")
        events = [json.loads(line) for line in (self.folder / "trace.jsonl").read_text().splitlines()[1:]]
        lines = text.splitlines()
        counted = [int(count) - 2 for count in re.findall(r"\((\d+) times in all", text)]
        self.assertEqual(len(lines) + sum(counted), len(events))
        ended = [line.partition("ended ")[2] for line in lines if "the outer call ended" in line]
        self.assertEqual(ended, ["(21 computed, 18 hits)", "(500 times in all, 10500 computed, 9000 hits)"])

    def test_collections_are_listed_one_by_one_only_when_nothing_else_is_traced(self) -> None:
        code = "for (let i = 0; i < 3e6; i++) globalThis.kept = [i];"
        self.assertGreater(self.run_shell("--trace=gc", "-e", code)[1].count("young"), 2)
        self.assertEqual(self.run_shell("--trace", "-e", code)[1].count("young"), 2)

    def test_the_trace_and_the_report_show_slices_and_cycles(self) -> None:
        code = "const kept = []; for (let i = 0; i < 3e6; i++) kept.push([i]);"
        trace = self.run_shell("--trace=gc", "--pause-target=0.05ms", "--report=run.html", "-e", code)[1]
        cycles = re.findall(r"gc +full \(.*, (\d+) slices, total \d+ us\)", trace)
        self.assertGreater(int(cycles[0]), 1)
        self.assertIn("slice mark (", trace)
        self.assertIn(f"slices of full collections: {trace.count(' slice ') + len(cycles)}. "
                      f"Full collections completed: {len(cycles)}<", (self.folder / "run.html").read_text())
        whole = self.run_shell("--trace=gc", "--pause-target=none", "-e", code)[1]
        self.assertEqual(set(re.findall(r"(\d+) slices", whole)), {"1"})

    def test_the_manual_lists_every_reason(self) -> None:
        manual = (ROOT / "doc/tracing.md").read_text()
        causes = re.findall(r'^REASON\(\w+, +"([\w-]+)"', (ROOT / "engine/base/reasons.def").read_text(), re.MULTILINE)
        self.assertGreater(len(causes), 50)
        self.assertEqual([cause for cause in causes if f"`{cause}`" not in manual], [])

    def test_a_table_gives_way_to_the_memory_limit_and_to_a_timeout(self) -> None:
        # Each call has a new key, and also a hit that pays for it.
        code = "const f = (n, k) => n < 1 ? 1 : f(n - 1, 2 * k) + f(n - 1, k && 2 * k + 1) + (k && 0 * f(9, 0));"
        events = self.events(code + "if (f(17, 1) !== 2 ** 17) throw 1", "--memory-limit=8M")
        self.assertIn("memory", [each["cause"] for each in events if each["event"] == "memo"])
        self.events(code + "f(50, 1)", "--timeout=200ms", status=124)

    def test_no_memo_switches_it_off(self) -> None:
        events = self.events("const f = (n) => n < 2 ? n : f(n - 1) + f(n - 2); f(10)", "--no-memo")
        self.assertEqual([each for each in events if each["event"] == "memo"], [])

    def test_each_dump_shows_source_lines(self) -> None:
        self.write("main.js", BUSY + "outer(40)")
        instruction = "fsqrt" if platform.machine() == "aarch64" else "sqrtsd"
        for kind, sign in ("bytecode", "Multiply"), ("ir", "Sqrt"), ("llvm", "llvm.sqrt"), ("asm", instruction):
            listing, _ = self.run_shell("--eager", f"--dump={kind}", "--only=inner", "main.js")
            for code in listing.split(" code of ")[-2:]:
                comments = re.findall(r"^; main\.js:.*", code[:code.index(sign)], re.MULTILINE)
                self.assertRegex(comments[-1], r"main\.js:3  .*Math\.sqrt", kind)

    def test_perf_gets_the_names_of_compiled_code(self) -> None:
        self.write("main.mjs",
                   BUSY + "outer(40); import {readText} from 'tercel:sys'; print(readText('/proc/self/maps'))")
        with subprocess.Popen([SHELL, "--eager", "--perf-map", "main.mjs"], cwd=self.folder, text=True,
                              stdout=subprocess.PIPE) as shell:
            mappings, _ = shell.communicate(timeout=PATIENCE)
        path = Path(f"/tmp/perf-{shell.pid}.map")
        self.addCleanup(path.unlink)
        pieces = re.findall(r"(?m)^([0-9a-f]+) [0-9a-f]+ JS:inner .*main\.mjs:1 \[(\w+)\]$", path.read_text())
        self.assertEqual({tier for _, tier in pieces}, {"template", "optimizing"})
        # perf looks in the map only for memory that is no file's.
        anonymous = re.findall(r"(?m)^(\w+)-(\w+) r-x. \S+ \S+ \d+ *(?:/dev/zero.*)?$", mappings)
        for address, tier in pieces:
            self.assertTrue(any(int(low, 16) <= int(address, 16) < int(high, 16) for low, high in anonymous), tier)
