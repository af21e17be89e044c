// Saves a Source to bytes, and loads it again.
//
//     the compiler's identity, the form, the text     compared with the loader's own
//     a checksum of the rest
//     the program, the compiled functions, and then each summary and scope that those have named
//
// The text is there whole, so no other source can pass for it. The checksum finds damage; it is no defence
// against someone who writes the bytes on purpose.
//
// One `transfer` function for each type serves both directions. A pointer is written as a number, which its
// target gets when it is first named, so the reader meets the targets in the same order and needs no table.

#include <algorithm>
#include <cstring>

#include "engine/base/check.h"
#include "engine/base/fork_guard.h"
#include "engine/compiler/source.h"

namespace tercel::compile {

extern const char* const kIdentity;

namespace {

using syntax::FunctionSummary;
using syntax::ModuleSummary;
using syntax::Name;
using syntax::ScopeInfo;

// Its bytes say all there is to say, and hold no pointer.
template <class T>
concept Plain = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::same_as<T, Pooled> ||
                std::same_as<T, Code::Handler> || std::same_as<T, Code::Position>;

template <class Archive, class T>
  requires requires(Archive& archive, T& item) { item.transfer(archive); }
void transfer(Archive& archive, T& item) {
  item.transfer(archive);
}

void transfer(auto& archive, syntax::Binding& binding) {
  archive(binding.name, binding.initialized_at, binding.kind, binding.is_reassigned, binding.is_static,
          binding.is_exported);
}

void transfer(auto& archive, ScopeInfo& scope) {
  archive(scope.outer, scope.owner, scope.bindings, scope.lexical_count, scope.start, scope.kind,
          scope.is_dynamic);
}

void transfer(auto& archive, syntax::FieldSummary& field) {
  archive(field.name, field.start, field.end, field.kind);
}

// The writer gives this a copy, since it assigns the bit fields.
void transfer(auto& archive, FunctionSummary& function) {
  archive(function.parent, function.outer, function.name, function.functions, function.scopes,
          function.fields, function.start, function.end, function.head, function.body_end,
          function.created_at, function.length, function.parameter_count, function.kind);
  const auto bit = [&](bool value) {
    archive(value);
    return value;
  };
  function.is_strict = bit(function.is_strict);
  function.is_async = bit(function.is_async);
  function.is_generator = bit(function.is_generator);
  function.is_static = bit(function.is_static);
  function.binds_own_name = bit(function.binds_own_name);
  function.has_simple_parameters = bit(function.has_simple_parameters);
  function.has_mapped_arguments = bit(function.has_mapped_arguments);
  function.can_defer_arguments = bit(function.can_defer_arguments);
  function.uses_home_object = bit(function.uses_home_object);
  function.is_default_constructor = bit(function.is_default_constructor);
  function.has_initializer = bit(function.has_initializer);
  function.allows_in = bit(function.allows_in);
}

void transfer(auto& archive, ModuleSummary::Attribute& attribute) { archive(attribute.key, attribute.value); }

void transfer(auto& archive, ModuleSummary::Request& request) {
  archive(request.specifier, request.attributes, request.position);
}

void transfer(auto& archive, ModuleSummary::Entry& entry) {
  archive(entry.request, entry.import_name, entry.local_name, entry.export_name, entry.position);
}

void transfer(auto& archive, ModuleSummary& module) {
  archive(module.requests, module.imports, module.local_exports, module.indirect_exports, module.star_exports,
          module.environment);
}

void transfer(auto& archive, Code::InnerFunction& inner) {
  archive(inner.summary, inner.name, inner.display_name);
}

// Apart from its instructions.
void transfer(auto& archive, Code& code) {
  archive(code.constants, code.functions, code.handlers, code.positions, code.switch_offsets,
          code.register_count, code.instruction_count, code.parameter_count, code.has_call, code.reads_frame);
}

// Direct evals are the only instructions that hold pointers.
void transfer_eval_callers(auto& archive, InstructionList<const Instruction>& instructions, auto kept) {
  for (const Instruction* each = instructions.begin(); each != instructions.end(); each = each->next()) {
    if (each->opcode != Opcode::kDirectEval) continue;
    EvalCaller& caller = each->payload_as<EvalOperand>().caller;
    const FunctionSummary* function = caller.function;
    const ScopeInfo* scope = caller.scope;
    archive(function, scope);
    caller = kept(EvalCaller{function, scope});
  }
}

class Writer {
 public:
  void operator()(const auto&... items) { (write(items), ...); }

  void write_code(const Code& code) {
    InstructionList<const Instruction> instructions{code.words};
    const size_t start = bytes.size() + sizeof(uint32_t);
    write(instructions.words);
    // No address of this process goes into the bytes.
    transfer_eval_callers(*this, instructions, [](EvalCaller) { return EvalCaller{}; });
    std::memcpy(&bytes[start], instructions.words.data(), instructions.size());
    write(code);
  }
  void write_targets() {
    for (size_t function = 0, scope = 0; function < functions_.size() || scope < scopes_.size();)
      function < functions_.size() ? write(FunctionSummary(*functions_[function++]))
                                   : write(*scopes_[scope++]);
  }
  void append(const void* data, size_t size) {
    bytes.insert(bytes.end(), static_cast<const uint8_t*>(data), static_cast<const uint8_t*>(data) + size);
  }

  std::vector<uint8_t> bytes;

 private:
  template <class T>
  void write(const T& item) {
    if constexpr (Plain<T>) {
      append(&item, sizeof item);
    } else if constexpr (std::is_pointer_v<T>) {
      write_pointer(item);
    } else if constexpr (std::ranges::contiguous_range<T> && !std::same_as<T, Code>) {
      write(static_cast<uint32_t>(item.size()));
      if constexpr (Plain<std::ranges::range_value_t<T>>) {
        append(item.data(), std::span(item).size_bytes());
      } else {
        for (const auto& each : item) write(each);
      }
    } else {
      transfer(*this, const_cast<T&>(item));
    }
  }
  void write(const std::unique_ptr<ModuleSummary>& module) {
    write(module != nullptr);
    if (module) write(*module);
  }
  void write(syntax::Text text) { (*this)(text.is_wide(), bytes_of(text)); }

  // Says whether this is the first mention.
  template <class T>
  bool write_number(const T* target, std::vector<const T*>& known) {
    const auto [place, is_new] = numbers_.try_emplace(target, target ? known.size() + 1 : 0);
    write(place->second);
    if (is_new && target) known.push_back(target);
    return is_new && target;
  }
  void write_pointer(const FunctionSummary* function) { write_number(function, functions_); }
  void write_pointer(const ScopeInfo* scope) { write_number(scope, scopes_); }
  void write_pointer(const Name* name) {
    if (write_number(name, names_)) write(name->text);
  }

  absl::flat_hash_map<const void*, uint32_t> numbers_;
  std::vector<const FunctionSummary*> functions_;
  std::vector<const ScopeInfo*> scopes_;
  std::vector<const Name*> names_;
};

// For bytes whose checksum is right.
class Reader {
 public:
  Reader(std::span<const uint8_t> bytes, syntax::Program& program) : rest_(bytes), program_(program) {}

  void operator()(auto&... items) { (read(items), ...); }

  std::shared_ptr<Code> read_code() {
    auto code = std::make_shared<Code>();
    read(code->words);
    transfer_eval_callers(*this, *code, std::identity());
    read(*code);
    return code;
  }
  void read_targets() {
    for (size_t function = 0, scope = 0; function < functions_.size() || scope < scopes_.size();)
      function < functions_.size() ? read(*functions_[function++]) : read(*scopes_[scope++]);
    TERCEL_CHECK(rest_.empty());
  }
  template <class T>
  T next() {
    T item{};
    read(item);
    return item;
  }

 private:
  void copy_to(void* to, size_t size) {
    TERCEL_CHECK(size <= rest_.size());
    std::ranges::copy(rest_.first(size), static_cast<uint8_t*>(to));
    rest_ = rest_.subspan(size);
  }

  template <class T>
  void read(T& item) {
    if constexpr (Plain<T>) {
      copy_to(&item, sizeof item);
    } else {
      transfer(*this, item);
    }
  }
  template <class T>
  void read(std::vector<T>& items) {
    items.resize(next<uint32_t>());
    if constexpr (Plain<T>) {
      copy_to(items.data(), std::span(items).size_bytes());
    } else {
      for (T& each : items) read(each);
    }
  }
  template <class T>
  void read(std::span<const T>& items) {
    items = program_.arena().copy<T>(next<std::vector<T>>());
  }
  void read(std::unique_ptr<ModuleSummary>& module) {
    if (next<bool>()) module = std::make_unique<ModuleSummary>(next<ModuleSummary>());
  }
  // It lasts until the next.
  syntax::Text next_text() {
    const auto is_wide = next<bool>();
    const auto size = next<uint32_t>();
    units_.resize(size / sizeof(char16_t) + 1);
    copy_to(units_.data(), size);
    return is_wide ? syntax::Text(std::u16string_view(units_.data(), size / sizeof(char16_t)))
                   : syntax::Text(std::span(reinterpret_cast<const uint8_t*>(units_.data()), size));
  }
  void read(syntax::Text& text) { text = program_.arena().copy(next_text()); }

  template <class T>
  void read(T*& pointer) {
    using Target = std::remove_const_t<T>;
    auto& known = std::get<std::vector<Target*>&>(std::tie(functions_, scopes_, names_));
    const auto number = next<uint32_t>();
    if (number > known.size()) {
      if constexpr (std::same_as<Target, Name>) {
        known.push_back(program_.names().intern(next_text()));
      } else {
        known.push_back(program_.arena().make<Target>());
      }
    }
    TERCEL_CHECK(number <= known.size());
    pointer = number == 0 ? nullptr : known[number - 1];
  }

  std::span<const uint8_t> rest_;
  syntax::Program& program_;
  std::vector<char16_t> units_;
  std::vector<FunctionSummary*> functions_;
  std::vector<ScopeInfo*> scopes_;
  std::vector<Name*> names_;
};

// All that comes before the text.
std::vector<uint8_t> heading_of(const Source& source) {
  const SourceForm& form = source.form();
  Writer writer;
  writer(std::string_view("tercel " TERCEL_VERSION), std::string_view(kIdentity), form.goal, form.is_strict,
         form.is_builtin, form.parameters_end, source.text().is_wide(), source.text().length());
  return std::move(writer.bytes);
}

// Unlike abseil's hash, this is the same in every process.
size_t checksum_of(std::span<const uint8_t> bytes) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

// Takes `start` off the front of `bytes`, if it is there.
bool skip(std::span<const uint8_t>& bytes, std::span<const uint8_t> start) {
  if (bytes.size() < start.size() || !std::equal(start.data(), start.data() + start.size(), bytes.data()))
    return false;
  bytes = bytes.subspan(start.size());
  return true;
}

}  // namespace

std::vector<uint8_t> Source::save() {
  TERCEL_CHECK(is_checked() && !form_.caller);
  const SharedForkGuard fork_guard;
  const std::lock_guard lock(mutex_);
  Writer writer;
  writer.bytes = heading_of(*this);
  writer.append(bytes_of(text_).data(), bytes_of(text_).size());
  writer(size_t{0});
  const size_t start = writer.bytes.size();

  // In the order of the text, so that the same functions give the same bytes.
  std::vector<const FunctionSummary*> compiled;
  compiled.reserve(codes_.size());
  for (const auto& [function, code] : codes_) compiled.push_back(function);
  std::ranges::sort(compiled, {},
                    [](const FunctionSummary* each) { return std::pair(each->head, each->kind); });
  writer(*program_, root_.load(), compiled);
  for (const FunctionSummary* function : compiled) writer.write_code(*codes_[function]);
  writer.write_targets();

  const size_t checksum = checksum_of(std::span(writer.bytes).subspan(start));
  std::memcpy(&writer.bytes[start - sizeof checksum], &checksum, sizeof checksum);
  return std::move(writer.bytes);
}

bool Source::load(std::span<const uint8_t> bytes) {
  const SharedForkGuard fork_guard;
  const std::lock_guard lock(mutex_);
  if (is_checked() || !skip(bytes, heading_of(*this)) || !skip(bytes, bytes_of(text_)) ||
      bytes.size() < sizeof(size_t))
    return false;
  const size_t checksum = checksum_of(bytes.subspan(sizeof(size_t)));
  if (!skip(bytes, {reinterpret_cast<const uint8_t*>(&checksum), sizeof checksum})) return false;

  program_ = std::make_unique<syntax::Program>(text_);
  Reader reader(bytes, *program_);
  reader(*program_);
  const auto* root = reader.next<const FunctionSummary*>();
  for (const FunctionSummary* function : reader.next<std::vector<const FunctionSummary*>>())
    add_code(function, reader.read_code());
  reader.read_targets();
  finish_check(root);
  return true;
}

}  // namespace tercel::compile
