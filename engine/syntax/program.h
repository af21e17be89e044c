#pragma once

// The entry to the parser.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/syntax/arena.h"
#include "engine/syntax/ast.h"
#include "engine/syntax/names.h"
#include "engine/syntax/summary.h"

namespace tercel::syntax {

// What a source is parsed as.
enum class Goal : uint8_t {
  Script,
  Module,
  Eval,
  // The text that `new Function` assembles: one function, and nothing else. The tree is that of a script that
  // evaluates to it.
  Function,
};

// Gives the whole message for a bad regular expression, or nothing for a good one.
using RegExpChecker = std::optional<std::string> (*)(std::u16string_view pattern, std::u16string_view flags,
                                                     uintptr_t stack_limit);

// Asked now and then in a long source, with the bytes that the parse has taken so far.
using ProgressCheck = bool (*)(size_t bytes);

struct ParseOptions {
  Goal goal = Goal::Script;
  bool is_strict = false;
  // The lowest address that the native stack may reach.
  uintptr_t stack_limit = 0;
  // If null, regular expressions are not checked.
  RegExpChecker check_regexp = nullptr;
  // If it gives false, the parse ends with ParseError::Kind::Stopped.
  ProgressCheck may_go_on = nullptr;
  // For a direct eval: the calling code and its innermost environment. Their Program must outlive this one.
  const FunctionSummary* caller = nullptr;
  const ScopeInfo* caller_scope = nullptr;
  // For Goal::Function: the offset of the parenthesis that must close the parameters.
  uint32_t parameters_end = 0;
};

struct ParseError {
  // TooDeep is nesting that the native stack cannot hold, which is a RangeError.
  enum class Kind : uint8_t { Syntax, TooDeep, Stopped };

  Kind kind = Kind::Syntax;
  uint32_t position = 0;
  // UTF-8.
  std::string message;
};

// The result of one parse: an error, or a tree that lives as long as this object and its Program.
struct Tree {
  std::optional<ParseError> error;
  FunctionBody function;
  Arena arena;
};

// What a module imports and exports, in the terms of the standard's Source Text Module Record.
struct ModuleSummary {
  struct Attribute {
    Name* key;
    Name* value;
  };
  struct Request {
    Name* specifier;
    // Ordered by key.
    std::vector<Attribute> attributes;
    uint32_t position;
  };
  struct Entry {
    // An index in `requests`; unused for a local export.
    uint32_t request = 0;
    // Null for the whole namespace.
    Name* import_name = nullptr;
    // A binding of `environment`.
    Name* local_name = nullptr;
    Name* export_name = nullptr;
    uint32_t position = 0;
  };

  // In source order, without repeats.
  std::vector<Request> requests;
  std::vector<Entry> imports;
  std::vector<Entry> local_exports;
  // Includes the exports of imported bindings.
  std::vector<Entry> indirect_exports;
  std::vector<Entry> star_exports;
  // Holds every import and every export; null if nothing needs it.
  const ScopeInfo* environment = nullptr;
};

// One source and the summaries of its functions. The characters are borrowed, and must outlive it.
class Program {
 public:
  explicit Program(Text source) : source_(source), names_(arena_) {}

  // Checks the whole source and returns the tree of its top level. Call it once.
  std::unique_ptr<Tree> parse(const ParseOptions& options);
  // Returns the tree of one of this program's functions. The only possible errors are TooDeep and Stopped.
  // One thread at a time may do this. It writes to no summary, so others may read those meanwhile.
  std::unique_ptr<Tree> reparse(const FunctionSummary& function, uintptr_t stack_limit,
                                ProgressCheck may_go_on = nullptr);

  Text source() const { return source_; }
  // What the last `//# sourceURL=` comment gives; empty if there is none.
  Text source_url() const { return source_url_; }
  // Whether a property or a string has a name by which scripts look into calls in progress: `arguments`; or
  // `caller`, `getFunction` or `getThis`.
  bool may_ask_arguments() const { return may_ask_arguments_; }
  bool may_ask_identities() const { return may_ask_identities_; }
  // Null unless the goal is Module.
  const ModuleSummary* module() const { return module_.get(); }
  // The bytes that the summaries and names take.
  size_t size() const { return sizeof(Program) + arena_.size() + names_.size(); }

  // For filling a program from saved bytes, in place of `parse`.
  Arena& arena() { return arena_; }
  NameTable& names() { return names_; }
  template <class Archive>
  void transfer(Archive& archive) {
    archive(source_url_, may_ask_arguments_, may_ask_identities_, module_);
  }

 private:
  friend class Parser;

  Text source_;
  Text source_url_;
  bool may_ask_arguments_ = false;
  bool may_ask_identities_ = false;
  Arena arena_;
  NameTable names_;
  std::unique_ptr<ModuleSummary> module_;
};

}  // namespace tercel::syntax
