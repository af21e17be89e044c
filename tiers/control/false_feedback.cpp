// Scrambles each kind of feedback, from a seed.

#include "tiers/control/false_feedback.h"

#include <random>

#include "engine/vm/feedback/caches.h"

namespace tercel {

namespace {

class Falsifier {
 public:
  explicit Falsifier(uint32_t seed) : random_(seed) {}

  void visit(Instruction& op) {
    if (is_chosen()) op.types_seen = few_bits(8);
    switch (op.opcode) {
#define OPCODE(Name, outputs, inputs, Payload, effects) \
  case Opcode::k##Name: return is_chosen() ? falsify(op.payload_as<Linked<Payload>>()) : void();
#include "engine/bytecode/opcodes.def"
    }
  }

 private:
  bool is_chosen() { return random_() % 3 == 0; }

  // Mostly one bit or none, since the compilers speculate on little else.
  uint32_t few_bits(uint32_t width) {
    uint32_t bits = 0;
    for (uint32_t count = random_() % 3; count > 0; --count) bits |= 1U << random_() % width;
    return bits;
  }

  template <class Payload>
  void falsify(Payload&) {}

  void falsify(IterableFeedback& feedback) {
    constexpr CellKind kKinds[] = {CellKind::kObject, CellKind::kMap, CellKind::kSet, CellKind::kMapIterator,
                                   CellKind::kArrayIterator};
    feedback = {is_chosen(), is_chosen(), kKinds[random_() % std::size(kKinds)]};
  }
  void falsify(ReachFeedback& feedback) { feedback.was_reached = is_chosen(); }
  void falsify(GlobalPayload& global) { global.has_run = is_chosen(); }

  // Takes the callee of another site.
  void falsify(CallPayload& call) {
    std::swap(call.state, other_call_.state);
    std::swap(call.target, other_call_.target);
  }

  // A cache's entries are facts, which the lower tiers act on, so they are only taken away.
  void falsify(PropertyCache& cache) {
    cache.state = is_chosen() ? CacheState::kMegamorphic : CacheState::kUnreached;
    cache.first = {};
    cache.more = nullptr;
  }

  void falsify(ElementFeedback& feedback) {
    constexpr uint32_t kModeCount = static_cast<uint32_t>(ElementMode::kBigInt64Array) + 1;
    feedback.seen =
        few_bits(is_chosen() ? kModeCount : 4) | (is_chosen() ? few_bits(4) * ElementFeedback::kString : 0);
  }

  void falsify(StepFeedback& feedback) {
    constexpr CellKind kKinds[] = {CellKind::kObject, CellKind::kArrayIterator, CellKind::kStringIterator,
                                   CellKind::kMapIterator, CellKind::kSetIterator};
    falsify(static_cast<ElementFeedback&>(feedback));
    feedback.seen_in_sources = feedback.seen;
    falsify(static_cast<ElementFeedback&>(feedback));
    feedback.iterator_kind = kKinds[random_() % std::size(kKinds)];
    feedback.iteration = static_cast<IterationKind>(random_() % 3);
  }
  void falsify(KeyedCache& cache) {
    falsify(static_cast<PropertyCache&>(cache));
    falsify(cache.elements);
  }

  std::mt19937 random_;
  CallPayload other_call_{.state = CallPayload::State::kMany};
};

}  // namespace

void falsify_feedback(FunctionCode& code, uint32_t seed) {
  Falsifier falsifier(seed + code.bytecode->size());
  for (Instruction* op = code.bytecode->begin(); op != code.bytecode->end(); op = op->next())
    falsifier.visit(*op);
}

}  // namespace tercel
