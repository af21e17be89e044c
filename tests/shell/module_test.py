"""Modules: files, JSON, packages and tercel:sys."""

import json
import os
from unittest import mock

from support.shell_case import ShellCase


class FileModules(ShellCase):
    def test_what_counts_as_a_module(self) -> None:
        for name in ("a.js", "a.mjs"):
            self.write(name, "print(typeof this)")
        self.write("b.js", "export {}; print(typeof this)")
        self.assert_prints("object", "a.js")
        for arguments in (["a.mjs"], ["-m", "a.js"], ["--module", "a.js"], ["b.js"]):
            self.assert_prints("undefined", *arguments)

    def test_a_file_is_one_module_however_it_is_reached(self) -> None:
        self.write("lib/é t.js", "print(import.meta.url.split('/').pop()); export default {}")
        (self.folder / "link.js").symlink_to("lib/é t.js")
        self.write("app/main.js", """import a from '../lib/é t.js'; import b from '../link.js';
            print(a === b, a === (await import(import.meta.url.replace('app/main', 'link'))).default)""")
        self.assert_prints("%C3%A9%20t.js\ntrue true", "app/main.js")

    def test_json(self) -> None:
        self.write("data.json", '\ufeff{"é":\r\n[1]}')
        self.assert_prints("{ 'é': [ 1 ] }", "-e", "import a from './data.json' with {type: 'json'}; console.log(a)")
        self.assert_fails(1, 'needs `with { type: "json" }`', "-e", "import a from './data.json'")
        self.write("bad.json", '{"a": 1,\n}')
        self.assert_fails(1, "bad.json", "-e", "import a from './bad.json' with {type: 'json'}")

    def test_a_missing_module_names_the_path_and_who_asked(self) -> None:
        self.write("a.mjs", "import './lib/b.js'")
        self.write("lib/b.js", "import './c.js'")
        lib = self.folder / "lib"
        self.assert_fails(1, f"Cannot import './c.js' from {lib}/b.js: cannot read {lib}/c.js: No such file", "a.mjs")
        self.assert_fails(1, "Cannot import 'node:fs'", "-e", "import 'node:fs'")


class Packages(ShellCase):
    def package(self, name: str, manifest: dict[str, object], *files: str) -> None:
        self.write(f"node_modules/{name}/package.json", json.dumps(manifest))
        for file in files:
            self.write(f"node_modules/{name}/{file}", f"print('{file}')")

    def assert_finds(self, specifier: str, file: str) -> None:
        self.write("src/deep/main.mjs", f"import '{specifier}'")
        self.assert_prints(file, "src/deep/main.mjs")

    def test_entries(self) -> None:
        manifests: list[dict[str, object]] = [
            {"exports": "./lib/index.js"},
            {"exports": {"types": "./a.d.ts", "require": "./a.cjs", "import": {"default": "./lib/index.js"}}},
            {"exports": {".": [{"node": "./node.js"}, "./lib/index.js"]}, "main": "old.js"},
            {"main": "old.js", "module": "lib/index.js"},
            {"type": "module", "main": "lib/index"},
            {"type": "module", "main": "lib"},
        ]
        for manifest in manifests:
            with self.subTest(manifest):
                self.package("@scope/a", manifest, "lib/index.js")
                self.assert_finds("@scope/a", "lib/index.js")

    def test_subpaths(self) -> None:
        exports = {"./one": "./1.js", "./*": "./any/*.js", "./deep/*.js": "./d/*.mjs", "./secret/*": None}
        self.package("a", {"exports": exports}, "1.js", "any/x/y.js", "d/z.mjs", "any/secret/key.js")
        self.package("b", {}, "lib/x.js")
        for specifier, file in [("a/one", "1.js"), ("a/x/y", "any/x/y.js"), ("a/deep/z.js", "d/z.mjs"),
                                ("b/lib/x.js", "lib/x.js")]:
            self.assert_finds(specifier, file)
        self.assert_fails(1, "does not export './secret/key'", "-e", "import 'a/secret/key'")

    def test_private_names(self) -> None:
        self.package("a", {"exports": "./a.js", "imports": {"#b": {"node": "./node.js", "default": "./b.js"}}}, "b.js")
        self.write("node_modules/a/a.js", "import '#b'")
        self.assert_finds("a", "b.js")

    def test_refusals(self) -> None:
        self.package("old", {"main": "index.js"}, "index.js")
        self.write("node_modules/broken/package.json", "{")
        for specifier, complaint in [("old", "only CommonJS"), ("broken", "broken/package.json"),
                                     ("helper.js", "no package 'helper.js' in node_modules"), ("#a", '"imports"')]:
            self.assert_fails(1, complaint, "-e", f"import '{specifier}'")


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
