// Part of tercel.hpp: the members of its classes.

#pragma once

#include <cerrno>

#include "tercel/detail/convert.hpp"

namespace tercel {
inline namespace v0 {

inline Value Error::value() const {
  const detail::Thrown* thrown = details_->thrown.get();
  if (!thrown) return {};
  if (!thrown->state->runtime) throw std::logic_error("tercel: the runtime has been destroyed");
  return detail::read<Value>(thrown->context, thrown->value);
}

// ---- Runtime

inline Runtime::Runtime(Options options) : state_(std::make_shared<detail::State>()) {
  tercel_options raw{};
  tercel_options_init(&raw, sizeof raw);
  raw.memory_limit = options.memory_limit;
  if (options.stack_size) raw.stack_size = options.stack_size;
  raw.max_tier = options.max_tier;
  raw.eager = options.eager;
  raw.memoize = options.memoize;
  raw.allow_eval = options.allow_eval;
  raw.use_threads = options.use_threads;
  raw.trace = options.trace;
  if (!options.locale.empty()) raw.locale = options.locale.c_str();
  if (!options.time_zone.empty()) raw.time_zone = options.time_zone.c_str();
  raw.hook_data = state_.get();
  static constexpr auto kHooks = [](void* state) -> Options& {
    return static_cast<detail::State*>(state)->options;
  };
  if (options.on_import) {
    raw.on_import = [](void* state, tercel_context* context, const tercel_import* import) {
      return detail::guard(context, [&] { kHooks(state).on_import(Import(context, *import)); });
    };
  }
  if (options.on_unhandled_rejection) {
    raw.on_unhandled_rejection = [](void* state, tercel_context* context, tercel_value,
                                    tercel_value reason) noexcept {
      kHooks(state).on_unhandled_rejection(detail::Access::error_of(context, reason));
    };
  }
  if (options.on_log) {
    raw.on_log = [](void* state, tercel_log_level level, const char* text, size_t size) noexcept {
      kHooks(state).on_log(level, {text, size});
    };
  }
  if (options.on_trace) {
    raw.on_trace = [](void* state, const tercel_trace_event* event) noexcept {
      kHooks(state).on_trace(*event);
    };
  }
  state_->runtime = tercel_runtime_create(&raw);
  if (!state_->runtime && errno == EINVAL) {
    std::string names = raw.locale ? "locale \"" + options.locale + '"' : "";
    if (raw.time_zone) names += (raw.locale ? " or time zone \"" : "time zone \"") + options.time_zone + '"';
    throw std::invalid_argument("tercel: unknown " + names);
  }
  if (!state_->runtime) throw std::bad_alloc();
  state_->options = std::move(options);
}

inline Runtime::~Runtime() {
  if (!state_) return;
  tercel_runtime_destroy(std::exchange(state_->runtime, nullptr));
  // A hook may hold a Value, which holds the state.
  state_->options = {};
}

inline tercel_runtime* Runtime::raw() const {
  if (!state_) throw std::logic_error("tercel: the runtime has been moved from");
  return state_->runtime;
}

inline void Runtime::collect_garbage() const {
  tercel_runtime* runtime = raw();
  state_->release_orphans();
  tercel_collect_garbage(runtime);
}

inline TimeLimit::TimeLimit(const Runtime& runtime, std::chrono::duration<double, std::milli> time)
    : state_(runtime.state_) {
  // A time that has already run out must not read as "no limit".
  const double milliseconds = time.count() > 0 ? time.count() : std::numeric_limits<double>::min();
  if (!tercel_set_timeout(runtime.raw(), milliseconds)) {
    throw std::runtime_error("tercel: cannot start the thread that keeps time limits");
  }
}

inline TimeLimit::~TimeLimit() {
  if (state_->runtime) tercel_set_timeout(state_->runtime, 0);
}

// ---- Context

inline Context::Context(const Runtime& runtime) : state_(runtime.state_) {
  tercel_runtime* raw = runtime.raw();
  state_->release_orphans();
  context_ = tercel_context_create(raw);
}

inline Context::Context(const Context& other) noexcept : state_(other.state_), context_(other.context_) {
  if (is_alive()) tercel_context_retain(context_);
}

inline Context::~Context() {
  if (is_alive()) tercel_context_release(context_);
}

inline bool Context::is_alive() const { return state_ && state_->runtime; }

inline tercel_context* Context::raw() const {
  if (is_alive()) return context_;
  throw std::logic_error(state_ ? "tercel: the runtime has been destroyed" : "tercel: the object is empty");
}

template <class T>
T Context::eval(std::string_view source, const char* name) const {
  tercel_context* context = raw();
  state_->release_orphans();
  return detail::read<T>(context,
                         detail::produce(tercel_eval, context, source.data(), source.size(), name).get());
}

inline Value Context::eval_module(std::string_view source, const char* name) const {
  using detail::produce;
  const detail::Local module = produce(tercel_compile_module, raw(), detail::write(raw(), source).get(), name,
                                       TERCEL_MODULE_JAVASCRIPT);
  produce(tercel_await, raw(), produce(tercel_run_module, raw(), module.get()).get());
  return {*this, produce(tercel_module_exports, raw(), module.get()).get()};
}

inline Value Context::global() const { return {*this, detail::Local(raw(), tercel_global(raw())).get()}; }
inline Value Context::object() const { return {*this, detail::Local(raw(), tercel_new_object(raw())).get()}; }

template <class T>
T Context::get(const char* name) const {
  return global().get<T>(name);
}

template <class T>
void Context::set(const char* name, T&& item) const {
  global().set(name, std::forward<T>(item));
}

template <class T>
Value Context::value(T&& item) const {
  return {*this, detail::write(raw(), std::forward<T>(item)).get()};
}

inline Value Context::from_json(std::string_view text) const {
  return {*this, detail::produce(tercel_from_json, raw(), text.data(), text.size()).get()};
}

inline Value Context::wrap_bytes(std::span<uint8_t> bytes, std::shared_ptr<void> owner) const {
  using Owner = std::shared_ptr<void>;
  tercel_context* context = raw();
  const tercel_bytes memory{bytes.data(), bytes.size(), false};
  auto* held = new Owner(std::move(owner));
  return {*this, detail::produce(tercel_wrap_bytes, context, &memory, detail::destroy<Owner>, held).get()};
}

inline void Context::define_module(const char* name, const Value& exports) const {
  detail::produce(tercel_new_module, raw(), name, detail::Access::handle_for(raw(), exports));
}

inline void Context::install_library(uint32_t parts) const {
  detail::check(raw(), tercel_install_library(raw(), parts));
}

inline void Context::run_jobs() const { detail::check(raw(), tercel_run_jobs(raw())); }

// ---- Value

template <class T>
T Value::as() const {
  return detail::read<T>(context_.raw(), handle_);
}

inline std::string Value::to_string() const {
  return detail::produce_text(tercel_to_text, context_.raw(), handle_);
}
inline std::string Value::to_json() const {
  return detail::produce_text(tercel_to_json, context_.raw(), handle_);
}
inline std::span<uint8_t> Value::bytes() const { return detail::read_bytes(context_.raw(), handle_); }
inline void Value::detach_bytes() const {
  detail::check(context_.raw(), tercel_detach_bytes(context_.raw(), handle_));
}

template <class T, class Key>
T Value::get(const Key& key) const {
  tercel_context* context = context_.raw();
  const detail::Local name = detail::write(context, key);
  return detail::read_part<T>(context, handle_, name.get(), [&] {
    const std::string text = detail::produce_text(tercel_to_text, context, name.get());
    return std::is_arithmetic_v<Key> ? "[" + text + "]" : "." + text;
  });
}

template <class Key, class T>
void Value::set(const Key& key, T&& item) const {
  tercel_context* context = context_.raw();
  std::string name;
  if constexpr (detail::Callable<std::decay_t<T>> && std::is_convertible_v<const Key&, std::string_view>)
    name = key;
  const detail::Local value = detail::write(context, std::forward<T>(item), name.c_str());
  detail::check(context, tercel_set_at(context, handle_, detail::write(context, key).get(), value.get()));
}

template <class T, class... Arguments>
T Value::call(Arguments&&... arguments) const {
  tercel_context* context = context_.raw();
  const detail::Arguments<sizeof...(Arguments)> list(context, std::forward<Arguments>(arguments)...);
  return detail::read<T>(context, detail::produce(tercel_call, context, handle_, tercel_value{},
                                                  list.handles.data(), list.handles.size())
                                      .get());
}

template <class T, class... Arguments>
T Value::call_method(const char* name, Arguments&&... arguments) const {
  tercel_context* context = context_.raw();
  const detail::Local method = detail::produce(tercel_get, context, handle_, name);
  if (tercel_kind_of(context, method.get()) != TERCEL_KIND_FUNCTION) {
    throw Error("TypeError", std::string("The value has no method ") + name);
  }
  const detail::Arguments<sizeof...(Arguments)> list(context, std::forward<Arguments>(arguments)...);
  return detail::read<T>(context, detail::produce(tercel_call, context, method.get(), handle_,
                                                  list.handles.data(), list.handles.size())
                                      .get());
}

template <class... Arguments>
Value Value::construct(Arguments&&... arguments) const {
  tercel_context* context = context_.raw();
  const detail::Arguments<sizeof...(Arguments)> list(context, std::forward<Arguments>(arguments)...);
  return {
      context_,
      detail::produce(tercel_construct, context, handle_, list.handles.data(), list.handles.size()).get()};
}

template <class T>
T Value::await() const {
  return detail::read<T>(context_.raw(), detail::produce(tercel_await, context_.raw(), handle_).get());
}

// ---- Promise and Import

inline Promise::Promise(const Context& context)
    : promise_(context, detail::Local(context.raw(), tercel_new_promise(context.raw())).get()) {}

template <class T>
void Promise::resolve(T&& item) const {
  tercel_context* context = promise_.context().raw();
  detail::check(context, tercel_resolve_promise(context, promise_.raw(),
                                                detail::write(context, std::forward<T>(item)).get()));
}

inline void Promise::reject(const Error& error) const {
  tercel_context* context = promise_.context().raw();
  detail::check(context, tercel_reject_promise(context, promise_.raw(),
                                               detail::Access::value_of(context, error).get()));
}

inline Import::Import(tercel_context* context, const tercel_import& import)
    : request_(detail::read<Value>(context, import.request)),
      specifier_(import.specifier.data, import.specifier.size),
      referrer_(import.referrer),
      type_(import.type) {}

inline bool Import::try_resolve(const std::string& name) const {
  tercel_context* context = request_.context().raw();
  detail::Local module(context);
  if (!tercel_find_module(context, name.c_str(), type_, module.out())) return false;
  detail::check(context, tercel_resolve_import(context, request_.raw(), module.get()));
  return true;
}

inline void Import::resolve(const std::string& name, std::string_view source) const {
  if (try_resolve(name)) return;
  tercel_context* context = request_.context().raw();
  try {
    detail::produce(tercel_compile_module, context, detail::write(context, source).get(), name.c_str(),
                    type_);
  } catch (const Error& error) {
    return reject(error);
  }
  try_resolve(name);
}

inline void Import::reject(const Error& error) const {
  tercel_context* context = request_.context().raw();
  detail::check(
      context, tercel_reject_import(context, request_.raw(), detail::Access::value_of(context, error).get()));
}

// ---- Classes

namespace detail {

template <class T>
struct ClassOf {
  using Type = T;

  static tercel_value create_constructor(tercel_context* context, const char* name) {
    const auto refuse_call = [](tercel_context* at, const tercel_call_info*, tercel_value*) {
      return tercel_throw_error(at, TERCEL_TYPE_ERROR, "Illegal constructor");
    };
    return tercel_new_constructor(context, name, 0, &type_tag<T>, refuse_call, nullptr, nullptr);
  }
};

template <class T, class... Parameters>
struct ClassOf<T(Parameters...)> {
  using Type = T;
  using Host = HostFunction<false, std::shared_ptr<T> (*)(Parameters...)>;

  static std::shared_ptr<T> make(Parameters... arguments) {
    return std::shared_ptr<T>(new T(std::forward<Parameters>(arguments)...));
  }

  static tercel_status construct(tercel_context* context, const tercel_call_info* call,
                                 tercel_value* result) {
    auto& host = *static_cast<Host*>(call->data);
    return guard(context, [&] {
      *result = write_object(context, host.apply(context, *call, host.function), call->receiver).take();
    });
  }

  static tercel_value create_constructor(tercel_context* context, const char* name) {
    return tercel_new_constructor(context, name, Host::kLength, &type_tag<T>, construct, new Host{name, make},
                                  destroy<Host>);
  }
};

// A member function as a callable that takes the object first.
template <class T, class Member, class Result, class... Parameters>
auto bind_member(Member member, Signature<Result, Parameters...>) {
  return [member](T& object, Parameters... arguments) -> Result {
    return (object.*member)(std::forward<Parameters>(arguments)...);
  };
}

template <class T, class Function>
Local write_method(tercel_context* context, const char* name, Function function) {
  if constexpr (std::is_member_function_pointer_v<Function>) {
    return write_function<true>(context, name, bind_member<T>(function, decltype(signature_of(function)){}));
  } else {
    return write_function<true>(context, name, std::move(function));
  }
}

}  // namespace detail

template <class Signature>
Class<typename detail::ClassOf<Signature>::Type> Context::define_class(const char* name) const {
  using Of = detail::ClassOf<Signature>;
  const detail::Local constructor(raw(), Of::create_constructor(raw(), name));
  state_->class_names[&detail::type_tag<typename Of::Type>] = name;
  detail::check(raw(), tercel_define(raw(), global().raw(), name, constructor.get()));
  return Class<typename Of::Type>(Value(*this, constructor.get()));
}

template <class T>
template <class Function>
Class<T>& Class<T>::method(const char* name, Function function) {
  tercel_context* context = prototype_.context().raw();
  const detail::Local value = detail::write_method<T>(context, name, std::move(function));
  detail::check(context, tercel_define(context, prototype_.raw(), name, value.get()));
  return *this;
}

template <class T>
template <class Getter>
Class<T>& Class<T>::property(const char* name, Getter getter) {
  if constexpr (std::is_member_object_pointer_v<Getter>) {
    using Field = std::remove_reference_t<decltype(std::declval<T&>().*getter)>;
    const auto get = [getter](T& object) -> const Field& { return object.*getter; };
    if constexpr (std::is_const_v<Field>) {
      return property(name, get, nullptr);
    } else {
      return property(name, get, [getter](T& object, Field field) { object.*getter = std::move(field); });
    }
  } else {
    return property(name, std::move(getter), nullptr);
  }
}

template <class T>
template <class Getter, class Setter>
Class<T>& Class<T>::property(const char* name, Getter getter, [[maybe_unused]] Setter setter) {
  tercel_context* context = prototype_.context().raw();
  const detail::Local get = detail::write_method<T>(context, name, std::move(getter));
  detail::Local set(context);
  if constexpr (!std::is_null_pointer_v<Setter>)
    *set.out() = detail::write_method<T>(context, name, std::move(setter)).take();
  detail::check(context, tercel_define_accessor(context, prototype_.raw(), name, get.get(), set.get()));
  return *this;
}

}  // namespace v0
}  // namespace tercel
