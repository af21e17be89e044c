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

// The code from this offset on comes from a line of the graph; with 0, from none.
struct CodeLine {
  uint32_t offset;
  uint32_t line;
};

// Owns the code's memory.
struct MachineCode {
  virtual ~MachineCode() = default;

  Entry entry = nullptr;
  DirectEntry direct_entry = nullptr;   // If the graph takes arguments in registers.
  DirectEntry unboxed_entry = nullptr;  // If it takes some of them with no tag.
  size_t size = 0;
  std::vector<ExitPoint> exits;  // By address.
  std::vector<Location> locations;
  std::vector<uint64_t> constants;
  std::vector<CodeLine> lines;  // By offset, if the graph has line_sites.
};

struct BackendOptions {
  bool lists_llvm = false;
  bool lists_assembly = false;
  bool has_few_registers = false;        // For tests of the quick back end's allocator.
  bool has_wrapping_conversion = false;  // Whether one instruction does ToInt32.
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
