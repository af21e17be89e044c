// Tercel's C++20 API, a layer over tercel.h that lives in headers. doc/embedding.md is the guide.
//
// Contexts and values are counted references: copy them freely, and destroy them in any order. Once their
// Runtime is gone, using one throws std::logic_error. One thread at a time may use a runtime or anything that
// came from it, apart from Runtime::interrupt and the exceptions.
//
// A function that runs script throws Error for what the script throws, and Stopped when a limit ends it.

#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tercel/tercel.h"

namespace tercel {
inline namespace v0 {

class Context;
class Import;
class Program;
class Promise;
class Runtime;
class Tracer;
class Value;
template <class T>
class Class;

namespace detail {
struct Access;
struct State;
struct Thrown;
template <class T>
struct ClassOf;
template <class... Functions>
struct Overloads;
}  // namespace detail

// How a C++ type becomes a value and back. Specialize it for a type of your own, with either or both of
//   static T from(const Value& value);
//   static Value to(const Context& context, const T& item);
template <class T>
struct Convert;
// What Convert is for a class of your own. Derive from it to bind one of the standard library's.
template <class T>
struct AsHostClass;

// A place in a script. Lines and columns count from 1; line 0 means a builtin.
struct Location {
  std::string function;
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;
};

// What a script threw. A host function may throw one too. It may be copied and destroyed on any thread.
class Error : public std::runtime_error {
 public:
  // `name` is such as "TypeError".
  Error(std::string name, std::string message)
      : std::runtime_error(name.empty() ? message : name + ": " + message),
        details_(std::make_shared<Details>(Details{std::move(name), std::move(message), {}, {}})) {}

  // Empty if what was thrown is not an Error object.
  const std::string& name() const { return details_->name; }
  const std::string& message() const { return details_->message; }
  // Innermost call first.
  const std::vector<Location>& stack() const { return details_->stack; }
  // What was thrown; undefined for an Error that the host made.
  Value value() const;

 private:
  friend struct detail::Access;
  struct Details {
    std::string name;
    std::string message;
    std::vector<Location> stack;
    std::shared_ptr<detail::Thrown> thrown;
  };
  std::shared_ptr<Details> details_;
};

// A script was ended by an interrupt or a limit. The runtime is still usable.
class Stopped : public std::runtime_error {
 public:
  explicit Stopped(tercel_status reason)
      : std::runtime_error(reason == TERCEL_TIMEOUT        ? "the script ran past its time limit"
                           : reason == TERCEL_MEMORY_LIMIT ? "the script passed its memory limit"
                                                           : "the script was interrupted"),
        reason_(reason) {}

  // TERCEL_INTERRUPTED, TERCEL_TIMEOUT or TERCEL_MEMORY_LIMIT.
  tercel_status reason() const { return reason_; }

 private:
  tercel_status reason_;
};

// A global object with its own builtins.
class Context {
 public:
  explicit Context(const Runtime& runtime);
  Context(const Context& other) noexcept;
  Context(Context&& other) noexcept : state_(std::move(other.state_)), context_(other.context_) {}
  Context& operator=(Context other) noexcept {
    state_.swap(other.state_);
    std::swap(context_, other.context_);
    return *this;
  }
  ~Context();

  // Runs a classic script, and gives its completion value.
  template <class T = Value>
  T eval(std::string_view source, const char* name = "<eval>") const;
  // Runs a module to its end, as Value::await does, and gives its exports.
  Value eval_module(std::string_view source, const char* name) const;

  // Does what `eval` or `eval_module` would do with its source.
  template <class T = Value>
  T run(const Program& program) const;

  Value global() const;
  // Read and write a property of the global object.
  template <class T = Value>
  T get(const char* name) const;
  template <class T>
  void set(const char* name, T&& item) const;
  // Makes a global class: `define_class<Point(double, double)>("Point")`, or `define_class<Point>("Point")`
  // for one that scripts cannot construct. Further signatures and base classes may follow the first.
  template <class Signature, class... More>
  Class<typename detail::ClassOf<Signature>::Type> define_class(const char* name) const;
  // Makes a frozen global object of these numbers. From then on, no other number converts to the enum.
  template <class Enum>
  void define_enum(const char* name, std::initializer_list<std::pair<const char*, Enum>> values) const;
  // Call it before you destroy an object that scripts were given by pointer or reference. They then get a
  // TypeError if they use it.
  template <class T>
  void forget(T* object) const;
  // Makes a module whose exports are the present properties of an object.
  void define_module(const char* name, const Value& exports) const;
  // The next import of this name asks the loader again. Those who have imported it keep what they have.
  void forget_module(const char* name) const;
  // `parts` are TERCEL_LIBRARY_ bits.
  void install_library(uint32_t parts = TERCEL_LIBRARY_ALL) const;

  template <class T>
  Value value(T&& item) const;
  Value object() const;
  Value from_json(std::string_view text) const;
  // A Uint8Array over the host's memory, which is aligned to 8 bytes. `owner` is kept while that is in use.
  Value wrap_bytes(std::span<uint8_t> bytes, std::shared_ptr<void> owner = nullptr) const;

  // Runs its pending jobs, and reports unhandled rejections.
  void run_jobs() const;
  // Drops its jobs and timers and releases its values, whatever still refers to it. Using it is then a
  // TypeError.
  void close() const;

  // For the C API.
  tercel_context* raw() const;

 private:
  friend class Tracer;
  friend class Value;
  friend class WeakValue;
  friend struct detail::Access;
  Context() = default;
  bool is_alive() const;

  std::shared_ptr<detail::State> state_;
  tercel_context* context_ = nullptr;
};

// Any JavaScript value. It keeps its context alive.
class Value {
 public:
  // Undefined, in no context.
  Value() = default;
  // A reference of its own to what a handle of the C API names.
  Value(Context context, tercel_value handle)
      : context_(std::move(context)), handle_(tercel_retain(context_.raw(), handle)) {}
  Value(const Value& other) noexcept
      : context_(other.context_),
        handle_(context_.is_alive() ? tercel_retain(context_.context_, other.handle_) : other.handle_) {}
  Value(Value&& other) noexcept
      : context_(std::move(other.context_)), handle_(std::exchange(other.handle_, {})) {}
  Value& operator=(Value other) noexcept {
    std::swap(context_, other.context_);
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Value() {
    if (context_.is_alive()) tercel_release(context_.context_, handle_);
  }

  tercel_kind kind() const {
    return context_.state_ ? tercel_kind_of(context_.raw(), handle_) : TERCEL_KIND_UNDEFINED;
  }
  bool is_undefined() const { return kind() == TERCEL_KIND_UNDEFINED; }
  bool is_null() const { return kind() == TERCEL_KIND_NULL; }
  bool is_object() const { return kind() >= TERCEL_KIND_OBJECT; }

  // Converts with no coercion: anything that is not of the type is a TypeError.
  template <class T>
  T as() const;
  // As `String(value)` and `JSON.stringify(value)` do.
  std::string to_string() const;
  std::string to_json() const;
  // The memory of a buffer or a view. It stays until a script detaches or shrinks that.
  std::span<uint8_t> bytes() const;
  // Takes the memory away from a buffer and its views.
  void detach_bytes() const;

  // A key is a string, a number or a Value.
  template <class T = Value, class Key>
  T get(const Key& key) const;
  template <class Key>
  Value operator[](const Key& key) const {
    return get(key);
  }
  template <class Key, class T>
  void set(const Key& key, T&& item) const;

  template <class T = Value, class... Arguments>
  T call(Arguments&&... arguments) const;
  template <class... Arguments>
  Value operator()(Arguments&&... arguments) const {
    return call(std::forward<Arguments>(arguments)...);
  }
  template <class T = Value, class... Arguments>
  T call_method(const char* name, Arguments&&... arguments) const;
  template <class... Arguments>
  Value construct(Arguments&&... arguments) const;

  // Runs jobs and timers until this has settled, and gives or throws its result. Not inside a host function.
  template <class T = Value>
  T await() const;

  const Context& context() const { return context_; }
  // For the C API. It lasts as long as this object.
  tercel_value raw() const { return handle_; }

 private:
  friend class Tracer;
  friend struct detail::Access;

  Context context_;
  tercel_value handle_{};
};

// Refers to a value without keeping it, or its context, alive.
class WeakValue {
 public:
  WeakValue() = default;
  explicit WeakValue(const Value& value);

  // Undefined once the value has been collected. The context is any of its runtime.
  Value lock(const Context& context) const;

 private:
  struct Handle;

  std::shared_ptr<Handle> handle_;
};

// Makes many objects with the same keys, each in one call.
class Record {
 public:
  Record(const Context& context, std::initializer_list<const char*> keys);

  // One item for each key.
  template <class... Items>
  Value operator()(Items&&... items) const;

 private:
  Value keys_;
};

// A script or module that is checked once and compiled once. Any contexts, runtimes and threads may use it,
// and copy it, at the same time.
class Program {
 public:
  enum class Kind : uint8_t { kScript, kModule };

  // Throws Error for a syntax error. If `saved` is what `save` gave for the same source, that is loaded
  // instead; any other bytes are ignored.
  explicit Program(std::string_view source, const std::string& name = "<program>", Kind kind = Kind::kScript,
                   std::span<const uint8_t> saved = {});

  // With all the functions that have been compiled so far.
  std::vector<uint8_t> save() const;
  bool was_loaded() const { return was_loaded_; }

  // For the C API.
  tercel_program* raw() const;

 private:
  std::shared_ptr<tercel_program> program_;
  bool was_loaded_ = false;
};

// A promise that the host settles. It converts to the script's promise.
class Promise {
 public:
  explicit Promise(const Context& context);

  template <class T>
  void resolve(T&& item) const;
  void reject(const Error& error) const;
  const Value& value() const { return promise_; }

 private:
  Value promise_;
};

// A script's wish for a module. Answer it once, in the hook or later; loading goes on with the jobs.
class Import {
 public:
  const std::string& specifier() const { return specifier_; }
  // The name of the script or module that asks; empty if there is none.
  const std::string& referrer() const { return referrer_; }
  bool is_json() const { return type_ == TERCEL_MODULE_JSON; }

  // Answers with the module of this name, if the context knows one.
  bool try_resolve(const std::string& name) const;
  // The same, but an unknown module is compiled from `source`. A syntax error goes to the script.
  void resolve(const std::string& name, std::string_view source) const;
  void resolve(const Program& module) const;
  void reject(const Error& error) const;

 private:
  friend class Runtime;
  Import(tercel_context* context, const tercel_import& import);

  Value request_;
  std::string specifier_;
  std::string referrer_;
  tercel_module_type type_;
};

// Is shown the values that a host object holds: a Value or a std::function, or an optional, a pair or a range
// of such. It passes over anything else.
class Tracer {
 public:
  template <class... Items>
  void operator()(const Items&... items) {
    (add(items), ...);
  }

 private:
  friend struct detail::Access;

  template <class Item>
  void add(const Item& item);
  void report(tercel_tracer* tracer);

  std::vector<const Value*> values_;
};

// One function of several. A call goes to the first that its arguments fit.
template <class... Functions>
detail::Overloads<Functions...> overload(Functions... functions);

// Picks one of a class's overloaded members: `member<void(double, double)>(&Entity::move)`.
template <class Signature, class T>
constexpr auto member(Signature T::* function) {
  return function;
}

// Adds members to a class.
template <class T>
class Class {
 public:
  // A member function, a callable whose first parameter is `T&`, or an `overload` of such.
  template <class Function>
  Class& method(const char* name, Function function);
  // A data member, which scripts may write unless it is const; or a getter, as for a method.
  template <class Getter>
  Class& property(const char* name, Getter getter);
  template <class Getter, class Setter>
  Class& property(const char* name, Getter getter, Setter setter);

  template <class Function>
  Class& static_method(const char* name, Function function);
  // A pointer to a variable, which scripts may write unless it is const.
  template <class Variable>
  Class& static_property(const char* name, Variable* variable);

  // Names the data members that hold script values, so that a cycle through an instance is collected. In
  // place of a member it takes a `void(const T&, Tracer&)`, which must do nothing else.
  template <class... Members>
  Class& holds(Members... members);
  // Lets `for-of` go through an instance, which has `begin` and `end`; or through the range that a member
  // gives.
  template <class Range = std::identity>
  Class& iterable(Range range = {});

  // These answer for the names, or the indexes, that are not members. Each is as for a method, and takes the
  // key. `get` gives an empty optional for a key that it does not know; `set` also takes the value, and like
  // `remove` may give false to refuse. `keys` gives a vector of all the keys.
  template <class Get, class Set = std::nullptr_t, class Remove = std::nullptr_t>
  Class& intercept_names(Get get, Set set = nullptr, Remove remove = nullptr);
  template <class Get, class Set = std::nullptr_t, class Remove = std::nullptr_t>
  Class& intercept_indexes(Get get, Set set = nullptr, Remove remove = nullptr);
  template <class Keys>
  Class& intercept_keys(Keys keys);

  const Value& constructor() const { return constructor_; }

 private:
  friend class Context;
  explicit Class(Value constructor)
      : constructor_(std::move(constructor)), prototype_(constructor_["prototype"]) {}
  tercel_context* context() const { return prototype_.context().raw(); }
  Class& intercept(const tercel_interceptors& interceptors);

  Value constructor_;
  Value prototype_;
};

// As in tercel_options.
struct Options {
  size_t memory_limit = 0;
  // 0 for the default.
  size_t stack_size = 0;
  tercel_tier max_tier = TERCEL_TIER_OPTIMIZING;
  bool eager = false;
  bool memoize = true;
  bool allow_eval = true;
  bool use_threads = true;
  // The kinds of event for on_trace.
  uint32_t trace = TERCEL_TRACE_ALL;

  // What this throws rejects the import. The others may not throw.
  std::function<void(Import)> on_import{};
  std::function<void(const Error&)> on_unhandled_rejection{};
  // These two may not use the runtime.
  std::function<void(tercel_log_level, std::string_view)> on_log{};
  std::function<void(const tercel_trace_event&)> on_trace{};

  // Such as "de-CH" and "Europe/Zurich". Empty means that of the process's environment.
  std::string locale{};
  std::string time_zone{};

  // Gives a script's source map, as tercel_options.on_source_map does. It may not use the runtime.
  std::function<tercel_source_map*(std::string_view script_name, std::string_view url)> on_source_map{};

  // How long the collector should stop a script at a time. With zero it does each collection in one pause.
  std::chrono::duration<double, std::milli> pause_target{1};
};

// One heap, with its limits. Destroying it frees all that its scripts hold, and runs the remaining
// destructors of host functions and objects.
class Runtime {
 public:
  // Throws std::bad_alloc if no address space can be reserved.
  explicit Runtime(Options options = {});
  Runtime(Runtime&& other) noexcept = default;
  Runtime& operator=(Runtime other) noexcept {
    state_.swap(other.state_);
    return *this;
  }
  ~Runtime();

  // Stops the running script, or else the next one to run. Any thread may call it.
  void interrupt() const { tercel_interrupt(raw()); }
  // Takes back an interrupt that came too late for the script that it was meant for.
  void withdraw_interrupt() const { tercel_withdraw_interrupt(raw()); }
  void collect_garbage() const;
  // Collects in time that the host has to spare. True if nothing is left to do.
  bool collect_for(std::chrono::duration<double, std::milli> time) const;
  size_t memory_used() const { return tercel_memory_used(raw()); }

  // Remembers the state of the whole runtime; and undoes all that has happened since, as often as you like.
  // Values and contexts that were made since can then only be destroyed. These throw std::logic_error inside
  // a host function, and while one waits.
  void savepoint() const;
  void rewind() const;

  // Lets scripts run on the stack of a fiber or a coroutine. Removing it gives up the calls that wait there.
  void add_stack(void* start, size_t size) const { tercel_add_stack(raw(), start, size); }
  void remove_stack(void* start) const { tercel_remove_stack(raw(), start); }

  // For the C API. Its hook_data is not the host's.
  tercel_runtime* raw() const;

 private:
  friend class Context;
  friend class TimeLimit;

  std::shared_ptr<detail::State> state_;
};

// While one exists, a script that runs past its time is stopped. They nest, and the first to run out counts.
class TimeLimit {
 public:
  [[nodiscard]] TimeLimit(const Runtime& runtime, std::chrono::duration<double, std::milli> time);
  TimeLimit(const TimeLimit&) = delete;
  TimeLimit& operator=(const TimeLimit&) = delete;
  ~TimeLimit();

 private:
  std::shared_ptr<detail::State> state_;
  uint64_t timeout_;
};

}  // namespace v0
}  // namespace tercel

#include "tercel/detail/classes.hpp"
#include "tercel/detail/members.hpp"
