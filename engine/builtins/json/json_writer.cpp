// ECMA-262, JSON.stringify. A shared shape keeps its keys ready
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
#include "engine/builtins/json/json_output.h"
#include "engine/object/shape.h"
#include "engine/value/number_text.h"
#include "engine/vm/feedback/cached_access.h"

namespace tercel {
namespace {

constexpr uint32_t kMaxGap = 10;

using EscapeBuffer = std::array<char, 6>;

StringView escape(char16_t unit, EscapeBuffer& buffer) {
  constexpr std::u16string_view kUnits = u"\"\\\b\f\n\r\t";
  constexpr std::string_view kLetters = "\"\\bfnrt";
  const size_t index = kUnits.find(unit);
  const bool has_letter = index != std::u16string_view::npos;
  buffer = {'\\', has_letter ? kLetters[index] : 'u'};
  for (int i = 0; i < 4; ++i) buffer[2 + i] = kDigitCharacters[unit >> (12 - 4 * i) & 15];
  return std::string_view(buffer.data(), has_letter ? 2 : buffer.size());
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
Result<void> append_quoted(JsonOutput& out, std::span<const Char> text) {
  const Char* const end = text.data() + text.size();
  out.put('"');
  for (const Char* cursor = text.data();; ++cursor) {
    const Char* start = cursor;
    cursor = find_escape(start, end);
    if (cursor != start) TRY(out.append(StringView(start, cursor - start, sizeof(Char) > 1)));
    if (cursor == end) break;
    EscapeBuffer buffer;
    TRY(out.append(escape(*cursor, buffer)));
  }
  out.put('"');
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

// What Shape::quoted_keys holds: as many of these as its `word` says, then their texts, and a block of
// padding.
struct QuotedKey {
  Ref<String> key;  // The shape keeps it alive.
  Property property;
  // From the start of the cell: `,"key":` in Latin-1.
  uint32_t text_offset;
  uint32_t text_length;
};

// The shape's enumerable string keys. Empty if one is an accessor, or is too unusual to be worth keeping.
Result<Bytes*> quote_keys(Shape* shape) {
  constexpr uint32_t kMaxKeyLength = JsonOutput::kMaxPadded - std::string_view(",\"\":").size();
  std::vector<QuotedKey> keys;
  std::string text;
  for (const PropertyTable::Entry& entry : shape->properties()->entries()) {
    if (entry.state != PropertyTable::Entry::State::kName || !(entry.property.attributes & kEnumerable) ||
        !entry.key().is_string())
      continue;
    String* key = entry.key().as_string();
    if (entry.property.is_accessor() || key->is_wide() || key->length() > kMaxKeyLength ||
        std::ranges::any_of(key->view().latin1(), is_json_special)) {
      keys.clear();
      text.clear();
      break;
    }
    const auto start = static_cast<uint32_t>(text.size());
    const std::span<const uint8_t> units = key->view().latin1();
    text.append(",\"").append(units.begin(), units.end()).append("\":");
    keys.push_back({key, entry.property, start, static_cast<uint32_t>(text.size() - start)});
  }
  const size_t text_start = sizeof(Cell) + keys.size() * sizeof(QuotedKey);
  auto* quoted = Heap::current().try_make<Bytes>(text_start + text.size() + kTextBlock);
  if (!quoted) return runtime().stop(StopReason::kMemoryLimit);
  quoted->word = keys.size();
  for (QuotedKey& key : keys) key.text_offset += text_start;
  std::ranges::copy(keys, quoted->at<QuotedKey>(sizeof(Cell)));
  std::ranges::copy(text, quoted->at<char>(text_start));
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
      const PropertyKey name = names().toJSON;
      Value to_json =
          value.is_object() ? read_megamorphically(value.as_object(), name.pack().payload()) : Value::hole();
      if (to_json.is_hole()) to_json = TRY(get_property(realm_, value, name));
      if (is_callable(to_json)) value = TRY(call(realm_, to_json, value, {key.to_value()}));
    }
    if (replacer_) value = TRY(call(realm_, replacer_, holder, {key.to_value(), value}));
    if (value.is_object()) {
      const CellKind kind = value.as_object()->kind();
      return kind == CellKind::kObject || kind == CellKind::kArray ? value : unwrap(value.as_object());
    }
    return value.is_symbol() ? Value::undefined() : value;
  }

  // There is room for a short value.
  [[gnu::always_inline]] Result<void> write(Value value, PropertyKey key) {
    if (value.is_string())
      return out_.put_if_plain(value.as_string()) ? Result<void>() : write_string(value.as_string());
    return value.is_object() ? write_structure(value.as_object(), key) : write_scalar(value);
  }

  Result<void> write_scalar(Value value) {
    if (value.is_bigint()) return throw_type_error(realm_, "Do not know how to serialize a BigInt");
    if (value.is_number() && std::isfinite(value.as_number())) {
      NumberBuffer buffer;
      out_.put(format_number(value.as_number(), buffer));
    } else {
      static constexpr char kWords[][kTextBlock] = {"null", "false", "true"};
      const size_t word = value.is_boolean() + value.is_true();
      out_.put_padded(kWords[word], word == 1 ? 5 : 4);
    }
    return {};
  }

  [[gnu::noinline]] Result<void> write_string(String* string) {
    return string->view().visit([&](auto units) { return append_quoted(out_, units); });
  }

  Result<void> write_structure(Object* object, PropertyKey key) {
    if (object->kind() == CellKind::kRawJson)
      return out_.append(object->peek("rawJSON"_key).as_string()->view());
    TRY(runtime().check_native_stack());
    const bool is_list = object->kind() == CellKind::kArray ||
                         (object->kind() == CellKind::kProxy && TRY(is_array(realm_, object)));
    if (!ancestors_.enter(object)) return throw_circular(object, key);
    out_.put(is_list ? '[' : '{');
    const size_t items_before = item_count_;
    TRY(is_list ? write_elements(object) : write_members(object));
    ancestors_.leave(object);
    TRY(out_.make_room());
    if (!gap_.empty() && item_count_ != items_before) TRY(break_line());
    out_.put(is_list ? ']' : '}');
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
      // The text brings its own comma, unless a new line has to come after that.
      const bool has_comma = !is_first && gap_.empty();
      TRY(start_item(std::exchange(is_first, false) || has_comma));
      out_.put_padded(quoted->at<char>(member.text_offset + !has_comma), member.text_length - !has_comma);
      if (!gap_.empty()) out_.put(' ');
      TRY(write(value, key));
    }
    keep_alive(shape);
    return {};
  }

  [[gnu::always_inline]] Result<void> write_members(Object* object) {
    if (Shape* shape = object->shape(); !chosen_keys_ && object->kind() == CellKind::kObject &&
                                        object->element_mode() == ElementMode::kNone &&
                                        !shape->is_dictionary()) {
      // Many shapes are written only once, and listing the keys leaves a sign that this one has been.
      if (!shape->quoted_keys && !shape->enumerable_keys.is_undefined())
        shape->quoted_keys.set(shape, TRY(quote_keys(shape)));
      if (shape->quoted_keys && shape->quoted_keys->word > 0) return write_quoted_members(object, shape);
    }
    return write_listed_members(object);
  }

  [[gnu::noinline]] Result<void> write_listed_members(Object* object) {
    const List keys = chosen_keys_ ? *chosen_keys_ : TRY(enumerable_own_keys(realm_, object));
    bool is_first = true;
    size_t position = 0;
    for (size_t i = 0; i < keys.size(); ++i) {
      const PropertyKey key = PropertyKey::unpack(keys.items()[i]);
      const Value value = TRY(prepare(object, key, TRY(get_in_order(realm_, object, key, position))));
      if (value.is_undefined()) continue;
      TRY(start_item(std::exchange(is_first, false)));
      TRY(write(key.to_value(), key));
      TRY(out_.make_room());
      out_.put(':');
      if (!gap_.empty()) out_.put(' ');
      TRY(write(value, key));
    }
    return {};
  }

  [[gnu::always_inline]] Result<void> start_item(bool is_first) {
    ++item_count_;
    TRY(out_.make_room());
    if (!is_first) out_.put(',');
    if (!gap_.empty()) TRY(break_line());
    return runtime().poll();
  }

  Result<void> break_line() {
    out_.put('\n');
    for (size_t level = ancestors_.depth(); level > 0; --level) TRY(out_.append(gap_));
    return {};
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
  size_t item_count_ = 0;
  JsonOutput out_;
};

}  // namespace

Result<Value> stringify_json(Realm& realm, Value value, Value replacer, Value space) {
  return Writer(realm).stringify(value, replacer, space);
}

}  // namespace tercel
