"""The texts that each fuzzer starts from, and the words that it inserts."""

import re

from support.runner import ROOT

TEST_BODY = re.compile(r"^test\(.*?\{\n(.*?)^\}\);", re.MULTILINE | re.DOTALL)
# The tests' bodies go on past their checks with these.
STAND_INS = "function assertEqual() {} function assert() {} function assertThrows(_, f) { try { f(); } catch {} }\n"


def sources() -> list[str]:
    texts = [path.read_text() for path in sorted((ROOT / "tests/js").rglob("*.*js"))]
    bodies = [STAND_INS + body for text in texts for body in TEST_BODY.findall(text)]
    return [text for text in texts + bodies if len(text) < 1000]


SEEDS = {
    "source": sources(),
    "regexp": [
        "g\n(a|ab)(c|bcd)*(d*)\nabcd abcd", "dgi\n(?<y>\\d{2,4}?)-\\k<y>\\b\n20-20 2026-2026",
        "iu\n[\\p{Lu}--]+\\u{1F600}.\n\u00c9\U0001F600\U0001F601", "v\n[[\\w--[a-c]]\\q{ab|c}]+\nabd",
        "my\n^(?<=(\\w)\\1)|(?!x)(?i:A)$\na\nb", "s\n(?:(a)|b){2,}.*?(?<![^c])\naab\nc", "\n(a*)*\\2[\\0-\\cZ]{\naa",
    ],
    "json": ['{"a":[1,-0,2.5e-3,true,null],"__proto__":{"0":""}}', '[{"a":1,"b":2},{"a":1.5,"b":"\\ud83d\\n\u20ac"}]',
             ' "\\u0041" ', "12345678901234567890", '{"a":1,"a":{"1":[],"0":{}}}'],
    "dates": ["2026-12-25T10:20:30.456+01:00", "-000001-01-01T00:00Z", "Fri, 25 Dec 2026 10:20:30 GMT", "12/25/26",
              "December 25, 2026 10:20 PM EST (note)", "Fri Dec 25 2026 10:20:30 GMT+0100", "+275760-09-13"],
    "numbers": ["0", " -12.5e-3 ", "0x1F", "0b101", "0o17", "Infinity", "9007199254740993", "4.9e-324", ".5",
                "1.7976931348623157e308", "123456789012345678901234567890", "zz"],
}

WORDS = {
    "source": """async await yield function* class extends static super new.target import export default from let const
        var using try catch finally throw switch case for of in while do break continue return with delete typeof
        instanceof get set #p => ... ?. ?? ??= **= >>>= `${ eval( arguments this 1n /x/g \\u0061 'use\\x20strict'""",
    "regexp": """(?: (?= (?! (?<= (?<! (?<n> \\k<n> (?i: (?-i: [^ \\b \\B \\d \\S \\w \\1 \\p{L} \\P{Script=Greek}
        \\p{RGI_Emoji} \\q{ && -- {2} {1,3} *? +? \\u{10000} \\ud83d \\x41 \\cA""",
    "json": 'true false null \\u00e9 \\ud800 "":" "length": 1e400 -0 [[ ]] {"',
    "dates": "Jan Feb March Sept Mon GMT UTC PST Z AM PM T24:00 :60 +05:30 -0800",
    "numbers": "Infinity 0x 0b 0o e+ e- 00000000 99999999 _ n",
}
