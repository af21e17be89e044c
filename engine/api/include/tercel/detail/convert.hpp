// Part of tercel.hpp: conversions of primitives, and the way to all other conversions.

#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>
#include <type_traits>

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

inline std::string describe(tercel_context* context, tercel_value value) {
  const tercel_error& facts = *tercel_describe_error(context, value);
  return *facts.name ? facts.name : facts.message.data;
}

[[noreturn]] inline void refuse(tercel_context* context, tercel_value value, const std::string& wanted) {
  throw Mismatch("must be " + wanted + ", not " + describe(context, value));
}

inline void require(tercel_context* context, tercel_value value, tercel_kind kind, const char* wanted) {
  if (tercel_kind_of(context, value) != kind) refuse(context, value, wanted);
}

// Counts the copies that one conversion makes against the memory limit, since a script can name one long
// string, or one array, many times.
class CopyBudget {
 public:
  CopyBudget() { ++spent().depth; }
  CopyBudget(const CopyBudget&) = delete;
  CopyBudget& operator=(const CopyBudget&) = delete;
  ~CopyBudget() {
    if (--spent().depth == 0) spent().bytes = 0;
  }

  static void charge(tercel_context* context, size_t bytes) {
    if (spent().depth == 0) return;
    const size_t before = std::exchange(spent().bytes, spent().bytes + bytes);
    if (before / kStep != spent().bytes / kStep)
      check(context, tercel_require_memory(context, spent().bytes));
  }

 private:
  static constexpr size_t kStep = size_t{64} << 10;
  struct Spent {
    size_t bytes;
    int depth;
  };

  static Spent& spent() {
    static thread_local Spent spent{};
    return spent;
  }
};

// ---- Numbers

template <class T>
constexpr bool kIsWide = std::is_integral_v<T> && std::numeric_limits<T>::digits > 53;

// The integers that a number converts to.
template <class T>
constexpr int64_t kLeast =
    kIsWide<T> && std::is_signed_v<T> ? -kMaxSafeInteger : int64_t{std::numeric_limits<T>::min()};
template <class T>
constexpr int64_t kMost = kIsWide<T> ? kMaxSafeInteger : static_cast<int64_t>(std::numeric_limits<T>::max());

template <class T>
bool fits([[maybe_unused]] double number) {
  if constexpr (std::is_integral_v<T>) {
    return number >= static_cast<double>(kLeast<T>) && number <= static_cast<double>(kMost<T>) &&
           static_cast<double>(static_cast<int64_t>(number)) == number;
  } else {
    return true;
  }
}

template <class T>
T read_bigint(tercel_context* context, tercel_value value) {
  bool is_negative = false;
  uint64_t magnitude = 0;
  size_t count = 1;
  check(context, tercel_get_bigint_words(context, value, &is_negative, &magnitude, &count));
  using Limits = std::numeric_limits<T>;
  if (count > 1 ||
      magnitude > (is_negative ? 0 - static_cast<uint64_t>(Limits::min()) : uint64_t{Limits::max()}))
    refuse(context, value,
           "an integer from " + std::to_string(Limits::min()) + " to " + std::to_string(Limits::max()));
  return static_cast<T>(is_negative ? 0 - magnitude : magnitude);
}

template <class T>
T read_number(tercel_context* context, tercel_value value) {
  const tercel_kind kind = tercel_kind_of(context, value);
  if constexpr (kIsWide<T>) {
    if (kind == TERCEL_KIND_BIGINT) return read_bigint<T>(context, value);
  }
  if (kind != TERCEL_KIND_NUMBER) refuse(context, value, "a number");
  double number = 0;
  tercel_to_number(context, value, &number);
  if constexpr (std::is_integral_v<T>) {
    if (!fits<T>(number))
      refuse(context, value,
             "an integer from " + std::to_string(kLeast<T>) + " to " + std::to_string(kMost<T>));
  }
  return static_cast<T>(number);
}

// An integer that no number is exactly becomes a BigInt.
template <class T>
Local write_number(tercel_context* context, T number) {
  if constexpr (kIsWide<T>) {
    if (std::cmp_greater(number, kMost<T>) || std::cmp_less(number, kLeast<T>)) {
      const bool is_negative = std::cmp_less(number, 0);
      const uint64_t magnitude =
          is_negative ? 0 - static_cast<uint64_t>(number) : static_cast<uint64_t>(number);
      return produce(tercel_new_bigint_words, context, is_negative, &magnitude, size_t{1});
    }
  }
  return Local(context, tercel_number(static_cast<double>(number)));
}

// ---- Spans

template <class T>
constexpr bool kIsSpan = false;
template <class T>
  requires(std::is_arithmetic_v<T> && !std::is_same_v<const T, const bool> && sizeof(T) <= sizeof(double))
constexpr bool kIsSpan<std::span<T>> = true;

struct TypedArrayKind {
  tercel_object_kind kind;
  const char* description;
};

template <class T>
constexpr TypedArrayKind typed_array_of() {
  using Kind = TypedArrayKind;
  constexpr bool kIsSigned = std::is_signed_v<T>;
  if (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? Kind{TERCEL_OBJECT_FLOAT32_ARRAY, "a Float32Array"}
                          : Kind{TERCEL_OBJECT_FLOAT64_ARRAY, "a Float64Array"};
  }
  switch (sizeof(T)) {
    case 1:
      return kIsSigned ? Kind{TERCEL_OBJECT_INT8_ARRAY, "an Int8Array"}
                       : Kind{TERCEL_OBJECT_UINT8_ARRAY, "a Uint8Array"};
    case 2:
      return kIsSigned ? Kind{TERCEL_OBJECT_INT16_ARRAY, "an Int16Array"}
                       : Kind{TERCEL_OBJECT_UINT16_ARRAY, "a Uint16Array"};
    case 4:
      return kIsSigned ? Kind{TERCEL_OBJECT_INT32_ARRAY, "an Int32Array"}
                       : Kind{TERCEL_OBJECT_UINT32_ARRAY, "a Uint32Array"};
    default:
      return kIsSigned ? Kind{TERCEL_OBJECT_BIGINT64_ARRAY, "a BigInt64Array"}
                       : Kind{TERCEL_OBJECT_BIGUINT64_ARRAY, "a BigUint64Array"};
  }
}

// Bytes may be those of any buffer or view.
template <class T>
bool is_span_of(tercel_context* context, tercel_value value) {
  return std::is_same_v<const T, const uint8_t>
             ? tercel_kind_of(context, value) == TERCEL_KIND_BYTES
             : tercel_object_kind_of(context, value) == typed_array_of<T>().kind;
}

template <class T>
std::span<T> read_span(tercel_context* context, tercel_value value) {
  if (!is_span_of<T>(context, value))
    refuse(context, value,
           std::is_same_v<const T, const uint8_t> ? "a buffer or a typed array"
                                                  : typed_array_of<T>().description);
  tercel_bytes bytes{};
  check(context, tercel_get_bytes(context, value, &bytes));
  return {reinterpret_cast<T*>(bytes.data), bytes.size / sizeof(T)};
}

template <class T>
Local write_span(tercel_context* context, std::span<T> items) {
  const tercel_value length = tercel_number(static_cast<double>(items.size()));
  Local array = produce(tercel_new_builtin, context, typed_array_of<T>().kind, &length, size_t{1});
  if (!items.empty())
    std::memcpy(read_span<std::remove_const_t<T>>(context, array.get()).data(), items.data(),
                items.size_bytes());
  return array;
}

// ---- All types

template <class T>
concept HostClass = std::is_class_v<T> && requires { Convert<std::remove_const_t<T>>::kIsHostClass; };

// objects.hpp has these. A const T may be read-only.
template <class T>
T* find_object(tercel_context* context, tercel_value value);
template <class T>
T& read_object(tercel_context* context, tercel_value value);
template <class T, class... Arguments>
Local write_new_object(tercel_context* context, tercel_value prototype, Arguments&&... arguments);

// Primitives and host objects go straight to and from handles; other types go through Convert.
template <class T>
T read(tercel_context* context, tercel_value value) {
  static_assert(!kIsSpan<T> && !std::is_same_v<T, std::string_view> && !std::is_same_v<T, const char*>,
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
    std::string text = produce_text(tercel_to_text, context, value);
    CopyBudget::charge(context, text.size());
    return text;
  } else if constexpr (std::is_same_v<T, Value>) {
    return Value(Access::context_of(context), value);
  } else if constexpr (HostClass<std::remove_reference_t<T>>) {
    return read_object<std::conditional_t<std::is_reference_v<T>, std::remove_reference_t<T>, const T>>(
        context, value);
  } else {
    const CopyBudget budget;
    CopyBudget::charge(context, sizeof(T));  // NOLINT(bugprone-sizeof-expression): T may be a pointer.
    return Convert<std::remove_cvref_t<T>>::from(read<Value>(context, value));
  }
}

// Whether `read` would take the value. For a compound type it tries.
template <class T>
bool accepts(tercel_context* context, tercel_value value) {
  const tercel_kind kind = tercel_kind_of(context, value);
  if constexpr (std::is_same_v<T, bool>) {
    return kind == TERCEL_KIND_BOOLEAN;
  } else if constexpr (std::is_arithmetic_v<T>) {
    double number = 0;
    if (kind != TERCEL_KIND_NUMBER) return kIsWide<T> && kind == TERCEL_KIND_BIGINT;
    return tercel_to_number(context, value, &number) == TERCEL_OK && fits<T>(number);
  } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, std::string_view>) {
    return kind == TERCEL_KIND_STRING;
  } else if constexpr (kIsSpan<T>) {
    return is_span_of<typename T::element_type>(context, value);
  } else if constexpr (HostClass<T>) {
    return find_object<const T>(context, value) != nullptr;
  } else {
    try {
      read<T>(context, value);
      return true;
    } catch (const Mismatch&) {
      return false;
    }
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

template <class T>
constexpr bool kIsOverloads = false;
template <class... Functions>
constexpr bool kIsOverloads<Overloads<Functions...>> = true;

// A function pointer, an object with one operator() that is not a template, or an `overload` of such.
template <class T>
concept Callable = kIsOverloads<T> || requires(T item) { detail::signature_of(item); };

// What a host function is to its receiver.
enum class Role : uint8_t { kFunction, kMethod, kGetter };

// A data member that a getter or setter does no more than read or write.
struct Field {
  tercel_field_kind kind = TERCEL_FIELD_NONE;
  uint32_t offset = 0;
};

template <Role kRole, class Function>
Local write_function(tercel_context* context, const char* name, Function function, Field field = {});

// `name` is for a function.
template <class Item>
Local write(tercel_context* context, Item&& item, [[maybe_unused]] const char* name = "") {
  using T = std::decay_t<Item>;
  if constexpr (std::is_same_v<T, Local>) {
    return std::forward<Item>(item);
  } else if constexpr (std::is_same_v<T, bool>) {
    return Local(context, tercel_boolean(item));
  } else if constexpr (std::is_arithmetic_v<T>) {
    return write_number(context, item);
  } else if constexpr (std::is_same_v<T, std::nullptr_t>) {
    return Local(context, tercel_null());
  } else if constexpr (std::is_same_v<T, std::nullopt_t>) {
    return Local(context);
  } else if constexpr (std::is_same_v<T, Value>) {
    return Local(context, tercel_copy_handle(context, Access::handle_for(context, item)));
  } else if constexpr (std::is_convertible_v<T, std::string_view>) {
    const std::string_view text = item;
    return produce(tercel_new_string, context, text.data(), text.size());
  } else if constexpr (kIsSpan<T>) {
    return write_span(context, item);
  } else if constexpr (Callable<T>) {
    if constexpr (requires { Convert<T>::script_function_of(item); }) {
      if (!item) return write(context, nullptr);
      const Value* original = Convert<T>::script_function_of(item);
      if (original && Access::is_in_runtime_of(context, *original)) return write(context, *original);
    }
    return write_function<Role::kFunction, T>(context, name, std::forward<Item>(item));
  } else if constexpr (HostClass<T>) {
    return write_new_object<T>(context, {}, std::forward<Item>(item));
  } else {
    return write(context, Convert<T>::to(Access::context_of(context), std::forward<Item>(item)));
  }
}

// The handles of a call's arguments.
template <size_t kCount>
struct Arguments {
  template <class... Items>
  explicit Arguments([[maybe_unused]] tercel_context* context, Items&&... items)
      : locals{hold(context, std::forward<Items>(items))...} {}

  // A Value lends its own handle, which is read before any script runs.
  template <class Item>
  Local hold(tercel_context* context, Item&& item) {
    tercel_value& handle = handles[count++];
    if constexpr (std::is_same_v<std::decay_t<Item>, Value>) {
      handle = Access::handle_for(context, item);
      return Local(context);
    } else {
      Local local = write(context, std::forward<Item>(item));
      handle = local.get();
      return local;
    }
  }

  size_t count = 0;
  std::array<tercel_value, kCount> handles{};
  std::array<Local, kCount> locals;
};

// Reads a part of a larger value, which `get()` gives. `step()` says which, should it be wrong.
template <class T, class Get, class Step>
T read_part(tercel_context* context, const Get& get, const Step& step) {
  const Local part = get();
  try {
    return read<T>(context, part.get());
  } catch (const Mismatch& mismatch) {
    throw mismatch.inside(step());
  }
}

template <class Result, class... Parameters>
struct ScriptFunction {
  Result operator()(Parameters... arguments) const {
    return value.call<Result>(std::forward<Parameters>(arguments)...);
  }

  Value value;
};

template <class T>
struct NoConversion {
  static constexpr bool kHasConversion = !std::is_same_v<T, T>;
  static T from(const Value&) {
    static_assert(kHasConversion, "this type has no conversion: specialize tercel::Convert");
  }
  static Value to(const Context&, const T&) {
    static_assert(kHasConversion, "this type has no conversion: specialize tercel::Convert");
    return {};
  }
};

template <class T>
constexpr bool is_standard() {
  return std::string_view(__PRETTY_FUNCTION__).find("T = std::") != std::string_view::npos;
}

// The conversions that a specialization of Convert, even a partial one, may replace.
template <class T>
struct Usual : std::conditional_t<std::is_class_v<T> && !is_standard<T>(), AsHostClass<T>, NoConversion<T>> {
};

template <class T>
  requires std::is_enum_v<T>
struct Usual<T> {
  // The promoted type, so that a `char` or a `bool` is a number too.
  using Number = decltype(+std::underlying_type_t<T>());

  static T from(const Value& value) {
    tercel_context* context = value.context().raw();
    const auto number = value.as<Number>();
    const auto& enums = Access::state_of(context).enums;
    const auto facts = enums.find(&type_tag<T>);
    const bool is_listed =
        facts == enums.end() ||
        std::ranges::find(facts->second.values, static_cast<int64_t>(number)) != facts->second.values.end();
    if (!is_listed || static_cast<std::underlying_type_t<T>>(number) != number)
      refuse(context, value.raw(), "a value of " + (facts == enums.end() ? "the enum" : facts->second.name));
    return static_cast<T>(number);
  }
  static Value to(const Context& context, T item) { return context.value(static_cast<Number>(item)); }
};

}  // namespace detail

template <class T>
struct Convert : detail::Usual<T> {};

// These have no Convert of their own, since detail::read knows them.
template <>
struct Convert<std::string> {};
template <>
struct Convert<Value> {};
template <>
struct Convert<Context> {};

template <>
struct Convert<Promise> {
  static Value to(const Context&, const Promise& promise) { return promise.value(); }
};

template <class Result, class... Parameters>
struct Convert<std::function<Result(Parameters...)>> {
  static std::function<Result(Parameters...)> from(const Value& value) {
    detail::require(value.context().raw(), value.raw(), TERCEL_KIND_FUNCTION, "a function");
    return detail::ScriptFunction<Result, Parameters...>{value};
  }
  // Null unless it came from `from`.
  static const Value* script_function_of(const std::function<Result(Parameters...)>& function) {
    const auto* target = function.template target<detail::ScriptFunction<Result, Parameters...>>();
    return target ? &target->value : nullptr;
  }
};

}  // namespace v0
}  // namespace tercel
