// A register's number is 16 bits, which limits both the registers and the parameters.

#include "engine/compiler/registers.h"

#include <algorithm>

namespace tercel::compile {
namespace {

// A range may be allocated on top of this many.
constexpr int kMaxRegisters = 32000;

}  // namespace

Registers::Registers(const FunctionSummary& function, Limits& limits)
    : limits_(limits),
      // A module's body gets its coroutine as an argument.
      parameter_count_(function.kind == ast::FunctionKind::Module ? 1 : function.parameter_count),
      parameters_(kFirstArgumentRegister + function.parameter_count + 1) {
  if (parameter_count_ > kMaxRegisters) limits.fail("Too many parameters in a function (only 32000 allowed)");
}

Register Registers::allocate(int count) {
  if (count > kMaxRegisters - used_) {
    limits_.fail("Too many variables and temporary values in a function (only 32000 allowed)");
    used_ = 0;
    count = std::min(count, kMaxRegisters);
  }
  used_ += count;
  reach(-used_);
  if (std::cmp_less(locals_.size(), used_)) locals_.resize(used_);
  std::fill_n(locals_.begin() + used_ - count, count, nullptr);
  return static_cast<Register>(-used_);
}

void Registers::place(Variable* variable, Register target) {
  variable->index = target;
  (target < 0 ? locals_[-1 - target] : parameters_[target]) = variable;
}

}  // namespace tercel::compile
