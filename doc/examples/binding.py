"""A small Python binding over the C API: values and calls both ways, errors, and handle scopes.

python3 binding.py PREFIX/lib/libtercel.so
"""

import ctypes
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from ctypes import POINTER, byref, c_bool, c_char_p, c_double, c_int, c_size_t, c_uint16, c_uint64, c_void_p
from typing import Any

# From tercel_status, tercel_kind and tercel_error_type.
OK, EXCEPTION = 0, 1
UNDEFINED, NULL, BOOLEAN, NUMBER, BIGINT, STRING = range(6)
OBJECT, ARRAY, FUNCTION = range(9, 12)
PLAIN_ERROR = 0


class Value(ctypes.Structure):
    _fields_ = [("opaque", c_uint64)]


class Text(ctypes.Structure):
    _fields_ = [("data", c_void_p), ("size", c_size_t)]


class CallInfo(ctypes.Structure):
    _fields_ = [("data", c_void_p), ("receiver", Value), ("arguments", POINTER(Value)), ("count", c_size_t)]


Values = POINTER(Value)
Callback = ctypes.CFUNCTYPE(c_int, c_void_p, POINTER(CallInfo), Values)
# Each function's result, and its parameters after the first, which is a pointer.
SIGNATURES: dict[str, tuple[Any, list[Any]]] = {
    "runtime_create": (c_void_p, []),
    "runtime_destroy": (None, []),
    "context_create": (c_void_p, []),
    "open_scope": (c_size_t, []),
    "close_scope": (None, [c_size_t]),
    "retain": (Value, [Value]),
    "release": (None, [Value]),
    "global": (Value, []),
    "kind_of": (c_int, [Value]),
    "to_boolean": (c_bool, [Value]),
    "to_number": (c_int, [Value, POINTER(c_double)]),
    "to_text": (c_int, [Value, POINTER(Text)]),
    "new_string": (c_int, [c_char_p, c_size_t, Values]),
    "new_bigint_words": (c_int, [c_bool, POINTER(c_uint64), c_size_t, Values]),
    "new_array": (c_int, [Values, c_size_t, Values]),
    "new_object": (Value, []),
    "new_function": (Value, [c_char_p, c_uint16, Callback, c_void_p, c_void_p]),
    "keys": (c_int, [Value, Values]),
    "get_at": (c_int, [Value, Value, Values]),
    "put_at": (c_int, [Value, Value, Value]),
    "call": (c_int, [Value, Value, Values, c_size_t, Values]),
    "eval": (c_int, [c_char_p, c_size_t, c_char_p, Values]),
    "throw_error": (c_int, [c_int, c_char_p]),
    "take_exception": (Value, []),
}


class ScriptError(Exception):
    """What a script threw, or why it was stopped."""


class Function:
    """A script's function. Its handle is retained, so it outlives the scope that it came from."""

    def __init__(self, engine: "Engine", value: Value) -> None:
        self.engine = engine
        self.value = engine.api("retain", value)

    def __del__(self) -> None:
        if self.engine.context:
            self.engine.api("release", self.value)

    def __call__(self, *arguments: Any) -> Any:
        engine = self.engine
        with engine.scope():
            return engine.to_python(engine.make("call", self.value, Value(), *engine.to_handles(arguments)))


class Engine:
    """A runtime with one context, for one thread. Arrays and objects cross as copies, and may have no cycles."""

    def __init__(self, path: str) -> None:
        self.library = library = ctypes.CDLL(path)
        for name, (result, parameters) in SIGNATURES.items():
            function = getattr(library, f"tercel_{name}")
            function.restype, function.argtypes = result, [c_void_p, *parameters]
        library.tercel_null.restype = library.tercel_boolean.restype = library.tercel_number.restype = Value
        self.runtime = library.tercel_runtime_create(None)
        if not self.runtime:
            raise MemoryError("no room for a runtime")
        self.context = library.tercel_context_create(self.runtime)
        # ctypes frees a callback's code with its object, so these are kept for as long as scripts may call them.
        self.callbacks: list[object] = []

    def close(self) -> None:
        if self.context:
            self.context = None
            self.library.tercel_runtime_destroy(self.runtime)

    def eval(self, source: str) -> Any:
        text = source.encode()
        with self.scope():
            return self.to_python(self.make("eval", text, len(text), b"<python>"))

    def set(self, name: str, item: Any) -> None:
        with self.scope():
            self.check(self.api("put_at", self.api("global"), self.to_script(name), self.to_script(item)))

    @contextmanager
    def scope(self) -> Iterator[None]:
        """Releases every handle that is made inside it, so the conversions need not."""
        if not self.context:
            raise ValueError("the engine is closed")
        scope = self.library.tercel_open_scope(self.runtime)
        try:
            yield
        finally:
            self.library.tercel_close_scope(self.runtime, scope)

    def api(self, name: str, *arguments: Any) -> Any:
        return getattr(self.library, f"tercel_{name}")(self.context, *arguments)

    def check(self, status: int) -> None:
        if status == EXCEPTION:
            raise ScriptError(self.to_text(self.api("take_exception")))
        if status != OK:
            raise ScriptError("the script was stopped")

    def make(self, name: str, *arguments: Any) -> Value:
        """Calls a function that gives a status, and writes a value."""
        result = Value()
        self.check(self.api(name, *arguments, byref(result)))
        return result

    def to_text(self, value: Value) -> str:
        text = Text()
        if self.api("to_text", value, byref(text)) != OK:
            self.api("take_exception")
            return "<a value with no text>"
        return ctypes.string_at(text.data, text.size).decode()

    def get(self, value: Value, key: str | int) -> Any:
        with self.scope():
            return self.to_python(self.make("get_at", value, self.to_script(key)))

    def to_python(self, value: Value) -> Any:
        kind = self.api("kind_of", value)
        if kind in (UNDEFINED, NULL):
            return None
        if kind == BOOLEAN:
            return self.api("to_boolean", value)
        if kind == NUMBER:
            number = c_double()
            self.check(self.api("to_number", value, byref(number)))
            return int(number.value) if number.value.is_integer() else number.value
        if kind == BIGINT:
            return int(self.to_text(value))
        if kind == STRING:
            return self.to_text(value)
        if kind == ARRAY:
            return [self.get(value, index) for index in range(self.get(value, "length"))]
        if kind == FUNCTION:
            return Function(self, value)
        if kind == OBJECT:
            return {key: self.get(value, key) for key in self.to_python(self.make("keys", value))}
        raise TypeError(f"{self.to_text(value)} has no Python value")

    def to_handles(self, items: Sequence[Any]) -> tuple[Any, int]:
        return (Value * len(items))(*map(self.to_script, items)), len(items)

    def to_script(self, item: Any) -> Any:
        match item:
            case None:
                return self.library.tercel_null()
            case bool():
                return self.library.tercel_boolean(c_bool(item))
            case int() if abs(item) > 2**53:
                words = [abs(item) >> shift & (2**64 - 1) for shift in range(0, item.bit_length(), 64)]
                return self.make("new_bigint_words", item < 0, (c_uint64 * len(words))(*words), len(words))
            case int() | float():
                return self.library.tercel_number(c_double(item))
            case str():
                text = item.encode()
                return self.make("new_string", text, len(text))
            case list() | tuple():
                return self.make("new_array", *self.to_handles(item))
            case dict():
                result = self.api("new_object")
                for key, member in item.items():
                    self.check(self.api("put_at", result, self.to_script(key), self.to_script(member)))
                return result
            case Function() if item.engine is self:
                return item.value
            case _ if callable(item):
                return self.wrap(item)
        raise TypeError(f"a {type(item).__name__} has no JavaScript value")

    def wrap(self, function: Callable[..., Any]) -> Any:
        # A callback is a scope of its own. No Python exception may leave it, so each becomes the script's.
        def callback(_context: int, call: Any, result: Any) -> Any:
            try:
                arguments = call.contents.arguments[:call.contents.count]
                result[0] = self.to_script(function(*map(self.to_python, arguments)))
                return OK
            except BaseException as error:
                return self.api("throw_error", PLAIN_ERROR, f"{type(error).__name__}: {error}".encode(errors="replace"))

        self.callbacks.append(Callback(callback))
        name = getattr(function, "__name__", "").encode()
        return self.api("new_function", name, 0, self.callbacks[-1], None, None)


def main(path: str) -> None:
    engine = Engine(path)
    print(engine.eval("({ name: 'kettle', sizes: [1, 1.5], sold: true, owner: null, serial: 2n ** 70n })"))

    describe = engine.eval("(order) => `${order.items.join(' and ')} for ${order.cents + 1n}`")
    print(describe({"items": ["tea", "milk"], "cents": -(10**20)}))

    engine.set("sortBy", lambda items, key: sorted(items, key=key))
    print(engine.eval("sortBy(['teapot', 'cup', 'spoon'], (word) => word.length)"))

    engine.set("lookUp", lambda name: {"kettle": 80}[name])
    print(engine.eval("try { lookUp('sofa') } catch (error) { `JavaScript caught ${error.message}` }"))
    try:
        engine.eval("throw new RangeError('too hot')")
    except ScriptError as error:
        print("Python caught", error)
    engine.close()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
