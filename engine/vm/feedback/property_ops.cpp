// The opcodes that read, write and test properties and elements.

#include "engine/object/typed_array.h"
#include "engine/object/watches.h"
#include "engine/vm/core/function_code.h"
#include "engine/vm/core/stack_walker.h"
#include "engine/vm/diagnostics/errors.h"
#include "engine/vm/diagnostics/property_errors.h"
#include "engine/vm/feedback/cached_access.h"
#include "engine/vm/operations/iteration.h"
#include "engine/vm/operations/operations.h"

namespace tercel {

namespace {

[[gnu::cold]] Thrown throw_missing_private(Realm& realm, std::string_view action, Name* name) {
  // The brand that stands for a class's private methods bears the name of the class.
  const std::string text = PropertyKey::from_name(name).describe();
  if (!text.starts_with('#')) return throw_type_error(realm, "Receiver must be an instance of class " + text);
  return throw_type_error(realm, "Cannot " + std::string(action) + " private member " + text +
                                     (action == "read" ? " from" : " to") +
                                     " an object whose class did not declare it");
}

bool is_private(const Name* name) {
  return kind_of(name) == CellKind::kSymbol && static_cast<const Symbol*>(name)->is_private();
}

// `base` is neither undefined nor null.
[[gnu::always_inline]] inline CacheEntry entry_for_read(Realm& realm, CacheSite site, Value base,
                                                        Name* name) {
  const uint32_t shape = base.is_object() ? base.as_object()->word : primitive_shape(realm, base)->index();
  if (site.cache && site.cache->state != CacheState::kMegamorphic) {
    if (const CacheEntry* entry = find_entry(*site.cache, shape)) return *entry;
  } else {
    const MegamorphicCache::Line& line = runtime().megamorphic->for_read(shape, name->index());
    if (line.name == name->index() && line.entry.shape.index() == shape) return line.entry;
    // An object that is used as a table would fill the cache with keys that are read once.
    if (base.is_object() && is_table(base.as_object())) return {.action = CacheAction::kUncacheable};
  }
  return learn_read(realm, site, base, name);
}

Result<Value> read_uncached(Realm& realm, Value base, PropertyKey key, Value receiver) {
  if (key.is_private()) {
    const std::optional<Property> property =
        base.is_object() ? base.as_object()->find_own(key) : std::nullopt;
    if (!property) return throw_missing_private(realm, "read", key.as_name());
    return base.as_object()->load(*property);
  }
  if (base.is_object()) return base.as_object()->get(realm, key, receiver);
  if (base.is_string() && key.is_index() && key.as_index() < base.as_string()->length()) {
    return String::from_code_unit(TRY(base.as_string()->try_flatten())->view()[key.as_index()]);
  }
  return primitive_shape(realm, base)->prototype->get(realm, key, receiver);
}

Result<Value> call_getter(Realm& realm, Object* getter, Value receiver) {
  const auto* native = getter->try_as<NativeFunction>();
  if (native && native->known == KnownBuiltin::kTypedArrayLength) {
    if (const auto* array = receiver.try_as<TypedArray>())
      return Value::integer(static_cast<int64_t>(array->length()));
  }
  return call(realm, getter, receiver);
}

// An instance of a class may have very many fields and still be no table, so it keeps sharing shapes for
// longer.
void add_named(const Instruction& site, Object* object, PropertyKey key, Value value) {
  constexpr uint32_t kMaxSharedFields = 1024;
  Shape* shape = object->shape();
  if (shape->property_count < Shape::kMaxSharedProperties || shape->property_count >= kMaxSharedFields ||
      shape->is_packed() || (site.opcode != Opcode::kSetProperty && site.opcode != Opcode::kDefineProperty) ||
      !shape->prototype || shape->prototype->kind() == CellKind::kImmutablePrototype)
    return add_property(object, key, value, kDefaultAttributes);
  shape = shape->add(key, kDefaultAttributes);
  if (shape->property.storage == Storage::kSpilled) reserve_spilled(object, shape->property.offset);
  object->set_shape(shape);
  object->initialize(shape->property, value);
}

[[gnu::noinline]] Result<Value> read_named(Realm& realm, CacheSite site, Value base, Name* name,
                                           Value receiver) {
  const auto note_more_than_data = [&] {
    if (site.instruction) site.instruction->types_seen |= kSawMoreThanData;
  };
  if (base.is_nullish()) [[unlikely]] {
    note_more_than_data();
    return throw_nullish_read(realm, base, PropertyKey::from_name(name).pack());
  }
  const bool was_lazy = base.is_object() && (base.as_object()->shape()->flags & Shape::kLazyFunction);
  const CacheEntry entry = entry_for_read(realm, site, base, name);
  if (was_lazy ? !(base.as_object()->shape()->flags & Shape::kLazyFunction)
               : base.is_symbol() || base.is_bigint())
    note_more_than_data();
  if (const Value value = read_cached(entry, base); !value.is_hole()) return value;
  if (base.is_object() && is_table(base.as_object())) {
    if (const Value value = read_table(base.as_object(), PropertyKey::from_name(name)); !value.is_hole())
      return value;
  }
  note_more_than_data();
  if (entry.steps().use != AccessUse::kValue) {
    const Value getter = function_of(entry, base, &Accessor::getter);
    return getter.is_undefined() ? getter : call_getter(realm, getter.as_object(), receiver);
  }
  return read_uncached(realm, base, PropertyKey::from_name(name), receiver);
}

Result<Value> write_private(Realm& realm, AccessKind access, Value base, PropertyKey key, Value value) {
  const std::optional<Property> property = base.is_object() ? base.as_object()->find_own(key) : std::nullopt;
  if (access == AccessKind::kWrite) {
    if (!property) return throw_missing_private(realm, "write", key.as_name());
    base.as_object()->store(key, *property, value);
  } else if (property) {
    return throw_type_error(realm, "Cannot initialize " + key.describe() + " twice on the same object");
  } else if (!base.as_object()->ordinary_is_extensible()) {
    return throw_cannot_define(realm, base.as_object(), key);
  } else {
    add_property(base.as_object(), key, value, kDefaultAttributes);
  }
  return value;
}

Result<Value> write_uncached(Realm& realm, AccessKind access, Value base, PropertyKey key, Value value,
                             bool strict) {
  if (key.is_private()) return write_private(realm, access, base, key, value);
  if (access == AccessKind::kDefine) {
    TRY(base.as_object()->create_data_property_or_throw(realm, key, value));
  } else if (!TRY(TRY(to_object(realm, base))->set(realm, key, value, base)) && strict) {
    return throw_cannot_set(realm, base, key);
  }
  return value;
}

CacheEntry entry_for_write(CacheSite site, AccessKind access, Object* object, Name* name) {
  if (site.cache && site.cache->state != CacheState::kMegamorphic) {
    if (const CacheEntry* entry = find_entry(*site.cache, object->word)) return *entry;
  } else {
    if (access == AccessKind::kDefine) return {.action = CacheAction::kUncacheable};
    const MegamorphicCache::Line& line = runtime().megamorphic->for_write(object->word, name->index());
    if (line.name == name->index() && line.entry.shape.index() == object->word) return line.entry;
    if (is_table(object)) return {.action = CacheAction::kUncacheable};
  }
  return learn_write(site, access, object, name);
}

// As define_megamorphically decides, but for any entry that the cache may yet learn.
bool defines_as_it_writes(Object* object, PropertyKey key) {
  if (key.is_private() || (object->shape()->flags & (Shape::kDictionary | Shape::kLazyFunction)))
    return false;
  const CacheAction action = entry_for_write({}, AccessKind::kWrite, object, key.as_name()).action;
  return action == CacheAction::kAdd ||
         (action == CacheAction::kField && object->shape()->has_only_plain_data);
}

[[gnu::noinline]] Result<Value> write_named(Realm& realm, CacheSite site, AccessKind access, Value base,
                                            Name* name, Value value) {
  const PropertyKey key = PropertyKey::from_name(name);
  if (!base.is_object()) [[unlikely]] {
    if (base.is_nullish()) return throw_nullish_write(realm, base, key.pack());
    make_megamorphic(site, Reason::kPrimitiveWrite);
    return write_uncached(realm, access, base, key, value, site.cache->strict);
  }
  Object* object = base.as_object();
  if (access == AccessKind::kDefine && site.cache->state == CacheState::kMegamorphic &&
      defines_as_it_writes(object, key))
    access = AccessKind::kWrite;
  const CacheEntry entry = entry_for_write(site, access, object, name);
  const AccessSteps steps = entry.steps();
  if (steps.use != AccessUse::kValue) {
    if (const Value setter = function_of(entry, base, &Accessor::setter); setter.is_object())
      return call(realm, setter, base, {value});
  } else if (steps.changes_shape && !entry.target) {
    add_named(*site.instruction, object, key, value);
    learn_addition(site, access, entry.shape, object, name);
    return value;
  } else if (steps.changes_shape && entry.storage == Storage::kSpilled) {
    reserve_spilled(object, entry.offset);
  } else if (entry.storage == Storage::kArrayLength && value.is_int32() && value.as_int32() >= 0 &&
             is_writable_dense(object->element_mode())) {
    static_cast<Array*>(object)->set_length(value.as_int32());
    return value;
  }
  if (write_cached(entry, object, value)) return value;
  return write_uncached(realm, access, base, key, value, site.cache->strict);
}

// An addition that the megamorphic cache knows, to an object whose out-of-line array is full.
bool add_with_room(const PropertyCache& cache, Value base, uint32_t name, Value value) {
  const CacheEntry* found = cache.state == CacheState::kMegamorphic && base.is_object()
                                ? runtime().megamorphic->find_write(base.as_object()->word, name)
                                : nullptr;
  if (!found || found->action != CacheAction::kAdd || found->storage != Storage::kSpilled) return false;
  // A collection may empty the line.
  const CacheEntry entry = *found;
  Shape* shape = cell_at<Shape>(entry.target.index());
  reserve_spilled(base.as_object(), entry.offset);
  keep_alive(shape);
  return write_cached(entry, base.as_object(), value);
}

// Converts a key, and records what kind it was.
Result<PropertyKey> key_for(Realm& realm, ElementFeedback& feedback, Value key) {
  if (key.is_int32() && key.as_int32() >= 0) return PropertyKey::from_index(key.as_int32());
  const PropertyKey result = TRY(to_property_key(realm, key));
  if (key.is_double() && result.is_index() && result.as_index() <= INT32_MAX) {
    feedback.seen |= ElementFeedback::kDoubleKey;
  } else if (result.is_index() || !(key.is_string() || key.is_symbol())) {
    feedback.seen |= ElementFeedback::kOther;
  }
  return result;
}

// A keyed site caches the one name that it has seen, and with a second goes megamorphic.
CacheSite keyed_site(Instruction& instruction, KeyedCache& cache, Value base, Name* name) {
  if (base.is_object() && is_table(base.as_object())) instruction.types_seen |= kSawTable;
  const CacheSite site{&instruction, &cache};
  if (cache.name.get() != name && cache.state != CacheState::kMegamorphic) {
    if (cache.name) {
      cache.name = nullptr;
      make_megamorphic(site, Reason::kManyKeys);
    } else {
      Heap::current().tenure(name);
      cache.name = name;
    }
  }
  return site;
}

[[gnu::noinline]] Result<Value> write_keyed(Realm& realm, Instruction& instruction, KeyedCache& cache,
                                            AccessKind access, Value base, Value raw_key, Value value) {
  if (base.is_nullish()) [[unlikely]]
    return throw_nullish_write(realm, base, raw_key);
  const PropertyKey key = TRY(key_for(realm, cache.elements, raw_key));
  if (!key.is_index())
    return write_named(realm, keyed_site(instruction, cache, base, key.as_name()), access, base,
                       key.as_name(), value);

  const uint32_t index = key.as_index();
  if (Array* array = Array::if_plain(base)) {
    TRY(put_and_note(instruction, array, index, value));
    return value;
  }
  TRY(note_element(instruction, base, index));
  if (base.is_object()) {
    Object* object = base.as_object();
    if (is_writable_dense(object->element_mode()) && !object->dense_element(index).is_hole()) {
      TRY(object->put_element(index, value));
      TRY(note_mode(instruction, object));
      return value;
    }
    if (inherits_no_elements(object) && object->shape()->is_extensible()) {
      TRY(object->put_element(index, value));
      return value;
    }
    if (object->kind() == CellKind::kTypedArray && access == AccessKind::kWrite) {
      // The byte that arithmetic uses for its feedback says here what was stored.
      if (!value.is_int32()) instruction.types_seen |= value.is_double() ? kSawDouble : kSawObject;
      TRY(static_cast<TypedArray*>(object)->set_element(realm, index, value));
      return value;
    }
  }
  return write_uncached(realm, access, base, key, value, cache.strict);
}

// Whether the property exists, if this entry for a read can say. The entry may be null.
std::optional<bool> presence_by(const CacheEntry* entry) {
  if (!entry || entry->action == CacheAction::kUncacheable) return std::nullopt;
  return entry->action != CacheAction::kAbsent;
}

Result<bool> has_named(Realm& realm, CacheSite site, Object* object, Name* name) {
  const CacheEntry entry = entry_for_read(realm, site, object, name);
  if (const auto is_there = presence_by(&entry)) return *is_there;
  if (is_private(name)) return object->find_own(PropertyKey::from_name(name)).has_value();
  return object->has_property(realm, PropertyKey::from_name(name));
}

// Whether `instanceof` on this function just walks to its `prototype`. If so, the site is told of a change.
bool watch_instance_of(Instruction& instruction, Object* constructor) {
  if (constructor->kind() != CellKind::kFunction && constructor->kind() != CellKind::kNativeFunction)
    return false;
  const PropertyKey key = names().symbol_hasInstance;
  const auto* method = constructor->peek(key).try_as<NativeFunction>();
  if (!method || method->known != KnownBuiltin::kFunctionHasInstance) return false;
  const std::optional<Property> prototype = constructor->find_own(names().prototype);
  if (!prototype || prototype->is_volatile || !constructor->load(*prototype).is_object()) return false;
  for (Object* link = constructor; link; link = link->prototype()) {
    const std::optional<Property> property = link->is_exotic() ? std::nullopt : link->find_own(key);
    if (property && property->is_volatile) return false;
  }
  constructor->make_watched();
  FunctionCode* code = running_code();
  const Dependent site{Dependent::Kind::kCache, code->index(), code->bytecode->offset_of(&instruction)};
  runtime().watches->add(Fact::property(constructor, names().prototype), site);
  for (Object* link = constructor; link; link = link->prototype())
    runtime().watches->add(Fact::property(link, key), site);
  return true;
}

// What `instanceof` looks for, if caches show that to be all that it does with this constructor; otherwise 0.
uint32_t known_prototype(const InstanceOfCache& cache, Value target) {
  if (!target.is_object()) return 0;
  if (target.payload() == cache.constructor.index()) return cache.prototype.index();
  if (cache.state != CacheState::kMegamorphic || target.as_object()->kind() != CellKind::kFunction) return 0;
  const auto* method = read_megamorphically(target.as_object(), names().symbol_hasInstance.pack().payload())
                           .try_as<NativeFunction>();
  if (!method || method->known != KnownBuiltin::kFunctionHasInstance) return 0;
  const Value prototype = read_megamorphically(target.as_object(), names().prototype.pack().payload());
  return prototype.is_object() ? prototype.payload() : 0;
}

[[gnu::noinline]] Result<Value> read_keyed(Realm& realm, op::GetElement& op, Value base, Value raw_key) {
  const bool is_plain_key = raw_key.is_int32()
                                ? raw_key.as_int32() >= 0
                                : raw_key.is_string() || raw_key.is_symbol() || raw_key.is_undefined();
  if (!is_plain_key || base.is_nullish()) op.types_seen |= kSawMoreThanData;
  if (base.is_nullish()) [[unlikely]]
    return throw_nullish_read(realm, base, raw_key);
  const PropertyKey key = TRY(key_for(realm, op.payload.elements, raw_key));
  if (!key.is_index())
    return read_named(realm, keyed_site(op, op.payload, base, key.as_name()), base, key.as_name(), base);

  const uint32_t index = key.as_index();
  TRY(note_element(op, base, index));
  if (base.is_object()) {
    Object* object = base.as_object();
    if (const Value value = object->dense_element(index); !value.is_hole()) return value;
    if (Array::if_plain(base) || inherits_no_elements(object)) return Value::undefined();
    if (object->kind() == CellKind::kTypedArray) {
      op.types_seen |= kSawMoreThanData;
      const auto* array = static_cast<TypedArray*>(object);
      const Value value = index < array->length() ? array->load_element(index) : Value::undefined();
      if (value.is_double()) op.types_seen |= kSawDouble;
      return value;
    }
  }
  if (is_past_string(realm, base, key)) return Value::undefined();
  // Compiled code reads a character itself.
  if (!base.is_string() || !raw_key.is_int32() || index >= base.as_string()->length())
    op.types_seen |= kSawMoreThanData;
  return read_uncached(realm, base, key, base);
}

[[gnu::noinline]] Result<void> set_and_teach(Realm& realm, Object* object, PropertyKey key, Value value) {
  if (key.is_index() || object->shape()->is_dictionary()) return object->set_or_throw(realm, key, value);
  const CacheEntry entry = entry_for_write({}, AccessKind::kWrite, object, key.as_name());
  if (entry.steps().changes_shape && !entry.target) {
    add_property(object, key, value, kDefaultAttributes);
    learn_addition({}, AccessKind::kWrite, entry.shape, object, key.as_name());
    return {};
  }
  if (entry.steps().changes_shape && entry.storage == Storage::kSpilled)
    reserve_spilled(object, entry.offset);
  return write_cached(entry, object, value) ? Result<void>() : object->set_or_throw(realm, key, value);
}

}  // namespace

Result<Value> get_property(Realm& realm, Value base, PropertyKey key) {
  if (const uint32_t shape = cache_shape(realm, base); shape != 0 && !key.is_index()) {
    const CacheEntry* entry = runtime().megamorphic->find_read(shape, key.pack().payload());
    // Builtins mostly ask for methods, and a test predicts better than the table of actions.
    if (entry && entry->action == CacheAction::kConstant) return fetch(AccessSource::kTarget, *entry, base);
    if (const Value value = entry ? read_cached(*entry, base) : Value::hole(); !value.is_hole()) return value;
  }
  if (!key.is_index()) return read_named(realm, {}, base, key.as_name(), base);
  if (base.is_nullish()) return throw_nullish_read(realm, base, key.to_value());
  return read_uncached(realm, base, key, base);
}

Result<void> set_property(Realm& realm, Object* object, PropertyKey key, Value value) {
  const CacheEntry* entry =
      key.is_index() ? nullptr : runtime().megamorphic->find_write(object->word, key.pack().payload());
  return entry && write_cached(*entry, object, value) ? Result<void>()
                                                      : set_and_teach(realm, object, key, value);
}

Result<void> define_data_property(Realm& realm, Object* object, PropertyKey key, Value value) {
  return defines_as_it_writes(object, key) ? set_property(realm, object, key, value)
                                           : object->create_data_property_or_throw(realm, key, value);
}

Result<Value> op_GetProperty(Realm& realm, op::GetProperty& op, Value base) {
  const uint32_t shape = cache_shape(realm, base);
  if (const CacheEntry* entry =
          shape != 0 ? find_read(op.payload, shape, op.payload.name.index()) : nullptr) {
    if (entry->action == CacheAction::kAccessor) {
      op.types_seen |= kSawMoreThanData;
      return call_getter(realm, cell_at<Object>(entry->target.index()), base);
    }
    if (const Value value = read_cached(*entry, base); !value.is_hole()) return value;
  }
  return read_named(realm, {&op, &op.payload}, base, &*op.payload.name, base);
}

Result<Value> op_GetSuperProperty(Realm& realm, op::GetSuperProperty& op, Value start, Value receiver) {
  return read_named(realm, {&op, &op.payload}, start, &*op.payload.name, receiver);
}

Result<Value> op_SetProperty(Realm& realm, op::SetProperty& op, Value base, Value value) {
  const uint32_t name = op.payload.name.index();
  if (write_by_name(op.payload, AccessKind::kWrite, base, name, value) ||
      add_with_room(op.payload, base, name, value))
    return value;
  return write_named(realm, {&op, &op.payload}, AccessKind::kWrite, base, &*op.payload.name, value);
}

Result<Value> op_DefineProperty(Realm& realm, op::DefineProperty& op, Value base, Value value) {
  if (write_by_name(op.payload, AccessKind::kDefine, base, op.payload.name.index(), value)) return value;
  return write_named(realm, {&op, &op.payload}, AccessKind::kDefine, base, &*op.payload.name, value);
}

Result<Value> op_GetElement(Realm& realm, op::GetElement& op, Value base, Value key) {
  if (const uint32_t name = known_name(key)) {
    if (const Value value = read_by_name(realm, op.payload, base, name); !value.is_hole()) return value;
    if (const Slot* slot = op.payload.state == CacheState::kMegamorphic
                               ? find_in_table(base, name, kNoAttributes)
                               : nullptr) {
      op.types_seen |= kSawTable;
      return slot->get();
    }
  } else if (base.is_object() && key.is_int32()) {
    if (const Value value = base.as_object()->dense_element(key.payload()); !value.is_hole()) {
      TRY(note_mode(op, base.as_object()));
      return value;
    }
  }
  return read_keyed(realm, op, base, key);
}

Result<Value> op_SetElement(Realm& realm, op::SetElement& op, Value base, Value key, Value value) {
  if (const uint32_t name = known_name(key)) {
    if (write_by_name(op.payload, AccessKind::kWrite, base, name, value)) return value;
    if (Slot* slot =
            op.payload.state == CacheState::kMegamorphic ? find_in_table(base, name, kWritable) : nullptr) {
      op.types_seen |= kSawTable;
      slot->set(&*base.as_object()->spilled, value);
      return value;
    }
    if (add_with_room(op.payload, base, name, value)) return value;
  } else if (base.is_object() && key.is_int32() && key.as_int32() >= 0 && value.is_number()) {
    if (TypedArray* array = with_typed_element(base.as_object(), key.payload())) {
      op.payload.elements.seen |= 1U << array->mode;
      if (value.is_double()) op.types_seen |= kSawDouble;
      array->store_element(key.payload(), value);
      return value;
    }
  }
  return write_keyed(realm, op, op.payload, AccessKind::kWrite, base, key, value);
}

Result<Value> op_DefineElement(Realm& realm, op::DefineElement& op, Value base, Value key, Value value) {
  if (const uint32_t name = known_name(key);
      name && write_by_name(op.payload, AccessKind::kDefine, base, name, value))
    return value;
  return write_keyed(realm, op, op.payload, AccessKind::kDefine, base, key, value);
}

Result<Value> op_HasElement(Realm& realm, op::HasElement& op, Value base, Value raw_key) {
  if (!base.is_object()) {
    const std::string key = raw_key.is_string() ? raw_key.as_string()->to_utf8() : describe(raw_key);
    return throw_type_error(realm,
                            "Cannot use 'in' operator to search for '" + key + "' in " + describe(base));
  }
  if (const uint32_t name = known_name(raw_key)) {
    const CacheEntry* entry = find_read(op.payload, base.as_object()->word, name);
    if (const auto is_there = presence_by(entry)) return Value::boolean(*is_there);
  }
  const PropertyKey key = TRY(key_for(realm, op.payload.elements, raw_key));
  Object* object = base.as_object();
  if (!key.is_index())
    return Value::boolean(
        TRY(has_named(realm, keyed_site(op, op.payload, base, key.as_name()), object, key.as_name())));
  TRY(note_element(op, base, key.as_index()));
  return Value::boolean(!object->dense_element(key.as_index()).is_hole() ||
                        TRY(object->has_property(realm, key)));
}

Result<Value> op_JumpIfStillThere(Realm& realm, op::JumpIfStillThere&, Value base, Value name, Value keys) {
  if (!base.is_object() || still_has_keys(base.as_object(), keys)) return Value::boolean(true);
  if (const uint32_t atom = known_name(name)) {
    const CacheEntry* entry = runtime().megamorphic->find_read(base.as_object()->word, atom);
    if (const auto is_there = presence_by(entry)) return Value::boolean(*is_there);
    if (find_in_table(base, atom, kNoAttributes)) return Value::boolean(true);
  }
  const PropertyKey key = PropertyKey::from_string(name.as_string());
  if (key.is_index() && !base.as_object()->dense_element(key.as_index()).is_hole())
    return Value::boolean(true);
  if (!key.is_index()) {
    const CacheEntry entry = entry_for_read(realm, {}, base, key.as_name());
    if (const auto is_there = presence_by(&entry)) return Value::boolean(*is_there);
  }
  return Value::boolean(TRY(is_still_enumerated(realm, base.as_object(), key)));
}

Result<Value> op_InstanceOf(Realm& realm, op::InstanceOf& op, Value value, Value target) {
  InstanceOfCache& cache = op.payload;
  if (const uint32_t prototype = known_prototype(cache, target)) {
    const Value result =
        value.is_object() ? inherits_from(value.as_object(), prototype) : Value::boolean(false);
    if (!result.is_hole()) return result;
    return Value::boolean(TRY(ordinary_has_instance(realm, target, value)));
  }
  if (cache.state != CacheState::kMegamorphic) {
    const bool is_cached =
        !cache.constructor && target.is_object() && watch_instance_of(op, target.as_object());
    cache.constructor = is_cached ? target.as_object() : nullptr;
    if (is_cached) {
      Heap::current().tenure(target.as_object());
      cache.prototype = target.as_object()->peek(names().prototype).as_object();
    }
    cache.state = is_cached ? CacheState::kMonomorphic : CacheState::kMegamorphic;
  }
  return Value::boolean(TRY(instance_of(realm, value, target)));
}

Result<Value> op_GetPrototype(Realm&, op::GetPrototype&, Value object) {
  return Value::object_or_null(object.as_object()->prototype());
}

}  // namespace tercel
