// A tenant that renders a list of 30 items. The completion value is its handler.
/* global Lib */
globalThis.handle = (() => {
  const { createElement: h, useState } = Lib.React;
  function Item({ id, name, cents }) {
    const [count] = useState(1);
    return h("li", { className: id % 2 ? "odd" : "even", style: { marginTop: id % 8 } },
      h("a", { href: `/item?id=${id}&from=list` }, name), h("span", null, (cents / 100).toFixed(2)),
      h("input", { type: "number", defaultValue: count }));
  }
  return (n) => {
    const items = Array.from({ length: 30 }, (_, id) => ({ id, name: `item <${id}>`, cents: 1000 + id * 37 + n % 10 }));
    return Lib.renderToString(h("main", null, h("h1", null, "Shop"), h("ul", null, items.map((p) => h(Item, { key: p.id, ...p })))));
  };
})();
