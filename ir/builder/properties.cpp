#include "ir/builder/builder.h"
#include "ir/builder/helpers.h"

namespace tercel::ir {

namespace {

constexpr int kMaxCaseFailures = 2;

bool is_watched_action(CacheAction action) {
  return action >= CacheAction::kConstant && action != CacheAction::kOwnAccessor;
}

bool does_the_same(const CacheEntry& first, const CacheEntry& second) {
  const bool has_field = first.action != CacheAction::kConstant && first.action != CacheAction::kAccessor;
  return first.action == second.action && first.target.index() == second.target.index() &&
         (!has_field || (first.offset == second.offset && first.storage == second.storage));
}

// The type of the primitives that a shape stands for in caches; for any other shape, objects.
Type type_for(Realm& realm, const Shape* shape) {
  constexpr std::pair<CommonShape, Type> kPrimitives[] = {{CommonShape::kString, kStringType},
                                                          {CommonShape::kNumber, kNumberType},
                                                          {CommonShape::kBoolean, kBooleanType},
                                                          {CommonShape::kSymbol, kSymbolType},
                                                          {CommonShape::kBigInt, kBigIntType}};
  for (const auto [id, type] : kPrimitives) {
    if (realm.common_shape(id) == shape) return type;
  }
  return kObjectType;
}

Type type_in(Storage storage) {
  switch (storage) {
    case Storage::kInt32: return kInt32Type;
    case Storage::kDouble: return kNumberType;
    case Storage::kObjectRef: return kObjectType | kNullType;
    case Storage::kStringRef: return kStringType | kNullType;
    default: return kScriptType;
  }
}

// If the site has met objects from before and after their plan widened, its case for the present plan. New
// objects all take that one; the older ones could not move, and are boxed when written.
std::optional<CacheEntry> case_of_widened_plan(const PropertyCache& cache) {
  std::optional<CacheEntry> found;
  for_each_entry(cache, [&](const CacheEntry& entry) {
    const Shape* root = entry.shape->root_shape;
    if (!root->layout || root->layout->birth_shape->root_shape.get() != root) return;
    for_each_entry(cache, [&](const CacheEntry& other) {
      const Shape* other_root = other.shape->root_shape;
      if (other_root != root && other_root->layout.get() == root->layout.get()) found = entry;
    });
  });
  return found;
}

}  // namespace

Node* Builder::guard_shape(Node* object, const Shape* shape) {
  if (const Path::KnownShape* known = known_shape(object); known && known->shape == shape->index())
    return known->token;
  Node* token =
      guard(compare(Condition::kEqual, load_cell(object, field::kShape), cell(shape)), Reason::kShape);
  if (!contents_of(object)) path_.shapes.push_back({original(path_.current(object)), shape->index(), token});
  return token;
}

// Builds each case of a cache under its guard. `otherwise` serves what the cache does not describe.
Node* Builder::dispatch(const PropertyCache& cache, Node* base, CaseBuilder build_case,
                        absl::FunctionRef<Node*()> otherwise) {
  if (exit_if_unreached(cache.state == CacheState::kUnreached)) return nullptr;
  std::vector<CacheEntry> entries;
  bool is_complete = speculates();
  for_each_entry(cache, [&](const CacheEntry& entry) {
    const bool is_opaque =
        entry.action == CacheAction::kUncacheable || entry.action == CacheAction::kOwnAccessor;
    is_complete = is_complete && !is_opaque;
    if (!is_opaque && (type_for(realm(), entry.shape) & base->type)) entries.push_back(entry);
    if (is_watched_action(entry.action))
      assume(Fact::cache(scope_->code, scope_->code->bytecode->offset_of(scope_->instruction)));
  });
  // Once a guard has failed twice, a miss no longer exits; but it may be the cases' own guards that fail.
  if (entries.empty() || failures() > kMaxCaseFailures) return otherwise();

  // What is known of the object may choose the case.
  const Object* fixed = speculates() ? constant_object(base) : nullptr;
  const Path::KnownShape* known = known_shape(base);
  const uint32_t shape = fixed               ? fixed->word
                         : known             ? known->shape
                         : contents_of(base) ? load_cell(base, field::kShape)->bits
                                             : 0;
  if (shape != 0) {
    const auto entry = std::find_if(entries.begin(), entries.end(),
                                    [&](const CacheEntry& each) { return each.shape.index() == shape; });
    if (entry == entries.end()) return otherwise();
    if (fixed && entry->shape->is_watched() && is_watched_action(entry->action))
      return build_case(*entry, base, nullptr);
    Node* object = check(base, kObjectType);
    return build_case(*entry, object, guard_shape(object, entry->shape));
  }

  std::vector<Path> done;
  std::vector<Path> missed;
  const auto first_object = std::partition(entries.begin(), entries.end(), [&](const CacheEntry& entry) {
    return type_for(realm(), entry.shape) != kObjectType;
  });
  for (auto entry = entries.begin(); entry != first_object && path_.block; ++entry) {
    const Type type = type_for(realm(), entry->shape);
    if (is_complete && entry + 1 == entries.end()) {
      done.push_back(leave(build_case(*entry, check(base, type), nullptr)));
      break;
    }
    Path other = split(has_type(base, type));
    done.push_back(leave(build_case(*entry, unbox(base, type, anchor()), nullptr)));
    path_ = std::move(other);
  }
  entries.erase(entries.begin(), first_object);
  const std::optional<CacheEntry> widened = case_of_widened_plan(cache);
  const auto is_usual = [&](const CacheEntry& entry) {
    return widened && entry.shape.index() == widened->shape.index();
  };
  if (const auto usual = std::ranges::find_if(entries, is_usual); usual != entries.end())
    std::iter_swap(entries.begin(), usual);

  if (path_.block && !entries.empty() && !is_complete)
    missed.push_back(split(has_type(base, kObjectType), Likelihood::kLikely));
  Node* object = !path_.block || entries.empty() ? nullptr
                 : is_complete                   ? check(base, kObjectType)
                                                 : unbox(base, kObjectType, anchor());
  while (object && !entries.empty() && path_.block) {
    const CacheEntry entry = entries.front();
    Node* actual = load_cell(object, field::kShape);
    Node* matches = graph_.boolean(false);
    const size_t count = std::erase_if(entries, [&](const CacheEntry& each) {
      if (does_the_same(each, entry))
        matches = compute(Op::kOr, matches, compare(Condition::kEqual, actual, cell(each.shape)));
      return does_the_same(each, entry);
    });
    const bool is_last = entries.empty() && is_complete;
    Path other = is_last ? Path() : is_usual(entry) ? split(matches, Likelihood::kLikely) : split(matches);
    Node* token = is_last ? guard(matches, Reason::kShape) : anchor();
    if (count == 1) path_.shapes.push_back({original(object), entry.shape.index(), token});
    done.push_back(leave(build_case(entry, object, token)));
    path_ = std::move(other);
  }
  missed.push_back(leave());
  merge(std::move(missed));
  if (path_.block) done.push_back(leave(otherwise()));
  return merge(std::move(done));
}

Node* Builder::read_field(Node* object, Name* name, Storage storage, uint32_t offset, Node* token) {
  if (storage == Storage::kArrayLength) return array_length(object, token);
  if (storage == Storage::kBinding) return generic();
  if (storage == Storage::kSpilled) object = load_cell(object, field::kSpilled, token);
  return load(object, field::named(name, storage, offset), rep_for(type_in(storage)), type_in(storage),
              token);
}

Node* Builder::fit_field(Node* value, Storage storage) {
  if (storage == Storage::kInt32 && value->rep == Rep::kDouble) return to_int32(value);
  return check(value, type_in(storage) == kScriptType ? kAnyType : type_in(storage));
}

// The value of a constant object's own property, if it cannot change or a change would be reported.
Node* Builder::read_constant_property(Node* base, Name* name) {
  Object* object = constant_object(base);
  const PropertyKey key = PropertyKey::from_name(name);
  if (!object || object->is_exotic_for(key) || (object->shape()->flags & Shape::kLazyFunction))
    return nullptr;
  const std::optional<Property> property = object->find_own(key);
  if (!property || property->is_accessor()) return nullptr;
  if (property->storage == Storage::kBinding) {
    const auto* binding = object->spilled->at<Value>(property->offset)->as<Binding>();
    if (binding->state() != Binding::State::kConstant) return nullptr;
    assume(Fact::state_of(binding));
  } else if (property->attributes & (kWritable | kConfigurable)) {
    if (!object->shape()->is_watched() || property->is_volatile || property->storage > Storage::kSpilled)
      return nullptr;
    assume(Fact::property(object, key));
  }
  return constant(object->load(*property));
}

// For a site that has met many shapes, inlined where the object's is known. Null, with nothing emitted,
// unless the property is a field of the object or a constant of a prototype.
Node* Builder::read_by_shape(Node* object, Name* name) {
  const Path::KnownShape* known = known_shape(object);
  if ((!known && !contents_of(object)) || object->type != kObjectType) return nullptr;
  auto* shape = cell_at<Shape>(known ? known->shape : load_cell(object, field::kShape)->bits);
  const PropertyKey key = PropertyKey::from_name(name);
  if (shape->object_kind != CellKind::kObject || shape->is_dictionary() || key.is_private()) return nullptr;
  if (const std::optional<Property> own = shape->find(key))
    return own->is_accessor()
               ? nullptr
               : read_field(object, name, own->storage, own->offset, known ? known->token : nullptr);
  for (Object* link = shape->prototype; link && link->shape()->is_watched() && !link->is_exotic();
       link = link->prototype()) {
    if (link->shape()->flags & Shape::kLazyFunction) return nullptr;
    assume(Fact::property(link, key));
    if (link->find_own(key)) return read_constant_property(constant(link), name);
  }
  return nullptr;
}

// `receiver` is null unless it differs from `base`.
Node* Builder::read_property(const PropertyCache& cache, Node* base, Node* receiver) {
  Name* name = &*cache.name;
  if (Node* value = read_constant_property(base, name)) return value;
  const std::optional<CacheEntry> widened = case_of_widened_plan(cache);
  const auto build_case = [&](const CacheEntry& entry, Node* object, Node* token) {
    switch (entry.action) {
      case CacheAction::kStringLength:
        return load_int32(object, field::kSize, nullptr, {0, String::kMaxLength});
      case CacheAction::kConstant: return constant(cell_at<Object>(entry.target.index()));
      case CacheAction::kAbsent: return undefined();
      case CacheAction::kAccessor: {
        Node* getter = constant(cell_at<Object>(entry.target.index()));
        const auto* native = constant_as<NativeFunction>(getter);
        if (!native || native->known != KnownBuiltin::kTypedArrayLength)
          guard_memo_call(getter, std::nullopt);
        return call({getter, receiver ? receiver : object});
      }
      case CacheAction::kHolderField: {
        Node* holder = constant(cell_at<Object>(entry.target.index()));
        Node* value = read_constant_property(holder, name);
        return value ? value : read_field(holder, name, entry.storage, entry.offset, nullptr);
      }
      default: {
        Node* value = read_field(object, name, entry.storage, entry.offset, token);
        // Guessing a number here too lets the cases meet as doubles, with no boxing.
        const bool expects_number = speculates() && widened && widened->storage == Storage::kDouble &&
                                    widened->shape->prototype.get() == entry.shape->prototype.get();
        return expects_number && value->rep == Rep::kValue ? check(value, kNumberType) : value;
      }
    }
  };
  return dispatch(cache, base, build_case, [&] {
    if (Node* value = speculates() ? read_by_shape(base, name) : nullptr) return value;
    if (cache.state != CacheState::kMegamorphic) return generic();
    Node* value = emit({.op = Op::kCallHelper,
                        .rep = Rep::kValue,
                        .type = kAnyType,
                        .inputs = {box(base), graph_.int32(name->index())},
                        .bits = reinterpret_cast<uintptr_t>(read_megamorphic)});
    return choose(
        has_type(value, kHoleType), [&] { return generic(); }, [&] { return value; }, Likelihood::kUnlikely);
  });
}

void Builder::write_property(const PropertyCache& cache, Node* base, Node* value) {
  const auto build_case = [&](const CacheEntry& entry, Node* object, Node* token) -> Node* {
    if (entry.action == CacheAction::kAccessor) {
      call({constant(cell_at<Object>(entry.target.index())), object, {value}});
      return nullptr;
    }
    if (entry.storage > Storage::kStringRef) {
      generic();
      return nullptr;
    }
    Node* fitted = fit_field(value, entry.storage);
    Node* owner = object;
    if (entry.storage == Storage::kSpilled) {
      if (entry.action == CacheAction::kAdd) {
        call_helper(reserve_spilled_slot, Rep::kInt32, kInt32Type, {box(object), graph_.int32(entry.offset)},
                    only(Place::kSpilled));
      }
      owner = load_cell(object, field::kSpilled, token);
    }
    store(owner, field::named(cache.name, entry.storage, entry.offset), fitted);
    if (entry.action != CacheAction::kAdd) return nullptr;
    store(object, field::kShape, cell(entry.target));
    if (contents_of(object)) return nullptr;
    // Any object that had the old shape may be this one.
    std::erase_if(path_.shapes,
                  [&](const Path::KnownShape& known) { return known.shape == entry.shape.index(); });
    path_.shapes.push_back({original(path_.current(object)), entry.target.index(), anchor()});
    return nullptr;
  };
  dispatch(cache, base, build_case, [&]() -> Node* {
    generic();
    return nullptr;
  });
}

Node* Builder::has_property(const PropertyCache& cache, Node* base) {
  const auto build_case = [&](const CacheEntry& entry, Node*, Node*) {
    return graph_.boolean(entry.action != CacheAction::kAbsent);
  };
  return dispatch(cache, base, build_case, [&] { return generic(); });
}

Node* Builder::visit_get_prototype() {
  Node* object = unbox(input(0), kObjectType, anchor());
  if (Object* fixed = constant_object(object)) {
    fixed->make_watched();
    assume(Fact::state_of(fixed));
    return constant(Value::object_or_null(fixed->prototype()));
  }
  return load(load_cell(object, field::kShape),
              {offsetof(Shape, prototype), Width::kInt32, Place::kImmutable}, Rep::kRef,
              kObjectType | kNullType);
}

}  // namespace tercel::ir
