// Turns each case of an inline cache into a test of the shape, and the steps of its action.

#include "ir/builder/properties.h"

#include "engine/object/lasting_names.h"
#include "engine/vm/feedback/cached_access.h"
#include "ir/builder/calls.h"
#include "ir/builder/crowded_sites.h"
#include "ir/builder/elements.h"
#include "ir/builder/observers.h"
#include "ir/builder/parts/guards.h"
#include "ir/builder/parts/memory.h"
#include "ir/builder/parts/nodes.h"
#include "ir/builder/parts/values.h"
#include "ir/builder/runtime_calls.h"
#include "ir/builder/strings.h"
#include "ir/builder/variables.h"
#include "ir/runtime/helpers.h"

namespace tercel::ir {

namespace {

using CaseBuilder = absl::FunctionRef<Node*(const CacheEntry&, Node* base, Node* token)>;

constexpr int kMaxCaseFailures = 2;
constexpr int kMaxAssumedLinks = 32;

bool does_the_same(const CacheEntry& first, const CacheEntry& second) {
  return first.method() == second.method() && first.target.index() == second.target.index() &&
         first.offset == second.offset;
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

// Builds each case of a cache under its guard. `otherwise` serves what the cache does not describe.
Node* dispatch(Builder& b, const PropertyCache& cache, Node* base, CaseBuilder build_case,
               absl::FunctionRef<Node*()> otherwise) {
  if (exit_if_unreached(b, cache.state == CacheState::kUnreached)) return nullptr;
  std::vector<CacheEntry> entries;
  bool is_complete = b.cursor.speculates();
  for_each_entry(cache, [&](const CacheEntry& entry) {
    const bool is_opaque =
        entry.steps().source == AccessSource::kNone ||
        (entry.steps().use == AccessUse::kAccessorCell && entry.storage == Storage::kBinding);
    is_complete = is_complete && !is_opaque;
    if (!is_opaque && (type_for(b.cursor.realm(), entry.shape) & base->type)) entries.push_back(entry);
    if (Layout* layout = entry.shape->root_shape->layout) layout->postpone_settling();
    if (entry.steps().is_watched) b.assume(Fact::cache(b.cursor.body().code, b.cursor.offset()));
  });
  // Once a guard has failed twice, a miss no longer exits; but it may be the cases' own guards that fail.
  if (entries.empty() || b.cursor.failures() > kMaxCaseFailures) return otherwise();

  // What is known of the object may choose the case.
  const Object* fixed = b.cursor.speculates() ? constant_object(base) : nullptr;
  const KnownShape* known = b.shapes.find(base);
  const uint32_t shape = fixed                          ? fixed->word
                         : known                        ? known->shape
                         : b.virtuals.contents_of(base) ? load_cell(b, base, field::kShape)->constant_bits()
                                                        : 0;
  if (shape != 0) {
    const auto entry = std::find_if(entries.begin(), entries.end(),
                                    [&](const CacheEntry& each) { return each.shape.index() == shape; });
    if (entry == entries.end()) return otherwise();
    if (fixed && entry->shape->is_watched() && entry->steps().is_watched)
      return build_case(*entry, base, nullptr);
    Node* object = check(b, base, kObjectType);
    return build_case(*entry, object, guard_shape(b, object, entry->shape));
  }

  std::vector<Path> done;
  std::vector<Path> missed;
  const auto first_object = std::partition(entries.begin(), entries.end(), [&](const CacheEntry& entry) {
    return type_for(b.cursor.realm(), entry.shape) != kObjectType;
  });
  for (auto entry = entries.begin(); entry != first_object && b.flow.is_reachable(); ++entry) {
    const Type type = type_for(b.cursor.realm(), entry->shape);
    if (is_complete && entry + 1 == entries.end()) {
      done.push_back(b.flow.leave(build_case(*entry, check(b, base, type), nullptr)));
      break;
    }
    Path other = b.flow.split(has_type(b, base, type));
    done.push_back(b.flow.leave(build_case(*entry, unbox(b, base, type, anchor(b)), nullptr)));
    b.flow.resume(std::move(other));
  }
  entries.erase(entries.begin(), first_object);
  const std::optional<CacheEntry> widened = case_of_widened_plan(cache);
  const auto is_usual = [&](const CacheEntry& entry) {
    return widened && entry.shape.index() == widened->shape.index();
  };
  if (const auto usual = std::ranges::find_if(entries, is_usual); usual != entries.end())
    std::iter_swap(entries.begin(), usual);

  if (b.flow.is_reachable() && !entries.empty() && !is_complete)
    missed.push_back(b.flow.split(has_type(b, base, kObjectType), Likelihood::kLikely));
  Node* object = !b.flow.is_reachable() || entries.empty() ? nullptr
                 : is_complete                             ? check(b, base, kObjectType)
                                                           : unbox(b, base, kObjectType, anchor(b));
  while (object && !entries.empty() && b.flow.is_reachable()) {
    const CacheEntry entry = entries.front();
    Node* actual = load_cell(b, object, field::kShape);
    Node* matches = b.graph.boolean(false);
    const size_t count = std::erase_if(entries, [&](const CacheEntry& each) {
      if (does_the_same(each, entry))
        matches = compute(b, Op::kOr, matches, compare(b, Condition::kEqual, actual, cell(b, each.shape)));
      return does_the_same(each, entry);
    });
    const bool is_last = entries.empty() && is_complete;
    Path other = is_last           ? Path()
                 : is_usual(entry) ? b.flow.split(matches, Likelihood::kLikely)
                                   : b.flow.split(matches);
    Node* token = is_last ? guard(b, matches, Reason::kShape) : anchor(b);
    if (count == 1) b.shapes.note(object, entry.shape.index(), token);
    done.push_back(b.flow.leave(build_case(entry, object, token)));
    b.flow.resume(std::move(other));
  }
  missed.push_back(b.flow.leave());
  b.flow.merge(std::move(missed));
  if (b.flow.is_reachable()) done.push_back(b.flow.leave(otherwise()));
  return b.flow.merge(std::move(done));
}

// The first step of a cached access.
Node* fetch(Builder& b, const CacheEntry& entry, Name* name, Node* object, Node* token) {
  switch (entry.steps().source) {
    case AccessSource::kOwnField: return read_field(b, object, name, entry.storage, entry.offset, token);
    case AccessSource::kTargetField: {
      Node* holder = constant(b, cell_at<Object>(entry.target.index()));
      Node* value = read_constant_property(b, holder, name);
      return value ? value : read_field(b, holder, name, entry.storage, entry.offset, nullptr);
    }
    case AccessSource::kStringLength: return string_length(b, object);
    case AccessSource::kTarget: return constant(b, cell_at<Object>(entry.target.index()));
    case AccessSource::kUndefined: return undefined(b);
    case AccessSource::kNone: break;
  }
  TERCEL_UNREACHABLE();
}

// Null unless the base is known to be a global object, and has such a variable.
const Binding* binding_of(Node* base, Name* name) {
  Object* object = constant_object(base);
  const PropertyKey key = PropertyKey::from_name(name);
  if (!object || object->is_exotic_for(key) || (object->shape()->flags & Shape::kLazyFunction))
    return nullptr;
  const std::optional<Property> property = object->find_own(key);
  if (!property || property->storage != Storage::kBinding) return nullptr;
  return object->spilled->at<Value>(property->offset)->as<Binding>();
}

// A known function's prototype, and the functions that a known object holds, are seldom replaced. Guessing
// them lets `Parent.prototype.method.call(this)` be inlined. The hole if there is nothing to guess.
Value usual_member(Builder& b, Node* base, const CacheEntry& entry, Name* name) {
  Object* object = constant_object(base);
  if (!object || object->shape() != entry.shape.get() || entry.action != CacheAction::kField ||
      entry.storage == Storage::kBinding || !b.cursor.speculates() || b.cursor.failures() > 0)
    return Value::hole();
  const Value value = object->load({entry.offset, entry.storage});
  const bool is_lasting = is_callable(value) || (is_callable(object) && name == names().prototype.as_name());
  return is_lasting && value.is_object() ? value : Value::hole();
}

// The getter or the setter of the object's own accessor. That of a known object, such as a class or the
// exports of a module, is guessed. A missing one exits.
Node* own_accessor_function(Builder& b, const CacheEntry& entry, Name* name, Node* object, Node* token,
                            size_t half) {
  Node* owner = entry.storage == Storage::kSpilled ? load_cell(b, object, field::kSpilled, token) : object;
  Node* accessor =
      load(b, owner, field::named(name, entry.storage, entry.offset), Rep::kValue, kCellType, token);
  if (Object* known = constant_object(object);
      known && known->shape() == entry.shape.get() && b.cursor.failures() == 0)
    accessor = check_constant(b, accessor, known->load({entry.offset, entry.storage}), Reason::kCallee);
  return check(
      b,
      load(b, unbox(b, accessor, kCellType), {static_cast<int32_t>(half), Width::kWord, Place::kImmutable},
           Rep::kValue, kObjectType | kUndefinedType),
      kObjectType);
}

// Null unless it is an ordinary object that has no table of its own.
Shape* known_ordinary_shape(Builder& b, Node* object) {
  const KnownShape* known = b.shapes.find(object);
  if ((!known && !b.virtuals.contents_of(object)) || object->type != kObjectType) return nullptr;
  auto* shape = cell_at<Shape>(known ? known->shape : load_cell(b, object, field::kShape)->constant_bits());
  const bool is_ordinary =
      shape->object_kind == CellKind::kObject || BuiltinIterator::has_kind(shape->object_kind);
  return is_ordinary && !shape->is_dictionary() ? shape : nullptr;
}

// The first object of a chain that has the name, or null for none, if watches can vouch for that.
std::optional<Object*> assume_holder(Builder& b, Object* start, PropertyKey key) {
  int links = 0;
  for (Object* link = start; link; link = link->prototype()) {
    if (!link->shape()->is_watched() || link->is_exotic_for(key) ||
        (link->shape()->flags & Shape::kLazyFunction) || ++links > kMaxAssumedLinks)
      return std::nullopt;
    b.assume(Fact::property(link, key));
    if (link->find_own(key)) return link;
  }
  return nullptr;
}

void write_plainly(Builder& b, const CacheEntry& entry, Name* name, Node* object, Node* token, Node* value) {
  Node* fitted = fit_field(b, value, entry.storage);
  Node* owner = object;
  if (entry.storage == Storage::kSpilled) {
    if (entry.steps().changes_shape) {
      call_helper(b, reserve_spilled_slot, Rep::kInt32, kInt32Type,
                  {box(b, object), b.graph.int32(entry.offset)}, only(Place::kSpilled));
    }
    owner = load_cell(b, object, field::kSpilled, token);
  }
  store(b, owner, field::named(name, entry.storage, entry.offset), fitted);
  if (!entry.steps().changes_shape) return;
  store(b, object, field::kShape, cell(b, entry.target));
  if (!b.virtuals.contents_of(object))
    b.shapes.change(object, entry.shape.index(), entry.target.index(), anchor(b));
}

// `receiver` is null unless it differs from `base`.
Node* read_and_use(Builder& b, const PropertyCache& cache, Node* base, Node* receiver,
                   absl::FunctionRef<Node*(Node*)> use) {
  Name* name = &*cache.name;
  if (Node* value = read_constant_property(b, base, name)) return use(value);
  if (const Binding* binding = binding_of(base, name)) {
    if (Node* value = read_binding(b, *binding)) return use(value);
  }
  const std::optional<CacheEntry> widened = case_of_widened_plan(cache);
  const auto build_case = [&](const CacheEntry& entry, Node* object, Node* token) {
    Node* value = entry.steps().use == AccessUse::kAccessorCell
                      ? own_accessor_function(b, entry, name, object, token, offsetof(Accessor, getter))
                      : fetch(b, entry, name, object, token);
    if (entry.steps().use != AccessUse::kValue) {
      const auto* native = constant_as<NativeFunction>(value);
      if (!native || native->known != KnownBuiltin::kTypedArrayLength) report_call(b, value, std::nullopt);
      return call(b, {value, receiver ? receiver : object});
    }
    if (const Value usual = usual_member(b, base, entry, name); !usual.is_hole())
      return check_constant(b, value, usual, Reason::kCallee);
    // Guessing the type of the present plan here too lets the cases meet with no boxing.
    const bool guesses = entry.steps().uses_own_field() && b.cursor.speculates() && widened &&
                         widened->shape->prototype.get() == entry.shape->prototype.get();
    return guesses && value->rep == Rep::kValue ? check(b, value, type_in(widened->storage)) : value;
  };
  const auto otherwise = [&] {
    if (Node* value = b.cursor.speculates() ? read_by_shape(b, base, name) : nullptr) return value;
    if (cache.state != CacheState::kMegamorphic) return generic(b);
    // With another receiver only a getter would differ, and that is no plain data.
    return read_at_crowded_site(b, base, name);
  };
  return dispatch(
      b, cache, base,
      [&](const CacheEntry& entry, Node* object, Node* token) {
        return use(build_case(entry, object, token));
      },
      [&] { return use(otherwise()); });
}

}  // namespace

Type type_in(Storage storage) {
  switch (storage) {
    case Storage::kInt32: return kInt32Type;
    case Storage::kDouble: return kNumberType;
    case Storage::kObjectRef: return kObjectType | kNullType;
    case Storage::kStringRef: return kStringType | kNullType;
    default: return kScriptType;
  }
}

Node* guard_shape(Builder& b, Node* object, const Shape* shape) {
  if (const KnownShape* known = b.shapes.find(object); known && known->shape == shape->index())
    return known->token;
  Node* token = guard(b, compare(b, Condition::kEqual, load_cell(b, object, field::kShape), cell(b, shape)),
                      Reason::kShape);
  if (!b.virtuals.contents_of(object)) b.shapes.note(object, shape->index(), token);
  return token;
}

Node* read_field(Builder& b, Node* object, Name* name, Storage storage, uint32_t offset, Node* token) {
  if (storage == Storage::kArrayLength) return array_length(b, object, token);
  if (storage == Storage::kBinding) return generic(b);
  if (storage == Storage::kSpilled) object = load_cell(b, object, field::kSpilled, token);
  return load(b, object, field::named(name, storage, offset), rep_for(type_in(storage)), type_in(storage),
              token);
}

Node* fit_field(Builder& b, Node* value, Storage storage) {
  if (storage == Storage::kInt32 && value->rep == Rep::kDouble) return to_int32(b, value);
  return check(b, value, type_in(storage) == kScriptType ? kAnyType : type_in(storage));
}

// The value of a constant object's own property, if it cannot change or a change would be reported.
Node* read_constant_property(Builder& b, Node* base, Name* name) {
  Object* object = constant_object(base);
  const PropertyKey key = PropertyKey::from_name(name);
  if (!object || object->is_exotic_for(key) || (object->shape()->flags & Shape::kLazyFunction))
    return nullptr;
  const std::optional<Property> property = object->find_own(key);
  if (!property || property->is_accessor()) return nullptr;
  if (property->storage == Storage::kBinding) {
    const Binding* binding = binding_of(base, name);
    return binding->state() == Binding::State::kConstant ? read_binding(b, *binding) : nullptr;
  }
  if (property->attributes & (kWritable | kConfigurable)) {
    if (object->shape()->is_watched()) {
      if (property->is_volatile || !is_boxed(property->storage)) return nullptr;
    } else {
      // Code that keeps being discarded takes no more such risks.
      if (!b.request.prunes_unreached || !lasting::fold(object, name)) return nullptr;
      b.assume(Fact::state_of(name));
    }
    b.assume(Fact::property(object, key));
  }
  return constant(b, object->load(*property));
}

Node* read_inherited_constant(Builder& b, const Shape* shape, Name* name) {
  Object* holder = assume_holder(b, shape->prototype, PropertyKey::from_name(name)).value_or(nullptr);
  return holder ? read_constant_property(b, constant(b, holder), name) : nullptr;
}

bool assume_absent(Builder& b, Object* object, PropertyKey key) {
  return assume_holder(b, object, key) == nullptr;
}

Node* prototype_to_find(Builder& b, Node* constructor) {
  Object* function = constant_object(constructor);
  if (!function || (function->kind() != CellKind::kFunction && function->kind() != CellKind::kNativeFunction))
    return nullptr;
  Shape* shape = function->shape();
  const PropertyKey key = names().symbol_hasInstance;
  if ((shape->flags & Shape::kLazyFunction) ||
      (!shape->is_watched() && (shape->is_dictionary() || shape->find(key))))
    return nullptr;
  Object* holder =
      assume_holder(b, shape->is_watched() ? function : function->prototype(), key).value_or(nullptr);
  const Node* method = holder ? read_constant_property(b, constant(b, holder), key.as_name()) : nullptr;
  const auto* native = method ? constant_as<NativeFunction>(method) : nullptr;
  const std::optional<Property> property = shape->find(names().prototype);
  if (!native || native->known != KnownBuiltin::kFunctionHasInstance || !property ||
      property->is_accessor() || !function->load(*property).is_object())
    return nullptr;
  Name* name = names().prototype.as_name();
  Node* fixed = read_constant_property(b, constructor, name);
  if (fixed && shape->is_watched()) return fixed;
  Node* token = guard_shape(b, constructor, shape);
  return fixed
             ? fixed
             : check_constant(b, read_field(b, constructor, name, property->storage, property->offset, token),
                              function->load(*property), Reason::kPrototype);
}

Name* constant_name(const Node* key) {
  const uint32_t name = key->is_constant() ? known_name(value_of(key)) : 0;
  if (name == 0 || (value_of(key).is_string() && PropertyKey::from_string(cell_at<String>(name)).is_index()))
    return nullptr;
  return cell_at<Name>(name);
}

Node* read_by_shape(Builder& b, Node* object, Name* name) {
  Shape* shape = known_ordinary_shape(b, object);
  const PropertyKey key = PropertyKey::from_name(name);
  if (!shape || key.is_private()) return nullptr;
  const std::optional<Property> own = shape->find(key);
  if (!own) return read_inherited_constant(b, shape, name);
  return own->is_accessor()
             ? nullptr
             : read_field(b, object, name, own->storage, own->offset, guard_shape(b, object, shape));
}

Node* has_by_shape(Builder& b, Node* object, Name* name) {
  Shape* shape = known_ordinary_shape(b, object);
  const PropertyKey key = PropertyKey::from_name(name);
  if (!shape || key.is_private() || !b.cursor.speculates()) return nullptr;
  if (shape->find(key)) return b.graph.boolean(true);
  const std::optional<Object*> holder = assume_holder(b, shape->prototype, key);
  return holder ? b.graph.boolean(*holder != nullptr) : nullptr;
}

Node* inherits_by_shape(Builder& b, Node* object, const Object* ancestor) {
  const Shape* shape = known_ordinary_shape(b, object);
  if (!shape) return nullptr;
  int links = 0;
  Object* link = shape->prototype;
  for (; link && link != ancestor; link = link->prototype()) {
    if (!link->shape()->is_watched() || link->is_exotic() || ++links > kMaxAssumedLinks) return nullptr;
    b.assume(Fact::state_of(link));
  }
  return b.graph.boolean(link != nullptr);
}

bool write_by_shape(Builder& b, Node* object, Name* name, Node* value) {
  Shape* shape = known_ordinary_shape(b, object);
  const PropertyKey key = PropertyKey::from_name(name);
  if (!shape || shape->is_watched() || key.is_private() || !b.cursor.speculates() || b.cursor.failures() > 0)
    return false;
  const CacheEntry* found = runtime().megamorphic->find_write(shape->index(), name->index());
  if (!found || !found->is_plain_write()) return false;
  const CacheEntry entry = *found;
  if (entry.steps().changes_shape ? !assume_holder(b, shape->prototype, key) : defines_property(b))
    return false;
  if (Layout* layout = shape->root_shape->layout) layout->postpone_settling();
  object = check(b, object, kObjectType);
  write_plainly(b, entry, name, object, guard_shape(b, object, shape), value);
  return true;
}

bool defines_property(Builder& b) {
  const Opcode opcode = b.cursor.instruction().opcode;
  return opcode == Opcode::kDefineProperty || opcode == Opcode::kDefineElement;
}

Node* read_property(Builder& b, const PropertyCache& cache, Node* base, Node* receiver) {
  return read_and_use(b, cache, base, receiver, std::identity());
}

void read_property_for(Builder& b, const PropertyCache& cache, Node* base,
                       absl::FunctionRef<void(Node*)> use) {
  read_and_use(b, cache, base, nullptr, [&](Node* value) -> Node* {
    if (b.flow.is_reachable()) use(value);
    return nullptr;
  });
}

bool finds_several_methods(const PropertyCache& cache) {
  bool are_methods = true;
  bool differ = false;
  for_each_entry(cache, [&](const CacheEntry& entry) {
    are_methods &= entry.steps().source == AccessSource::kTarget && entry.steps().use == AccessUse::kValue;
    differ |= entry.target.index() != cache.first.target.index();
  });
  return are_methods && differ;
}

void write_property(Builder& b, const PropertyCache& cache, Node* base, Node* value) {
  if (const Binding* binding = binding_of(base, cache.name);
      binding && !binding->is_read_only() && !defines_property(b) && write_binding(b, *binding, value))
    return;
  const auto build_case = [&](const CacheEntry& entry, Node* object, Node* token) -> Node* {
    if (entry.steps().use != AccessUse::kValue) {
      Node* setter =
          entry.steps().use == AccessUse::kAccessorCell
              ? own_accessor_function(b, entry, cache.name, object, token, offsetof(Accessor, setter))
              : fetch(b, entry, cache.name, object, token);
      call(b, {setter, object, {value}});
      return nullptr;
    }
    entry.is_plain_write() ? write_plainly(b, entry, cache.name, object, token, value)
                           : static_cast<void>(generic(b));
    return nullptr;
  };
  dispatch(b, cache, base, build_case, [&]() -> Node* {
    if (write_by_shape(b, base, cache.name, value)) return nullptr;
    if (cache.state == CacheState::kMegamorphic && !PropertyKey::from_name(cache.name).is_private()) {
      write_at_crowded_site(b, base, cache.name, value);
    } else {
      generic(b);
    }
    return nullptr;
  });
}

Node* has_property(Builder& b, const PropertyCache& cache, Node* base) {
  const auto build_case = [&](const CacheEntry& entry, Node*, Node*) {
    return b.graph.boolean(entry.steps().source != AccessSource::kUndefined);
  };
  return dispatch(b, cache, base, build_case, [&] {
    Node* known = has_by_shape(b, base, cache.name);
    return known ? known : generic(b);
  });
}

Node* load_prototype(Builder& b, Node* object) {
  return load(b, load_cell(b, object, field::kShape),
              {offsetof(Shape, prototype), Width::kInt32, Place::kImmutable}, Rep::kRef,
              kObjectType | kNullType);
}

Node* visit_get_prototype(Builder& b) {
  Node* object = unbox(b, b.registers.input(0), kObjectType, anchor(b));
  if (Object* fixed = constant_object(object)) {
    fixed->make_watched();
    b.assume(Fact::state_of(fixed));
    return constant(b, Value::object_or_null(fixed->prototype()));
  }
  return load_prototype(b, object);
}

}  // namespace tercel::ir
