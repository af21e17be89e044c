// Stores in line where there is room. An array that has not been allocated stays so while its first items are
// added.

#include "ir/builder/appending.h"

#include "ir/builder/calls.h"
#include "ir/builder/creation.h"
#include "ir/builder/elements.h"
#include "ir/builder/parts/guards.h"
#include "ir/builder/parts/memory.h"
#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/values.h"
#include "ir/builder/runtime_calls.h"

namespace tercel::ir {

namespace {

uint32_t likely_modes(Builder& b, Node* array, const Node* value) {
  if (const Node* known = b.virtuals.contents_of(array) ? load_int32(b, array, field::kMode) : nullptr;
      known && known->is_constant())
    return mode_set(static_cast<ElementMode>(known->int32()));
  const ElementMode mode = value->rep == Rep::kInt32    ? ElementMode::kInt32
                           : value->rep == Rep::kDouble ? ElementMode::kDouble
                                                        : ElementMode::kValue;
  return mode_set(mode) | (value->rep == Rep::kValue ? mode_set(ElementMode::kInt32) : 0);
}

}  // namespace

void define_item(Builder& b, Node* array, Node* index, Node* value) {
  if (index == b.graph.int32(0)) make_room_in_unmade_array(b, array, 1);
  write_dense(b, array, index, value, likely_modes(b, array, value), Absent::kAnywhere);
}

Node* push_one(Builder& b, Node* array, Node* token, Node* value) {
  Node* length = load_int32(b, array, field::kArrayLength, token);
  define_item(b, array, length, value);
  return compute(b, Op::kAdd, length, b.graph.int32(1), kLengthRange);
}

// An exit after the first store would repeat that. So all is tested beforehand, and any doubt makes the call.
Node* push_several(Builder& b, Node* array, Node* token, const CallInfo& info) {
  const auto count = static_cast<int32_t>(info.arguments.size());
  make_room_in_unmade_array(b, array, count);
  uint32_t modes = mode_set(ElementMode::kValue);
  for (const Node* value : info.arguments) modes |= likely_modes(b, array, value);
  Node* length = load_int32(b, array, field::kArrayLength, token);
  Node* actual = load_int32(b, array, field::kMode);
  std::vector<Path> done;
  std::vector<Path> unusual;
  const auto require = [&](Node* condition) {
    unusual.push_back(b.flow.split(condition, Likelihood::kLikely));
    return b.flow.is_reachable();
  };
  const auto write = [&](ElementMode mode) {
    Node* elements = load_cell(b, array, field::kElements, anchor(b));
    Node* used = load_int32(b, elements, field::kUsed, nullptr, kLengthRange);
    Node* end = compute(b, Op::kAdd, used, b.graph.int32(count), kLengthRange);
    if (!require(compare(b, Condition::kEqual, used, length)) ||
        !require(compare(b, Condition::kLessEqual, end, load_int32(b, elements, field::kSize))))
      return;
    for (Node* value : info.arguments) {
      if (!require(has_type(b, value, type_in(mode)))) return;
    }
    Node* all_fit = anchor(b);
    for (int32_t i = 0; i < count; ++i) {
      Node* value = b.virtuals.current(info.arguments[i]);
      store(b, elements, field::dense_data(mode),
            mode == ElementMode::kValue ? value : unbox(b, value, type_in(mode), all_fit),
            compute(b, Op::kAdd, used, b.graph.int32(i), kLengthRange));
      // The next value may have to be allocated, and a collection looks only at the items that are in use.
      store(b, elements, field::kUsed, compute(b, Op::kAdd, used, b.graph.int32(i + 1), kLengthRange));
    }
    store(b, array, field::kArrayLength, end);
    done.push_back(b.flow.leave(end));
  };
  for (const ElementMode mode : {ElementMode::kInt32, ElementMode::kDouble, ElementMode::kValue}) {
    const auto may_fit = [&](const Node* value) { return (value->type & type_in(mode)) != 0; };
    if (!is_in(mode, modes) || !b.flow.is_reachable() || !std::ranges::all_of(info.arguments, may_fit))
      continue;
    Path other = b.flow.split(equals(b, actual, static_cast<int>(mode)));
    if (b.flow.is_reachable()) write(mode);
    b.flow.resume(std::move(other));
  }
  unusual.push_back(b.flow.leave());
  b.flow.merge(std::move(unusual));
  if (b.flow.is_reachable()) done.push_back(b.flow.leave(call_out(b, info)));
  return b.flow.merge(std::move(done));
}

// One item is the usual case: `[...list, item]`, and each step of a rest element.
void visit_append_elements(Builder& b) {
  const Inputs values = range_values(b);
  if (values.size() != 1 || values[0]->type == kHoleType || !b.cursor.speculates() ||
      !b.assume(Invariant::kNoInheritedElements))
    return static_cast<void>(generic(b));
  // The hole is an elision.
  guard(b, invert(b, has_type(b, values[0], kHoleType)), Reason::kType);
  Node* token = anchor(b);
  push_one(b, unbox(b, b.registers.input(0), kObjectType, token), token, values[0]);
}

}  // namespace tercel::ir
