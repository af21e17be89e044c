// The hosts of URLs: domains, by ICU's UTS #46; IPv4 and IPv6 addresses; and opaque hosts.

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <unicode/bytestream.h>
#include <unicode/idna.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <memory>

#include "engine/library/url.h"
#include "engine/vm/core/runtime.h"

namespace tercel::library {
namespace {

using Text = std::string_view;
using Host = std::optional<std::string>;
using Ipv6Address = std::array<uint16_t, 8>;
using namespace std::string_view_literals;

constexpr Text kForbiddenInHosts = "\0\t\n\r #/:<>?@[\\]^|"sv;
// ICU's time grows with the square of a run of combining marks, and it cannot be stopped. DNS takes 253
// bytes.
constexpr size_t kMaxUnicodeDomainBytes = 1 << 14;

// Takes the text up to the next separator, and that too.
Text take_until(Text& text, char separator) {
  const Text piece = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(piece.size() + 1, text.size()));
  return piece;
}

// Nothing unless the text is all digits of the radix. A number too large for 64 bits gives the largest.
std::optional<uint64_t> parse_digits(Text text, int radix) {
  uint64_t number = UINT64_MAX;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), number, radix).ptr;
  if (text.empty() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

// ---- IPv4

std::optional<uint64_t> parse_ipv4_number(Text text) {
  if (text.starts_with("0x")) return text.size() == 2 ? 0 : parse_digits(text.substr(2), 16);
  return parse_digits(text, text.starts_with('0') ? 8 : 10);
}

Text without_final_dot(Text text) { return text.substr(0, text.size() - text.ends_with('.')); }

bool ends_in_number(Text domain) {
  domain = without_final_dot(domain);
  const Text last = domain.substr(domain.rfind('.') + 1);
  return parse_digits(last, 10) || parse_ipv4_number(last);
}

// The last number fills all the bytes that the others leave.
Host parse_ipv4(Text text) {
  text = without_final_dot(text);
  const auto dots = std::ranges::count(text, '.');
  if (dots > 3) return std::nullopt;
  uint64_t address = 0;
  for (int i = 0; i <= dots; ++i) {
    const int bits = i < dots ? 8 : 32 - 8 * i;
    const std::optional<uint64_t> number = parse_ipv4_number(take_until(text, '.'));
    if (!number || *number >> bits != 0) return std::nullopt;
    address = address << bits | *number;
  }
  return absl::StrCat(address >> 24, ".", address >> 16 & 255, ".", address >> 8 & 255, ".", address & 255);
}

// ---- IPv6

// Four decimal bytes, as the last two pieces of an address.
bool append_dotted_pieces(Text text, std::vector<uint16_t>& pieces) {
  if (std::ranges::count(text, '.') != 3) return false;
  for (int i = 0; i < 4; ++i) {
    const Text digits = take_until(text, '.');
    const std::optional<uint64_t> byte = parse_digits(digits, 10);
    if (!byte || *byte > 255 || (digits.size() > 1 && digits[0] == '0')) return false;
    if (i % 2 == 0) pieces.push_back(0);
    pieces.back() = pieces.back() << 8 | *byte;
  }
  return true;
}

// The pieces on one side of a `::`.
bool append_pieces(Text text, bool ends_address, std::vector<uint16_t>& pieces) {
  if (text.ends_with(':')) return false;
  while (!text.empty() && pieces.size() < 8) {
    const Text digits = take_until(text, ':');
    if (digits.find('.') != Text::npos)
      return ends_address && text.empty() && append_dotted_pieces(digits, pieces);
    const std::optional<uint64_t> piece = parse_digits(digits, 16);
    if (!piece || digits.size() > 4) return false;
    pieces.push_back(*piece);
  }
  return text.empty();
}

// The first of the longest runs of two or more zeros becomes `::`.
std::string serialize_ipv6(const Ipv6Address& address) {
  size_t gap_end = 0;
  size_t gap_size = 0;
  for (size_t i = 0, run = 0; i < address.size(); ++i) {
    run = address[i] == 0 ? run + 1 : 0;
    if (run > std::max<size_t>(gap_size, 1)) std::tie(gap_end, gap_size) = std::pair(i + 1, run);
  }
  std::string text = "[";
  for (size_t i = 0; i < address.size(); ++i) {
    if (i >= gap_end - gap_size && i < gap_end) {
      if (i + 1 == gap_end) text += "::";
    } else {
      absl::StrAppend(&text, i == 0 || i == gap_end ? "" : ":", absl::Hex(address[i]));
    }
  }
  return text + ']';
}

Host parse_ipv6(Text text) {
  const size_t gap = text.find("::");
  const bool has_gap = gap != Text::npos;
  std::vector<uint16_t> head;
  std::vector<uint16_t> tail;
  if (!append_pieces(text.substr(0, gap), !has_gap, head)) return std::nullopt;
  if (has_gap && !append_pieces(text.substr(gap + 2), true, tail)) return std::nullopt;
  if (has_gap ? head.size() + tail.size() > 7 : head.size() != 8) return std::nullopt;
  Ipv6Address address{};
  std::ranges::copy(head, address.begin());
  std::ranges::copy_backward(tail, address.end());
  return serialize_ipv6(address);
}

// ---- Domains

Host domain_to_ascii(std::string domain) {
  if (StringView(Text(domain)).is_ascii()) {
    absl::AsciiStrToLower(&domain);
    return domain;
  }
  if (domain.size() > kMaxUnicodeDomainBytes) return std::nullopt;
  // The standard switches off the checks of hyphens and of lengths, which ICU always makes.
  constexpr uint32_t kIgnoredErrors = UIDNA_ERROR_EMPTY_LABEL | UIDNA_ERROR_LABEL_TOO_LONG |
                                      UIDNA_ERROR_DOMAIN_NAME_TOO_LONG | UIDNA_ERROR_LEADING_HYPHEN |
                                      UIDNA_ERROR_TRAILING_HYPHEN | UIDNA_ERROR_HYPHEN_3_4;
  UErrorCode status = U_ZERO_ERROR;
  const std::unique_ptr<icu::IDNA> idna(icu::IDNA::createUTS46Instance(
      UIDNA_CHECK_BIDI | UIDNA_CHECK_CONTEXTJ | UIDNA_NONTRANSITIONAL_TO_ASCII, status));
  std::string ascii;
  icu::StringByteSink<std::string> sink(&ascii);
  icu::IDNAInfo info;
  if (idna) idna->nameToASCII_UTF8(domain, sink, info, status);
  return U_FAILURE(status) || (info.getErrors() & ~kIgnoredErrors) ? std::nullopt : Host(std::move(ascii));
}

bool is_forbidden_in_domains(char c) {
  return absl::ascii_iscntrl(c) || c == '%' || kForbiddenInHosts.find(c) != Text::npos;
}

}  // namespace

Result<Host> parse_host(Text text, bool is_special) {
  if (text.starts_with('['))
    return text.ends_with(']') ? parse_ipv6(text.substr(1, text.size() - 2)) : Host();
  if (!is_special) {
    if (text.find_first_of(kForbiddenInHosts) != Text::npos) return Host();
    std::string opaque;
    TRY(append_percent_encoded(opaque, text, EncodeSet::kControls));
    return Host(std::move(opaque));
  }
  Host domain = domain_to_ascii(TRY(percent_decode(text)));
  if (!domain || domain->empty() || std::ranges::any_of(*domain, is_forbidden_in_domains)) return Host();
  return ends_in_number(*domain) ? parse_ipv4(*domain) : std::move(domain);
}

}  // namespace tercel::library
