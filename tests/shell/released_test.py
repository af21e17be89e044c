"""Flags, exit statuses and trace fields that released versions promise. Add to these; never change or remove one."""

import json

from support.shell_case import ShellCase

SCRIPT = """
const fib = (n) => (n < 2 ? n : fib(n - 1) + fib(n - 2));
const read = (point) => point.x + 1;
class Shape { area() { return 1; } }
function measure(shape) { return shape.area(); }
for (let i = 0; i < 1000; i++) read({ x: i }), measure(new Shape());
Shape.prototype.area = () => 2;
for (let i = 0; i < 20; i++) read({ [`k${i}`]: 0, x: "text" });
for (let i = 0; i < 400; i++) globalThis.kept = Array(1e4).fill(i);
print(fib(20));
"""
PLACE = {"function", "file", "line", "column"}
EVENTS = {
    "start": {"version"},
    "compile": PLACE | {"tier", "reason", "ops", "compile_us"},
    "osr": PLACE | {"from", "to"},
    "exit": PLACE | {"reason"},
    "invalidate": PLACE | {"reason"},
    "ic": PLACE | {"state", "property"},
    "memo": PLACE | {"state", "reason"},
    "gc": {"kind", "pause_us", "live_bytes"},
}


class Released(ShellCase):
    def test_flags(self) -> None:
        self.write("app.js", SCRIPT)
        self.write("first.js", "var before = 1;")
        for flags in [
            "-I first.js -I first.js -e before", "-m", "--module", "--max-tier=interpreter", "--max-tier=template",
            "--max-tier=optimizing", "--eager", "--no-memo", "--stress=gc,exits", "--stress=feedback,effects",
            "--memory-limit=64M --timeout=50s", "--memory-limit=1G --timeout=50000ms", "--trace",
            "--trace=tier,exit,ic,memo,gc", "--trace-file=trace.jsonl", "--report=run.html",
            "--cpu-prof=run.cpuprofile", "--eager --dump=bytecode,ir,llvm,asm --only=read", "--test262",
        ]:
            with self.subTest(flags):
                self.assertEqual(self.run_shell(*flags.split(), "app.js", "argument")[0].splitlines()[-1], "6765")

    def test_exit_statuses(self) -> None:
        for status, arguments in [
            (0, ["-p", "1"]), (1, ["-e", "null.x"]), (1, ["-e", "("]), (1, ["-e", "Promise.reject()"]),
            (2, ["--unknown"]), (2, ["absent.js"]), (3, ["--memory-limit=8M", "-e", "new Uint8Array(1e8)"]),
            (124, ["--timeout=1ms", "-e", "for (;;);"]),
        ]:
            with self.subTest(arguments):
                self.run_shell(*arguments, status=status)

    def test_trace_fields(self) -> None:
        self.run_shell("--eager", "--trace-file=trace.jsonl", "-e", SCRIPT)
        events = [json.loads(line) for line in (self.folder / "trace.jsonl").read_text().splitlines()]
        self.assertLessEqual(set(EVENTS), {event["event"] for event in events})
        for event in events:
            self.assertLessEqual(EVENTS.get(event["event"], set()) | {"time_us"}, set(event), event)
