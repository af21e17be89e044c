// Events and aborting, after the WHATWG DOM standard, for targets that are in no tree. web.h says how it is run.
/* exported createEvents */

/**
 * @typedef {object} EventState
 * @property {string} type
 * @property {boolean} bubbles
 * @property {boolean} cancelable
 * @property {boolean} composed
 * @property {number} timeStamp
 * @property {object | null} target
 * @property {boolean} isTrusted
 * @property {boolean} isDispatching
 * @property {boolean} isCanceled
 * @property {boolean} isStopped
 * @property {boolean} isStoppedAtOnce
 * @property {boolean} isInPassiveListener
 *
 * @typedef {object} Listener
 * @property {any} callback
 * @property {boolean} once
 * @property {boolean} passive
 * @property {() => void} remove
 * @property {boolean} isRemoved
 *
 * @param {typeof globalThis} pristine
 * @param {Record<string, any>} natives those of web.cpp
 */
function createEvents({ Array: List, Map, Math, Object, Reflect, Set, WeakRef }, natives) {
  const { TypeError, requireArguments, option, brand, exposeClass } = natives;
  const { newException, reportException, now, queueBackgroundTask } = natives;
  const { apply } = Reflect;

  const PHASES = { NONE: 0, CAPTURING_PHASE: 1, AT_TARGET: 2, BUBBLING_PHASE: 3 };
  // Passed to a constructor that scripts may not call.
  const PERMIT = {};
  // A signal looks for dependents that have been collected when it has this many, and then twice what is left.
  const FIRST_PRUNING = 64;

  /** @type {(value: any) => boolean} */
  const isObject = (value) => (typeof value === "object" && value !== null) || typeof value === "function";

  /** @type {(event: any) => EventState} */
  let stateOf;

  class Event {
    /** @type {EventState} */
    #state;

    static {
      stateOf = (event) => {
        if (!isObject(event) || !(#state in event)) throw new TypeError("The event must be an Event");
        return event.#state;
      };
    }

    /**
     * @param {any} type
     * @param {EventInit} [options]
     */
    constructor(type, options = undefined) {
      requireArguments(arguments.length, 1);
      this.#state = {
        type: `${type}`,
        bubbles: !!option(options, "bubbles"),
        cancelable: !!option(options, "cancelable"),
        composed: !!option(options, "composed"),
        timeStamp: now(),
        target: null,
        isTrusted: false,
        isDispatching: false,
        isCanceled: false,
        isStopped: false,
        isStoppedAtOnce: false,
        isInPassiveListener: false,
      };
      brand(this, "Event");
    }

    get type() { return this.#state.type; }
    get target() { return this.#state.target; }
    get srcElement() { return this.#state.target; }
    get currentTarget() { return this.#state.isDispatching ? this.#state.target : null; }
    get eventPhase() { return this.#state.isDispatching ? PHASES.AT_TARGET : PHASES.NONE; }
    get bubbles() { return this.#state.bubbles; }
    get cancelable() { return this.#state.cancelable; }
    get composed() { return this.#state.composed; }
    get defaultPrevented() { return this.#state.isCanceled; }
    get isTrusted() { return this.#state.isTrusted; }
    get timeStamp() { return this.#state.timeStamp; }
    get cancelBubble() { return this.#state.isStopped; }
    set cancelBubble(value) { this.#state.isStopped ||= !!value; }
    get returnValue() { return !this.#state.isCanceled; }
    set returnValue(value) { if (!value) cancel(this.#state); }

    composedPath() { return this.#state.isDispatching ? [this.#state.target] : []; }
    preventDefault() { cancel(this.#state); }
    stopPropagation() { this.#state.isStopped = true; }
    stopImmediatePropagation() { this.#state.isStopped = this.#state.isStoppedAtOnce = true; }

    /** @type {(type: any, bubbles?: any, cancelable?: any) => void} */
    initEvent(type, bubbles = false, cancelable = false) {
      requireArguments(arguments.length, 1);
      const given = { type: `${type}`, bubbles: !!bubbles, cancelable: !!cancelable };
      const cleared = { target: null, isTrusted: false, isCanceled: false, isStopped: false, isStoppedAtOnce: false };
      if (!this.#state.isDispatching) Object.assign(this.#state, given, cleared);
    }
  }
  for (const name of Object.keys(PHASES)) {
    Object.defineProperty(Event, name, { value: PHASES[name], enumerable: true });
    Object.defineProperty(Event.prototype, name, { value: PHASES[name], enumerable: true });
  }

  /** @param {EventState} state */
  function cancel(state) {
    if (state.cancelable && !state.isInPassiveListener) state.isCanceled = true;
  }

  class CustomEvent extends Event {
    #detail;

    /**
     * @param {any} type
     * @param {CustomEventInit} [options]
     */
    constructor(type, options = undefined) {
      requireArguments(arguments.length, 1);
      super(type, options);
      this.#detail = option(options, "detail") ?? null;
      brand(this, "CustomEvent");
    }

    get detail() { return this.#detail; }
  }

  // What an EventTarget holds.
  class Listeners {
    // By type, and then by callback in the order in which they were added.
    /** @type {Map<string, Map<any, Listener>> | undefined} */
    #capturing;
    /** @type {Map<string, Map<any, Listener>> | undefined} */
    #bubbling;
    // The values of attributes such as `onabort`, each with the listener that calls it.
    /** @type {Map<string, { handler: any, listener: Listener }> | undefined} */
    #attributes;
    // Called after a listener has been added or removed.
    /** @type {(() => void) | undefined} */
    onChange;

    /** @param {string} type */
    has(type) {
      return !!(this.#capturing?.has(type) || this.#bubbling?.has(type));
    }

    /** @type {(type: string, callback: any, capture: boolean) => Listener | undefined} */
    find(type, callback, capture) {
      return (capture ? this.#capturing : this.#bubbling)?.get(type)?.get(callback);
    }

    /**
     * @type {(type: string, callback: any, capture?: boolean, once?: boolean, passive?: boolean,
     *         signal?: AbortSignal) => Listener}
     */
    add(type, callback, capture = false, once = false, passive = false, signal = undefined) {
      const byType = capture ? (this.#capturing ??= new Map()) : (this.#bubbling ??= new Map());
      const byCallback = byType.get(type) ?? new Map();
      const remove = () => {
        listener.isRemoved = true;
        byCallback.delete(callback);
        if (byCallback.size === 0) byType.delete(type);
        if (signal) abortingOf(signal).removeStep(remove);
        this.onChange?.();
      };
      const listener = { callback, once, passive, remove, isRemoved: false };
      byType.set(type, byCallback.set(callback, listener));
      if (signal) abortingOf(signal).addStep(remove);
      this.onChange?.();
      return listener;
    }

    // HTML, event handler IDL attributes
    /** @param {string} type */
    getHandler(type) {
      return this.#attributes?.get(type)?.handler ?? null;
    }

    /** @type {(type: string, handler: any) => void} */
    setHandler(type, handler) {
      const attributes = (this.#attributes ??= new Map());
      if (!isObject(handler)) {
        attributes.get(type)?.listener.remove();
        attributes.delete(type);
        return;
      }
      const callHandler = function (/** @type {Event} */ event) {
        const { handler: present } = attributes.get(type);
        if (typeof present === "function" && apply(present, this, [event]) === false) cancel(stateOf(event));
      };
      attributes.set(type, { handler, listener: attributes.get(type)?.listener ?? this.add(type, callHandler) });
    }

    // False if the event was canceled.
    /** @type {(target: EventTarget, event: Event, isTrusted: boolean) => boolean} */
    dispatch(target, event, isTrusted) {
      const state = stateOf(event);
      if (state.isDispatching) throw newException("The event is already being dispatched", "InvalidStateError");
      state.isDispatching = true;
      state.isTrusted = isTrusted;
      state.target = target;
      invoke(this.#capturing?.get(state.type), event, state);
      invoke(this.#bubbling?.get(state.type), event, state);
      state.isDispatching = state.isStopped = state.isStoppedAtOnce = false;
      return !state.isCanceled;
    }
  }

  // Listeners that are added meanwhile are not called.
  /** @type {(listeners: Map<any, Listener> | undefined, event: Event, state: EventState) => void} */
  function invoke(listeners, event, state) {
    if (!listeners || state.isStopped) return;
    for (const listener of List.from(listeners.values())) {
      if (listener.isRemoved) continue;
      if (listener.once) listener.remove();
      state.isInPassiveListener = listener.passive;
      try {
        const { callback } = listener;
        if (typeof callback === "function") apply(callback, state.target, [event]);
        else callback.handleEvent(event);
      } catch (error) {
        reportException(error);
      }
      state.isInPassiveListener = false;
      if (state.isStoppedAtOnce) return;
    }
  }

  // False for null and undefined, which are ignored.
  /** @type {(callback: any) => boolean} */
  function isListener(callback) {
    if (isObject(callback) || (callback ?? null) === null) return isObject(callback);
    throw new TypeError("A listener must be a function or an object");
  }

  /** @type {(options: any) => boolean} */
  const wantsCapture = (options) => !!(isObject(options) ? options.capture : options);

  /** @type {(target: EventTarget) => Listeners} */
  let listenersOf;

  class EventTarget {
    #listeners = new Listeners();

    static {
      listenersOf = (target) => target.#listeners;
    }

    constructor() {
      brand(this, "EventTarget");
    }

    /** @type {(type: any, callback: any, options?: any) => void} */
    addEventListener(type, callback, options = undefined) {
      const listeners = this.#listeners;
      requireArguments(arguments.length, 2);
      const name = `${type}`;
      const isGiven = isListener(callback);
      const capture = wantsCapture(options);
      const { once, passive, signal } = isObject(options) ? options : Object.create(null);
      const isAborted = signal !== undefined && abortingOf(signal).isAborted;
      if (isGiven && !isAborted && !listeners.find(name, callback, capture)) {
        listeners.add(name, callback, capture, !!once, !!passive, signal);
      }
    }

    /** @type {(type: any, callback: any, options?: any) => void} */
    removeEventListener(type, callback, options = undefined) {
      const listeners = this.#listeners;
      requireArguments(arguments.length, 2);
      const name = `${type}`;
      if (isListener(callback)) listeners.find(name, callback, wantsCapture(options))?.remove();
    }

    /** @param {Event} event */
    dispatchEvent(event) {
      return this.#listeners.dispatch(this, event, false);
    }
  }

  // What an AbortSignal holds. A signal of AbortSignal.any depends on its sources. They hold it weakly unless
  // something waits for it, so that a source which lasts does not keep every signal that was made from it.
  class Aborting {
    isAborted = false;
    /** @type {any} */
    reason;
    #signal;
    /** @type {Set<() => void>} */
    #steps = new Set();
    /** @type {Set<Aborting> | undefined} */
    #sources;
    /** @type {WeakRef<Aborting> | undefined} */
    #weakSelf;
    // The value is the dependent while something waits for it.
    /** @type {Map<WeakRef<Aborting>, Aborting | undefined>} */
    #dependents = new Map();
    #nextPruning = FIRST_PRUNING;

    /** @param {AbortSignal} signal */
    constructor(signal) {
      this.#signal = signal;
    }

    /** @param {() => void} step */
    addStep(step) {
      this.#steps.add(step);
      this.#tellSources();
    }

    /** @param {() => void} step */
    removeStep(step) {
      this.#steps.delete(step);
      this.#tellSources();
    }

    /** @param {Aborting[]} others */
    dependOn(others) {
      this.#weakSelf = new WeakRef(this);
      this.#sources = new Set(others.flatMap((other) => List.from(other.#sources ?? List.of(other))));
      for (const source of this.#sources) source.#prune();
      listenersOf(this.#signal).onChange = () => this.#tellSources();
      this.#tellSources();
    }

    #tellSources() {
      if (!this.#sources) return;
      const isAwaited = this.#steps.size > 0 || listenersOf(this.#signal).has("abort");
      for (const source of this.#sources) {
        if (this.isAborted) source.#dependents.delete(this.#weakSelf);
        else source.#dependents.set(this.#weakSelf, isAwaited ? this : undefined);
      }
    }

    #prune() {
      if (this.#dependents.size < this.#nextPruning) return;
      for (const dependent of this.#dependents.keys()) {
        if (!dependent.deref()) this.#dependents.delete(dependent);
      }
      this.#nextPruning = Math.max(2 * this.#dependents.size, FIRST_PRUNING);
    }

    // All the signals are marked before any listener runs.
    /** @param {any} reason */
    abort(reason) {
      if (this.isAborted) return;
      if (reason === undefined) reason = newException("This operation was aborted", "AbortError");
      const all = List.from(this.#dependents.keys(), (weak) => weak.deref()).filter((dependent) => dependent);
      all.unshift(this);
      for (const each of all) {
        each.isAborted = true;
        each.reason = reason;
        each.#tellSources();
      }
      for (const each of all) {
        for (const step of each.#steps) step();
        listenersOf(each.#signal).dispatch(each.#signal, new Event("abort"), true);
      }
    }
  }

  /** @type {(signal: any) => Aborting} */
  let abortingOf;

  class AbortSignal extends EventTarget {
    #aborting = new Aborting(this);

    static {
      abortingOf = (signal) => {
        if (!isObject(signal) || !(#aborting in signal)) throw new TypeError("The signal must be an AbortSignal");
        return signal.#aborting;
      };
    }

    /** @param {object} [permit] */
    constructor(permit = undefined) {
      if (permit !== PERMIT) throw new TypeError("Illegal constructor");
      super();
      brand(this, "AbortSignal");
    }

    /** @param {any} [reason] */
    static abort(reason = undefined) {
      const signal = new AbortSignal(PERMIT);
      signal.#aborting.abort(reason);
      return signal;
    }

    /** @param {any} milliseconds */
    static timeout(milliseconds) {
      const delay = Math.trunc(+milliseconds);
      if (!(delay >= 0 && delay < 2 ** 53)) throw new TypeError("The time must be a number that is not negative");
      const signal = new AbortSignal(PERMIT);
      const expire = () => signal.#aborting.abort(newException("The operation was aborted due to timeout", "TimeoutError"));
      queueBackgroundTask(expire, delay);
      return signal;
    }

    /** @param {Iterable<AbortSignal>} signals */
    static any(signals) {
      const sources = new List();
      for (const source of signals) sources.push(abortingOf(source));
      const signal = new AbortSignal(PERMIT);
      const aborted = sources.find((source) => source.isAborted);
      if (aborted) signal.#aborting.abort(aborted.reason);
      else signal.#aborting.dependOn(sources);
      return signal;
    }

    get aborted() { return this.#aborting.isAborted; }
    get reason() { return this.#aborting.reason; }
    get onabort() { return listenersOf(this).getHandler("abort"); }
    set onabort(handler) { listenersOf(this).setHandler("abort", handler); }

    throwIfAborted() {
      if (this.#aborting.isAborted) throw this.#aborting.reason;
    }
  }

  class AbortController {
    #signal = new AbortSignal(PERMIT);

    constructor() {
      brand(this, "AbortController");
    }

    get signal() { return this.#signal; }

    /** @param {any} [reason] */
    abort(reason = undefined) {
      abortingOf(this.#signal).abort(reason);
    }
  }

  const classes = { Event, CustomEvent, EventTarget, AbortController, AbortSignal };
  for (const each of Object.values(classes)) exposeClass(each);
  return { ...classes, listenersOf, isObject };
}
