// A hot site probes the table in line, for the one kind of entry that is commonest for its name. Entries of
// one kind differ only in their offset and target, so they share code. A helper serves the rest.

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

// An entry whose method most entries for the name have, or null: a probe that often misses only costs.
const CacheEntry* find_usual(std::span<const Line> lines, const Name* name) {
  std::vector<const CacheEntry*> entries;
  for (const Line& line : lines) {
    if (line.name == name->index()) entries.push_back(&line.entry);
  }
  if (entries.empty()) return nullptr;
  std::ranges::sort(entries, {}, &CacheEntry::method);
  const CacheEntry* middle = entries[entries.size() / 2];
  const ptrdiff_t hits = std::ranges::count(entries, middle->method(), &CacheEntry::method);
  return 2 * hits >= std::ssize(entries) ? middle : nullptr;
}

class Probe {
 public:
  Probe(Builder& b, std::span<const Line> lines, Name* name) : b_(b), lines_(lines), name_(name) {}

  // What the probe will look for. Nothing if the site is not worth one.
  std::optional<CacheEntry> usual(Node* base) const {
    const bool is_unknown =
        (base->type & kObjectType) && !base->is_constant() && !b_.virtuals.contents_of(base);
    if (!is_unknown || b_.inlining.call_frequency() < kMinFrequency) return {};
    const CacheEntry* entry = find_usual(lines_, name_);
    return entry ? std::optional(*entry) : std::nullopt;
  }

  // Goes on where the condition holds, and says whether anything does.
  bool require(Node* condition) {
    missed_.push_back(b_.flow.split(condition, Likelihood::kLikely));
    return b_.flow.is_reachable();
  }

  // The same, where the table has an entry for the base that is like this one.
  bool find(Node* base, const CacheEntry& like) {
    if (!require(has_type(b_, base, kObjectType))) return false;
    object_ = unbox(b_, base, kObjectType, anchor(b_));
    Node* shape = convert(
        b_,
        emit(b_,
             {.op = Op::kReinterpret, .rep = Rep::kWord, .inputs = {load_cell(b_, object_, field::kShape)}}),
        Rep::kInt32);
    Node* hash = with(Op::kAdd, with(Op::kMultiply, shape, MegamorphicCache::spread(1, 0)),
                      MegamorphicCache::spread(0, name_->index()));
    Node* line = with(Op::kAnd, with(Op::kShiftRight, hash, MegamorphicCache::kHashShift), lines_.size() - 1);
    line_start_ = with(Op::kMultiply, line, sizeof(Line) / sizeof(uint32_t));
    return require(equals(b_, read(offsetof(Line, name)), static_cast<int32_t>(name_->index()))) &&
           require(compare(b_, Condition::kEqual, read(offsetof(Line, entry.shape)), shape)) &&
           require(equals(b_, read(offsetof(Line, entry.action)), static_cast<int32_t>(like.method())));
  }

  Node* object() const { return object_; }
  Node* target(Type type) { return read(offsetof(Line, entry.target), Rep::kRef, type); }

  struct Field {
    Node* owner;
    MemoryAccess access;
    Node* index;
  };
  Field locate(Storage storage) {
    const MemoryAccess access = field::named(name_, storage, 0);
    return {storage == Storage::kSpilled ? load_cell(b_, object_, field::kSpilled, anchor(b_)) : object_,
            access,
            with(Op::kShiftRight, read(offsetof(Line, entry.offset)),
                 std::countr_zero(static_cast<uint32_t>(size_of(access.width))))};
  }

  // Ends the path that found an entry, if there is one, and builds the other.
  Node* finish(Node* found, absl::FunctionRef<Node*()> otherwise) {
    std::vector<Path> done;
    done.push_back(b_.flow.leave(found));
    b_.flow.merge(std::move(missed_));
    if (b_.flow.is_reachable()) done.push_back(b_.flow.leave(otherwise()));
    return b_.flow.merge(std::move(done));
  }

 private:
  Node* with(Op op, Node* left, uint32_t right) {
    return compute(b_, op, left, b_.graph.int32(static_cast<int32_t>(right)));
  }
  Node* read(size_t offset, Rep rep = Rep::kInt32, Type type = kInt32Type) {
    return load(b_, address(b_, lines_.data()), field::changing(offset), rep, type, anchor(b_), line_start_);
  }

  Builder& b_;
  std::span<const Line> lines_;
  Name* name_;
  Node* object_ = nullptr;
  Node* line_start_ = nullptr;
  std::vector<Path> missed_;
};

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
  Probe probe(b, runtime().megamorphic->reads(), name);
  const std::optional<CacheEntry> usual = probe.usual(base);
  if (!usual || (usual->action != CacheAction::kConstant && usual->action != CacheAction::kAbsent &&
                 !usual->is_plain_write()))
    return ask_helper();
  b.checkpoints.current();
  if (!probe.find(base, *usual)) return probe.finish(nullptr, ask_helper);
  if (usual->action == CacheAction::kAbsent) return probe.finish(undefined(b), ask_helper);
  if (usual->action == CacheAction::kConstant) return probe.finish(probe.target(kObjectType), ask_helper);
  const auto [owner, access, index] = probe.locate(usual->storage);
  const Type type = type_in(usual->storage);
  return probe.finish(load(b, owner, access, rep_for(type), type, anchor(b), index), ask_helper);
}

void write_at_crowded_site(Builder& b, Node* base, Name* name, Node* value) {
  const auto ask_helper = [&]() -> Node* {
    write_megamorphically(b, base, constant(b, PropertyKey::from_name(name).pack()), value);
    return nullptr;
  };
  Probe probe(b, runtime().megamorphic->writes(), name);
  const std::optional<CacheEntry> usual = probe.usual(base);
  // A new spilled property may need room.
  if (!usual || !usual->is_plain_write() ||
      (usual->storage == Storage::kSpilled && usual->steps().changes_shape))
    return static_cast<void>(ask_helper());
  b.checkpoints.current();
  const Type type = type_in(usual->storage);
  const bool takes_anything = type == kScriptType;
  if ((takes_anything || probe.require(has_type(b, value, type))) && probe.find(base, *usual)) {
    // Storing may make the value, and so collect and empty the line: read all of that first.
    Node* shape = usual->steps().changes_shape ? probe.target(kCellType) : nullptr;
    const auto [owner, access, index] = probe.locate(usual->storage);
    store(b, owner, access, takes_anything ? value : unbox(b, value, type, anchor(b)), index);
    if (shape) {
      store(b, probe.object(), field::kShape, shape);
      b.shapes.forget_all();
    }
  }
  probe.finish(nullptr, ask_helper);
}

}  // namespace tercel::ir
