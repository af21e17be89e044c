"""Seeded programs of recursive functions that are pure, or nearly so, for comparing with --no-memo."""

import random
import re

from differential.programs import Statement

SETUP = """\
var scale = 2, list = [1, 2, 3, 4], word = 'kitten', shape = {size: 3, inner: {size: 4}}, bytes = new Uint8Array(4);
var helper = (value) => value + 1, floor = Math.floor, hook = 1;
var holder = {bias: 1}, other = {bias: 5}, tag = Symbol();"""

# `n` falls with each call. `v` is any value, and «self» any function of the program.
TERMS = [
    "«self»(n - 1, v)", "«self»(n - 1, v)", "«self»(n - 2, v)", "«self»(n - 2, v)", "«self»(n - 1, «value»)",
    "«self»(n - 2)", "«self»(n - 3, v, 0)", "(n & 1 ? «self»(n - 1, v) : «leaf»)",
]
LEAVES = [
    "n", "1", "scale", "list[n & 3]", "word.charCodeAt(n & 3)", "shape.size", "shape.inner.size", "helper(n)", "hook",
    "Math.max(n, scale)", "floor(n / 2)", "(typeof v).length", "(1 / v < 0)", "(v === 1)", "bytes[n & 3]",
    "(this?.bias ?? 0)",
    "Object.is(v, NaN)", "word.slice(n & 3).length", "(v === shape)", "(hook + 1)", "`${hook}`.length",
]
VALUES = ["0", "-0", "NaN", "1", "'1'", "1n", "1.0", "null", "undefined", "shape", "list", "word", "word.slice(1)",
          "tag", "v"]
STATEMENTS = [
    "", "", "", "const [first, second] = list; n -= first > second;", "const {size} = shape; if (size > 9) n--;",
    "if (n === 3 && scale === 7) throw n;", "if (n === 2 && scale < 0) throw new RangeError('at ' + n);",
    "for (const item of list) if (item === 99) return item;", "v = n & 1;",
]
# Each makes a function impure in a way that its bytecode shows.
SLIPS = ["effects++;", "if (n === 2) shape.size++;", "if (n < 1) return {};", "if (n === 4) kept = n;",
         "if (n < 1) return Symbol();"]
# These leave the bytecode as it is. Some only change what the next outer call reads.
CHANGES = [
    "scale = 7;", "scale = -1;", "scale++;", "list[1] += 5;", "word = 'sitting';", "shape.size = 10;", "bytes[1]++;",
    "holder.bias++;", "helper = (value) => value * 2;", "helper = (value) => value + effects++;",
    "helper = (value) => (scale++, value);", "helper = () => r0(1);", "Math.max = () => ++effects;",
    "floor = Math.ceil;",
    "hook = {valueOf: () => ++effects, toString: () => 'x'.repeat(++effects & 3)};",
    "Object.defineProperty(shape, 'size', {get: () => ++effects & 7, configurable: true});",
    "shape = new Proxy(shape, {get: (target, key) => (effects++, target[key])});",
    "shape.inner = new (class { get size() { return scale++ & 3; } })();",
    "Object.defineProperty(list, 2, {get: () => ++effects});", "list = new Set(list);",
    "list[Symbol.iterator] = function* () { yield effects++; yield 2; };",
    "bytes = new Uint8Array(new SharedArrayBuffer(4));", "String.prototype.charCodeAt = () => ++effects;",
    "{ const inner = r0; r0 = (n, v) => (effects++, inner(n, v)); }",
]


def write_function(chance: random.Random, name: str, names: list[str]) -> Statement:
    def expand(template: str) -> str:
        choices = {"self": names, "value": VALUES, "leaf": LEAVES}
        return re.sub("«(.*?)»", lambda match: chance.choice(choices[match[1]]), template)

    style = chance.choice(["function", "function", "arrow", "method", "closure"])
    terms = [expand(template) for template in [*chance.sample(TERMS, chance.randint(2, 3)), "«leaf»"]]
    if style == "method":
        terms = [term.replace(f"{name}(", f"{chance.choice(['this', 'other'])}.{name}(") for term in terms]
    body: list[str | Statement] = [
        Statement([chance.choice(SLIPS if chance.random() < 0.08 else STATEMENTS)]),
        expand("if (n < 2) return «leaf» + «leaf»;"),
        f"return ({' + '.join(terms)}) % 1009;",
    ]
    start, end = {
        "function": (f"function {name}(n, v) {{", "}"),
        "arrow": (f"var {name} = (n, v) => {{", "};"),
        "method": (f"holder.{name} = other.{name} = function (n, v) {{",
                   f"}};\nvar {name} = (n, v) => holder.{name}(n, v);"),
        "closure": (f"var make_{name} = (scale) => function (n, v) {{",
                    f"}};\nvar {name} = make_{name}(make_{name}(1).length);"),
    }[style]
    return Statement([start, *body, end])


def write_program(seed: int) -> Statement:
    chance = random.Random(seed)
    names = [f"r{number}" for number in range(chance.randint(1, 3))]
    program = Statement([SETUP, *(write_function(chance, name, names) for name in names)])
    for _ in range(chance.randint(3, 7)):
        call = f"attempt({chance.choice(names)}, {chance.randint(3, 9)}, {chance.choice(VALUES[:-1])});"
        program.parts.append(Statement([f"for (let turn = 0; turn < {chance.choice([1, 2, 5])}; turn++) {call}"]))
        program.parts.append(Statement([f"try {{ {chance.choice(CHANGES)} }} catch {{}}"]))
    return program
