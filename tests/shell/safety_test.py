"""The shell loses nothing: not on a full disk, a closed or stuck pipe, or a slip on the command line."""

import json
import os
import resource
import stat
import subprocess
from pathlib import Path
from typing import Any

from support.shell_case import PATIENCE, SHELL, ShellCase

SYS = "import * as sys from 'tercel:sys';"
OUTPUTS = ["--cpu-prof=run.cpuprofile", "--report=run.html", "--trace-file=run.jsonl"]
# Makes some hundreds of trace events.
CHATTY = "for (let i = 0; i < 200; i++) Function('return ' + i)();"


class SafetyCase(ShellCase):
    def finish(self, *arguments: str, status: int, prefix: tuple[str, ...] = (), **options: Any) -> str:
        """Checks the exit status, and gives standard error."""
        streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        done = subprocess.run([*prefix, SHELL, *arguments], cwd=self.folder, timeout=PATIENCE, **(streams | options))
        errors: str = (done.stderr or b"").decode()
        self.assertEqual(done.returncode, status, errors)
        return errors

    def read(self, name: str) -> str:
        return (self.folder / name).read_text()

    def names(self) -> list[str]:
        return sorted(os.listdir(self.folder))

    def pipe(self) -> tuple[int, int]:
        ends = os.pipe()
        for end in ends:
            self.addCleanup(os.close, end)
        return ends

    def assert_outputs_are_whole(self) -> None:
        self.assertIn("samples", json.loads(self.read("run.cpuprofile")))
        self.assertIn("<h1", self.read("run.html"))
        self.assertEqual([json.loads(line) for line in self.read("run.jsonl").splitlines()][0]["event"], "start")


def limit_files() -> None:
    resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64))


class WritingFiles(SafetyCase):
    def put(self, name: str, text: str = "new", **options: Any) -> None:
        self.finish("-e", f"{SYS} sys.writeFile('{name}', '{text}')", status=0, **options)

    def test_a_failure_keeps_what_was_there(self) -> None:
        for old in ("precious", "precious" * 100):
            self.write("plain", old)
            self.write("linked", old)
            (self.folder / "twin").unlink(missing_ok=True)
            os.link(self.folder / "linked", self.folder / "twin")
            for name in ("plain", "linked", "absent"):
                errors = self.finish("-e", f"{SYS} sys.writeFile('{name}', 'x'.repeat(500))", status=1,
                                     preexec_fn=limit_files)
                self.assertIn(f"Cannot write {name}: File too large", errors)
            self.assertEqual((self.read("plain"), self.read("linked")), (old, old))
            self.assertEqual(self.names(), ["linked", "plain", "twin"])

    def test_a_full_disk_keeps_what_was_there(self) -> None:
        private = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
        mount = f"mount -t tmpfs -o size=64k none {self.folder}; cd {self.folder}; "
        if subprocess.run([*private, mount], capture_output=True).returncode != 0:
            self.skipTest("no small file system can be mounted")
        code = SYS + """for (const name of ['plain', 'linked', 'sparse'])
            try { sys.writeFile(name, 'x'.repeat(1e6)); } catch (e) { print(e.message); }"""
        script = """for name in plain linked sparse; do echo old >$name; done; ln linked a; ln sparse b
            truncate -s 2M sparse; "$0" -e "$1"; cat plain linked; head -n 1 sparse; ls -A | wc -l"""
        done = subprocess.run([*private, mount + script, SHELL, code], capture_output=True, text=True, timeout=PATIENCE)
        self.assertEqual(done.stdout.splitlines(), [
            *(f"Cannot write {name}: No space left on device" for name in ("plain", "linked", "sparse")),
            "old", "old", "old", "5"])

    def test_a_reader_keeps_the_old_contents(self) -> None:
        self.write("a", "old")
        with open(self.folder / "a") as reader:
            self.put("a")
            self.assertEqual((reader.read(), self.read("a")), ("old", "new"))

    def test_links_stay(self) -> None:
        self.write("deep/real", "old")
        (self.folder / "deep/near").symlink_to("real")
        (self.folder / "far").symlink_to("deep/near")
        (self.folder / "dangling").symlink_to("deep/made")
        self.put("far")
        self.put("dangling")
        self.assertEqual((self.read("deep/real"), self.read("deep/made")), ("new", "new"))
        self.assertTrue(all((self.folder / name).is_symlink() for name in ("far", "deep/near", "dangling")))
        os.link(self.folder / "deep/real", self.folder / "twin")
        for text in ("much longer", "short", "", "again"):
            self.put("twin", text)
            self.assertEqual(self.read("deep/real"), text)

    def test_mode_and_owner_stay(self) -> None:
        self.write("a", "old")
        owner = (1, 2) if os.getuid() == 0 else (os.getuid(), os.getgid())
        os.chown(self.folder / "a", *owner)
        os.chmod(self.folder / "a", 0o751)
        self.put("a")
        self.put("fresh", umask=0o027)
        status = (self.folder / "a").stat()
        self.assertEqual((stat.S_IMODE(status.st_mode), status.st_uid, status.st_gid), (0o751, *owner))
        self.assertEqual(stat.S_IMODE((self.folder / "fresh").stat().st_mode), 0o640)

    def test_attributes_stay(self) -> None:
        self.write("a", "old")
        try:
            os.setxattr(self.folder / "a", "user.note", b"kept")
        except OSError:
            self.skipTest("this file system has no attributes")
        self.put("a")
        self.assertEqual(os.getxattr(self.folder / "a", "user.note"), b"kept")

    def test_permissions_are_those_of_the_file(self) -> None:
        unprivileged = ("setpriv", "--bounding-set=-dac_override") if os.getuid() == 0 else ()
        self.write("locked/a", "old")
        self.write("read-only", "old")
        os.chmod(self.folder / "locked", 0o555)
        os.chmod(self.folder / "read-only", 0o444)
        self.put("locked/a", prefix=unprivileged)
        errors = self.finish("-e", SYS + "sys.writeFile('read-only', '')", status=1, prefix=unprivileged)
        self.assertIn("Permission denied", errors)
        self.assertEqual((self.read("locked/a"), self.read("read-only")), ("new", "old"))

    def test_pipes_and_open_files_are_written_through(self) -> None:
        os.mkfifo(self.folder / "fifo")
        reader = os.open(self.folder / "fifo", os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, reader)
        self.put("fifo")
        self.assertEqual(os.read(reader, 10), b"new")
        with open(self.folder / "open", "w+") as file:
            self.put(f"/dev/fd/{file.fileno()}", pass_fds=[file.fileno()])
            self.assertEqual(file.read(), "new")
        with open(self.folder / "log", "w") as log:
            self.finish("-e", SYS + "print(1); sys.writeFile('/dev/stdout', '2'); print(3)", status=0, stdout=log)
        self.assertEqual(self.read("log"), "1\n23\n")


class Outputs(SafetyCase):
    def test_a_failure_is_an_error_and_keeps_the_old_file(self) -> None:
        for flag in OUTPUTS:
            name = flag.partition("=")[2]
            self.write(name, "precious")
            errors = self.finish("--eager", flag, "-e", CHATTY, "-e", "for (let i = 0; i < 20; i++) Array(1e6).fill(i)",
                                 status=1, preexec_fn=limit_files)
            self.assertIn(f"cannot write {name}: File too large", errors)
            self.assertEqual(self.read(name), "precious")
        self.assertEqual(len(self.names()), 3)

    def test_a_trace_that_fails_halfway_has_whole_lines(self) -> None:
        errors = self.finish("--trace-file=t", "-e", "for (let i = 0; i < 20; i++) Array(1e6).fill(i)", status=1,
                             preexec_fn=limit_files)
        self.assertIn("cannot write t: File too large", errors)
        self.assertEqual(json.loads(self.read("t"))["event"], "start")

    def test_whoever_made_the_file_can_read_it_through_their_descriptor(self) -> None:
        for flag in OUTPUTS:
            name = flag.partition("=")[2]
            with open(self.folder / name, "w+") as held:
                self.finish(flag, "-e", "1", status=0)
                self.assertEqual(held.read(), self.read(name))
        self.assert_outputs_are_whole()

    def test_a_reader_can_follow_one_trace_after_another(self) -> None:
        self.finish("--eager", "--trace-file=t", "-e", CHATTY, status=0)
        with open(self.folder / "t") as held:
            self.finish("--trace-file=t", "-e", "1", status=0)
            self.assertEqual([json.loads(line)["event"] for line in held], ["start"])

    def test_a_full_device_is_an_error(self) -> None:
        self.assertIn("No space left", self.finish("--trace-file=/dev/full", "-e", "1", status=1))
        self.assertIn("No space left", self.finish("--cpu-prof=/dev/full", "-e", "1", status=1))
        with open("/dev/full", "w") as full:
            self.finish("--trace", "--eager", "-e", CHATTY, status=1, stderr=full)
            self.finish("-e", "console.error(1)", status=1, stderr=full)
            self.finish("--version", status=1, stdout=full)
            self.finish(*OUTPUTS, "-e", "for (;;) console.log(1)", status=1, stdout=full)
        self.assert_outputs_are_whole()

    def test_a_closed_pipe_leaves_them_whole(self) -> None:
        for call in ("print(1)", "console.log(1)", "sys.writeStdout('1')"):
            reader, writer = os.pipe()
            os.close(reader)
            code = f"{SYS} for (;;) try {{ {call}; }} catch {{}}"
            self.assertEqual(self.finish(*OUTPUTS, "-e", code, status=0, stdout=writer), "")
            os.close(writer)
            self.assert_outputs_are_whole()
            for name in self.names():
                os.unlink(self.folder / name)

    def test_a_closed_stream_is_not_taken_by_a_file(self) -> None:
        self.finish("--trace-file=t", "-e", "console.error('stray')", status=0, preexec_fn=lambda: os.close(2))
        self.assertNotIn("stray", self.read("t"))

    def test_no_script_or_input_is_overwritten(self) -> None:
        self.write("main", "print(1)")
        self.write("marked", "#!/usr/bin/env tercel\n")
        (self.folder / "link").symlink_to("tool")
        self.write("tool", "print(1)")
        for flag in ("--cpu-prof", "--trace-file"):
            for arguments in ([flag, "tool"], [flag, "tool", "main"], [f"{flag}=marked", "main"]):
                self.assertIn("will not write over the script", self.finish(*arguments, status=2))
            for arguments in ([f"{flag}=./tool", "tool"], [f"{flag}=link", "-I", "tool", "main"]):
                self.assertIn("it is an input", self.finish(*arguments, status=2))
            for code in ("import './tool'", SYS + "sys.readText('link')"):
                self.assertIn("it is an input", self.finish(f"{flag}=tool", "-e", code, status=1))
            with open(self.folder / "tool") as tool:
                self.finish(f"{flag}=tool", "main", status=2, stdin=tool)
            self.assertEqual(self.read("tool"), "print(1)")
        self.write("page.html", "print(1)")
        self.assertIn("it is an input", self.finish("--report=page.html", "page.html", status=2))
        self.assertIn("two options", self.finish("--cpu-prof=out", "--trace-file=./out", "main", status=2))

    def test_earlier_output_is_overwritten(self) -> None:
        for flag in ("--cpu-prof", "--trace-file"):
            self.write("out", "stale")
            for arguments in ([f"{flag}=out"], [flag, "out"]):
                self.finish(*arguments, "-e", "1", status=0)
                self.assertRegex(self.read("out"), r'^\{"(nodes|event)"')


class Waiting(SafetyCase):
    def test_the_timeout_covers_a_full_pipe(self) -> None:
        for blocks in (True, False):
            for call in ("for (;;) print(text)", "console.log(text)", "console.error(text)", "sys.writeStdout(text)",
                         "sys.writeFile('/dev/stdout', text)"):
                with self.subTest(call, blocks=blocks):
                    _, writer = self.pipe()
                    os.set_blocking(writer, blocks)
                    self.finish(*OUTPUTS, "--timeout=50ms", "-e", f"{SYS} const text = 'x'.repeat(1e6); {call}",
                                status=124, stdout=writer, stderr=writer)
                    self.assert_outputs_are_whole()

    def test_the_timeout_covers_reading_and_opening(self) -> None:
        os.mkfifo(self.folder / "fifo")
        reader, _ = self.pipe()
        calls = ["sys.readStdinText()", "sys.readBytes('fifo')", "sys.writeFile('fifo', '')", "await import('./fifo')"]
        runs: list[list[str]] = [[], ["fifo"], ["--trace-file=fifo", "-e", "1"], ["--cpu-prof=fifo", "-e", "1"]]
        for arguments in runs + [["-e", f"{SYS} try {{ {call}; }} catch {{ sys.exit(0); }}"] for call in calls]:
            with self.subTest(arguments):
                self.assertIn("timeout", self.finish("--timeout=50ms", *arguments, status=124, stdin=reader))

    def test_streams_may_be_non_blocking(self) -> None:
        def unblock() -> None:
            os.set_blocking(0, False)
            os.set_blocking(1, False)

        # Each is many times what a pipe holds, so both sides must wait.
        text = b"//" + b"x" * 4_000_000
        runs: list[tuple[list[str], bytes]] = [(["-e", SYS + "sys.writeStdout(sys.readStdinBytes())"], text),
                                               ([], text + b"\nprint('//' + 'x'.repeat(4e6))")]
        for arguments, sent in runs:
            done = subprocess.run([SHELL, *arguments], input=sent, capture_output=True, preexec_fn=unblock,
                                  timeout=PATIENCE)
            self.assertEqual((done.returncode, done.stderr, done.stdout.strip() == text), (0, b"", True))


class ReadingUnderALimit(SafetyCase):
    def peak_mebibytes(self, *arguments: str, source: Path) -> int:
        with open(source) as stdin, subprocess.Popen([SHELL, "--memory-limit=8M", *arguments], cwd=self.folder,
                                                     stdin=stdin, stderr=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        self.assertEqual(os.waitstatus_to_exitcode(status), 3)
        return int(usage.ru_maxrss) >> 10

    def test_what_cannot_fit_is_not_read(self) -> None:
        with open(self.folder / "sparse", "wb") as file:
            file.truncate(900 << 20)
        for source in (self.folder / "sparse", Path("/dev/zero")):
            calls = [f"sys.readBytes('{source}')", f"sys.readText('{source}')", f"await import('{source}')",
                     "sys.readStdinBytes()", "sys.readStdinText()"]
            runs: list[list[str]] = [[], [str(source)]]
            for arguments in runs + [["-e", f"{SYS} try {{ {call}; }} catch {{}}"] for call in calls]:
                with self.subTest(arguments):
                    self.assertLess(self.peak_mebibytes(*arguments, source=source), 200)

    def test_what_fits_is_read_however_much_garbage_there_is(self) -> None:
        self.write("bytes", bytes(5 << 20))
        self.assert_prints("done", "--memory-limit=12M", "-e",
                           SYS + "for (let i = 0; i < 9; i++) sys.readBytes('bytes'); print('done')")
