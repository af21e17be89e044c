// Formats values as Node's console does. It runs in a realm of its own, so it tells the kind of an object by
// `lookInside`, which library.cpp provides, and never by `instanceof`.
(function createInspector(lookInside) {
  "use strict";

  // Node's defaults.
  const MAX_DEPTH = 2;
  const MAX_ITEMS = 100;
  const MAX_BYTES = 50;
  const MAX_CHARACTERS = 10000;
  const LINE_WIDTH = 80;
  const LEVELS_ON_A_LINE = 3;

  const { getPrototypeOf, getOwnPropertyDescriptor, hasOwn } = Object;
  const getter = (prototype, key) => getOwnPropertyDescriptor(prototype, key).get;
  const typedArrayPrototype = getPrototypeOf(Uint8Array.prototype);
  const typedArrayName = getter(typedArrayPrototype, Symbol.toStringTag);
  const typedArrayLength = getter(typedArrayPrototype, "length");
  const ESCAPES = { "\b": "\\b", "\t": "\\t", "\n": "\\n", "\f": "\\f", "\r": "\\r", "\\": "\\\\" };

  // The terminal's codes that begin and end the style of each kind of text.
  const STYLES = {
    bigint: [33, 39], boolean: [33, 39], number: [33, 39], string: [32, 39], symbol: [32, 39], null: [1, 22],
    undefined: [90, 39], date: [35, 39], regexp: [31, 39], special: [36, 39],
  };
  const ESCAPE = "\x1b";
  const STYLE_CODE = new RegExp(ESCAPE + "\\[\\d+m", "g");
  const TWO_COLUMNS = /[\p{Script=Han}\u3000-\u30ff\uac00-\ud7a3\uff01-\uff60\p{Emoji_Presentation}]/gu;

  // What is shown of the library's objects, by interface.
  const EVENT_FIELDS = ["type", "defaultPrevented", "cancelable", "timeStamp"];
  const INTERFACE_FIELDS = {
    URL: [
      "href", "origin", "protocol", "username", "password", "host", "hostname", "port", "pathname", "search",
      "searchParams", "hash",
    ],
    Event: EVENT_FIELDS,
    CustomEvent: [...EVENT_FIELDS, "detail"],
    MessageEvent: [...EVENT_FIELDS, "data"],
    AbortController: ["signal"],
    AbortSignal: ["aborted"],
    MessageChannel: ["port1", "port2"],
  };

  // Whether the call in progress wants colour.
  let color = false;
  const paint = (text, style) => (color ? `${ESCAPE}[${STYLES[style][0]}m${text}${ESCAPE}[${STYLES[style][1]}m` : text);
  const lengthOf = (text) => (color ? text.replace(STYLE_CODE, "") : text).length;
  // The columns that a text takes on a terminal.
  function widthOf(text) {
    const plain = color ? text.replace(STYLE_CODE, "") : text;
    if (!/[^ -~]/.test(plain)) return plain.length;
    return [...plain.replace(/\p{Mn}/gu, "").replace(TWO_COLUMNS, "  ")].length;
  }
  const padding = (text, width) => " ".repeat(width - widthOf(text));

  const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

  function quote(text) {
    const mark = ["'", '"', "`"].find((candidate) => !text.includes(candidate)) ?? "'";
    let quoted = mark;
    for (const character of text) {
      const code = character.codePointAt(0);
      const hex = code.toString(16).toUpperCase();
      if (hasOwn(ESCAPES, character)) quoted += ESCAPES[character];
      else if (character === mark) quoted += "\\" + mark;
      else if (code < 0x20 || (code >= 0x7f && code < 0xa0)) quoted += "\\x" + hex.padStart(2, "0");
      else if (code >= 0xd800 && code < 0xe000) quoted += "\\u" + hex;
      else quoted += character;
    }
    return quoted + mark;
  }

  function spellPrimitive(value) {
    if (typeof value === "string") return quote(value);
    if (typeof value === "bigint") return value + "n";
    return Object.is(value, -0) ? "-0" : String(value);
  }

  // A long string is cut, and broken after its newlines.
  function formatPrimitive(value, indent = 0) {
    if (typeof value !== "string") return paint(spellPrimitive(value), value === null ? "null" : typeof value);
    const shown = value.slice(0, MAX_CHARACTERS);
    const more = shown === value ? "" : `... ${plural(value.length - shown.length, "more character")}`;
    const lines = shown.length > Math.max(16, LINE_WIDTH - indent - 4) ? shown.split(/(?<=\n)/) : [shown];
    return lines.map((line) => paint(quote(line), "string")).join(` +\n${" ".repeat(indent + 2)}`) + more;
  }

  function formatKey(key) {
    if (typeof key === "symbol") return paint(String(key), "symbol");
    if (key === "__proto__") return "['__proto__']";
    return /^[a-zA-Z_]\w*$/.test(key) ? key : paint(quote(key), "string");
  }

  // Null for an object without a prototype.
  function constructorName(object) {
    // A proxy can make the chain endless.
    for (let link = object, steps = 0; link !== null && steps < 100; link = getPrototypeOf(link), steps++) {
      const constructor = getOwnPropertyDescriptor(link, "constructor")?.value;
      const fits = typeof constructor === "function" && link !== object && constructor.prototype === link;
      if (fits && typeof constructor.name === "string" && constructor.name !== "") return constructor.name;
    }
    return getPrototypeOf(object) === null ? null : "Object";
  }

  // "Map(2)", "Point", "Object [Generator]" or "[Object: null prototype]".
  function prefixOf(object, fallback, size = "") {
    const name = constructorName(object);
    // A subclass of one of the library's classes inherits a tag that would only repeat what it is.
    const tag = lookInside(object)[0] === "Interface" ? "" : object[Symbol.toStringTag];
    const prefix = name === null ? `[${fallback}${size}: null prototype]` : name + size;
    return typeof tag === "string" && tag !== "" && tag !== (name ?? fallback) ? `${prefix} [${tag}]` : prefix;
  }

  function describeFunction(value) {
    const name = typeof value.name === "string" ? value.name : "";
    if (/^class\b/.test(Function.prototype.toString.call(value)) && hasOwn(value, "prototype")) {
      const parent = getPrototypeOf(value)?.name;
      return `[class ${name || "(anonymous)"}${parent ? " extends " + parent : ""}]`;
    }
    return `[${constructorName(value) ?? "Function"}${name ? ": " + name : " (anonymous)"}]`;
  }

  function describeError(error, indent) {
    const stack = typeof error.stack === "string" && error.stack ? error.stack : String(error);
    const text = stack.includes("\n    at ") ? stack : `[${stack}]`;
    return text.replaceAll("\n", "\n" + " ".repeat(indent));
  }

  const isIndex = (key) => typeof key === "string" && String(Number(key) >>> 0) === key && key !== "4294967295";
  const isEnumerable = (object, key) => Object.prototype.propertyIsEnumerable.call(object, key);

  // Puts many short array items in aligned columns.
  function groupItems(items, hasMore, indent, alignRight) {
    const count = items.length - (hasMore ? 1 : 0);
    const widths = items.slice(0, count).map((item) => widthOf(item) + 2);
    const total = widths.reduce((sum, width) => sum + width, 0);
    const widest = Math.max(...widths);
    if (widest * 3 + indent >= LINE_WIDTH || (total / widest <= 5 && widest > 8)) return items;
    // Aims at a square block; a character is about 2.5 times as high as it is wide.
    const cell = Math.max(widest - 3 - Math.sqrt(widest - total / items.length), 1);
    const square = Math.round(Math.sqrt(2.5 * cell * count) / cell);
    const columns = Math.min(square, Math.floor((LINE_WIDTH - indent) / widest), 12);
    if (columns <= 1) return items;

    const columnWidths = [];
    widths.forEach((width, i) => (columnWidths[i % columns] = Math.max(columnWidths[i % columns] ?? 0, width)));
    const rows = [];
    for (let start = 0; start < count; start += columns) {
      const cells = items.slice(start, Math.min(start + columns, count)).map((item, i) => {
        const blanks = padding(item, columnWidths[i] - 2);
        return alignRight ? `${blanks}${item}, ` : `${item}, ${blanks}`;
      });
      rows.push(cells.join("").trimEnd().slice(0, -1));
    }
    return hasMore ? [...rows, items[count]] : rows;
  }

  class Inspection {
    #maxDepth;
    #path = [];
    // The objects that contain themselves, with their numbers.
    #cycles = new Map();
    #indent = 0;
    // The depth of the object that was opened last.
    #lastDepth = 0;

    constructor(maxDepth) {
      this.#maxDepth = maxDepth;
    }

    format(value) {
      if (Object(value) !== value) return formatPrimitive(value, this.#indent);
      // A proxy is shown as its target, so that no trap runs.
      const [kind, target] = lookInside(value);
      if (kind === "Proxy") return target === null ? paint("<Revoked Proxy>", "special") : this.format(target);
      if (this.#path.includes(value)) {
        if (!this.#cycles.has(value)) this.#cycles.set(value, this.#cycles.size + 1);
        return paint(`[Circular *${this.#cycles.get(value)}]`, "special");
      }
      const form = this.#classify(value);
      const keys = this.#keysOf(value, form);
      if (!form.items && keys.length === 0) {
        return form.style ? paint(form.base, form.style) : (form.base ?? form.open + form.close);
      }
      const depth = this.#path.length;
      if (depth > this.#maxDepth) {
        const prefix = prefixOf(value, Array.isArray(value) ? "Array" : "Object");
        return paint(constructorName(value) === null ? prefix : `[${prefix}]`, "special");
      }

      this.#path.push(value);
      this.#lastDepth = depth;
      this.#indent += 2;
      const entries = form.items?.() ?? [];
      for (const key of keys) {
        const name = isEnumerable(value, key) ? formatKey(key) : `[${key}]`;
        entries.push(`${name}: ${this.#formatProperty(value, key)}`);
      }
      this.#indent -= 2;
      this.#path.pop();

      const mark = this.#cycles.has(value) ? paint(`<ref *${this.#cycles.get(value)}>`, "special") + " " : "";
      const open = mark + (form.base === undefined ? form.open : form.base + " {");
      return this.#layOut(value, form, open, entries, depth);
    }

    #layOut(value, form, open, entries, depth) {
      const close = form.close ?? "}";
      let rows = entries;
      if (form.length !== undefined && entries.length > 6) {
        const isNumeric = entries.every((_, i) => ["number", "bigint"].includes(typeof value[i]));
        rows = groupItems(entries, form.length > MAX_ITEMS, this.#indent, isNumeric);
      }
      if (rows === entries && this.#lastDepth - depth < LEVELS_ON_A_LINE) {
        const line = entries.join(", ");
        const fits = lengthOf(line) + this.#indent + lengthOf(open) + 12 <= LINE_WIDTH;
        if (fits && !line.includes("\n") && !open.includes("\n")) return `${open} ${line} ${close}`;
      }
      const newline = "\n" + " ".repeat(this.#indent);
      return `${open}${newline}  ${rows.join(`,${newline}  `)}${newline}${close}`;
    }

    #keysOf(value, form) {
      // Listing a long array's keys would make a string for each element.
      const isLong = form.length > 100 * MAX_ITEMS;
      const keys = isLong ? [] : Reflect.ownKeys(value).filter((key) => isEnumerable(value, key));
      const extra = form.hiddenKeys?.filter((key) => hasOwn(value, key) && !keys.includes(key)) ?? [];
      return [...keys.filter((key) => !form.skips?.(key)), ...extra];
    }

    #formatProperty(object, key) {
      const descriptor = getOwnPropertyDescriptor(object, key) ?? {};
      if (descriptor.get) return paint(descriptor.set ? "[Getter/Setter]" : "[Getter]", "special");
      return descriptor.set ? paint("[Setter]", "special") : this.format(descriptor.value);
    }

    #formatElements(array, length) {
      const items = [];
      let sparseIndexes;
      let index = 0;
      while (index < length && items.length < MAX_ITEMS) {
        if (hasOwn(array, index)) {
          items.push(this.#formatProperty(array, index++));
          continue;
        }
        sparseIndexes ??= Object.keys(array).filter(isIndex).map(Number);
        const next = sparseIndexes.find((candidate) => candidate > index) ?? length;
        items.push(paint(`<${plural(next - index, "empty item")}>`, "undefined"));
        index = next;
      }
      if (index < length) items.push(`... ${plural(length - index, "more item")}`);
      return items;
    }

    #listForm(value, fallback, length) {
      const prefix = prefixOf(value, fallback, `(${length})`);
      const open = prefix === `Array(${length})` ? "[" : prefix + " [";
      const items = length > 0 ? () => this.#formatElements(value, length) : undefined;
      return { open, close: "]", length, items, skips: isIndex };
    }

    // `iterator` gives `size` entries.
    #entriesForm(prefix, iterator, size, formatEntry) {
      const items = () => {
        const shown = iterator.take(MAX_ITEMS).map(formatEntry).toArray();
        return size > MAX_ITEMS ? [...shown, `... ${plural(size - MAX_ITEMS, "more item")}`] : shown;
      };
      return { open: prefix + " {", close: "}", items: size ? items : undefined };
    }

    #collectionForm(value, type, formatEntry) {
      const size = getter(type.prototype, "size").call(value);
      const prefix = prefixOf(value, type.name, `(${size})`);
      return this.#entriesForm(prefix, type.prototype.entries.call(value), size, formatEntry);
    }

    #bufferItems(buffer) {
      const { byteLength } = buffer;
      const bytes = byteLength ? [...new Uint8Array(buffer, 0, Math.min(byteLength, MAX_BYTES))] : [];
      const hex = bytes.map((byte) => byte.toString(16).padStart(2, "0")).join(" ");
      const more = byteLength > MAX_BYTES ? ` ... ${plural(byteLength - MAX_BYTES, "more byte")}` : "";
      return [`${paint("[Uint8Contents]", "special")}: <${hex}${more}>`, `[byteLength]: ${this.format(byteLength)}`];
    }

    // How an object is written. Either `base` stands for it, or `open` and `close` go round its `items`.
    #classify(value) {
      if (Array.isArray(value)) return this.#listForm(value, "Array", value.length);
      if (typeof value === "function") return { base: describeFunction(value), style: "special" };
      if (typedArrayName.call(value)) {
        return this.#listForm(value, typedArrayName.call(value), typedArrayLength.call(value));
      }
      if (Error.isError(value)) {
        const base = describeError(value, this.#indent);
        const skips = (key) => ["name", "message", "stack"].includes(key) && base.includes(value[key]);
        return { base, skips, hiddenKeys: ["cause", "errors"] };
      }
      return this.#classifyByKind(value, prefixOf(value, "Object"));
    }

    #classifyByKind(value, prefix) {
      const braces = (items) => ({ open: prefix === "Object" ? "{" : prefix + " {", close: "}", items });
      const [kind, first, second] = lookInside(value);
      switch (kind) {
        case "Interface": {
          if (first === "URLSearchParams") {
            const pairs = Array.from(value);
            const formatPair = (pair) => `${this.format(pair[0])} => ${this.format(pair[1])}`;
            return this.#entriesForm(prefix, pairs.values(), pairs.length, formatPair);
          }
          const fields = INTERFACE_FIELDS[first];
          return braces(fields && (() => fields.map((key) => `${key}: ${this.format(value[key])}`)));
        }
        case "Formatter": {
          const options = Object.entries(Intl[first].prototype.resolvedOptions.call(value));
          const items = () => options.map(([key, option]) => `${key}: ${this.format(option)}`);
          return { open: `Intl.${first} {`, close: "}", items };
        }
        case "Locale":
          return { base: `Intl.Locale ${Intl.Locale.prototype.toString.call(value)}`, style: "special" };
        case "Temporal": {
          const text = globalThis["Temporal"][first].prototype.toString.call(value);
          return { base: `Temporal.${first} ${text}`, style: "date" };
        }
        case "Arguments":
          return { open: "[Arguments] {", close: "}" };
        case "Map":
          return this.#collectionForm(value, Map, ([key, item]) => `${this.format(key)} => ${this.format(item)}`);
        case "Set":
          return this.#collectionForm(value, Set, ([key]) => this.format(key));
        case "Iterator": {
          const tag = String(value[Symbol.toStringTag]);
          const name = second ? tag.replace("Iterator", "Entries") : tag;
          return this.#entriesForm(`[${name}]`, first.values(), first.length, (item) => this.format(item));
        }
        case "Weak":
          return braces(() => [paint("<items unknown>", "special")]);
        case "WeakRef":
          return braces(() => [this.format(WeakRef.prototype.deref.call(value))]);
        case "Date": {
          const isValid = !Number.isNaN(Date.prototype.getTime.call(value));
          return { base: isValid ? Date.prototype.toISOString.call(value) : "Invalid Date", style: "date" };
        }
        case "RegExp":
          return { base: RegExp.prototype.toString.call(value), style: "regexp" };
        case "Buffer":
          return braces(() => this.#bufferItems(value));
        case "DataView":
          return braces(() => ["byteLength", "byteOffset", "buffer"].map((key) => `[${key}]: ${this.format(value[key])}`));
        case "Promise":
          if (first === 0) return braces(() => [paint("<pending>", "special")]);
          return braces(() => [(first === 2 ? paint("<rejected>", "special") + " " : "") + this.format(second)]);
        case "Box": {
          const base = `[${Object(first).constructor.name}: ${spellPrimitive(first)}]`;
          return { base, style: typeof first, skips: typeof first === "string" ? isIndex : undefined };
        }
        default:
          return braces();
      }
    }
  }

  const inspect = (value, depth = MAX_DEPTH) => new Inspection(depth).format(value);

  function formatNumber(value, convert) {
    if (typeof value === "bigint") return formatPrimitive(value);
    return typeof value === "symbol" ? "NaN" : formatPrimitive(convert(value));
  }

  function formatString(value) {
    if (Object(value) !== value) return typeof value === "string" ? value : spellPrimitive(value);
    const isBuiltin = (method) => typeof method !== "function" || String(method).includes("[native code]");
    const isPlain = typeof value === "object" && isBuiltin(value?.toString);
    return isPlain ? inspect(value, 0) : String(value);
  }

  const SPECIFIERS = {
    s: formatString,
    d: (value) => formatNumber(value, Number),
    i: (value) => formatNumber(value, parseInt),
    f: (value) => formatNumber(value, parseFloat),
    j: (value) => JSON.stringify(value),
    o: (value) => inspect(value, 4),
    O: (value) => inspect(value),
    c: () => "",
  };

  function format(...values) {
    let next = 0;
    const parts = [];
    if (typeof values[0] === "string" && values.length > 1) {
      const fill = (match, letter) => {
        if (letter === "%") return "%";
        return next < values.length ? SPECIFIERS[letter](values[next++]) : match;
      };
      parts.push(values[next++].replace(/%([sdifjoOc%])/g, fill));
    }
    for (const value of values.slice(next)) parts.push(typeof value === "string" ? value : inspect(value));
    return parts.join(" ");
  }

  const isObject = (value) => typeof value === "object" && value !== null;

  function formatCell(value) {
    const isLarge = isObject(value) && !Array.isArray(value) && Object.keys(value).length > 2;
    return inspect(value, isLarge ? -1 : 0).replace(/\n\s*/g, " ");
  }

  // The columns of console.table: each a heading, and then a cell or a hole for each row.
  function tableColumns(data, wanted) {
    const [kind] = lookInside(data);
    if (kind === "Map" || kind === "Set") {
      const entries = [...(kind === "Map" ? Map : Set).prototype.entries.call(data)];
      const column = (heading, cell) => [heading, ...entries.map((entry, i) => formatCell(cell(entry, i)))];
      const keys = kind === "Map" ? [column("Key", ([key]) => key)] : [];
      return [column("(iteration index)", (_, i) => i), ...keys, column("Values", (entry) => entry[1])];
    }
    const rows = Object.keys(data);
    const columns = new Map(Array.from(wanted ?? [], (key) => [String(key), [String(key)]]));
    const primitives = ["Values"];
    rows.forEach((row, i) => {
      const item = data[row];
      if (!isObject(item)) primitives[i + 1] = formatCell(item);
      for (const key of isObject(item) ? Object.keys(item) : []) {
        if (!wanted && !columns.has(key)) columns.set(key, [key]);
        if (columns.has(key)) columns.get(key)[i + 1] = formatCell(item[key]);
      }
    });
    return [["(index)", ...rows], ...columns.values(), ...(primitives.length > 1 ? [primitives] : [])];
  }

  function table(data, wanted) {
    if (!isObject(data)) return format(data);
    const columns = tableColumns(data, wanted);
    const widths = columns.map((cells) => cells.reduce((widest, cell) => Math.max(widest, widthOf(cell)), 0));
    const rule = (left, middle, right) => left + widths.map((width) => "─".repeat(width + 2)).join(middle) + right;
    const [head, ...body] = columns[0].map((_, row) => {
      const cells = columns.map((column, i) => (column[row] ?? "") + padding(column[row] ?? "", widths[i]));
      return `│ ${cells.join(" │ ")} │`;
    });
    return [rule("┌", "┬", "┐"), head, rule("├", "┼", "┤"), ...body, rule("└", "┴", "┘")].join("\n");
  }

  // A getter that is run on the way may log in turn.
  const entry = (body) => (wantsColor, values) => {
    const outer = color;
    color = wantsColor;
    try {
      return Reflect.apply(body, undefined, values);
    } finally {
      color = outer;
    }
  };

  return {
    format: entry(format),
    table: entry(table),
    inspect: entry((value, options) => inspect(value, options?.depth === null ? Infinity : options?.depth)),
  };
});
