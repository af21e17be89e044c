// A hot site probes the table in line, and a helper serves what that does not find.
//
// With a fixed name it looks for the one kind of entry that is commonest for that name. Entries of one kind
// differ only in their offset and target, so they share code. With a computed key nothing says what to
// expect, so a read takes a field of any storage, without a branch, and a write takes any boxed field, old or
// new.

#include "ir/builder/crowded_sites.h"

#include <algorithm>
#include <bit>

#include "engine/vm/feedback/cached_access.h"
#include "ir/builder/parts/guards.h"
#include "ir/builder/parts/memory.h"
#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/values.h"
#include "ir/builder/properties.h"
#include "ir/builder/runtime_calls.h"

namespace tercel::ir {

namespace {

using Line = MegamorphicCache::Line;

// Elsewhere the probe costs more to compile than it saves.
constexpr float kMinFrequency = 0.4;

// As CacheEntry::method has them.
constexpr uint32_t kStorageShift = 8 * (offsetof(CacheEntry, storage) - offsetof(CacheEntry, action));
constexpr uint32_t method_of(CacheAction action, Storage storage) {
  return static_cast<uint32_t>(action) | static_cast<uint32_t>(storage) << kStorageShift;
}
constexpr uint32_t kSpilledBit = method_of(CacheAction::kField, Storage::kSpilled);
static_assert(method_of(CacheAction::kField, Storage::kInline) == 0 && std::has_single_bit(kSpilledBit));

// An entry whose method most entries for the name have, or null: a probe that often misses only costs.
const CacheEntry* find_usual(std::span<const Line> lines, const Name* name) {
  const uint32_t wanted = name->index();
  std::vector<const CacheEntry*> entries;
  for (const Line& line : lines) {
    if (line.name == wanted) [[unlikely]]
      entries.push_back(&line.entry);
  }
  if (entries.empty()) return nullptr;
  std::ranges::sort(entries, {}, &CacheEntry::method);
  const CacheEntry* middle = entries[entries.size() / 2];
  const ptrdiff_t hits = std::ranges::count(entries, middle->method(), &CacheEntry::method);
  return 2 * hits >= std::ssize(entries) ? middle : nullptr;
}

bool is_worth_a_probe(Builder& b, Node* base) {
  return (base->type & kObjectType) && !base->is_constant() && !b.virtuals.contents_of(base) &&
         b.inlining.call_frequency() >= kMinFrequency;
}

void write_without_probe(Builder& b, Node* base, Node* key, Node* value) {
  defines_property(b) ? static_cast<void>(generic(b)) : write_megamorphically(b, base, key, value);
}

// Each test that fails sends its path to one shared slow case. Those that give a bool say whether any path
// goes on.
class Probe {
 public:
  Probe(Builder& b, std::span<const Line> lines) : b_(b), lines_(lines) { b.checkpoints.current(); }

  bool require(Node* condition) {
    missed_.push_back(b_.flow.split(condition, Likelihood::kLikely));
    return b_.flow.is_reachable();
  }

  // Goes on where the table has an entry for the base and the name.
  bool find(Node* base, const Name* name) {
    return find_line(base, b_.graph.int32(static_cast<int32_t>(name->index())));
  }
  // A string that has not been interned has no atom, and an index is in no line.
  bool find(Node* base, Node* key) {
    return require(has_type(b_, key, kStringType)) &&
           find_line(base, load_int32(b_, unbox(b_, key, kStringType, anchor(b_)),
                                      field::changing(offsetof(Name, atom))));
  }

  bool require_method(const CacheEntry& like) {
    return require(equals(b_, method_, static_cast<int32_t>(like.method())));
  }
  // A field of the object that takes no more than loads to read.
  bool require_plain_field() {
    static_assert(Storage::kStringRef < Storage::kArrayLength && Storage::kStringRef < Storage::kBinding);
    constexpr auto kLast = static_cast<int32_t>(method_of(CacheAction::kField, Storage::kStringRef));
    return require(equals(b_, with(Op::kAnd, method_, (1 << kStorageShift) - 1), 0)) &&
           require(compare(b_, Condition::kBelowEqual, method_, b_.graph.int32(kLast)));
  }

  Node* target(Type type) { return read(offsetof(Line, entry.target), Rep::kRef, type); }

  Node* load_field(Name* name, Storage storage) {
    const MemoryAccess access = field::named(name, storage, 0);
    Node* owner =
        storage == Storage::kSpilled ? load_cell(b_, object_, field::kSpilled, anchor(b_)) : object_;
    return load(b_, owner, access, rep_for(type_in(storage)), type_in(storage), anchor(b_),
                index_for(access));
  }

  // The steps of tercel::read_field, after require_plain_field.
  Node* load_any_field() {
    constexpr MemoryAccess kHalf = {0, Width::kInt32, Place::kRaw};
    Node* token = anchor(b_);
    Node* row = with(Op::kMultiply, with(Op::kShiftRight, method_, kStorageShift),
                     sizeof(FieldReading) / sizeof(uint32_t));
    const auto reading = [&](int32_t offset) {
      return load(b_, address(b_, kFieldReadings.data()), {offset, Width::kInt32, Place::kImmutable},
                  Rep::kInt32, kInt32Type, token, row);
    };
    // In a packed object these bytes are some field.
    Node* spilled = load_cell(b_, object_, {field::kSpilled.offset, Width::kInt32, Place::kRaw}, token);
    Node* owner = select(b_, equals(b_, method_, kSpilledBit), spilled, object_);
    Node* offset = read(offsetof(Line, entry.offset));
    const auto half = [&](Node* at) {
      return load(b_, owner, kHalf, Rep::kInt32, kInt32Type, token, with(Op::kShiftRight, at, 2));
    };
    Node* low = half(offset);
    Node* high = half(compute(b_, Op::kAdd, offset, reading(offsetof(FieldReading, high_offset))));
    high = compute(b_, Op::kAnd, high, reading(offsetof(FieldReading, high_mask)));
    high = compute(b_, Op::kOr, high, reading(offsetof(FieldReading, tag)));
    Node* bits =
        compute(b_, Op::kOr, compute(b_, Op::kShiftLeft, widen(high), b_.graph.word(32)), widen(low));
    Node* is_null = equals(b_, compute(b_, Op::kOr, low, reading(offsetof(FieldReading, never_null))), 0);
    return emit(b_, {.op = Op::kReinterpret,
                     .rep = Rep::kValue,
                     .type = kScriptType,
                     .inputs = {select(b_, is_null, b_.graph.word(Value::kNull), bits)}});
  }

  // For an entry like this one, whose field is in the object itself. The value fits.
  void store_packed(Name* name, const CacheEntry& like, Node* value) {
    const MemoryAccess access = field::named(name, like.storage, 0);
    Node* shape = like.steps().changes_shape ? target(kCellType) : nullptr;
    store(b_, object_, access, value, index_for(access));
    if (shape) store(b_, object_, field::kShape, shape);
  }

  // Overwrites or adds a boxed field, unless the object needs more room for it.
  void store_boxed(MemoryAccess access, Node* value) {
    Node* action = with(Op::kAnd, method_, ~kSpilledBit);
    Node* adds = equals(b_, action, method_of(CacheAction::kAdd, Storage::kInline));
    if (!require(defines_property(b_) ? adds : compute(b_, Op::kOr, equals(b_, action, 0), adds))) return;
    // Storing may make the value, and so collect and empty the line: read all of that first.
    Node* shape = target(kCellType);
    Node* index = index_for(access);
    std::vector<Path> stored;
    Path spills = b_.flow.split(equals(b_, with(Op::kAnd, method_, kSpilledBit), 0));
    store(b_, object_, access, value, index);
    stored.push_back(b_.flow.leave());
    b_.flow.resume(std::move(spills));
    Node* spilled = load_cell(b_, object_, field::kSpilled, anchor(b_));
    static_assert(ValueArray::kDataOffset == sizeof(Value));
    if (require(compare(b_, Condition::kNotEqual, number_of(spilled), b_.graph.int32(0))) &&
        require(
            compare(b_, Condition::kBelowEqual, index, load_int32(b_, spilled, field::kSize, anchor(b_))))) {
      store(b_, spilled, access, value, index);
      stored.push_back(b_.flow.leave());
    }
    b_.flow.merge(std::move(stored));
    const auto change_shape = [&]() -> Node* {
      store(b_, object_, field::kShape, shape);
      return nullptr;
    };
    choose(b_, adds, change_shape, []() -> Node* { return nullptr; });
  }

  // Ends the path that found an entry, if there is one, and builds the other.
  Node* finish(Node* found, absl::FunctionRef<Node*()> otherwise) {
    std::vector<Path> done;
    done.push_back(b_.flow.leave(found));
    b_.flow.merge(std::move(missed_));
    if (b_.flow.is_reachable()) done.push_back(b_.flow.leave(otherwise()));
    return b_.flow.merge(std::move(done));
  }

  void finish_write(Node* base, Node* key, Node* value) {
    finish(nullptr, [&]() -> Node* {
      write_without_probe(b_, base, key, value);
      return nullptr;
    });
    b_.shapes.forget_all();
  }

 private:
  bool find_line(Node* base, Node* name) {
    if (!require(has_type(b_, base, kObjectType))) return false;
    object_ = unbox(b_, base, kObjectType, anchor(b_));
    Node* shape = number_of(load_cell(b_, object_, field::kShape));
    Node* hash = compute(b_, Op::kAdd, with(Op::kMultiply, shape, MegamorphicCache::spread(1, 0)),
                         with(Op::kMultiply, name, MegamorphicCache::spread(0, 1)));
    Node* line = with(Op::kAnd, with(Op::kShiftRight, hash, MegamorphicCache::kHashShift), lines_.size() - 1);
    line_start_ = with(Op::kMultiply, line, sizeof(Line) / sizeof(uint32_t));
    if (!require(compare(b_, Condition::kEqual, read(offsetof(Line, name)), name)) ||
        !require(compare(b_, Condition::kEqual, read(offsetof(Line, entry.shape)), shape)))
      return false;
    method_ = read(offsetof(Line, entry.action));
    return true;
  }

  Node* with(Op op, Node* left, uint32_t right) {
    return compute(b_, op, left, b_.graph.int32(static_cast<int32_t>(right)));
  }
  Node* widen(Node* bits) { return reinterpret(b_, bits, Rep::kWord); }
  Node* number_of(Node* reference) { return convert(b_, widen(reference), Rep::kInt32); }
  Node* read(size_t offset, Rep rep = Rep::kInt32, Type type = kInt32Type) {
    return load(b_, address(b_, lines_.data()), field::changing(offset), rep, type, anchor(b_), line_start_);
  }
  Node* index_for(MemoryAccess access) {
    return with(Op::kShiftRight, read(offsetof(Line, entry.offset)), std::countr_zero(size_of(access.width)));
  }

  Builder& b_;
  std::span<const Line> lines_;
  Node* object_ = nullptr;
  Node* line_start_ = nullptr;
  Node* method_ = nullptr;
  std::vector<Path> missed_;
};

bool is_worth_a_keyed_probe(Builder& b, Node* base, Node* key) {
  return is_worth_a_probe(b, base) && (key->type & kStringType) &&
         !(b.cursor.instruction().types_seen & kSawTable);
}

}  // namespace

Node* read_at_crowded_site(Builder& b, Node* base, Name* name) {
  const auto ask_helper = [&] {
    return finish_plain_read(
        b, emit(b, {.op = Op::kCallHelper,
                    .rep = Rep::kValue,
                    .type = kScriptType | kHoleType,
                    .inputs = {address(b, &b.cursor.realm()), box(b, base), b.graph.int32(name->index())},
                    .detail = callee_of(read_plain_data)}));
  };
  const std::span<const Line> lines = runtime().megamorphic->reads();
  const CacheEntry* found = is_worth_a_probe(b, base) ? find_usual(lines, name) : nullptr;
  if (!found || (found->action != CacheAction::kConstant && found->action != CacheAction::kAbsent &&
                 !found->is_plain_write()))
    return ask_helper();
  const CacheEntry usual = *found;
  Probe probe(b, lines);
  if (!probe.find(base, name) || !probe.require_method(usual)) return probe.finish(nullptr, ask_helper);
  if (usual.action == CacheAction::kAbsent) return probe.finish(undefined(b), ask_helper);
  if (usual.action == CacheAction::kConstant) return probe.finish(probe.target(kObjectType), ask_helper);
  return probe.finish(probe.load_field(name, usual.storage), ask_helper);
}

void write_at_crowded_site(Builder& b, Node* base, Name* name, Node* value) {
  Node* key = constant(b, PropertyKey::from_name(name).pack());
  if (!is_worth_a_probe(b, base)) return write_without_probe(b, base, key, value);
  const std::span<const Line> lines = runtime().megamorphic->writes();
  const CacheEntry* found = find_usual(lines, name);
  if (found && (!found->is_plain_write() || (defines_property(b) && !found->steps().changes_shape)))
    return write_without_probe(b, base, key, value);
  const CacheEntry usual = found ? *found : CacheEntry{};
  Probe probe(b, lines);
  if (is_boxed(usual.storage)) {
    if (probe.find(base, name)) probe.store_boxed(field::named(name, Storage::kInline, 0), value);
  } else if (const Type type = type_in(usual.storage); probe.require(has_type(b, value, type)) &&
                                                       probe.find(base, name) &&
                                                       probe.require_method(usual)) {
    probe.store_packed(name, usual, unbox(b, value, type, anchor(b)));
  }
  probe.finish_write(base, key, value);
}

Node* read_at_crowded_site(Builder& b, Node* base, Node* key, absl::FunctionRef<Node*()> otherwise) {
  if (!is_worth_a_keyed_probe(b, base, key)) return otherwise();
  Probe probe(b, runtime().megamorphic->reads());
  const bool is_found = probe.find(base, key) && probe.require_plain_field();
  return probe.finish(is_found ? probe.load_any_field() : nullptr, otherwise);
}

void write_at_crowded_site(Builder& b, Node* base, Node* key, Node* value) {
  if (!is_worth_a_keyed_probe(b, base, key)) return write_without_probe(b, base, key, value);
  Probe probe(b, runtime().megamorphic->writes());
  if (probe.find(base, key)) probe.store_boxed({0, Width::kWord, Place::kRaw}, value);
  probe.finish_write(base, key, value);
}

Node* has_own_by_table(Builder& b, Node* base, Node* key, absl::FunctionRef<Node*()> otherwise) {
  if (!is_worth_a_probe(b, base) || !(key->type & kStringType)) return otherwise();
  Probe probe(b, runtime().megamorphic->reads());
  const bool is_found = probe.find(base, key) && probe.require_plain_field();
  return probe.finish(is_found ? b.graph.boolean(true) : nullptr, otherwise);
}

}  // namespace tercel::ir
