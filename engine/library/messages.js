// MessageChannel, after HTML's channel messaging, within one context. web.h says how it is run.
/* exported createMessages */

/**
 * One end of a channel. It outlasts its port, when that is transferred.
 * @typedef {object} End
 * @property {object} port
 * @property {End | null} peer null once the channel is closed
 * @property {Set<{ data: any, ports: object[] }>} waiting the messages that have come and not been delivered
 * @property {boolean} isStarted
 *
 * @param {typeof globalThis} pristine
 * @param {Record<string, any>} natives those of web.cpp
 * @param {{ Event: typeof globalThis.Event, EventTarget: typeof globalThis.EventTarget, listenersOf: Function,
 *           isObject: (value: any) => boolean }} events what events.js gives
 */
function createMessages({ Array: List, Object, Set, Symbol }, natives, { Event, EventTarget, listenersOf, isObject }) {
  const { TypeError, requireArguments, option, brand, exposeClass, newException, queueTask, clone } = natives;

  // Passed to a constructor that scripts may not call.
  const PERMIT = {};

  /** @type {(data: any, ports: object[]) => MessageEvent} */
  let createMessageEvent;

  class MessageEvent extends Event {
    #fields;

    /**
     * @param {any} type
     * @param {any} [options]
     */
    constructor(type, options = undefined) {
      requireArguments(arguments.length, 1);
      super(type, options);
      const ports = option(options, "ports");
      this.#fields = {
        data: option(options, "data"),
        lastEventId: `${option(options, "lastEventId") ?? ""}`,
        origin: `${option(options, "origin") ?? ""}`,
        ports: Object.freeze(ports === undefined ? [] : [...ports]),
        source: option(options, "source") ?? null,
      };
      if (this.#fields.data === undefined) this.#fields.data = null;
      brand(this, "MessageEvent");
    }

    static {
      // Unlike the constructor, a port can give undefined as the data.
      createMessageEvent = (data, ports) => {
        const event = new MessageEvent("message", { __proto__: null, ports });
        event.#fields.data = data;
        return event;
      };
    }

    get data() { return this.#fields.data; }
    get lastEventId() { return this.#fields.lastEventId; }
    get origin() { return this.#fields.origin; }
    get ports() { return this.#fields.ports; }
    get source() { return this.#fields.source; }
  }

  // Each message has a task of its own, so that jobs and timers run between them.
  /** @type {(end: End, message: { data: any, ports: object[] }) => void} */
  function deliverSoon(end, message) {
    queueTask(() => {
      if (!end.isStarted || !end.waiting.delete(message)) return;
      listenersOf(end.port).dispatch(end.port, createMessageEvent(message.data, message.ports), true);
    });
  }

  // The second argument of postMessage: a list, or options that hold one.
  /** @type {(options: any) => any[]} */
  function transferListOf(options) {
    const given = isObject(options) && options[Symbol.iterator] ? options : option(options, "transfer");
    const list = new List();
    if (given !== undefined) for (const item of given) list.push(item);
    return list;
  }

  /** @type {(first: MessagePort, second: MessagePort) => void} */
  let entangle;

  class MessagePort extends EventTarget {
    // Null once the port has been closed or transferred.
    /** @type {End | null} */
    #end = null;

    static {
      entangle = (first, second) => {
        first.#end = { port: first, peer: null, waiting: new Set(), isStarted: false };
        second.#end = { port: second, peer: first.#end, waiting: new Set(), isStarted: false };
        first.#end.peer = second.#end;
      };
    }

    /** @param {object} [permit] */
    constructor(permit = undefined) {
      if (permit !== PERMIT) throw new TypeError("Illegal constructor");
      super();
      brand(this, "MessagePort");
    }

    /** @type {(value: any, options?: any) => void} */
    postMessage(value, options = undefined) {
      requireArguments(arguments.length, 1);
      const transferred = transferListOf(options);
      const isPort = (/** @type {any} */ item) => isObject(item) && #end in item;
      /** @type {MessagePort[]} */
      const oldPorts = transferred.filter(isPort);
      if (oldPorts.some((port) => port === this || !port.#end) || new Set(oldPorts).size < oldPorts.length) {
        throw newException("A MessagePort could not be transferred", "DataCloneError");
      }
      const ports = oldPorts.map(() => new MessagePort(PERMIT));
      const standIns = oldPorts.flatMap((port, i) => [port, ports[i]]);
      const message = { data: clone(value, transferred.filter((item) => !isPort(item)), standIns), ports };
      oldPorts.forEach((port, i) => port.#handOver(ports[i]));
      const receiver = this.#end?.peer;
      receiver?.waiting.add(message);
      if (receiver?.isStarted) deliverSoon(receiver, message);
    }

    /** @param {MessagePort} successor */
    #handOver(successor) {
      if (this.#end) successor.#end = Object.assign(this.#end, { port: successor, isStarted: false });
      this.#end = null;
    }

    #start() {
      const end = this.#end;
      if (!end || end.isStarted) return;
      end.isStarted = true;
      for (const message of end.waiting) deliverSoon(end, message);
    }

    start() {
      this.#start();
    }

    // What it has sent is still delivered.
    close() {
      const end = this.#end;
      if (!end) return;
      if (end.peer) end.peer.peer = null;
      end.waiting.clear();
      this.#end = null;
    }

    get onmessage() { return listenersOf(this).getHandler("message"); }
    set onmessage(handler) {
      listenersOf(this).setHandler("message", handler);
      this.#start();
    }
    get onmessageerror() { return listenersOf(this).getHandler("messageerror"); }
    set onmessageerror(handler) { listenersOf(this).setHandler("messageerror", handler); }
  }

  class MessageChannel {
    #port1 = new MessagePort(PERMIT);
    #port2 = new MessagePort(PERMIT);

    constructor() {
      entangle(this.#port1, this.#port2);
      brand(this, "MessageChannel");
    }

    get port1() { return this.#port1; }
    get port2() { return this.#port2; }
  }

  const classes = { MessageChannel, MessagePort, MessageEvent };
  for (const each of Object.values(classes)) exposeClass(each);
  return classes;
}
