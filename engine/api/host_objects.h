#pragma once

// What a runtime knows of its host's objects: their base types, which stands for which data, and what they
// hold.
//
// A handle is a root, so one that a host object holds would keep a cycle through that object alive for ever.
// So a full collection first asks each object that the host cannot reach for its handles, and leaves those
// out of the roots. If the object then turns out to be alive, it is asked again, and marks them.

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <absl/functional/function_ref.h>

#include "engine/api/handles.h"
#include "engine/vm/core/host_data.h"

struct tercel_tracer {
  tercel::Handles& handles;
  tercel::Marker* marker;  // Null the first time.
};

namespace tercel {

class HostObjects {
 public:
  using TraceHook = void (*)(void* owner, tercel_tracer*);
  using Cast = void* (*)(void* data);

  static void set_trace_hook(HostObject& object, TraceHook hook) {
    object.trace_hook = std::bit_cast<void (*)()>(hook);
  }
  static void trace(const HostObject& object, tercel_tracer tracer) {
    call_host(std::bit_cast<TraceHook>(object.trace_hook), object.owner, &tracer);
  }

  void add_base(const void* type, const void* base, Cast cast);
  bool has_derived_types(const void* base) const { return types_.contains(base) && types_.at(base).is_base; }
  void* cast_to_base(const void* type, void* data, const void* base) const;
  // Calls `visit(type, data)` for a type and then its bases, until that gives true. Says whether it did.
  template <class Visit>
  bool for_each_base(const void* type, void* data, Visit visit) const {
    if (visit(type, data)) return true;
    const auto found = types_.find(type);
    return found != types_.end() && std::ranges::any_of(found->second.bases, [&](const Base& base) {
             return for_each_base(base.type, base.cast && data ? base.cast(data) : data, visit);
           });
  }
  // The purpose under which contexts keep a type's interceptors. Null if none has any, unless it `creates`
  // one.
  const void* interceptors_purpose(const void* type, bool creates);

  // For an object that is unique, has a parent, or has one of the hooks for tracing.
  void add(HostObject* object);
  HostObject* find(uint32_t context, const void* type, const void* data) const;
  void detach(HostData* object);

  // Before the roots are marked.
  void find_owned(Handles& handles, const Marker& marker);
  // Marks what scripts have changed, and the host may give them again.
  void keep_shared(Marker& marker, absl::FunctionRef<bool(uint32_t context)> is_held);
  void sweep(const Marker& marker);
  void save(Snapshot& snapshot);

 private:
  struct Base {
    const void* type;
    Cast cast;
  };
  struct TypeFacts {
    absl::InlinedVector<Base, 1> bases;
    bool is_base = false;
    std::unique_ptr<char> interceptors_purpose;
  };
  using Identity = std::tuple<uint32_t, const void*, const void*>;
  // A cast may read the data, which is perhaps gone when the object dies, so the identities are kept here.
  struct Known {
    Ref<HostObject> object;
    absl::InlinedVector<Identity, 1> identities;
  };

  void forget_identities(Known& known);
  // Forgets the dead from this position on.
  void sweep_from(size_t first, const Marker& marker);

  absl::flat_hash_map<const void*, TypeFacts> types_;
  absl::flat_hash_map<Identity, Ref<HostObject>> by_identity_;
  std::vector<Known> known_;  // In the order of their making.
  size_t old_count_ = 0;
};

}  // namespace tercel
