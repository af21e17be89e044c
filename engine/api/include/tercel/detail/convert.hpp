// Part of tercel.hpp: conversions between C++ types and values, functions among them.

#pragma once

#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <tuple>
#include <type_traits>
#include <unordered_map>

#include "tercel/detail/core.hpp"

namespace tercel {
inline namespace v0 {
namespace detail {

// Every integer up to this is a double.
constexpr int64_t kMaxSafeInteger = (int64_t{1} << 53) - 1;
// A script can give an array any length at no cost, which a vector would then have to pay for.
constexpr size_t kMaxVectorSize = size_t{1} << 24;

// A value that is not of the wanted type. On its way out it learns where the value stood.
class Mismatch : public Error {
 public:
  explicit Mismatch(const std::string& complaint, const std::string& path = "")
      : Error("TypeError", "The value" + path + " " + complaint), complaint_(complaint), path_(path) {}

  Mismatch inside(const std::string& step) const { return Mismatch(complaint_, step + path_); }
  Error about(const std::string& subject) const { return {"TypeError", subject + path_ + " " + complaint_}; }

 private:
  std::string complaint_;
  std::string path_;
};

[[noreturn]] inline void refuse(tercel_context* context, tercel_value value, const std::string& wanted) {
  const tercel_error& facts = *tercel_describe_error(context, value);
  throw Mismatch("must be " + wanted + ", not " + (*facts.name ? facts.name : facts.message.data));
}

inline void require(tercel_context* context, tercel_value value, tercel_kind kind, const char* wanted) {
  if (tercel_kind_of(context, value) != kind) refuse(context, value, wanted);
}

inline std::span<uint8_t> read_bytes(tercel_context* context, tercel_value value) {
  require(context, value, TERCEL_KIND_BYTES, "a buffer or a typed array");
  tercel_bytes bytes{};
  check(context, tercel_get_bytes(context, value, &bytes));
  return {bytes.data, bytes.size};
}

template <class T>
constexpr bool kIsByteSpan =
    std::is_same_v<T, std::span<uint8_t>> || std::is_same_v<T, std::span<const uint8_t>>;

template <class T>
T read_number(tercel_context* context, tercel_value value) {
  require(context, value, TERCEL_KIND_NUMBER, "a number");
  double number = 0;
  tercel_to_number(context, value, &number);
  if constexpr (std::is_integral_v<T>) {
    using Limits = std::numeric_limits<T>;
    constexpr bool kIsWide = Limits::digits > 53;
    constexpr int64_t kLeast = kIsWide && Limits::is_signed ? -kMaxSafeInteger : int64_t{Limits::min()};
    constexpr int64_t kMost = kIsWide ? kMaxSafeInteger : static_cast<int64_t>(Limits::max());
    if (!(number >= static_cast<double>(kLeast) && number <= static_cast<double>(kMost)) ||
        number != std::trunc(number)) {
      refuse(context, value, "an integer from " + std::to_string(kLeast) + " to " + std::to_string(kMost));
    }
  }
  return static_cast<T>(number);
}

template <class T>
tercel_value write_number(T number) {
  if constexpr (std::is_integral_v<T> && std::numeric_limits<T>::digits > 53) {
    if (std::cmp_greater(number, kMaxSafeInteger) || std::cmp_less(number, -kMaxSafeInteger)) {
      throw Error("RangeError", std::to_string(number) + " is too large to be an exact number");
    }
  }
  return tercel_number(static_cast<double>(number));
}

// Primitives go straight to and from handles; other types go through Convert.
template <class T>
T read(tercel_context* context, tercel_value value) {
  static_assert(!kIsByteSpan<T> && !std::is_same_v<T, std::string_view> && !std::is_pointer_v<T>,
                "a view could dangle: take it as a parameter, or use std::string or Value::bytes");
  if constexpr (std::is_void_v<T>) {
    return;
  } else if constexpr (std::is_same_v<T, bool>) {
    require(context, value, TERCEL_KIND_BOOLEAN, "a boolean");
    return tercel_to_boolean(context, value);
  } else if constexpr (std::is_arithmetic_v<T>) {
    return read_number<T>(context, value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    require(context, value, TERCEL_KIND_STRING, "a string");
    return produce_text(tercel_to_text, context, value);
  } else if constexpr (std::is_same_v<T, Value>) {
    return Value(Access::context_of(context), value);
  } else {
    return Convert<std::remove_cvref_t<T>>::from(read<Value>(context, value));
  }
}

template <class Result, class... Parameters>
struct Signature {};
template <class Result, class... Parameters>
Signature<Result, Parameters...> signature_of(Result (*)(Parameters...));
template <class Result, class Owner, class... Parameters>
Signature<Result, Parameters...> signature_of(Result (Owner::*)(Parameters...));
template <class Result, class Owner, class... Parameters>
Signature<Result, Parameters...> signature_of(Result (Owner::*)(Parameters...) const);
template <class Functor>
auto signature_of(const Functor&) -> decltype(detail::signature_of(&Functor::operator()));

// A function pointer, or an object with one operator() that is not a template.
template <class T>
concept Callable = requires(T item) { detail::signature_of(item); };

template <bool kHasReceiver, class Function>
Local write_function(tercel_context* context, const char* name, Function function);

// `name` is for a function.
template <class Item>
Local write(tercel_context* context, Item&& item, const char* name = "") {
  using T = std::decay_t<Item>;
  if constexpr (std::is_same_v<T, bool>) {
    return Local(context, tercel_boolean(item));
  } else if constexpr (std::is_arithmetic_v<T>) {
    return Local(context, write_number(item));
  } else if constexpr (std::is_same_v<T, std::nullptr_t>) {
    return Local(context, tercel_null());
  } else if constexpr (std::is_same_v<T, std::nullopt_t>) {
    return Local(context);
  } else if constexpr (std::is_same_v<T, Value>) {
    return Local(context, tercel_copy_handle(context, Access::handle_for(context, item)));
  } else if constexpr (std::is_convertible_v<T, std::string_view>) {
    const std::string_view text = item;
    return produce(tercel_new_string, context, text.data(), text.size());
  } else if constexpr (kIsByteSpan<T>) {
    return produce(tercel_new_bytes, context, item.data(), item.size());
  } else if constexpr (Callable<T>) {
    return write_function<false, T>(context, name, std::forward<Item>(item));
  } else {
    return write(context, Convert<T>::to(Access::context_of(context), std::forward<Item>(item)));
  }
}

// The handles of a call's arguments.
template <size_t kCount>
struct Arguments {
  template <class... Items>
  explicit Arguments([[maybe_unused]] tercel_context* context, Items&&... items)
      : locals{write(context, std::forward<Items>(items))...} {
    for (size_t i = 0; i != kCount; ++i) handles[i] = locals[i].get();
  }

  std::array<Local, kCount> locals;
  std::array<tercel_value, kCount> handles{};
};

// ---- Host functions

template <class T>
constexpr bool kIsContext = std::is_same_v<std::remove_cvref_t<T>, Context>;

// One parameter of a host function, and what it refers to.
template <class Declared>
class Parameter {
  using T = std::remove_cvref_t<Declared>;

  static decltype(auto) load(tercel_context* context, [[maybe_unused]] tercel_value value) {
    if constexpr (kIsContext<T>) {
      return Access::context_of(context);
    } else if constexpr (kIsByteSpan<T>) {
      read_bytes(context, value);
      return std::pair(context, value);
    } else if constexpr (std::is_same_v<T, std::string_view>) {
      return read<std::string>(context, value);
    } else if constexpr (std::is_class_v<T> && requires { Convert<T>::kIsHostClass; }) {
      return read<T&>(context, value);
    } else {
      return read<T>(context, value);
    }
  }
  using Held = decltype(load(nullptr, {}));

 public:
  // `position` counts arguments from 1, and is 0 for the receiver.
  static Held load(tercel_context* context, tercel_value value, const std::string& function,
                   size_t position) {
    try {
      return load(context, value);
    } catch (const Mismatch& mismatch) {
      const std::string subject = position ? "argument " + std::to_string(position) : "this";
      throw mismatch.about(function.empty() ? subject : function + ": " + subject);
    }
  }

  Parameter(tercel_context* context, const tercel_call_info& call, const std::string& function,
            size_t position)
      : held_(load(context, kIsContext<T> || position == 0 ? call.receiver : call.arguments[position - 1],
                   function, position)) {}

  decltype(auto) get() {
    if constexpr (kIsByteSpan<T>) {
      // Only now, since converting a later argument may run a script that detaches this one.
      return read_bytes(held_.first, held_.second);
    } else if constexpr (std::is_reference_v<Held> || std::is_lvalue_reference_v<Declared>) {
      return (held_);
    } else {
      return std::move(held_);
    }
  }

 private:
  Held held_;
};

// Whether a double holds each value of the type.
template <class T>
constexpr bool kIsNumber = std::is_same_v<T, double> || std::is_same_v<T, float> ||
                           std::is_same_v<T, int32_t> || std::is_same_v<T, uint32_t>;

template <bool kHasReceiver, class Function, class = decltype(signature_of(std::declval<Function>()))>
struct HostFunction;

template <bool kHasReceiver, class Function, class Result, class... Parameters>
struct HostFunction<kHasReceiver, Function, Signature<Result, Parameters...>> {
  static constexpr uint16_t kLength = (0 + ... + !kIsContext<Parameters>)-kHasReceiver;

  // Converts the arguments, from left to right, and passes them to `target`.
  template <class Target>
  decltype(auto) apply([[maybe_unused]] tercel_context* context,
                       [[maybe_unused]] const tercel_call_info& call, const Target& target) {
    [[maybe_unused]] auto next_position = [position = size_t{!kHasReceiver}]() mutable { return position++; };
    std::tuple<Parameter<Parameters>...> parameters{
        Parameter<Parameters>(context, call, name, kIsContext<Parameters> ? 0 : next_position())...};
    return std::apply([&](auto&... each) { return target(each.get()...); }, parameters);
  }

  static tercel_status run(tercel_context* context, const tercel_call_info* call, tercel_value* result) {
    auto& self = *static_cast<HostFunction*>(call->data);
    return guard(context, [&] {
      // The result is converted while the parameters, which it may refer to, are still there.
      self.apply(context, *call, [&](auto&&... arguments) {
        if constexpr (std::is_void_v<Result>) {
          self.function(std::forward<decltype(arguments)>(arguments)...);
        } else {
          *result = write(context, self.function(std::forward<decltype(arguments)>(arguments)...)).take();
        }
      });
    });
  }

  static constexpr bool kIsNumeric = !kHasReceiver && (kIsNumber<Result> && ... && kIsNumber<Parameters>);

  static tercel_status run_numeric(tercel_context* context, void* data, const double* arguments,
                                   double* result) {
    auto& self = *static_cast<HostFunction*>(data);
    return guard(context, [&] {
      [&]<size_t... I>(std::index_sequence<I...>) {
        // The braces convert from left to right.
        const std::tuple<Parameters...> numbers{
            self.template narrow<Parameters>(context, arguments[I], I + 1)...};
        *result = std::apply(self.function, numbers);
      }(std::index_sequence_for<Parameters...>());
    });
  }

  // A number that does not fit takes the usual way, which says what is wrong with it.
  template <class T>
  T narrow(tercel_context* context, double number, size_t position) const {
    if constexpr (std::is_integral_v<T>) {
      using Limits = std::numeric_limits<T>;
      if (!(number >= Limits::min() && number <= Limits::max() && static_cast<T>(number) == number))
        return Parameter<T>::load(context, tercel_number(number), name, position);
    }
    return static_cast<T>(number);
  }

  std::string name;
  Function function;
};

template <bool kHasReceiver, class Function>
Local write_function(tercel_context* context, const char* name, Function function) {
  using Host = HostFunction<kHasReceiver, Function>;
  auto* host = new Host{name, std::move(function)};
  if constexpr (Host::kIsNumeric) {
    return Local(context, tercel_new_numeric_function(context, name, Host::kLength, Host::run_numeric, host,
                                                      destroy<Host>));
  } else {
    return Local(context, tercel_new_function(context, name, Host::kLength, Host::run, host, destroy<Host>));
  }
}

// ---- Host objects

// Its address stands for the type.
template <class T>
inline char type_tag;

template <class T>
std::shared_ptr<T>& read_object(const Value& value) {
  tercel_context* context = value.context().raw();
  if (void* data = tercel_host_data(context, value.raw(), &type_tag<T>))
    return *static_cast<std::shared_ptr<T>*>(data);
  const auto& names = Access::state_of(context).class_names;
  const auto name = names.find(&type_tag<T>);
  refuse(context, value.raw(),
         name == names.end() ? "an object of the host's" : "an instance of " + name->second);
}

template <class T>
Local write_object(tercel_context* context, std::shared_ptr<T> object, tercel_value prototype = {}) {
  if (!Access::state_of(context).class_names.contains(&type_tag<T>)) {
    throw std::logic_error("tercel: the type has no Convert, and define_class has not been called for it");
  }
  auto* holder = new std::shared_ptr<T>(std::move(object));
  return Local(context, tercel_new_host_object(context, prototype, &type_tag<T>, holder,
                                               sizeof(T) + sizeof *holder, destroy<std::shared_ptr<T>>));
}

// Reads a part of a larger value. `step()` says which, should it be wrong.
template <class T, class Step>
T read_part(tercel_context* context, tercel_value whole, tercel_value key, const Step& step) {
  const Local part = produce(tercel_get_at, context, whole, key);
  try {
    return read<T>(context, part.get());
  } catch (const Mismatch& mismatch) {
    throw mismatch.inside(step());
  }
}

template <class Map>
struct ConvertMap {
  static Map from(const Value& value) {
    tercel_context* context = value.context().raw();
    require(context, value.raw(), TERCEL_KIND_OBJECT, "an object");
    Map map;
    for (std::string& key :
         read<std::vector<std::string>>(context, produce(tercel_keys, context, value.raw()).get())) {
      const auto step = [&] { return "." + key; };
      auto item = read_part<typename Map::mapped_type>(context, value.raw(), write(context, key).get(), step);
      map.emplace(std::move(key), std::move(item));
    }
    return map;
  }

  static Value to(const Context& context, const Map& map) {
    Value object = context.object();
    tercel_context* raw = context.raw();
    for (const auto& [key, item] : map) {
      check(raw,
            tercel_put_at(raw, object.raw(), write(raw, key).get(), write(raw, item, key.c_str()).get()));
    }
    return object;
  }
};

}  // namespace detail

// A class with no other conversion is a host object. Scripts get a copy, and the host a reference.
template <class T>
struct Convert {
  static constexpr bool kIsHostClass = true;

  static T& from(const Value& value) {
    static_assert(std::is_class_v<T>, "this type has no conversion: specialize tercel::Convert");
    return *detail::read_object<T>(value);
  }
  static Value to(const Context& context, T item) {
    static_assert(std::is_class_v<T>, "this type has no conversion: specialize tercel::Convert");
    return context.value(std::make_shared<T>(std::move(item)));
  }
};

// These have no Convert of their own, since detail::read knows them.
template <>
struct Convert<std::string> {};
template <>
struct Convert<Value> {};

// A host object that the host and scripts share. An empty pointer becomes null.
template <class T>
struct Convert<std::shared_ptr<T>> {
  static std::shared_ptr<T> from(const Value& value) { return detail::read_object<T>(value); }
  static Value to(const Context& context, const std::shared_ptr<T>& item) {
    return item ? Value(context, detail::write_object(context.raw(), item).get()) : context.value(nullptr);
  }
};

template <class T>
struct Convert<std::optional<T>> {
  static std::optional<T> from(const Value& value) {
    return value.is_undefined() || value.is_null() ? std::nullopt : std::optional<T>(value.as<T>());
  }
  static Value to(const Context& context, const std::optional<T>& item) {
    return item ? context.value(*item) : context.value(std::nullopt);
  }
};

template <class T>
struct Convert<std::vector<T>> {
  static std::vector<T> from(const Value& value) {
    tercel_context* context = value.context().raw();
    detail::require(context, value.raw(), TERCEL_KIND_ARRAY, "an array");
    const auto size = value.get<size_t>("length");
    if (size > detail::kMaxVectorSize) {
      throw detail::Mismatch("must have at most " + std::to_string(detail::kMaxVectorSize) + " items");
    }
    std::vector<T> items;
    for (size_t i = 0; i < size; ++i) {
      const auto step = [&] { return "[" + std::to_string(i) + "]"; };
      items.push_back(detail::read_part<T>(context, value.raw(), detail::write_number(i), step));
    }
    return items;
  }

  static Value to(const Context& context, const std::vector<T>& items) {
    tercel_context* raw = context.raw();
    const detail::Local array = detail::produce(tercel_new_array, raw, nullptr, size_t{0});
    for (size_t i = 0; i < items.size(); ++i) {
      const T& item = items[i];
      detail::check(raw,
                    tercel_put_at(raw, array.get(), detail::write_number(i), detail::write(raw, item).get()));
    }
    return {context, array.get()};
  }
};

template <class T>
struct Convert<std::map<std::string, T>> : detail::ConvertMap<std::map<std::string, T>> {};
template <class T>
struct Convert<std::unordered_map<std::string, T>> : detail::ConvertMap<std::unordered_map<std::string, T>> {
};

template <class Result, class... Parameters>
struct Convert<std::function<Result(Parameters...)>> {
  static std::function<Result(Parameters...)> from(const Value& value) {
    detail::require(value.context().raw(), value.raw(), TERCEL_KIND_FUNCTION, "a function");
    return [value](Parameters... arguments) {
      return value.call<Result>(std::forward<Parameters>(arguments)...);
    };
  }
};

template <>
struct Convert<Promise> {
  static Value to(const Context&, const Promise& promise) { return promise.value(); }
};

}  // namespace v0
}  // namespace tercel
