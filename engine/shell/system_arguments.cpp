// Checks paths, data and options.

#include "engine/shell/system_arguments.h"

#include <algorithm>
#include <cmath>

namespace tercel::shell {
namespace {

constexpr double kMaxSize = 1 << 30;

tercel_status refuse_type(tercel_context* context, const std::string& message) {
  return throw_coded(context, TERCEL_TYPE_ERROR, "ERR_INVALID_ARG_TYPE", message);
}

tercel_status refuse_value(tercel_context* context, const std::string& message) {
  return throw_coded(context, TERCEL_TYPE_ERROR, "ERR_INVALID_ARG_VALUE", message);
}

tercel_status read_option(tercel_context* context, tercel_value value, const Option& option) {
  const tercel_kind kind = tercel_kind_of(context, value);
  if (kind == TERCEL_KIND_UNDEFINED) return TERCEL_OK;
  const std::string subject = std::string("The option '") + option.name + "' must be ";
  if (option.flag) {
    *option.flag = tercel_to_boolean(context, value);
    return kind == TERCEL_KIND_BOOLEAN ? TERCEL_OK : refuse_type(context, subject + "true or false");
  }
  double size = 0;
  if (kind == TERCEL_KIND_NUMBER) TRY_STATUS(tercel_to_number(context, value, &size));
  if (!(size >= 1 && size <= kMaxSize) || size != std::floor(size))
    return refuse_value(context, subject + "a whole number of bytes, from 1 to 1 GiB");
  *option.size = static_cast<size_t>(size);
  return TERCEL_OK;
}

tercel_status refuse_unknown(tercel_context* context, const std::string& name,
                             std::initializer_list<Option> options) {
  std::string known;
  for (const Option& option : options) known.append(known.empty() ? "'" : ", '").append(option.name) += '\'';
  return refuse_value(
      context, "There is no option '" + name + "'; this function takes " + (known.empty() ? "none" : known));
}

}  // namespace

tercel_status read_path(tercel_context* context, tercel_value value, std::string& path) {
  if (tercel_kind_of(context, value) == TERCEL_KIND_STRING) {
    TRY_STATUS(append_text(context, value, path));
    if (path.find('\0') == std::string::npos) return TERCEL_OK;
  }
  return refuse_type(context, "A path must be a string without NUL characters");
}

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
    return refuse_type(context, "The data to write must be a string or bytes");
  }
  return TERCEL_OK;
}

tercel_status read_options(tercel_context* context, const tercel_call_info& call, size_t index,
                           std::initializer_list<Option> options) {
  const tercel_value given = index < call.count ? call.arguments[index] : tercel_undefined();
  const tercel_kind kind = tercel_kind_of(context, given);
  // In `paths.map(readText)` an index and an array follow the path.
  if (kind == TERCEL_KIND_UNDEFINED || (kind == TERCEL_KIND_NUMBER && call.count == index + 2))
    return TERCEL_OK;
  if (kind != TERCEL_KIND_OBJECT)
    return refuse_type(
        context, options.size() == 0 ? "This function takes no options" : "The options must be an object");
  tercel_value keys;
  TRY_STATUS(tercel_keys(context, given, &keys));
  return for_each_element(context, keys, [&](tercel_value key) {
    std::string name;
    TRY_STATUS(append_text(context, key, name));
    const auto* option =
        std::ranges::find_if(options, [&](const Option& known) { return name == known.name; });
    if (option == options.end()) return refuse_unknown(context, name, options);
    tercel_value value;
    TRY_STATUS(tercel_get_at(context, given, key, &value));
    return read_option(context, value, *option);
  });
}

tercel_status read_path_and_options(tercel_context* context, const tercel_call_info& call, std::string& path,
                                    std::initializer_list<Option> options) {
  TRY_STATUS(read_path(context, call.arguments[0], path));
  return read_options(context, call, 1, options);
}

}  // namespace tercel::shell
