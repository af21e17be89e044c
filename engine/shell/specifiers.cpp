// Tells paths, URLs and the names of Node's modules apart.

#include "engine/shell/specifiers.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <charconv>

namespace tercel::shell {
namespace {

// Each name lies between spaces.
constexpr std::pair<const char*, const char*> kNodeModules[] = {
    {" fs readline ", "use tercel:sys, which reads, writes and lists files"},
    {" path ", "use joinPath from tercel:sys, or the global URL"},
    {" process os tty ", "use the global process, or tercel:sys"},
    {" url querystring punycode ", "use the globals URL and URLSearchParams"},
    {" crypto ", "use the global crypto for random values, or a package such as @noble/hashes"},
    {" events ", "use the global EventTarget, or install the package `events` and import that"},
    {" buffer string_decoder ",
     "use Uint8Array, TextEncoder and TextDecoder, or install the package `buffer`"},
    {" timers ", "use the globals setTimeout, setInterval and setImmediate"},
    {" perf_hooks ", "use the global performance"},
    {" console ", "use the global console"},
    {" util ", "use the globals console, TextEncoder and TextDecoder, or install the package `util`"},
    {" assert ", "install the package `assert`, or another such as `chai`"},
    {" module ", "import CommonJS directly, or use require in a .cjs file"},
    {" worker_threads ", "there are no workers, but MessageChannel is a global"},
    {" async_hooks child_process cluster constants dgram diagnostics_channel dns domain http http2 https "
     "inspector"
     " net repl stream sys tls trace_events v8 vm wasi zlib ",
     nullptr},
};
constexpr const char* kUsualAdvice =
    "use tercel:sys for files and streams, or a package that runs in browsers";

}  // namespace

bool is_path(std::string_view specifier) {
  return specifier == "." || specifier == ".." || specifier.starts_with('/') || specifier.starts_with("./") ||
         specifier.starts_with("../");
}

bool is_url(std::string_view specifier) {
  const auto end = std::ranges::find_if_not(
      specifier, [](char c) { return absl::ascii_isalnum(c) || c == '+' || c == '-' || c == '.'; });
  return end != specifier.end() && *end == ':' && absl::ascii_isalpha(specifier[0]);
}

std::optional<std::string> advice_on_node_module(std::string_view specifier) {
  constexpr std::string_view kScheme = "node:";
  const bool has_scheme = specifier.starts_with(kScheme);
  if (has_scheme) specifier.remove_prefix(kScheme.size());
  const std::string word = " " + std::string(specifier.substr(0, specifier.find('/'))) + " ";
  const auto* row = std::ranges::find_if(
      kNodeModules, [&](const auto& entry) { return absl::StrContains(entry.first, word); });
  const bool is_listed = row != std::end(kNodeModules);
  if (!is_listed && !has_scheme) return std::nullopt;
  return std::string("Tercel does not have Node's modules; ") +
         (is_listed && row->second ? row->second : kUsualAdvice);
}

std::string to_file_url(std::string_view path) {
  constexpr std::string_view kReserved = "\"#%<>?^`{}\\";
  std::string url = "file://";
  for (const unsigned char c : path) {
    const bool is_plain = c > ' ' && c < 0x7F && kReserved.find(c) == std::string_view::npos;
    url += is_plain ? std::string(1, c) : absl::StrFormat("%%%02X", c);
  }
  return url;
}

std::string percent_decode(std::string_view text) {
  std::string bytes;
  for (size_t i = 0; i < text.size(); ++i) {
    uint8_t byte = 0;
    const char* digits = text.data() + i + 1;
    const bool is_escape = text[i] == '%' && i + 2 < text.size() &&
                           std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    bytes += is_escape ? static_cast<char>(byte) : text[i];
    if (is_escape) i += 2;
  }
  return bytes;
}

}  // namespace tercel::shell
