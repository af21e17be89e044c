// TextEncoder and TextDecoder, after the WHATWG Encoding standard; atob and btoa, after HTML.

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <unicode/ucnv.h>
#include <unicode/ustring.h>

#include <cstring>

#include "engine/library/conversions.h"
#include "engine/library/dom_exception.h"
#include "engine/library/host_object.h"
#include "engine/library/library.h"
#include "engine/library/library_host.h"
#include "engine/library/web.h"
#include "engine/object/typed_array.h"
#include "gc/snapshot.h"

namespace tercel::library {
namespace {

// Their addresses are the types of the two kinds of HostObject.
constexpr char kEncoderType = 0;
constexpr char kDecoderType = 0;

Result<Object*> prototype_for(Realm& realm, CallArgs args) {
  TRY(require_new(realm, args));
  return get_prototype_from_constructor(realm, args.new_target(), Intrinsic::kObjectPrototype);
}

// ---- TextEncoder

Result<Value> construct_encoder(Realm& realm, CallArgs args) {
  void* no_state = const_cast<char*>(&kEncoderType);
  return HostObject::create(TRY(prototype_for(realm, args)), &kEncoderType, no_state, 0, nullptr);
}

Result<void> require_encoder(Realm& realm, CallArgs args) {
  if (HostObject::data_of(args.receiver(), &kEncoderType)) return {};
  return throw_incompatible_receiver(realm, args);
}

Result<Value> encoder_encoding(Realm& realm, CallArgs args) {
  TRY(require_encoder(realm, args));
  return String::create("utf-8");
}

Result<std::string> copy_as_utf8(StringView text) {
  TRY(runtime().make_room_for(size_t{text.length()} * (text.is_wide() ? 3 : 2)));
  return text.to_utf8();
}

Result<Value> encode(Realm& realm, CallArgs args) {
  TRY(require_encoder(realm, args));
  String* source = args[0].is_undefined() ? String::empty() : TRY(to_string(realm, args[0]));
  const std::string text = TRY(copy_as_utf8(source->view()));
  TypedArray* array = TRY(TypedArray::create(realm, ElementMode::kUint8Array, text.size()));
  std::ranges::copy(text, array->data);
  return array;
}

Result<Value> encode_into(Realm& realm, CallArgs args) {
  TRY(require_encoder(realm, args));
  String* source = TRY(to_string(realm, args[0]));
  const auto* array = args[1].try_as<TypedArray>();
  if (!array || array->type != ElementMode::kUint8Array) {
    return throw_type_error(realm, describe(args[1]) + " is not a Uint8Array");
  }
  // Each unit takes a byte or more. One unit beyond that keeps a pair together.
  const size_t units = std::min<size_t>(source->length(), array->length() + 1);
  const std::string text = TRY(copy_as_utf8(source->view().substring(0, units)));
  size_t written = std::min(text.size(), array->length());
  while (written > 0 && U8_IS_TRAIL(text[written])) --written;
  int64_t read = 0;
  for (size_t i = 0; i < written; ++i) {
    const uint8_t byte = array->data[i] = text[i];
    read += !U8_IS_TRAIL(byte) + (byte >= 0xF0);
  }
  Object* result = Object::create(realm);
  result->put("read"_key, Value::integer(read));
  result->put("written"_key, Value::integer(written));
  return result;
}

// ---- TextDecoder

struct Encoding {
  const char* name;
  const char* labels;  // Each between spaces.
};

constexpr Encoding kEncodings[] = {
    {"utf-8", " utf-8 utf8 unicode-1-1-utf-8 unicode11utf8 unicode20utf8 x-unicode20utf8 "},
    {"utf-16le", " utf-16le utf-16 ucs-2 unicode unicodefeff csunicode iso-10646-ucs-2 "},
    {"utf-16be", " utf-16be unicodefffe "},
    {"windows-1252",
     " windows-1252 latin1 l1 ascii us-ascii iso-8859-1 iso8859-1 iso88591 iso_8859-1 iso_8859-1:1987 cp1252 "
     "cp819"
     " x-cp1252 ibm819 iso-ir-100 csisolatin1 ansi_x3.4-1968 "},
};

struct Decoder {
  // About what ICU allocates for a converter.
  static constexpr size_t kBytes = 400;

  static void save(void* data, Snapshot& snapshot) {
    auto& self = *static_cast<Decoder*>(data);
    const auto clone = [](const UConverter* original) {
      UErrorCode status = U_ZERO_ERROR;
      UConverter* copy = ucnv_clone(original, &status);
      TERCEL_CHECK(U_SUCCESS(status));
      return copy;
    };
    snapshot.keep(self.has_begun, self.is_streaming);
    if (!self.is_streaming)
      return snapshot.before_rewind([&self] { ucnv_resetToUnicode(self.converter.getAlias()); });
    const std::shared_ptr<UConverter> saved(clone(self.converter.getAlias()), ucnv_close);
    snapshot.before_rewind([&self, saved, clone] { self.converter.adoptInstead(clone(saved.get())); });
  }

  icu::LocalUConverterPointer converter;
  const char* encoding;
  bool is_fatal;
  bool ignores_bom;
  bool has_begun = false;
  bool is_streaming = false;  // The converter may hold a part of a character.
};

Result<const char*> find_encoding(Realm& realm, Value label) {
  if (label.is_undefined()) return kEncodings[0].name;
  String* text = TRY(to_string(realm, label));
  const std::string word = absl::AsciiStrToLower(absl::StripAsciiWhitespace(text->to_utf8()));
  for (const Encoding& encoding : kEncodings) {
    if (!absl::StrContains(word, ' ') && absl::StrContains(encoding.labels, " " + word + " "))
      return encoding.name;
  }
  return throw_range_error(realm, "The encoding " + describe(text) + " is not supported");
}

Result<Value> construct_decoder(Realm& realm, CallArgs args) {
  Object* prototype = TRY(prototype_for(realm, args));
  const char* encoding = TRY(find_encoding(realm, args[0]));
  const bool is_fatal = to_boolean(TRY(read_option(realm, args[1], "fatal"_key)));
  const bool ignores_bom = to_boolean(TRY(read_option(realm, args[1], "ignoreBOM"_key)));
  UErrorCode status = U_ZERO_ERROR;
  icu::LocalUConverterPointer converter(ucnv_open(encoding, &status));
  if (is_fatal)
    ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  if (U_FAILURE(status))
    return throw_range_error(realm, std::string("Cannot decode: ") + u_errorName(status));
  auto* decoder = new Decoder{std::move(converter), encoding, is_fatal, ignores_bom};
  HostObject* object = HostObject::create(prototype, &kDecoderType, decoder, Decoder::kBytes,
                                          [](void* data) { delete static_cast<Decoder*>(data); });
  object->save_hook = Decoder::save;
  return object;
}

Result<Decoder*> decoder_of(Realm& realm, CallArgs args) {
  if (void* data = HostObject::data_of(args.receiver(), &kDecoderType)) return static_cast<Decoder*>(data);
  return throw_incompatible_receiver(realm, args);
}

Result<Value> decoder_encoding(Realm& realm, CallArgs args) {
  return String::create(TRY(decoder_of(realm, args))->encoding);
}

template <bool Decoder::* kFlag>
Result<Value> decoder_flag(Realm& realm, CallArgs args) {
  return Value::boolean(TRY(decoder_of(realm, args))->*kFlag);
}

Result<Value> decode(Realm& realm, CallArgs args) {
  Decoder* decoder = TRY(decoder_of(realm, args));
  const bool streams = to_boolean(TRY(read_option(realm, args[1], "stream"_key)));
  const std::optional<BytesView> bytes = args[0].is_undefined() ? BytesView{} : bytes_of(args[0]);
  if (!bytes)
    return throw_type_error(realm, describe(args[0]) + " is not a buffer, a typed array or a DataView");

  if (!streams && !decoder->is_streaming && decoder->encoding == kEncodings[0].name &&
      bytes->size <= String::kMaxLength) {
    if (const StringView text(bytes->data, bytes->size, false); text.is_ascii())
      return String::try_create(text);
  }
  decoder->is_streaming = streams;
  // ICU takes less than 2 GiB at a time.
  constexpr size_t kMaxStep = size_t{1} << 20;
  const char* cursor = bytes->size ? reinterpret_cast<const char*>(bytes->data) : "";
  const char* end = cursor + bytes->size;
  StringBuilder text;
  UErrorCode status = U_ZERO_ERROR;
  do {
    TRY(runtime().poll());
    char16_t chunk[1024];
    char16_t* filled = chunk;
    const char* limit = cursor + std::min<size_t>(end - cursor, kMaxStep);
    status = U_ZERO_ERROR;
    ucnv_toUnicode(decoder->converter.getAlias(), &filled, std::end(chunk), &cursor, limit, nullptr,
                   !streams && limit == end, &status);
    std::u16string_view units(chunk, filled);
    if (!units.empty() && !std::exchange(decoder->has_begun, true) && !decoder->ignores_bom &&
        units[0] == 0xFEFF) {
      units.remove_prefix(1);
    }
    text.append(units);
  } while (!text.failed() && (status == U_BUFFER_OVERFLOW_ERROR || (U_SUCCESS(status) && cursor != end)));

  if (!streams || U_FAILURE(status)) {
    ucnv_resetToUnicode(decoder->converter.getAlias());
    decoder->has_begun = false;
  }
  if (U_SUCCESS(status) || text.failed()) return text.finish();
  return throw_type_error(realm, std::string("The bytes are not valid ") + decoder->encoding);
}

// ---- Base64

// The units of the argument as bytes; nothing if one does not fit.
Result<std::optional<std::string>> read_binary_string(Realm& realm, CallArgs args) {
  if (args.size() == 0) return throw_type_error(realm, "An argument is required");
  String* string = TRY(to_string(realm, args[0]));
  TRY(require_room(size_t{string->length()} * 3));
  const StringView view = string->view();
  if (view.is_wide() && std::ranges::any_of(view.utf16(), [](char16_t unit) { return unit > 0xFF; })) {
    return std::nullopt;
  }
  std::string bytes(view.length(), 0);
  view.copy_to(bytes.data(), false);
  return bytes;
}

Result<Value> btoa(Realm& realm, CallArgs args) {
  const std::optional<std::string> bytes = TRY(read_binary_string(realm, args));
  if (!bytes)
    return throw_named_error(realm, "InvalidCharacterError", "The string has a character outside Latin-1");
  return string_from_host(realm, absl::Base64Escape(*bytes));
}

Result<Value> atob(Realm& realm, CallArgs args) {
  std::string text = TRY(read_binary_string(realm, args)).value_or("?");
  std::erase_if(text, [](char c) { return c != '\v' && absl::ascii_isspace(c); });
  if (text.size() % 4 == 0 && text.ends_with('=')) text.resize(text.size() - (text.ends_with("==") ? 2 : 1));
  std::string bytes;
  const auto is_digit = [](char c) { return absl::ascii_isalnum(c) || c == '+' || c == '/'; };
  if (!std::ranges::all_of(text, is_digit) || !absl::Base64Unescape(text, &bytes)) {
    return throw_named_error(realm, "InvalidCharacterError", "The string is not valid Base64");
  }
  return String::try_create(std::string_view(bytes));
}

}  // namespace

void define_text(Realm& realm, Object* globals) {
  static constexpr Getter kEncoderGetters[] = {{"encoding", encoder_encoding}};
  static constexpr Method kEncoderMethods[] = {{"encode", 0, encode}, {"encodeInto", 2, encode_into}};
  static constexpr Getter kDecoderGetters[] = {{"encoding", decoder_encoding},
                                               {"fatal", decoder_flag<&Decoder::is_fatal>},
                                               {"ignoreBOM", decoder_flag<&Decoder::ignores_bom>}};
  static constexpr Method kDecoderMethods[] = {{"decode", 0, decode}};
  static constexpr Method kFunctions[] = {{"atob", 1, atob}, {"btoa", 1, btoa}};
  define_class(realm, globals, {"TextEncoder", 0, construct_encoder}, kEncoderGetters, kEncoderMethods);
  define_class(realm, globals, {"TextDecoder", 0, construct_decoder}, kDecoderGetters, kDecoderMethods);
  define_methods(realm, globals, kFunctions);
}

}  // namespace tercel::library
