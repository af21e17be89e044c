// A call that optimized code refuses goes on in template code.

#include "tiers/control/optimized_entries.h"

#include "engine/vm/core/entries.h"
#include "tiers/assembler/thunks.h"
#include "tiers/control/controller.h"

namespace tercel {

namespace {

Entry template_entry_of(const FunctionCode& code) { return code.tiers->template_code->entry(); }

TERCEL_ENTRY_ABI Value enter_slowly(Frame* frame, char* base, uintptr_t available) {
  const FunctionCode& code = *frame->callee.as<Function>()->code();
  if (available < code.parameter_count) [[clang::musttail]]
    return code.body(pad_frame(frame, available, code.parameter_count), base, code.parameter_count);
  // Template code needs no room for inlined calls, and throws if there is none for its own frame.
  [[clang::musttail]] return template_entry_of(code)(frame, base, available);
}

TERCEL_ENTRY_ABI Value enter_with_odd_arguments(Frame* frame, char* base, uintptr_t available) {
  FunctionCode& code = *publish_entry(frame);
  Controller::current().on_odd_arguments(code);
  [[clang::musttail]] return template_entry_of(code)(frame, base, available);
}

Entry odd_entry_of(const FunctionCode&) { return enter_with_odd_arguments; }
DirectEntry slow_direct_entry_of(const FunctionCode&) { return enter_from_registers<template_entry_of>; }

// Whether the function computes with this register, has met only int32s there, and never asks for its type.
bool is_used_as_int32(const FunctionCode& code, Register parameter) {
  bool computes = false;
  bool doubts = false;
  for (const Instruction* each = code.bytecode->begin(); each != code.bytecode->end(); each = each->next()) {
    const Opcode opcode = each->opcode;
    for (int i = 0; i < each->info().inputs; ++i) {
      if (each->input(i) != parameter) continue;
      if (each->info().effects == kConverts) {
        (each->types_seen & ~kSawOverflow ? doubts : computes) = true;
      } else if (opcode == Opcode::kGetElement || opcode == Opcode::kSetElement) {
        computes |= i == 1 && each->payload_as<KeyedCache>().state == CacheState::kUnreached;
      } else if (each->info().branches) {
        doubts |= opcode != Opcode::kJumpIfStrictEqual || each->types_seen != 0;
      }
    }
  }
  return computes && !doubts;
}

}  // namespace

void choose_int32_parameters(FunctionCode& code, Frame& frame) {
  // A check of the tag is nothing to a longer function.
  constexpr uint32_t kMaxSize = 400;
  if (code.int32_parameters != 0 || code.tiers->discards_of(nullptr) > 0 ||
      code.shared().instruction_count > kMaxSize)
    return;
  // A trace should name the check that failed.
  if (runtime().is_tracing(kTraceExit)) return;
  for (uint32_t i = 0; i < register_argument_count(code); ++i) {
    if (frame.arguments()[i].is_int32() && is_used_as_int32(code, kFirstArgumentRegister + i))
      code.int32_parameters |= 1 << i;
  }
}

void plan_entries(ir::Graph& graph) {
  graph.slow_paths.enter = reinterpret_cast<uintptr_t>(enter_slowly);
  if (graph.register_arguments == 0) return;
  graph.slow_paths.enter_direct =
      reinterpret_cast<uintptr_t>(graph.int32_parameters == 0 ? enter_from_registers<template_entry_of>
                                                              : enter_unboxed<slow_direct_entry_of>);
  ArgumentLoader loader = make_argument_loader(graph.parameter_count, enter_slowly, graph.int32_parameters,
                                               enter_from_registers<odd_entry_of>);
  graph.argument_loader = std::move(loader.bytes);
  graph.direct_entry_offset = loader.direct_entry_offset;
}

}  // namespace tercel
