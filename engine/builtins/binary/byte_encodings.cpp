// Uint8Array to and from base64 and hexadecimal text.

#include <array>

#include "engine/builtins/binary/bulk.h"
#include "engine/builtins/binary/typed_arrays.h"

namespace tercel {
namespace {

constexpr uint8_t kNotADigit = 0xFF;

// The digits of an encoding, and the value of each.
struct Alphabet {
  constexpr explicit Alphabet(std::string_view digits, std::string_view other_case = {})
      : digits(digits.data()) {
    values.fill(kNotADigit);
    for (const std::string_view spelling : {digits, other_case}) {
      for (size_t i = 0; i < spelling.size(); ++i) values[spelling[i]] = i;
    }
  }
  uint32_t value_of(char16_t unit) const { return unit < values.size() ? values[unit] : kNotADigit; }

  const char* digits;
  std::array<uint8_t, 256> values{};
};

constexpr Alphabet kBase64("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/");
constexpr Alphabet kBase64Url("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_");
constexpr Alphabet kHex("0123456789abcdef", "0123456789ABCDEF");

// In the order in which read_base64_options lists their names.
enum class LastChunk : uint8_t { kLoose, kStrict, kStopBeforePartial };

struct Base64Options {
  const Alphabet* alphabet;
  LastChunk last_chunk;
};

// How many code units were used, and how many bytes they gave.
struct Progress {
  size_t read = 0;
  size_t written = 0;
};

bool is_ascii_space(char16_t unit) {
  return unit == ' ' || unit == '\t' || unit == '\n' || unit == '\f' || unit == '\r';
}

// ECMA-262, FromBase64. It writes each chunk as it goes, so the bytes before an error stay written.
template <class Char>
class Base64Decoder {
 public:
  Base64Decoder(Realm& realm, std::span<const Char> text, Base64Options options, uint8_t* out, size_t room)
      : realm_(realm), text_(text), options_(options), out_(out), room_(room) {}

  Result<Progress> run() {
    while (done_.written < room_) {
      TRY(runtime().poll());
      if (chunk_length_ == 0 && decode_whole_chunks()) continue;
      if (position_ == text_.size()) return finish_unpadded();
      const Char unit = text_[position_++];
      if (is_ascii_space(unit)) continue;
      if (unit == '=') return finish_padded();
      const uint32_t digit = options_.alphabet->value_of(unit);
      if (digit == kNotADigit) return fail(kBadCharacter);
      // With this digit the chunk would give as many bytes as it now has digits.
      if (chunk_length_ > room_ - done_.written) break;
      chunk_ = chunk_ << 6 | digit;
      if (++chunk_length_ == 4) write_chunk();
    }
    return done_;
  }

 private:
  static constexpr const char* kBadCharacter =
      "Found a character that cannot be part of a valid base64 string.";
  static constexpr const char* kIncomplete = "The base64 input terminates with an incomplete chunk.";

  Thrown fail(const char* message) const { return throw_syntax_error(realm_, message); }

  // The common case: a run of groups of four digits. False if there is none here.
  bool decode_whole_chunks() {
    const size_t limit =
        std::min({(text_.size() - position_) / 4, (room_ - done_.written) / 3, kStripLength});
    const Alphabet& alphabet = *options_.alphabet;
    const Char* in = text_.data() + position_;
    uint8_t* out = out_ + done_.written;
    size_t count = 0;
    for (; count < limit; ++count, in += 4, out += 3) {
      const uint32_t a = alphabet.value_of(in[0]), b = alphabet.value_of(in[1]);
      const uint32_t c = alphabet.value_of(in[2]), d = alphabet.value_of(in[3]);
      if ((a | b | c | d) == kNotADigit) break;
      out[0] = a << 2 | b >> 4;
      out[1] = b << 4 | c >> 2;
      out[2] = c << 6 | d;
    }
    if (count == 0) return false;
    position_ += 4 * count;
    done_ = {position_, done_.written + 3 * count};
    return true;
  }

  void write_chunk() {
    const uint32_t bits = chunk_ << 6 * (4 - chunk_length_);
    for (size_t i = 1; i < chunk_length_; ++i) out_[done_.written++] = bits >> 8 * (3 - i);
    done_.read = position_;
    chunk_ = chunk_length_ = 0;
  }

  Result<void> skip_spaces() {
    for (; position_ < text_.size() && is_ascii_space(text_[position_]); ++position_) TRY(runtime().poll());
    return {};
  }

  Result<Progress> finish_unpadded() {
    if (chunk_length_ > 0) {
      if (options_.last_chunk == LastChunk::kStopBeforePartial) return done_;
      if (options_.last_chunk == LastChunk::kStrict || chunk_length_ == 1) return fail(kIncomplete);
    }
    write_chunk();
    return done_;
  }

  Result<Progress> finish_padded() {
    if (chunk_length_ < 2) return fail(kBadCharacter);
    TRY(skip_spaces());
    if (chunk_length_ == 2) {
      if (position_ == text_.size()) {
        if (options_.last_chunk == LastChunk::kStopBeforePartial) return done_;
        return fail(kIncomplete);
      }
      if (text_[position_++] != '=') return fail(kBadCharacter);
      TRY(skip_spaces());
    }
    if (position_ < text_.size()) return fail(kBadCharacter);
    if (options_.last_chunk == LastChunk::kStrict && (chunk_ & (chunk_length_ == 2 ? 0xF : 0x3))) {
      return fail("The base64 input terminates with non-zero padding bits.");
    }
    write_chunk();
    return done_;
  }

  Realm& realm_;
  std::span<const Char> text_;
  Base64Options options_;
  uint8_t* out_;
  size_t room_;
  Progress done_;
  size_t position_ = 0;
  uint32_t chunk_ = 0;
  uint32_t chunk_length_ = 0;
};

Result<Progress> decode_base64(Realm& realm, StringView text, Base64Options options, uint8_t* out,
                               size_t room) {
  return text.visit([&](auto units) { return Base64Decoder(realm, units, options, out, room).run(); });
}

// ECMA-262, FromHex
Result<Progress> decode_hex(Realm& realm, StringView text, uint8_t* out, size_t room) {
  constexpr const char* kBadInput = "Input string must contain hex characters in even length";
  if (text.length() % 2 != 0) return throw_syntax_error(realm, kBadInput);
  const size_t count = std::min<size_t>(text.length() / 2, room);
  for (size_t i = 0; i < count; ++i) {
    if (i % kStripLength == 0) TRY(runtime().poll());
    const uint32_t high = kHex.value_of(text[2 * i]), low = kHex.value_of(text[2 * i + 1]);
    if ((high | low) == kNotADigit) return throw_syntax_error(realm, kBadInput);
    out[i] = high << 4 | low;
  }
  return Progress{2 * count, count};
}

Result<TypedArray*> bytes_receiver(Realm& realm, CallArgs args) {
  auto* array = args.receiver().try_as<TypedArray>();
  if (!array || array->type != ElementMode::kUint8Array) return throw_incompatible_receiver(realm, args);
  return array;
}

Result<size_t> checked_byte_count(Realm& realm, CallArgs args, const TypedArray* array) {
  if (array->is_out_of_bounds()) return throw_detached(realm, "Uint8Array.prototype", args);
  return array->length();
}

Result<String*> require_string(Realm& realm, Value value) {
  if (!value.is_string()) return throw_type_error(realm, "input argument must be a string");
  return value.as_string();
}

Result<Value> get_option(Realm& realm, Value options, const char* name) {
  if (options.is_undefined()) return Value::undefined();
  if (!options.is_object())
    return throw_type_error(realm, "options must be an object, not " + describe(options));
  return options.as_object()->get(realm, PropertyKey::from_text(name));
}

// The position of an option's value among `choices`, the first of which is its default.
Result<size_t> get_choice(Realm& realm, Value options, const char* name,
                          std::initializer_list<const char*> choices) {
  const Value value = TRY(get_option(realm, options, name));
  if (value.is_undefined()) return 0;
  for (const char* const& choice : choices) {
    if (value.is_string() && value.as_string()->view() == choice) return &choice - choices.begin();
  }
  return throw_type_error(realm, "invalid option " + describe(value) + " for " + name);
}

Result<const Alphabet*> read_alphabet(Realm& realm, Value options) {
  return TRY(get_choice(realm, options, "alphabet", {"base64", "base64url"})) == 0 ? &kBase64 : &kBase64Url;
}

Result<Base64Options> read_base64_options(Realm& realm, Value options) {
  const Alphabet* alphabet = TRY(read_alphabet(realm, options));
  const size_t choice =
      TRY(get_choice(realm, options, "lastChunkHandling", {"loose", "strict", "stop-before-partial"}));
  return Base64Options{alphabet, static_cast<LastChunk>(choice)};
}

Object* report(Realm& realm, Progress progress) {
  Object* result = Object::create(realm);
  result->put("read"_key, Value::integer(progress.read));
  result->put("written"_key, Value::integer(progress.written));
  return result;
}

Result<Value> from_base64(Realm& realm, CallArgs args) {
  String* string = TRY(require_string(realm, args[0]));
  const Base64Options options = TRY(read_base64_options(realm, args[1]));
  const StringView text = string->view();
  // This many bytes always suffice, and are exact for text with no spaces.
  size_t digits = text.length();
  for (int padding = 0; padding < 2 && digits > 0 && text[digits - 1] == '='; ++padding) --digits;
  TypedArray* bytes = TRY(TypedArray::create(realm, ElementMode::kUint8Array, digits * 3 / 4));
  const size_t written = TRY(decode_base64(realm, text, options, bytes->data, SIZE_MAX)).written;
  if (written == bytes->length()) return bytes;
  return clone_elements(realm, bytes, written);
}

Result<Value> from_hex(Realm& realm, CallArgs args) {
  const StringView text = TRY(require_string(realm, args[0]))->view();
  TypedArray* bytes = TRY(TypedArray::create(realm, ElementMode::kUint8Array, text.length() / 2));
  TRY(decode_hex(realm, text, bytes->data, bytes->length()));
  return bytes;
}

Result<Value> set_from_base64(Realm& realm, CallArgs args) {
  const TypedArray* bytes = TRY(bytes_receiver(realm, args));
  String* string = TRY(require_string(realm, args[0]));
  const Base64Options options = TRY(read_base64_options(realm, args[1]));
  const size_t room = TRY(checked_byte_count(realm, args, bytes));
  return report(realm, TRY(decode_base64(realm, string->view(), options, bytes->data, room)));
}

Result<Value> set_from_hex(Realm& realm, CallArgs args) {
  const TypedArray* bytes = TRY(bytes_receiver(realm, args));
  String* string = TRY(require_string(realm, args[0]));
  const size_t room = TRY(checked_byte_count(realm, args, bytes));
  return report(realm, TRY(decode_hex(realm, string->view(), bytes->data, room)));
}

// Writes the digits of one to three bytes.
void encode_chunk(const char* digits, const uint8_t* in, size_t count, char* out) {
  const uint32_t bits = in[0] << 16 | (count > 1 ? in[1] << 8 : 0) | (count > 2 ? in[2] : 0);
  for (size_t i = 0; i <= count; ++i) out[i] = digits[(bits >> 6 * (3 - i)) & 63];
}

Result<Value> to_base64(Realm& realm, CallArgs args) {
  const TypedArray* bytes = TRY(bytes_receiver(realm, args));
  const char* digits = TRY(read_alphabet(realm, args[0]))->digits;
  const bool pads = !to_boolean(TRY(get_option(realm, args[0], "omitPadding")));
  const size_t count = TRY(checked_byte_count(realm, args, bytes));
  if (count == 0) return String::empty();
  const size_t digit_count = (count * 4 + 2) / 3;
  String* text = TRY(String::allocate(pads ? (count + 2) / 3 * 4 : digit_count, false));
  const uint8_t* in = bytes->data;
  char* out = text->chars<char>();
  const size_t chunks = count / 3;
  TRY(in_strips(chunks, [=](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) encode_chunk(digits, in + 3 * i, 3, out + 4 * i);
  }));
  if (count % 3 != 0) encode_chunk(digits, in + 3 * chunks, count % 3, out + 4 * chunks);
  std::fill(out + digit_count, out + text->length(), '=');
  return text;
}

Result<Value> to_hex(Realm& realm, CallArgs args) {
  const TypedArray* bytes = TRY(bytes_receiver(realm, args));
  const size_t count = TRY(checked_byte_count(realm, args, bytes));
  if (count == 0) return String::empty();
  String* text = TRY(String::allocate(2 * count, false));
  TRY(in_strips(count, [in = bytes->data, out = text->chars<char>()](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      const uint8_t byte = in[i];
      out[2 * i] = kHex.digits[byte >> 4];
      out[2 * i + 1] = kHex.digits[byte & 15];
    }
  }));
  return text;
}

}  // namespace

void define_byte_encodings(Realm& realm, Object* constructor, Object* prototype) {
  static constexpr Method kStatics[] = {{"fromBase64", 1, from_base64}, {"fromHex", 1, from_hex}};
  static constexpr Method kMethods[] = {
      {"toBase64", 0, to_base64},
      {"setFromBase64", 1, set_from_base64},
      {"toHex", 0, to_hex},
      {"setFromHex", 1, set_from_hex},
  };
  define_methods(realm, constructor, kStatics);
  define_methods(realm, prototype, kMethods);
}

}  // namespace tercel
