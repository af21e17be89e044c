#pragma once

// JSON text to values.

#include "engine/vm/core/runtime.h"

namespace tercel {

// ECMA-262, ParseJSON. Throws SyntaxError, or RangeError for nesting that the native stack cannot hold.
Result<Value> parse_json(Realm& realm, String* text);

// ECMA-262, a JSON Parse Record: a value as it was parsed, with the text of each primitive in it.
class JsonParseRecord {
 public:
  // No record. Its children are no records either.
  JsonParseRecord() = default;
  explicit JsonParseRecord(Value record) : record_(record.try_as<ValueArray>()) {}

  // The hole if there is no record.
  Value value() const { return record_ ? record_->get(0) : Value::hole(); }
  // The text of a primitive; otherwise null.
  String* source() const { return record_ ? record_->get(1).try_as<String>() : nullptr; }
  // The record of an element or a member.
  JsonParseRecord child(PropertyKey key) const;

 private:
  // The value, then one of: its text, a ValueArray of its elements' records, an object of its members'.
  ValueArray* record_ = nullptr;
};

// The same as parse_json, for a reviver.
Result<JsonParseRecord> parse_json_with_source(Realm& realm, String* text);

}  // namespace tercel
