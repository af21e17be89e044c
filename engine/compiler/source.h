#pragma once

// One source text and all that is compiled from it. It names nothing in a heap, so any number of realms,
// runtimes and threads may use it at once. It is checked once, and each function is compiled once.

#include <absl/container/flat_hash_map.h>

#include <mutex>

#include "engine/compiler/compiler.h"
#include "engine/syntax/line_table.h"

namespace tercel::compile {

// How a text is read. The members are those of syntax::ParseOptions and compile::Options.
struct SourceForm {
  bool operator==(const SourceForm&) const = default;

  syntax::Goal goal = syntax::Goal::Script;
  bool is_strict = false;
  bool is_builtin = false;
  uint32_t parameters_end = 0;
  const syntax::FunctionSummary* caller = nullptr;
  const syntax::ScopeInfo* caller_scope = nullptr;
};

// What bounds one parse or compile. `may_go_on` is called under the source's lock.
struct Bounds {
  uintptr_t stack_limit = 0;
  syntax::ProgressCheck may_go_on = nullptr;
};

struct SourceError {
  enum class Kind : uint8_t { kSyntax, kTooDeep, kStopped, kPastLimit };

  Kind kind;
  uint32_t position = 0;
  std::string message;
};

class Source {
 public:
  // It copies the text.
  Source(syntax::Text text, const SourceForm& form);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  ~Source();

  syntax::Text text() const { return text_; }
  const SourceForm& form() const { return form_; }
  syntax::LineAndColumn locate(uint32_t position) const;

  // Finds the early errors, and compiles the top level. After a success it does nothing.
  std::optional<SourceError> check(const Bounds& bounds);
  bool is_checked() const { return root_ != nullptr; }
  // Takes the place of `check`. False, with nothing changed, unless the source is unchecked, and these are
  // the undamaged bytes that this build of the compiler has saved for the same text and form.
  bool load(std::span<const uint8_t> bytes);

  // The rest is for a source that has been checked.

  const syntax::Program& program() const { return *program_; }
  // The top level or, for Goal::Function, the function.
  const syntax::FunctionSummary& root() const { return *root_; }
  // Compiles the function, unless that has been done.
  std::optional<SourceError> find_code(const syntax::FunctionSummary& function, const Bounds& bounds,
                                       std::shared_ptr<const Code>& code);
  // The summaries and the functions that are compiled so far. Not for a direct eval.
  std::vector<uint8_t> save();

  // The memory of the text and the summaries, which only the check changes; and that of the functions
  // compiled so far.
  size_t fixed_bytes() const { return fixed_bytes_; }
  size_t code_bytes() const { return code_bytes_; }
  size_t compiled_count() const { return compiled_count_; }
  // Counts a realm that is about to run it, and says whether it is the first.
  bool note_first_use() { return !was_used_.exchange(true); }

 private:
  std::optional<SourceError> compile(const syntax::Tree& tree, const Bounds& bounds);
  void add_code(const syntax::FunctionSummary* function, std::shared_ptr<const Code>&& code);
  void finish_check(const syntax::FunctionSummary* root);

  std::unique_ptr<char16_t[]> characters_;
  syntax::Text text_;
  const SourceForm form_;
  std::atomic<size_t> fixed_bytes_;
  std::atomic<const syntax::FunctionSummary*> root_ = nullptr;
  mutable std::atomic<const syntax::LineTable*> lines_ = nullptr;  // Owned.
  std::atomic<size_t> code_bytes_ = 0;
  std::atomic<size_t> compiled_count_ = 0;
  std::atomic<bool> was_used_ = false;

  // For parsing, which works in the program's names, and for `codes_`.
  std::mutex mutex_;
  std::unique_ptr<syntax::Program> program_;
  absl::flat_hash_map<const syntax::FunctionSummary*, std::shared_ptr<const Code>> codes_;
};

// The memory that the characters take.
inline std::span<const uint8_t> bytes_of(syntax::Text text) {
  return {text.latin1().data(), size_t{text.length()} << text.is_wide()};
}

}  // namespace tercel::compile
