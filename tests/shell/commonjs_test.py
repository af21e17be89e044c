"""CommonJS, by itself and with ES modules."""

from support.shell_case import ShellCase


class CommonJs(ShellCase):
    def test_what_a_module_is_given(self) -> None:
        self.write("é/part.js", "\ufeff#!/bin/sh\r\nconst global = 1; this.isMain = require.main === module; return; x")
        self.write("main.cjs", """var local = require('./é/part');
            print(local.isMain, require.main === module, __filename, __dirname, globalThis.local, global === self);
            print(require.resolve('./é/part'), require('tercel:sys').args)""")
        self.assert_prints(f"false true {self.folder}/main.cjs {self.folder} undefined true\n{self.folder}/é/part.js a",
                           "main.cjs", "a")

    def test_extensions_folders_and_json(self) -> None:
        self.write("a.json", '\ufeff{"n": 1}')
        self.write("b/index.js", "module.exports = 2")
        self.write("c/package.json", '{"main": "lib/c", "module": "es.js"}')
        self.write("c/lib/c.js", "module.exports = 3")
        self.write("c/es.js", "export default 0")
        self.assert_prints("6 true", "-e", "print(require('./a').n + require('./b') + require('./c/'),"
                                           "require('./a') === require('./a.json'))")
        self.write("bad.json", "{,}")
        self.assert_fails(1, "bad.json", "-e", "require('./bad')")
        self.assert_fails(1, "code: 'MODULE_NOT_FOUND'", "-e", "require('./absent')")

    def test_a_cycle_sees_the_exports_so_far(self) -> None:
        self.write("a.js", "exports.early = 1; exports.seen = require('./b'); exports.late = 2")
        self.write("b.js", "module.exports = Object.keys(require('./a'))")
        self.assert_prints("early", "-e", "print(require('./a').seen)")

    def test_the_cache(self) -> None:
        self.write("a.js", "if (++globalThis.runs === 1) throw 'first'; module.exports = runs")
        self.assert_prints("first\n2 2\n3", "-e", """runs = 0;
            try { require('./a') } catch (error) { print(error) }
            print(require('./a'), require('./a.js'));
            delete require.cache[require.resolve('./a')];
            print(require('./a'))""")

    def test_errors_name_the_place(self) -> None:
        for source, place in [("\n  null.x", "a.js:2:8\n  null.x\n"), ("\nlet a b", "a.js:2:7\n"),
                              ("import 'x';\nlet a b", "a.js:2:7\n"), ("\n{ (", "Unexpected end of input"),
                              ("null.x", "a.js:1:6\n"), ("return; let a b", "a.js:1:15\n")]:
            self.write("a.js", source)
            self.assert_fails(1, place, "-e", "require('./a')")

    def test_a_script_gets_require_only_if_it_counts_on_it(self) -> None:
        self.write("one.js", "module.exports = 1")
        self.write("src/a.js", "var n = require('../one'); print(globalThis.n, require.main === module, __dirname)")
        self.assert_prints(f"1 true {self.folder}/src", "src/a.js")
        self.write("b.js", "print(typeof require === 'function' ? require('fs') : typeof module)")
        self.assert_prints("undefined", "b.js")


class WithEsModules(ShellCase):
    def test_default_and_named_exports(self) -> None:
        self.write("a.cjs", """module.exports = Object.assign(function f() {}, { __esModule: true, default: 1 });
            for (const name of ['x', 'y']) module.exports[name] = name;
            Object.defineProperty(module.exports, 'broken', { get() { throw 1 } })""")
        self.assert_prints("f x __esModule,default,x,y true", "-e", """
            import f, { x } from './a.cjs'; import * as all from './a.cjs';
            print(f.name, x, Object.keys(all), all === await import('./a.cjs'))""")

    def test_it_runs_once_and_in_its_turn(self) -> None:
        self.write("first.mjs", "print('first')")
        self.write("second.js", "print('second'); exports.n = 2")
        self.write("third.js", "print('third', require('./second').n)")
        self.assert_prints("first\nsecond\nthird 2\n2", "-e",
                           "import './first.mjs'; import { n } from './second.js'; import './third.js'; print(n)")

    def test_its_exports_can_be_passed_on(self) -> None:
        self.write("a.cjs", "exports.a = 1")
        self.write("b.cjs", "exports.b = 2; exports.c = 3")
        self.write("all.mjs", "export * from './a.cjs'; export * from './b.cjs'; export { c as d } from './b.cjs'")
        self.assert_prints("1 2 3 a,default", "-e", """import { a, b, d } from './all.mjs';
            print(a, b, d, Object.keys(await import('./a.cjs')))""")
        self.assert_fails(1, "export named 'e'", "-e", "import { e } from './all.mjs'")

    def test_its_error_reaches_each_importer(self) -> None:
        self.write("a.cjs", "throw 'broken'")
        self.write("b.mjs", "import { x } from './a.cjs'")
        self.assert_prints("broken\nbroken", "-e",
                           "for (const s of ['./a.cjs', './b.mjs']) await import(s).catch(print)")

    def test_requiring_an_es_module(self) -> None:
        self.write("a.js", "import { one } from './one.cjs'; export let n = one; export default () => n++")
        self.write("one.cjs", "exports.one = 1")
        self.write("whole.mjs", "const all = 5; export { all as 'module.exports' }")
        self.assert_prints("1 2 true 5\n2", "-e", """const a = require('./a');
            print(a.default(), a.n, a.__esModule, require('./whole.mjs')); import('./a.js').then((m) => print(m.n))""")

    def test_what_cannot_be_required(self) -> None:
        self.write("slow.mjs", "export default await 1")
        self.write("needs-slow.mjs", "export { default } from './slow.mjs'")
        self.assert_prints("ERR_REQUIRE_ASYNC_MODULE\n1", "-e", """
            try { require('./needs-slow.mjs') } catch (error) { print(error.code) }
            import('./needs-slow.mjs').then((m) => print(m.default))""")
        self.write("ring.mjs", "import './ring.cjs'")
        self.write("ring.cjs", "require('./ring.mjs')")
        self.assert_fails(1, "ERR_REQUIRE_CYCLE_MODULE", "ring.mjs")
