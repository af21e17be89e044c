// The API's host objects.

#include "engine/api/host_objects.h"

#include "engine/api/embedding.h"
#include "engine/object/shape.h"
#include "engine/vm/operations/operations.h"
#include "gc/snapshot.h"

namespace tercel {

void HostObjects::add_base(const void* type, const void* base, Cast cast) {
  const auto is = [](const void* wanted) {
    return [wanted](const void* each, void*) { return each == wanted; };
  };
  if (for_each_base(type, nullptr, is(base)) || for_each_base(base, nullptr, is(type))) return;
  types_[type].bases.push_back({base, cast});
  types_[base].is_base = true;
}

void* HostObjects::cast_to_base(const void* type, void* data, const void* base) const {
  void* found = nullptr;
  for_each_base(type, data, [&](const void* each, void* part) {
    if (each == base) found = part;
    return each == base;
  });
  return found;
}

const void* HostObjects::interceptors_purpose(const void* type, bool creates) {
  if (creates && !types_[type].interceptors_purpose)
    types_[type].interceptors_purpose = std::make_unique<char>();
  const auto found = types_.find(type);
  return found == types_.end() ? nullptr : found->second.interceptors_purpose.get();
}

void HostObjects::add(HostObject* object) {
  Known& known = known_.emplace_back(object);
  if (object->unique_in == 0) return;
  for_each_base(object->type, object->data, [&](const void* type, const void* data) {
    by_identity_[known.identities.emplace_back(object->unique_in, type, data)] = object;
    return false;
  });
}

HostObject* HostObjects::find(uint32_t context, const void* type, const void* data) const {
  const auto found = by_identity_.find(Identity(context, type, data));
  return found == by_identity_.end() || !found->second->type ? nullptr : &*found->second;
}

void HostObjects::forget_identities(Known& known) {
  for (const Identity& identity : known.identities) {
    const auto found = by_identity_.find(identity);
    if (found != by_identity_.end() && found->second.index() == known.object.index())
      by_identity_.erase(found);
  }
}

void HostObjects::detach(HostData* object) {
  object->type = object->writable_type = object->data = nullptr;
  auto* parent = object->try_as<HostObject>();
  if (parent) parent->is_traced = false;
  if (parent && !parent->has_children) return;
  for (const Known& known : known_) {
    if (known.object->type && known.object->parent.get() == Value(object)) detach(&*known.object);
  }
}

void HostObjects::find_owned(Handles& handles, const Marker& marker) {
  for (const Known& known : std::span(known_).subspan(marker.is_full() ? 0 : old_count_)) {
    HostObject& object = *known.object;
    // A young collection may never trace one that is marked already.
    if (!marker.is_full() && !marker.is_dead(object.index())) continue;
    object.is_traced = object.trace_hook && object.type &&
                       !(object.is_shared_hook && call_host(object.is_shared_hook, object.owner));
    if (object.is_traced) trace(object, {handles, nullptr});
  }
}

void HostObjects::keep_shared(Marker& marker, absl::FunctionRef<bool(uint32_t)> is_held) {
  for (const Known& known : std::span(known_).subspan(marker.is_full() ? 0 : old_count_)) {
    const HostObject& object = *known.object;
    const bool is_changed =
        object.shape() != object.plain_shape.get() || object.elements || object.is_weak_key;
    if (!is_changed || !object.type || object.unique_in == 0) continue;
    if (object.is_shared_hook && is_held(object.unique_in) &&
        call_host(object.is_shared_hook, object.owner)) {
      marker.mark(&object);
    } else if (object.parent.is_object()) {
      marker.is_full() ? marker.mark_if_alive(object.parent.payload(), object.index()) : marker.mark(&object);
    }
  }
}

void HostObjects::sweep_from(size_t first, const Marker& marker) {
  const auto is_dead = [&](Known& known) {
    if (marker.is_dead(known.object.index())) forget_identities(known);
    return marker.is_dead(known.object.index());
  };
  known_.erase(std::remove_if(known_.begin() + static_cast<ptrdiff_t>(first), known_.end(), is_dead),
               known_.end());
  old_count_ = known_.size();
}

void HostObjects::sweep(const Marker& marker) { sweep_from(marker.is_full() ? 0 : old_count_, marker); }

void HostObjects::save(Snapshot& snapshot) {
  snapshot.before_rewind([this, count = known_.size()] { sweep_from(count, Heap::current().marker()); });
}

}  // namespace tercel

using namespace tercel;

namespace {

static_assert(TERCEL_MAX_INLINE_SIZE <= InlineHostObject::kMaxDataSize);

// That of the context's class for the type, or else Object.prototype.
Object* usual_prototype(Realm& realm, const void* type) {
  const Value prototype = Embedding::of(realm).context_value(realm, type);
  return prototype.is_object() ? prototype.as_object() : realm.intrinsic(Intrinsic::kObjectPrototype);
}

ValueArray* interceptors_of(Embedding& embedding, Realm& realm, const void* type) {
  Value found;
  embedding.objects.for_each_base(type, nullptr, [&](const void* each, void*) {
    if (const void* purpose = embedding.objects.interceptors_purpose(each, false))
      found = embedding.context_value(realm, purpose);
    return !found.is_undefined();
  });
  return found.is_undefined() ? nullptr : found.as<ValueArray>();
}

void* data_of(tercel_context* context, tercel_value value, const void* type, bool is_for_writing) {
  return peek(context, value, [&](Value object) { return HostData::data_of(object, type, is_for_writing); });
}

}  // namespace

tercel_value tercel_new_host_object(tercel_context* context, tercel_value prototype, const void* type,
                                    void* data, size_t size, tercel_finalizer finalize) {
  const tercel_host_object object{
      .type = type, .data = data, .size = size, .prototype = prototype, .owner = data, .finalize = finalize};
  return tercel_wrap_host_object(context, &object);
}

tercel_value tercel_wrap_host_object(tercel_context* context, const tercel_host_object* wanted) {
  return create(context, [&](Realm& realm) {
    Embedding& embedding = Embedding::of(realm);
    const Value given = embedding.handles.get(wanted->prototype);
    Object* usual = usual_prototype(realm, wanted->type);
    HostObject* object =
        HostObject::create(given.is_object() ? given.as_object() : usual, wanted->type, wanted->data,
                           wanted->size, wanted->finalize, interceptors_of(embedding, realm, wanted->type));
    object->owner = wanted->owner;
    if (wanted->is_read_only) object->writable_type = nullptr;
    if (wanted->is_unique) object->unique_in = HostContext::of(context).id;
    if (object->prototype() == usual) object->plain_shape.set(object, object->shape());
    HostObjects::set_trace_hook(*object, wanted->trace);
    object->is_shared_hook = wanted->is_shared;
    const Value parent = embedding.handles.get(wanted->parent);
    if (parent.is_object()) object->parent.set(object, parent);
    if (auto* whole = parent.try_as<HostObject>()) whole->has_children = true;
    if (wanted->is_unique || wanted->trace || wanted->is_shared || parent.is_object())
      embedding.objects.add(object);
    return object;
  });
}

tercel_value tercel_new_inline_object(tercel_context* context, tercel_value prototype, const void* type,
                                      size_t size, void** data) {
  *data = nullptr;
  if (size > TERCEL_MAX_INLINE_SIZE) return tercel_undefined();
  return create(context, [&](Realm& realm) {
    const Value given = Embedding::of(realm).handles.get(prototype);
    Object* parent = given.is_object() ? given.as_object() : usual_prototype(realm, type);
    InlineHostObject* object = InlineHostObject::create(InlineHostObject::shape_for(parent), type, size);
    *data = object->data;
    return object;
  });
}

void tercel_trace_value(tercel_tracer* tracer, tercel_value value) {
  Handles::Entry* entry = tracer->handles.find(value);
  if (!entry || entry->is_weak) return;
  tracer->marker ? tracer->marker->mark(entry->value) : void(entry->is_owned = true);
}

void tercel_trace_context(tercel_tracer* tracer, tercel_context* context) {
  HostContext& held = HostContext::of(context);
  // One of another runtime is none of this collection's business.
  if (&held.embedding.handles != &tracer->handles) return;
  tracer->marker ? tracer->marker->mark(held.realm()) : held.note_owned_hold();
}

void* tercel_host_data(tercel_context* context, tercel_value value, const void* type) {
  return data_of(context, value, type, false);
}

void* tercel_writable_host_data(tercel_context* context, tercel_value value, const void* type) {
  return data_of(context, value, type, true);
}

bool tercel_find_host_object(tercel_context* context, const void* type, const void* data,
                             tercel_value* result) {
  return enter(context, [&](Embedding& embedding, Realm&) {
    Object* found = embedding.objects.find(HostContext::of(context).id, type, data);
    if (Cell* cell = found ? nullptr : embedding.engine.heap.find_cell(data);
        cell && kind_of(cell) == InlineHostObject::kKind &&
        HostData::data_of(static_cast<Object*>(cell), type) == data)
      found = static_cast<Object*>(cell);
    if (found) embedding.write(found, result);
    return found != nullptr;
  });
}

bool tercel_describe_host_object(tercel_context* context, tercel_value value, tercel_host_object* result) {
  return peek(context, value, [&](Value given) {
    const HostData* object = HostData::of(given);
    if (!object) return false;
    *result = {.type = object->type, .data = object->data, .is_read_only = !object->writable_type};
    if (const auto* outer = given.try_as<HostObject>()) {
      result->owner = outer->owner;
      result->finalize = outer->finalize;
    }
    return true;
  });
}

void tercel_make_host_object_writable(tercel_context* context, tercel_value value) {
  enter(context, [&](Embedding& embedding, Realm&) {
    if (HostData* object = HostData::of(embedding.handles.get(value))) object->writable_type = object->type;
  });
}

void tercel_detach_host_object(tercel_context* context, tercel_value value) {
  enter(context, [&](Embedding& embedding, Realm&) {
    if (HostData* object = HostData::of(embedding.handles.get(value))) embedding.objects.detach(object);
  });
}

void tercel_resize_host_object(tercel_context* context, tercel_value value, ptrdiff_t change) {
  enter(context, [&](Embedding& embedding, Realm&) {
    auto* object = embedding.handles.get(value).try_as<HostObject>();
    while (object && object->parent.try_as<HostObject>()) object = object->parent.as<HostObject>();
    if (object) object->resize(change);
  });
}

void tercel_add_base(tercel_runtime* runtime, const void* type, const void* base, void* (*cast)(void*)) {
  Embedding::of(runtime).objects.add_base(type, base, cast);
}

tercel_status tercel_intercept(tercel_context* context, const void* type, const tercel_interceptors* given) {
  return attempt(context, [&](Embedding& embedding, Realm& realm) -> Result<void> {
    const tercel_value handles[] = {given->get_name,  given->set_name,  given->remove_name,
                                    given->get_index, given->set_index, given->remove_index,
                                    given->keys};
    const ValueArray* earlier = interceptors_of(embedding, realm, type);
    ValueArray* functions = ValueArray::create(earlier ? earlier->values() : Values(), std::size(handles));
    for (size_t i = 0; i < std::size(handles); ++i) {
      const Value function = TRY(embedding.read(realm, handles[i]));
      if (!function.is_undefined()) TRY(require_callable(realm, function));
      if (!function.is_undefined() || !earlier) functions->set(i, function);
    }
    embedding.set_context_value(realm, embedding.objects.interceptors_purpose(type, true),
                                Value::cell(functions));
    return {};
  });
}
