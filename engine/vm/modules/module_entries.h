#pragma once

// What the compiler tells the linker about a module's source text.

#include <memory>
#include <string>
#include <vector>

#include "engine/compiler/source.h"
#include "engine/value/result.h"

namespace tercel {

class FunctionCode;
class Realm;

// ECMA-262, ImportAttribute Record
struct ImportAttribute {
  bool operator==(const ImportAttribute&) const = default;

  std::u16string key;
  std::u16string value;
};

// A module's import and export declarations, in source order. A `position` is an offset in its source.
struct ModuleEntries {
  // One `from` clause. The same module may be requested more than once.
  struct Request {
    std::u16string specifier;
    std::vector<ImportAttribute> attributes;
    uint32_t position = 0;
  };
  // `import {import_name as local_name}`, or `import * as local_name`.
  struct Import {
    uint32_t request = 0;  // In `requests`.
    std::u16string import_name;
    std::u16string local_name;
    bool is_namespace = false;
    uint32_t position = 0;
  };
  // An export with no `from`. The local name may be that of an import.
  struct LocalExport {
    std::u16string export_name;
    std::u16string local_name;
  };
  // `export {import_name as export_name} from`, or `export * as export_name from`.
  struct IndirectExport {
    uint32_t request = 0;
    std::u16string import_name;
    std::u16string export_name;
    bool is_namespace = false;
    uint32_t position = 0;
  };

  std::vector<Request> requests;
  std::vector<Import> imports;
  std::vector<LocalExport> local_exports;
  std::vector<IndirectExport> indirect_exports;
  std::vector<uint32_t> star_exports;  // The request of each `export * from`.
  bool has_top_level_await = false;
};

// Parses a module, fills `entries`, and gives the code of its body, whose form coroutines/protocol.h
// describes. Its Script::bindings has a Binding for each top-level declaration, holding undefined for a `var`
// and otherwise the hole. Linking adds each import there as the exporter's own Binding, so the bytecode for
// an assignment to an import throws without looking at it.
Result<FunctionCode*> compile_module(Realm& realm, std::shared_ptr<compile::Source> source, String* name,
                                     ModuleEntries& entries);

}  // namespace tercel
