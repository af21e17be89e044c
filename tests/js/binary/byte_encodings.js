test("bytes of every length survive each encoding", () => {
  for (let length = 0; length < 12; length++) {
    const bytes = new Uint8Array(length).map((_, i) => 251 + 4 * i);
    const options = { alphabet: "base64url", omitPadding: true };
    assertEqual([...Uint8Array.fromBase64(bytes.toBase64(), { lastChunkHandling: "strict" })], [...bytes]);
    assertEqual([...Uint8Array.fromBase64(bytes.toBase64(options), options)], [...bytes]);
    assertEqual([...Uint8Array.fromHex(bytes.toHex().toUpperCase())], [...bytes]);
  }
});

test("spaces leave no room in the buffer", () => {
  const bytes = Uint8Array.fromBase64(" Zm9v\nY mFy Zg = = ");
  assertEqual([bytes.toHex(), bytes.buffer.byteLength], ["666f6f62617266", 7]);
});

test("decoding stops at the last chunk that fits", () => {
  assertEqual(new Uint8Array(5).setFromBase64("Zm9vYmFy"), { read: 4, written: 3 });
  assertEqual(new Uint8Array(5).setFromBase64("Zm9vYmE="), { read: 8, written: 5 });
  assertEqual(new Uint8Array(1).setFromHex("0102"), { read: 2, written: 1 });
});

test("bad text is refused, after the good part is written", () => {
  const bytes = new Uint8Array(6);
  assertThrows(SyntaxError, () => bytes.setFromBase64("Zm9vYm\u0141y"), "cannot be part of a valid base64 string");
  assertEqual(bytes.toHex(), "666f6f000000");
  assertThrows(SyntaxError, () => Uint8Array.fromBase64("Zh==", { lastChunkHandling: "strict" }), "padding bits");
  assertThrows(SyntaxError, () => Uint8Array.fromHex("0g"), "hex characters");
  assertThrows(TypeError, () => bytes.toBase64({ alphabet: "other" }), "invalid option");
});
