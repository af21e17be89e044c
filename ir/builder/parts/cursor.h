#pragma once

// Where the builder stands: at one instruction of one function, which may be inlined in others.

#include <absl/functional/function_ref.h>

#include "engine/vm/core/function_code.h"
#include "ir/build_graph.h"
#include "ir/builder/parts/path.h"

namespace tercel::ir {

// The first failure usually teaches the feedback something, so a guess gets a second try.
constexpr int kFailuresToStopSpeculating = 2;

// One function, the outermost or an inlined one.
struct Body {
  // Where an exception at its present instruction goes, or null.
  Instruction* handler() const { return code->bytecode->handler_for(instruction); }

  FunctionCode* code;
  const InlineSite* call_site = nullptr;
  uint32_t depth = 0;  // See InlineSite.
  size_t origin = 0;   // Where its slot 0 is among those of a Path.
  uint32_t argument_count = 0;
  uint32_t argument_slots = 0;
  uint64_t key = 0;      // The same in each attempt.
  bool is_pure = false;  // It and all its callers are, so CallObservers may be following it.
  // See call_records.cpp.
  bool shows_arguments = false;
  bool shows_identities = false;
  // How often it starts, for each run of the outermost function.
  float frequency = 1;
  // For the inlined step of a generator: that object, and the SaveFrame instruction that it goes on from.
  Node* generator = nullptr;
  const Instruction* resumed_at = nullptr;

  // The Cursor sets the rest.
  const Body* outer = nullptr;
  uint32_t level = 0;  // How many are outside it.
  // Up to this instruction, something may yet read all the arguments.
  const Instruction* last_frame_read = nullptr;
  const BlockCounts* counts = nullptr;
  uint32_t starts = 0;  // How often template code has run the instruction that the builder starts at.
  size_t block = 0;     // Among those of the liveness.
  Instruction* instruction = nullptr;
  Instruction* block_end = nullptr;
  const RegisterSet* live = nullptr;  // Before the instruction, and at [1] after it.
  const InlineSite* site = nullptr;
};

class Cursor {
 public:
  Cursor(const BuildRequest& request, Graph& graph) : request_(request), graph_(graph) {}

  const Body& body() const { return *body_; }
  FunctionCode& code() const { return *body_->code; }
  Realm& realm() const { return code().realm(); }
  Instruction& instruction() const { return *body_->instruction; }
  uint32_t offset() const { return code().bytecode->offset_of(body_->instruction); }
  // The present instruction, as exits and stack walks name it.
  const InlineSite* site();
  // Puts another in its place until the cursor moves; with null, a plain one.
  void set_site(const InlineSite* site) { body_->site = site; }
  // The collector has to see the present instruction's range in the frame.
  void note_filled_range();
  // An index in Graph::lines.
  uint32_t source_line();

  // How often a guard of this instruction has cost the code.
  int failures() const { return request_.failures(code(), body_->instruction); }
  bool speculates() const { return failures() < kFailuresToStopSpeculating; }
  bool has_given_up() const { return failures() >= kFailuresToGiveUp; }

  // How often the present instruction runs, for each run of the outermost function. Nothing if that is
  // unknown.
  std::optional<float> frequency() const;
  // Whether the present block seldom goes on at this instruction.
  bool seldom_leads_to(const Instruction* next) const;

  // The function whose handler would catch an exception here, or null. An exception ends a generator that it
  // leaves, which only an exit sees to; so the search stops at one.
  const Body* catcher() const;
  bool is_in_generator() const;
  int frame_offset(size_t argument_count) const;

  void enter(const Body& body);
  void leave();
  void enter_block(size_t block, const RegisterSet* live);
  void move_to(Instruction* instruction, const RegisterSet* live);
  // Stands at an outer function's call for a moment.
  void within(const Body& outer, absl::FunctionRef<void()> build);

 private:
  const BuildRequest& request_;
  Graph& graph_;
  std::deque<Body> bodies_;
  Body* body_ = nullptr;
};

}  // namespace tercel::ir
