// ECMA-262, the String constructor and the methods of its prototype that work on code units.

#include <algorithm>
#include <cmath>
#include <cstring>

#include "engine/builtins/text/regexps.h"
#include "engine/builtins/text/search.h"

namespace tercel {
namespace {

std::string method_name(CallArgs args) {
  const std::string name = static_cast<NativeFunction*>(args.callee())->name->to_utf8();
  return (name.starts_with('[') ? "String.prototype" : "String.prototype.") + name;
}

// ToIntegerOrInfinity, clamped to the range of an int32, which is wider than that of any string's indexes.
Result<int32_t> to_position(Realm& realm, Value value) {
  if (value.is_int32()) [[likely]]
    return value.as_int32();
  if (value.is_undefined()) return 0;
  return static_cast<int32_t>(
      std::clamp<double>(TRY(to_integer_or_infinity(realm, value)), INT32_MIN, INT32_MAX));
}

// A position clamped to [0, length].
Result<int32_t> to_clamped(Realm& realm, Value value, int32_t length, int32_t if_undefined) {
  if (value.is_undefined()) return if_undefined;
  return std::clamp(TRY(to_position(realm, value)), 0, length);
}

// The same, but counted from the end if negative.
Result<int32_t> to_relative(Realm& realm, Value value, int32_t length, int32_t if_undefined) {
  if (value.is_undefined()) return if_undefined;
  const int32_t position = TRY(to_position(realm, value));
  return position < 0 ? std::max(length + position, 0) : std::min(position, length);
}

Result<Value> construct_string(Realm& realm, CallArgs args) {
  if (args.new_target().is_undefined() && args[0].is_symbol()) {
    StringBuilder text;
    text.append("Symbol(");
    if (String* description = args[0].as_symbol()->description) text.append(description);
    text.append(')');
    return text.finish();
  }
  String* string = args.size() == 0 ? String::empty() : TRY(to_string(realm, args[0]));
  if (args.new_target().is_undefined()) return string;
  return StringObject::create(
      TRY(get_prototype_from_constructor(realm, args.new_target(), Intrinsic::kStringPrototype)), string);
}

Result<Value> from_char_code(Realm& realm, CallArgs args) {
  if (args.size() == 1 && args[0].is_int32()) return String::from_code_unit(args[0].as_int32());
  StringBuilder text;
  for (const Value code : args.from(0))
    text.append(static_cast<char16_t>(code.is_int32() ? code.as_int32() : TRY(to_int32(realm, code))));
  return text.finish();
}

Result<Value> from_code_point(Realm& realm, CallArgs args) {
  StringBuilder text;
  for (const Value argument : args.from(0)) {
    const double code = TRY(to_number(realm, argument));
    if (code != std::trunc(code) || code < 0 || code > 0x10FFFF)
      return throw_range_error(realm, "Invalid code point " + describe(Value::number(code)));
    text.append_code_point(static_cast<char32_t>(code));
  }
  return text.finish();
}

Result<Value> raw(Realm& realm, CallArgs args) {
  Object* cooked = TRY(to_object(realm, args[0]));
  Object* literals = TRY(to_object(realm, TRY(cooked->get(realm, names().raw))));
  const size_t count = TRY(length_of_array_like(realm, literals));
  StringBuilder text;
  for (size_t i = 0; i < count && !text.failed(); ++i) {
    TRY(runtime().poll());
    if (i > 0 && i < args.size()) text.append(TRY(to_string(realm, args[i])));
    text.append(TRY(to_string(realm, TRY(literals->get(realm, PropertyKey::from_index(i))))));
  }
  return text.finish();
}

Result<Value> at(Realm& realm, CallArgs args) {
  String* string = TRY(receiver_string(realm, args));
  const int32_t relative = TRY(to_position(realm, args[0]));
  const uint32_t index = relative < 0 ? string->length() + relative : relative;
  if (index >= string->length()) return Value::undefined();
  return String::from_code_unit(string->view()[index]);
}

Result<Value> char_at(Realm& realm, CallArgs args) {
  String* string = TRY(receiver_string(realm, args));
  const uint32_t index = TRY(to_position(realm, args[0]));
  return index < string->length() ? String::from_code_unit(string->view()[index]) : String::empty();
}

Result<Value> char_code_at(Realm& realm, CallArgs args) {
  String* string = TRY(receiver_string(realm, args));
  const uint32_t index = TRY(to_position(realm, args[0]));
  return index < string->length() ? Value::int32(string->view()[index]) : Value::nan();
}

Result<Value> string_code_point_at(Realm& realm, CallArgs args) {
  String* string = TRY(receiver_string(realm, args));
  const uint32_t index = TRY(to_position(realm, args[0]));
  return index < string->length() ? Value::int32(code_point_at(string->view(), index)) : Value::undefined();
}

Result<Value> concat(Realm& realm, CallArgs args) {
  // A rope stays one.
  String* result =
      args.receiver().is_string() ? args.receiver().as_string() : TRY(receiver_string(realm, args));
  for (const Value next : args.from(0)) result = TRY(String::concat(result, TRY(to_string(realm, next))));
  return result;
}

// The first argument of includes, startsWith and endsWith.
Result<String*> search_string(Realm& realm, CallArgs args) {
  if (args[0].is_string()) [[likely]]
    return args[0].as_string()->try_flatten();
  if (TRY(is_regexp(realm, args[0])))
    return throw_type_error(realm,
                            "First argument to " + method_name(args) + " must not be a regular expression");
  return to_string(realm, args[0]);
}

Result<Value> starts_with(Realm& realm, CallArgs args) {
  String* string = TRY(receiver_string(realm, args));
  String* wanted = TRY(search_string(realm, args));
  return Value::boolean(occurs_at(string, wanted, TRY(to_clamped(realm, args[1], string->length(), 0))));
}

Result<Value> ends_with(Realm& realm, CallArgs args) {
  String* string = TRY(receiver_string(realm, args));
  String* wanted = TRY(search_string(realm, args));
  const int64_t end = TRY(to_clamped(realm, args[1], string->length(), string->length()));
  return Value::boolean(occurs_at(string, wanted, end - wanted->length()));
}

Result<Value> includes(Realm& realm, CallArgs args) {
  String* string = TRY(receiver_string(realm, args));
  String* wanted = TRY(search_string(realm, args));
  const int32_t start = TRY(to_clamped(realm, args[1], string->length(), 0));
  return Value::boolean(string_index_of(string->view(), wanted->view(), start) != kNotFound);
}

Result<Value> index_of(Realm& realm, CallArgs args) {
  String* string = TRY(receiver_string(realm, args));
  String* wanted = TRY(to_string(realm, args[0]));
  const int32_t start = TRY(to_clamped(realm, args[1], string->length(), 0));
  return Value::int32(string_index_of(string->view(), wanted->view(), start));
}

Result<Value> last_index_of(Realm& realm, CallArgs args) {
  String* string = TRY(receiver_string(realm, args));
  String* wanted = TRY(to_string(realm, args[0]));
  const double position = TRY(to_number(realm, args[1]));
  const uint32_t start =
      std::isnan(position) ? string->length() : std::clamp<double>(position, 0, string->length());
  return Value::int32(string_last_index_of(string->view(), wanted->view(), start));
}

// `length` code units of `pattern`, which is not empty, over and over.
Result<String*> tile(Realm& realm, String* pattern, double length) {
  if (length > String::kMaxLength) return throw_invalid_string_length(realm);
  if (length <= pattern->length()) return pattern->substring(0, length);
  const bool wide = pattern->is_wide();
  String* result = TRY(String::allocate(length, wide));
  char* bytes = result->chars<char>();
  pattern->view().copy_to(bytes, wide);
  const size_t size = size_t{result->length()} << wide;
  for (size_t done = size_t{pattern->length()} << wide; done < size; done *= 2) {
    TRY(runtime().poll());
    std::memcpy(bytes + done, bytes, std::min(done, size - done));
  }
  return result;
}

enum class Side : uint8_t { kStart, kEnd, kBoth };

// ECMA-262, StringPaddingBuiltinsImpl
template <Side kSide>
Result<Value> pad(Realm& realm, CallArgs args) {
  String* string = TRY(receiver_string(realm, args));
  const int64_t length = TRY(to_length(realm, args[0]));
  if (length <= string->length()) return string;
  String* filler = args[1].is_undefined() ? String::from_code_unit(' ') : TRY(to_string(realm, args[1]));
  if (filler->length() == 0) return string;
  if (length > String::kMaxLength) return throw_invalid_string_length(realm);
  String* padding = TRY(tile(realm, filler, length - string->length()));
  return kSide == Side::kStart ? String::concat(padding, string) : String::concat(string, padding);
}

Result<Value> repeat(Realm& realm, CallArgs args) {
  String* string = TRY(receiver_string(realm, args));
  const double count = TRY(to_integer_or_infinity(realm, args[0]));
  if (count < 0 || std::isinf(count))
    return throw_range_error(realm, "Invalid count value: " + describe(args[0]));
  return string->length() == 0 ? string : tile(realm, string, count * string->length());
}

Result<Value> slice(Realm& realm, CallArgs args) {
  String* string = TRY(receiver_string(realm, args));
  const int32_t from = TRY(to_relative(realm, args[0], string->length(), 0));
  const int32_t to = TRY(to_relative(realm, args[1], string->length(), string->length()));
  return from < to ? string->substring(from, to) : String::empty();
}

Result<Value> substring(Realm& realm, CallArgs args) {
  String* string = TRY(receiver_string(realm, args));
  const int32_t start = TRY(to_clamped(realm, args[0], string->length(), 0));
  const int32_t end = TRY(to_clamped(realm, args[1], string->length(), string->length()));
  return string->substring(std::min(start, end), std::max(start, end));
}

Result<Value> substr(Realm& realm, CallArgs args) {
  String* string = TRY(receiver_string(realm, args));
  const int32_t start = TRY(to_relative(realm, args[0], string->length(), 0));
  const int32_t rest = string->length() - start;
  return string->substring(start, start + TRY(to_clamped(realm, args[1], rest, rest)));
}

bool is_trimmed(char16_t unit) {
  return unit < 0x80 ? unit == ' ' || (unit >= '\t' && unit <= '\r') : is_white_space(unit);
}

// ECMA-262, TrimString
template <Side kSide>
Result<Value> trim(Realm& realm, CallArgs args) {
  String* string = TRY(receiver_string(realm, args));
  uint32_t begin = 0;
  uint32_t end = string->length();
  string->view().visit([&](auto units) {
    while (kSide != Side::kEnd && begin < end && is_trimmed(units[begin])) ++begin;
    while (kSide != Side::kStart && begin < end && is_trimmed(units[end - 1])) --end;
  });
  return string->substring(begin, end);
}

// ECMA-262, ThisStringValue
Result<Value> value_of(Realm& realm, CallArgs args) {
  if (args.receiver().is_string()) return args.receiver();
  return TRY(receiver_as<StringObject>(realm, args))->primitive.get();
}

// ECMA-262, CreateHTML
Result<Value> create_html(Realm& realm, CallArgs args, const char* tag, const char* attribute = nullptr) {
  String* string = TRY(receiver_string(realm, args));
  StringBuilder html;
  html.append('<');
  html.append(tag);
  if (attribute) {
    const StringView value = TRY(to_string(realm, args[0]))->view();
    html.append(' ');
    html.append(attribute);
    html.append("=\"");
    for (uint32_t i = 0; i < value.length(); ++i) {
      TRY(runtime().poll());
      value[i] == '"' ? html.append("&quot;") : html.append(value[i]);
    }
    html.append('"');
  }
  html.append('>');
  html.append(string);
  html.append("</");
  html.append(tag);
  html.append('>');
  return html.finish();
}

constexpr Method kStatics[] = {
    {"fromCharCode", 1, from_char_code, KnownBuiltin::kStringFromCharCode},
    {"fromCodePoint", 1, from_code_point, KnownBuiltin::kStringFromCodePoint},
    {"raw", 1, raw},
};

#define HTML(...) [](Realm& realm, CallArgs args) { return create_html(realm, args, __VA_ARGS__); }
constexpr Method kMethods[] = {
    {"at", 1, at, KnownBuiltin::kStringAt},
    {"charAt", 1, char_at, KnownBuiltin::kStringCharAt},
    {"charCodeAt", 1, char_code_at, KnownBuiltin::kStringCharCodeAt},
    {"codePointAt", 1, string_code_point_at, KnownBuiltin::kStringCodePointAt},
    {"concat", 1, concat},
    {"endsWith", 1, ends_with, KnownBuiltin::kStringEndsWith},
    {"includes", 1, includes, KnownBuiltin::kStringIncludes},
    {"indexOf", 1, index_of, KnownBuiltin::kStringIndexOf},
    {"lastIndexOf", 1, last_index_of},
    {"padEnd", 1, pad<Side::kEnd>},
    {"padStart", 1, pad<Side::kStart>},
    {"repeat", 1, repeat},
    {"slice", 2, slice, KnownBuiltin::kStringSlice},
    {"startsWith", 1, starts_with, KnownBuiltin::kStringStartsWith},
    {"substr", 2, substr, KnownBuiltin::kStringSubstr},
    {"substring", 2, substring, KnownBuiltin::kStringSubstring},
    {"toString", 0, value_of},
    {"trim", 0, trim<Side::kBoth>},
    {"trimEnd", 0, trim<Side::kEnd>},
    {"trimStart", 0, trim<Side::kStart>},
    {"valueOf", 0, value_of},
    {"@@iterator", 0, create_string_iterator},
    {"anchor", 1, HTML("a", "name")},
    {"big", 0, HTML("big")},
    {"blink", 0, HTML("blink")},
    {"bold", 0, HTML("b")},
    {"fixed", 0, HTML("tt")},
    {"fontcolor", 1, HTML("font", "color")},
    {"fontsize", 1, HTML("font", "size")},
    {"italics", 0, HTML("i")},
    {"link", 1, HTML("a", "href")},
    {"small", 0, HTML("small")},
    {"strike", 0, HTML("strike")},
    {"sub", 0, HTML("sub")},
    {"sup", 0, HTML("sup")},
};
#undef HTML

}  // namespace

Thrown throw_nullish_receiver(Realm& realm, CallArgs args) {
  return throw_type_error(realm, method_name(args) + " called on null or undefined");
}

Thrown throw_invalid_string_length(Realm& realm) { return throw_range_error(realm, "Invalid string length"); }

void install_string(Realm& realm) {
  Object* prototype = StringObject::create(realm.intrinsic(Intrinsic::kObjectPrototype), String::empty());
  realm.set_intrinsic(Intrinsic::kStringPrototype, prototype);
  prototype->make_watched();
  Object* constructor = define_constructor(realm, Intrinsic::kString,
                                           {"String", 1, construct_string, KnownBuiltin::kString}, prototype);
  define_methods(realm, constructor, kStatics);
  define_methods(realm, prototype, kMethods);
  define_string_pattern_methods(realm, prototype);
  define_string_unicode_methods(realm, prototype);
  prototype->put("trimLeft"_key, prototype->peek("trimStart"_key), kMethodAttributes);
  prototype->put("trimRight"_key, prototype->peek("trimEnd"_key), kMethodAttributes);
}

}  // namespace tercel
