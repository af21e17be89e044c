#pragma once

// A source text as one realm sees it.

#include "engine/object/function.h"

namespace tercel {

// What the parser keeps of a source text, so that its functions can be compiled later.
struct ParsedSource;

// One source text: a script, a module, an `eval`, or a builtin written in JavaScript.
class Script : public Cell {
 public:
  static constexpr CellKind kKind = CellKind::kScript;

  struct LineAndColumn {
    uint32_t line;
    uint32_t column;
  };

  ~Script();
  // Both count from 1.
  LineAndColumn locate(uint32_t position);
  void trace(Marker& marker) const {
    marker.mark_all(realm, name, source_url, source, bindings, module, outer, maker);
  }

  Field<Realm> realm;
  Field<String> name;
  Field<String> source_url;  // From a `//# sourceURL=` comment, or null.
  Field<String> source;
  // Names that LoadGlobal and StoreGlobal try before the realm's: an object without a prototype that maps
  // them to Binding cells. It is set for a module, and for a direct eval in one.
  Field<Object> bindings;
  Field<Cell> module;
  // For a direct eval, the script whose scopes it sees.
  Field<Script> outer;
  // For a dynamic script, the code that asked for it, if any did, and the place in its source.
  Field<FunctionCode> maker;
  uint32_t maker_position = 0;
  ParsedSource* parsed = nullptr;
  bool is_dynamic = false;  // It comes from `eval` or a function constructor.
  // Its functions look native, and their free names are Realm::Builtins::private_value's.
  bool is_builtin = false;
};

}  // namespace tercel
