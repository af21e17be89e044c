// Looks for a word in a source, and at what stands on either side of it.

#include "engine/shell/source_hints.h"

#include <absl/strings/ascii.h>

#include <algorithm>

namespace tercel::shell {
namespace {

using Text = std::string_view;

constexpr Text kBlanks = " \t\r\n";
constexpr Text kQuotes = "\"'";

bool is_in_name(char c) { return absl::ascii_isalnum(c) || c == '_' || c == '$'; }
bool starts_with_any(Text text, Text characters) {
  return !text.empty() && characters.find(text[0]) != Text::npos;
}
Text trim_start(Text text) { return text.substr(std::min(text.find_first_not_of(kBlanks), text.size())); }
Text trim_end(Text text) { return text.substr(0, text.find_last_not_of(kBlanks) + 1); }

// It knows only comments that fill their lines. A longer line than this is minified code.
bool ends_in_comment(Text before) {
  constexpr size_t kLongestComment = 200;
  Text line = before.substr(before.size() - std::min(before.size(), kLongestComment));
  const size_t newline = line.rfind('\n');
  if (newline == Text::npos && line.size() < before.size()) return false;
  line = trim_start(line.substr(newline + 1));
  return line.starts_with("//") ||
         ((line.starts_with("/*") || line.starts_with("* ")) && line.find("*/") == Text::npos);
}

// Whether `test(before, after)` holds for some use of the word other than as a property. Blanks are trimmed.
template <class Test>
bool any_use(Text source, Text word, Test test) {
  for (size_t at = source.find(word); at != Text::npos; at = source.find(word, at + word.size())) {
    const Text before = source.substr(0, at);
    const Text after = source.substr(at + word.size());
    const bool is_whole =
        (before.empty() || !is_in_name(before.back())) && (after.empty() || !is_in_name(after[0]));
    if (!is_whole || before.ends_with('.') || ends_in_comment(before)) continue;
    if (test(trim_end(before), trim_start(after))) return true;
  }
  return false;
}

}  // namespace

std::vector<Text> mentioned_specifiers(Text source) {
  std::vector<Text> specifiers;
  for (const Text word : {"from", "import", "require"}) {
    any_use(source, word, [&](Text, Text after) {
      if (after.starts_with('(')) after = trim_start(after.substr(1));
      if (!starts_with_any(after, kQuotes)) return false;
      const size_t end = after.find_first_of("\"'\n", 1);
      if (end != Text::npos) specifiers.push_back(after.substr(1, end - 1));
      return false;
    });
  }
  return specifiers;
}

bool assumes_global(Text source, Text name) {
  const auto reads_property = [](Text, Text after) {
    return after.size() > 1 && after[0] == '.' && is_in_name(after[1]);
  };
  return any_use(source, name, reads_property) && !tests_for_global(source, name);
}

bool tests_for_global(Text source, Text name) {
  return any_use(source, name, [](Text before, Text after) {
    return (before.ends_with("typeof") || before.ends_with("typeof(")) && !after.starts_with('.');
  });
}

bool assumes_require(Text source) {
  return !tests_for_global(source, "require") && any_use(source, "require", [](Text before, Text after) {
    return (after.starts_with('(') && !before.ends_with("function")) || after.starts_with(".resolve") ||
           after.starts_with(".main");
  });
}

bool may_export_default(Text source) {
  return any_use(source, "default", [](Text before, Text after) {
    return before.ends_with("export") ||
           ((before.ends_with("as") || before.ends_with('{') || before.ends_with(',')) &&
            starts_with_any(after, ",}/"));
  });
}

}  // namespace tercel::shell
