// Formats values as Node's console does. It runs in a context of its own, so it tells the kind of an object by
// what builtins accept it, never by `instanceof`.
(function createFormatter(promiseDetails) {
  "use strict";

  // Node's defaults.
  const MAX_DEPTH = 2;
  const MAX_ITEMS = 100;
  const MAX_BYTES = 50;
  const LINE_WIDTH = 80;
  const LEVELS_ON_A_LINE = 3;

  const { getPrototypeOf, getOwnPropertyDescriptor, hasOwn } = Object;
  const getter = (prototype, key) => getOwnPropertyDescriptor(prototype, key).get;
  const typedArrayPrototype = getPrototypeOf(Uint8Array.prototype);
  const typedArrayName = getter(typedArrayPrototype, Symbol.toStringTag);
  const typedArrayLength = getter(typedArrayPrototype, "length");
  const ESCAPES = { "\b": "\\b", "\t": "\\t", "\n": "\\n", "\f": "\\f", "\r": "\\r", "\\": "\\\\" };

  // Whether a builtin method takes `value` as its receiver.
  function accepts(method, value) {
    try {
      method.call(value);
      return true;
    } catch {
      return false;
    }
  }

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

  function formatPrimitive(value) {
    if (typeof value === "string") return quote(value);
    if (typeof value === "bigint") return value + "n";
    return Object.is(value, -0) ? "-0" : String(value);
  }

  function formatKey(key) {
    if (typeof key === "symbol") return String(key);
    if (key === "__proto__") return "['__proto__']";
    return /^[a-zA-Z_]\w*$/.test(key) ? key : quote(key);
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
    const tag = object[Symbol.toStringTag];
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
    const widths = items.slice(0, count).map((item) => item.length + 2);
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
        return alignRight ? (item + ", ").padStart(columnWidths[i]) : (item + ", ").padEnd(columnWidths[i]);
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
      if (Object(value) !== value) return formatPrimitive(value);
      if (this.#path.includes(value)) {
        if (!this.#cycles.has(value)) this.#cycles.set(value, this.#cycles.size + 1);
        return `[Circular *${this.#cycles.get(value)}]`;
      }
      const form = this.#classify(value);
      const keys = this.#keysOf(value, form);
      if (!form.items && keys.length === 0) return form.base ?? form.open + form.close;
      const depth = this.#path.length;
      if (depth > this.#maxDepth) {
        const prefix = prefixOf(value, Array.isArray(value) ? "Array" : "Object");
        return constructorName(value) === null ? prefix : `[${prefix}]`;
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

      const mark = this.#cycles.has(value) ? `<ref *${this.#cycles.get(value)}> ` : "";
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
        const fits = line.length + this.#indent + open.length + 12 <= LINE_WIDTH;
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
      if (descriptor.get) return descriptor.set ? "[Getter/Setter]" : "[Getter]";
      return descriptor.set ? "[Setter]" : this.format(descriptor.value);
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
        items.push(`<${plural(next - index, "empty item")}>`);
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

    #collectionForm(value, type, formatEntry) {
      const size = getter(type.prototype, "size").call(value);
      const items = () => {
        const shown = type.prototype.entries.call(value).take(MAX_ITEMS).map(formatEntry).toArray();
        return size > MAX_ITEMS ? [...shown, `... ${plural(size - MAX_ITEMS, "more item")}`] : shown;
      };
      return { open: prefixOf(value, type.name, `(${size})`) + " {", close: "}", items: size ? items : undefined };
    }

    #bufferItems(buffer) {
      const { byteLength } = buffer;
      const bytes = byteLength ? [...new Uint8Array(buffer, 0, Math.min(byteLength, MAX_BYTES))] : [];
      const hex = bytes.map((byte) => byte.toString(16).padStart(2, "0")).join(" ");
      const more = byteLength > MAX_BYTES ? ` ... ${plural(byteLength - MAX_BYTES, "more byte")}` : "";
      return [`[Uint8Contents]: <${hex}${more}>`, `[byteLength]: ${byteLength}`];
    }

    // How an object is written. Either `base` stands for it, or `open` and `close` go round its `items`.
    #classify(value) {
      if (Array.isArray(value)) return this.#listForm(value, "Array", value.length);
      if (typeof value === "function") return { base: describeFunction(value) };
      if (typedArrayName.call(value)) {
        return this.#listForm(value, typedArrayName.call(value), typedArrayLength.call(value));
      }
      if (Error.isError(value)) {
        const base = describeError(value, this.#indent);
        const skips = (key) => ["name", "message", "stack"].includes(key) && base.includes(value[key]);
        return { base, skips, hiddenKeys: ["cause", "errors"] };
      }
      const prefix = prefixOf(value, "Object");
      if (prefix !== "Object") return this.#classifyInstance(value, prefix);
      if (Object.prototype.toString.call(value) !== "[object Arguments]") return { open: "{", close: "}" };
      return { ...this.#listForm(value, "Arguments", value.length), open: "[Arguments] [" };
    }

    #classifyInstance(value, prefix) {
      const braces = (items) => ({ open: prefix + " {", close: "}", items });
      if (accepts(Map.prototype.has, value)) {
        return this.#collectionForm(value, Map, ([key, item]) => `${this.format(key)} => ${this.format(item)}`);
      }
      if (accepts(Set.prototype.has, value)) return this.#collectionForm(value, Set, ([key]) => this.format(key));
      if (accepts(WeakMap.prototype.has, value) || accepts(WeakSet.prototype.has, value)) {
        return braces(() => ["<items unknown>"]);
      }
      if (accepts(Date.prototype.getTime, value)) {
        const isValid = !Number.isNaN(Date.prototype.getTime.call(value));
        return { base: isValid ? Date.prototype.toISOString.call(value) : "Invalid Date" };
      }
      if (accepts(getter(RegExp.prototype, "source"), value)) return { base: RegExp.prototype.toString.call(value) };
      if ([ArrayBuffer, SharedArrayBuffer].some((type) => accepts(getter(type.prototype, "byteLength"), value))) {
        return braces(() => this.#bufferItems(value));
      }
      const [state, result] = promiseDetails(value) ?? [];
      if (state === 0) return braces(() => ["<pending>"]);
      if (state !== undefined) return braces(() => [(state === 2 ? "<rejected> " : "") + this.format(result)]);
      const box = [Number, String, Boolean, Symbol, BigInt].find((type) => accepts(type.prototype.valueOf, value));
      if (!box) return braces();
      const base = `[${box.name}: ${formatPrimitive(box.prototype.valueOf.call(value))}]`;
      return { base, skips: box === String ? isIndex : undefined };
    }
  }

  const inspect = (value, depth = MAX_DEPTH) => new Inspection(depth).format(value);

  function formatNumber(value, convert) {
    if (typeof value === "bigint") return formatPrimitive(value);
    return typeof value === "symbol" ? "NaN" : formatPrimitive(convert(value));
  }

  function formatString(value) {
    if (typeof value === "string") return value;
    const isBuiltin = (method) => typeof method !== "function" || String(method).includes("[native code]");
    const isPlain = typeof value === "object" && isBuiltin(value?.toString);
    return isPlain || Object(value) !== value ? inspect(value, 0) : String(value);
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

  return function format(...values) {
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
  };
});
