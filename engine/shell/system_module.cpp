// The functions of the system module.

#include "engine/shell/system_module.h"

#include <unistd.h>

#include <cmath>

#include "engine/shell/file_writer.h"
#include "engine/shell/output.h"
#include "engine/shell/source_file.h"

namespace tercel::shell {
namespace {

tercel_status read_path(tercel_context* context, tercel_value value, std::string& path) {
  if (tercel_kind_of(context, value) == TERCEL_KIND_STRING) {
    TRY_STATUS(append_text(context, value, path));
    if (path.find('\0') == std::string::npos) return TERCEL_OK;
  }
  return tercel_throw_error(context, TERCEL_TYPE_ERROR, "A path must be a string without NUL characters");
}

// The view lasts until the next call of the API.
tercel_status read_data(tercel_context* context, tercel_value value, std::string_view& data) {
  const tercel_kind kind = tercel_kind_of(context, value);
  if (kind == TERCEL_KIND_STRING) {
    tercel_text text;
    TRY_STATUS(tercel_to_text(context, value, &text));
    data = {text.data, text.size};
  } else if (kind == TERCEL_KIND_BYTES) {
    tercel_bytes bytes;
    TRY_STATUS(tercel_get_bytes(context, value, &bytes));
    data = {reinterpret_cast<const char*>(bytes.data), bytes.size};
  } else {
    return tercel_throw_error(context, TERCEL_TYPE_ERROR, "The data to write must be a string or bytes");
  }
  return TERCEL_OK;
}

// `what` is such as "read a.txt".
tercel_status raise(tercel_context* context, const std::string& what, const Problem& problem) {
  if (!problem || problem.stop != TERCEL_OK) return problem.stop;
  return tercel_throw_error(context, TERCEL_PLAIN_ERROR, ("Cannot " + what + ": " + problem.text).c_str());
}

tercel_status deliver(tercel_context* context, Content content, const std::string& data,
                      tercel_value* result) {
  if (content == Content::kText) return new_string(context, data, result);
  return tercel_new_bytes(context, data.data(), data.size(), result);
}

template <Content kContent>
tercel_status read_from_file(tercel_context* context, const tercel_call_info* call, tercel_value* result) {
  std::string path;
  TRY_STATUS(read_path(context, call->arguments[0], path));
  std::string data;
  TRY_STATUS(raise(context, "read " + path, read_file(path, data, kContent)));
  return deliver(context, kContent, data, result);
}

template <Content kContent>
tercel_status read_from_input(tercel_context* context, const tercel_call_info*, tercel_value* result) {
  std::string data;
  TRY_STATUS(raise(context, "read standard input", read_descriptor(STDIN_FILENO, data, kContent)));
  return deliver(context, kContent, data, result);
}

tercel_status write_to_file(tercel_context* context, const tercel_call_info* call, tercel_value*) {
  std::string path;
  TRY_STATUS(read_path(context, call->arguments[0], path));
  std::string_view data;
  TRY_STATUS(read_data(context, call->arguments[1], data));
  return raise(context, "write " + path, write_file(path, data));
}

tercel_status write_to_output(tercel_context* context, const tercel_call_info* call, tercel_value*) {
  std::string_view data;
  TRY_STATUS(read_data(context, call->arguments[0], data));
  return write_output(data);
}

tercel_status copy_environment(tercel_context* context, tercel_value object) {
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view text = *entry;
    const size_t equals = text.find('=');
    if (equals == std::string_view::npos) continue;
    tercel_value name;
    tercel_value value;
    TRY_STATUS(new_string(context, text.substr(0, equals), &name));
    TRY_STATUS(new_string(context, text.substr(equals + 1), &value));
    TRY_STATUS(tercel_put_at(context, object, name, value));
  }
  return TERCEL_OK;
}

}  // namespace

tercel_status SystemModule::load(tercel_context* context, tercel_value* module) {
  if (tercel_find_module(context, kName, TERCEL_MODULE_JAVASCRIPT, module)) return TERCEL_OK;
  static constexpr HostFunction kFunctions[] = {
      {"exit", 1, call_member<SystemModule, &SystemModule::exit>},
      {"readText", 1, read_from_file<Content::kText>},
      {"readBytes", 1, read_from_file<Content::kBytes>},
      {"readStdinText", 0, read_from_input<Content::kText>},
      {"readStdinBytes", 0, read_from_input<Content::kBytes>},
      {"writeFile", 2, write_to_file},
      {"writeStdout", 1, write_to_output},
  };
  const tercel_value exports = tercel_new_object(context);
  const auto add = [&](const char* name, tercel_value value) {
    tercel_value key;
    TRY_STATUS(new_string(context, name, &key));
    return tercel_put_at(context, exports, key, value);
  };
  for (const auto& [name, length, function] : kFunctions) {
    TRY_STATUS(add(name, tercel_new_function(context, name, length, function, this, nullptr)));
  }
  tercel_value arguments;
  TRY_STATUS(new_strings(context, arguments_, &arguments));
  TRY_STATUS(add("args", arguments));
  const tercel_value environment = tercel_new_object(context);
  TRY_STATUS(copy_environment(context, environment));
  TRY_STATUS(add("env", environment));
  return tercel_new_module(context, kName, exports, module);
}

tercel_status SystemModule::exit(tercel_context* context, const tercel_call_info& call, tercel_value*) {
  const tercel_kind kind = tercel_kind_of(context, call.arguments[0]);
  double status = kind == TERCEL_KIND_UNDEFINED ? 0 : NAN;
  if (kind == TERCEL_KIND_NUMBER) TRY_STATUS(tercel_to_number(context, call.arguments[0], &status));
  if (!(status >= 0 && status <= 255) || status != std::floor(status)) {
    return tercel_throw_error(context, TERCEL_RANGE_ERROR, "An exit status must be an integer from 0 to 255");
  }
  exit_status_ = static_cast<int>(status);
  return TERCEL_INTERRUPTED;
}

}  // namespace tercel::shell
