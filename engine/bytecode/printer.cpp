#include "engine/bytecode/printer.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "engine/bytecode/instruction.h"
#include "engine/vm/errors.h"
#include "engine/vm/source_quotes.h"
#include "engine/vm/stack_trace.h"

namespace tercel {

namespace {

template <class Payload>
std::string print_payload(const Payload& payload, uint32_t offset) {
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
  if constexpr (std::is_same_v<ConstantPayload, Payload>) {
    const Value value = payload.value();
    absl::StrAppend(&text, " ",
                    value.is_hole()                              ? "<hole>"
                    : value.tag() == kCellTag || value.is_list() ? "<internal>"
                                                                 : describe(value));
  }
  if constexpr (std::is_same_v<CapturedPayload, Payload>)
    absl::StrAppend(&text, " depth ", payload.depth, " slot ", payload.slot);
  if constexpr (std::is_same_v<CountPayload, Payload>) absl::StrAppend(&text, " ", payload.count);
  if constexpr (requires { PropertyKey::from_name(payload.name.get()); }) {
    if (payload.name)
      absl::StrAppend(&text, " `", PropertyKey::from_name(payload.name.get()).describe(), "`");
  }
  return text;
}

std::string print_instruction(const Instruction& instruction, uint32_t offset) {
  const OpcodeInfo& info = instruction.info();
  std::string text = absl::StrFormat(
      "%6d  %s%s", offset, info.outputs ? register_name(instruction.output()) + " = " : "", info.name);
  for (int i = 0; i < info.inputs; ++i)
    absl::StrAppend(&text, i == 0 ? " " : ", ", register_name(instruction.input(i)));
  switch (instruction.opcode) {
#define OPCODE(Name, outputs, inputs, Payload, effects) \
  case Opcode::k##Name: return text + print_payload(instruction.payload_as<Payload>(), offset);
#include "engine/bytecode/opcodes.def"
  }
  TERCEL_UNREACHABLE();
}

}  // namespace

bool wants_dump(FunctionCode& code, uint8_t kind) {
  const RuntimeOptions& options = runtime().options;
  if (!(options.dump_kinds & kind)) return false;
  return options.dump_only.empty() ? !code.script->is_builtin
                                   : locate(&code, nullptr).function == options.dump_only;
}

std::string describe_code(FunctionCode& code) {
  const SourceLocation place = locate(&code, nullptr);
  return absl::StrCat(display_name(code), " at ", place.file, ":", place.line, ":", place.column);
}

std::string register_name(Register slot) {
  switch (slot) {
    case kEnvironmentRegister: return "environment";
    case kNewTargetRegister: return "new.target";
    case kCalleeRegister: return "callee";
    case kReceiverRegister: return "this";
    default: return slot < 0 ? absl::StrCat("r", -slot) : absl::StrCat("a", slot - kFirstArgumentRegister);
  }
}

std::string print_bytecode(FunctionCode& code) {
  const Bytecode& bytecode = *code.bytecode;
  std::string text =
      absl::StrCat("bytecode of ", describe_code(code), ", ", bytecode.register_count, " registers\n");
  std::string last_line;
  for (const Instruction* instruction = bytecode.begin(); instruction != bytecode.end();
       instruction = instruction->next()) {
    const std::string line = describe_line(code, *instruction);
    if (line != std::exchange(last_line, line)) absl::StrAppend(&text, "; ", line, "\n");
    absl::StrAppend(&text, print_instruction(*instruction, bytecode.offset_of(instruction)), "\n");
  }
  for (const auto [begin, end, target] : bytecode.handlers)
    absl::StrAppend(&text, "  handler ", begin, "..", end, " -> ", target, "\n");
  return text;
}

}  // namespace tercel
