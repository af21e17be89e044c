// Gives each guard its checkpoint and its reason.

#include "ir/builder/parts/guards.h"

#include "ir/builder/parts/nodes.h"

namespace tercel::ir {

namespace {

const GuardSite* guard_site(Builder& b, Reason reason, Type expected = 0) {
  return b.data.add_guard({.site = b.cursor.site(), .reason = reason, .expected = expected});
}

}  // namespace

Node* guard(Builder& b, Node* condition, Reason reason, Type expected) {
  if (condition->is_constant() && condition->constant_bits()) return nullptr;
  return emit(b, {.op = Op::kGuard,
                  .inputs = {condition},
                  .checkpoint = b.checkpoints.current(),
                  .guard = guard_site(b, reason, expected)});
}

Node* emit_checked(Builder& b, Node node, Reason reason) {
  node.rep = Rep::kInt32;
  node.type = kInt32Type;
  if (Node* folded = fold(b.graph, node)) return folded;
  node.checkpoint = b.checkpoints.current();
  node.guard = guard_site(b, reason);
  return emit(b, std::move(node));
}

Node* emit_exiting(Builder& b, Op op, Inputs inputs, Reason reason) {
  return emit(b, {.op = op,
                  .inputs = std::move(inputs),
                  .checkpoint = b.checkpoints.current(),
                  .guard = guard_site(b, reason)});
}

void exit_for(Builder& b, Reason reason) {
  if (!b.flow.is_reachable()) return;
  emit_exiting(b, Op::kExit, {}, reason);
  b.flow.end();
}

bool exit_if_unreached(Builder& b, bool is_unreached) {
  if (!is_unreached || !b.request.prunes_unreached || b.cursor.failures() > 0) return false;
  exit_for(b, Reason::kUnreached);
  return true;
}

}  // namespace tercel::ir
