#pragma once

// Short names that the whole compiler uses.

#include <absl/functional/function_ref.h>

#include <utility>

#include "engine/bytecode/instruction.h"
#include "engine/syntax/ast.h"

namespace tercel::compile {

namespace op = unlinked;
namespace ast = syntax;
using ast::BindingKind;
using ast::FunctionSummary;
using ast::Location;
using ast::Node;
using ast::NodeKind;
using ast::NodeList;
using ast::ScopeInfo;
using ast::Token;
using ast::Variable;
using ast::Word;

// Slot 0 of a frame is never an operand.
constexpr Register kNoRegister = 0;

using Action = absl::FunctionRef<void()>;

// The register `index` places above `first`.
inline Register nth(Register first, size_t index) { return static_cast<Register>(first + index); }
inline bool is_spelled(ast::Text text, std::string_view spelling) { return text == ast::Text(spelling); }

// Gives a variable a value until the end of the C++ scope.
template <class T>
class Override {
 public:
  Override(T& variable, std::type_identity_t<T> value)
      : variable_(variable), saved_(std::exchange(variable, value)) {}
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;
  ~Override() { variable_ = saved_; }

 private:
  T& variable_;
  T saved_;
};

}  // namespace tercel::compile
