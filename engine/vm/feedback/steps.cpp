// The opcode that takes a step of an iteration, and what it records for optimized code.

#include "engine/object/object_internal.h"
#include "engine/vm/async/coroutine.h"
#include "engine/vm/operations/iteration.h"
#include "engine/vm/operations/operations.h"

namespace tercel {
namespace {

void note_generator(StepFeedback& feedback, const Coroutine& generator, bool is_first) {
  const FunctionCode* code = generator.callee().as<Function>()->code();
  if (!is_first && feedback.generator.get() != code) feedback.iterator_kind = CellKind::kObject;
  if (!is_first) return;
  Heap::current().tenure(code);
  feedback.generator = code;
  feedback.iterator_kind = CellKind::kGenerator;
}

void note_iterator(StepFeedback& feedback, Value iterator) {
  const bool is_first = !(feedback.seen & ElementFeedback::kOther);
  feedback.seen |= ElementFeedback::kOther;
  if (iterator.as_object()->kind() == CellKind::kGenerator && iterator.as<Coroutine>()->is_suspended())
    return note_generator(feedback, *iterator.as<Coroutine>(), is_first);
  const auto* builtin =
      BuiltinIterator::has_kind(iterator.as_object()->kind()) ? iterator.as<BuiltinIterator>() : nullptr;
  if (!builtin || (!is_first &&
                   (builtin->kind() != feedback.iterator_kind || builtin->iteration != feedback.iteration))) {
    feedback.iterator_kind = CellKind::kObject;
    return;
  }
  feedback.iterator_kind = builtin->kind();
  feedback.iteration = builtin->iteration;
  const auto* over_array = iterator.try_as<ArrayIterator>();
  if (const Object* source = over_array ? over_array->array.get() : nullptr) {
    const bool has_own_length = source->kind() == CellKind::kArray || is_typed(source->element_mode());
    feedback.seen_in_sources |= has_own_length ? mode_set(source->element_mode()) : ElementFeedback::kOther;
  }
}

}  // namespace

Result<Value> op_IteratorStep(Realm& realm, op::IteratorStep& op, Value iterable, Value iterator,
                              Value cursor) {
  if (!iterator.is_hole()) {
    note_iterator(op.payload, iterator);
    return iterator_step_value(realm, {iterator, cursor});
  }
  auto* array = iterable.as<Array>();
  op.payload.seen |= 1U << array->mode;
  if (cursor.as_number() >= array->length) return Value::hole();
  const auto index = static_cast<uint32_t>(cursor.as_number());
  if (const Value item = array->dense_element(index); !item.is_hole()) return item;
  op.payload.seen |= ElementFeedback::kOutOfBounds;
  return array->get(realm, PropertyKey::from_index(index));
}

}  // namespace tercel
