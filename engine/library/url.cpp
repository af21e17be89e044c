// Parses and serializes URLs. The standard gives a state machine that reads one code point at a time. This
// reads the same language from the outside in: the fragment and the query are cut off first, since `#` and
// `?` end every earlier state, and then the scheme, the authority and the path are taken from what is left.

#include "engine/library/url.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "engine/vm/core/runtime.h"

namespace tercel::library {
namespace {

using Text = std::string_view;
using ByteSet = std::array<bool, 256>;
constexpr size_t kNowhere = Text::npos;

// Loops over bytes look for a stop this often.
constexpr size_t kBytesPerPoll = 1 << 16;

constexpr ByteSet with(ByteSet set, Text more) {
  for (const char c : more) set[c] = true;
  return set;
}

constexpr auto kEncodeSets = [] {
  ByteSet controls{};
  for (size_t byte = 0; byte < controls.size(); ++byte) controls[byte] = byte < ' ' || byte > '~';
  const ByteSet query = with(controls, " \"#<>");
  const ByteSet path = with(query, "?^`{}");
  const ByteSet userinfo = with(path, "/:;=@[\\]|");
  // In the order of EncodeSet.
  return std::array{controls, with(controls, " \"<>`"),    query, with(query, "'"), path,
                    userinfo, with(userinfo, "$%&+,!'()~")};
}();

// 0 if the scheme has none.
uint16_t default_port(Text scheme) {
  if (scheme == "http" || scheme == "ws") return 80;
  if (scheme == "https" || scheme == "wss") return 443;
  return scheme == "ftp" ? 21 : 0;
}

bool is_special_scheme(Text scheme) { return scheme == "file" || default_port(scheme) != 0; }

void remove_tabs_and_newlines(std::string& text) {
  std::erase_if(text, [](char c) { return c == '\t' || c == '\n' || c == '\r'; });
}

// Takes what follows the first `mark` off the text.
std::optional<Text> cut_after(Text& text, char mark) {
  const size_t index = text.find(mark);
  if (index == kNowhere) return std::nullopt;
  return std::exchange(text, text.substr(0, index)).substr(index + 1);
}

// Takes a scheme and its colon off the start of the text. Empty if there is none.
std::string take_scheme(Text& text) {
  const auto end = std::ranges::find_if_not(
      text, [](char c) { return absl::ascii_isalnum(c) || c == '+' || c == '-' || c == '.'; });
  if (end == text.end() || *end != ':' || !absl::ascii_isalpha(text[0])) return "";
  std::string scheme(text.begin(), end);
  absl::AsciiStrToLower(&scheme);
  text.remove_prefix(scheme.size() + 1);
  return scheme;
}

bool is_drive_letter(Text text) {
  return text.size() == 2 && absl::ascii_isalpha(text[0]) && (text[1] == ':' || text[1] == '|');
}

bool starts_with_drive_letter(Text text) {
  return is_drive_letter(text.substr(0, 2)) && (text.size() == 2 || text[2] == '/' || text[2] == '\\');
}

// Whether a serialized path's first segment is such as `C:`.
bool has_drive(Text path) {
  return !path.empty() && starts_with_drive_letter(path.substr(1)) && path[2] == ':';
}

// How many dots a segment is made of, each perhaps escaped. 0 if it has anything else, or more than two.
int count_dots(Text segment) {
  for (int count = 0; count <= 2; ++count) {
    if (segment.empty()) return count;
    const bool is_escaped = segment.starts_with("%2e") || segment.starts_with("%2E");
    if (!is_escaped && segment[0] != '.') break;
    segment.remove_prefix(is_escaped ? 3 : 1);
  }
  return 0;
}

// The index of the colon before the port. An IPv6 address has others, in brackets.
size_t find_port_colon(Text text) {
  bool is_in_brackets = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == ':' && !is_in_brackets) return i;
    if (text[i] == '[' || text[i] == ']') is_in_brackets = text[i] == '[';
  }
  return kNowhere;
}

Text leading_digits(Text text) { return text.substr(0, text.find_first_not_of("0123456789")); }

// Fills or changes the parts of one URL, whose scheme is set. A result of false means bad input.
class Writer {
 public:
  explicit Writer(Url& url) : url_(url), is_special_(url.is_special()) {}

  // What follows the scheme, up to the query. `base` is null unless the text is relative to it.
  Result<bool> read_hierarchy(Text text, const Url* base) {
    if (url_.is_file()) return read_file(text, base);
    const bool has_two_slashes = starts_with_slash(text) && starts_with_slash(text.substr(1));
    if (has_two_slashes || (is_special_ && !base)) {
      text.remove_prefix(is_special_ ? std::min(text.find_first_not_of("/\\"), text.size()) : 2);
      const size_t end = find_slash(text);
      if (!TRY(read_authority(text.substr(0, end)))) return false;
      TRY(read_whole_path(text.substr(end)));
      return true;
    }
    if (base) {
      url_.username = base->username;
      url_.password = base->password;
      url_.host = base->host;
      url_.port = base->port;
    }
    if (starts_with_slash(text)) {
      TRY(append_segments(text.substr(1)));
    } else if (base) {
      TRY(read_relative_path(text, *base));
    } else {
      url_.has_opaque_path = true;
      TRY(append_percent_encoded(url_.path, text, EncodeSet::kControls));
      // A query or fragment follows, or the space would have been trimmed. It must outlast their removal.
      if (url_.path.ends_with(' ')) url_.path.replace(url_.path.size() - 1, 1, "%20");
    }
    return true;
  }

  // The standard's "path start state".
  Result<void> read_whole_path(Text text) {
    url_.path.clear();
    if (text.empty() && !is_special_ && url_.host) return {};
    return append_segments(text.substr(starts_with_slash(text)));
  }

  Result<void> read_query(Text text) {
    return append_percent_encoded(url_.query.emplace(), text,
                                  is_special_ ? EncodeSet::kSpecialQuery : EncodeSet::kQuery);
  }
  Result<void> read_fragment(Text text) {
    return append_percent_encoded(url_.fragment.emplace(), text, EncodeSet::kFragment);
  }

  bool read_port(Text digits) {
    uint16_t port = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), port);
    if (error != std::errc() || end != digits.data() + digits.size()) return false;
    url_.port = port;
    drop_default_port();
    return true;
  }

  Result<void> change_host(Text text, bool takes_port) {
    text = text.substr(0, std::min(find_slash(text), text.find_first_of("?#")));
    const size_t colon = url_.is_file() ? kNowhere : find_port_colon(text);
    if (colon == 0 || (colon != kNowhere && !takes_port)) return {};
    if (text.empty() && has_credentials_or_port()) return {};
    if (TRY(read_host(text.substr(0, colon))) && colon != kNowhere)
      read_port(leading_digits(text.substr(colon + 1)));
    return {};
  }

  void change_scheme(const std::string& scheme) {
    if (scheme.empty() || is_special_scheme(scheme) != is_special_) return;
    if ((scheme == "file" && has_credentials_or_port()) || (url_.is_file() && url_.host == "")) return;
    url_.scheme = scheme;
    drop_default_port();
  }

 private:
  bool is_slash(char c) const { return c == '/' || (c == '\\' && is_special_); }
  bool starts_with_slash(Text text) const { return !text.empty() && is_slash(text[0]); }
  // The text's size if there is none.
  size_t find_slash(Text text) const {
    return std::ranges::find_if(text, [&](char c) { return is_slash(c); }) - text.begin();
  }
  bool has_credentials_or_port() const {
    return !url_.username.empty() || !url_.password.empty() || url_.port;
  }

  void drop_default_port() {
    if (url_.port != 0 && url_.port == default_port(url_.scheme)) url_.port.reset();
  }

  Result<bool> read_host(Text text) {
    std::optional<std::string> host = "";
    if (!text.empty() || !url_.is_file()) host = TRY(parse_host(text, is_special_));
    if (!host) return false;
    url_.host = url_.is_file() && host == "localhost" ? "" : std::move(*host);
    return true;
  }

  Result<bool> read_authority(Text text) {
    if (const size_t at = text.rfind('@'); at != kNowhere) {
      Text username = text.substr(0, at);
      const Text password = cut_after(username, ':').value_or("");
      TRY(append_percent_encoded(url_.username, username, EncodeSet::kUserinfo));
      TRY(append_percent_encoded(url_.password, password, EncodeSet::kUserinfo));
      text.remove_prefix(at + 1);
      if (text.empty()) return false;
    }
    const size_t colon = find_port_colon(text);
    if (colon == 0 || !TRY(read_host(text.substr(0, colon)))) return false;
    return colon == kNowhere || colon + 1 == text.size() || read_port(text.substr(colon + 1));
  }

  Result<bool> read_file(Text text, const Url* base) {
    url_.host = base ? base->host : "";
    if (!starts_with_slash(text)) {
      TRY(base && !starts_with_drive_letter(text) ? read_relative_path(text, *base) : append_segments(text));
      return true;
    }
    text.remove_prefix(1);
    if (!starts_with_slash(text)) {
      if (base && has_drive(base->path) && !starts_with_drive_letter(text))
        url_.path = base->path.substr(0, 3);
      TRY(append_segments(text));
      return true;
    }
    text.remove_prefix(1);
    // In file://C:/ the drive is no host.
    const size_t host_end = starts_with_drive_letter(text) ? 0 : find_slash(text);
    if (!TRY(read_host(text.substr(0, host_end)))) return false;
    TRY(read_whole_path(text.substr(host_end)));
    return true;
  }

  Result<void> read_relative_path(Text text, const Url& base) {
    url_.path = base.path;
    if (text.empty()) {
      url_.query = base.query;
      return {};
    }
    shorten_path();
    return append_segments(text);
  }

  void shorten_path() {
    const bool is_only_drive = url_.is_file() && url_.path.size() == 3 && has_drive(url_.path);
    if (!url_.path.empty() && !is_only_drive) url_.path.resize(url_.path.rfind('/'));
  }

  // The standard's "path state". Empty text is one empty segment.
  Result<void> append_segments(Text text) {
    for (;;) {
      TRY(runtime().poll());
      const Text segment = text.substr(0, find_slash(text));
      const bool is_last = segment.size() == text.size();
      if (const int dots = count_dots(segment); dots > 0) {
        if (dots == 2) shorten_path();
        if (is_last) url_.path += '/';
      } else if (url_.is_file() && url_.path.empty() && is_drive_letter(segment)) {
        url_.path = {'/', segment[0], ':'};
      } else {
        TRY(append_percent_encoded(url_.path += '/', segment, EncodeSet::kPath));
      }
      if (is_last) return {};
      text.remove_prefix(segment.size() + 1);
    }
  }

  Url& url_;
  bool is_special_;
};

std::string host_and_port(const Url& url) {
  return url.port ? absl::StrCat(url.host.value_or(""), ":", *url.port) : url.host.value_or("");
}

std::string serialize(const Url& url) {
  std::string text = url.scheme + ':';
  if (url.host) {
    text.append("//").append(url.username);
    if (!url.password.empty()) text.append(":").append(url.password);
    if (!url.username.empty() || !url.password.empty()) text += '@';
    text += host_and_port(url);
  } else if (!url.has_opaque_path && url.path.starts_with("//")) {
    // Otherwise the path would be read back as a host.
    text += "/.";
  }
  text += url.path;
  if (url.query) text.append("?").append(*url.query);
  if (url.fragment) text.append("#").append(*url.fragment);
  return text;
}

Result<std::string> origin_of(const Url& url) {
  if (url.scheme == "blob") {
    const std::optional<Url> inner = TRY(Url::parse(url.path, nullptr));
    if (inner && (inner->scheme == "http" || inner->scheme == "https")) return origin_of(*inner);
  }
  return default_port(url.scheme) != 0 ? url.scheme + "://" + host_and_port(url) : "null";
}

std::string with_mark(char mark, const std::optional<std::string>& text) {
  return text && !text->empty() ? mark + *text : "";
}

}  // namespace

Result<void> append_percent_encoded(std::string& output, Text text, EncodeSet set) {
  constexpr const char* kDigits = "0123456789ABCDEF";
  const ByteSet& is_encoded = kEncodeSets[static_cast<size_t>(set)];
  for (size_t i = 0; i < text.size(); ++i) {
    if (i % kBytesPerPoll == 0) TRY(runtime().poll());
    const uint8_t byte = text[i];
    if (!is_encoded[byte]) {
      output += text[i];
    } else if (byte == ' ' && set == EncodeSet::kForm) {
      output += '+';
    } else {
      output += {'%', kDigits[byte >> 4], kDigits[byte & 15]};
    }
  }
  return {};
}

Result<std::string> percent_decode(Text text) {
  std::string bytes;
  for (size_t i = 0; i < text.size(); ++i) {
    if (bytes.size() % kBytesPerPoll == 0) TRY(runtime().poll());
    uint8_t byte = text[i];
    if (byte == '%' && i + 2 < text.size() && absl::ascii_isxdigit(text[i + 1]) &&
        absl::ascii_isxdigit(text[i + 2])) {
      std::from_chars(text.data() + i + 1, text.data() + i + 3, byte, 16);
      i += 2;
    }
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

Result<std::optional<Url>> Url::parse(std::string input, const Url* base) {
  remove_tabs_and_newlines(input);
  Text text = input;
  while (!text.empty() && static_cast<uint8_t>(text.front()) <= ' ') text.remove_prefix(1);
  while (!text.empty() && static_cast<uint8_t>(text.back()) <= ' ') text.remove_suffix(1);
  const std::optional<Text> fragment = cut_after(text, '#');
  const std::optional<Text> query = cut_after(text, '?');

  Url url{.scheme = take_scheme(text)};
  if (url.scheme.empty()) {
    if (!base) return std::optional<Url>();
    url.scheme = base->scheme;
  } else if (base && (!url.is_special() || url.scheme != base->scheme)) {
    base = nullptr;
  }
  Writer writer(url);
  if (base && base->has_opaque_path) {
    if (!text.empty() || query || !fragment) return std::optional<Url>();
    url = *base;
  } else if (!TRY(writer.read_hierarchy(text, base))) {
    return std::optional<Url>();
  }
  if (query) TRY(writer.read_query(*query));
  if (fragment) TRY(writer.read_fragment(*fragment));
  return std::optional(std::move(url));
}

Result<std::string> Url::get(UrlPart part) const {
  switch (part) {
    case UrlPart::kHref: return serialize(*this);
    case UrlPart::kOrigin: return origin_of(*this);
    case UrlPart::kProtocol: return scheme + ':';
    case UrlPart::kUsername: return username;
    case UrlPart::kPassword: return password;
    case UrlPart::kHost: return host_and_port(*this);
    case UrlPart::kHostname: return host.value_or("");
    case UrlPart::kPort: return port ? std::to_string(*port) : "";
    case UrlPart::kPathname: return path;
    case UrlPart::kSearch: return with_mark('?', query);
    case UrlPart::kHash: return with_mark('#', fragment);
  }
  TERCEL_UNREACHABLE();
}

Result<void> Url::set(UrlPart part, std::string value) {
  const bool can_have_credentials = host && !host->empty() && !is_file();
  if (part == UrlPart::kUsername || part == UrlPart::kPassword) {
    if (!can_have_credentials) return {};
    std::string& field = part == UrlPart::kUsername ? username : password;
    field.clear();
    return append_percent_encoded(field, value, EncodeSet::kUserinfo);
  }
  // These look at the value as it was given.
  const bool is_empty = value.empty();
  if (value.starts_with(part == UrlPart::kSearch ? '?' : '#') && part >= UrlPart::kSearch) value.erase(0, 1);
  remove_tabs_and_newlines(value);

  Writer writer(*this);
  switch (part) {
    case UrlPart::kProtocol: {
      Text text = value += ':';
      writer.change_scheme(take_scheme(text));
      return {};
    }
    case UrlPart::kHost:
    case UrlPart::kHostname:
      return has_opaque_path ? Result<void>() : writer.change_host(value, part == UrlPart::kHost);
    case UrlPart::kPort:
      if (is_empty) port.reset();
      if (can_have_credentials) writer.read_port(leading_digits(value));
      return {};
    case UrlPart::kPathname: return has_opaque_path ? Result<void>() : writer.read_whole_path(value);
    case UrlPart::kSearch: query.reset(); return is_empty ? Result<void>() : writer.read_query(value);
    case UrlPart::kHash: fragment.reset(); return is_empty ? Result<void>() : writer.read_fragment(value);
    default: TERCEL_UNREACHABLE();
  }
}

bool Url::is_special() const { return is_special_scheme(scheme); }

size_t Url::size() const {
  size_t bytes =
      sizeof(Url) + scheme.capacity() + username.capacity() + password.capacity() + path.capacity();
  for (const auto* part : {&host, &query, &fragment}) bytes += *part ? (*part)->capacity() : 0;
  return bytes;
}

}  // namespace tercel::library
