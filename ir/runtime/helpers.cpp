// What optimized code calls while it runs. Most are thin wrappers with plain arguments.

#include "ir/runtime/helpers.h"

#include <cmath>
#include <cstring>

#include "engine/builtins/collections/collection_iterator.h"
#include "engine/builtins/collections/lookup.h"
#include "engine/builtins/text/search.h"
#include "engine/builtins/text/strings.h"
#include "engine/object/typed_array.h"
#include "engine/value/bigint.h"
#include "engine/value/short_text.h"
#include "engine/vm/core/tiers.h"
#include "engine/vm/diagnostics/property_errors.h"
#include "engine/vm/feedback/cached_access.h"
#include "engine/vm/operations/array_sites.h"
#include "engine/vm/operations/calls.h"
#include "engine/vm/operations/operations.h"

namespace tercel::ir {

namespace {

void publish(Frame* frame, const InlineSite* site) {
  frame->site = reinterpret_cast<uintptr_t>(site) | Frame::kOptimizedSite;
  runtime().top_frame = frame;
}

[[gnu::noinline]] int32_t order_of_views(String* left, String* right) {
  const StringView text = left->view();
  return text.compare(right->view());
}

[[gnu::noinline]] Value concatenate_slowly(Value left, Value right) {
  return Result<Value>(String::concat(left.as_string(), right.as_string())).value();
}

bool flatten_both(Value first, Value second) {
  return !first.as_string()->try_flatten().threw() && !second.as_string()->try_flatten().threw();
}

template <class Op, class Operation>
uintptr_t address_of(Operation operation) {
  if constexpr (Op::kEffects & kTierOnly) {
    return 0;
  } else {
    return reinterpret_cast<uintptr_t>(operation(0));
  }
}

}  // namespace

[[clang::preserve_most]] void* allocate_slowly(Frame* frame, const InlineSite* site, size_t size) {
  publish(frame, site);
  return Heap::current().allocate(size);
}

[[clang::preserve_most]] void flatten(Frame* frame, const InlineSite* site, uint32_t string) {
  publish(frame, site);
  cell_at<String>(string)->view();
}

[[clang::preserve_most]] void remember_field(Frame*, uint32_t cell, int32_t offset) {
  cell_at(cell)->barrier(cell_at(cell)->at<char>(offset));
}

[[clang::preserve_most]] void remember_element(Frame*, uint32_t elements, int32_t index) {
  cell_at(elements)->barrier(cell_at(elements)->at<Value>(Elements::kDataOffset) + index);
}

[[clang::preserve_most]] int32_t wrap_slowly(Frame*, uintptr_t, uint64_t double_bits) {
  return wrap_large_to_int32(std::bit_cast<double>(double_bits));
}

uintptr_t operation_address(Opcode opcode) {
  switch (opcode) {
#define OPCODE(Name, outputs, inputs, Payload, effects) \
  case Opcode::k##Name: return address_of<op::Name>([](auto) { return op_##Name; });
#include "engine/bytecode/opcodes.def"
  }
  TERCEL_UNREACHABLE();
}

int32_t is_truthy(Value value) { return to_boolean(value); }

int32_t switch_index(Value value, int32_t lowest) {
  if (value.is_double()) value = Value::number(value.as_double() + 0.0);
  return value.is_int32() ? value.payload() - lowest : -1;
}

Value type_name_of(Value value) { return type_of(value); }

double from_big_endian_float(uint32_t bytes) { return std::bit_cast<float>(__builtin_bswap32(bytes)); }

double from_big_endian_double(uint64_t bytes) { return std::bit_cast<double>(__builtin_bswap64(bytes)); }

uint32_t to_big_endian_float(double value) {
  return __builtin_bswap32(std::bit_cast<uint32_t>(static_cast<float>(value)));
}

uint64_t to_big_endian_double(double value) { return __builtin_bswap64(std::bit_cast<uint64_t>(value)); }

int32_t are_strictly_equal(Value left, Value right) {
  if (left.is_string() && right.is_string()) {
    const String* first = left.as_string();
    const String* second = right.as_string();
    if (first->length() != second->length()) return 0;
    if (first->length() <= kTextBlock && are_flat_and_narrow(first, second))
      return find_differences(first, second, first->length()) == 0;
  }
  return strictly_equal(left, right);
}

int32_t order_of_strings(Value left, Value right) {
  String* first = left.as_string();
  String* second = right.as_string();
  const uint32_t common = std::min(first->length(), second->length());
  if (are_flat_and_narrow(first, second)) {
    if (const uint32_t differences = find_differences(first, second, std::min(common, kTextBlock))) {
      const int at = std::countr_zero(differences);
      return first->chars<uint8_t>()[at] - second->chars<uint8_t>()[at];
    }
    if (common <= kTextBlock) return static_cast<int32_t>(first->length() - second->length());
  }
  return order_of_views(first, second);
}

int32_t order_of_bigints(Value left, Value right) { return left.as_bigint()->compare(right.as_bigint()); }

Value combine_bigints(Value left, Value right, int32_t operation) {
  return Result<Value>(
             BigInt::apply(static_cast<BigIntOperation>(operation), left.as_bigint(), right.as_bigint()))
      .value();
}

Value bigint_of_signed(int64_t value) { return BigInt::from_int64(value); }

Value create_array_of_length(Realm& realm, int32_t length, uint32_t site) {
  return Result<Value>(create_array_at(realm, length, site != 0 ? cell_at(site) : nullptr)).value();
}

uint32_t copy_elements(uint32_t model) {
  const auto* original = cell_at<Elements>(model);
  const size_t bytes = original->used * element_size(static_cast<ElementMode>(original->mode));
  auto* copy = Heap::current().make<Elements>(Elements::kDataOffset + bytes);
  copy->mode = original->mode;
  copy->word = copy->used = original->used;
  std::memcpy(copy->values(), original->values(), bytes);
  return copy->index();
}

Value concatenate(Value left, Value right) {
  if (String* joined = concat_quickly(left.as_string(), right.as_string())) [[likely]]
    return joined;
  return concatenate_slowly(left, right);
}

Value string_of_code(int32_t code) { return String::from_code_unit(code); }

int32_t code_point_in(Value string, int32_t index) {
  return static_cast<int32_t>(code_point_at(string.as_string()->view(), index));
}

int32_t index_of_text(Value string, Value wanted, int32_t start) {
  if (!flatten_both(string, wanted)) return kSearchFailed;
  return string_index_of(string.as_string()->view(), wanted.as_string()->view(), start);
}

int32_t text_occurs_at(Value string, Value wanted, int32_t start) {
  return flatten_both(string, wanted) ? occurs_at(string.as_string(), wanted.as_string(), start)
                                      : kSearchFailed;
}

Value part_of_text(Value string, int32_t begin, int32_t end) {
  return string.as_string()->try_flatten().threw() ? Value::exception()
                                                   : string.as_string()->substring(begin, end);
}

int32_t reserve_spilled_slot(Value object, int32_t offset) {
  reserve_spilled(object.as_object(), offset);
  return 0;
}

int32_t put_dense_element(Value base, int32_t index, Value value) {
  if (Array* array = Array::if_plain(base);
      array && std::cmp_equal(index, array->elements->used) && array->elements->used < Elements::kMaxCapacity)
    return !array->put_element(index, value).threw();
  Object* object = base.as_object();
  if (!is_writable_dense(object->element_mode()) || !object->stays_dense_with(index) ||
      (!Array::if_plain(base) && object->dense_element(index).is_hole()))
    return 0;
  return !object->put_element(index, value).threw();
}

int32_t has_plain_element(Value base, Value key) {
  const Array* array = key.is_int32() && key.as_int32() >= 0 ? Array::if_plain(base) : nullptr;
  return array ? !array->dense_element(key.payload()).is_hole() : kUnknownAnswer;
}

int32_t length_of_typed_array(Value array) {
  return std::min<size_t>(array.as<TypedArray>()->length(), INT32_MAX);
}

int32_t release_unused_elements(Value array) {
  array.as<Array>()->release_unused();
  return 0;
}

int32_t map_contains(Value map, Value key) { return map_has(map.as_object(), key); }

int32_t set_contains(Value set, Value key) { return set_has(set.as_object(), key); }

Value map_lookup(Value map, Value key) { return map_get(map.as_object(), key); }

int32_t put_in_collection(Value collection, Value key, Value value) {
  return collection.as<Collection>()->size() < Collection::kMaxSize &&
         !collection.as<Collection>()->put(key, value).threw();
}

const void* step_collection_iterator(Value iterator) { return iterator.as<CollectionIterator>()->next(); }

Value call_in_frame(Realm& realm, Frame* frame) {
  if (!is_callable(frame->callee))
    return Result<Value>(throw_culprit_is_not(realm, frame->callee, "a function")).value();
  return frame->callee.as<Callable>()->executable->entry(frame, heap_base, frame->argument_count);
}

Value construct_in_frame(Realm& realm, Frame* frame) {
  Frame* const caller = runtime().top_frame;
  frame->receiver = create_receiver(realm, frame->callee, frame->new_target).value();
  if (frame->receiver.is_exception()) return frame->receiver;
  const Value result =
      frame->callee.as<Callable>()->executable->entry(frame, heap_base, frame->argument_count);
  if (result.is_object() || result.is_exception()) return result;
  runtime().top_frame = caller;
  return finish_construction(realm, result, frame->receiver).value();
}

int32_t inherits_from(Value value, Value prototype) {
  if (!value.is_object()) return 0;
  const Value answer = tercel::inherits_from(value.as_object(), prototype.payload());
  if (!answer.is_hole()) return answer.is_true();
  for (const Object* link = value.as_object(); link->kind() != CellKind::kProxy;) {
    const Ref<Object> next = link->shape()->prototype;
    if (!next || next.index() == prototype.payload()) return static_cast<bool>(next);
    link = &*next;
  }
  return 2;
}

int32_t write_megamorphic(Value base, Value key, Value value) {
  const uint32_t name = known_name(key);
  if (name == 0 || !base.is_object()) return 0;
  if (const CacheEntry* entry = runtime().megamorphic->find_write(base.as_object()->word, name);
      entry && write_cached(*entry, base.as_object(), value))
    return 1;
  Slot* slot = find_in_table(base, name, kWritable);
  if (slot) slot->set(&*base.as_object()->spilled, value);
  return slot != nullptr;
}

int32_t observe_call(Value callee, const Frame* frame) {
  frame ? runtime().observers.note_pure_call(callee, frame)
        : runtime().observers.note_impurity(Reason::kReachedCode, callee);
  return 0;
}

int32_t observe_typed_read(Value array) {
  array.as<TypedArray>()->note_read();
  return 0;
}

int32_t take_sample(Frame* frame, const InlineSite* site) {
  publish(frame, site);
  runtime().observers.offer_sample(Tier::kOptimizing);
  return 0;
}

int32_t compare_with_memory(uintptr_t base, int32_t is_cell, int32_t offset, int32_t index, int32_t width,
                            uint64_t loaded) {
  const auto kind = static_cast<Width>(width);
  const char* start = is_cell ? cell_at(base)->at<char>(0) : reinterpret_cast<const char*>(base);
  const char* place = start + offset + int64_t{index} * size_of(kind);
  if (kind != Width::kFloat32 && kind != Width::kFloat64) {
    TERCEL_CHECK(std::memcmp(place, &loaded, size_of(kind)) == 0);
    return 0;
  }
  float narrow = 0;
  double wide = 0;
  std::memcpy(kind == Width::kFloat32 ? static_cast<void*>(&narrow) : &wide, place, size_of(kind));
  const double held = kind == Width::kFloat32 ? narrow : wide;
  const double number = Value::from_bits(loaded).as_number();
  TERCEL_CHECK(held == number || (std::isnan(held) && std::isnan(number)));
  return 0;
}

}  // namespace tercel::ir
