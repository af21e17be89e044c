// Puts the system module together, and has its functions for streams and the process.

#include "engine/shell/system_module.h"

#include <fcntl.h>

#include <cmath>
#include <memory>

#include "engine/shell/file_functions.h"
#include "engine/shell/output.h"
#include "engine/shell/system_arguments.h"

namespace tercel::shell {
namespace {

constexpr const char* kInputName = "standard input";
// As a generator, an iteration has the iterator helpers, and closes its file however the loop ends.
constexpr std::string_view kGenerator = R"js((function* read(iteration, next, close) {
  try {
    for (let item; (item = next()) !== undefined; ) yield item;
  } finally {
    close(iteration);
  }
}))js";

// One pass over a file or standard input. It is the data of the generator's two functions, and a host object
// that the generator holds owns it.
struct Iteration {
  std::string name = kInputName;
  Descriptor file;
  std::unique_ptr<StreamReader> file_reader;
  StreamReader* reader = nullptr;
  bool is_lossy = false;
  size_t chunk_size = StreamReader::kBlockBytes;
};

// Each line is a string of its own, so that keeping a part of it does not keep a whole block.
template <Content kContent>
tercel_status next_item(tercel_context* context, const tercel_call_info* call, tercel_value* result) {
  const Iteration& iteration = *static_cast<Iteration*>(call->data);
  std::optional<std::string_view> item;
  const Problem problem = kContent == Content::kText
                              ? iteration.reader->next_line(iteration.is_lossy, item)
                              : iteration.reader->next_chunk(iteration.chunk_size, item);
  if (problem) return raise_problem(context, "read", iteration.name, problem);
  return item ? new_content(context, kContent, *item, result) : TERCEL_OK;
}

tercel_status close_iteration(tercel_context*, const tercel_call_info* call, tercel_value*) {
  Iteration& iteration = *static_cast<Iteration*>(call->data);
  iteration.file.close();
  iteration.file_reader.reset();
  return TERCEL_OK;
}

tercel_status open_iteration(tercel_context* context, Iteration& iteration) {
  Problem problem = open_file(iteration.name, O_RDONLY, iteration.file);
  if (problem.error == EMFILE) {
    // Iterators that were dropped unfinished hold their files until they are collected.
    tercel_collect_garbage(tercel_context_runtime(context));
    problem = open_file(iteration.name, O_RDONLY, iteration.file);
  }
  TRY_STATUS(raise_problem(context, "read", iteration.name, problem));
  note_reading(iteration.file.get());
  iteration.file_reader = std::make_unique<StreamReader>(iteration.file.get());
  iteration.reader = iteration.file_reader.get();
  return TERCEL_OK;
}

template <int kDescriptor>
tercel_status write_stream(tercel_context* context, const tercel_call_info* call, tercel_value*) {
  TRY_STATUS(read_options(context, *call, 1));
  return SystemModule::write_to_stream(context, kDescriptor, call->arguments[0]);
}

}  // namespace

tercel_status SystemModule::load(tercel_context* context, tercel_value* module) {
  if (tercel_find_module(context, kName, TERCEL_MODULE_JAVASCRIPT, module)) return TERCEL_OK;
  using enum Origin;
  using enum Content;
  static constexpr HostFunction kFunctions[] = {
      {"exit", 1, call_member<SystemModule, &SystemModule::exit>},
      {"readLines", 1, call_member<SystemModule, &SystemModule::iterate<kFile, kText>>},
      {"readChunks", 1, call_member<SystemModule, &SystemModule::iterate<kFile, kBytes>>},
      {"readStdinLines", 0, call_member<SystemModule, &SystemModule::iterate<kInput, kText>>},
      {"readStdinChunks", 0, call_member<SystemModule, &SystemModule::iterate<kInput, kBytes>>},
      {"readStdinText", 0, call_member<SystemModule, &SystemModule::read_input<kText>>},
      {"readStdinBytes", 0, call_member<SystemModule, &SystemModule::read_input<kBytes>>},
      {"writeStdout", 1, write_stream<STDOUT_FILENO>},
      {"writeStderr", 1, write_stream<STDERR_FILENO>},
  };
  const tercel_value exports = tercel_new_object(context);
  TRY_STATUS(put_functions(context, exports, kFunctions, this));
  TRY_STATUS(put_functions(context, exports, file_functions(), nullptr));
  tercel_value value;
  TRY_STATUS(new_strings(context, arguments_, &value));
  TRY_STATUS(put(context, exports, "args", value));
  TRY_STATUS(get_environment(context, &value));
  TRY_STATUS(put(context, exports, "env", value));
  return tercel_new_module(context, kName, exports, module);
}

template <Content kContent>
tercel_status SystemModule::read_input(tercel_context* context, const tercel_call_info& call,
                                       tercel_value* result) {
  TRY_STATUS(read_options(context, call, 0));
  std::string data = input_.take_buffered();
  TRY_STATUS(raise_problem(context, "read", kInputName, read_descriptor(STDIN_FILENO, data, kContent)));
  return new_content(context, kContent, data, result);
}

template <SystemModule::Origin kOrigin, Content kContent>
tercel_status SystemModule::iterate(tercel_context* context, const tercel_call_info& call,
                                    tercel_value* result) {
  auto iteration = std::make_unique<Iteration>();
  const Option option = kContent == Content::kText ? Option{.name = "lossy", .flag = &iteration->is_lossy}
                                                   : Option{.name = "size", .size = &iteration->chunk_size};
  if (kOrigin == Origin::kFile) {
    iteration->name.clear();
    TRY_STATUS(read_path_and_options(context, call, iteration->name, {option}));
    TRY_STATUS(open_iteration(context, *iteration));
  } else {
    TRY_STATUS(read_options(context, call, 0, {option}));
    note_reading(STDIN_FILENO);
    iteration->reader = &input_;
  }
  if (!generator_) {
    tercel_value generator;
    TRY_STATUS(tercel_eval(context, kGenerator.data(), kGenerator.size(), kName, &generator));
    generator_ = tercel_retain(context, generator);
  }
  const size_t size = iteration->file_reader ? std::max(iteration->chunk_size, StreamReader::kBlockBytes) : 0;
  Iteration* data = iteration.release();
  const tercel_value arguments[] = {
      tercel_new_host_object(context, tercel_undefined(), this, data, size, delete_data<Iteration>),
      tercel_new_function(context, "next", 0, next_item<kContent>, data, nullptr),
      tercel_new_function(context, "close", 1, close_iteration, data, nullptr)};
  return tercel_call(context, *generator_, tercel_undefined(), arguments, std::size(arguments), result);
}

tercel_status SystemModule::get_environment(tercel_context* context, tercel_value* result) {
  if (!environment_) {
    const tercel_value object = tercel_new_object(context);
    for (char** entry = environ; *entry; ++entry) {
      const std::string_view text = *entry;
      if (const size_t equals = text.find('='); equals != std::string_view::npos)
        TRY_STATUS(put(context, object, text.substr(0, equals), text.substr(equals + 1)));
    }
    environment_ = tercel_retain(context, object);
  }
  *result = *environment_;
  return TERCEL_OK;
}

tercel_status SystemModule::write_to_stream(tercel_context* context, int descriptor, tercel_value data) {
  std::string_view bytes;
  TRY_STATUS(read_data(context, data, bytes));
  if (descriptor == STDOUT_FILENO) return write_output(bytes);
  write_error(bytes);
  return TERCEL_OK;
}

tercel_status SystemModule::read_exit_status(tercel_context* context, tercel_value value, int& status) {
  const tercel_kind kind = tercel_kind_of(context, value);
  double number = kind == TERCEL_KIND_UNDEFINED ? 0 : NAN;
  if (kind == TERCEL_KIND_NUMBER) TRY_STATUS(tercel_to_number(context, value, &number));
  if (!(number >= 0 && number <= 255) || number != std::floor(number))
    return throw_coded(context, TERCEL_RANGE_ERROR, "ERR_OUT_OF_RANGE",
                       "An exit status must be an integer from 0 to 255");
  status = static_cast<int>(number);
  return TERCEL_OK;
}

tercel_status SystemModule::exit_with(int status) {
  exit_status_ = status;
  return TERCEL_INTERRUPTED;
}

tercel_status SystemModule::exit(tercel_context* context, const tercel_call_info& call, tercel_value*) {
  int status = 0;
  TRY_STATUS(read_exit_status(context, call.arguments[0], status));
  return exit_with(status);
}

}  // namespace tercel::shell
