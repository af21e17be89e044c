#pragma once

// A source text as one realm sees it.

#include <memory>

#include "engine/object/function.h"

namespace tercel {

namespace compile {
class Source;
}

// One source text: a script, a module, an `eval`, or a builtin written in JavaScript.
class Script : public Cell {
 public:
  static constexpr CellKind kKind = CellKind::kScript;

  struct LineAndColumn {
    uint32_t line;
    uint32_t column;
  };

  ~Script();

  // A runtime pays for a source once, however many of its scripts share it. This one has been checked, or
  // has a syntax error.
  Result<void> adopt(std::shared_ptr<compile::Source> source);
  compile::Source& source() const { return *source_; }
  // Empty for a builtin that has not been called.
  StringView text() const;
  // Both count from 1.
  LineAndColumn locate(uint32_t position) const;
  // Keeps a piece of one line out of the columns: a wrapper that its author never wrote. There may be two.
  void hide(uint32_t start, uint32_t length) { hidden_[hidden_[0].second != 0] = {start, length}; }

  void trace(Marker& marker) const {
    marker.mark_all(realm, name, source_url, bindings, module, outer, maker);
  }
  void save(Snapshot& snapshot);

  Field<Realm> realm;
  Field<String> name;
  Field<String> source_url;  // From a `//# sourceURL=` comment, or null.
  // Names that LoadGlobal and StoreGlobal try before the realm's: an object without a prototype that maps
  // them to Binding cells. It is set for a module, and for a direct eval in one.
  Field<Object> bindings;
  Field<Cell> module;
  // For a direct eval, the script whose scopes it sees.
  Field<Script> outer;
  // For a dynamic script, the code that asked for it, if any did, and the place in its source.
  Field<FunctionCode> maker;
  uint32_t maker_position = 0;
  bool is_dynamic = false;  // It comes from `eval` or a function constructor.
  // Its functions look native, and their free names are Realm::Builtins::private_value's.
  bool is_builtin = false;
  // Its source has run before as another script, so this one may well be one of many that live briefly.
  bool is_repeated = false;
  // The text of a builtin, which gets its source at its first call.
  const char* builtin_text = nullptr;

 private:
  void drop_source();

  std::shared_ptr<compile::Source> source_;
  std::pair<uint32_t, uint32_t> hidden_[2];
};

}  // namespace tercel
