// In an inlined function the arguments are nodes already, so most of this makes no code.

#include "ir/builder/arguments.h"

#include "engine/vm/operations/arguments.h"
#include "ir/builder/calls.h"
#include "ir/builder/comparisons.h"
#include "ir/builder/elements.h"
#include "ir/builder/parts/fields.h"
#include "ir/builder/parts/memory.h"
#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/values.h"
#include "ir/builder/properties.h"
#include "ir/builder/runtime_calls.h"

namespace tercel::ir {

namespace {

constexpr int kMaxSpreadArguments = 16;

// Whether a virtual array or `arguments` still has the builtin iterator of arrays.
bool has_builtin_iterator(Builder& b, Node* list) {
  Realm& realm = b.cursor.realm();
  auto* shape = cell_at<Shape>(load_cell(b, list, field::kShape)->constant_bits());
  if (shape == realm.common_shape(CommonShape::kArray)) return true;
  if (!is_arguments_shape(realm, shape)) return false;
  const Property own = shape->find(names().symbol_iterator).value_or(Property{});
  return read_field(b, list, names().symbol_iterator.as_name(), own.storage, own.offset, nullptr) ==
         constant(b, realm.intrinsic(Intrinsic::kArrayValues));
}

// The arguments that the present instruction's list stands for, if that has not been made.
std::optional<Inputs> items_to_spread(Builder& b, bool is_iterable) {
  Node* list = b.registers.input(2);
  if (!b.virtuals.contents_of(list) || !b.cursor.speculates() || !has_builtin_iterator(b, list) ||
      (is_iterable && !b.assume(Protocol::kArrayIteration)))
    return std::nullopt;
  return items_of_virtual(b, list);
}

}  // namespace

std::optional<Inputs> items_of_virtual(Builder& b, Node* list) {
  if (!b.virtuals.contents_of(list)) return std::nullopt;
  const auto kind = static_cast<CellKind>(load_int32(b, list, field::kKind)->int32());
  if (kind != CellKind::kArray && kind != CellKind::kArguments) return std::nullopt;
  const std::optional<Property> length =
      cell_at<Shape>(load_cell(b, list, field::kShape)->constant_bits())->find(names().length);
  const Node* mode = load_int32(b, list, field::kMode);
  Node* elements = load_cell(b, list, field::kElements);
  const bool is_empty = elements == cell(b, runtime().empty_elements);
  if (!length || !mode->is_constant() || (!is_empty && !b.virtuals.contents_of(elements)))
    return std::nullopt;
  Node* count = is_empty ? b.graph.int32(0) : load_int32(b, elements, field::kUsed);
  const MemoryAccess stated = kind == CellKind::kArray
                                  ? field::kArrayLength
                                  : field::named(names().length.as_name(), length->storage, length->offset);
  if (!count->is_constant() || count->int32() > kMaxSpreadArguments ||
      load(b, list, stated, Rep::kValue, kAnyType) != count)
    return std::nullopt;
  Inputs items;
  for (int i = 0; i < count->int32(); ++i) {
    items.push_back(load(b, elements, field::dense_data(static_cast<ElementMode>(mode->int32())), Rep::kValue,
                         kAnyType, nullptr, b.graph.int32(i)));
    if (items.back()->type & kHoleType) return std::nullopt;
  }
  return items;
}

Node* visit_argument_count(Builder& b) {
  if (b.cursor.body().outer) return b.graph.int32(static_cast<int32_t>(b.cursor.body().argument_count));
  return load_int32(b, b.frame_pointer, {offsetof(Frame, argument_count), Width::kInt32, Place::kFrame},
                    nullptr, kLengthRange);
}

Node* visit_load_argument(Builder& b) {
  Node* key = b.registers.input(0);
  Node* hole = constant(b, Value::hole());
  const auto pick = [&] {
    Node* index = unbox(b, key, kInt32Type, anchor(b));
    if (!b.cursor.body().outer) {
      const auto read = [&](Node* token) {
        return load(b, b.frame_pointer, {sizeof(Frame), Width::kWord, Place::kFrame}, Rep::kValue,
                    kScriptType, token, index);
      };
      return within(b, index, visit_argument_count(b), true, read, [&] { return hole; });
    }
    if (index->is_constant()) {
      const auto position = static_cast<uint32_t>(index->int32());
      return position < b.cursor.body().argument_count ? b.registers.get(kFirstArgumentRegister + position)
                                                       : hole;
    }
    Node* result = box(b, hole);
    for (int32_t i = 0; std::cmp_less(i, b.cursor.body().argument_count); ++i) {
      Node* argument = box(b, b.registers.get(kFirstArgumentRegister + i));
      result = select(b, equals(b, index, i), argument, result);
    }
    return result;
  };
  return choose(b, has_type(b, key, kInt32Type), pick, [&] { return hole; }, Likelihood::kLikely);
}

Node* visit_apply_test(Builder& b) {
  const auto* method = constant_as<NativeFunction>(b.registers.input(0));
  if (!method || method->known != KnownBuiltin::kFunctionApply) return generic(b);
  return type_test(b, b.registers.input(1), TypeName::kFunction);
}

Node* visit_forward_arguments(Builder& b) {
  if (!b.cursor.body().outer) return generic(b);
  CallInfo info{b.registers.input(0), b.registers.input(1)};
  for (uint32_t i = 0; i < b.cursor.body().argument_count; ++i)
    info.arguments.push_back(b.registers.get(kFirstArgumentRegister + i));
  return call(b, std::move(info));
}

Node* visit_call_spread(Builder& b, bool is_iterable, const Inputs& leading) {
  std::optional<Inputs> items = items_to_spread(b, is_iterable);
  if (!items) return generic(b);
  items->insert(items->begin(), leading.begin(), leading.end());
  return call(b, {b.registers.input(0), b.registers.input(1), std::move(*items)});
}

Node* visit_construct_spread(Builder& b, bool is_iterable) {
  std::optional<Inputs> items = items_to_spread(b, is_iterable);
  Node* made =
      items ? construct_inline(b, {b.registers.input(0), nullptr, std::move(*items), b.registers.input(1)})
            : nullptr;
  return made ? made : generic(b);
}

}  // namespace tercel::ir
