// ECMA-262, JSON.stringify. All text goes straight into one buffer. A shared shape keeps its keys ready
// quoted, each with the place of its value. Any other object's values come from walking its table in step
// with its keys. So plain data needs no lookup by name.

#include <absl/container/flat_hash_set.h>
#include <unicode/utf16.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "engine/builtins/common/builtin.h"
#include "engine/builtins/json/json.h"
#include "engine/builtins/json/json_text.h"
#include "engine/object/shape.h"
#include "engine/value/number_text.h"
#include "engine/vm/feedback/caches.h"

namespace tercel {
namespace {

constexpr uint32_t kMaxGap = 10;

void append_escape(StringBuilder& out, char16_t unit) {
  constexpr std::u16string_view kUnits = u"\"\\\b\f\n\r\t";
  constexpr std::string_view kLetters = "\"\\bfnrt";
  out.append('\\');
  if (const size_t index = kUnits.find(unit); index != std::u16string_view::npos)
    return out.append(kLetters[index]);
  out.append('u');
  for (int shift = 12; shift >= 0; shift -= 4) out.append(kDigitCharacters[unit >> shift & 15]);
}

const uint8_t* find_escape(const uint8_t* cursor, const uint8_t* end) {
  return find_json_special(cursor, end);
}

// A lone surrogate needs one too.
const char16_t* find_escape(const char16_t* cursor, const char16_t* end) {
  for (; cursor != end && !is_json_special(*cursor); ++cursor) {
    if (!U16_IS_SURROGATE(*cursor)) continue;
    if (!U16_IS_LEAD(*cursor) || cursor + 1 == end || !U16_IS_TRAIL(cursor[1])) break;
    ++cursor;
  }
  return cursor;
}

// ECMA-262, QuoteJSONString
template <class Char>
Result<void> append_quoted(StringBuilder& out, std::span<const Char> text) {
  const Char* const end = text.data() + text.size();
  out.append('"');
  for (const Char* cursor = text.data(); !out.failed(); ++cursor) {
    const Char* start = cursor;
    cursor = find_escape(start, end);
    out.append(StringView(start, cursor - start, sizeof(Char) > 1));
    if (cursor == end) break;
    append_escape(out, *cursor);
    TRY(runtime().poll());
  }
  out.append('"');
  return {};
}

// [[Get]], for keys that come in the order of the object's shape. `position` is where the next one should be.
Result<Value> get_in_order(Realm& realm, Object* object, PropertyKey key, size_t& position) {
  if (key.is_index() || object->is_exotic()) return object->get(realm, key);
  const PropertyTable* table = object->shape()->properties();
  const std::span<PropertyTable::Entry> entries = table->entries();
  const bool is_next = position < entries.size() &&
                       entries[position].state == PropertyTable::Entry::State::kName &&
                       entries[position].id == key.cell_index_or_zero();
  const PropertyTable::Entry* entry = is_next ? &entries[position] : table->find(key);
  if (!entry) return object->get(realm, key);
  position = entry - entries.data() + 1;
  return entry->property.is_accessor() ? object->get(realm, key) : object->load(entry->property);
}

// What Shape::quoted_keys holds: as many of these as its `word` says, and then their texts.
struct QuotedKey {
  Ref<String> key;  // The shape keeps it alive.
  Property property;
  // From the start of the cell: `,"key":` in Latin-1.
  uint32_t text_offset;
  uint32_t text_length;
};

// The shape's enumerable string keys. Empty if one is an accessor, or is too unusual to be worth keeping.
Result<Bytes*> quote_keys(Shape* shape) {
  constexpr uint32_t kMaxKeyLength = 100;
  std::vector<QuotedKey> keys;
  StringBuilder text;
  for (const PropertyTable::Entry& entry : shape->properties()->entries()) {
    if (entry.state != PropertyTable::Entry::State::kName || !(entry.property.attributes & kEnumerable) ||
        !entry.key().is_string())
      continue;
    String* key = entry.key().as_string();
    if (entry.property.is_accessor() || key->is_wide() || key->length() > kMaxKeyLength) {
      keys.clear();
      text.truncate(0);
      break;
    }
    const auto start = static_cast<uint32_t>(text.length());
    text.append(',');
    TRY(append_quoted(text, key->view().latin1()));
    text.append(':');
    keys.push_back({key, entry.property, start, static_cast<uint32_t>(text.length() - start)});
  }
  if (text.failed()) TRY(text.finish());
  const size_t text_start = sizeof(Cell) + keys.size() * sizeof(QuotedKey);
  auto* quoted = Heap::current().try_make<Bytes>(text_start + text.length());
  if (!quoted) return runtime().stop(StopReason::kMemoryLimit);
  quoted->word = keys.size();
  for (QuotedKey& key : keys) key.text_offset += text_start;
  std::ranges::copy(keys, quoted->at<QuotedKey>(sizeof(Cell)));
  text.view().copy_to(quoted->at<char>(text_start), false);
  return quoted;
}

// The objects that are being written, outermost first.
class Ancestors {
 public:
  size_t depth() const { return near_.size() + far_.size(); }

  // False if the object is already there.
  bool enter(Object* object) {
    if (std::find(near_.begin(), near_.end(), Value(object)) != near_.end()) return false;
    if (near_.size() == kMaxNear) return far_.insert(object).second;
    near_.push_back(object);
    return true;
  }

  void leave(Object* object) {
    if (far_.empty()) return near_.truncate(near_.size() - 1);
    far_.erase(object);
  }

 private:
  // Deeper ones go in a set, so that the cost stays linear. The writer's frames keep those alive.
  static constexpr size_t kMaxNear = 32;

  ValueVector near_;
  absl::flat_hash_set<Object*> far_;
};

// It must live on the native stack.
class Writer {
 public:
  explicit Writer(Realm& realm) : realm_(realm) {}

  Result<Value> stringify(Value value, Value replacer, Value space) {
    TRY(set_replacer(replacer));
    TRY(set_gap(space));
    const PropertyKey key = PropertyKey::from_string(String::empty());
    // Only a replacer can see the holder.
    Object* holder = replacer_ ? Object::create(realm_) : nullptr;
    if (holder) holder->put(key, value);
    value = TRY(prepare(holder, key, value));
    if (value.is_undefined()) return value;
    TRY(write(value, key));
    return out_.finish();
  }

 private:
  Result<void> set_replacer(Value replacer) {
    if (is_callable(replacer)) replacer_ = replacer.as_object();
    if (replacer_ || !replacer.is_object() || !TRY(is_array(realm_, replacer))) return {};
    ValueVector keys;
    absl::flat_hash_set<uint64_t> seen;
    const int64_t length = TRY(length_of_array_like(realm_, replacer.as_object()));
    for (int64_t i = 0; i < length; ++i) {
      TRY(runtime().poll());
      const Value item = TRY(replacer.as_object()->get(realm_, PropertyKey::from_index(i)));
      if (!item.is_string() && !item.is_number() && !item.try_as<StringObject>() &&
          !item.try_as<NumberObject>())
        continue;
      const Value key = PropertyKey::from_string(TRY(to_string(realm_, item))).pack();
      if (seen.insert(key.bits()).second) keys.push_back(key);
    }
    chosen_keys_ = List::create(keys);
    return {};
  }

  Result<void> set_gap(Value space) {
    if (space.try_as<NumberObject>() || space.try_as<StringObject>()) space = TRY(unwrap(space.as_object()));
    if (space.is_number() && space.as_number() >= 1) {
      gap_ = StringView("          ")
                 .substring(0, static_cast<size_t>(std::min<double>(space.as_number(), kMaxGap)));
    } else if (space.is_string()) {
      gap_ = space.as_string()->view().substring(0, std::min(space.as_string()->length(), kMaxGap));
    }
    return {};
  }

  Result<Value> unwrap(Object* object) {
    switch (object->kind()) {
      case CellKind::kNumberObject: return Value::number(TRY(to_number(realm_, object)));
      case CellKind::kStringObject: return to_string(realm_, object);
      case CellKind::kBooleanObject: return static_cast<BooleanObject*>(object)->primitive.get();
      case CellKind::kBigIntObject: return static_cast<BigIntObject*>(object)->primitive.get();
      default: return object->is_callable() ? Value::undefined() : object;
    }
  }

  // The first half of SerializeJSONProperty: the value to write, or undefined if there is none.
  [[gnu::always_inline]] Result<Value> prepare(Object* holder, PropertyKey key, Value value) {
    if (value.is_object() || value.is_bigint()) {
      const Value to_json = TRY(get_property(realm_, value, names().toJSON));
      if (is_callable(to_json)) value = TRY(call(realm_, to_json, value, {key.to_value()}));
    }
    if (replacer_) value = TRY(call(realm_, replacer_, holder, {key.to_value(), value}));
    if (value.is_object()) return unwrap(value.as_object());
    return value.is_symbol() ? Value::undefined() : value;
  }

  [[gnu::always_inline]] Result<void> write(Value value, PropertyKey key) {
    if (value.is_string()) return write_string(value.as_string());
    return value.is_object() ? write_structure(value.as_object(), key) : write_scalar(value);
  }

  Result<void> write_scalar(Value value) {
    if (value.is_bigint()) return throw_type_error(realm_, "Do not know how to serialize a BigInt");
    if (value.is_number() && std::isfinite(value.as_number())) {
      append_number(out_, value.as_number());
    } else {
      out_.append(!value.is_boolean() ? "null" : value.is_true() ? "true" : "false");
    }
    return {};
  }

  Result<void> write_string(String* string) {
    return string->view().visit([&](auto units) { return append_quoted(out_, units); });
  }

  Result<void> write_structure(Object* object, PropertyKey key) {
    if (object->kind() == CellKind::kRawJson) {
      out_.append(object->peek("rawJSON"_key).as_string());
      return {};
    }
    TRY(runtime().check_native_stack());
    const bool is_list = object->kind() == CellKind::kArray ||
                         (object->kind() == CellKind::kProxy && TRY(is_array(realm_, object)));
    if (!ancestors_.enter(object)) return throw_circular(object, key);
    out_.append(is_list ? '[' : '{');
    const size_t start = out_.length();
    TRY(is_list ? write_elements(object) : write_members(object));
    ancestors_.leave(object);
    if (out_.length() != start && !gap_.empty()) break_line();
    out_.append(is_list ? ']' : '}');
    return {};
  }

  Result<void> write_elements(Object* array) {
    const int64_t length = array->kind() == CellKind::kArray ? static_cast<Array*>(array)->length
                                                             : TRY(length_of_array_like(realm_, array));
    // Each element takes at least a digit and a comma.
    if (length > String::kMaxLength / 2) return throw_range_error(realm_, "Invalid string length");
    for (uint32_t i = 0; i < length; ++i) {
      TRY(start_item(i == 0));
      const PropertyKey key = PropertyKey::from_index(i);
      Value value = array->dense_element(i);
      if (value.is_hole()) value = TRY(array->get(realm_, key));
      TRY(write(TRY(prepare(array, key, value)), key));
    }
    return {};
  }

  // Whatever `toJSON` or the replacer does to the object, its keys stay those of the shape that it began
  // with.
  Result<void> write_quoted_members(Object* object, Shape* shape) {
    const Bytes* quoted = shape->quoted_keys;
    bool is_first = true;
    for (const QuotedKey& member : std::span(quoted->at<QuotedKey>(sizeof(Cell)), quoted->word)) {
      const PropertyKey key = PropertyKey::from_name(&*member.key);
      const Value stored = object->shape() == shape
                               ? read_field(object, member.property.storage, member.property.offset)
                               : TRY(object->get(realm_, key));
      const Value value = TRY(prepare(object, key, stored));
      if (value.is_undefined()) continue;
      const StringView text(quoted->at<char>(member.text_offset), member.text_length, false);
      // The text brings its own comma, unless a new line has to come after that.
      const bool has_comma = !is_first && gap_.empty();
      TRY(start_item(std::exchange(is_first, false) || has_comma));
      out_.append(text.substring(!has_comma, text.length()));
      if (!gap_.empty()) out_.append(' ');
      TRY(write(value, key));
    }
    keep_alive(shape);
    return {};
  }

  Result<void> write_members(Object* object) {
    if (Shape* shape = object->shape(); !chosen_keys_ && object->kind() == CellKind::kObject &&
                                        object->element_mode() == ElementMode::kNone &&
                                        !shape->is_dictionary()) {
      // Many shapes are written only once, and listing the keys leaves a sign that this one has been.
      if (!shape->quoted_keys && !shape->enumerable_keys.is_undefined())
        shape->quoted_keys.set(shape, TRY(quote_keys(shape)));
      if (shape->quoted_keys && shape->quoted_keys->word > 0) return write_quoted_members(object, shape);
    }
    const List keys = chosen_keys_ ? *chosen_keys_ : TRY(enumerable_own_keys(realm_, object));
    bool is_first = true;
    size_t position = 0;
    for (size_t i = 0; i < keys.size(); ++i) {
      const PropertyKey key = PropertyKey::unpack(keys.items()[i]);
      const Value value = TRY(prepare(object, key, TRY(get_in_order(realm_, object, key, position))));
      if (value.is_undefined()) continue;
      TRY(start_item(std::exchange(is_first, false)));
      TRY(write_string(key.is_string() ? key.as_string() : key.to_value().as_string()));
      out_.append(':');
      if (!gap_.empty()) out_.append(' ');
      TRY(write(value, key));
    }
    return {};
  }

  [[gnu::always_inline]] Result<void> start_item(bool is_first) {
    if (out_.failed()) TRY(out_.finish());
    if (!is_first) out_.append(',');
    if (!gap_.empty()) break_line();
    return runtime().poll();
  }

  void break_line() {
    out_.append('\n');
    for (size_t level = ancestors_.depth(); level > 0; --level) out_.append(gap_);
  }

  [[gnu::cold, gnu::noinline]] Thrown throw_circular(Object* object, PropertyKey key) {
    const std::string link = key.is_index() ? "index " + key.describe() : "property '" + key.describe() + "'";
    return throw_type_error(realm_, "Converting circular structure to JSON\n    --> starting at " +
                                        describe(object) + "\n    --- " + link + " closes the circle");
  }

  Realm& realm_;
  Object* replacer_ = nullptr;
  std::optional<List> chosen_keys_;
  StringView gap_;
  Ancestors ancestors_;
  StringBuilder out_;
};

}  // namespace

Result<Value> stringify_json(Realm& realm, Value value, Value replacer, Value space) {
  return Writer(realm).stringify(value, replacer, space);
}

}  // namespace tercel
