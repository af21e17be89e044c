#pragma once

// The type of each instruction once it is linked, and the function that gives it its meaning.

#include <type_traits>

#include "engine/bytecode/instruction.h"
#include "engine/vm/core/linked_payloads.h"

namespace tercel {

class Realm;

namespace op {
#define OPCODE(Name, outputs, inputs, Payload, effects) \
  using Name = InstructionOf<Opcode::k##Name, outputs, inputs, Linked<Payload>, effects>;
#include "engine/bytecode/opcodes.def"
}  // namespace op

namespace detail {
template <class Op, int Remaining, class... Inputs>
struct OperationType : OperationType<Op, Remaining - 1, Value, Inputs...> {};
template <class Op, class... Inputs>
struct OperationType<Op, 0, Inputs...> {
  using Type = std::conditional_t<Op::kHasRange, Result<Value>(Realm&, Op&, Inputs..., const Value*),
                                  Result<Value>(Realm&, Op&, Inputs...)>;
};
}  // namespace detail

// The meaning of each opcode, such as `Result<Value> op_Add(Realm&, op::Add&, Value, Value)`. A branch
// returns its test as a boolean, and an opcode without an output returns any value.
#define OPCODE(Name, outputs, inputs, Payload, effects) \
  detail::OperationType<op::Name, inputs>::Type op_##Name;
#include "engine/bytecode/opcodes.def"

}  // namespace tercel
