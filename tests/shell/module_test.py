"""ES modules: files, URLs and JSON."""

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
        self.assert_fails(1, f"{lib}/b.js:1:8\nimport './c.js'\n", "a.mjs")
        self.write("lib/c.js", "")
        self.assert_fails(1, f"did you mean {lib}/c.js?", "-e", "import './lib/c'")

    def test_a_module_of_node_says_what_to_use(self) -> None:
        for code, advice in [("import 'node:fs/promises'", "use tercel:sys"), ("import 'path'", "use joinPath"),
                             ("require('url')", "globals URL"), ("import 'node:test'", "runs in browsers")]:
            self.assert_fails(1, advice, "-e", code)

    def test_a_missing_export_names_the_importer(self) -> None:
        self.write("a.mjs", "export const a = 1")
        self.write("a.cjs", "exports.a = 1")
        for name in ("a.mjs", "a.cjs"):
            self.write("main.mjs", f"print('ran')\r\nimport {{ a, b }} from './{name}'")
            self.assertEqual(self.run_shell("main.mjs", status=1), ("", (
                f"{self.folder}/main.mjs:2:13\nimport {{ a, b }} from './{name}'\n            ^\n"
                f"SyntaxError: The requested module './{name}' does not provide an export named 'b'\n"
                f"    at {self.folder}/main.mjs:2:13\n")))

    def test_a_specifier_is_a_url(self) -> None:
        self.write("a b?.js", "export default import.meta.url.split('/').pop()")
        self.write("real/a b?.js", "export default 'through the link'")
        (self.folder / "real/deep").mkdir()
        (self.folder / "link").symlink_to("real/deep")
        specifiers = ["./a%20b%3F.js", "./a b%3f.js?v=2#h", "./link/../a b%3F.js",
                      f"file://localhost{self.folder}/a b%3F.js", "./real%2Fa b%3F.js", "file://host/a.js", "./real"]
        self.assert_prints("a%20b%3F.js\na%20b%3F.js?v=2#h\na%20b%3F.js\na%20b%3F.js\nERR_INVALID_MODULE_SPECIFIER\n"
                           "ERR_INVALID_FILE_URL_HOST\nERR_UNSUPPORTED_DIR_IMPORT", "-e",
                           f"for (const s of {specifiers}) print(await import(s).then(m => m.default, e => e.code))")

    def test_import_meta_resolve(self) -> None:
        self.write("node_modules/p/index.js", "")
        self.write("src/main.mjs", """const { resolve } = import.meta;
            for (const name of ['./absent é.js?q', '../', 'p', 'tercel:sys']) print(resolve(name));
            try { resolve('absent') } catch (error) { print(error.code) }""")
        root = self.folder.as_uri()
        self.assert_prints(f"{root}/src/absent%20%C3%A9.js?q\n{root}/\n{root}/node_modules/p/index.js\ntercel:sys\n"
                           "ERR_MODULE_NOT_FOUND", "src/main.mjs")
