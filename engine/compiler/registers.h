#pragma once

// Hands out a function's registers as a stack, downwards, and knows which variable lives in each.

#include <vector>

#include "engine/compiler/limits.h"
#include "engine/compiler/names.h"

namespace tercel::compile {

class Registers {
 public:
  // While it exists, nothing can read the variable in this register, which may so serve as a temporary.
  class Initializing : Override<Register> {
   public:
    Initializing(Registers& registers, Register target)
        : Override(registers.initializing_, target == kNoRegister ? registers.initializing_ : target) {}
  };

  Registers(const FunctionSummary& function, Limits& limits);

  // Gives the lowest of `count` new registers.
  Register allocate(int count = 1);
  // `to` if it is a temporary, and otherwise a new one.
  Register scratch(Register to) { return is_temporary(to) ? to : allocate(); }
  bool is_temporary(Register target) const {
    return target < 0 && (!variable_in(target) || target == initializing_);
  }
  const Variable* variable_in(Register target) const {
    return target < 0 ? locals_[-1 - target] : parameters_[target];
  }
  void place(Variable* variable, Register target);
  // Makes the frame reach down to this slot.
  void reach(int slot) { most_used_ = std::max(most_used_, -slot); }
  // For code that reads more arguments than the source names.
  void set_parameter_count(uint16_t count) { parameter_count_ = count; }

  int most_used() const { return most_used_; }
  uint16_t parameter_count() const { return parameter_count_; }

 private:
  friend class Temporaries;

  Limits& limits_;
  int used_ = 0;
  int most_used_ = 0;
  uint16_t parameter_count_;
  // The variable in each register: those below the frame pointer, and those above.
  std::vector<const Variable*> locals_;
  std::vector<const Variable*> parameters_;
  Register initializing_ = kNoRegister;
};

// Frees the registers that are allocated while it exists.
class Temporaries : Override<int> {
 public:
  explicit Temporaries(Registers& registers) : Override(registers.used_, registers.used_) {}
};

}  // namespace tercel::compile
