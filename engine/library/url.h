#pragma once

// URL records, after the WHATWG URL standard. All text is UTF-8. Whatever fails here does so because the
// script is being stopped; bad input is an ordinary result.

#include <optional>
#include <string>
#include <string_view>

#include "engine/value/result.h"

namespace tercel::library {

// The attributes of the URL class. url.js has them in the same order.
enum class UrlPart : uint8_t {
  kHref,
  kOrigin,
  kProtocol,
  kUsername,
  kPassword,
  kHost,
  kHostname,
  kPort,
  kPathname,
  kSearch,
  kHash,
};

// The standard's percent-encode sets.
enum class EncodeSet : uint8_t { kControls, kFragment, kQuery, kSpecialQuery, kPath, kUserinfo, kForm };

struct Url {
  // Nothing if the input is no URL. `base` may be null.
  static Result<std::optional<Url>> parse(std::string input, const Url* base);

  // The getter and the setter of an attribute. Neither `href` nor `origin` is set here. A bad value changes
  // nothing.
  Result<std::string> get(UrlPart part) const;
  Result<void> set(UrlPart part, std::string value);

  bool is_special() const;
  bool is_file() const { return scheme == "file"; }
  // The bytes that it holds.
  size_t size() const;

  std::string scheme;
  std::string username;
  std::string password;
  std::optional<std::string> host;  // Serialized.
  std::optional<uint16_t> port;
  std::string path;  // Unless it is opaque, each segment with a slash before it.
  bool has_opaque_path = false;
  std::optional<std::string> query;
  std::optional<std::string> fragment;
};

Result<void> append_percent_encoded(std::string& output, std::string_view text, EncodeSet set);
Result<std::string> percent_decode(std::string_view text);

// The host, serialized; nothing if the text is not valid.
Result<std::optional<std::string>> parse_host(std::string_view text, bool is_special);

}  // namespace tercel::library
