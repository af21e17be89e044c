#pragma once

// Joins the items of a list, for Intl.ListFormat and Intl.DurationFormat.

#include <unicode/listformatter.h>

#include "engine/builtins/intl/options.h"
#include "engine/builtins/intl/parts.h"

namespace tercel::intl {

// `type` and `style` are the options of Intl.ListFormat.
std::unique_ptr<icu::ListFormatter> create_list_formatter(const icu::Locale& locale, Choice type,
                                                          Choice style, UErrorCode& status);

// ECMA-402, CreatePartsFromList: an "element" for each item, with literals between.
Parts partition_list(const icu::ListFormatter& formatter, std::span<const icu::UnicodeString> items,
                     UErrorCode& status);

}  // namespace tercel::intl
