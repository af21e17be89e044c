// Describes what a guard expected, and what it met.

#include "tiers/control/exit_reasons.h"

#include <absl/strings/str_cat.h>

#include "engine/object/shape.h"
#include "engine/vm/core/runtime.h"
#include "engine/vm/core/stack_walker.h"
#include "engine/vm/diagnostics/source_quotes.h"

namespace tercel {

namespace {

constexpr size_t kMaxShownKeys = 6;

std::string describe_type(ir::Type type) {
  constexpr std::pair<ir::Type, const char*> kNames[] = {
      {ir::kInt32Type, "an integer"},
      {ir::kNumberType, "a number"},
      {ir::kBooleanType, "a boolean"},
      {ir::kStringType, "a string"},
      {ir::kObjectType, "an object"},
      {ir::kObjectType | ir::kNullishType, "an object or nothing"},
      {ir::kStringType | ir::kNullType, "a string or null"}};
  for (const auto& [wider, name] : kNames) {
    if (type != 0 && ir::is_within(type, wider)) return name;
  }
  return "of other types";
}

std::string describe_shape(Shape* shape) {
  if (shape->object_kind == CellKind::kArray && shape->property_count <= 1) return "[]";
  std::string text;
  size_t count = 0;
  for (const PropertyTable::Entry& entry : shape->properties()->entries()) {
    if (entry.state != PropertyTable::Entry::State::kName || ++count > kMaxShownKeys) continue;
    absl::StrAppend(&text, count > 1 ? ", " : "", entry.key().describe());
  }
  const Value constructor = shape->prototype ? shape->prototype->peek(names().constructor) : Value();
  const auto* function = constructor.try_as<Function>();
  return absl::StrCat(function ? display_name(*function->code()) + " " : "", "{", text,
                      count > kMaxShownKeys ? ", ...}" : "}");
}

std::string describe_mode(ElementMode mode) {
  switch (mode) {
    case ElementMode::kNone: return "an object with no elements";
    case ElementMode::kInt32: return "an array of integers";
    case ElementMode::kDouble: return "an array of numbers";
    case ElementMode::kValue: return "an array of any values";
    case ElementMode::kSealed: return "a sealed array";
    case ElementMode::kFrozen: return "a frozen array";
    case ElementMode::kSparse: return "a sparse array";
    case ElementMode::kExotic: return "an exotic object";
#define V(Name, Type) \
  case ElementMode::k##Name##Array: return "a typed array (" #Name ")";
      TERCEL_TYPED_ARRAYS(V)
#undef V
  }
  TERCEL_UNREACHABLE();
}

std::string describe_tested(const ir::GuardSite& guard, std::optional<Value> value) {
  if (!value) return "another";
  if (guard.tested == ir::Place::kShape) return describe_shape(value->as<Shape>());
  if (guard.tested == ir::Place::kMode) return describe_mode(static_cast<ElementMode>(value->as_int32()));
  if (guard.reason == Reason::kElementKind || guard.reason == Reason::kShape) return "another";
  if (auto* code = value->try_as<FunctionCode>()) return "`" + display_name(*code) + "`";
  return describe_briefly(*value);
}

const char* describe_storage(Storage storage) {
  switch (storage) {
    case Storage::kInt32: return "an integer";
    case Storage::kDouble: return "a number";
    case Storage::kObjectRef: return "an object or null";
    case Storage::kStringRef: return "a string or null";
    default: return "also of other types";
  }
}

// Shapes with the same keys differ in what their fields can hold, which a user knows as a change of type.
std::optional<Explanation> explain_widening(Shape* wanted, Shape* came) {
  if (!wanted->is_packed() || describe_shape(wanted) != describe_shape(came)) return std::nullopt;
  for (const PropertyTable::Entry& entry : wanted->properties()->entries()) {
    const std::optional<Property> now =
        entry.state == PropertyTable::Entry::State::kName ? came->find(entry.key()) : std::nullopt;
    if (now && !is_boxed(entry.property.storage) && now->storage != entry.property.storage)
      return Explanation(Reason::kType,
                         {"the field `" + entry.key().describe() + "`",
                          describe_storage(entry.property.storage), describe_storage(now->storage)});
  }
  return std::nullopt;
}

}  // namespace

Explanation explain_exit(const ir::GuardSite& guard, std::optional<Value> tested) {
  if (guard.tested == ir::Place::kShape && guard.wanted && tested) {
    if (auto widening = explain_widening(guard.wanted->as<Shape>(), tested->as<Shape>()))
      return std::move(*widening);
  }
  // What is tested first may be only the type of an object or a function.
  const Reason reason = guard.expected != 0 && guard.reason == Reason::kCallee ? Reason::kType : guard.reason;
  const std::string subject = quote_subject(guard.site->code, guard.site->instruction, "a value");
  if (reason != Reason::kType) {
    const std::string wanted = describe_tested(guard, guard.wanted);
    const std::string came = describe_tested(guard, tested);
    return {
        reason,
        {subject, guard.wanted ? wanted : "one kind", tested && came == wanted ? "another like it" : came}};
  }
  const std::string came = !tested               ? "something else"
                           : tested->is_string() ? "a string"
                                                 : describe_briefly(*tested);
  const bool looks_right = tested && tested->is_double() && guard.expected == ir::kInt32Type &&
                           Value::number(tested->as_double()).is_int32();
  return {
      reason,
      {subject, describe_type(guard.expected), looks_right ? came + " as a floating-point number" : came}};
}

}  // namespace tercel
