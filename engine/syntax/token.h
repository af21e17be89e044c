#pragma once

// The kinds of token, and how tightly operators bind.

#include <cstdint>
#include <string_view>

namespace tercel::syntax {

// clang-format off

// Operators that take two operands: name, spelling, precedence.
#define TERCEL_BINARY_TOKENS(X)                                                                  \
  X(Coalesce, "??", 1) X(Or, "||", 2) X(And, "&&", 3)                                            \
  X(BitOr, "|", 4) X(BitXor, "^", 5) X(BitAnd, "&", 6)                                           \
  X(Equal, "==", 7) X(NotEqual, "!=", 7) X(StrictEqual, "===", 7) X(StrictNotEqual, "!==", 7)    \
  X(Less, "<", 8) X(Greater, ">", 8) X(LessEqual, "<=", 8) X(GreaterEqual, ">=", 8)              \
  X(ShiftLeft, "<<", 9) X(ShiftRight, ">>", 9) X(ShiftRightUnsigned, ">>>", 9)                   \
  X(Plus, "+", 10) X(Minus, "-", 10) X(Star, "*", 11) X(Slash, "/", 11) X(Percent, "%", 11)      \
  X(StarStar, "**", 12)

#define TERCEL_PUNCTUATOR_TOKENS(X)                                                              \
  X(LeftParen, "(", 0) X(RightParen, ")", 0) X(LeftBracket, "[", 0) X(RightBracket, "]", 0)      \
  X(LeftBrace, "{", 0) X(RightBrace, "}", 0) X(Dot, ".", 0) X(Ellipsis, "...", 0)                \
  X(Semicolon, ";", 0) X(Comma, ",", 0) X(Colon, ":", 0) X(Question, "?", 0)                     \
  X(QuestionDot, "?.", 0) X(Arrow, "=>", 0) X(Not, "!", 0) X(BitNot, "~", 0)                     \
  X(Increment, "++", 0) X(Decrement, "--", 0) X(Assign, "=", 0)

// The words that are never identifiers.
#define TERCEL_KEYWORD_TOKENS(X)                                                                 \
  X(Break, "break", 0) X(Case, "case", 0) X(Catch, "catch", 0) X(Class, "class", 0)              \
  X(Const, "const", 0) X(Continue, "continue", 0) X(Debugger, "debugger", 0)                     \
  X(Default, "default", 0) X(Delete, "delete", 0) X(Do, "do", 0) X(Else, "else", 0)              \
  X(Enum, "enum", 0) X(Export, "export", 0) X(Extends, "extends", 0) X(False, "false", 0)        \
  X(Finally, "finally", 0) X(For, "for", 0) X(Function, "function", 0) X(If, "if", 0)            \
  X(Import, "import", 0) X(In, "in", 8) X(Instanceof, "instanceof", 8) X(New, "new", 0)          \
  X(Null, "null", 0) X(Return, "return", 0) X(Super, "super", 0) X(Switch, "switch", 0)          \
  X(This, "this", 0) X(Throw, "throw", 0) X(True, "true", 0) X(Try, "try", 0)                    \
  X(Typeof, "typeof", 0) X(Var, "var", 0) X(Void, "void", 0) X(While, "while", 0)                \
  X(With, "with", 0)

// Tokens without one spelling. A TemplatePart ends in `${` and a TemplateEnd in a backquote.
#define TERCEL_OTHER_TOKENS(X)                                                                   \
  X(End, "", 0) X(Illegal, "", 0) X(Identifier, "", 0) X(EscapedKeyword, "", 0)                  \
  X(PrivateName, "", 0) X(Number, "", 0) X(BigInt, "", 0) X(String, "", 0) X(RegExp, "", 0)      \
  X(TemplatePart, "", 0) X(TemplateEnd, "", 0) X(CompoundAssign, "", 0)

// clang-format on

#define TERCEL_TOKENS(X) \
  TERCEL_OTHER_TOKENS(X) TERCEL_BINARY_TOKENS(X) TERCEL_PUNCTUATOR_TOKENS(X) TERCEL_KEYWORD_TOKENS(X)

// The kinds of token. The tree also names its operators by them.
enum class Token : uint8_t {
#define X(name, spelling, precedence) name,
  TERCEL_TOKENS(X)
#undef X
};

inline constexpr uint8_t kTokenPrecedences[] = {
#define X(name, spelling, precedence) precedence,
    TERCEL_TOKENS(X)
#undef X
};

// How tightly a binary operator binds; zero for any other token.
constexpr int precedence(Token token) { return kTokenPrecedences[static_cast<int>(token)]; }

// Whether the operator may skip its right operand.
constexpr bool is_short_circuit(Token token) {
  return token == Token::And || token == Token::Or || token == Token::Coalesce;
}

}  // namespace tercel::syntax
