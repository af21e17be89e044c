"""What scripts reach of the system: tercel:sys and `process`."""

import os
import subprocess
from unittest import mock

from support.shell_case import PATIENCE, SHELL, ShellCase


class System(ShellCase):
    def script(self, code: str) -> str:
        self.write("main.js", "import * as sys from 'tercel:sys';\n" + code)
        return "main.js"

    def test_arguments_and_environment(self) -> None:
        with mock.patch.dict(os.environ, GREETING="a=é"):
            self.assert_prints("x,-y a=é", self.script("print(sys.args, sys.env.GREETING)"), "x", "-y")

    def test_exit_cannot_be_caught(self) -> None:
        script = self.script("setTimeout(print); try { sys.exit(7); } finally { print('after'); }")
        self.assertEqual(self.run_shell(script, status=7), ("", ""))
        self.assert_fails(1, "from 0 to 255", self.script("sys.exit(256)"))

    def test_standard_streams(self) -> None:
        self.assert_prints("É", self.script("sys.writeStdout(sys.readStdinText().toUpperCase())"), stdin="é\n".encode())
        self.assert_prints("0,255", self.script("print(sys.readStdinBytes())"), stdin=b"\0\xff")

    def test_files(self) -> None:
        self.assert_prints("195,169 é", self.script("""
            sys.writeFile('a', 'é');
            sys.writeFile('b', sys.readBytes('a'));
            print(sys.readBytes('b'), sys.readText('b'))"""))
        self.write("latin", b"\xe9")
        for complaint, code in [
            ("Cannot read absent: No such file", "sys.readText('absent')"),
            ("Cannot read latin: it is not UTF-8", "sys.readText('latin')"),
            ("Cannot write absent/a: No such file", "sys.writeFile('absent/a', '')"),
            ("TypeError: A path must be a string", "sys.readText('a\\0b')"),
            ("TypeError: The data to write", "sys.writeFile('a', {})"),
        ]:
            self.assert_fails(1, complaint, self.script(code))
        self.assertEqual((self.folder / "a").read_bytes(), "é".encode())

    def test_lines_however_they_were_saved(self) -> None:
        long = "é" * 70000
        for text in (f"a\n\n{long}\nz\n", f"\ufeffa\r\n\r\n{long}\r\nz"):
            self.write("é.txt", text)
            for lines in ("readLines('é.txt')", "readStdinLines()"):
                self.assert_prints("1,0,70000,1", self.script(f"print(sys.{lines}.map(l => l.length).toArray())"),
                                   stdin=text.encode())
        self.assert_prints("0", self.script("print([...sys.readStdinLines()].length)"))

    def test_lines_that_are_not_utf8(self) -> None:
        self.assert_fails(1, "is on line 2); { lossy: true }", self.script("[...sys.readStdinLines()]"),
                          stdin=b"a\n\xe9")
        lossy = self.script("print([...sys.readStdinLines({ lossy: true })])")
        self.assert_prints("a,\ufffd", lossy, stdin=b"a\n\xe9")
        self.assert_fails(1, "it is UTF-16", lossy, stdin="a".encode("utf-16"))

    def test_readers_of_standard_input_lose_nothing(self) -> None:
        self.assert_prints("head 97,98 c\nrest", self.script("""
            const [head] = sys.readStdinLines(), [chunk] = sys.readStdinChunks({ size: 2 });
            print(head, chunk, sys.readStdinText())"""), stdin=b"head\nabc\nrest")

    def test_chunks(self) -> None:
        self.write("data", bytes(range(250)) * 600)
        self.assert_prints("70000,70000,10000 1000", self.script("""
            const sizes = (size) => [...sys.readChunks('data', { size })].map((chunk) => chunk.length);
            print(sizes(70000), [...new Set(sizes(1000))])"""))

    def test_reading_takes_constant_memory_and_can_be_stopped(self) -> None:
        self.assert_prints("400000 400", "--memory-limit=8M", self.script("""
            let count = 0;
            const kept = [];
            for (const line of sys.readStdinLines()) if (count++ % 1000 === 0) kept.push(line.slice(1));
            print(count, kept.length)"""), stdin=(b"x" * 99 + b"\n") * 400000)
        endless = self.script("[...sys.readLines('/dev/zero')]")
        self.run_shell("--memory-limit=8M", endless, status=3)
        self.run_shell("--timeout=20ms", endless, status=124)

    def test_iterators_give_their_files_back(self) -> None:
        self.write("a", "1\n2\n")
        script = self.script("""for (let i = 0; i < 200; i++) {
            for (const line of sys.readLines('a')) break;
            sys.readLines('a').next();
        }""")
        subprocess.run(["sh", "-c", 'ulimit -n 32; exec "$@"', "sh", SHELL, script], cwd=self.folder, check=True,
                       timeout=PATIENCE)

    def test_folders(self) -> None:
        self.assert_prints("b,é.txt b,b/c,é.txt directory file 3 true\nmain.js", self.script("""
            sys.makeDir('a/b/c', { recursive: true });
            sys.makeDir('a/b', { recursive: true });
            sys.appendFile('log', 'é');
            sys.appendFile('log', new Uint8Array(1));
            sys.rename('log', 'a/é.txt');
            const { type, size, modified } = sys.stat('a/é.txt');
            print(sys.readDir('a/'), sys.readDir('a', { recursive: true }), sys.stat('a').type, type, size,
                  Math.abs(modified - Date.now()) < 864e5);
            sys.remove('a/b/c');
            sys.remove('a', { recursive: true });
            print(sys.readDir('.'))"""))

    def test_removing_follows_no_link(self) -> None:
        self.write("kept/file", "")
        (self.folder / "tree").mkdir()
        for link in ("tree/link", "link"):
            (self.folder / link).symlink_to(self.folder / "kept")
        self.assert_prints("directory link\nfile", self.script("""
            print(sys.stat('link').type, sys.stat('link', { followLinks: false }).type);
            for (const path of ['tree', 'link/']) sys.remove(path, { recursive: true });
            print(sys.readDir('kept'))"""))

    def test_errors_have_a_code_and_change_nothing(self) -> None:
        self.write("full/a", "old")
        self.write("latin", b"\xe9")
        codes = {
            "readLines('absent')": "ENOENT", "readText('latin')": "EILSEQ", "readDir('latin')": "ENOTDIR",
            "stat('absent')": "ENOENT", "makeDir('full')": "EEXIST", "makeDir('x/y')": "ENOENT",
            "rename('absent', 'b')": "ENOENT", "remove('full')": "ENOTEMPTY", "appendFile('full', '')": "EISDIR",
            "remove('full/.', { recursive: true })": "EINVAL", "remove('absent', { recursive: true })": "ENOENT",
            "writeFile('full/a', 'new', { append: true })": "ERR_INVALID_ARG_VALUE",
            "writeFile('full/a', 'new', 'base64')": "ERR_INVALID_ARG_TYPE", "joinPath(1)": "ERR_INVALID_ARG_TYPE",
            "remove('full', { recursive: 'no' })": "ERR_INVALID_ARG_TYPE",
            "readChunks('latin', { size: 0 })": "ERR_INVALID_ARG_VALUE",
        }
        calls = "".join(f"try {{ sys.{call} }} catch (error) {{ print(error.code) }}\n" for call in codes)
        self.assert_prints("\n".join([*codes.values(), "old"]),
                           self.script(calls + "print(['full/a'].map(sys.readText))"))
        self.assert_fails(1, "no option 'force'; this function takes 'recursive'",
                          self.script("sys.remove('full', { force: true })"))

    def test_joining_paths(self) -> None:
        for parts, path in [([], "."), (["a", "", "/b"], "a/b"), (["/", "a/"], "/a/"), (["a/b", ".."], "a"),
                            (["a", "../.."], ".."), (["/", ".."], "/"), (["./a//", "."], "a")]:
            self.assert_prints(path, self.script(f"print(sys.joinPath(...{parts}))"))


class Process(ShellCase):
    def test_what_it_tells(self) -> None:
        self.write("a.js", "print(process.argv.slice(1), process.cwd(), process.env.GREETING)")
        with mock.patch.dict(os.environ, GREETING="é"):
            self.assert_prints(f"{self.folder}/a.js,-x {self.folder} é", "a.js", "-x")

    def test_it_is_not_taken_for_node(self) -> None:
        self.assert_prints("[object Object],,,true,undefined,undefined,undefined", "-p", """'' + [process,
            process.versions.node, process.release, process.browser, typeof require, typeof global, typeof window]""")

    def test_streams(self) -> None:
        code = """process.stdout.write('a', () => print('c')); process.stdout.write(new Uint8Array([98]));
            process.stderr.write('é'); import('tercel:sys').then((sys) => sys.writeStderr('!'))"""
        self.assertEqual(self.run_shell("-e", code), ("abc\n", "é!"))

    def test_exit_statuses(self) -> None:
        for status, code in [(4, "setTimeout(() => process.exitCode = 4)"), (5, "process.exitCode = 5; process.exit()"),
                             (255, "try { process.exit(-1) } finally { throw 1 }"), (1, "process.exitCode = 4; null.x"),
                             (1, "process.exitCode = 1.5")]:
            self.run_shell("-e", code, status=status)

    def test_ticks_come_before_jobs_and_timers(self) -> None:
        self.assert_prints("tick 1\nnested\njob\ntick of job\nimmediate", "-e", """
            setImmediate(print, 'immediate');
            queueMicrotask(() => { print('job'); process.nextTick(print, 'tick of job') });
            process.nextTick((n) => { print('tick', n); process.nextTick(print, 'nested') }, 1)""")

    def test_a_script_may_have_its_own(self) -> None:
        for code in ("var process = 1", "let process = 1", "globalThis.process = 1"):
            self.assert_prints("1", "-e", code, "-p", "process")
