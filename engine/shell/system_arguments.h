#pragma once

// Reads the arguments of the functions in `tercel:sys`. Each of these throws a TypeError with a `code`.

#include <initializer_list>

#include "engine/shell/bindings.h"

namespace tercel::shell {

tercel_status read_path(tercel_context* context, tercel_value value, std::string& path);
// A string or bytes. The view lasts until the next call of the API.
tercel_status read_data(tercel_context* context, tercel_value value, std::string_view& data);

// An option that a function takes: a flag, or else a number of bytes. What it points to holds the default.
struct Option {
  const char* name;
  bool* flag = nullptr;
  size_t* size = nullptr;
};

// Reads the argument at `index`, if there is one. Any other option is an error.
tercel_status read_options(tercel_context* context, const tercel_call_info& call, size_t index,
                           std::initializer_list<Option> options = {});
// The first argument, and the options that follow it.
tercel_status read_path_and_options(tercel_context* context, const tercel_call_info& call, std::string& path,
                                    std::initializer_list<Option> options = {});

}  // namespace tercel::shell
