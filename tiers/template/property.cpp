// The templates of named properties. Each is made for the action that its site's cache had, but reads the
// shape, offset and target from the cache, so it stays quick for as long as the site needs that action.

#include <absl/container/inlined_vector.h>

#include <algorithm>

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

bool is_for_objects(const CacheEntry& entry) { return entry.shape->object_kind >= CellKind::kObject; }

bool has_storage(const CacheEntry& entry) {
  return entry.action == CacheAction::kAdd || entry.action == CacheAction::kHolderField ||
         entry.action == CacheAction::kOwnAccessor;
}

// The entries of a site that have a template: one for each thing to do.
struct Cases {
  template <class Filter>
  Cases(Emitter& a, const PropertyCache& cache, Filter has_template) {
    const Shape* string = a.realm().common_shape(CommonShape::kString);
    for_each_entry(cache, [&](const CacheEntry& entry) {
      ++entry_count;
      if (!has_template(entry) || (!is_for_objects(entry) && entry.shape.get() != string)) {
        has_others = true;
        return;
      }
      (is_for_objects(entry) ? has_objects : has_strings) = true;
      const auto is_alike = [&](const CacheEntry& other) {
        return other.action == entry.action && (!has_storage(entry) || other.storage == entry.storage);
      };
      if (std::ranges::none_of(entries, is_alike)) entries.push_back(entry);
    });
  }

  absl::InlinedVector<CacheEntry, CacheList::kSize + 1> entries;
  size_t entry_count = 0;
  bool has_objects = false;
  bool has_strings = false;
  bool has_others = false;  // Entries that are left to the handler.
};

void use_handler(Emitter& a, const PropertyCache& cache) {
  if (cache.state == CacheState::kMegamorphic) return a.run_handler();
  if (cache.state == CacheState::kUnreached) a.note_unreached();
  a.miss();
}

void guard_key(Emitter& a, const Instruction& op, const PropertyCache& cache) {
  if (!is_keyed(op)) return;
  a.guard_tag(op.input(1), kind_of(cache.name) == CellKind::kSymbol ? kSymbolTag : kStringTag);
  a.load_payload(edx, op.input(1));
  a.cmp(edx, a.data(cache.name));
  a.jne(a.slow());
}

// Leaves the base's index in ecx, and the shape that caches know it by in edx.
void load_shape(Emitter& a, Register base, const Cases& cases) {
  const auto load_string = [&] {
    a.guard_tag(base, kStringTag);
    a.load_payload(ecx, base);
    a.mov(edx, a.realm().common_shape(CommonShape::kString)->index());
  };
  if (!cases.has_objects) return load_string();
  const Label not_object = cases.has_strings ? a.newLabel() : a.slow();
  a.guard_tag(base, kObjectTag, not_object);
  a.load_payload(ecx, base);
  a.mov(edx, a.field(rcx, MEMBER(Cell, word)));
  if (!cases.has_strings) return;
  const Label loaded = a.newLabel();
  a.bind(loaded);
  const Emitter::OutOfLine cold(a, not_object);
  load_string();
  a.jmp(loaded);
}

// Finds the entry for the shape in edx. It may take rsi.
MatchedEntry match_shape(Emitter& a, const PropertyCache& cache, size_t entry_count) {
  a.cmp(edx, a.data(cache.first.shape));
  if (entry_count == 1) {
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
  for (size_t i = 2; i < entry_count; ++i) {
    a.cmp(edx, ptr(rsi, offsetof(CacheEntry, shape)));
    a.short_().je(found);
    a.add(rsi, sizeof(CacheEntry));
  }
  a.cmp(edx, ptr(rsi, offsetof(CacheEntry, shape)));
  a.jne(a.slow());
  a.bind(found);
  return MatchedEntry(ptr(rsi));
}

// Emits the guards of a site, and calls `emit_case(expected, entry)` for each case with the base's index in
// ecx.
template <class EmitCase>
void for_each_case(Emitter& a, const Instruction& op, const Cases& cases, EmitCase emit_case) {
  const auto& cache = op.payload_as<PropertyCache>();
  if (!cases.has_strings && !cases.has_others) a.guess_tag(op.input(0), kObjectTag);
  guard_key(a, op, cache);
  load_shape(a, op.input(0), cases);
  const MatchedEntry entry = match_shape(a, cache, cases.entry_count);
  for (const CacheEntry& expected : cases.entries) {
    const bool is_last = &expected == &cases.entries.back();
    const Label next = is_last ? a.slow() : a.newLabel();
    a.cmp(entry[MEMBER(CacheEntry, action)], static_cast<uint8_t>(expected.action));
    a.jne(next);
    if (has_storage(expected)) {
      a.cmp(entry[MEMBER(CacheEntry, storage)], static_cast<uint8_t>(expected.storage));
      a.jne(next);
    }
    emit_case(expected, entry);
    if (is_last) return;
    a.forget_rax();
    a.jmp(a.done());
    a.bind(next);
  }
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

void read_case(Emitter& a, const Instruction& op, const CacheEntry& expected, const MatchedEntry& entry) {
  const Register receiver = op.input(op.opcode == Opcode::kGetSuperProperty ? 1 : 0);
  switch (expected.action) {
    case CacheAction::kStringLength:
      a.mov(eax, a.field(rcx, MEMBER(Cell, word)));
      return a.box(rax, kInt32Tag);
    case CacheAction::kConstant: a.mov(eax, entry[MEMBER(CacheEntry, target)]); return a.box(rax, kObjectTag);
    case CacheAction::kAbsent: return a.load(rax, Value::undefined());
    case CacheAction::kAccessor:
      if (is_typed_array_length(expected) && receiver == op.input(0) && is_for_objects(expected))
        return load_typed_array_length(a, entry);
      a.mov(ecx, entry[MEMBER(CacheEntry, target)]);
      return call_getter(a, op, receiver);
    case CacheAction::kOwnAccessor:
      load_field(a, entry, expected.storage);
      a.mov(eax, eax);
      a.mov(rcx, a.field(rax, MEMBER(Accessor, getter)));
      a.cmp(rcx, Value::kUndefined);
      a.je(a.slow());
      a.mov(ecx, ecx);
      a.forget_rax();
      return call_getter(a, op, receiver);
    case CacheAction::kHolderField: a.mov(ecx, entry[MEMBER(CacheEntry, target)]); [[fallthrough]];
    default: load_field(a, entry, expected.storage);
  }
}

void write_case(Emitter& a, Register value, const CacheEntry& expected, const MatchedEntry& entry) {
  const bool adds = expected.action == CacheAction::kAdd;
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

}  // namespace

void emit_read(Emitter& a, Instruction& op) {
  const auto& cache = op.payload_as<PropertyCache>();
  const Cases cases(a, cache,
                    [](const CacheEntry& entry) { return entry.action != CacheAction::kUncacheable; });
  if (cases.entries.empty()) return use_handler(a, cache);
  const CacheEntry& first = cases.entries[0];
  const uint32_t tag = first.action == CacheAction::kConstant ? kObjectTag
                       : first.action == CacheAction::kStringLength || is_typed_array_length(first)
                           ? kInt32Tag
                           : tag_for(first.storage);
  a.pin(tag);
  // A field that holds references may hold null.
  if (cases.entries.size() == 1 && !cases.has_others && op.opcode == Opcode::kGetProperty &&
      (first.action == CacheAction::kConstant ||
       (tag == kInt32Tag && (first.action <= CacheAction::kStringLength || is_typed_array_length(first)))))
    a.guess_result_tag(tag);
  // No change to any object can affect the length of a string.
  if (first.action == CacheAction::kStringLength && cases.entry_count == 1 && !is_keyed(op)) {
    a.guard_tag(op.input(0), kStringTag);
    a.load_payload(ecx, op.input(0));
    return read_case(a, op, first, MatchedEntry(Mem()));
  }
  for_each_case(a, op, cases, [&](const CacheEntry& expected, const MatchedEntry& entry) {
    read_case(a, op, expected, entry);
  });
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
  const Cases cases(a, cache, [](const CacheEntry& entry) {
    return entry.action <= CacheAction::kStringRef || entry.action == CacheAction::kAdd;
  });
  if (cases.entries.empty()) return use_handler(a, cache);
  for_each_case(a, op, cases, [&](const CacheEntry& expected, const MatchedEntry& entry) {
    write_case(a, op.input(is_keyed(op) ? 2 : 1), expected, entry);
  });
}

void emit_get_prototype(Emitter& a, Instruction& op) {
  a.load_payload(ecx, op.input(0));
  a.mov(ecx, a.field(rcx, MEMBER(Cell, word)));
  a.mov(eax, a.field(rcx, MEMBER(Shape, prototype)));
  a.test(eax, eax);
  a.jz(a.slow());
  a.box(rax, kObjectTag);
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
