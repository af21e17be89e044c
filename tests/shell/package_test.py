"""Finding packages, and choosing among their builds."""

import json

from support.shell_case import ShellCase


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
            {"exports": ["std:a", None, "./lib/index.js"]},
            {"exports": {"module-sync": "./lib/index.js", "default": "./old.js"}},
            {"main": "./lib"},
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

    def test_a_package_can_name_itself(self) -> None:
        self.write("package.json", '\ufeff{"name": "me", "exports": {"./part": "./part.js"}}\r\n')
        self.write("part.js", "print('part.js')")
        self.assert_finds("me/part", "part.js")

    def test_conditions(self) -> None:
        for file, exports in [
            ("browser.js", {"node": "./node.js", "browser": "./browser.js", "default": "./default.js"}),
            ("worker.js", {"browser": "./browser.js", "worker": "./worker.js", "default": "./default.js"}),
            ("worker.js", {"browser": {"worker": "./worker.js", "default": "./b.js"}, "default": "./default.js"}),
            ("default.js", {"worker": "./server.js", "node": "./server.js", "default": "./default.js"}),
            ("default.js", {"browser": None, "default": "./default.js"}),
        ]:
            with self.subTest(exports):
                self.package("a", {"exports": exports}, file)
                self.assert_finds("a", file)

    def test_a_build_that_needs_a_dom_gives_way_to_one_that_needs_nothing(self) -> None:
        manifests: list[dict[str, object]] = [{"exports": {"browser": "./browser.js", "default": "./main.js"}},
                                              {"main": "main.js", "browser": "browser.js"},
                                              {"main": "main.js", "browser": {"./main": "./browser.js"}}]
        for manifest in manifests:
            with self.subTest(manifest):
                self.package("a", manifest, "main.js")
                self.write("node_modules/a/browser.js", "require('./dom')")
                self.write("node_modules/a/dom.js", "print('dom.js'); () => document.title")
                self.assert_finds("a", "main.js")
                self.write("node_modules/a/main.js", "require('fs')")
                self.assert_finds("a", "dom.js")

    def test_the_browser_field_leaves_out_and_replaces(self) -> None:
        browser = {"fs": False, "./disk.js": False, "absent": False, "useful": False, "http": "./fetch.js"}
        self.package("a", {"browser": browser}, "disk.js", "fetch.js")
        self.package("useful", {}, "index.js")
        self.write("node_modules/a/index.js", """import { readFile } from 'node:fs'; import disk from './disk';
            import 'absent'; import 'useful'; import 'http'; console.log(readFile, disk)""")
        self.assert_finds("a", "index.js\nfetch.js\nundefined {}")

    def test_a_module_build_gives_way_only_if_it_cannot_run(self) -> None:
        self.package("a", {"main": "main.js", "module": "module.js", "browser": "browser.js"}, "main.js", "browser.js")
        for source, loaded in [("// require('x')\nexport default print('module.js')", "module.js"),
                               ("import 'node:fs'", "browser.js"),
                               ("export const f = () => require('x')", "browser.js")]:
            self.write("node_modules/a/module.js", source)
            self.assert_finds("a", loaded)

    def test_a_build_for_bundlers(self) -> None:
        self.package("a", {"main": "old.js", "module": "es/index.js"}, "old.js")
        self.write("node_modules/a/es/index.js", """import one from './one'; import two, { absent } from './two';
            import data from '../data.json'; export const sum = one + two + data.three + (absent ?? 0)""")
        self.write("node_modules/a/es/one/index.js", "export default 1")
        self.write("node_modules/a/es/two.js", "exports.__esModule = true; exports.default = 2")
        self.write("node_modules/a/data.json", '{"three": 3}')
        self.assert_prints("6 6", "-e", "import all, { sum } from 'a'; print(sum, all.sum)")

    def test_a_linked_package_is_a_package(self) -> None:
        self.write("work/a/package.json", '{"module": "index.js"}')
        self.write("work/a/index.js", "import './part'")
        self.write("work/a/part.js", "print('part.js')")
        (self.folder / "node_modules").mkdir()
        (self.folder / "node_modules/a").symlink_to("../work/a")
        self.assert_finds("a", "part.js")

    def test_refusals(self) -> None:
        self.package("out", {"exports": "../broken/package.json"})
        self.package("star", {"exports": {"./pub/*": "./pub/*"}}, "private.js")
        self.package("mixed", {"exports": {".": "./a.js", "import": "./a.js"}}, "a.js")
        self.package("server", {"exports": {"node": "./a.js"}}, "a.js")
        self.write("node_modules/broken/package.json", "{")
        for specifier, complaint in [("out", "ERR_INVALID_PACKAGE_TARGET"), ("broken", "broken/package.json"),
                                     ("star/pub/../private.js", "ERR_INVALID_MODULE_SPECIFIER"),
                                     ("mixed", "mix subpaths and conditions"), ("server", "except to Node"),
                                     ("helper.js", "no package 'helper.js' in node_modules"), ("#a", '"imports"')]:
            self.assert_fails(1, complaint, "-e", f"import '{specifier}'")
