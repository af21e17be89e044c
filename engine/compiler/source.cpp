// Checks a shared source, and compiles its functions as they are asked for.

#include "engine/compiler/source.h"

#include "engine/base/fork_guard.h"
#include "engine/regexp/regexp.h"

namespace tercel::compile {

namespace {

std::optional<SourceError> error_of(const syntax::Tree& tree) {
  using Kind = syntax::ParseError::Kind;
  if (!tree.error) return std::nullopt;
  return SourceError{tree.error->kind == Kind::Syntax    ? SourceError::Kind::kSyntax
                     : tree.error->kind == Kind::TooDeep ? SourceError::Kind::kTooDeep
                                                         : SourceError::Kind::kStopped,
                     tree.error->position, tree.error->message};
}

}  // namespace

Source::Source(syntax::Text text, const SourceForm& form)
    : characters_(std::make_unique_for_overwrite<char16_t[]>(bytes_of(text).size() / sizeof(char16_t) + 1)),
      form_(form),
      fixed_bytes_(sizeof(Source) + bytes_of(text).size()) {
  auto* bytes = reinterpret_cast<uint8_t*>(characters_.get());
  std::ranges::copy(bytes_of(text), bytes);
  text_ = text.is_wide() ? syntax::Text(std::u16string_view(characters_.get(), text.length()))
                         : syntax::Text(std::span<const uint8_t>(bytes, text.length()));
}

Source::~Source() { delete lines_.load(); }

// Two threads may both make the table, and then the first to finish wins.
syntax::LineAndColumn Source::locate(uint32_t position) const {
  if (!lines_) {
    const syntax::LineTable* none = nullptr;
    const auto* made = new syntax::LineTable(text_);
    if (!lines_.compare_exchange_strong(none, made)) delete made;
  }
  return lines_.load()->locate(position);
}

std::optional<SourceError> Source::check(const Bounds& bounds) {
  if (is_checked()) return std::nullopt;
  const SharedForkGuard fork_guard;
  const std::lock_guard lock(mutex_);
  if (is_checked()) return std::nullopt;
  auto program = std::make_unique<syntax::Program>(text_);
  const std::unique_ptr<syntax::Tree> tree = program->parse({.goal = form_.goal,
                                                             .is_strict = form_.is_strict,
                                                             .stack_limit = bounds.stack_limit,
                                                             .check_regexp = regexp::check_syntax,
                                                             .may_go_on = bounds.may_go_on,
                                                             .caller = form_.caller,
                                                             .caller_scope = form_.caller_scope,
                                                             .parameters_end = form_.parameters_end});
  const bool is_function = form_.goal == syntax::Goal::Function;
  if (auto error = is_function ? error_of(*tree) : compile(*tree, bounds)) return error;
  program_ = std::move(program);
  finish_check(is_function ? tree->function.summary->functions[0] : tree->function.summary);
  return std::nullopt;
}

void Source::finish_check(const syntax::FunctionSummary* root) {
  fixed_bytes_ += program_->size();
  root_ = root;
}

std::optional<SourceError> Source::find_code(const syntax::FunctionSummary& function, const Bounds& bounds,
                                             std::shared_ptr<const Code>& code) {
  const SharedForkGuard fork_guard;
  const std::lock_guard lock(mutex_);
  if (!codes_.contains(&function)) {
    if (auto error = compile(*program_->reparse(function, bounds.stack_limit, bounds.may_go_on), bounds))
      return error;
  }
  code = codes_[&function];
  return std::nullopt;
}

std::optional<SourceError> Source::compile(const syntax::Tree& tree, const Bounds& bounds) {
  if (tree.error) return error_of(tree);
  Outcome outcome =
      compile_function(tree.function, text_, {bounds.stack_limit, bounds.may_go_on, form_.is_builtin});
  switch (outcome.status) {
    case Status::kTooDeep: return SourceError{SourceError::Kind::kTooDeep};
    case Status::kStopped: return SourceError{SourceError::Kind::kStopped};
    case Status::kPastLimit: return SourceError{SourceError::Kind::kPastLimit, 0, outcome.message};
    case Status::kDone: break;
  }
  add_code(tree.function.summary, std::move(outcome.code));
  return std::nullopt;
}

void Source::add_code(const syntax::FunctionSummary* function, std::shared_ptr<const Code>&& code) {
  code_bytes_ += code->bytes();
  ++compiled_count_;
  codes_[function] = std::move(code);
}

}  // namespace tercel::compile
