// ECMA-262, the methods of String.prototype that take a string or a regular expression to look for.

#include "engine/builtins/text/regexps.h"
#include "engine/builtins/text/substitution.h"

namespace tercel {
namespace {

// An occurrence of a plain string, for append_substitution.
struct StringMatch {
  uint32_t position() const { return start; }
  StringView matched() const { return text; }
  static uint32_t capture_count() { return 0; }
  static StringView capture(uint32_t) { return {}; }
  static bool has_named_captures() { return false; }
  static Result<StringView> named_capture(Realm&, StringView) { return StringView(); }

  uint32_t start;
  StringView text;
};

// How every method here begins: the first argument's own way to do the job, or undefined.
Result<Value> find_delegate(Realm& realm, CallArgs args, PropertyKey symbol) {
  if (args.receiver().is_nullish()) return throw_nullish_receiver(realm, args);
  return args[0].is_object() ? get_method(realm, args[0], symbol) : Value::undefined();
}

// The first argument, if the job can go straight to RegExp's algorithm with no script the wiser.
RegExpObject* direct_regexp(Realm& realm, CallArgs args) {
  return args.receiver().is_string() ? if_pristine(realm, args[0]) : nullptr;
}

// What matchAll and replaceAll demand of a regular expression.
Result<void> require_global(Realm& realm, CallArgs args, std::string_view method) {
  if (args.receiver().is_nullish()) return throw_nullish_receiver(realm, args);
  if (!TRY(is_regexp(realm, args[0]))) return {};
  const Value flags = TRY(get_flags(realm, args[0].as_object()));
  if (flags.is_nullish() || !has_unit(TRY(to_string(realm, flags)), 'g'))
    return throw_type_error(realm, std::string(method) + " must be called with a global RegExp");
  return {};
}

// What match, matchAll and search share.
Result<Value> delegate_to_regexp(Realm& realm, CallArgs args, PropertyKey symbol, Value flags = {}) {
  const Value delegate = TRY(find_delegate(realm, args, symbol));
  if (!delegate.is_undefined()) return call(realm, delegate, args[0], {args.receiver()});
  String* string = TRY(to_string(realm, args.receiver()));
  return invoke(realm, RegExpObject::create(realm, TRY(to_program(realm, args[0], flags))), symbol, {string});
}

Result<Value> match(Realm& realm, CallArgs args) {
  if (RegExpObject* regexp = direct_regexp(realm, args))
    return regexp_match(realm, regexp, args.receiver().as_string());
  return delegate_to_regexp(realm, args, names().symbol_match);
}

Result<Value> match_all(Realm& realm, CallArgs args) {
  TRY(require_global(realm, args, "String.prototype.matchAll"));
  return delegate_to_regexp(realm, args, names().symbol_matchAll, String::from_code_unit('g'));
}

Result<Value> search(Realm& realm, CallArgs args) {
  if (RegExpObject* regexp = direct_regexp(realm, args))
    return regexp_search(realm, regexp, args.receiver().as_string());
  return delegate_to_regexp(realm, args, names().symbol_search);
}

enum class Occurrences : uint8_t { kFirst, kAll };

Result<Value> replace_occurrences(Realm& realm, CallArgs args, Occurrences occurrences) {
  if (RegExpObject* regexp = direct_regexp(realm, args))
    return regexp_replace(realm, regexp, args.receiver().as_string(), args[1]);
  const Value delegate = TRY(find_delegate(realm, args, names().symbol_replace));
  if (!delegate.is_undefined()) return call(realm, delegate, args[0], {args.receiver(), args[1]});
  String* string = TRY(to_string(realm, args.receiver()));
  String* wanted = TRY(to_string(realm, args[0]));
  const Replacement replacement = TRY(Replacement::from(realm, args[1]));
  const StringView text = string->view();
  const StringView needle = wanted->view();
  int32_t position = string_index_of(text, needle, 0);
  if (position == kNotFound) return string;
  if (occurrences == Occurrences::kFirst && replacement.is_literal)
    return splice(string, position, position + needle.length(), replacement.text);
  StringBuilder result;
  uint32_t copied = 0;
  while (position != kNotFound && !result.failed()) {
    TRY(runtime().poll());
    result.append(text.substring(copied, position));
    if (replacement.function) {
      const Value value =
          TRY(call(realm, replacement.function, {}, {wanted, Value::int32(position), string}));
      result.append(TRY(to_string(realm, value)));
    } else {
      TRY(append_substitution(realm, result, replacement, text,
                              StringMatch{static_cast<uint32_t>(position), needle}));
    }
    copied = position + needle.length();
    if (occurrences == Occurrences::kFirst) break;
    position = string_index_of(text, needle, copied + needle.empty());
  }
  result.append(text.substring(copied, text.length()));
  return result.finish();
}

Result<Value> replace(Realm& realm, CallArgs args) {
  return replace_occurrences(realm, args, Occurrences::kFirst);
}

Result<Value> replace_all(Realm& realm, CallArgs args) {
  TRY(require_global(realm, args, "replaceAll"));
  return replace_occurrences(realm, args, Occurrences::kAll);
}

Result<Value> split_into_units(Realm& realm, StringView text) {
  Array* units = TRY(Array::create_with_length(realm, text.length(), nullptr, ElementMode::kValue));
  units->length = 0;
  for (uint32_t i = 0; i < text.length(); ++i) {
    TRY(runtime().poll());
    TRY(units->push(String::from_code_unit(text[i])));
  }
  return units;
}

Result<Value> split(Realm& realm, CallArgs args) {
  if (RegExpObject* regexp = direct_regexp(realm, args))
    return regexp_split(realm, regexp, args.receiver().as_string(), args[1]);
  const Value delegate = TRY(find_delegate(realm, args, names().symbol_split));
  if (!delegate.is_undefined()) return call(realm, delegate, args[0], {args.receiver(), args[1]});
  String* string = TRY(to_string(realm, args.receiver()));
  const uint32_t limit = TRY(to_split_limit(realm, args[1]));
  const StringView separator = TRY(to_string(realm, args[0]))->view();
  const StringView text = string->view();
  if (separator.empty()) return split_into_units(realm, text.substring(0, std::min(limit, text.length())));
  Array* parts = TRY(create_string_array(realm));
  for (uint32_t start = 0; parts->length < limit;) {
    TRY(runtime().poll());
    const int32_t found = args[0].is_undefined() ? kNotFound : string_index_of(text, separator, start);
    TRY(parts->push(string->substring(start, found == kNotFound ? text.length() : found)));
    if (found == kNotFound) break;
    start = found + separator.length();
  }
  return parts;
}

constexpr Method kMethods[] = {
    {"match", 1, match},     {"matchAll", 1, match_all},
    {"replace", 2, replace}, {"replaceAll", 2, replace_all},
    {"search", 1, search},   {"split", 2, split},
};

}  // namespace

void define_string_pattern_methods(Realm& realm, Object* prototype) {
  define_methods(realm, prototype, kMethods);
}

}  // namespace tercel
