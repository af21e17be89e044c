#pragma once

// Trace events, and the explanations that they carry.

#include <cstdint>
#include <initializer_list>
#include <string>
#include <variant>
#include <vector>
#include "engine/base/reasons.h"

namespace tercel {

class FunctionCode;
struct Instruction;

// The groups that --trace names, as bits.
enum TraceKind : uint8_t { kTraceTier = 1, kTraceExit = 2, kTraceCache = 4, kTraceMemo = 8, kTraceGc = 16 };

// A reason, with the details that its text names.
struct Explanation {
  Explanation(Reason reason, std::initializer_list<std::string> details = {})
      : reason(reason), details(details) {}
  std::string text() const;

  Reason reason;
  std::vector<std::string> details;
  // The instruction that is to blame, where that is not the place of the event.
  FunctionCode* culprit_code = nullptr;
  const Instruction* culprit = nullptr;
};

// One decision of the engine. doc/tracing.md lists the events and their fields.
struct TraceEvent {
  struct Field {
    const char* name;
    std::variant<int64_t, std::string> value;
  };

  const char* event;
  uint64_t time_us = 0;
  // For events about code; line is 0 for the others.
  std::string function;
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;
  std::vector<Field> fields;
};

// Reports an event about a function, at one of its instructions or, with null, at its start.
void trace_event(const char* name, FunctionCode* code, const Instruction* instruction, const Explanation& why,
                 std::vector<TraceEvent::Field> fields = {});

}  // namespace tercel
