// Fills inline caches, and empties those whose facts have ended.

#include "engine/vm/feedback/caches.h"

#include <algorithm>

#include "engine/object/lasting_names.h"
#include "engine/vm/core/function_code.h"
#include "engine/vm/core/stack_walker.h"
#include "engine/vm/core/trace_event.h"
#include "engine/vm/core/upcalls.h"
#include "engine/vm/operations/operations.h"

namespace tercel {

namespace {

// Watching a longer chain would cost more than the lookups that it saves.
constexpr int kMaxWatchedChain = 32;

bool uses_table(CacheSite site) { return !site.cache || site.cache->state == CacheState::kMegamorphic; }

CacheEntry own_entry(Shape* shape, Property property) {
  const auto action = property.is_accessor() ? CacheAction::kOwnAccessor : CacheAction::kField;
  return {shape, property.offset, nullptr, action, property.storage};
}

CacheEntry uncacheable(Shape* shape) { return {.shape = shape, .action = CacheAction::kUncacheable}; }

void trace_cache(CacheSite site, const char* state, Reason why) {
  if (!runtime().is_tracing(kTraceCache)) return;
  const std::string name = site.cache->name ? PropertyKey::from_name(site.cache->name).describe() : "[]";
  trace_event("ic", running_code(), site.instruction, why, {{"state", state}, {"property", name}});
}

void store_entries(PropertyCache& cache, std::span<const CacheEntry> entries) {
  cache.first = entries.empty() ? CacheEntry{} : entries[0];
  if (!cache.more) return;
  for (size_t i = 0; i < CacheList::kSize; ++i)
    cache.more->entries[i] = i + 1 < entries.size() ? entries[i + 1] : CacheEntry{};
}

bool is_outdated(const CacheEntry& entry) {
  return entry.shape->is_deprecated() ||
         (entry.action == CacheAction::kAdd && cell_at<Shape>(entry.target.index())->is_deprecated());
}

// False if the site is full.
bool add_to_site(CacheSite site, const CacheEntry& added) {
  PropertyCache& cache = *site.cache;
  CacheEntry entries[CacheList::kSize + 2];
  size_t count = 0;
  for_each_entry(cache, [&](const CacheEntry& entry) {
    if (entry.shape.index() != added.shape.index() && !is_outdated(entry)) entries[count++] = entry;
  });
  entries[count++] = added;
  if (count > CacheList::kSize + 1) return false;
  if (count > 1 && !cache.more) {
    const NoCollection no_collection;
    cache.more = Heap::current().make<CacheList>();
    Heap::current().tenure(&*cache.more);
    trace_cache(site, "polymorphic", Reason::kTwoShapes);
  }
  store_entries(cache, {entries, count});
  cache.state = count > 1 ? CacheState::kPolymorphic : CacheState::kMonomorphic;
  return true;
}

// Gives the site an entry that holds for as long as `name` stays as it is on each object from `first` to
// `last`, or to the end of the chain.
CacheEntry teach(CacheSite site, AccessKind access, const CacheEntry& entry, Name* name,
                 Object* first = nullptr, Object* last = nullptr) {
  Heap& heap = Heap::current();
  heap.tenure(name);
  heap.tenure(&*entry.shape);
  if (entry.target) heap.tenure(&*entry.target);
  if (entry.shape->is_dictionary()) entry.shape->flags |= Shape::kCached;
  if (!uses_table(site) && !add_to_site(site, entry)) make_megamorphic(site, Reason::kManyShapes);

  Dependent dependent{Dependent::Kind::kMegamorphicCache, 0, 0};
  if (!uses_table(site)) {
    if (!first) return entry;
    FunctionCode* code = running_code();
    dependent = {Dependent::Kind::kCache, code->index(), code->bytecode->offset_of(site.instruction)};
  } else if (access == AccessKind::kDefine) {
    return entry;
  } else {
    MegamorphicCache& table = *runtime().megamorphic;
    const uint32_t shape = entry.shape.index();
    (access == AccessKind::kRead ? table.for_read(shape, name->index())
                                 : table.for_write(shape, name->index())) = {name->index(), entry};
  }
  for (Object* link = first; link; link = link == last ? nullptr : link->prototype()) {
    runtime().watches->add(Fact::property(link, PropertyKey::from_name(name)), dependent);
  }
  return entry;
}

// Where a property lies on a prototype chain.
struct Lookup {
  Object* holder = nullptr;  // Null if it is absent.
  Property property{};
  bool is_cacheable = true;
};

Lookup look_up(Object* start, PropertyKey key) {
  int links = 0;
  for (Object* holder = start; holder; holder = holder->prototype()) {
    if (holder->is_exotic_for(key) || ++links > kMaxWatchedChain) return {.is_cacheable = false};
    if (const std::optional<Property> property = holder->find_own(key)) return {holder, *property};
    // Nothing would tell a cache that such an object has gained the property.
    if (holder->shape()->is_dictionary() && !holder->shape()->is_watched()) return {.is_cacheable = false};
    if (key.is_private()) return {.is_cacheable = false};
  }
  return {};
}

void migrate_if_deprecated(Object* object) {
  if (object->shape()->is_deprecated() && object->shape()->root_shape->layout) Layout::migrate(object);
}

Object* first_watched(Object* object) { return object->shape()->is_watched() ? object : object->prototype(); }

PropertyCache* property_cache_of(Instruction* instruction) {
  switch (instruction->opcode) {
#define OPCODE(Name, outputs, inputs, Payload, effects)                                                  \
  case Opcode::k##Name:                                                                                  \
    return std::is_base_of_v<PropertyCache, Linked<Payload>> ? &instruction->payload_as<PropertyCache>() \
                                                             : nullptr;
#include "engine/bytecode/opcodes.def"
  }
  TERCEL_UNREACHABLE();
}

bool is_dead(const CacheEntry& entry, const Marker& marker) {
  return marker.is_dead(entry.shape.index()) || marker.is_dead(entry.target.index());
}

}  // namespace

void MegamorphicCache::forget(uint32_t name) {
  for (const std::span<Line> lines : {std::span<Line>(reads_), std::span<Line>(writes_)}) {
    for (Line& line : lines) {
      if (line.name == name) line = {};
    }
  }
}

void MegamorphicCache::sweep(const Marker& marker) {
  for (const std::span<Line> lines : {std::span<Line>(reads_), std::span<Line>(writes_)}) {
    for (Line& line : lines) {
      if (marker.is_dead(line.name) || is_dead(line.entry, marker)) line = {};
    }
  }
}

void make_megamorphic(CacheSite site, Reason why) {
  if (site.cache->state != CacheState::kMegamorphic) trace_cache(site, "megamorphic", why);
  site.cache->state = CacheState::kMegamorphic;
  site.cache->first = {};
  site.cache->more = nullptr;
}

CacheEntry learn_read(Realm& realm, CacheSite site, Value base, Name* name) {
  if (base.is_object()) migrate_if_deprecated(base.as_object());
  return learn_read_in_place(realm, site, base, name);
}

CacheEntry learn_read_in_place(Realm& realm, CacheSite site, Value base, Name* name) {
  const PropertyKey key = PropertyKey::from_name(name);
  Object* object = base.is_object() ? base.as_object() : nullptr;
  Object* start = object ? object : primitive_shape(realm, base)->prototype.get();
  const auto [holder, property, is_cacheable] = look_up(start, key);
  // The lookup may have made a function's properties, so the shape is read after it.
  Shape* shape = object ? object->shape() : primitive_shape(realm, base);
  if (base.is_string() && key == names().length) {
    return teach(site, AccessKind::kRead, {.shape = shape, .action = CacheAction::kStringLength}, name);
  }
  if (!is_cacheable || (!object && key.is_private()))
    return teach(site, AccessKind::kRead, uncacheable(shape), name);
  if (!holder)
    return teach(site, AccessKind::kRead, {.shape = shape, .action = CacheAction::kAbsent}, name,
                 first_watched(start));

  const Value value = holder->load(property);
  CacheEntry entry{shape, property.offset, holder, CacheAction::kHolderField, property.storage};
  const bool is_constant =
      holder->shape()->is_watched() && !property.is_volatile && property.storage != Storage::kBinding;
  if (is_constant && property.is_accessor() && value.as<Accessor>()->getter.is_object()) {
    entry = {
        .shape = shape, .target = value.as<Accessor>()->getter.as_object(), .action = CacheAction::kAccessor};
  } else if (is_constant && value.is_object()) {
    entry = {.shape = shape, .target = value.as_object(), .action = CacheAction::kConstant};
  } else if (holder == object) {
    return teach(site, AccessKind::kRead, own_entry(shape, property), name);
  } else if (property.is_accessor()) {
    return teach(site, AccessKind::kRead, uncacheable(shape), name);
  }
  return teach(site, AccessKind::kRead, entry, name, first_watched(start), holder);
}

CacheEntry learn_write(CacheSite site, AccessKind access, Object* object, Name* name) {
  const PropertyKey key = PropertyKey::from_name(name);
  migrate_if_deprecated(object);
  const auto refuse = [&] { return teach(site, access, uncacheable(object->shape()), name); };
  if (object->is_exotic_for(key)) return refuse();

  if (const std::optional<Property> own = object->find_own(key)) {
    if (access == AccessKind::kDefine && (own->attributes != kDefaultAttributes || key.is_private()))
      return refuse();
    if (!own->is_writable() && !own->is_accessor()) return refuse();
    const bool is_watched = object->shape()->is_watched();
    const bool may_be_constant =
        is_watched ? !own->is_volatile && is_boxed(own->storage) : !(name->mode & Name::kIsOverwritten);
    if (own->is_writable() && may_be_constant) {
      // One helper replaces the `prototype` of many functions, each of them once.
      if (!is_watched && key == names().prototype && object->is_callable()) return refuse();
      // A site that writes once is setting the object up, and its properties may yet be constants.
      if (site.cache && !std::exchange(site.cache->has_overwritten, true))
        return uncacheable(object->shape());
      is_watched ? make_volatile(object, key) : lasting::allow_overwriting(name);
    }
    return teach(site, access, own_entry(object->shape(), *own), name);
  }

  if (object->shape()->is_dictionary() || !object->shape()->is_extensible()) {
    if (!object->shape()->is_watched()) return refuse();
  }
  if (access == AccessKind::kWrite) {
    if (key.is_private()) return refuse();
    const auto [holder, property, is_cacheable] = look_up(object->prototype(), key);
    if (!is_cacheable) return refuse();
    if (holder && property.is_accessor()) {
      const Value setter = holder->load(property).as<Accessor>()->setter.get();
      if (!setter.is_object() || property.is_volatile) return refuse();
      const CacheEntry entry{
          .shape = object->shape(), .target = setter.as_object(), .action = CacheAction::kAccessor};
      return teach(site, access, entry, name, first_watched(object), holder);
    }
    if (holder && !property.is_writable()) return refuse();
  }
  // A watched object will have the property next time, so the site learns nothing yet.
  if (object->shape()->is_watched()) return uncacheable(object->shape());
  return {.shape = object->shape(), .action = CacheAction::kAdd};
}

void learn_addition(CacheSite site, AccessKind access, Shape* old_shape, Object* object, Name* name) {
  Shape* shape = object->shape();
  if (shape->parent.get() != old_shape) {
    // A packed object was converted, which its layout learns from; anything else will happen again.
    if (!old_shape->is_packed()) teach(site, access, uncacheable(old_shape), name);
    return;
  }
  const CacheEntry entry{old_shape, shape->property.offset, shape, CacheAction::kAdd,
                         shape->property.storage};
  // Nothing beyond the first prototype that has the name can matter, and the chain may be very long.
  Object* first = access == AccessKind::kWrite ? object->prototype() : nullptr;
  teach(site, access, entry, name, first, look_up(first, PropertyKey::from_name(name)).holder);
}

void learn_callee(CallPayload& call, Object* callee) {
  using State = CallPayload::State;
  const Executable* code = static_cast<Callable*>(callee)->executable;
  if (call.state == State::kUnreached) {
    call.state = State::kOneFunction;
    call.target = callee;
    Heap::current().tenure(callee);
  } else if (call.state == State::kOneFunction && callee->kind() == CellKind::kFunction &&
             cell_at<Callable>(call.target.index())->executable.get() == code) {
    call.state = State::kOneCode;
    call.target = code;
    Heap::current().tenure(code);
  } else {
    call.state = State::kMany;
    call.target = nullptr;
  }
}

void clear_cache(Instruction* instruction) {
  if (PropertyCache* cache = property_cache_of(instruction)) {
    store_entries(*cache, {});
  } else {
    instruction->payload_as<InstanceOfCache>().constructor = nullptr;
  }
}

void trace_feedback(Instruction* instruction, Marker& marker) {
  switch (instruction->opcode) {
    case Opcode::kLoadGlobal:
    case Opcode::kStoreGlobal: return marker.mark(instruction->payload_as<GlobalPayload>().binding);
    case Opcode::kNewObject: return marker.mark(instruction->payload_as<ObjectLiteralPayload>().layout);
    case Opcode::kKeepArraySite:
    case Opcode::kNewArray: return marker.mark(instruction->payload_as<ArrayLiteralPayload>().site);
    default:
      if (const PropertyCache* cache = property_cache_of(instruction))
        marker.mark_all(cache->name, cache->more);
  }
}

void sweep_feedback(Instruction* instruction, const Marker& marker) {
  if (instruction->opcode == Opcode::kCall || instruction->opcode == Opcode::kConstruct) {
    auto& call = instruction->payload_as<CallPayload>();
    if (!marker.is_dead(call.target.index())) return;
    call.target = nullptr;
    call.state = CallPayload::State::kUnreached;
  } else if (instruction->opcode == Opcode::kIteratorStep) {
    auto& step = instruction->payload_as<StepFeedback>();
    if (marker.is_dead(step.generator.index())) step.generator = nullptr;
  } else if (instruction->opcode == Opcode::kInstanceOf) {
    if (marker.is_dead(instruction->payload_as<InstanceOfCache>().constructor.index()))
      clear_cache(instruction);
  } else if (PropertyCache* cache = property_cache_of(instruction)) {
    CacheEntry entries[CacheList::kSize + 1];
    size_t count = 0;
    for_each_entry(*cache, [&](const CacheEntry& entry) {
      if (!is_dead(entry, marker)) entries[count++] = entry;
    });
    store_entries(*cache, {entries, count});
  }
}

}  // namespace tercel
