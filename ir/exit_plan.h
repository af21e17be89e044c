#pragma once

// What optimized code keeps in order to leave: why each guard is there, and how to rebuild the frames.

#include <deque>
#include <vector>

#include "engine/vm/frame.h"
#include "ir/effects.h"
#include "ir/types.h"

namespace tercel::ir {

// The closed table of reasons: V(Name, whether the code is to blame, what a trace says).
#define TERCEL_EXIT_REASONS(V)                                                      \
  V(Type, true, "a value had another type")                                         \
  V(Overflow, true, "a result was always a 32-bit integer, and now is not")         \
  V(NotInteger, true, "a number was always a 32-bit integer, and now is not")       \
  V(Shape, true, "an object had another shape")                                     \
  V(ElementKind, true, "an array had another kind of elements")                     \
  V(OutOfBounds, true, "an index was always in bounds, and now is not")             \
  V(Hole, true, "an element or variable was always present, and now is not")        \
  V(Callee, true, "another function was called")                                    \
  V(Key, true, "another key was used")                                              \
  V(Prototype, true, "a constructor or its prototype changed")                      \
  V(Hoisted, true, "something that was checked once before the loop did not hold")  \
  V(Unreached, true, "code ran that had never run before")                          \
  V(HelperFailed, false, "a limit was reached")                                     \
  V(AfterCall, false, "a call threw, or changed something that the code relied on") \
  V(Stop, false, "the script was asked to stop")                                    \
  V(LoopEnded, false, "the loop ended")                                             \
  V(Hot, false, "the code is hot enough for LLVM")                                  \
  V(Stress, false, "--stress=exits")

enum class ExitReason : uint8_t {
#define V(Name, is_to_blame, text) k##Name,
  TERCEL_EXIT_REASONS(V)
#undef V
};

// One guard. Exits are shared, so this is how an exit learns which guard failed.
struct GuardSite {
  const InlineSite* site;
  uint32_t number;  // In CodeData::guards.
  ExitReason reason;
  Type expected = 0;  // For ExitReason::kType.
};

// A cell as raw memory. Its fields have one value each, and the rest is zero.
struct ObjectPlan {
  uint32_t size = 0;
  std::vector<Access> fields;

  bool operator==(const ObjectPlan&) const = default;
};

// The frames that optimized code stands for at one point. The numbers here index its checkpoint's values.
struct FrameState {
  struct SavedFrame {
    const InlineSite* site;
    uint32_t argument_count;  // For an inlined frame.
    std::vector<std::pair<Register, uint32_t>> slots;
  };
  // An object that the code has done without, and the exit must make.
  struct SavedObject {
    uint32_t value;
    ObjectPlan plan;
    std::vector<uint32_t> fields;
  };
  // Where a value comes from, once the passes have run.
  struct Source {
    enum class Kind : uint8_t { kMachine, kConstant, kObject };

    Kind kind;
    Rep rep;
    Type type;
    uint64_t bits;  // For kMachine, an index among the exit's locations.
  };
  static constexpr uint32_t kNoResult = UINT32_MAX;

  std::vector<SavedFrame> frames;  // The outermost first. All but the last are in a call.
  std::vector<SavedObject> objects;
  // If there is one, the last frame's instruction has given this result; otherwise it has yet to run.
  uint32_t result = kNoResult;
  std::vector<Source> sources;
};

// All that a graph's code points to. Entries never move.
struct CodeData {
  std::deque<InlineSite> sites;
  std::deque<GuardSite> guards;
  std::deque<FrameState> states;
  std::vector<uint32_t> cells;  // The indexes that the code contains.
  // Set when a fact that the code relies on changes. The code tests it after each call.
  bool is_invalid = false;
  // Code that counts its heat takes it from here, and exits below zero.
  int32_t heat_budget = 0;
};

}  // namespace tercel::ir
