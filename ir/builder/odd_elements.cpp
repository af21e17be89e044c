// Each test that fails sends its path to one shared slow case.

#include "ir/builder/odd_elements.h"

#include "engine/vm/feedback/cached_access.h"
#include "ir/builder/crowded_sites.h"
#include "ir/builder/elements.h"
#include "ir/builder/parts/memory.h"
#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/values.h"
#include "ir/builder/properties.h"
#include "ir/builder/runtime_calls.h"
#include "ir/runtime/helpers.h"

namespace tercel::ir {

namespace {

// Beside the mode of a typed array, this stands for such an array on a resizable buffer.
constexpr uint32_t kResizable = mode_set(ElementMode::kExotic);

class OddAccess {
 public:
  explicit OddAccess(Builder& b) : b_(b), base_(b.registers.input(0)) {
    Node* key = b.registers.input(1);
    if (require(has_type(b, key, kInt32Type))) index_ = unbox(b, key, kInt32Type, anchor(b));
  }

  Node* index() const { return index_; }

  // Goes on where the condition holds, and says whether anything does.
  bool require(Node* condition) {
    slow_.push_back(b_.flow.split(condition));
    return b_.flow.is_reachable();
  }
  void succeed(Node* result = nullptr) { done_.push_back(b_.flow.leave(result)); }

  // `build` takes the base, and ends its path by succeed() or a failed require().
  void if_type(Type type, absl::FunctionRef<void(Node*)> build) {
    if (b_.flow.is_reachable())
      where(has_type(b_, base_, type), [&] { build(unbox(b_, base_, type, anchor(b_))); });
  }

  // The same for each of these modes, once the index is known to be in bounds. It gives the elements for a
  // dense mode, and the array for a typed one.
  void if_in_bounds(uint32_t modes, absl::FunctionRef<void(ElementMode, Node*)> build) {
    if (modes == 0) return;
    if_type(kObjectType, [&](Node* object) {
      Node* actual = load_int32(b_, object, field::kMode);
      // What a typed array holds is read from a constant at once, so no other constant may reach that case.
      const Object* fixed = constant_object(object);
      const uint32_t impossible = fixed ? kAllTypedModes & ~mode_set(fixed->element_mode()) : 0;
      for_each_case(actual, modes & ~(kResizable | impossible), [&](ElementMode mode) {
        Node* owner = is_typed(mode) ? object : load_cell(b_, object, field::kElements, anchor(b_));
        Node* length = is_typed(mode) ? typed_length(b_, object, anchor(b_))
                                      : load_int32(b_, owner, field::kUsed, nullptr, kLengthRange);
        if (require(compare(b_, Condition::kBelow, index_, length))) build(mode, owner);
      });
      if ((modes & kResizable) && b_.flow.is_reachable() &&
          require(equals(b_, load_int32(b_, object, field::kKind), static_cast<int>(TypedArray::kKind))) &&
          require(compare(b_, Condition::kLess, index_, changing_length(b_, object))) &&
          require(compare(b_, Condition::kLessEqual, b_.graph.int32(0), index_))) {
        Node* type = load_int32(b_, object, {offsetof(BufferView, type), Width::kUint8, Place::kImmutable},
                                anchor(b_));
        for_each_case(type, modes & kInlineTypedModes, [&](ElementMode mode) { build(mode, object); });
      }
      slow_.push_back(b_.flow.leave());
    });
  }

  // Null if the element is a hole.
  Node* load_present(Node* elements, ElementMode mode) {
    const Type type = type_in(mode) == kAnyType ? kScriptType | kHoleType : type_in(mode);
    Node* item = load(b_, elements, field::dense_data(mode), rep_for(type), type, anchor(b_), index_);
    return require(invert(b_, has_type(b_, item, kHoleType))) ? item : nullptr;
  }

  Node* finish(Node* (*otherwise)(Builder&)) {
    slow_.push_back(b_.flow.leave());
    b_.flow.merge(std::move(slow_));
    if (b_.flow.is_reachable()) succeed(otherwise(b_));
    return b_.flow.merge(std::move(done_));
  }

 private:
  void for_each_case(Node* actual, uint32_t modes, absl::FunctionRef<void(ElementMode)> build) {
    for (; modes != 0 && b_.flow.is_reachable(); modes &= modes - 1) {
      const int mode = std::countr_zero(modes);
      where(equals(b_, actual, mode), [&] { build(static_cast<ElementMode>(mode)); });
    }
  }
  void where(Node* condition, absl::FunctionRef<void()> build) {
    Path other = b_.flow.split(condition);
    if (b_.flow.is_reachable()) build();
    b_.flow.resume(std::move(other));
  }

  Builder& b_;
  Node* base_;
  Node* index_ = nullptr;
  std::vector<Path> slow_;
  std::vector<Path> done_;
};

// Those of the modes that get a fast path. That of a typed array has guards, and so needs leave to speculate.
uint32_t fast_modes(Builder& b, uint32_t seen, uint32_t dense) {
  constexpr int kMaxTypedModes = 4;
  const uint32_t typed = seen & kInlineTypedModes;
  const bool takes_typed = typed != 0 && b.cursor.speculates() && std::popcount(typed) <= kMaxTypedModes;
  return (seen & dense) | (takes_typed ? typed | (seen & kResizable) : 0);
}

Node* ask_for_any_key(Builder& b) {
  if (!expects_plain_data(b)) return generic(b);
  return finish_plain_read(b, call_helper(b, read_plain_data_by_key, Rep::kValue, kScriptType | kHoleType,
                                          {address(b, &b.cursor.realm()), box(b, b.registers.input(0)),
                                           box(b, b.registers.input(1))}));
}

bool has_many_names(Builder& b) {
  return b.cursor.instruction().payload_as<KeyedCache>().state == CacheState::kMegamorphic;
}

Node* read_any_key(Builder& b) {
  Name* name = b.cursor.speculates() ? constant_name(b.registers.input(1)) : nullptr;
  if (Node* value = name ? read_by_shape(b, b.registers.input(0), name) : nullptr) return value;
  if (!has_many_names(b)) return ask_for_any_key(b);
  return read_at_crowded_site(b, b.registers.input(0), b.registers.input(1),
                              [&] { return ask_for_any_key(b); });
}

Node* write_any_key(Builder& b) {
  if (Name* name = constant_name(b.registers.input(1));
      name && write_by_shape(b, b.registers.input(0), name, b.registers.input(2)))
    return nullptr;
  if (has_many_names(b)) {
    write_at_crowded_site(b, b.registers.input(0), b.registers.input(1), b.registers.input(2));
  } else {
    generic(b);
  }
  return nullptr;
}

Node* has_any_key(Builder& b) {
  const auto ask = [&] { return truthiness(b, generic(b)); };
  Node* answer = call_helper(b, has_plain_element, Rep::kInt32, kInt32Type,
                             {box(b, b.registers.input(0)), box(b, b.registers.input(1))});
  return choose(b, equals(b, answer, kUnknownAnswer), ask, [&] { return equals(b, answer, 1); });
}

}  // namespace

Node* read_where_present(Builder& b, uint32_t seen) {
  const uint32_t modes = fast_modes(b, seen, kDenseModes);
  if (modes == 0 && !(seen & ElementFeedback::kString)) return read_any_key(b);
  if (expects_plain_data(b)) b.checkpoints.current();
  OddAccess access(b);
  access.if_in_bounds(modes, [&](ElementMode mode, Node* owner) {
    if (Node* item = is_typed(mode) ? read_typed_element(b, owner, mode, access.index(), anchor(b))
                                    : access.load_present(owner, mode))
      access.succeed(item);
  });
  if (seen & ElementFeedback::kString) {
    access.if_type(kStringType, [&](Node* string) {
      if (access.require(compare(b, Condition::kBelow, access.index(),
                                 load_int32(b, string, field::kSize, nullptr, kLengthRange))))
        access.succeed(string_from_code(b, character_code(b, string, access.index(), anchor(b))));
    });
  }
  return access.finish(read_any_key);
}

void write_where_present(Builder& b, const KeyedCache& cache) {
  // A typed array has no element that can be defined anew.
  const uint32_t modes = fast_modes(b, cache.elements.seen & (defines_property(b) ? kDenseModes : UINT32_MAX),
                                    kWritableDenseModes);
  if (modes == 0) return static_cast<void>(write_any_key(b));
  Node* value = b.registers.input(2);
  OddAccess access(b);
  access.if_in_bounds(modes, [&](ElementMode mode, Node* elements) {
    if (is_typed(mode)) {
      if (!access.require(has_type(b, value, kNumberType))) return;
      write_typed_element(b, elements, mode, access.index(),
                          value->rep == Rep::kInt32 ? value : unbox(b, value, kNumberType, anchor(b)));
      return access.succeed();
    }
    const bool takes_anything = mode == ElementMode::kValue;
    if (takes_anything ? !access.load_present(elements, mode)
                       : !access.require(has_type(b, value, type_in(mode))))
      return;
    store(b, elements, field::dense_data(mode),
          takes_anything ? value : unbox(b, value, type_in(mode), anchor(b)), access.index());
    access.succeed();
  });
  access.finish(write_any_key);
}

Node* has_where_present(Builder& b, uint32_t seen) {
  if (!(seen & kDenseModes)) return generic(b);
  OddAccess access(b);
  access.if_in_bounds(seen & kDenseModes, [&](ElementMode mode, Node* elements) {
    if (access.load_present(elements, mode)) access.succeed(b.graph.boolean(true));
  });
  return access.finish(has_any_key);
}

}  // namespace tercel::ir
