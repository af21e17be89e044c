test("each function keeps its own set of characters", () => {
  const text = "a-_.!~*'() ;/?#%+@é€😀";
  assertEqual(encodeURI(text), "a-_.!~*'()%20;/?#%25+@%C3%A9%E2%82%AC%F0%9F%98%80");
  assertEqual(encodeURIComponent(text), "a-_.!~*'()%20%3B%2F%3F%23%25%2B%40%C3%A9%E2%82%AC%F0%9F%98%80");
  assertEqual(escape(text), "a-_.%21%7E*%27%28%29%20%3B/%3F%23%25+@%E9%u20AC%uD83D%uDE00");
  assertEqual([decodeURI(encodeURI(text)), decodeURIComponent(encodeURIComponent(text)), unescape(escape(text))], [text, text, text]);
  assertEqual(decodeURI("%2f%41"), "%2fA");
  assertEqual(unescape("%u12%zz%"), "%u12%zz%");
});

test("ill-formed text is refused", () => {
  for (const text of ["%", "%4", "%80", "%C0%80", "%C3", "%C3A9", "%E0%80%80", "%ED%A0%80", "%F4%90%80%80", "%FF"]) {
    assertThrows(URIError, () => decodeURIComponent(text), "URI malformed");
  }
  for (const text of ["\ud800", "\udc00\ud800", "\ud800a"]) assertThrows(URIError, () => encodeURI(text));
});
