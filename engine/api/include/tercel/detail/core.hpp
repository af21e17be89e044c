// Part of tercel.hpp: what a runtime's objects share, and how failures cross between C++ and scripts.

#pragma once

#include <mutex>
#include <typeindex>
#include <unordered_map>

#include "tercel/tercel.hpp"

namespace tercel {
inline namespace v0 {
namespace detail {

// Its address stands for the type.
template <class T>
inline char type_tag;

// What define_class has been told of a class.
struct ClassFacts {
  // Another class, and how an object's address becomes that one's. From a base that may give null.
  struct Relative {
    const void* type;
    void* (*cast)(void*);
  };

  std::string name;
  bool may_be_inline = false;
  void (*throw_pointer)(void*) = nullptr;
  std::vector<Relative> bases;
  std::vector<Relative> derived;
  std::vector<std::function<void(const void*, Tracer&)>> holders;
};

struct EnumFacts {
  std::string name;
  std::vector<int64_t> values;
};

struct State : std::enable_shared_from_this<State> {
  // Null unless define_class has been called for it.
  const ClassFacts* facts_of(const void* type) const {
    const auto found = classes.find(type);
    return found == classes.end() ? nullptr : &found->second;
  }

  void release_orphans() {
    std::vector<std::pair<tercel_context*, tercel_value>> taken;
    {
      const std::lock_guard lock(orphans_mutex);
      taken.swap(orphans);
    }
    for (const auto& [context, value] : taken) {
      tercel_release(context, value);
      tercel_context_release(context);
    }
  }

  // Null once it is destroyed.
  tercel_runtime* runtime = nullptr;
  Options options;
  std::unordered_map<const void*, ClassFacts> classes;
  std::unordered_map<std::type_index, const void*> polymorphic_types;
  std::unordered_map<const void*, EnumFacts> enums;
  // The values of Errors that are gone. Those may die on any thread, so the runtime's own releases them.
  std::mutex orphans_mutex;
  std::vector<std::pair<tercel_context*, tercel_value>> orphans;
};

// The value behind an Error.
struct Thrown {
  Thrown(std::shared_ptr<State> owner, tercel_context* at, tercel_value thrown)
      : state(std::move(owner)), context(tercel_context_retain(at)), value(tercel_retain(at, thrown)) {}
  Thrown(const Thrown&) = delete;
  Thrown& operator=(const Thrown&) = delete;
  ~Thrown() {
    const std::lock_guard lock(state->orphans_mutex);
    state->orphans.emplace_back(context, value);
  }

  std::shared_ptr<State> state;
  tercel_context* context;
  tercel_value value;
};

// A handle that is released at the end of its C++ scope. It costs less than a Value.
class Local {
 public:
  explicit Local(tercel_context* context, tercel_value handle = {}) : context_(context), handle_(handle) {}
  Local(Local&& other) noexcept : context_(other.context_), handle_(other.take()) {}
  ~Local() {
    if (handle_.opaque) tercel_release(context_, handle_);
  }

  tercel_value get() const { return handle_; }
  tercel_value* out() { return &handle_; }
  tercel_value take() { return std::exchange(handle_, {}); }

 private:
  tercel_context* context_;
  tercel_value handle_;
};

struct Access {
  static State& state_of(tercel_context* context) {
    return *static_cast<State*>(tercel_runtime_data(tercel_context_runtime(context)));
  }

  static Context context_of(tercel_context* raw) {
    Context context;
    context.state_ = state_of(raw).shared_from_this();
    context.context_ = tercel_context_retain(raw);
    return context;
  }

  static bool is_in_runtime_of(tercel_context* context, const Value& value) {
    return value.context_.state_.get() == &state_of(context);
  }

  // A handle means something else in another runtime.
  static tercel_value handle_for(tercel_context* context, const Value& value) {
    if (value.context_.state_ && !is_in_runtime_of(context, value)) {
      throw std::logic_error("tercel: the value belongs to another runtime");
    }
    return value.handle_;
  }

  static void report(Tracer& values, tercel_tracer* tracer) { values.report(tracer); }

  static Error error_of(const tercel_error& facts) {
    Error error(facts.name, std::string(facts.message.data, facts.message.size));
    for (const tercel_location& frame : std::span(facts.frames, facts.frame_count)) {
      error.details_->stack.push_back({frame.function, frame.file, frame.line, frame.column});
    }
    return error;
  }

  static Error error_of(tercel_context* context, tercel_value thrown) {
    Error error = error_of(*tercel_describe_error(context, thrown));
    State& state = state_of(context);
    state.release_orphans();
    error.details_->thrown = std::make_shared<Thrown>(state.shared_from_this(), context, thrown);
    return error;
  }

  // The value that the error came from, if that is in this runtime; otherwise a new one like it.
  static Local value_of(tercel_context* context, const Error& error) {
    const Thrown* thrown = error.details_->thrown.get();
    if (thrown && thrown->state.get() == &state_of(context)) {
      return Local(context, tercel_copy_handle(context, thrown->value));
    }
    const std::string& name = error.name();
    const tercel_error_type type = name == "TypeError"     ? TERCEL_TYPE_ERROR
                                   : name == "RangeError"  ? TERCEL_RANGE_ERROR
                                   : name == "SyntaxError" ? TERCEL_SYNTAX_ERROR
                                                           : TERCEL_PLAIN_ERROR;
    Local value(context, tercel_new_error(context, type, error.message().c_str()));
    Local text(context);
    if (type == TERCEL_PLAIN_ERROR && !name.empty() && name != "Error" &&
        tercel_new_string(context, name.data(), name.size(), text.out()) == TERCEL_OK) {
      tercel_define(context, value.get(), "name", text.get());
    }
    return value;
  }
};

[[noreturn]] inline void throw_failure(tercel_context* context, tercel_status status) {
  if (status != TERCEL_EXCEPTION) throw Stopped(status);
  throw Access::error_of(context, Local(context, tercel_take_exception(context)).get());
}

inline void check(tercel_context* context, tercel_status status) {
  if (status != TERCEL_OK) throw_failure(context, status);
}

// Calls a function of the C API whose first parameter is the context and whose last is a value's result.
template <class Function, class... Arguments>
Local produce(Function function, tercel_context* context, Arguments... arguments) {
  Local result(context);
  check(context, function(context, arguments..., result.out()));
  return result;
}

// The same for a function that makes text of a value.
template <class Function>
std::string produce_text(Function function, tercel_context* context, tercel_value value) {
  tercel_text text{};
  check(context, function(context, value, &text));
  return {text.data, text.size};
}

// For a handler: turns the exception that it has caught into a status.
inline tercel_status status_of_caught(tercel_context* context) noexcept {
  try {
    throw;
  } catch (const Stopped& stop) {
    return stop.reason();
  } catch (const Error& error) {
    return tercel_throw(context, Access::value_of(context, error).get());
  } catch (const std::exception& error) {
    return tercel_throw_error(context, TERCEL_PLAIN_ERROR, error.what());
  } catch (...) {
    return tercel_throw_error(context, TERCEL_PLAIN_ERROR, "The host threw an unknown exception");
  }
}

// Runs the host's code inside a callback, and turns what it throws into a status.
template <class Body>
[[gnu::always_inline]] inline tercel_status guard(tercel_context* context, const Body& body) noexcept {
  try {
    body();
    return TERCEL_OK;
  } catch (...) {
    return status_of_caught(context);
  }
}

template <class T>
void destroy(void* data) {
  delete static_cast<T*>(data);
}

}  // namespace detail
}  // namespace v0
}  // namespace tercel
