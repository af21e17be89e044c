// ECMA-262, the RegExp constructor, and what its prototype says about a pattern.

#include "engine/builtins/text/regexps.h"

namespace tercel {
namespace {

// The accessors of the flags, in the order of regexp::kFlagLetters.
constexpr const char* kFlagNames[] = {"hasIndices", "global",  "ignoreCase",  "multiline",
                                      "dotAll",     "unicode", "unicodeSets", "sticky"};

String* flags_text(regexp::Flags flags) { return String::create(std::string_view(regexp::spell(flags))); }

Result<Value> construct_regexp(Realm& realm, CallArgs args) {
  Value pattern = args[0];
  Value flags = args[1];
  Value new_target = args.new_target();
  const bool pattern_is_regexp = TRY(is_regexp(realm, pattern));
  if (new_target.is_undefined()) {
    new_target = args.callee();
    if (pattern_is_regexp && flags.is_undefined() &&
        TRY(pattern.as_object()->get(realm, names().constructor)) == new_target)
      return pattern;
  }
  RegExpProgram* program = nullptr;
  if (auto* original = pattern.try_as<RegExpObject>()) {
    if (flags.is_undefined()) program = original->program;
    pattern = original->program->source.get();
  } else if (pattern_is_regexp) {
    Object* like = pattern.as_object();
    pattern = TRY(like->get(realm, names().source));
    if (flags.is_undefined()) flags = TRY(like->get(realm, names().flags));
  }
  Object* prototype =
      new_target == args.callee()
          ? nullptr
          : TRY(get_prototype_from_constructor(realm, new_target, Intrinsic::kRegExpPrototype));
  if (!program) program = TRY(to_program(realm, pattern, flags));
  return prototype ? RegExpObject::create_derived(prototype, program) : RegExpObject::create(realm, program);
}

// Annex B, RegExp.prototype.compile
Result<Value> compile(Realm& realm, CallArgs args) {
  RegExpObject* regexp = TRY(receiver_as<RegExpObject>(realm, args));
  if (regexp->home_realm.get() != &realm) return throw_incompatible_receiver(realm, args);
  auto* original = args[0].try_as<RegExpObject>();
  if (original && !args[1].is_undefined())
    return throw_type_error(realm, "Cannot supply flags when constructing one RegExp from another");
  regexp->program.set(regexp, original ? original->program.get() : TRY(to_program(realm, args[0], args[1])));
  TRY(set_last_index(realm, regexp, 0));
  return regexp;
}

void append_hex_escape(StringBuilder& out, char16_t unit) {
  out.append(unit <= 0xFF ? "\\x" : "\\u");
  for (int shift = unit <= 0xFF ? 4 : 12; shift >= 0; shift -= 4)
    out.append("0123456789abcdef"[unit >> shift & 15]);
}

// ECMA-262, EncodeForRegExpEscape
void append_escaped(StringBuilder& out, char32_t c) {
  const auto is_one_of = [c](std::string_view set) {
    return c < 0x80 && set.find(static_cast<char>(c)) != set.npos;
  };
  if (is_one_of("^$\\.*+?()[]{}|/")) {
    out.append('\\');
    out.append(static_cast<char16_t>(c));
  } else if (c >= '\t' && c <= '\r') {
    out.append('\\');
    out.append("tnvfr"[c - '\t']);
  } else if (is_one_of(",-=<>#&!%:;@~'`\"") || is_surrogate(c) || (c <= 0xFFFF && is_white_space(c))) {
    append_hex_escape(out, c);
  } else {
    out.append_code_point(c);
  }
}

// ECMA-262, RegExp.escape
Result<Value> escape(Realm& realm, CallArgs args) {
  if (!args[0].is_string()) return throw_type_error(realm, describe(args[0]) + " is not a string");
  const StringView text = args[0].as_string()->view();
  StringBuilder out;
  for (uint32_t i = 0; i < text.length() && !out.failed();) {
    TRY(runtime().poll());
    const char32_t c = code_point_at(text, i);
    // A first letter or digit could otherwise continue an escape that precedes the result.
    if (i == 0 && (regexp::is_ascii_letter(c) || regexp::is_ascii_digit(c))) {
      append_hex_escape(out, c);
    } else {
      append_escaped(out, c);
    }
    i += code_unit_count(c);
  }
  return out.finish();
}

// What follows the backslash in the escape of a line terminator; null for any other character.
const char* line_terminator_escape(char16_t unit) {
  switch (unit) {
    case '\n': return "n";
    case '\r': return "r";
    case 0x2028: return "u2028";
    case 0x2029: return "u2029";
    default: return nullptr;
  }
}

// ECMA-262, EscapeRegExpPattern
Result<String*> escape_pattern(String* source) {
  const StringView text = source->view();
  if (text.empty()) return String::intern("(?:)");
  StringBuilder out;
  bool in_class = false;
  bool escaped = false;
  for (uint32_t i = 0; i < text.length(); ++i) {
    const char16_t unit = text[i];
    const char* terminator = line_terminator_escape(unit);
    if (!escaped) {
      if (terminator || (unit == '/' && !in_class)) out.append('\\');
      if (unit == '[' || unit == ']') in_class = unit == '[';
    }
    terminator ? out.append(terminator) : out.append(unit);
    escaped = !escaped && unit == '\\';
  }
  return out.view() == text ? source : out.finish();
}

// The receiver's program, or null for RegExp.prototype itself.
Result<RegExpProgram*> receiver_program(Realm& realm, CallArgs args) {
  if (args.receiver() == realm.intrinsic(Intrinsic::kRegExpPrototype)) return nullptr;
  return TRY(receiver_as<RegExpObject>(realm, args))->program.get();
}

Result<Value> get_source(Realm& realm, CallArgs args) {
  RegExpProgram* program = TRY(receiver_program(realm, args));
  if (!program) return escape_pattern(String::empty());
  if (!program->escaped_source) program->escaped_source.set(program, TRY(escape_pattern(program->source)));
  return program->escaped_source.get();
}

// ECMA-262, RegExpHasFlag
template <size_t kBit>
Result<Value> has_flag(Realm& realm, CallArgs args) {
  RegExpProgram* program = TRY(receiver_program(realm, args));
  return program ? Value::boolean(program->pattern_flags.bits >> kBit & 1) : Value::undefined();
}

Result<Value> flags_getter(Realm& realm, CallArgs args) {
  Object* regexp = TRY(receiver_object(realm, args));
  if (RegExpObject* pristine = if_pristine(realm, regexp))
    return flags_text(pristine->program->pattern_flags);
  regexp::Flags flags;
  for (size_t bit = 0; bit < std::size(kFlagNames); ++bit)
    flags.bits |= to_boolean(TRY(regexp->get(realm, PropertyKey::from_text(kFlagNames[bit])))) << bit;
  return flags_text(flags);
}

Result<Value> regexp_to_string(Realm& realm, CallArgs args) {
  Object* regexp = TRY(receiver_object(realm, args));
  StringBuilder text;
  text.append('/');
  text.append(TRY(to_string(realm, TRY(regexp->get(realm, names().source)))));
  text.append('/');
  text.append(TRY(to_string(realm, TRY(get_flags(realm, regexp)))));
  return text.finish();
}

// The first two steps of the methods that symbols name.
template <auto kAlgorithm>
Result<Value> with_subject(Realm& realm, CallArgs args) {
  Object* regexp = TRY(receiver_object(realm, args));
  String* subject = TRY(to_string(realm, args[0]));
  if constexpr (requires { kAlgorithm(realm, regexp, subject); }) {
    return kAlgorithm(realm, regexp, subject);
  } else {
    return kAlgorithm(realm, regexp, subject, args[1]);
  }
}

constexpr Method kStatics[] = {{"escape", 1, escape}};

constexpr Method kMethods[] = {
    {"exec", 1, regexp_prototype_exec},
    {"@@match", 1, with_subject<regexp_match>},
    {"@@matchAll", 1, with_subject<regexp_match_all>},
    {"@@replace", 2, with_subject<regexp_replace>},
    {"@@search", 1, with_subject<regexp_search>},
    {"@@split", 2, with_subject<regexp_split>},
    {"compile", 2, compile},
    {"test", 1, regexp_prototype_test},
    {"toString", 0, regexp_to_string},
};

constexpr Getter kGetters[] = {
    {"flags", flags_getter},      {"source", get_source},       {kFlagNames[0], has_flag<0>},
    {kFlagNames[1], has_flag<1>}, {kFlagNames[2], has_flag<2>}, {kFlagNames[3], has_flag<3>},
    {kFlagNames[4], has_flag<4>}, {kFlagNames[5], has_flag<5>}, {kFlagNames[6], has_flag<6>},
    {kFlagNames[7], has_flag<7>},
};

}  // namespace

Result<bool> is_regexp(Realm& realm, Value value) {
  if (!value.is_object()) return false;
  if (if_pristine(realm, value)) return true;
  const Value matcher = TRY(value.as_object()->get(realm, names().symbol_match));
  return matcher.is_undefined() ? value.as_object()->kind() == CellKind::kRegExp : to_boolean(matcher);
}

Result<RegExpProgram*> to_program(Realm& realm, Value pattern, Value flags) {
  String* source = pattern.is_undefined() ? String::empty() : TRY(to_string(realm, pattern));
  return RegExpProgram::get(realm, source,
                            flags.is_undefined() ? String::empty() : TRY(to_string(realm, flags)));
}

Result<Value> get_flags(Realm& realm, Object* object) {
  if (RegExpObject* pristine = if_pristine(realm, object))
    return flags_text(pristine->program->pattern_flags);
  return object->get(realm, names().flags);
}

void install_regexp(Realm& realm) {
  Object* prototype = define_intrinsic_object(realm, Intrinsic::kRegExpPrototype);
  Object* constructor =
      define_constructor(realm, Intrinsic::kRegExp, {"RegExp", 2, construct_regexp}, prototype);
  LastMatch::define_accessors(realm, constructor);
  define_methods(realm, constructor, kStatics);
  define_species(realm, constructor);
  define_methods(realm, prototype, kMethods);
  define_getters(realm, prototype, kGetters);

  // The fast paths take for granted what these properties do.
  const Names& keys = names();
  for (const PropertyKey key : {keys.constructor, keys.exec, keys.flags, keys.symbol_match,
                                keys.symbol_replace, keys.symbol_search, keys.symbol_split})
    realm.guard(Protocol::kRegExp, prototype, key);
  for (const char* name : kFlagNames) realm.guard(Protocol::kRegExp, prototype, PropertyKey::from_text(name));
  realm.guard(Protocol::kRegExp, constructor, keys.symbol_species);
}

}  // namespace tercel
