// Part of tercel.hpp: host functions.

#pragma once

#include "tercel/detail/containers.hpp"

namespace tercel {
inline namespace v0 {
namespace detail {

template <class T>
constexpr bool kIsContext = std::is_same_v<std::remove_cvref_t<T>, Context>;

// One parameter of a host function, and what it refers to.
template <class Declared, Role kRole>
class Parameter {
 public:
  using T = std::remove_cvref_t<Declared>;
  // Whether the function may change a host object that it is given. A getter is taken not to.
  static constexpr bool kIsWritten = std::is_same_v<Declared, T&> && kRole != Role::kGetter;

 private:
  static decltype(auto) load(tercel_context* context, [[maybe_unused]] tercel_value value) {
    if constexpr (kIsContext<T>) {
      return Access::context_of(context);
    } else if constexpr (std::is_same_v<T, Receiver>) {
      return Receiver{context, value};
    } else if constexpr (kIsSpan<T>) {
      read_span<typename T::element_type>(context, value);
      return Receiver{context, value};
    } else if constexpr (std::is_same_v<T, std::string_view>) {
      return read<std::string>(context, value);
    } else if constexpr (HostClass<T>) {
      return const_cast<T&>(read_object<std::conditional_t<kIsWritten, T, const T>>(context, value));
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
      : held_(load(context, position == 0 ? call.receiver : call.arguments[position - 1], function,
                   position)) {}

  static bool fits([[maybe_unused]] tercel_context* context, const tercel_call_info& call, size_t position) {
    if constexpr (kIsContext<T> || std::is_same_v<T, Receiver>) {
      return true;
    } else {
      return position == 0 || accepts<T>(context, call.arguments[position - 1]);
    }
  }

  decltype(auto) get() {
    if constexpr (kIsSpan<T>) {
      // Only now, since converting a later argument may run a script that detaches this one.
      return read_span<typename T::element_type>(held_.context, held_.value);
    } else if constexpr (std::is_reference_v<Held> || std::is_lvalue_reference_v<Declared>) {
      return (held_);
    } else {
      return std::move(held_);
    }
  }

 private:
  Held held_;
};

// A reference or a pointer stands for the object itself, and keeps the receiver alive.
template <Role kRole, class Result>
Local write_result(tercel_context* context, [[maybe_unused]] const tercel_call_info& call, Result&& result) {
  using T = std::remove_cvref_t<Result>;
  [[maybe_unused]] const tercel_value parent = kRole == Role::kFunction ? tercel_value{} : call.receiver;
  if constexpr (std::is_same_v<Result, T&> && !Callable<T> && (HostClass<T> || List<T> || Map<T>)) {
    // A member function may give `*this` as a base that define_class was not told of.
    if constexpr (HostClass<T> && kRole == Role::kMethod) {
      if (find_object<T>(context, parent) == &result)
        return Local(context, tercel_copy_handle(context, parent));
    }
    return write_reference(context, result, parent);
  } else if constexpr (std::is_pointer_v<T> && HostClass<std::remove_pointer_t<T>>) {
    return write_existing(context, result, {.parent = parent});
  } else if constexpr (kRole == Role::kGetter) {
    return write_copy(context, std::forward<Result>(result));
  } else {
    return write(context, std::forward<Result>(result));
  }
}

// Whether a double holds each value of the type.
template <class T>
constexpr bool kIsNumber =
    std::is_arithmetic_v<T> && !std::is_same_v<T, bool> && std::numeric_limits<T>::digits <= 53;

template <class Declared, class T = std::remove_cvref_t<Declared>>
constexpr bool kIsOperand =
    HostClass<T> ? !std::is_rvalue_reference_v<Declared> : kIsNumber<T> && !std::is_same_v<Declared, T&>;

template <class T>
concept InlineClass =
    HostClass<T> && !Callable<T> && !std::is_convertible_v<T, std::string_view> && kFitsInline<T>;

template <Role kRole, class Function, class = decltype(signature_of(std::declval<Function>()))>
struct HostFunction;

template <Role kRole, class Function, class Result, class... Parameters>
struct HostFunction<kRole, Function, Signature<Result, Parameters...>> {
  static constexpr bool kHasReceiver = kRole != Role::kFunction;
  static constexpr uint16_t kLength = (0 + ... + !kIsContext<Parameters>)-kHasReceiver;

  // Gives each parameter its position, from left to right.
  struct Positions {
    size_t next(bool is_context) { return is_context ? 0 : position++; }
    size_t position = !kHasReceiver;
  };

  static bool fits([[maybe_unused]] tercel_context* context, const tercel_call_info& call) {
    [[maybe_unused]] Positions positions;
    return ((call.count <= kLength) && ... &&
            Parameter<Parameters, kRole>::fits(context, call, positions.next(kIsContext<Parameters>)));
  }

  void invoke(tercel_context* context, [[maybe_unused]] const tercel_call_info& call,
              [[maybe_unused]] tercel_value* result) {
    [[maybe_unused]] Positions positions;
    std::tuple<Parameter<Parameters, kRole>...> parameters{
        Parameter<Parameters, kRole>(context, call, name, positions.next(kIsContext<Parameters>))...};
    // The result is converted while the parameters, which it may refer to, are still there.
    std::apply(
        [&](auto&... each) {
          if constexpr (std::is_void_v<Result>) {
            function(each.get()...);
          } else {
            *result = write_result<kRole, Result>(context, call, function(each.get()...)).take();
          }
        },
        parameters);
  }

  // ---- The direct call

  using Given = std::remove_cvref_t<Result>;
  static constexpr bool kGivesObject = InlineClass<Result> && kRole != Role::kGetter;
  static constexpr bool kIsDirect =
      ((std::is_void_v<Result> || std::is_same_v<Given, bool> || kIsNumber<Given> || kGivesObject) && ... &&
       kIsOperand<Parameters>);

  // A number that does not fit takes the usual way, which says what is wrong with it.
  template <class Declared, class T = std::remove_cvref_t<Declared>>
  decltype(auto) operand([[maybe_unused]] tercel_context* context, tercel_operand given,
                         [[maybe_unused]] size_t position) const {
    if constexpr (HostClass<T>) {
      return *static_cast<T*>(given.data);
    } else {
      if (detail::fits<T>(given.number)) return static_cast<T>(given.number);
      return Parameter<T, kRole>::load(context, tercel_number(given.number), name, position);
    }
  }

  static tercel_status run_directly(tercel_context* context, void* data, const tercel_operand* arguments,
                                    [[maybe_unused]] tercel_operand* result) {
    auto& self = *static_cast<HostFunction*>(data);
    return guard(context, [&] {
      [&]<size_t... I>(std::index_sequence<I...>) {
        // The braces convert from left to right.
        const std::tuple<decltype(self.template operand<Parameters>(context, {}, 0))...> operands{
            self.template operand<Parameters>(context, arguments[I], I + !kHasReceiver)...};
        if constexpr (std::is_void_v<Result>) {
          std::apply(self.function, operands);
        } else if constexpr (kGivesObject) {
          ::new (result->data) Given(std::apply(self.function, operands));
        } else {
          result->number = std::apply(self.function, operands);
        }
      }(std::index_sequence_for<Parameters...>());
    });
  }

  static tercel_direct_call direct_call(Field field) {
    static constexpr tercel_parameter kParameters[] = {
        {HostClass<std::remove_cvref_t<Parameters>> ? &type_tag<std::remove_cvref_t<Parameters>> : nullptr,
         Parameter<Parameters, kRole>::kIsWritten}...,
        {}};
    tercel_direct_call call{
        run_directly, kParameters, sizeof...(Parameters), kHasReceiver, TERCEL_RESULT_UNDEFINED, nullptr, 0,
        field.kind,   field.offset};
    if constexpr (kGivesObject) {
      call.result = TERCEL_RESULT_OBJECT;
      call.result_type = &type_tag<Given>;
      call.result_size = sizeof(Given);
    } else if constexpr (!std::is_void_v<Result>) {
      call.result = std::is_same_v<Given, bool> ? TERCEL_RESULT_BOOLEAN : TERCEL_RESULT_NUMBER;
    }
    return call;
  }

  std::string name;
  Function function;
};

template <class... Functions>
struct Overloads {
  std::tuple<Functions...> functions;
};

template <Role kRole, class... Functions>
struct OverloadedFunction {
  static constexpr uint16_t kLength = std::max({HostFunction<kRole, Functions>::kLength...});
  static constexpr bool kIsDirect = false;

  void invoke(tercel_context* context, const tercel_call_info& call, tercel_value* result) {
    const auto try_one = [&](auto& each) {
      return each.fits(context, call) && (each.invoke(context, call, result), true);
    };
    if (std::apply([&](auto&... each) { return (try_one(each) || ...); }, functions)) return;
    std::string given;
    for (const tercel_value argument : std::span(call.arguments, call.count))
      given += (given.empty() ? "" : ", ") + describe(context, argument);
    const std::string& name = std::get<0>(functions).name;
    throw Error("TypeError", (name.empty() ? "No" : name + ": no") + " overload takes (" + given + ")");
  }

  std::tuple<HostFunction<kRole, Functions>...> functions;
};

template <Role kRole, class Function>
auto* new_host_function(const char* name, Function function) {
  return new HostFunction<kRole, Function>{name, std::move(function)};
}

template <Role kRole, class... Functions>
auto* new_host_function(const char* name, Overloads<Functions...> all) {
  return std::apply(
      [&](Functions&... each) {
        return new OverloadedFunction<kRole, Functions...>{{{name, std::move(each)}...}};
      },
      all.functions);
}

template <class Host>
tercel_status run_host_function(tercel_context* context, const tercel_call_info* call, tercel_value* result) {
  return guard(context, [&] { static_cast<Host*>(call->data)->invoke(context, *call, result); });
}

template <Role kRole, class Function>
Local write_function(tercel_context* context, const char* name, Function function,
                     [[maybe_unused]] Field field) {
  auto* host = new_host_function<kRole>(name, std::move(function));
  using Host = std::remove_pointer_t<decltype(host)>;
  if constexpr (Host::kIsDirect) {
    const tercel_direct_call direct = Host::direct_call(field);
    const ClassFacts* made = Access::state_of(context).facts_of(direct.result_type);
    if (direct.result != TERCEL_RESULT_OBJECT || (made && made->may_be_inline))
      return Local(context, tercel_new_direct_function(context, name, &direct, run_host_function<Host>, host,
                                                       destroy<Host>));
  }
  return Local(context, tercel_new_function(context, name, Host::kLength, run_host_function<Host>, host,
                                            destroy<Host>));
}

}  // namespace detail

template <class... Functions>
detail::Overloads<Functions...> overload(Functions... functions) {
  return {{std::move(functions)...}};
}

}  // namespace v0
}  // namespace tercel
