// The templates of named properties. Each is made for the action that its site's cache had, but reads the
// shape, offset and target from the cache, so it stays quick for as long as the site needs that action.

#include "engine/object/typed_array.h"
#include "engine/vm/caches.h"
#include "tiers/template/templates.h"

namespace tercel::templates {

namespace {

// Where the code finds the cache entry whose shape has matched.
class MatchedEntry {
 public:
  explicit MatchedEntry(const Mem& start) : start_(start) {}
  Mem operator[](Member member) const {
    Mem part = start_.cloneAdjusted(member.offset);
    part.setSize(member.size);
    return part;
  }

 private:
  Mem start_;
};

bool is_keyed(const Instruction& op) {
  return op.opcode == Opcode::kGetElement || op.opcode == Opcode::kSetElement ||
         op.opcode == Opcode::kDefineElement;
}

bool is_primitive(const CacheEntry& entry) { return entry.shape->object_kind < CellKind::kObject; }

// How many of the site's entries, from the first on, the first one's template serves.
size_t count_alike(const PropertyCache& cache) {
  size_t count = 1;
  if (!cache.more) return count;
  for (size_t i = 0; i < CacheList::kSize; ++i) {
    const CacheEntry& entry = cache.more->entries[i];
    if (entry.shape && entry.action == cache.first.action) count = i + 2;
  }
  return count;
}

void guard_key(Emitter& a, const Instruction& op, const PropertyCache& cache) {
  if (!is_keyed(op)) return;
  a.guard_tag(op.input(1), kind_of(cache.name) == CellKind::kSymbol ? kSymbolTag : kStringTag);
  a.load_payload(edx, op.input(1));
  a.cmp(edx, a.data(cache.name));
  a.jne(a.slow());
}

// Finds the entry for the object, whose index it leaves in ecx. It may take rsi.
MatchedEntry match_shape(Emitter& a, const Instruction& op, const PropertyCache& cache) {
  guard_key(a, op, cache);
  a.guard_tag(op.input(0), kObjectTag);
  a.load_payload(ecx, op.input(0));
  a.mov(edx, a.field(rcx, MEMBER(Cell, word)));
  a.cmp(edx, a.data(cache.first.shape));
  const size_t count = count_alike(cache);
  if (count == 1) {
    a.jne(a.slow());
    return MatchedEntry(a.data(cache.first));
  }
  const Label found = a.newLabel();
  a.lea(rsi, a.data(cache.first));
  a.short_().je(found);
  a.mov(esi, a.data(cache.more));
  a.test(esi, esi);
  a.jz(a.slow());
  a.lea(rsi, a.field(rsi, {offsetof(CacheList, entries), 0}));
  for (size_t i = 1; i < CacheList::kSize; ++i) {
    a.cmp(edx, ptr(rsi, offsetof(CacheEntry, shape)));
    a.short_().je(found);
    a.add(rsi, sizeof(CacheEntry));
  }
  a.cmp(edx, ptr(rsi, offsetof(CacheEntry, shape)));
  a.jne(a.slow());
  a.bind(found);
  return MatchedEntry(ptr(rsi));
}

void guard_action(Emitter& a, const MatchedEntry& entry, const CacheEntry& expected) {
  a.cmp(entry[MEMBER(CacheEntry, action)], static_cast<uint8_t>(expected.action));
  a.jne(a.slow());
  if (expected.action != CacheAction::kAdd && expected.action != CacheAction::kHolderField) return;
  a.cmp(entry[MEMBER(CacheEntry, storage)], static_cast<uint8_t>(expected.storage));
  a.jne(a.slow());
}

uint32_t tag_for(Storage storage) {
  switch (storage) {
    case Storage::kInt32:
    case Storage::kArrayLength: return kInt32Tag;
    case Storage::kObjectRef: return kObjectTag;
    case Storage::kStringRef: return kStringTag;
    default: return 0;
  }
}

// Reads from the object whose index is in ecx.
void load_field(Emitter& a, const MatchedEntry& entry, Storage storage) {
  if (storage == Storage::kArrayLength) {
    a.mov(eax, a.field(rcx, MEMBER(Array, length)));
    a.test(eax, eax);
    a.js(a.slow());
    return a.box(rax, kInt32Tag);
  }
  if (storage == Storage::kSpilled || storage == Storage::kBinding)
    a.mov(ecx, a.field(rcx, MEMBER(Object, spilled)));
  a.mov(edx, entry[MEMBER(CacheEntry, offset)]);
  a.add(rdx, kBase);
  if (storage == Storage::kBinding) {
    a.mov(ecx, a.field(rdx, rcx, {0, sizeof(uint32_t)}));
    a.mov(rax, a.field(rcx, MEMBER(Binding, value)));
    a.cmp(rax, Value::kHole);
    a.je(a.slow());
    return;
  }
  if (tag_for(storage) == 0) return static_cast<void>(a.mov(rax, a.field(rdx, rcx, {0, sizeof(Value)})));
  a.mov(eax, a.field(rdx, rcx, {0, sizeof(uint32_t)}));
  a.box(rax, tag_for(storage));
  if (storage == Storage::kInt32) return;
  a.load(rdx, Value::null());
  a.test(eax, eax);
  a.cmovz(rax, rdx);
}

bool is_typed_array_length(const CacheEntry& entry) {
  if (entry.action != CacheAction::kAccessor) return false;
  const auto* getter = cell_at<Object>(entry.target.index())->try_as<NativeFunction>();
  return getter && getter->known == KnownBuiltin::kTypedArrayLength;
}

void load_typed_array_length(Emitter& a, const MatchedEntry& entry) {
  a.mov(edx, entry[MEMBER(CacheEntry, target)]);
  guard_builtin(a, rdx, KnownBuiltin::kTypedArrayLength);
  a.cmp(a.field(rcx, MEMBER(Cell, mode)), static_cast<uint8_t>(ElementMode::kExotic));
  a.jbe(a.slow());
  a.guard_invariant(Invariant::kNoDetachedBuffers, a.slow());
  a.mov(rax, a.field(rcx, MEMBER(BufferView, fixed_length)));
  a.cmp(rax, INT32_MAX);
  a.ja(a.slow());
  a.box(rax, kInt32Tag);
}

void read_from_string(Emitter& a, const Instruction& op, const PropertyCache& cache) {
  const CacheEntry& expected = cache.first;
  const bool is_length = expected.action == CacheAction::kStringLength;
  if (expected.shape.get() != a.realm().common_shape(CommonShape::kString) ||
      (!is_length && expected.action != CacheAction::kConstant))
    return a.run_handler();
  a.pin(is_length ? kInt32Tag : kObjectTag);
  guard_key(a, op, cache);
  a.guard_tag(op.input(0), kStringTag);
  if (!is_length || is_keyed(op)) {
    a.cmp(a.data(cache.first.shape), static_cast<int32_t>(expected.shape.index()));
    a.jne(a.slow());
    guard_action(a, MatchedEntry(a.data(cache.first)), expected);
  }
  if (is_length) {
    a.load_payload(ecx, op.input(0));
    a.mov(eax, a.field(rcx, MEMBER(Cell, word)));
  } else {
    a.mov(eax, a.data(cache.first.target));
  }
  a.box(rax, is_length ? kInt32Tag : kObjectTag);
}

}  // namespace

void emit_read(Emitter& a, Instruction& op) {
  const auto& cache = op.payload_as<PropertyCache>();
  const CacheEntry& expected = cache.first;
  if (!expected.shape) return a.run_handler();
  if (is_primitive(expected)) return read_from_string(a, op, cache);
  const bool is_field =
      expected.action <= CacheAction::kBinding || expected.action == CacheAction::kHolderField;
  if (is_field) {
    a.pin(tag_for(expected.storage));
  } else if (expected.action == CacheAction::kConstant) {
    a.pin(kObjectTag);
  } else if (expected.action != CacheAction::kAbsent && !is_typed_array_length(expected)) {
    return a.run_handler();
  }
  const MatchedEntry entry = match_shape(a, op, cache);
  guard_action(a, entry, expected);
  switch (expected.action) {
    case CacheAction::kConstant: a.mov(eax, entry[MEMBER(CacheEntry, target)]); return a.box(rax, kObjectTag);
    case CacheAction::kAbsent: return a.load(rax, Value::undefined());
    case CacheAction::kAccessor: return load_typed_array_length(a, entry);
    case CacheAction::kHolderField: a.mov(ecx, entry[MEMBER(CacheEntry, target)]); [[fallthrough]];
    default: load_field(a, entry, expected.storage);
  }
}

Gp load_for_storage(Emitter& a, const Gp& to, Register from, Storage storage) {
  if (storage == Storage::kDouble) {
    a.load_number(xmm0, from);
    a.movq(to, xmm0);
    return to;
  }
  const uint32_t tag = tag_for(storage);
  if (tag == 0) {
    a.load(to, from);
    return to;
  }
  if (tag == kInt32Tag || a.known_tag(from) == tag) {
    a.guard_tag(from, tag);
    a.load_payload(to, from);
  } else if (a.constant(from) == Value::null()) {
    a.xor_(to.r32(), to.r32());
  } else {
    const Label other = a.newLabel();
    const Label loaded = a.newLabel();
    a.guard_tag(from, tag, other);
    a.load_payload(to, from);
    a.bind(loaded);
    const Emitter::OutOfLine cold(a, other);
    a.compare(from, Value::null());
    a.jne(a.slow());
    a.xor_(to.r32(), to.r32());
    a.jmp(loaded);
  }
  return to.r32();
}

void emit_write(Emitter& a, Instruction& op) {
  const auto& cache = op.payload_as<PropertyCache>();
  const CacheEntry& expected = cache.first;
  const bool adds = expected.action == CacheAction::kAdd;
  if (!expected.shape || (expected.action > CacheAction::kStringRef && !adds)) return a.run_handler();
  const Register value = op.input(is_keyed(op) ? 2 : 1);
  const MatchedEntry entry = match_shape(a, op, cache);
  guard_action(a, entry, expected);
  const Gp bits = load_for_storage(a, rdi, value, expected.storage);
  a.mov(edx, entry[MEMBER(CacheEntry, offset)]);
  Gp holder = rcx;
  if (expected.storage == Storage::kSpilled) {
    holder = r9;
    a.mov(r9d, a.field(rcx, MEMBER(Object, spilled)));
    if (adds) {
      a.test(r9d, r9d);
      a.jz(a.slow());
      a.mov(eax, edx);
      a.shr(eax, 3);
      a.cmp(eax, a.field(r9, MEMBER(Cell, word)));
      a.ja(a.slow());
    }
  }
  if (adds) {
    a.mov(eax, entry[MEMBER(CacheEntry, target)]);
    a.mov(a.field(rcx, MEMBER(Cell, word)), eax);
  }
  a.lea(rax, a.field(holder, {0, 0}));
  a.mov(ptr(rax, rdx), bits);
  if (expected.storage != Storage::kInt32 && expected.storage != Storage::kDouble)
    a.write_barrier(holder, ptr(rax, rdx), value);
}

void emit_instance_of(Emitter& a, Instruction& op) {
  const auto& cache = op.payload_as<InstanceOfCache>();
  if (cache.state == CacheState::kMegamorphic) return a.run_handler();
  const Label next_link = a.newLabel();
  a.guard_tag(op.input(1), kObjectTag);
  a.load_payload(edx, op.input(1));
  a.cmp(edx, a.data(cache.constructor));
  a.jne(a.slow());
  a.load_payload(ecx, op.input(0));
  a.load(rax, Value::boolean(false));
  a.guard_tag(op.input(0), kObjectTag, a.done());
  a.bind(next_link);
  a.test(a.field(rcx, MEMBER(Cell, flags)), Object::kExoticNames);
  a.jnz(a.slow());
  a.mov(ecx, a.field(rcx, MEMBER(Cell, word)));
  a.mov(ecx, a.field(rcx, MEMBER(Shape, prototype)));
  a.test(ecx, ecx);
  a.jz(a.done());
  a.cmp(ecx, a.data(cache.prototype));
  a.jne(next_link);
  a.load(rax, Value::boolean(true));
}

}  // namespace tercel::templates
