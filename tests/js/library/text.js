const bytes = (...items) => new Uint8Array(items);

test("TextEncoder writes UTF-8", () => {
  const encoder = new TextEncoder();
  assertEqual([...encoder.encode("aé€😀\ud800")], [97, 195, 169, 226, 130, 172, 240, 159, 152, 128, 239, 191, 189]);
  assertEqual([encoder.encoding, encoder.encode().length, encoder.encode(null).length], ["utf-8", 0, 4]);
  assertThrows(TypeError, () => TextEncoder());
  assertThrows(TypeError, () => encoder.encode.call(new TextDecoder(), ""));
});

test("encodeInto writes only whole characters", () => {
  const outcomes = [0, 1, 2, 3, 6, 7, 9].map((size) => new TextEncoder().encodeInto("aé😀", new Uint8Array(size)));
  assertEqual(outcomes.map(({ read, written }) => `${read}/${written}`), ["0/0", "1/1", "1/1", "2/3", "2/3", "4/7", "4/7"]);
  assertEqual(new TextEncoder().encodeInto("😀", new Uint8Array(3)), { read: 0, written: 0 });
  assertThrows(TypeError, () => new TextEncoder().encodeInto("", new Int8Array(1)));
});

test("TextDecoder takes any view, and replaces or refuses bad bytes", () => {
  const decoder = new TextDecoder();
  const { buffer } = bytes(97, 195, 169, 98);
  assertEqual([buffer, new DataView(buffer, 1, 2), undefined].map((input) => decoder.decode(input)), ["aéb", "é", ""]);
  assertEqual(decoder.decode(bytes(0xf0, 0x9f, 97, 0xed, 0xa0, 0x80, 0xc3)), "\ufffda\ufffd\ufffd\ufffd\ufffd");
  const fatal = new TextDecoder("utf8", { fatal: true });
  assertThrows(TypeError, () => fatal.decode(bytes(0xc3)), "not valid utf-8");
  assertEqual(fatal.decode(bytes(97)), "a");
  assertThrows(TypeError, () => decoder.decode("text"));
});

test("TextDecoder streams, and drops only the first byte order mark", () => {
  const decoder = new TextDecoder();
  const input = new TextEncoder().encode("\ufeff😀\ufeffé");
  const pieces = [...input].map((byte) => decoder.decode(bytes(byte), { stream: true }));
  assertEqual(pieces.join("") + decoder.decode(), "😀\ufeffé");
  assertEqual(decoder.decode(input), "😀\ufeffé");
  assertEqual(new TextDecoder("utf-8", { ignoreBOM: true }).decode(input), "\ufeff😀\ufeffé");
});

test("a long text survives the round trip", () => {
  const text = "a😀é".repeat(200000);
  assert(new TextDecoder().decode(new TextEncoder().encode(text)) === text);
});

test("other encodings", () => {
  assertEqual(new TextDecoder(" UTF-16 ").decode(bytes(0xff, 0xfe, 0xac, 0x20)), "€");
  assertEqual(new TextDecoder("utf-16be").decode(bytes(0x20, 0xac)), "€");
  assertEqual(new TextDecoder("latin1").decode(bytes(0x80, 0x81, 0xe9, 0x1a)), "€\x81é\x1a");
  assertEqual(new TextDecoder("ascii").encoding, "windows-1252");
  for (const label of ["", "utf-7", "utf-8 utf8"]) assertThrows(RangeError, () => new TextDecoder(label));
});

test("btoa and atob", () => {
  assertEqual(["", "a", "ab", "\xff\0\xfe", null].map((text) => btoa(text)), ["", "YQ==", "YWI=", "/wD+", "bnVsbA=="]);
  assertEqual(["", "YQ==", "YQ", " Y\nW I = ", "/wD+", "YR"].map((text) => atob(text)), ["", "a", "a", "ab", "\xff\0\xfe", "a"]);
  assertEqual(assertThrows(Error, () => btoa("€")).name, "InvalidCharacterError");
  for (const text of ["Y", "YQ=", "Y===", "=", "YQ==YQ==", "_-__", "YQ..", "€", "YQ\v"]) {
    assertEqual(assertThrows(Error, () => atob(text)).name, "InvalidCharacterError", text);
  }
});

test("ASCII after an unfinished character is not decoded alone", () => {
  const decoder = new TextDecoder();
  decoder.decode(new Uint8Array([0xe2]), { stream: true });
  assertEqual([decoder.decode(new Uint8Array([0x41])), decoder.decode(new Uint8Array([0x41]))], ["\ufffdA", "A"]);
});
