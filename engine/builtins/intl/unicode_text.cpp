// Prepares strings for ICU's normalizers and collators.

#include "engine/builtins/intl/unicode_text.h"

#include <unicode/utf16.h>

#include <array>

#include "engine/vm/core/runtime.h"

namespace tercel::intl {
namespace {

using Units = std::span<const char16_t>;

char32_t take_code_point(Units units, size_t& index) {
  const char16_t first = units[index++];
  if (!U16_IS_LEAD(first) || index == units.size() || !U16_IS_TRAIL(units[index])) return first;
  return U16_GET_SUPPLEMENTARY(first, units[index++]);
}

// Appends the decomposition of a run of combining marks, sorted by combining class.
Result<void> append_ordered(StringBuilder& out, Units run, const UNormalizer2* decomposer) {
  const auto for_each_mark = [&](auto visit) -> Result<void> {
    for (size_t i = 0; i < run.size();) {
      TRY(runtime().poll());
      const size_t start = i;
      char16_t parts[8];
      UErrorCode status = U_ZERO_ERROR;
      const int32_t count =
          unorm2_getDecomposition(decomposer, take_code_point(run, i), parts, std::size(parts), &status);
      TERCEL_CHECK(U_SUCCESS(status));
      const Units marks = count < 0 ? run.subspan(start, i - start) : Units(parts, count);
      for (size_t j = 0; j < marks.size();) {
        const char32_t mark = take_code_point(marks, j);
        visit(mark, unorm2_getCombiningClass(decomposer, mark));
      }
    }
    return {};
  };
  std::array<bool, 256> present{};
  TRY(for_each_mark([&](char32_t, uint8_t combining_class) { present[combining_class] = true; }));
  for (size_t wanted = 0; wanted < present.size(); ++wanted) {
    if (!present[wanted]) continue;
    TRY(for_each_mark([&](char32_t mark, uint8_t combining_class) {
      if (combining_class == wanted) out.append_code_point(mark);
    }));
  }
  return {};
}

}  // namespace

Result<String*> to_wide(String* string) {
  if (string->is_wide()) return string;
  String* wide = TRY(String::allocate(string->length(), true));
  string->view().copy_to(wide->chars<char16_t>(), true);
  return wide;
}

const UNormalizer2* get_normalizer(const UNormalizer2* (*instance)(UErrorCode*)) {
  UErrorCode status = U_ZERO_ERROR;
  const UNormalizer2* normalizer = instance(&status);
  TERCEL_CHECK(U_SUCCESS(status));
  return normalizer;
}

Result<Units> with_ordered_marks(String* string, const UNormalizer2* decomposer) {
  constexpr uint32_t kMaxUnorderedRun = 256;
  const StringView text = TRY(to_wide(string))->view();
  const Units units = text.utf16();
  if (!string->is_wide() || units.size() <= kMaxUnorderedRun) return units;
  StringBuilder ordered;
  size_t copied = 0;
  for (size_t next = 0; next < units.size();) {
    const size_t start = next;
    size_t end = start;
    for (; end < units.size(); end = next) {
      TRY(runtime().poll());
      if (unorm2_hasBoundaryBefore(decomposer, take_code_point(units, next))) break;
    }
    if (end - start > kMaxUnorderedRun) {
      ordered.append(text.substring(copied, start));
      TRY(append_ordered(ordered, units.subspan(start, end - start), decomposer));
      copied = end;
    }
  }
  if (copied == 0) return units;
  ordered.append(text.substring(copied, text.length()));
  return TRY(to_wide(TRY(ordered.finish())))->view().utf16();
}

Result<Value> collate(const UCollator* collator, String* left, String* right) {
  // ICU keeps 8 bytes for each collation element, in a buffer that doubles.
  TRY(runtime().make_room_for((size_t{left->length()} + right->length()) * 16));
  const auto is_narrow_ascii = [](String* string) { return !string->is_wide() && string->view().is_ascii(); };
  if (is_narrow_ascii(left) && is_narrow_ascii(right)) {
    const auto bytes = [](String* string) {
      return reinterpret_cast<const char*>(string->view().latin1().data());
    };
    UErrorCode status = U_ZERO_ERROR;
    return Value::int32(
        ucol_strcollUTF8(collator, bytes(left), left->length(), bytes(right), right->length(), &status));
  }
  const UNormalizer2* decomposer = get_normalizer(unorm2_getNFDInstance);
  const Units a = TRY(with_ordered_marks(left, decomposer));
  const Units b = TRY(with_ordered_marks(right, decomposer));
  return Value::int32(ucol_strcoll(collator, a.data(), a.size(), b.data(), b.size()));
}

}  // namespace tercel::intl
