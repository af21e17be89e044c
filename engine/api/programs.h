#pragma once

// A tercel_program, and the way from a host's text to a shared source.

#include <mutex>

#include "engine/api/embedding.h"
#include "engine/compiler/source.h"

struct tercel_program {
  std::atomic<size_t> holds = 1;
  std::shared_ptr<tercel::compile::Source> source;
  std::string name;

  // The storage behind tercel_program_check.
  std::once_flag was_checked;
  std::string message;
  tercel_location place{};
  std::optional<tercel_error> error;
};

namespace tercel {

// The source for this text, which the host's hook has been shown.
Result<std::shared_ptr<compile::Source>> source_for(Realm& realm, StringView text, String* name,
                                                    bool is_module);

}  // namespace tercel
