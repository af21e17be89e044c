// The checks of receivers and arguments that buffers and views share.

#include "engine/builtins/binary/checks.h"

namespace tercel {

Thrown throw_detached(Realm& realm, std::string_view owner, CallArgs args) {
  std::string name = static_cast<NativeFunction*>(args.callee())->name->to_utf8();
  if (name.starts_with("get ")) name.erase(0, 4);
  return throw_type_error(realm, "Cannot perform " + std::string(owner) + "." + name +
                                     " on a detached or out-of-bounds ArrayBuffer");
}

Result<size_t> to_index_slowly(Realm& realm, Value value, std::string_view message) {
  if (value.is_undefined()) return 0;
  const double integer = TRY(to_integer_or_infinity(realm, value));
  if (integer >= 0 && integer <= kMaxSafeInteger) return static_cast<size_t>(integer);
  std::string text(message);
  if (const size_t mark = text.find('%'); mark != std::string::npos) {
    text.replace(mark, 1, number_to_string(integer)->to_utf8());
  }
  return throw_range_error(realm, text);
}

Result<void> require_same_content(Realm& realm, const TypedArray* first, const TypedArray* second) {
  if (first->holds_bigints() == second->holds_bigints()) return {};
  return throw_type_error(realm, "Cannot mix BigInt and other types, use explicit conversions");
}

}  // namespace tercel
