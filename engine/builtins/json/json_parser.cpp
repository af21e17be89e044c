// Members and elements wait on one stack until their closing bracket, so each object is made once, at its
// final size and shape. Documents repeat themselves, and two small caches use that: a key seen before skips
// the atom table, and a sequence of keys seen before skips the shape transitions.

#include "engine/builtins/json/json_parser.h"

#include <algorithm>

#include "engine/builtins/json/json_text.h"
#include "engine/object/array.h"
#include "engine/object/shape.h"
#include "engine/value/number_text.h"
#include "engine/value/short_text.h"
#include "engine/vm/diagnostics/errors.h"

namespace tercel {
namespace {

// Larger objects keep the rest out of line, so that their cells stay in the sizes that are allocated inline.
constexpr size_t kMaxInlineMembers = (kMaxInlineCellSize - sizeof(Object)) / sizeof(Value);

std::string describe_position(StringView text, size_t position) {
  size_t line = 1;
  size_t line_start = 0;
  for (size_t i = 0; i < position; ++i) {
    const bool is_lone_return = text[i] == '\r' && (i + 1 == position || text[i + 1] != '\n');
    if (text[i] != '\n' && !is_lone_return) continue;
    ++line;
    line_start = i + 1;
  }
  return " JSON at position " + std::to_string(position) + " (line " + std::to_string(line) + " column " +
         std::to_string(position - line_start + 1) + ")";
}

std::string describe_unexpected(StringView text, size_t position) {
  if (position == text.length()) return "Unexpected end of JSON input";
  const char16_t unit = text[position];
  if (unit == '"') return "Unexpected string in" + describe_position(text, position);
  if (unit == '-' || is_decimal_digit(unit))
    return "Unexpected number in" + describe_position(text, position);
  for (const char* stringified : {"undefined", "NaN", "Infinity", "[object Object]"}) {
    if (text == stringified) return '"' + text.to_utf8() + "\" is not valid JSON";
  }
  constexpr size_t kContext = 10;
  const bool is_long = text.length() > 2 * kContext;
  const bool cuts_start = is_long && position >= kContext;
  const bool cuts_end = is_long && position + kContext < text.length();
  const StringView context =
      text.substring(cuts_start ? position - kContext : 0, cuts_end ? position + kContext : text.length());
  return "Unexpected token '" + text.substring(position, position + 1).to_utf8() + "', " +
         (cuts_start ? "...\"" : "\"") + context.to_utf8() + (cuts_end ? "\"..." : "\"") +
         " is not valid JSON";
}

// Makes objects from alternating packed keys and values. It must live on the native stack.
class ObjectMaker {
 public:
  explicit ObjectMaker(Realm& realm) : realm_(realm) {}

  Result<Value> make(Values members) {
    Shape* shape = find_shape(members);
    if (!shape) return make_by_steps(members);
    Object* object = Object::create(shape);
    for (size_t i = members.size(); i > 0; i -= 2, shape = shape->parent) {
      object->initialize(shape->property, members[i - 1]);
    }
    return object;
  }

 private:
  static constexpr unsigned kCacheBits = 6;

  static bool has_keys(const Shape* shape, Values members) {
    if (shape->property_count != members.size() / 2) return false;
    for (size_t i = members.size(); i > 0; i -= 2, shape = shape->parent) {
      if (shape->key.index() != members[i - 2].cell_index_or_zero()) return false;
    }
    return true;
  }

  // Null unless the keys are distinct names, and few enough for a shared shape.
  Shape* find_shape(Values members) {
    const size_t count = members.size() / 2;
    if (count == 0 || count > Shape::kMaxSharedProperties) return nullptr;
    uint32_t hash = 0;
    for (size_t i = 0; i < members.size(); i += 2) hash = (hash + members[i].payload()) * 0x9E3779B1;
    Ref<Shape>& cached = shapes_[hash >> (32 - kCacheBits)];
    if (cached && has_keys(cached, members)) return cached;

    for (size_t i = 0; i < members.size(); i += 2) {
      if (PropertyKey::unpack(members[i]).is_index()) return nullptr;
      for (size_t earlier = 0; earlier < i; earlier += 2) {
        if (members[earlier] == members[i]) return nullptr;
      }
    }
    Shape* shape = Object::root_shape(realm_.intrinsic(Intrinsic::kObjectPrototype), CellKind::kObject,
                                      sizeof(Object), std::min(count, kMaxInlineMembers));
    for (size_t i = 0; i < members.size(); i += 2) {
      shape = shape->add(PropertyKey::unpack(members[i]), kDefaultAttributes);
    }
    cached = shape;
    return shape;
  }

  Result<Value> make_by_steps(Values members) {
    Object* object = Object::create(realm_);
    for (size_t i = 0; i < members.size(); i += 2) {
      TRY(runtime().poll());
      TRY(object->create_data_property(realm_, PropertyKey::unpack(members[i]), members[i + 1]));
    }
    return object;
  }

  Realm& realm_;
  Ref<Shape> shapes_[1 << kCacheBits];
};

// The text lies in a string. With kRecords, each parse_value also pushes the value's record.
template <class Char, bool kRecords>
class Parser {
 public:
  Parser(Realm& realm, std::span<const Char> text)
      : realm_(realm), begin_(text.data()), cursor_(begin_), end_(begin_ + text.size()), objects_(realm) {}

  // The value, or with kRecords its record.
  Result<Value> parse() {
    const Value value = TRY(parse_value());
    if (next_token() != kEnd) return fail("Unexpected non-whitespace character after");
    return kRecords ? records_.back() : value;
  }

 private:
  static constexpr int kEnd = -1;
  static constexpr unsigned kKeyCacheBits = 8;

  static StringView view(const Char* begin, const Char* end) {
    return {begin, static_cast<size_t>(end - begin), sizeof(Char) > 1};
  }
  int peek() const { return cursor_ == end_ ? kEnd : *cursor_; }
  bool at_digit() const { return cursor_ != end_ && is_decimal_digit(*cursor_); }

  int next_token() {
    for (const Char* cursor = cursor_; cursor != end_; ++cursor) {
      if (*cursor > ' ' || !is_json_white_space(*cursor)) {
        cursor_ = cursor;
        return *cursor;
      }
    }
    cursor_ = end_;
    return kEnd;
  }

  bool take(char token) {
    if (next_token() != token) return false;
    ++cursor_;
    return true;
  }

  [[gnu::cold, gnu::noinline]] Thrown fail(const char* problem) {
    return throw_syntax_error(realm_, problem + describe_position(view(begin_, end_), cursor_ - begin_));
  }
  [[gnu::cold, gnu::noinline]] Thrown fail_unexpected() {
    return throw_syntax_error(realm_, describe_unexpected(view(begin_, end_), cursor_ - begin_));
  }

  void push_record(Value value, Value detail) {
    records_.push_back(Value::cell(ValueArray::of({value, detail})));
  }

  Result<Value> parse_value() {
    TRY(runtime().poll());
    const int token = next_token();
    if (token == '{') return parse_object();
    if (token == '[') return parse_array();
    const Char* start = cursor_;
    const Value value = TRY(parse_primitive(token));
    if constexpr (kRecords) push_record(value, TRY(String::try_create(view(start, cursor_))));
    return value;
  }

  Result<Value> parse_primitive(int token) {
    switch (token) {
      case '"': return parse_string();
      case 't': return parse_word("true", Value::boolean(true));
      case 'f': return parse_word("false", Value::boolean(false));
      case 'n': return parse_word("null", Value::null());
      default: return token == '-' || at_digit() ? parse_number() : fail_unexpected();
    }
  }

  Result<Value> parse_word(std::string_view word, Value value) {
    for (const char letter : word) {
      if (peek() != letter) return fail_unexpected();
      ++cursor_;
    }
    return value;
  }

  bool skip_digits() {
    const Char* start = cursor_;
    cursor_ = std::find_if_not(start, end_, is_decimal_digit);
    return cursor_ != start;
  }

  Result<Value> parse_number() {
    const Char* start = cursor_;
    const bool negative = *start == '-';
    const Char* digits = start + negative;
    const Char* cursor = digits;
    uint32_t integer = 0;
    for (; cursor != end_ && is_decimal_digit(*cursor); ++cursor) integer = integer * 10 + (*cursor - '0');
    cursor_ = cursor;
    if (cursor == digits) return fail("No number after minus sign in");
    if (*digits == '0' && cursor - digits > 1) {
      cursor_ = digits + 1;
      return fail_unexpected();
    }
    if (peek() == '.') {
      ++cursor_;
      if (!skip_digits()) return fail("Unterminated fractional number in");
    }
    if (peek() == 'e' || peek() == 'E') {
      ++cursor_;
      if (peek() == '+' || peek() == '-') ++cursor_;
      if (!skip_digits()) return fail("Exponent part is missing a number in");
    }
    // Nine digits always fit an int32.
    if (cursor_ == cursor && cursor - digits <= 9 && (integer != 0 || !negative)) {
      return Value::int32(static_cast<int32_t>(negative ? -integer : integer));
    }
    return Value::number(parse_decimal_prefix(view(start, cursor_)).value);
  }

  Result<String*> parse_string() {
    const Char* start = cursor_ + 1;
    cursor_ = find_json_special(start, end_);
    if (peek() != '"') return parse_escaped_string(start);
    const StringView text = view(start, cursor_++);
    if (text.length() <= kTextBlock) return copy_short_part(text);
    return String::try_create(text);
  }

  // The text from `start` to the cursor is plain.
  [[gnu::noinline]] Result<String*> parse_escaped_string(const Char* start) {
    StringBuilder builder;
    for (;;) {
      builder.append(view(start, cursor_));
      if (cursor_ == end_) return fail("Unterminated string in");
      if (*cursor_ < ' ') return fail("Bad control character in string literal in");
      if (*cursor_++ == '"') return builder.finish();
      builder.append(TRY(parse_escape()));
      TRY(runtime().poll());
      start = cursor_;
      cursor_ = find_json_special(start, end_);
    }
  }

  Result<char16_t> parse_escape() {
    switch (peek()) {
      case '"':
      case '\\':
      case '/': return *cursor_++;
      case 'b': ++cursor_; return u'\b';
      case 'f': ++cursor_; return u'\f';
      case 'n': ++cursor_; return u'\n';
      case 'r': ++cursor_; return u'\r';
      case 't': ++cursor_; return u'\t';
      case 'u': ++cursor_; break;
      case kEnd: return fail_unexpected();
      default: return fail("Bad escaped character in");
    }
    char16_t unit = 0;
    for (int i = 0; i < 4; ++i) {
      if (cursor_ == end_ || digit_value(*cursor_) >= 16) return fail("Bad Unicode escape in");
      unit = unit * 16 + digit_value(*cursor_++);
    }
    return unit;
  }

  // The key is as long as the text.
  static bool is_text_of(String* key, const Char* start, const Char* end) {
    if constexpr (sizeof(Char) == 1) {
      if (key->length() <= kTextBlock && !key->is_wide())
        return find_differences(key->chars<uint8_t>() + key->length(), end, key->length()) == 0;
    }
    return key->view() == view(start, end);
  }

  Result<PropertyKey> parse_key() {
    const Char* start = cursor_ + 1;
    cursor_ = find_json_special(start, end_);
    if (peek() != '"') return PropertyKey::from_string(TRY(parse_escaped_string(start)));
    const Char* end = cursor_++;
    const size_t length = end - start;
    // The quotes stand in for the letters of an empty key.
    const uint32_t sample = length + (start[0] << 8) + (start[length / 2] << 16) + (uint32_t{end[-1]} << 24);
    Ref<String>& cached = keys_[sample * 0x9E3779B1 >> (32 - kKeyCacheBits)];
    if (cached && cached->length() == length && is_text_of(cached, start, end))
      return PropertyKey::unpack(cached.get());
    const PropertyKey key = PropertyKey::from_text(view(start, end));
    if (key.is_string()) cached = key.as_string();
    return key;
  }

  Result<Value> parse_array() {
    TRY(runtime().check_native_stack());
    ++cursor_;
    const size_t base = pending_.size();
    if (!take(']')) {
      do {
        pending_.push_back(TRY(parse_value()));
      } while (take(','));
      if (!take(']')) return fail("Expected ',' or ']' after array element in");
    }
    const Values elements = Values(pending_).subspan(base);
    Array* array = Array::create(realm_, elements);
    if constexpr (kRecords) {
      ValueArray* children = ValueArray::create(Values(records_).last(elements.size()), elements.size());
      records_.truncate(records_.size() - elements.size());
      push_record(array, Value::cell(children));
    }
    pending_.truncate(base);
    return array;
  }

  Result<Value> parse_object() {
    TRY(runtime().check_native_stack());
    ++cursor_;
    const size_t base = pending_.size();
    const size_t record_base = records_.size();
    if (!take('}')) {
      if (peek() != '"') return fail("Expected property name or '}' in");
      do {
        if (next_token() != '"') return fail("Expected double-quoted property name in");
        const PropertyKey key = TRY(parse_key());
        if (!take(':')) return fail("Expected ':' after property name in");
        pending_.push_back(key.pack());
        if constexpr (kRecords) records_.push_back(key.pack());
        pending_.push_back(TRY(parse_value()));
      } while (take(','));
      if (!take('}')) return fail("Expected ',' or '}' after property value in");
    }
    const Value object = TRY(objects_.make(Values(pending_).subspan(base)));
    pending_.truncate(base);
    if constexpr (kRecords) {
      const Value children = TRY(objects_.make(Values(records_).subspan(record_base)));
      records_.truncate(record_base);
      push_record(object, children);
    }
    return object;
  }

  Realm& realm_;
  const Char* const begin_;
  const Char* cursor_;
  const Char* const end_;
  ValueVector pending_;
  ValueVector records_;
  ObjectMaker objects_;
  Ref<String> keys_[1 << kKeyCacheBits];
};

template <bool kRecords>
Result<Value> run_parser(Realm& realm, String* text) {
  const Result<Value> result = text->view().visit(
      [&]<class Char>(std::span<const Char> units) { return Parser<Char, kRecords>(realm, units).parse(); });
  keep_alive(text);
  return result;
}

}  // namespace

JsonParseRecord JsonParseRecord::child(PropertyKey key) const {
  if (!record_) return {};
  const Value children = record_->get(1);
  if (const auto* elements = children.try_as<ValueArray>()) {
    if (key.is_index() && key.as_index() < elements->size())
      return JsonParseRecord(elements->get(key.as_index()));
  } else if (children.is_object()) {
    PropertyDescriptor member;
    if (children.as_object()->ordinary_get_own_property(key, member)) return JsonParseRecord(member.value);
  }
  return {};
}

Result<Value> parse_json(Realm& realm, String* text) { return run_parser<false>(realm, text); }

Result<JsonParseRecord> parse_json_with_source(Realm& realm, String* text) {
  return JsonParseRecord(TRY(run_parser<true>(realm, text)));
}

}  // namespace tercel
