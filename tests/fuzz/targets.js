// What the fuzzer does with a text, for each parser but that of source. A target throws if a law is broken, and
// gives what it has found, which must be the same in the interpreter and in compiled code.
(function () {
  "use strict";

  function check(holds, law) {
    if (!holds) throw new Error(law);
  }

  // Bad input may be refused in these two ways alone.
  function unlessRefused(body) {
    try {
      return body();
    } catch (error) {
      if (error instanceof SyntaxError || error instanceof RangeError) return undefined;
      throw error;
    }
  }

  return {
    // The flags, the pattern and the subject, a line each.
    regexp(text) {
      const [flags, source = "", ...lines] = text.split("\n");
      const subject = lines.join("\n");
      const pattern = unlessRefused(() => new RegExp(source, flags));
      if (!pattern) return "refused";
      return unlessRefused(() => {
        const found = pattern.exec(subject);
        const again = new RegExp(pattern.source, pattern.flags).exec(subject);
        check(JSON.stringify(found) === JSON.stringify(again), "a pattern's source means the same");
        check(!found || subject.startsWith(found[0], found.index), "a match is part of the subject");
        // With a wide character, the same pattern runs over the other kind of string.
        return [found, found?.groups, found?.indices, subject.replace(pattern, "[$1$&]"), `${subject}\u0100`.split(pattern)];
      });
    },

    json(text) {
      return unlessRefused(() => {
        const written = JSON.stringify(JSON.parse(text));
        const revived = JSON.parse(text, (key, value, { source }) => {
          check(source === undefined || Object.is(JSON.parse(source), value), "a value's source gives that value");
          return value;
        });
        check(JSON.stringify(revived) === written, "a reviver that changes nothing changes nothing");
        check(JSON.stringify(JSON.parse(JSON.stringify(revived, null, 1))) === written, "JSON survives being written");
        return written;
      });
    },

    dates(text) {
      const date = new Date(text);
      const time = date.getTime();
      check(Object.is(Date.parse(text), time), "Date and Date.parse agree");
      if (Number.isNaN(time)) return "refused";
      check(Number.isInteger(time) && Math.abs(time) <= 8.64e15, "a time is in range");
      check(Date.parse(date.toISOString()) === time, "an ISO date survives being written");
      // As in V8, a year of under three digits is read as one near 2000.
      const isPlain = date.getUTCFullYear() >= 100;
      const second = time - date.getUTCMilliseconds();
      check(!isPlain || Date.parse(date.toUTCString()) === second, "a UTC date survives being written");
      return [time, date.toString()];
    },

    numbers(text) {
      const radix = 2 + (text.length % 35);
      const numbers = [Number(text), parseFloat(text), parseInt(text), parseInt(text, radix)];
      for (const number of numbers.filter(Number.isFinite)) {
        for (const written of [String(number), number.toExponential(), number.toPrecision(17 + radix)])
          check(Number(written) === number, "a number survives being written");
        check(!Number.isSafeInteger(number) || parseInt(number.toString(radix), radix) === number, "so does an integer");
      }
      const big = unlessRefused(() => BigInt(text));
      check(big === undefined || (BigInt(String(big)) === big && big == text), "a BigInt survives being written");
      check(big === undefined || Number(big) === numbers[0], "BigInt and Number round alike");
      return numbers.map((number) => number.toFixed(radix) + number.toString(radix));
    },
  };
})();
