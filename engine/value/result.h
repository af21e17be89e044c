#pragma once

// How C++ code passes exceptions on: a Result, and TRY.

#include <type_traits>

#include "engine/value/value.h"

namespace tercel {

// Says that an exception is pending in the runtime, or that the script is being stopped.
struct [[nodiscard]] Thrown {};

// A T, or Thrown.
template <class T>
class [[nodiscard]] Result {
 public:
  template <class U>
    requires std::is_convertible_v<U, T>
  Result(U value) : value_(static_cast<U&&>(value)), ok_(true) {}
  template <class U>
    requires(std::is_pointer_v<U> && std::is_convertible_v<U, T>)
  Result(const Result<U>& other) : value_(other.value()), ok_(!other.threw()) {}
  Result(Thrown) {}

  bool threw() const { return !ok_; }
  const T& value() const& { return value_; }
  T value() && { return static_cast<T&&>(value_); }

 private:
  T value_{};
  bool ok_ = false;
};

// One register wide: a throw is the exception sentinel, which is also what generated code tests.
template <>
class [[nodiscard]] Result<Value> {
 public:
  Result(Value value) : value_(value) {}
  template <class U>
    requires std::is_convertible_v<U*, Value>
  Result(U* cell) : value_(cell) {}
  template <class U>
    requires std::is_convertible_v<U*, Value>
  Result(const Result<U*>& other) : value_(other.threw() ? Value::exception() : Value(other.value())) {}
  Result(Thrown) : value_(Value::exception()) {}

  bool threw() const { return value_.is_exception(); }
  Value value() const { return value_; }

 private:
  Value value_;
};

// Success is `return {};`.
template <>
class [[nodiscard]] Result<void> {
 public:
  Result() = default;
  Result(Thrown) : ok_(false) {}

  bool threw() const { return !ok_; }
  void value() const {}

 private:
  bool ok_ = true;
};

}  // namespace tercel

// The standard's `?`: gives the result's value, or returns Thrown from the enclosing function.
#define TRY(...)                                             \
  ({                                                         \
    auto try_result = (__VA_ARGS__);                         \
    if (try_result.threw()) [[unlikely]]                     \
      return ::tercel::Thrown{};                             \
    static_cast<decltype(try_result)&&>(try_result).value(); \
  })
