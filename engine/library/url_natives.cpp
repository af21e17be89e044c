// What url.js needs: URL records as opaque objects, and the application/x-www-form-urlencoded format.

#include <absl/strings/str_split.h>

#include "engine/library/conversions.h"
#include "engine/library/host_object.h"
#include "engine/library/library.h"
#include "engine/library/url.h"
#include "engine/library/web.h"

namespace tercel::library {

// The text of url.js, which the build embeds.
extern const char kUrlSource[];

namespace {

// Its address is the type of a record.
constexpr char kUrlType = 0;

// Asks for the room of the text as UTF-8, and of that with every byte escaped.
Result<std::string> read_text(Value value) {
  const StringView view = TRY(value.as_string()->try_flatten())->view();
  const size_t bytes_per_unit = view.is_ascii() ? 1 : 3;
  TRY(require_room(view.length() * bytes_per_unit * 4));
  return view.to_utf8();
}

const Url* url_in(Value record) { return static_cast<Url*>(HostObject::data_of(record, &kUrlType)); }

Value create_record(Url url) {
  const size_t size = url.size();
  return HostObject::create(nullptr, &kUrlType, new Url(std::move(url)), size,
                            [](void* data) { delete static_cast<Url*>(data); });
}

// parseUrl(text, baseRecord): a record, or null.
Result<Value> parse_url(Realm&, CallArgs args) {
  std::optional<Url> url = TRY(Url::parse(TRY(read_text(args[0])), url_in(args[1])));
  return url ? create_record(std::move(*url)) : Value::null();
}

// partOf(record, part)
Result<Value> part_of(Realm& realm, CallArgs args) {
  return string_from_host(realm, TRY(url_in(args[0])->get(static_cast<UrlPart>(args[1].as_number()))));
}

// withPart(record, part, text): another record.
Result<Value> with_part(Realm&, CallArgs args) {
  std::string text = TRY(read_text(args[2]));
  Url url = *url_in(args[0]);
  TRY(url.set(static_cast<UrlPart>(args[1].as_number()), std::move(text)));
  return create_record(std::move(url));
}

// parseForm(text): an array of each name and then its value. A question mark at the start is skipped.
Result<Value> parse_form(Realm& realm, CallArgs args) {
  std::string text = TRY(read_text(args[0]));
  std::ranges::replace(text, '+', ' ');
  if (text.starts_with('?')) text[0] = '&';
  Array* items = Array::create(realm);
  for (const auto piece : absl::StrSplit(text, '&')) {
    TRY(runtime().poll());
    const std::string_view pair(piece.data(), piece.size());
    if (pair.empty()) continue;
    const std::string_view name = pair.substr(0, pair.find('='));
    for (const std::string_view item : {name, pair.substr(std::min(name.size() + 1, pair.size()))})
      TRY(items->push(TRY(string_from_host(realm, TRY(percent_decode(item))))));
  }
  return items;
}

// encodeForm(text), for a name or a value.
Result<Value> encode_form(Realm& realm, CallArgs args) {
  std::string encoded;
  TRY(append_percent_encoded(encoded, TRY(read_text(args[0])), EncodeSet::kForm));
  return string_from_host(realm, encoded);
}

Result<Object*> create_url(Realm& realm) {
  static constexpr Method kNatives[] = {{"parseUrl", 2, parse_url},
                                        {"partOf", 2, part_of},
                                        {"withPart", 3, with_part},
                                        {"parseForm", 1, parse_form},
                                        {"encodeForm", 1, encode_form}};
  return run_part(realm, kUrlSource, kNatives);
}

constexpr Part kUrl{create_url};

}  // namespace

void define_url(Realm& realm, Object* globals) {
  define_lazily(realm, globals, kUrl, {"URL", "URLSearchParams"});
}

}  // namespace tercel::library
