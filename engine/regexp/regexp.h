// ECMAScript regular expressions: check a pattern, compile it, and match it against Latin-1 or UTF-16 text.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tercel::regexp {

// One flag of a regular expression. Bit n belongs to letter n of kFlagLetters.
enum class Flag : uint8_t {
  kHasIndices = 1 << 0,
  kGlobal = 1 << 1,
  kIgnoreCase = 1 << 2,
  kMultiline = 1 << 3,
  kDotAll = 1 << 4,
  kUnicode = 1 << 5,
  kUnicodeSets = 1 << 6,
  kSticky = 1 << 7,
};

// The letters of the flags, in the order that `RegExp.prototype.flags` prints them.
inline constexpr std::string_view kFlagLetters = "dgimsuvy";

// A set of flags.
struct Flags {
  uint8_t bits = 0;

  bool has(Flag flag) const { return (bits & static_cast<uint8_t>(flag)) != 0; }
  void add(Flag flag) { bits |= static_cast<uint8_t>(flag); }
  void remove(Flag flag) { bits &= ~static_cast<uint8_t>(flag); }
  // Whether the pattern and the subject are read as code points, not code units.
  bool full_unicode() const { return has(Flag::kUnicode) || has(Flag::kUnicodeSets); }
  bool operator==(const Flags&) const = default;
};

// The letters of these flags.
std::string spell(Flags flags);

// Compiling takes a few hundred bytes for each code unit of a pattern; this bounds that memory.
inline constexpr size_t kMaxPatternLength = 1 << 20;

// Every match copies all groups, and so does the array made from it. V8 has the same limit.
inline constexpr uint32_t kMaxGroups = 32767;

// Reads flags. Empty if a letter is unknown or repeated, or if both `u` and `v` are given.
std::optional<Flags> parse_flags(std::u16string_view text);

// The message of the SyntaxError that this pattern and these flags deserve, if any. It makes no program.
// `stack_limit` is the lowest address that the native stack may reach.
std::optional<std::string> check_syntax(std::u16string_view pattern, std::u16string_view flags,
                                        uintptr_t stack_limit);
std::optional<std::string> check_syntax(std::u16string_view pattern, Flags flags, uintptr_t stack_limit);

// A group name and the groups that bear it. At most one of them takes part in a match.
struct NamedGroup {
  std::u16string name;
  std::vector<uint32_t> groups;
};

// What the users of a compiled pattern need to know about it. The rest is in program.h.
struct PatternInfo {
  Flags flags;
  // The number of groups, counting the whole match as group 0.
  uint32_t group_count = 1;
  // In order of first appearance.
  std::vector<NamedGroup> named_groups;
  // About how many bytes the compiled pattern holds. It grows when a match makes machine code.
  size_t memory_size = 0;
};

struct Choice;
struct NativeCall;
struct NativeCode;
struct Program;

// A compiled pattern. Copies share it, and one thread matches with it at a time.
class Pattern {
 public:
  // Compiles a pattern, or leaves the message of a SyntaxError in `error`.
  static std::optional<Pattern> compile(std::u16string_view source, Flags flags, uintptr_t stack_limit,
                                        std::string& error);

  // No pattern yet.
  Pattern() = default;
  explicit operator bool() const { return program_ != nullptr; }

  const PatternInfo& info() const { return *program_; }

 private:
  friend class Matcher;

  explicit Pattern(std::shared_ptr<PatternInfo> program) : program_(std::move(program)) {}

  std::shared_ptr<PatternInfo> program_;
};

// How a match ended.
enum class MatchStatus : uint8_t { kNoMatch, kMatch, kStackOverflow, kInterrupted };

// Where a match may begin.
enum class Search : uint8_t { kFromStart, kOnlyAtStart };

// A match is abandoned soon after any thread makes this other than zero.
using InterruptFlag = std::atomic<uint8_t>;

// Makes a program's machine code for subjects of one width. It leaves `code` without an entry if the program
// is too large to be worth it, or if the system gives no executable memory.
using Translator = void (*)(const Program& program, bool wide, NativeCode& code);

struct MatcherOptions {
  const InterruptFlag* interrupt = nullptr;
  Translator translate = nullptr;   // Without one, all patterns are interpreted.
  bool translates_at_once = false;  // Otherwise once a pattern is hot.
  // Room for eight million open choices, enough to run `(a|b)*` over a subject of megabytes.
  size_t max_stack_bytes = size_t{96} << 20;
};

// Runs patterns. It keeps its registers and backtrack stack between matches, so a match allocates nothing.
// One thread uses it at a time.
class Matcher {
 public:
  explicit Matcher(const MatcherOptions& options = {});
  ~Matcher();
  Matcher(const Matcher&) = delete;
  Matcher& operator=(const Matcher&) = delete;

  // Finds the first match at or after `start`, which is at most the subject's length. That is below 2^31.
  // The `g` and `y` flags are the caller's business.
  MatchStatus match(const Pattern& pattern, std::span<const uint8_t> subject, uint32_t start, Search search);
  MatchStatus match(const Pattern& pattern, std::span<const char16_t> subject, uint32_t start, Search search);
  // The same, inline in find.h. Even an empty subject has an address.
  template <typename Char>
  MatchStatus find(const Pattern& pattern, std::span<const Char> subject, uint32_t start, Search search);

  void set_max_stack_bytes(size_t bytes);

  // After a match and until the next: the start and the end of each group, or -1 for one that took no part.
  const int32_t* captures() const { return registers_.data(); }

 private:
  // The places where a match may begin.
  struct Attempts {
    uint32_t first;
    uint32_t last;
  };

  template <typename Char>
  MatchStatus warm_up(Program& program, std::span<const Char> subject, Attempts attempts);
  template <typename Char>
  std::optional<MatchStatus> interpret(const Program& program, std::span<const Char> subject,
                                       Attempts attempts, ptrdiff_t& allowance);
  MatchStatus execute(const NativeCode& code, const void* subject, uint32_t length, Attempts attempts);
  static Choice* grow_native_stack(NativeCall* call, const void* subject, uint32_t position, Choice* top);
  bool reserve_stack(size_t choices);
  Choice* grow_stack();
  void release_stack();
  size_t stack_bytes() const {
    return reinterpret_cast<const char*>(stack_end_) - reinterpret_cast<const char*>(stack_);
  }

  const InterruptFlag* interrupt_;
  Translator translate_;
  bool translates_at_once_;
  size_t max_choices_ = 0;
  std::vector<int32_t> registers_;
  Choice* stack_ = nullptr;
  Choice* stack_end_ = nullptr;
};

}  // namespace tercel::regexp
