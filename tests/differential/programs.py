"""Seeded programs that warm functions up on one set of types, and then change types, shapes and prototypes."""

import random
import re
from dataclasses import dataclass, field

from differential import grammar

SYMBOL = re.compile("«(.*?)»")
# These keep a program's time to milliseconds in the interpreter.
MAX_EXPRESSION_DEPTH = 3
MAX_BLOCK_DEPTH = 2
LOCALS = "let m = 1, n = 0, y = 0.5, u = 0;"
PROBE = "tally += steps[+(round === {})];"
STEADY_END = "the loop ran to its end"


@dataclass
class Statement:
    """Lines and further statements. Leaving out any statement leaves a valid program."""

    parts: list["str | Statement"] = field(default_factory=list)

    def text(self) -> str:
        return "\n".join(part if isinstance(part, str) else part.text() for part in self.parts)


class Writer:
    def __init__(self, chance: random.Random, kinds: list[str]) -> None:
        self.chance = chance
        self.groups = [grammar.COMMON, *(grammar.KINDS[kind] for kind in kinds)]
        self.callable: list[str] = []
        self.short: list[str] = []
        self.counters: list[str] = []
        self.has_long_loop = False
        self.changes = grammar.CHANGES

    def choose(self, symbol: str, is_leaf: bool) -> str:
        groups = [group[symbol] for group in self.groups if symbol in group]
        if symbol in grammar.LEAVES and (is_leaf or not groups):
            return self.chance.choice(grammar.LEAVES[symbol])
        return self.chance.choice(self.chance.choice(groups))

    def expand(self, template: str, depth: int = 0) -> str:
        return SYMBOL.sub(lambda match: self.replace(match[1], depth), template)

    def replace(self, symbol: str, depth: int) -> str:
        if symbol == "K":
            self.counters.append(f"k{len(self.counters)}")
        if symbol in ("K", "k"):
            return self.counters[-1] if self.counters else "i"
        if symbol == "long":
            self.has_long_loop = True
            return "130" if len(self.counters) == 1 else "9"
        if symbol == "change":
            return self.chance.choice(self.changes)
        if symbol in ("call", "short call"):
            target = self.chance.choice((self.callable if symbol == "call" else self.short) or ["pick"])
            if depth >= MAX_EXPRESSION_DEPTH - 1:
                return f"{target}({', '.join(grammar.ARGUMENTS)})"
            return self.expand(f"{target}(«int» & 15, «int», «num», «object», p, «array», b, t, s, c)", depth + 1)
        leaf_odds = 0.7 if symbol in ("object", "array") else 0.4
        is_leaf = depth >= MAX_EXPRESSION_DEPTH or self.chance.random() < leaf_odds
        return self.expand(self.choose(symbol, is_leaf), depth + 1)

    def statement(self, depth: int) -> Statement:
        outer_counters = len(self.counters)
        result = Statement()
        template = self.choose("statement", False)
        while depth >= MAX_BLOCK_DEPTH and "«block»" in template:
            template = self.choose("statement", False)
        for line in template.split("\n"):
            if line == "«block»":
                result.parts += [self.statement(depth + 1) for _ in range(self.chance.randint(1, 2))]
            else:
                result.parts.append(self.expand(line))
        del self.counters[outer_counters:]
        return result

    def function(self, name: str) -> Statement:
        self.has_long_loop = False
        body = [self.statement(0) for _ in range(self.chance.randint(2, 6))]
        if not self.has_long_loop:
            self.callable.append(name)
        strictness = "'use strict';" if self.chance.random() < 0.5 else ""
        header = f"function {name}({', '.join(grammar.ARGUMENTS)}) {{{strictness}"
        return Statement([header, LOCALS, *body, "return [m, n, y, u, s];", "}"])

    def short_function(self, name: str) -> Statement:
        """One expression, so that it is inlined, and often provably pure."""
        result = self.expand(self.chance.choice(["«int»", "«int»", "«num»", "«any»"]), 1)
        self.short.append(name)
        return Statement([f"function {name}({', '.join(grammar.ARGUMENTS)}) {{{LOCALS} return {result}; }}"])


def write_program(seed: int, kind: str | None = None) -> Statement:
    """With a kind, the program is sure to use its productions."""
    chance = random.Random(seed)
    writer = Writer(chance, [kind or chance.choice(list(grammar.KINDS)), *chance.sample(list(grammar.KINDS), 2)])
    names = [f"f{number}" for number in range(chance.randint(1, 3))]
    short_names = [f"f{number}" for number in range(5, chance.randint(5, 8))]
    program = Statement([grammar.SETUP, *map(writer.short_function, short_names), *map(writer.function, names)])
    names += short_names[-1:]
    arguments = {name: chance.choice(values[:2]) for name, values in grammar.ARGUMENTS.items()}
    # Under --eager, quick code comes at the tenth call and LLVM's at about the thirtieth.
    calls = chance.choice([14, 14, 36])
    for _ in range(chance.randint(3, 5)):
        for name in names:
            call = f"attempt({name}, {', '.join(arguments.values())});"
            program.parts.append(Statement([f"for (let turn = 0; turn < {calls}; turn++) {call}"]))
        program.parts.append(Statement(["attempt(() => [point, integers, typed, old, olds]);"]))
        for name in chance.sample(["j", "j", "j", "x", *arguments], chance.randint(1, 3)):
            arguments[name] = chance.choice(grammar.ARGUMENTS[name])
        if chance.random() < 0.4:
            program.parts.append(Statement([f"attempt(() => {{ {chance.choice(grammar.CHANGES)} }});"]))
        calls = chance.choice([2, 2, 12, 12, calls])
    return program


def write_steady_program(seed: int, rounds: int) -> Statement:
    """One long loop in one call, under which only values change. It prints STEADY_END if it ran to the end.

    PROBE adds an integer in each round but the last, so it takes an exit then if the loop is in optimized code.
    """
    chance = random.Random(seed)
    writer = Writer(chance, chance.sample(list(grammar.KINDS), 3))
    writer.changes = ["n++;"]
    short = [writer.short_function(f"f{number}") for number in range(5, chance.randint(5, 8))]
    # The errors of one statement leave the others running.
    body = [Statement(["try {", writer.statement(1), "} catch {}"]) for _ in range(chance.randint(1, 4))]
    arguments = ", ".join(f"{name} = {chance.choice(values[:2])}" for name, values in grammar.ARGUMENTS.items())
    loop = Statement([f"for (let round = 1; round <= {rounds}; round++) {{", "i = round & 15;", *body,
                      PROBE.format(rounds), "}"])
    function = Statement([f"function f0({arguments}) {{", LOCALS, "let tally = 0;", loop,
                          f"return tally % 1 ? '{STEADY_END}' : '';", "}"])
    return Statement([grammar.SETUP, "const turn = 3, steps = [1, 0.5, 'boxed'];", *short, function, "print(f0());"])
