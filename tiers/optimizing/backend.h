#pragma once

// What the engine and its back ends share. They see graphs and nothing else, so LLVM's can be a plugin.

#include <memory>
#include <string>
#include <vector>

#include "ir/graph.h"

namespace tercel {

// Where a value is at an exit. Registers have their DWARF numbers.
struct Location {
  enum class Kind : uint8_t { kRegister, kStack, kConstant };

  Kind kind;
  uint8_t machine_register;
  int32_t offset;  // For kStack, from the register; for kConstant, an index in MachineCode::constants.

  bool operator==(const Location&) const = default;
};

// Every exit's first locations are the number of its guard, and the frame pointer.
constexpr uint32_t kFixedLocations = 2;

struct ExitPoint {
  static constexpr uint32_t kSeveralGuards = UINT32_MAX;

  uintptr_t return_address;
  const ir::FrameState* state;
  uint32_t first_location;
  uint32_t guard = kSeveralGuards;  // Its number, in place of the first location.
};

// Owns the code's memory.
struct MachineCode {
  virtual ~MachineCode() = default;

  Entry entry = nullptr;
  DirectEntry direct_entry = nullptr;  // If the graph takes arguments in registers.
  size_t size = 0;
  std::vector<ExitPoint> exits;  // By address.
  std::vector<Location> locations;
  std::vector<uint64_t> constants;
};

// The start of code that takes its arguments in registers. It is the Entry, which loads them and runs on into
// the DirectEntry. Both back ends take it as bytes, since LLVM has no other way to give a function two
// entries.
inline std::vector<uint8_t> argument_loader(const ir::Graph& graph) {
  if (graph.register_arguments == 0) return {};
  // cmp r14, count; jae past the next two; mov rax, enter; jmp rax
  std::vector<uint8_t> bytes = {0x49, 0x83, 0xFE, static_cast<uint8_t>(graph.register_arguments),
                                0x73, 12,   0x48, 0xB8};
  for (int shift = 0; shift < 64; shift += 8) bytes.push_back(graph.slow_paths.enter >> shift);
  bytes.insert(bytes.end(), {0xFF, 0xE0});
  // mov r14, r15 or rdi, [r12 + offset]
  constexpr std::pair<uint8_t, uint8_t> kLoads[kMaxRegisterArguments] = {
      {0x4D, 0x74}, {0x4D, 0x7C}, {0x49, 0x7C}};
  for (uint32_t i = 0; i < graph.register_arguments; ++i)
    bytes.insert(bytes.end(), {kLoads[i].first, 0x8B, kLoads[i].second, 0x24,
                               static_cast<uint8_t>(sizeof(Frame) + i * sizeof(Value))});
  return bytes;
}

struct BackendOptions {
  bool lists_llvm = false;
  bool lists_assembly = false;
};

class Backend {
 public:
  virtual ~Backend() = default;
  // One call at a time. Null if the system refuses executable memory.
  virtual std::unique_ptr<MachineCode> compile(const ir::Graph& graph, BackendOptions options,
                                               std::string& listing) = 0;
};

// The plugin's one export. It gives null unless it was built with the engine of this version.
using CreateBackend = Backend*(const char* version);
constexpr char kCreateBackendName[] = "tercel_create_backend";

}  // namespace tercel
