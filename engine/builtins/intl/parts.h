#pragma once

// Formatted text in typed parts, as the formatToParts methods give it.

#include <absl/functional/function_ref.h>
#include <unicode/formattedvalue.h>

#include "engine/builtins/intl/icu_calls.h"

namespace tercel::intl {

// Learning a shorter way to format takes about as long as this many uses of ICU's.
constexpr uint32_t kUsesBeforeLayout = 16;

struct Part {
  std::string_view type;
  std::u16string value;
  std::string_view detail;  // Its unit or its source, if it has one.
};
using Parts = std::vector<Part>;

constexpr std::string_view kLiteral = "literal";

// A stretch of formatted text.
struct Span {
  int32_t begin;
  int32_t end;
  int32_t field;  // ICU's number for it, in its category.
};
using Spans = std::vector<Span>;

Spans spans_of(const icu::FormattedValue& value, UFieldCategory category, UErrorCode& status);

// Cuts the text wherever a span begins or ends. A part has the type of the innermost field around it. With
// `ends`, the spans of the two ends of a range, it has its source as well.
Parts partition(std::u16string_view text, Spans fields,
                absl::FunctionRef<std::string_view(int32_t field, bool is_end)> type_of,
                const Spans* ends = nullptr);

Result<Value> join_parts(const Parts& parts);
// `detail` names the third property: "unit" or "source".
Result<Value> create_parts_array(Realm& realm, const Parts& parts, std::string_view detail = {});

// For making many ordinary objects with the same keys.
Shape* record_shape(Realm& realm, std::span<const PropertyKey> keys);
Object* create_record(Shape* shape, Values values);

}  // namespace tercel::intl
