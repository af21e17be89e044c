// crypto.getRandomValues and crypto.randomUUID, after the Web Cryptography API.

#include <absl/strings/escaping.h>

#include "engine/base/entropy.h"
#include "engine/library/conversions.h"
#include "engine/library/dom_exception.h"
#include "engine/library/host_object.h"
#include "engine/library/library.h"
#include "engine/library/web.h"

namespace tercel::library {
namespace {

// The standard's limit for one call.
constexpr size_t kMaxRandomBytes = 65536;

Result<void> fill(Realm& realm, std::span<uint8_t> bytes) {
  if (fill_with_entropy(bytes)) return {};
  return throw_named_error(realm, "OperationError", "The system gives no random bytes");
}

bool holds_floats(const TypedArray* array) {
  return array->type == ElementMode::kFloat16Array || array->type == ElementMode::kFloat32Array ||
         array->type == ElementMode::kFloat64Array;
}

Result<Value> get_random_values(Realm& realm, CallArgs args) {
  if (!view_of(args[0])) return throw_type_error(realm, describe(args[0]) + " is not a typed array");
  if (const auto* array = args[0].try_as<TypedArray>(); !array || holds_floats(array))
    return throw_named_error(realm, "TypeMismatchError", "The array must be a typed array of integers");
  const BytesView bytes = bytes_of(args[0]).value_or(BytesView{});
  if (bytes.size > kMaxRandomBytes)
    return throw_named_error(realm, "QuotaExceededError", "The array is longer than 65,536 bytes");
  TRY(fill(realm, {bytes.data, bytes.size}));
  return args[0];
}

// RFC 9562, version 4
Result<Value> random_uuid(Realm& realm, CallArgs) {
  uint8_t bytes[16];
  TRY(fill(realm, bytes));
  bytes[6] = (bytes[6] & 0x0F) | 0x40;
  bytes[8] = (bytes[8] & 0x3F) | 0x80;
  std::string text = absl::BytesToHexString({reinterpret_cast<const char*>(bytes), sizeof bytes});
  for (const size_t dash : {8, 13, 18, 23}) text.insert(dash, 1, '-');
  return String::create(std::string_view(text));
}

Result<Value> refuse_construction(Realm& realm, CallArgs) {
  return throw_type_error(realm, "Illegal constructor");
}

Result<Object*> create_crypto(Realm& realm) {
  static constexpr Method kMethods[] = {{"getRandomValues", 1, get_random_values},
                                        {"randomUUID", 0, random_uuid}};
  Object* exports = Object::create(realm);
  Object* prototype = define_class(realm, exports, {"Crypto", 0, refuse_construction}, {}, kMethods);
  exports->put("crypto"_key, HostObject::create(prototype, nullptr, nullptr, 0, nullptr));
  return exports;
}

constexpr Part kCrypto{create_crypto};

}  // namespace

void define_crypto(Realm& realm, Object* globals) {
  define_dom_exception(realm, globals);
  define_lazily(realm, globals, kCrypto, {"crypto"});
}

}  // namespace tercel::library
