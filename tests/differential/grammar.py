"""What generated programs are made of.

A production is a template, in which «symbol» is expanded further. A line that is only «block» stands for a few
statements. The groups after `common` aim at one kind of wrong answer each, and a program uses only some of them.

Every function has the same variables, so that any statement fits anywhere: integers i, j, m and n, numbers x and
y, objects o and p, arrays a and b, a typed array t, a string s, a function c, and u for anything. «k» is the
counter of the nearest loop, and «K» makes a new one.
"""

Productions = dict[str, list[str]]

# What a symbol becomes when the expression is deep enough.
LEAVES: Productions = {
    "int": ["i", "j", "m", "n", "«k»", "«k»", "0", "1", "2", "3", "(-1)", "7", "255"],
    "num": ["x", "y", "i", "m", "0.5", "(-2.25)", "1e10"],
    "any": ["u", "i", "x", "m", "y", "o", "s", "null", "undefined", "true"],
    "test": ["i < j", "m & 1", "x > y", "u", "«k» > 2"],
    "object": ["o", "p"],
    "array": ["a", "b"],
    "index": ["«k»", "«k»", "i & 7", "0", "2"],
    "text": ["s", "'ab'", "'\\u20ac1'"],
    "big": ["1n", "BigInt(i & 7)", "0xfffffffffffffffdn"],
    "key": ["'x'", "'y'"],
    "field": ["x", "y"],
    "counter": ["m", "n"],
    "bound": ["0", "1", "3", "5", "8", "(i & 7)"],
    "statement": ["m = «int»;", "y = «num»;"],
}

COMMON: Productions = {
    "int": [
        "(«int» + «int»)", "(«int» - «int»)", "(«int» * «int»)", "(«int» & «int»)", "(«int» | «int»)",
        "(«int» ^ «int»)", "(«num» | 0)", "(«test» ? «int» : «int»)", "«array».length", "«object».«field»",
        "«array»[«index»]", "t[«index»]", "c(«int»)", "«text».length", "«text».charCodeAt(«index»)",
        "adder(«int»)(«int»)", "lister(«int»)(«any»)[0]", "compose(c, increment)(«int»)", "«short call»",
    ],
    "object": ["o", "p", "record(«int», «num»)", "(«test» ? «object» : «object»)"],
    "array": ["a", "b", "lister(«int»)(«int»)", "(«test» ? «array» : «array»)"],
    "num": ["(«num» + «num»)", "(«num» * «num»)", "(«num» / «num»)", "(«num» - «int»)", "«int»", "«object».y"],
    "any": ["«int»", "«num»", "«text»", "«object»", "(«test»)", "(«any» ?? «any»)", "(«any» || «any»)",
            "(typeof «any»)", "«short call»", "((m) => «any»)(«int»)"],
    "test": [
        "«int» < «int»", "«int» === «int»", "«num» >= «num»", "«any» === «any»", "«any» == «any»", "!(«test»)",
        "(«test» && «test»)", "(«test» || «test»)", "typeof «any» === 'number'", "«any» != null",
    ],
    "text": ["(«text» + «int»).slice(-6)", "`${«int»}`", "«text».charAt(«index»)", "String.fromCharCode(«int»)"],
    "index": ["(«int» & 7)", "«k» + 1", "«k» - 1"],
    "statement": [
        "«counter» = «int»;", "«counter» += «int»;", "«counter»++;", "y = «num»;", "y += «num»;", "u = «any»;",
        "n = (n * 31 + «int») | 0;", "u = «call»;", "«object».«field» = «int»;", "«array»[«index»] = «int»;",
        "t[«index»] = «num»;", "if («test») {\n«block»\n}", "if («test») {\n«block»\n} else {\n«block»\n}",
        "for (let «K» = 0; «k» < «bound»; «k»++) {\n«block»\n}",
        "switch («int») {\ncase 0:\n«block»\ncase 1: case 2:\n«block»\nbreak;\ncase 3:\nn++;\ndefault:\n«block»\n}",
    ],
}

KINDS: dict[str, Productions] = {
    "idioms": {
        "int": ["«array».at(«index»)", "«array».at(-1)", "«array».indexOf(«any»)", "«array»[«index» - 2]",
                "Math.max(...«array»)", "«text».indexOf(«text», «int»)", "[«int», ...«array», «int»].length"],
        "text": ["«text».slice(«int», «int»)", "«text».substring(«int», «any»)", "«text».substr(«int», «index»)",
                 "(«int» + «text»).slice(0, 6)"],
        "num": ["Number(«any»)", "parseInt(«num»)", "[«any», «num», 1].indexOf(«any»)", "increment.bind(o)(«num»)"],
        "any": ["«text»[«index»]", "«text».at(«int»)", "«array»[«int»]", "«object»[«index»]"],
        "test": ["«text».startsWith(«text»)", "«text».endsWith('b', «int»)", "«text».includes(«any»)",
                 "Number.isSafeInteger(«num»)", "«text» < «text»", "«text»[«index»] >= 'a'",
                 "«text» <= «any»", "«array».includes(«any»)",
                 "Number.isInteger(«num»)", "isNaN(«any»)", "Boolean(«any»)", "[1, 'ab', «any»].includes(«any»)"],
        "object": ["({ ...«object» })", "({ ...«object», x: «int» })", "Object.assign({}, «object», «object»)"],
        "statement": [
            "«array»[«index» - 2] = «any»;", "b = new Array(«bound»);\nb[«index»] = «int»;",
            "{\nconst q = «test» ? new Array(33 + (i & 3)) : b;\n"
            "for (let «K» = 32; «k» >= 0; «k» -= 3) q[«k»] = «any»;\nu = q;\n}",
            "u = JSON.stringify([«text» + «text» + «text», «num», «object»]);",
            "[, u, m] = /(.)(l)?/.exec(«text») ?? «array»;", "if (a.length < 24) a.push(«any», «any»);",
            "{\nconst made = [];\nmade.push(«any»);\nif («test») made.push(«int», «num»);\nu = made;\n}",
            "{\nconst steps = («test» ? «array» : table).values();\nsteps.next();\n«block»\nu = steps.next();\n}",
            "{\nconst q = { get x() { return n++; }, set x(value) { u = value; } };\nq.x = «any»;\nm = q.x;\n}",
            "{\nconst q = new BigInt64Array(2);\nq[i & 1] = «big» * «big»;\nu = q[«index»];\n}",
            "u = ((...all) => new Point(...all))(«int», «any»);", "globalThis.shared = «any»;\nu = globalThis.shared;",
            "u = (function () { return new Box(...arguments); })(«any»);",
            "t[«index» - 2] = «any»;\nu = t[«index» - 2];", "u = «index» - 1 in «array»;",
            "{\nconst is = (value, Kind) => value instanceof Kind;\nu = [is(«any», Point), is(«object», Box)];\n}",
            "{\nconst q = Object.freeze([«any», ...«array»]);\nu = [...q, q.slice(1), q.concat(q), q.indexOf(m)];\n}",
            "u = [itemOf(t, «index» - 1), itemOf(integers, «index»)];", "u = «object»[«text»[«index»]];",
            "s = String.fromCodePoint(«int» & 0x1ffff);",
            "u = («test») == («test» ? «int» : «test» || null);",
            "[m, ...u] = «array»;", "u = [...«array», «any»];", "u = [«any», ...«text», ...table.values(), ...table];",
            "u = [[...«array»].toReversed(), [«any», ...«array»].with(0, «any»), b.toSpliced(«index», 1, «any»)];",
            "for (const key in «object») {\nn += key.length;\nif («test») delete p.y;\n«block»\n}",
            "for (u of { at: 0, [Symbol.iterator]() { return this; },"
            " next() { return { value: «any», done: this.at++ > 2 }; }, return() { n++; return {}; } }) {\n"
            "«block»\nif («test») break;\n}",
        ],
    },
    "builtin iterators": {
        "int": ["table.size", "«text».codePointAt(«index»)", "table.set(«int» & 7, «any»).size"],
        "test": ["«any» instanceof Point", "«any» instanceof Object"],
        "iterable": ["table", "table.keys()", "table.values()", "new Set(«array»)", "«array».entries()",
                     "«array».keys()", "t", "t.entries()", "«text»", "'a\\ud83d\\ude00'", "«array»",
                     "count(«int», «bound»)"],
        "statement": [
            "for (const item of «iterable») {\nu = item;\n«block»\nif (n++ % 5 === 4 || !(n % 5)) break;\n}",
            "for (const [key, item] of «array».entries()) {\nm = key;\nu = item;\nif (key > 9) break;\n«block»\n}",
            "for (const [key, item] of table) {\nu = «test» ? key : item;\nif («test») table.delete(key);\n}",
            "[m, u] = «iterable»;", "table.forEach((item, key) => (u = «test» ? key : item));",
        ],
    },
    "coroutines": {
        "statement": [
            "for (u of (function* () {\nlet held = «any»;\nfor (let «K» = 0; «k» < «bound»; «k»++) {\n"
            "const sent = yield held;\nheld = «test» ? [held, sent] : «num»;\n"
            "try {\nif («test») yield «int»;\n} finally {\neffects++;\n}\n}\n})()) {\n«block»\nif («test») break;\n}",
            "(async (held) => {\nfor (let «K» = 0; «k» < 3; «k»++) held = [await held, «k»];\n"
            "return held;\n})(«num»).then(print);",
        ],
    },
    "inlined generators": {
        "statement": [
            "for (const item of walk(«array», c)) {\nu = item;\n«block»\nif («test») break;\n}",
            "for (const item of walk(count(«int», «bound»), (held) => «any»)) n += item;",
            "[m, u, y] = walk(count(«int», 5), c);",
        ],
    },
    "words": {
        "big": ["BigInt(«int» & 1023)", "3n", "0xffffffffffffffffn", "(«big» + «big»)", "(«big» - «big»)",
                "(«big» * «big»)", "(«big» % 1000003n)", "(«big» ^ «big»)", "(«big» | «big»)", "(«big» << 31n)",
                "(«big» >> 7n)", "(«big» & 0xffffffffffffffffn)", "BigInt.asUintN(64, «big»)", "(1n << BigInt(i * 9))"],
        "any": ["«big»"],
        "test": ["«big» < «big»", "«big» === «big»", "«big» >= 3n"],
        "statement": ["{\nlet held = «big»;\nfor (let «K» = 0; «k» < «bound»; «k»++) {\n"
                      "held = (held * «big» + 1n) & 0xffffffffffffffffn;\n«block»\n}\nu = held;\n}"],
    },
    "many shapes": {
        "any": ["varied(«int»).«field»", "varied(«int»)[«key»]", "«object»[«key»]", "varied(«int»).late"],
        "key": ["'xy'[«int» & 1]", "'k' + («int» & 3)", "«any»"],
        "statement": ["u = varied(«int»);\nu.x = «any»;", "u = varied(«int»);\nu[«key»] = «num»;",
                      "u = varied(«int»);\nu.y = «num»;\nu.fresh = «any»;\nkept = u;",
                      "u = {...varied(«int»), [«key»]: «any», ...«object»};",
                      "{\nconst put = (to, key) => (to[key] = to.late = «any», [to, to[key], key in to]);\n"
                      "u = [put(varied(i), 'k' + (i & 3)), put(«made», «name»), put(«made», «name»)];\n}",
                      "m = o.x;\np[«key»] = «int»;\nn += o.x;", "o.x = «int»;\nu = p[«key»];\no.x = «int»;",
                      "u = varied(«int»);\nfor (const key in «object») u[key + 1] = u[key] = «object»[key];"],
        "test": ["Object.prototype.hasOwnProperty.call(«object», «key»)", "varied(«int»).hasOwnProperty(«key»)",
                 "«name» in «made»", "«made» instanceof Point", "«made» instanceof Box"],
        "name": ["'x'", "'y'", "'late'", "'twice'", "'0'"],
        "made": ["new Point3(«int», «num»)", "new Box(«int»)", "({x: «int»})", "varied(«int»)", "«object»"],
    },
    "direct calls": {
        "any": ["bulky(«any», «num», i, j, x, m, «any», «any»)", "bulky(«int», «num»)",
                "new bulky(«any», «num» / 2, i, j, x, m, n, «any»)"],
        "int": ["total(«int», ...«array»)", "((first, ...rest) => pick(«int», first, ...rest))(«int», «int»)",
                "descend(«int» & 3, «int»)", "descend(i & 3, «test» ? «int» : «any»)"],
    },
    "objects in loops": {
        "statement": [
            "{\nconst q = {x: «int», y: «any»};\nfor (let «K» = 0; «k» < «bound»; «k»++) {\nq.x += «num»;\n«block»\n"
            "if («test») q.y = «any»;\n}\nu = «test» ? q : [q.x, q.y];\n}",
            "{\nlet held = «int»;\n«array».forEach((item) => (held += item));\nu = held;\n}",
            "{\nconst q = «constants»;\nm = q[«index»];\nif («test») q[«index»] = «any»;\n«block»\n"
            "u = «test» ? q : q[«index»];\n}",
        ],
        "constants": ["[3, 1, 4, 1, 5]", "[0.5, 2, -0]", "Array(4)", "new Array()", str(list(range(40))),
                      str(["a", 1.5] * 20)],
    },
    "negative zero": {
        "int": ["(-«int»)", "(«int» % «int»)", "(«int» * (i & 1))", "(j * (i & 1))", "Math.round(«num»)",
                "Math.ceil(«num»)", "Math.trunc(«num»)", "Math.abs(«int»)", "(«int» % 5)"],
        "num": ["(1 / «int»)", "(«num» % «num»)", "(-«num»)"],
        "statement": ["y = 1 / (j * (i & 1));", "y = 1 / (j * (i & 1) + «int» * «int»);",
                      "y = 1 / («int» - j * (i & 1));"],
    },
    "state at exits": {
        "int": ["(m + pick(«int», «int», «int»))", "«object».sum(«int»)", "(n++ + c(m))", "«object».tick()"],
        "statement": ["effects++;", "«object».x++;\nm = «int»;", "[m, n] = [n + 1, «int»];",
                      "({x: m, y = 2} = «object»);",
                      "effects += 2;\nn = i + j;"],
    },
    "stale loads": {
        "int": ["(o.x + (p.x = «int», o.x))", "(a[0] + (b[0] = «int», a[0]))", "(effects + c(1) + effects)"],
        "statement": ["m = o.x;\np.x = m + 1;\nn += o.x;", "if (a.length < 24) b.push(«int»);", "u = «array».pop();",
                      "if (a.length < 24) a[a.length] = «any»;", "m = t[1];\nt[«index»] = «int»;\nn += t[1];",
                      "«array».length = «index» & 7;", "«object».twice = «int»;"],
    },
    "overflow": {
        "int": ["(«int» >>> «int»)", "(«int» << «int»)", "(«int» >> «int»)", "(«int» >>> 0)", "2147483647",
                "(-2147483648)", "((«int» + «int») | 0)", "((«int» * «int») | 0)", "Math.imul(«int», «int»)",
                "Math.clz32(«int»)", "(~«int»)", "((«int» * 65537 * 65537 * 8191) >>> 0)", "((«int» >>> 1) % 1000003)"],
        "num": ["9007199254740991", "4294967296", "(j >>> 0)", "(+(«test»))", "(j << 7 | j >>> 25)",
                "(m >>> 31 ^ m << 1)"],
        "statement": ["for (let «K» = 0; «k» < «bound»; «k»++) m = (m * 31 + «int») >>> 0;",
                      "for (let «K» = 0; «k» < «long»; «k»++) {\nn += y % «int»;\ny = (y ^ «int») >>> 0;\n}",
                      "n = («int» >>> 0) % «int»;", "m = «int» / 7 | 0;", "m = Math.floor(«int» / 10);",
                      "{\nconst long = («int» + 67108800) * («int» - 67108800) + «int»;\n"
                      "m = long & 67108863;\nn = long / 67108864 | 0;\n}"],
        "test": ["(«int» >>> 0) < («int» >>> 0)", "(«int» >>> 0) >= 2147483648", "(«int» >>> 0) === «num»"],
    },
    "NaN": {
        "num": ["NaN", "Infinity", "Math.min(«num», «num»)", "Math.max(«num», «num»)", "ODD_NANS[«index» & 3]"],
        "test": ["!(«num» < «num»)", "!(«num» >= «num»)", "«num» <= x", "x !== x", "«num» === «num»"],
        "statement": ["u = ODD_NANS[i & 3];", "«object».y = ODD_NANS[«k» & 3];", "n += x <= y ? 1 : 2;"],
    },
    "builtins": {
        "num": ["Math.pow(«num», «int»)", "(«num» ** 2)", "Math.sqrt(«num»)", "Math.floor(«num»)", "Math.fround(«num»)",
                "Math.round(x)", "Math.sin(«num»)", "(«num» * «num» + «num»)", "0.49999999999999994",
                "view.getFloat32(«index», «test»)", "Math.atan2(«num», «num»)", "Math.log2(«num»)"],
        "int": ["Math.max(«int», «int»)", "Math.min(«int», «int», «int»)", "view.getInt16(«index»)",
                "view.getUint32(«index»)", "«array».indexOf(«int»)"],
        "any": ["table.get(«any»)", "table.has(«int»)", "Array.isArray(«any»)", "(«any» instanceof Point)",
                "Object.is(«any», «any»)", "Object.hasOwn(«object», «any»)", "Math.sign(«num»)",
                "(Object.getPrototypeOf(«any») === Point.prototype)", "Reflect.apply(pick, o, [«int», «int»])",
                "«object».hasOwnProperty('y')", "LIMITS.inner[«index»]"],
        "statement": ["table.set(«int» & 7, «any»);", "view.setUint16(«index», «int»);", "y += Math.round(x);"],
    },
    "unused results": {
        "statement": ["«int»;", "«num»;", "«object».x;", "u + 1;", "+j;", "«array»[«index»];", "-x;", "u?.next.x;"],
        "int": ["(«int» & 0)", "((«int» + «int») * 0)", "(«int», «int»)"],
    },
    "bounds": {
        "statement": [
            "for (let «K» = 0; «k» < «array».length && «k» < 30; «k»++) {\nn += «array»[«k»];\n«block»\n}",
            "for (let «K» = 0; «k» < (i & 15); «k»++) n += t[«k»];",
            "for (let «K» = 0; «k» <= (j & 15); «k»++) n += a[«k»];",
            "for (let «K» = j >> 30; «k» < t.length; «k»++) t[«k»] = t[«k» + 1] + «k»;",
            "for (let «K» = 0; «k» < t.length; «k»++) {\ny += t[«k»];\n«block»\n}",
            "if (i === 11) resize(t, «index» & 7);",
            "n = «array»[0] + «array»[3] + «array»[1];", "t[0] = «int»;\nt[7] = «num»;\nm = t[2] + t[9];",
            "a[0] = «int»;\n«block»\nu = [a[2], a[5]];",
            "for (let «K» = «end»; «k» >= 0; «k»--) n += «indexed»[«linear»];",
            "for (let «K» = «end»; «k» < «bound»; «k» += 2) t[«linear»] = «indexed»[«linear»];",
            "for (let «K» = i & 3; «k» !== 3 + «bound»; «k»++) y += «indexed»[«linear»];",
            "{\nlet «K» = «end», at = «end»;\nwhile (--«k» >= 0) n += «indexed»[at++] + t[«linear»];\nm = at;\n}",
            "for (let «K» = «end», at = 7; «k» <= «bound»; «k»++, at -= 2) «indexed»[at] = «k» + 1;",
            "{\nconst q = [0, 0, 0, 0];\nq.length = 2;\nq[«index»] = «any»;\nq[q.length] = «num»;\nu = q;\n}",
            "{\nconst q = [];\nq[«int» & 63] = «any»;\nq[«index»] = m;\nq.forEach((item, at) => (n += at));\nu = q;\n}",
        ],
        "indexed": ["a", "t", "t"],
        "end": ["«bound»", "(i & 7) - 1", "j >> 29", "(t.length & 15) - 1"],
        "linear": ["«k»", "«k»", "«k» + 1", "«k» - 1", "2 * «k»", "7 - «k»", "«k» * (i & 1) + 1", "«k» + (j >> 30)"],
    },
    "merged and carried values": {
        "int": ["((«test» ? «int» : «object».x) + 1)", "((«test» ? «array»[«index»] : «int») | 0)"],
        "num": ["((«test» ? «num» * 0.5 : «any») * 2)"],
        "any": ["(«test» ? record(«int», «num») : «object»).y", "Point.prototype.sum.call(«object», «int»)"],
        "statement": [
            "for (let «K» = 0; «k» < «bound»; «k»++) «object».y += «num»;",
            "for (let «K» = 0; «k» < «bound»; «k»++) {\no.y *= 1.5;\nif («test») p.y = «num»;\n«block»\n}",
            "for (let «K» = 0; «k» < «bound»; «k»++) {\nt[1] += x;\ny += t[«index»];\n}",
        ],
    },
    "finally": {
        "statement": [
            "try {\n«block»\n} catch (error) {\nu = error?.name;\n«block»\n}",
            "try {\n«block»\nif («test») throw «int»;\nm++;\n} catch (error) {\nu = typeof error;\nn += m;\n}",
            "try {\nif («test») return [m, «any»];\n«block»\n} finally {\neffects++;\n«block»\n}",
            "for (let «K» = 0; «k» < «bound»; «k»++) {\ntry {\nif («test») break;\nif («test») continue;\n«block»\n}"
            " finally {\nn += «k»;\n}\n}",
            "try {\nm = i;\nm = fail(i);\n} catch {\nn += m;\n}",
        ],
    },
    "arguments": {
        "int": ["total(«int», «int»)", "total()", "pick(«int»)", "pick(«int», «int», «int», «int»)",
                "spread(«int», u, u)",
                "total.apply(null, [«int», «int»])", "total(...«array»)", "pick.call(o, «int», «int»)",
                "arguments.length", "[].slice.call(arguments, «index»).length",
                "arguments[«index» & 1]", "pick.bind(null, «int»)(«int»)", "total.apply(o, «array»)"],
        "statement": ["arguments[0] = «int» & 15;", "j = «int»;\nn += arguments[1];", "m += pick(i, j);"],
    },
    "identity": {
        "object": ["new Point(«int», «num»)", "new Point3(«int», «int»)", "new Box(«int»)", "({x: «int», y: «num»})"],
        "array": ["([«int», «int», «int»])", "([«num», «any»])"],
        "statement": [
            "{\nconst q = {x: «int», next: null};\nq.next = q;\n«block»\nm += j;\nu = «test» ? q : q.next.x;\n}",
            "{\nconst q = new Point(«int», y), r = [q, q];\nq.y = i + j;\n«block»\nif («test») u = r;\n}",
            "{\nconst q = {x: i, y: m}, r = {first: q, second: q};\nn = i + j;\nr.first.x++;\nu = [r, q];\n}",
            "p = «object»;", "u = {...«object», y: «any»};",
        ],
    },
    "overrides": {
        "int": ["«object».twice", "«object».sum(1)", "(u + 1)", "shared", "LIMITS.low", "«object».late",
                "Kind.leaf", "Kind.inner.node", "Box.size"],
        "test": ["'y' in «object»", "«object» instanceof Box"],
        "statement": ["if (i === 13) {\n«change»\n}", "for (const item of «array») n += item;", "[m, u] = «array»;",
                      "n += o.sum(i);", "n += shared;", "if (i > 12) («test» ? Kind : { leaf: 0 }).leaf = «any»;"],
    },
    "loop entry": {
        "statement": [
            "for (let «K» = 0; «k» < «long»; «k»++) {\n[m, n] = [n, m + «k» & 1023];\n«block»\n}",
            "for (let «K» = 0; «k» < «long»; «k»++) {\nif («k» === 115) m = «any»;\n«block»\nn = m;\n}",
            "for (let «K» = 0; «k» < «long»; «k»++) {\nconst held = m;\nm = n;\nn = held;\n"
            "if («k» === 120) n += 0.5;\n}",
            "{\nlet «K» = 0;\ndo {\n«block»\n} while (++«k» < «long»);\n}",
        ],
    },
    "iteration": {
        "statement": [
            "for (const key in «object») {\ns = (s + key).slice(-6);\nif («test») delete p.y;\n«block»\n}",
            "{\nconst made = [];\nfor (let «K» = 0; «k» < 3; «k»++) made.push(() => «k» + i);\n"
            "n += made[0]() + made[2]() * 4;\n}",
            "for (let «K» = 0, first = () => «k»; «k» < 4; «k»++) n += ++«k» + first();",
            "for (const item of count(«int», «bound»)) {\nn += item;\n«block»\n}",
            "u = running.next(«int»).value;", "«object»['k' + (i & 3)] = «int»;",
            "wait(«int» | 0, «bound»).then(print);",
        ],
        "int": ["«array».reduce((sum, item) => sum + item + m, 0)", "«array».map((item) => item * «int»).length"],
    },
    "barriers": {
        "statement": ["old.next = {x: «int», text: «text»};", "kept = old.next;", "olds[«index» & 7] = [«any»];",
                      "u = olds[«index» & 7];", "old.next = new Point(i, m);\nu = new Array(40).fill(«num»).length;",
                      "{\nconst bytes = new Int32Array(64);\nbytes[3] = i;\nu = [«any», «text»];\nn += bytes[3];\n}"],
    },
    "hostile callbacks": {
        "statement": [
            "u = «array».«visitor»((item, at) => {\n«upset»\nreturn «test»;\n});",
            "u = t.«visitor»((item, at) => {\n«upset»\nreturn «test»;\n});",
            "u = «list».«sorter»((left, right) => {\n«upset»\nreturn left - right;\n});",
            "u = «list».«taker»(«trap», 5);", "u = «list».«taker»(2, «trap»);", "u = «array».«mover»(«trap», 1, j);",
            "u = «list».join(«trap»);", "u = [1, «trap», «list»].join();", "t.set([1, «trap», 3], «index» & 1);",
            "t.set(«list», «trap»);", "t[«index»] = «trap»;", "view.setInt32(«trap», «trap»);",
            "u = «maker».from(«list», (item) => {\n«upset»\nreturn item;\n});",
            "u = «array».flatMap((item) => {\n«upset»\nreturn b.slice(0, 2);\n});",
            "u = a.concat({get [Symbol.isConcatSpreadable]() {\n«upset»\nreturn false;\n}}, b);",
            "u = JSON.stringify([o, «list», p], (key, value) => {\n«upset»\nreturn value;\n});",
            "u = «copier»({first: 1, get second() {\n«upset»\ndelete this.third;\n}, third: o.x, last: 4});",
            "Object.assign({set x(value) {\n«upset»\n}}, o, p);", "u = Math.max(...«list», «trap», ...a);",
            "table.set(1, 1).set(2, 2).forEach((value, key) => {\n«upset»\n});",
            "u = «text».replace(pattern, (found) => {\n«upset»\nreturn «trap»;\n});",
            "pattern.lastIndex = «trap»;\nu = pattern.exec(s);", "u = new Int8Array([«trap», ...«list»]);",
            "for (const item of «list») {\n«upset»\nn += item;\n}",
        ],
        "list": ["a", "b", "t", "t"],
        "trap": ["{[Symbol.toPrimitive]() {\n«upset»\nreturn 1;\n}}"],
        "visitor": ["map", "filter", "forEach", "some", "every", "findLast", "findIndex", "reduce", "reduceRight"],
        "sorter": ["sort", "toSorted"],
        "taker": ["slice", "fill", "copyWithin", "at", "with", "includes", "indexOf", "lastIndexOf"],
        "mover": ["splice", "toSpliced", "flat"],
        "maker": ["Array", "Float32Array"],
        "copier": ["Object.values", "Object.entries", "JSON.stringify", "structuredClone", "((all) => ({...all}))"],
        "upset": ["a.length = «index» & 7;", "delete a[«index»];", "a[1] = «any»;", "resize(t, «index» & 3);",
                  "if (i === 9) Object.setPrototypeOf(a, olds);", "a.shift();", "if (i === 9) Object.freeze(b);",
                  "resize(t, 16);", "if (i === 12) resize(view, 0);", "if (b.length < 24) b.unshift(0.5);",
                  "delete o.y;", "p.x = 'moved';", "if (i === 11) Object.setPrototypeOf(o, olds);", "table.clear();",
                  "table.delete(2);", "pattern.compile('(.)', 'g');"],
    },
}

# What happens between the rounds of calls.
CHANGES = [
    "Point.prototype.sum = function (extra) { effects++; return extra - 1; };",
    "Object.defineProperty(Point.prototype, 'twice', {get() { return effects++; }, set() {}, configurable: true});",
    "Object.prototype.late = 5;", "Point.prototype.late = 0.5;", "Array.prototype[3] = 42;", "shared = 'now';",
    "shared = 2.5;", "Object.setPrototypeOf(Point3.prototype, Box.prototype);", "Math.abs = Math.sign;",
    "Point.prototype.valueOf = function () { return ++effects; };", "Object.freeze(point);", "delete point.y;",
    "Object.defineProperty(point, 'x', {get() { return effects++; }, configurable: true});", "point.x = 'text';",
    "Array.prototype[Symbol.iterator] = function* () { yield this[1]; yield 7; };", "integers[2] = 0.5;",
    "integers[1] = null;", "delete integers[0];", "resize(typed, 0);", "Box.prototype = Point.prototype;",
    "Object.setPrototypeOf(point, Box.prototype);", "integers.length = 3;", "Object.freeze(integers);",
    "total = (first) => first;", "Kind.leaf = 0.5;", "delete Kind.inner.node;", "Object.assign(Box, { size: 'big' });",
    "Object.setPrototypeOf(point, Kind);", "Object.defineProperty(Kind, 'inner', {get: () => ({ node: effects++ })});",
]

# For each parameter, what a round may pass. `turn` counts its calls, and the first of each is the tamest.
ARGUMENTS = {
    "i": ["turn", "turn", "turn - 9", "turn & 3"],
    "j": ["turn + 1", "-turn", "2147483640 + (turn & 7)", "turn / 2", "'' + turn", "undefined", "turn > 5", "-0",
          "-2147483648", "({valueOf: () => ++effects})", "5n", "33"],
    "x": ["turn + 0.25", "turn", "-0.5", "NaN", "-0", "1e300", "null", "'1.5'", "turn - 2.5", "2 ** 53"],
    "o": ["point", "fresh.point()", "new Point3(turn, 0.5)", "new Box(turn, 2)", "({y: 1, x: turn})",
          "({['k' + turn]: 1, x: 2, y: 3})", "new Proxy(point, {})", "null"],
    "p": ["point", "fresh.point()", "new Box(1)", "old"],
    "a": ["integers", "fresh.integers()", "[0.5, 1.5, -0, 4]", "[1, 'two', null, 4]", "[1, , 3]", "[]",
          "new Array(6)", "'abcd'", "(class extends Array {}).of(1, 2)"],
    "b": ["integers", "fresh.integers()", "[2.5]"],
    "t": ["typed", "new Int32Array(8).fill(turn)", "new Float64Array(12).fill(0.5)", "new Uint8ClampedArray(4)",
          "new Uint32Array(8).fill(-1)", "new Float32Array(9)", "fresh.resizable()", "new Int8Array(16).fill(-3)"],
    "s": ["'hello'", "'\\u4e2d' + turn", "''", "turn"],
    "c": ["increment", "(value) => value * turn", "Math.abs", "(value) => (effects++, point.x = value)", "fail",
          "(value) => (integers.length = 4)"],
}

SETUP = """\
var shared = 3, point = fresh.point(), old = fresh.point(), integers = fresh.integers();
var olds = [[], 1, 2, 3, 4, 5, 6, 7], pattern = /l|\\d/g, Kind = { leaf: 1, inner: { node: 2 } };
var typed = new Int16Array(8), view = new DataView(new ArrayBuffer(12)), table = new Map(), running = count(0, 1e9);
var increment = (value) => value + 1, fail = (value) => { if (value % 3 === 2) throw value; return value + 1; };"""
