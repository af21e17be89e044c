// Turns ICU's overlapping fields into a flat list of parts, and that into objects.

#include "engine/builtins/intl/parts.h"

#include <algorithm>

#include "engine/object/array.h"
#include "engine/object/shape.h"

namespace tercel::intl {
namespace {

constexpr int32_t kNoField = -1;

// For each code unit, the field of the shortest span around it.
std::vector<int8_t> innermost_fields(size_t length, Spans spans) {
  std::ranges::sort(spans, {}, [](const Span& span) { return std::pair(span.begin - span.end, span.field); });
  std::vector<int8_t> fields(length, kNoField);
  for (const Span& span : spans)
    std::fill(fields.begin() + span.begin, fields.begin() + span.end, span.field);
  return fields;
}

}  // namespace

Spans spans_of(const icu::FormattedValue& value, UFieldCategory category, UErrorCode& status) {
  Spans spans;
  icu::ConstrainedFieldPosition position;
  // Asked for one category, ICU 72 skips a field that starts where one of another does.
  while (value.nextPosition(position, status)) {
    if (position.getCategory() == category)
      spans.push_back({position.getStart(), position.getLimit(), position.getField()});
  }
  return spans;
}

Parts partition(std::u16string_view text, Spans fields,
                absl::FunctionRef<std::string_view(int32_t, bool)> type_of, const Spans* ends) {
  const std::vector<int8_t> types = innermost_fields(text.size(), std::move(fields));
  const std::vector<int8_t> sources = innermost_fields(text.size(), ends ? *ends : Spans());
  Parts parts;
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end) {
    while (end < text.size() && types[end] == types[begin] && sources[end] == sources[begin]) ++end;
    const std::string_view source = sources[begin] == 0   ? "startRange"
                                    : sources[begin] == 1 ? "endRange"
                                                          : "shared";
    parts.push_back({types[begin] == kNoField ? kLiteral : type_of(types[begin], sources[begin] == 1),
                     std::u16string(text.substr(begin, end - begin)), ends ? source : ""});
  }
  return parts;
}

Result<Value> join_parts(const Parts& parts) {
  StringBuilder builder;
  for (const Part& part : parts) builder.append(std::u16string_view(part.value));
  return builder.finish();
}

Result<Value> create_parts_array(Realm& realm, const Parts& parts, std::string_view detail) {
  const PropertyKey keys[] = {"type"_key, names().value, PropertyKey::from_text(detail)};
  Shape* plain = record_shape(realm, std::span(keys, 2));
  Shape* detailed = detail.empty() ? nullptr : record_shape(realm, keys);
  ValueVector objects;
  for (const Part& part : parts) {
    TRY(runtime().poll());
    const Value type = String::intern(part.type);
    const Value value = TRY(String::try_create(std::u16string_view(part.value)));
    objects.push_back(part.detail.empty()
                          ? create_record(plain, {{type, value}})
                          : create_record(detailed, {{type, value, String::intern(part.detail)}}));
  }
  return Array::create(realm, objects);
}

Shape* record_shape(Realm& realm, std::span<const PropertyKey> keys) {
  Shape* shape = Shape::root(realm.intrinsic(Intrinsic::kObjectPrototype), CellKind::kObject, sizeof(Object),
                             sizeof(Object) + keys.size() * sizeof(Value));
  for (const PropertyKey key : keys) shape = shape->add(key, kDefaultAttributes);
  return shape;
}

Object* create_record(Shape* shape, Values values) {
  auto* object = Heap::current().make<Object>(sizeof(Object) + values.size_bytes());
  object->set_shape(shape);
  std::ranges::copy(values, object->at<Value>(sizeof(Object)));
  return object;
}

}  // namespace tercel::intl
