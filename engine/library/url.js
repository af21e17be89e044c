// URL and URLSearchParams, after the WHATWG URL standard. web.h says how it is run.
/* exported createUrl */

/**
 * @typedef {{ name: string, value: string }} Pair
 * @param {typeof globalThis} pristine
 * @param {Record<string, any>} natives those of web.cpp and url_natives.cpp
 */
function createUrl({ Array: List, Object, Reflect, String, Symbol, Map }, natives) {
  const { TypeError, iteratorPrototype, requireArguments, brand, exposeClass } = natives;
  const { parseUrl, partOf, withPart, parseForm, encodeForm } = natives;
  const { apply } = Reflect;
  const { toWellFormed } = String.prototype;

  // In the order of UrlPart.
  const PARTS = List.of(
    "href", "origin", "protocol", "username", "password", "host", "hostname", "port", "pathname", "search", "hash",
  );
  const HREF = PARTS.indexOf("href");
  const ORIGIN = PARTS.indexOf("origin");
  const SEARCH = PARTS.indexOf("search");

  /** @type {(value: any) => string} */
  const toText = (value) => apply(toWellFormed, `${value}`, []);
  /** @type {(value: any) => boolean} */
  const isObject = (value) => (typeof value === "object" && value !== null) || typeof value === "function";

  /** @type {(text: string) => Pair[]} */
  function parsePairs(text) {
    const items = parseForm(text);
    const pairs = new List();
    for (let i = 0; i < items.length; i += 2) pairs.push({ name: items[i], value: items[i + 1] });
    return pairs;
  }

  /** @type {(pairs: Pair[]) => string} */
  const serializePairs = (pairs) => pairs.map(({ name, value }) => `${encodeForm(name)}=${encodeForm(value)}`).join("&");

  /** @type {(init: any) => Pair[]} */
  function toPairs(init) {
    if (!isObject(init)) return parsePairs(`${init}`);
    if ((init[Symbol.iterator] ?? null) !== null) {
      return List.from(init, (pair) => {
        const items = isObject(pair) ? [...pair] : [];
        if (items.length !== 2) throw new TypeError("Each pair must have a name and a value, and nothing else");
        return { name: toText(items[0]), value: toText(items[1]) };
      });
    }
    // Two keys with lone surrogates may come to the same name.
    const record = new Map();
    for (const key of Reflect.ownKeys(init)) {
      if (Reflect.getOwnPropertyDescriptor(init, key)?.enumerable) record.set(toText(key), toText(init[key]));
    }
    return List.from(record, (entry) => ({ name: entry[0], value: entry[1] }));
  }

  /** @type {(parameters: URLSearchParams) => Pair[]} */
  let pairsOf;
  /** @type {(parameters: URLSearchParams, search: string, onChange: () => void) => void} */
  let follow;

  // It sees the changes that are made while it runs.
  class PairIterator {
    #parameters;
    #select;
    #index = 0;

    /**
     * @param {URLSearchParams} parameters
     * @param {(pair: Pair) => string | string[]} select
     */
    constructor(parameters, select) {
      pairsOf(parameters);
      this.#parameters = parameters;
      this.#select = select;
    }

    next() {
      const pairs = pairsOf(this.#parameters);
      if (this.#index >= pairs.length) return { value: undefined, done: true };
      return { value: this.#select(pairs[this.#index++]), done: false };
    }
  }
  Object.defineProperty(PairIterator, "name", { value: "URLSearchParams Iterator" });
  Object.setPrototypeOf(exposeClass(PairIterator).prototype, iteratorPrototype);
  delete PairIterator.prototype.constructor;

  class URLSearchParams {
    /** @type {Pair[]} */
    #pairs;
    /** @type {(() => void) | undefined} */
    #onChange;

    static {
      pairsOf = (parameters) => parameters.#pairs;
      follow = (parameters, search, onChange) => {
        parameters.#pairs = parsePairs(search);
        parameters.#onChange = onChange;
      };
    }

    /** @param {any} init */
    constructor(init = "") {
      this.#pairs = toPairs(init);
      brand(this, "URLSearchParams");
    }

    // Makes the test for pairs with a name and, if that is given, a value.
    /** @type {(name: any, value?: any) => (pair: Pair) => boolean} */
    static #matcher(name, value) {
      const wantedName = toText(name);
      const wantedValue = value === undefined ? undefined : toText(value);
      return (pair) => pair.name === wantedName && (wantedValue === undefined || pair.value === wantedValue);
    }

    get size() {
      return this.#pairs.length;
    }

    /** @type {(name: any, value: any) => void} */
    append(name, value) {
      requireArguments(arguments.length, 2);
      const pair = { name: toText(name), value: toText(value) };
      this.#pairs.push(pair);
      this.#onChange?.();
    }

    /** @type {(name: any, value?: any) => void} */
    delete(name, value = undefined) {
      requireArguments(arguments.length, 1);
      const matches = URLSearchParams.#matcher(name, value);
      this.#pairs = this.#pairs.filter((pair) => !matches(pair));
      this.#onChange?.();
    }

    /** @param {any} name */
    get(name) {
      requireArguments(arguments.length, 1);
      const matches = URLSearchParams.#matcher(name);
      return this.#pairs.find(matches)?.value ?? null;
    }

    /** @param {any} name */
    getAll(name) {
      requireArguments(arguments.length, 1);
      const matches = URLSearchParams.#matcher(name);
      return [...this.#pairs.filter(matches).map((pair) => pair.value)];
    }

    /** @type {(name: any, value?: any) => boolean} */
    has(name, value = undefined) {
      requireArguments(arguments.length, 1);
      const matches = URLSearchParams.#matcher(name, value);
      return this.#pairs.some(matches);
    }

    /** @type {(name: any, value: any) => void} */
    set(name, value) {
      requireArguments(arguments.length, 2);
      const added = { name: toText(name), value: toText(value) };
      const first = this.#pairs.findIndex((pair) => pair.name === added.name);
      if (first >= 0) this.#pairs = this.#pairs.filter((pair, i) => i <= first || pair.name !== added.name);
      this.#pairs[first >= 0 ? first : this.#pairs.length] = added;
      this.#onChange?.();
    }

    sort() {
      this.#pairs.sort((left, right) => (left.name < right.name ? -1 : +(left.name > right.name)));
      this.#onChange?.();
    }

    entries() {
      return new PairIterator(this, (pair) => [pair.name, pair.value]);
    }

    /** @type {(callback: Function, receiver?: any) => void} */
    forEach(callback, receiver = undefined) {
      if (typeof callback !== "function") throw new TypeError("The callback must be a function");
      for (let i = 0; i < this.#pairs.length; i++) {
        apply(callback, receiver, [this.#pairs[i].value, this.#pairs[i].name, this]);
      }
    }

    keys() {
      return new PairIterator(this, (pair) => pair.name);
    }

    values() {
      return new PairIterator(this, (pair) => pair.value);
    }

    toString() {
      return serializePairs(this.#pairs);
    }
  }
  Object.defineProperty(URLSearchParams.prototype, Symbol.iterator, {
    value: URLSearchParams.prototype.entries,
    writable: true,
    configurable: true,
  });

  // Null for what is no URL.
  /** @type {(input: string, base?: string) => object | null} */
  function parse(input, base) {
    const baseRecord = base === undefined ? undefined : parseUrl(base);
    return baseRecord === null ? null : parseUrl(input, baseRecord);
  }

  /** @type {(input: string, base?: string) => object} */
  function parseOrThrow(input, base) {
    const record = parse(input, base);
    if (record !== null) return record;
    const details = { code: "ERR_INVALID_URL", input, ...(base === undefined ? {} : { base }) };
    throw Object.assign(new TypeError("Invalid URL"), details);
  }

  /** @type {(base: any) => string | undefined} */
  const toBase = (base) => (base === undefined ? undefined : `${base}`);

  class URL {
    #record;
    /** @type {URLSearchParams | undefined} */
    #parameters;
    // The parameters are written into the record only when that is read, so that many changes cost one.
    #hasNewParameters = false;

    static {
      PARTS.forEach((name, part) => {
        const { get, set } = Object.getOwnPropertyDescriptor({
          get [name]() {
            return partOf(/** @type {any} */ (this).#currentRecord(), part);
          },
          set [name](value) {
            /** @type {any} */ (this).#change(part, `${value}`);
          },
        }, name);
        Object.defineProperty(this.prototype, name, { get, set: part === ORIGIN ? undefined : set, configurable: true });
      });
    }

    /**
     * @param {any} input
     * @param {any} [base]
     */
    constructor(input, base = undefined) {
      requireArguments(arguments.length, 1);
      this.#record = parseOrThrow(`${input}`, toBase(base));
      brand(this, "URL");
    }

    /** @type {(input: any, base?: any) => URL | null} */
    static parse(input, base = undefined) {
      requireArguments(arguments.length, 1);
      const record = parse(`${input}`, toBase(base));
      return record && new URL(partOf(record, HREF));
    }

    /** @type {(input: any, base?: any) => boolean} */
    static canParse(input, base = undefined) {
      requireArguments(arguments.length, 1);
      return parse(`${input}`, toBase(base)) !== null;
    }

    #currentRecord() {
      if (this.#hasNewParameters) {
        this.#record = withPart(this.#record, SEARCH, serializePairs(pairsOf(this.#parameters)));
        this.#hasNewParameters = false;
      }
      return this.#record;
    }

    /** @type {(part: number, text: string) => void} */
    #change(part, text) {
      const record = this.#currentRecord();
      this.#record = part === HREF ? parseOrThrow(text) : withPart(record, part, text);
      if (this.#parameters && (part === HREF || part === SEARCH)) this.#share(this.#parameters);
    }

    /** @param {URLSearchParams} parameters */
    #share(parameters) {
      follow(parameters, partOf(this.#record, SEARCH), () => (this.#hasNewParameters = true));
      return parameters;
    }

    get searchParams() {
      return (this.#parameters ??= this.#share(new URLSearchParams()));
    }

    toString() {
      return partOf(this.#currentRecord(), HREF);
    }

    toJSON() {
      return partOf(this.#currentRecord(), HREF);
    }
  }

  return { URL: exposeClass(URL), URLSearchParams: exposeClass(URLSearchParams) };
}
