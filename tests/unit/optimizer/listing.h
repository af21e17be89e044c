#pragma once

// Source in, the text of its optimized code out.

#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include "tests/unit/core/support.h"

namespace tercel {

// The last code of the function `f`, as made by one of the back ends.
class Listing {
 public:
  Listing(const std::string& source, const std::string& call, uint8_t kinds) {
    Engine engine({.eager = true, .dump_kinds = kinds, .dump_only = "f"});
    engine.eval(source + "; for (let i = 0; i < 80; i++) " + call);
    const size_t last = engine.dump.rfind("optimized code of f");
    EXPECT_NE(last, std::string::npos) << source;
    text_ = engine.dump.substr(std::min(last, engine.dump.size()));
  }

  int count(const char* part, bool in_loops_only = false) const {
    int found = 0;
    bool is_in_loop = false;
    for (const absl::string_view line : absl::StrSplit(text_, '\n')) {
      if (absl::StartsWith(line, "b")) is_in_loop = absl::StrContains(line, "in loop");
      found +=
          !absl::StartsWith(line, ";") && absl::StrContains(line, part) && (is_in_loop || !in_loops_only);
    }
    return found;
  }
  int in_loops(const char* part) const { return count(part, true); }
  friend std::ostream& operator<<(std::ostream& out, const Listing& listing) { return out << listing.text_; }

 private:
  std::string text_;
};

inline Listing graph_of(const std::string& source, const std::string& call) {
  return {source, call, kDumpIr};
}

}  // namespace tercel
