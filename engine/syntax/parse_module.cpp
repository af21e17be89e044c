// Imports and exports.

#include <unicode/utf16.h>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "engine/syntax/parser.h"

namespace tercel::syntax {
namespace {

using Entry = ModuleSummary::Entry;

bool is_well_formed(Text text) {
  for (uint32_t i = 0; i < text.length(); i++) {
    if (!U16_IS_SURROGATE(text[i])) continue;
    if (!U16_IS_LEAD(text[i]) || i + 1 == text.length() || !U16_IS_TRAIL(text[i + 1])) return false;
    i++;
  }
  return true;
}

// Keeps the first of each set of equal requests, and points the entries at it.
void merge_requests(ModuleSummary& module) {
  std::map<std::vector<const Name*>, uint32_t> indexes;
  std::vector<ModuleSummary::Request> distinct;
  std::vector<uint32_t> merged;
  for (ModuleSummary::Request& request : module.requests) {
    std::vector<const Name*> key{request.specifier};
    for (const auto& attribute : request.attributes) key.insert(key.end(), {attribute.key, attribute.value});
    const auto [found, is_new] = indexes.emplace(std::move(key), distinct.size());
    if (is_new) distinct.push_back(std::move(request));
    merged.push_back(found->second);
  }
  module.requests = std::move(distinct);
  for (auto* entries : {&module.imports, &module.indirect_exports, &module.star_exports}) {
    for (Entry& entry : *entries) entry.request = merged[entry.request];
  }
}

}  // namespace

NodeList Parser::parse_module_items() {
  const size_t list = items_.size();
  while (!at(Token::End)) {
    const Token next = at(Token::Import) ? peek().type : Token::End;
    if (at(Token::Import) && next != Token::LeftParen && next != Token::Dot) {
      parse_import();
    } else if (Node* item = at(Token::Export) ? parse_export() : parse_statement(Placement::List)) {
      items_.push_back(item);
    }
  }
  if (!failed_) resolve_exports();
  return take_list(list);
}

Name* Parser::parse_string_name() {
  if (!at(Token::String)) fail_unexpected();
  const Node* string = failed_ ? nullptr : parse_literal(true);
  return failed_ ? names_[Word::Default] : names_.intern(string->as<String>()->value);
}

// A name as other modules see it: any word, or a string.
Name* Parser::parse_module_name() {
  const uint32_t start = token_.start;
  if (Name* name = token_.name; name && !at(Token::PrivateName)) {
    advance();
    return name;
  }
  Name* name = parse_string_name();
  if (!is_well_formed(name->text)) fail(start, "Invalid module export name: contains unpaired surrogate");
  return name;
}

// Reads a specifier, its attributes and the end of the declaration, and returns the index of the request.
uint32_t Parser::parse_request() {
  ModuleSummary::Request request{.position = token_.start};
  request.specifier = parse_string_name();
  if (eat(Token::With)) {
    std::unordered_set<const Name*> keys;
    expect(Token::LeftBrace);
    while (before(Token::RightBrace)) {
      const uint32_t start = token_.start;
      Name* key = at(Token::String) ? parse_string_name() : parse_module_name();
      if (!keys.insert(key).second) fail(start, "Import assertion has duplicate key '%'", key->text);
      expect(Token::Colon);
      request.attributes.push_back({key, parse_string_name()});
      if (!eat(Token::Comma)) break;
    }
    expect(Token::RightBrace);
    std::sort(request.attributes.begin(), request.attributes.end(),
              [](const auto& a, const auto& b) { return a.key->text.to_utf16() < b.key->text.to_utf16(); });
  }
  expect_semicolon();
  module_->requests.push_back(std::move(request));
  return module_->requests.size() - 1;
}

// The import belongs to the request that is read next.
void Parser::add_import(Name* import_name, Identifier* local) {
  declare_name(local, BindingKind::Import, NameUse::Declare, kNeverProven);
  if (failed_) return;
  local->variable->location = Location::Environment;
  module_->imports.push_back({.request = static_cast<uint32_t>(module_->requests.size()),
                              .import_name = import_name,
                              .local_name = local->name,
                              .position = local->start});
}

void Parser::parse_import() {
  advance();
  if (at(Token::String)) {
    parse_request();
    return;
  }
  const bool has_default = !at(Token::Star) && !at(Token::LeftBrace);
  if (has_default) add_import(names_[Word::Default], parse_identifier());
  if (!has_default || eat(Token::Comma)) {
    if (eat(Token::Star)) {
      expect(Word::As);
      add_import(nullptr, parse_identifier());
    } else {
      expect(Token::LeftBrace);
      while (before(Token::RightBrace)) {
        Name* import_name = token_.name;
        if (peek().word == Word::As) {
          import_name = parse_module_name();
          advance();
        }
        add_import(import_name, parse_identifier());
        if (!eat(Token::Comma)) break;
      }
      expect(Token::RightBrace);
    }
  }
  expect(Word::From);
  parse_request();
}

void Parser::add_local_export(Name* export_name, Name* local_name, uint32_t position) {
  module_->local_exports.push_back(
      {.local_name = local_name, .export_name = export_name, .position = position});
}

// Returns null if there is nothing to run.
Node* Parser::parse_export() {
  const uint32_t start = token_.start;
  advance();
  if (eat(Token::Default)) return parse_default_export();
  if (at(Token::LeftBrace)) {
    parse_export_list();
    return nullptr;
  }
  if (eat(Token::Star)) {
    Name* export_name = eat(Word::As) ? parse_module_name() : nullptr;
    expect(Word::From);
    const Entry entry{.request = parse_request(), .export_name = export_name, .position = start};
    (export_name ? module_->indirect_exports : module_->star_exports).push_back(entry);
    return nullptr;
  }
  const Override exporting(is_exporting_, true);
  if (at(Word::Let)) return parse_declaration_statement(Declaration::Form::Let, Placement::List);
  if (at(Token::Var) || at(Token::Const) || at(Token::Class) || at(Token::Function) || at_async_function()) {
    return parse_statement(Placement::List);
  }
  return fail_unexpected();
}

Node* Parser::parse_default_export() {
  if (at(Token::Function) || at_async_function()) return parse_function_declaration(true);
  if (at(Token::Class)) return parse_class_declaration(true);
  Identifier* name = make_identifier(NodeKind::Identifier, names_[Word::DefaultExport], token_.start);
  add_local_export(names_[Word::Default], name->name, name->start);
  if (scopes_.find_local(name->name)) return fail(name->start, "Duplicate export of 'default'");
  Node* declaration = make_declaration(name, parse_assignment(), Declaration::Form::Const);
  expect_semicolon();
  return declaration;
}

void Parser::parse_export_list() {
  std::vector<Entry> entries;
  // The first name that cannot be a variable, which is an error unless `from` follows.
  CoverError not_local;
  advance();
  while (before(Token::RightBrace)) {
    Entry& entry = entries.emplace_back(Entry{.position = token_.start});
    if (!at(Token::Identifier) && !not_local.message) {
      not_local = {
          at(Token::String) ? "Invalid module export name without 'from' clause" : "Unexpected reserved word",
          token_.start};
    }
    entry.import_name = parse_module_name();
    entry.export_name = eat(Word::As) ? parse_module_name() : entry.import_name;
    if (!eat(Token::Comma)) break;
  }
  expect(Token::RightBrace);
  if (eat(Word::From)) {
    const uint32_t request = parse_request();
    for (Entry& entry : entries) entry.request = request;
    module_->indirect_exports.insert(module_->indirect_exports.end(), entries.begin(), entries.end());
    return;
  }
  if (not_local.message) fail(not_local.position, not_local.message);
  for (const Entry& entry : entries) add_local_export(entry.export_name, entry.import_name, entry.position);
  expect_semicolon();
}

// Checks the exports against each other and the declarations, and forwards those that name imports.
void Parser::resolve_exports() {
  std::unordered_set<const Name*> exported;
  for (const auto* entries : {&module_->local_exports, &module_->indirect_exports}) {
    for (const Entry& entry : *entries) {
      if (!exported.insert(entry.export_name).second) {
        fail(entry.position, "Duplicate export of '%'", entry.export_name->text);
      }
    }
  }

  std::unordered_map<const Name*, const Entry*> imports;
  for (const Entry& entry : module_->imports) imports.emplace(entry.local_name, &entry);
  for (const Entry& entry : std::exchange(module_->local_exports, {})) {
    Variable* variable = scopes_.find_local(entry.local_name);
    if (!variable) {
      fail(entry.position, "Export '%' is not defined in module", entry.local_name->text);
    } else if (variable->kind == BindingKind::Import) {
      const Entry* source = imports[entry.local_name];
      module_->indirect_exports.push_back({.request = source->request,
                                           .import_name = source->import_name,
                                           .export_name = entry.export_name,
                                           .position = entry.position});
    } else {
      variable->is_exported = true;
      variable->location = Location::Environment;
      module_->local_exports.push_back(entry);
    }
  }
  merge_requests(*module_);
}

}  // namespace tercel::syntax
