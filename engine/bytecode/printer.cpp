// What an instruction prints comes from the type of its payload, so a new opcode needs nothing here.

#include "engine/bytecode/printer.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <utility>

#include "engine/base/check.h"
#include "engine/base/numbers.h"

namespace tercel {

namespace {

std::string print_entry(const ConstantPool& pool, Pooled entry) {
  NumberBuffer buffer;
  switch (pool.kind_of(entry)) {
    case ConstantPool::Kind::kNumber: return std::string(format_number(pool.number_of(entry), buffer));
    case ConstantPool::Kind::kString: return '"' + pool.text_of(entry).to_utf8() + '"';
    case ConstantPool::Kind::kBigInt: return pool.text_of(entry).to_utf8() + 'n';
    case ConstantPool::Kind::kList: return "<list>";
    case ConstantPool::Kind::kTemplate: return "<template>";
  }
  TERCEL_UNREACHABLE();
}

std::string print_literal(const ConstantPool& pool, Literal value) {
  switch (value.kind()) {
    case Literal::Kind::kUndefined: return "undefined";
    case Literal::Kind::kNull: return "null";
    case Literal::Kind::kFalse: return "false";
    case Literal::Kind::kTrue: return "true";
    case Literal::Kind::kHole: return "<hole>";
    case Literal::Kind::kInt32: return std::to_string(value.as_int32());
    case Literal::Kind::kPooled: return print_entry(pool, value.as_pooled());
  }
  TERCEL_UNREACHABLE();
}

template <class Payload>
std::string print_payload(const ConstantPool& pool, const Payload& payload, uint32_t offset) {
  std::string text;
  if constexpr (std::is_base_of_v<RangePayload, Payload>) {
    if (payload.count > 0)
      absl::StrAppend(&text, " ", register_name(payload.first), "..",
                      register_name(payload.first + payload.count - 1));
  }
  if constexpr (std::is_base_of_v<BranchPayload, Payload>)
    absl::StrAppend(&text, payload.sense ? "" : " (not)");
  if constexpr (std::is_base_of_v<JumpPayload, Payload>)
    absl::StrAppend(&text, " -> ", offset + payload.offset);
  if constexpr (std::is_same_v<ConstantOperand, Payload>)
    absl::StrAppend(&text, " ", print_literal(pool, payload.value));
  if constexpr (std::is_same_v<CapturedPayload, Payload>)
    absl::StrAppend(&text, " depth ", payload.depth, " slot ", payload.slot);
  if constexpr (std::is_same_v<CountPayload, Payload>) absl::StrAppend(&text, " ", payload.count);
  if constexpr (requires { payload.name; }) {
    if (payload.name) absl::StrAppend(&text, " `", pool.text_of(payload.name).to_utf8(), "`");
  }
  return text;
}

std::string print_instruction(const Code& code, const Instruction& instruction) {
  const uint32_t offset = code.offset_of(&instruction);
  const OpcodeInfo& info = instruction.info();
  std::string text = absl::StrFormat(
      "%6d  %s%s", offset, info.outputs ? register_name(instruction.output()) + " = " : "", info.name);
  for (int i = 0; i < info.inputs; ++i)
    absl::StrAppend(&text, i == 0 ? " " : ", ", register_name(instruction.input(i)));
  switch (instruction.opcode) {
#define OPCODE(Name, outputs, inputs, Payload, effects) \
  case Opcode::k##Name:                                 \
    return text + print_payload(code.constants, instruction.payload_as<Payload>(), offset);
#include "engine/bytecode/opcodes.def"
  }
  TERCEL_UNREACHABLE();
}

}  // namespace

std::string register_name(Register slot) {
  switch (slot) {
    case kEnvironmentRegister: return "environment";
    case kNewTargetRegister: return "new.target";
    case kCalleeRegister: return "callee";
    case kReceiverRegister: return "this";
    default: return slot < 0 ? absl::StrCat("r", -slot) : absl::StrCat("a", slot - kFirstArgumentRegister);
  }
}

std::string print_code(const Code& code, absl::FunctionRef<std::string(uint32_t)> source_line) {
  std::string text;
  std::string last_line;
  for (const Instruction* each = code.begin(); each != code.end(); each = each->next()) {
    const std::string line = source_line(code.offset_of(each));
    if (line != std::exchange(last_line, line)) absl::StrAppend(&text, "; ", line, "\n");
    absl::StrAppend(&text, print_instruction(code, *each), "\n");
  }
  for (const auto [begin, end, target] : code.handlers)
    absl::StrAppend(&text, "  handler ", begin, "..", end, " -> ", target, "\n");
  return text;
}

}  // namespace tercel
