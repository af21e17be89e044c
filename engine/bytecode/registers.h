#pragma once

// An operand is a signed slot of the frame: a register below zero, and the header and the arguments above it.

#include <cstdint>

namespace tercel {

using Register = int16_t;
constexpr Register kEnvironmentRegister = 2;
constexpr Register kNewTargetRegister = 3;
constexpr Register kCalleeRegister = 4;
constexpr Register kReceiverRegister = 5;
constexpr Register kFirstArgumentRegister = 6;

}  // namespace tercel
