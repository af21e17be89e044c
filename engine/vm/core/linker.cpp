// One rule for each kind of operand.

#include "engine/vm/core/linker.h"

#include <cstring>

#include "engine/object/array.h"
#include "engine/syntax/summary.h"
#include "engine/value/atom_table.h"
#include "engine/value/bigint.h"
#include "engine/vm/core/linked_instruction.h"
#include "engine/vm/core/prelinked.h"
#include "engine/vm/core/runtime.h"

namespace tercel {
namespace {

FunctionForm form_of(const syntax::FunctionSummary& function) {
  using Kind = syntax::FunctionKind;
  if (function.is_top_level()) return FunctionForm::kTopLevel;
  switch (function.kind) {
    case Kind::Normal: return FunctionForm::kNormal;
    case Kind::Arrow: return FunctionForm::kArrow;
    case Kind::BaseConstructor: return FunctionForm::kBaseConstructor;
    case Kind::DerivedConstructor: return FunctionForm::kDerivedConstructor;
    default: return FunctionForm::kMethod;
  }
}

class Linker final : Root {
 public:
  Linker(FunctionCode& function, std::shared_ptr<const Code> code)
      : Root(Heap::current()), function_(function), script_(function.script), pool_(code->constants) {
    linked_->shared = std::move(code);
  }

  Result<void> link_all() {
    const Code& code = *linked_->shared;
    linked_->words = code.words;
    // The pool's entries, and then the realm's own cells.
    linked_->constants.reserve(pool_.count() + code.functions.size());
    linked_->constants.resize(pool_.count(), Value::hole());
    pooled_ = &linked_->constants;
    is_for_reuse_ = PrelinkedCodes::wants(*script_, code);
    std::vector<uint32_t> left_offsets;
    for (Instruction* each = linked_->begin(); each != linked_->end() && !has_thrown_; each = each->next()) {
      link_any(*each);
      if (std::exchange(is_of_realm_, false) && is_for_reuse_)
        left_offsets.push_back(linked_->offset_of(each));
    }
    if (has_thrown_) return Thrown{};
    if (is_for_reuse_) keep_for_reuse(std::move(left_offsets));
    function_.set_bytecode(std::move(linked_));
    return {};
  }

  void link_rest(Prelinked& prelinked) {
    linked_->words = prelinked.words;
    linked_->constants.reserve(prelinked.left_offsets.size());
    pooled_ = &prelinked.constants;
    for (const uint32_t offset : prelinked.left_offsets) link_any(*linked_->at(offset));
    function_.set_bytecode(std::move(linked_));
  }

 private:
  void keep_for_reuse(std::vector<uint32_t> left_offsets) const {
    const std::shared_ptr<const Code>& code = linked_->shared;
    std::vector<uint32_t> words = linked_->words;
    for (const uint32_t offset : left_offsets) {
      const Instruction* original = code->at(offset);
      std::memcpy(&words[offset / sizeof words[0]], original, code->offset_of(original->next()) - offset);
    }
    PrelinkedCodes::keep(function_, {code,
                                     std::move(words),
                                     {pooled_->begin(), pooled_->begin() + pool_.count()},
                                     std::move(left_offsets)});
  }

  void link_any(Instruction& instruction) {
    switch (instruction.opcode) {
#define OPCODE(Name, outputs, inputs, Payload, effects) \
  case Opcode::k##Name: return link_instruction(static_cast<unlinked::Name&>(instruction));
#include "engine/bytecode/opcodes.def"
    }
  }

  void trace(Marker& marker) override {
    if (!linked_) return;
    for (const Value constant : linked_->constants) marker.mark(constant);
  }

  template <class Op>
  void link_instruction(Op& op) {
    using Payload = Linked<typename Op::Payload>;
    if constexpr (!std::is_same_v<Payload, typename Op::Payload>) new (&op.payload) Payload(link(op.payload));
  }
  // A strict assignment asks whether its global is declared. One that cannot be deleted always is.
  void link_instruction(unlinked::HasGlobal& op) {
    is_of_realm_ = true;
    String* name = string(op.payload.name);
    const PropertyKey key = PropertyKey::from_string(name);
    const std::optional<Property> property = script_->realm->global_object->find_own(key);
    if (script_->realm->lexical_bindings->find_own(key) ||
        (property && !(property->attributes & kConfigurable))) {
      static_assert(sizeof op == sizeof(op::LoadConstant));
      op.opcode = Opcode::kLoadConstant;
      new (&op.payload) ConstantPayload{Value::boolean(true).bits()};
    } else {
      new (&op.payload) GlobalTestPayload{name};
    }
  }

  ConstantPayload link(ConstantOperand from) { return {value_of(from.value).bits()}; }
  NamePayload link(NameOperand from) { return {string(from.name)}; }
  GlobalPayload link(GlobalOperand from) {
    return {string(from.name), runtime().unbound, from.for_typeof, from.strict};
  }
  ObjectLiteralPayload link(ObjectLiteralOperand from) { return {from, list(from.keys)}; }
  static ArrayLiteralPayload link(ArrayLiteralOperand from) { return {from}; }
  static CallPayload link(CallOperand from) { return {from}; }
  PropertyCache link(PropertyOperand from) { return {string(from.name), from.strict}; }
  static KeyedCache link(KeyedOperand from) { return {{.strict = from.strict}}; }
  static StepFeedback link(IterationOperand) { return {}; }
  static IterableFeedback link(IterableOperand) { return {}; }
  static ReachFeedback link(ReachOperand) { return {}; }
  static InstanceOfCache link(InstanceOfOperand) { return {}; }
  static SavePayload link(SaveOperand from) { return {from, nullptr}; }
  BindingTestPayload link(BindingTestOperand from) { return {from, from.is_with, string(from.name)}; }
  BindingPayload link(BindingOperand from) { return {string(from.name), from.strict}; }
  DeclarationsPayload link(DeclarationsOperand from) { return {list(from.declarations), from.is_eval}; }
  // A pattern's literal keeps its cache in its list, so no two realms share one.
  ValuesPayload link(ValuesOperand from) {
    is_of_realm_ = true;
    if (!from.list) return {};
    ValueArray* values = make_list(from.list);
    linked_->constants.push_back(Value::cell(values));
    return {values};
  }
  ScriptPayload link(ScriptOperand) {
    is_of_realm_ = true;
    return {script_};
  }
  FailurePayload link(FailureOperand from) {
    is_of_realm_ = from.failure == Failure::kConstructorWithoutNew;
    // A class takes its name from where it stands, which the code of its constructor does not know.
    return {from.failure == Failure::kConstructorWithoutNew ? function_.name.get() : string(from.name),
            from.failure};
  }
  InitializePayload link(InitializeOperand from) {
    is_of_realm_ = true;
    return {string(from.name), script_->bindings ? script_->bindings : script_->realm->lexical_bindings};
  }
  ClosurePayload link(ClosureOperand from) {
    is_of_realm_ = true;
    const Code::InnerFunction& inner = linked_->shared->functions[from.function];
    FunctionCode* code = create_function_code(script_, *inner.summary, string(inner.name));
    linked_->constants.push_back(Value::cell(code));
    code->display_name.set(code, string(inner.display_name));
    return {code};
  }

  String* string(Pooled entry) { return entry ? value_of(entry).as_string() : nullptr; }
  ValueArray* list(Pooled entry) { return entry ? value_of(entry).as<ValueArray>() : nullptr; }

  Value value_of(Literal literal) {
    switch (literal.kind()) {
      case Literal::Kind::kUndefined: return Value::undefined();
      case Literal::Kind::kNull: return Value::null();
      case Literal::Kind::kFalse: return Value::boolean(false);
      case Literal::Kind::kTrue: return Value::boolean(true);
      case Literal::Kind::kHole: return Value::hole();
      case Literal::Kind::kInt32: return Value::int32(literal.as_int32());
      case Literal::Kind::kPooled: break;
    }
    Value& known = (*pooled_)[literal.as_pooled().number - 1];
    if (known.is_hole()) {
      const Result<Value> made = make(literal.as_pooled());
      has_thrown_ |= made.threw();
      known = made.threw() ? Value() : made.value();
    }
    return known;
  }

  Result<Value> make(Pooled entry) {
    switch (pool_.kind_of(entry)) {
      case ConstantPool::Kind::kNumber: return Value::number(pool_.number_of(entry));
      case ConstantPool::Kind::kString: return make_atom(entry);
      case ConstantPool::Kind::kBigInt: return BigInt::parse(view_of(pool_.text_of(entry)));
      case ConstantPool::Kind::kTemplate: return make_template_object(pool_.items_of(entry));
      case ConstantPool::Kind::kList: break;
    }
    return Value::cell(make_list(entry));
  }

  ValueArray* make_list(Pooled entry) {
    const std::span<const Literal> items = pool_.items_of(entry);
    ValueArray* values = ValueArray::create(items.size());
    for (size_t i = 0; i < items.size(); ++i) values->set(i, value_of(items[i]));
    return values;
  }

  String* make_atom(Pooled entry) const {
    const StringView text = view_of(pool_.text_of(entry));
    String* known = runtime().atoms->find(text, pool_.hash_of(entry, [&] { return text.hash(); }));
    return known ? known : String::intern(text);
  }

  // ECMA-262, GetTemplateObject. A realm links a function once, so the object is a constant of the linked
  // code.
  Result<Value> make_template_object(std::span<const Literal> texts) {
    is_for_reuse_ = false;
    Realm& realm = *script_->realm;
    ValueVector cooked;
    ValueVector raw;
    for (size_t i = 0; i < texts.size(); ++i) (i % 2 == 0 ? cooked : raw).push_back(value_of(texts[i]));
    Array* strings = Array::create(realm, cooked);
    Array* raw_strings = Array::create(realm, raw);
    strings->put(names().raw, raw_strings, kNoAttributes);
    TRY(raw_strings->set_integrity_level(realm, IntegrityLevel::kFrozen));
    TRY(strings->set_integrity_level(realm, IntegrityLevel::kFrozen));
    return strings;
  }

  FunctionCode& function_;
  Script* script_;
  const ConstantPool& pool_;
  std::unique_ptr<LinkedCode> linked_ = std::make_unique<LinkedCode>();
  std::vector<Value>* pooled_ = nullptr;  // Starts with a value for each of the pool's entries, or the hole.
  bool is_for_reuse_ = false;
  bool is_of_realm_ = false;  // The present instruction names something that another realm could not use.
  bool has_thrown_ = false;
};

}  // namespace

FunctionCode* create_function_code(Script* script, const syntax::FunctionSummary& function, String* name) {
  FunctionCode* code = FunctionCode::create(script);
  code->parsed = &function;
  code->name.set(code, name);
  code->source_begin = function.start;
  code->source_end = function.end;
  code->length = function.length;
  code->form = form_of(function);
  code->is_strict = function.is_strict;
  code->is_async = function.is_async && !function.is_top_level();
  code->is_generator = function.is_generator;
  return code;
}

Result<void> link(FunctionCode& function, std::shared_ptr<const Code> code) {
  return Linker(function, std::move(code)).link_all();
}

bool link_as_before(FunctionCode& function) {
  Prelinked* prelinked = PrelinkedCodes::find(function);
  if (prelinked) Linker(function, prelinked->code).link_rest(*prelinked);
  return prelinked != nullptr;
}

}  // namespace tercel
