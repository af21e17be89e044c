#pragma once

// What the tiers' fast paths share with the arithmetic opcodes.

#include "engine/vm/core/linked_instruction.h"

namespace tercel {

// The bit of Instruction::seen that an operand sets.
inline uint8_t feedback_for(Value value) {
  switch (value.tag()) {
    case kInt32Tag: return 0;
    case kObjectTag: return kSawObject;
    case kStringTag: return kSawString;
    case kSymbolTag: return kSawSymbol;
    case kBigIntTag: return kSawBigInt;
    case kSpecialTag: return value.is_boolean() ? kSawBoolean : kSawNullish;
    default: return value.is_double() ? kSawDouble : kSawSymbol;
  }
}

// Whether `typeof value` gives this name.
bool has_type(Value value, TypeName type);

}  // namespace tercel
