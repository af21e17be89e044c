test("a URL is parsed into its parts", () => {
  const url = new URL(" HTTPS://us er:p@ss@Bücher.example:443\\a/./b/%2E%2e/é?q='é'#f g\n");
  assertEqual(url.href, "https://us%20er:p%40ss@xn--bcher-kva.example/a/%C3%A9?q=%27%C3%A9%27#f%20g");
  assertEqual([url.origin, url.port, url.pathname], ["https://xn--bcher-kva.example", "", "/a/%C3%A9"]);
  assertEqual(JSON.stringify(url), `"${url}"`);
  for (const [input, base, href] of [
    ["../c?x", "http://h/a/b/", "http://h/a/c?x"],
    ["//0x7f.1", "ws://h/", "ws://127.0.0.1/"],
    ["http://[0:0:1:0:0:0:1.2.3.4]:81", undefined, "http://[0:0:1::102:304]:81/"],
    ["/../d", "file:///C|/e", "file:///C:/d"],
    ["#b", "mailto:a ?q", "mailto:a%20?q#b"],
    ["app:/.//p", undefined, "app:/.//p"],
  ]) {
    assertEqual(new URL(input, base).href, href);
  }
});

test("what is no URL is refused", () => {
  for (const input of ["", "/a", "http://", "http://a b", "http://h:65536", "http://1.2.3.256", "http://[::1", "http://\u200d"]) {
    assertEqual(assertThrows(TypeError, () => new URL(input), "Invalid URL").input, input);
    assertEqual([URL.canParse(input), URL.parse(input)], [false, null]);
  }
  assertThrows(TypeError, () => new URL("http://a", "b"));
  assertThrows(TypeError, () => new URL());
  assert(!URL.canParse("http://" + "é".repeat(10000)));
});

test("a setter takes what it can, and ignores the rest", () => {
  const url = Object.assign(new URL("http://h:443/p"), { protocol: "https", host: "g:81x/y", pathname: "a?b", hash: "#h" });
  Object.assign(url, { protocol: "app", hostname: "x y", port: "big" });
  assertEqual(url.href, "https://g:81/a%3Fb#h");
  assertThrows(TypeError, () => (url.href = "nowhere"));
});

test("parameters and their URL follow each other", () => {
  const url = new URL("http://h/??a=1");
  const { searchParams } = url;
  assertEqual([...searchParams], [["?a", "1"]]);
  url.search = "b=%ff+é&&c";
  assertEqual([...searchParams], [["b", "\ufffd é"], ["c", ""]]);
  searchParams.set("b", "~ &");
  url.hash = "h";
  assertEqual(url.href, "http://h/?b=%7E+%26&c=#h");
  for (const name of ["b", "c"]) searchParams.delete(name);
  assertEqual(url.href, "http://h/#h");
});

test("parameters keep their order and repeats", () => {
  const parameters = new URLSearchParams([["b", 1], ["a", 2], ["b", 3], ["\ud800", 4]]);
  parameters.sort();
  assertEqual(`${parameters}`, "a=2&b=1&b=3&%EF%BF%BD=4");
  assertEqual([parameters.getAll("b"), parameters.get("z"), parameters.has("b", 3), parameters.size], [["1", "3"], null, true, 4]);
  assert(parameters.getAll("b") instanceof Array);
  parameters.delete("b", 1);
  parameters.append("a", 5);
  parameters.set("a", 6);
  assertEqual(new URLSearchParams(parameters).values().toArray(), ["6", "3", "4"]);
  assertEqual(`${new URLSearchParams({ a: [1, 2] })}`, "a=1%2C2");
  assertThrows(TypeError, () => new URLSearchParams([["a"]]));
  assertThrows(TypeError, () => parameters.append("a"));
});

test("they look like interfaces, and work whatever a script does to the builtins", () => {
  assert(Object.keys(URL.prototype).includes("href"));
  assertEqual([URL.length, Object.prototype.toString.call(new URLSearchParams())], [1, "[object URLSearchParams]"]);
  assertEqual(Object.getOwnPropertyDescriptor(globalThis, "URL").value, URL);
  assertThrows(TypeError, () => URL.prototype.href);
  const { push, map } = Array.prototype;
  Array.prototype.push = Array.prototype.map = null;
  const text = `${new URLSearchParams("a=1&b=2")}`;
  Object.assign(Array.prototype, { push, map });
  assertEqual(text, "a=1&b=2");
});
