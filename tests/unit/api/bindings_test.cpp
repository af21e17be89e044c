// What bindings.h adds to the C API.

#include "tests/unit/api/support.h"

namespace tercel {
namespace {

class Bindings : public ApiTest {
 protected:
  // A handle that lasts as long as the runtime.
  tercel_value of(std::string_view source) const { return tercel_retain(c_, context_.eval(source).raw()); }
  std::string show(tercel_value value, std::string_view how = "String") const {
    return context_.eval(how)(Value(context_, value)).to_string();
  }

  tercel_context* c_ = context_.raw();
  tercel_value result_{};
};

TEST_F(Bindings, TellApartAndMakeBuiltins) {
  struct Case {
    tercel_object_kind kind;
    const char* argument;
    const char* contents;
  };
  context_.eval("Date = Map = Set = RegExp = null");
  for (const Case& each :
       {Case{TERCEL_OBJECT_DATE, "5", "5"}, Case{TERCEL_OBJECT_MAP, "[[1, 2]]", "1,2"},
        Case{TERCEL_OBJECT_SET, "'aab'", "a,b"}, Case{TERCEL_OBJECT_REGEXP, "/a/gi", "a,gi"},
        Case{TERCEL_OBJECT_FLOAT16_ARRAY, "3", "[object ArrayBuffer],0,6"},
        Case{TERCEL_OBJECT_BIGUINT64_ARRAY, "1", "[object ArrayBuffer],0,8"}}) {
    const tercel_value argument = of(each.argument);
    ASSERT_EQ(tercel_new_builtin(c_, each.kind, &argument, 1, &result_), TERCEL_OK) << each.argument;
    EXPECT_EQ(tercel_object_kind_of(c_, result_), each.kind);
    ASSERT_EQ(tercel_get_contents(c_, result_, &result_), TERCEL_OK);
    EXPECT_EQ(show(result_), each.contents);
  }
  EXPECT_EQ(tercel_object_kind_of(c_, of("new Proxy([], {})")), TERCEL_OBJECT_PROXY);
  EXPECT_EQ(tercel_object_kind_of(c_, of("1n")), TERCEL_OBJECT_NONE);
  EXPECT_EQ(tercel_new_builtin(c_, TERCEL_OBJECT_HOST, nullptr, 0, &result_), TERCEL_EXCEPTION);
}

TEST_F(Bindings, PassBigIntsSymbolsAndUtf16) {
  uint64_t words[] = {1, 2, 0};
  ASSERT_EQ(tercel_new_bigint_words(c_, true, words, 3, &result_), TERCEL_OK);
  EXPECT_EQ(show(result_), "-36893488147419103233");
  bool is_negative = true;
  size_t count = 1;
  ASSERT_EQ(tercel_get_bigint_words(c_, of("2n ** 64n + 7n"), &is_negative, words, &count), TERCEL_OK);
  EXPECT_EQ(std::tuple(is_negative, count, words[0], words[1]), std::tuple(false, 2U, 7U, 2U));

  const uint16_t lone[] = {'a', 0xD800};
  const uint16_t* units = nullptr;
  ASSERT_EQ(tercel_new_string_utf16(c_, lone, 2, &result_), TERCEL_OK);
  ASSERT_EQ(tercel_to_utf16(c_, result_, &units, &count), TERCEL_OK);
  EXPECT_TRUE(std::ranges::equal(std::span(units, count), lone));
  EXPECT_EQ(show(tercel_new_symbol(c_, "é")), "Symbol(é)");
  EXPECT_TRUE(tercel_same_value(c_, tercel_well_known_symbol(c_, "iterator"), of("Symbol.iterator")));
}

TEST_F(Bindings, Reflect) {
  const tercel_value object = of("({__proto__: {inherited: 1}, a: 1, get b() {}, [Symbol()]: 2})");
  bool answer = false;
  ASSERT_EQ(tercel_new_key(c_, "inherited", 9, &result_), TERCEL_OK);
  EXPECT_TRUE(tercel_has(c_, object, result_, &answer) == TERCEL_OK && answer);
  EXPECT_TRUE(tercel_has_own(c_, object, result_, &answer) == TERCEL_OK && !answer);
  tercel_descriptor descriptor{};
  ASSERT_EQ(tercel_get_descriptor(c_, object, of("'b'"), &answer, &descriptor), TERCEL_OK);
  EXPECT_EQ(descriptor.flags, TERCEL_ACCESSOR | TERCEL_ENUMERABLE | TERCEL_CONFIGURABLE);
  EXPECT_EQ(tercel_define_property(c_, object, of("0"), &descriptor), TERCEL_OK);
  EXPECT_EQ(tercel_delete(c_, object, of("'b'")), TERCEL_OK);
  ASSERT_EQ(tercel_own_keys(c_, object, &result_), TERCEL_OK);
  EXPECT_EQ(show(result_, "(keys) => keys.map(String)"), "0,a,Symbol()");
  EXPECT_EQ(tercel_set_prototype(c_, object, of("Map.prototype")), TERCEL_OK);
  EXPECT_TRUE(tercel_instance_of(c_, object, of("Map"), &answer) == TERCEL_OK && answer);
  EXPECT_EQ(tercel_freeze(c_, object), TERCEL_OK);
  EXPECT_EQ(tercel_delete(c_, object, of("'a'")), TERCEL_EXCEPTION);
}

TEST_F(Bindings, ScopeHandlesAndHashIdentities) {
  const size_t scope = tercel_open_scope(runtime_.raw());
  const tercel_value inside = tercel_new_object(c_);
  const tercel_value kept = tercel_retain(c_, inside);
  const uint32_t hash = tercel_identity_hash(c_, inside);
  tercel_close_scope(runtime_.raw(), scope);
  runtime_.collect_garbage();
  EXPECT_NE(tercel_kind_of(c_, inside), TERCEL_KIND_OBJECT);
  EXPECT_EQ(tercel_identity_hash(c_, kept), hash);
  EXPECT_NE(tercel_identity_hash(c_, of("({})")), hash);
}

TEST_F(Bindings, FinalizeAContextsDataOnce) {
  int finalized = 0;
  tercel_context* other = tercel_context_create(runtime_.raw());
  tercel_set_context_data(other, &finalized, [](void* count) { ++*static_cast<int*>(count); });
  EXPECT_EQ(tercel_context_data(other), &finalized);
  tercel_context_release(other);
  runtime_.collect_garbage();
  EXPECT_EQ(finalized, 1);
}

TEST_F(Bindings, CountTheHeapByKind) {
  context_.eval("var all = Array.from({length: 5000}, () => [])");
  std::vector<tercel_heap_entry> entries(tercel_heap_statistics(runtime_.raw(), nullptr, 0));
  tercel_heap_statistics(runtime_.raw(), entries.data(), entries.size());
  const auto arrays = std::ranges::find(entries, std::string_view("arrays"), &tercel_heap_entry::kind);
  ASSERT_NE(arrays, entries.end());
  EXPECT_NEAR(arrays->count, 5000, 100);
}

TEST_F(Bindings, CarryAValueToAnotherRuntime) {
  tercel_text text{};
  ASSERT_EQ(tercel_serialize(
                c_, of(R"(var a = [1.5, , -2n, "é\ud800", new Date(5), /a/g, new Map([[1, new Set([2])]]),
      Int16Array.of(1, 2).subarray(1), RangeError("r"), Object(true), {__proto__: null, ["__proto__"]: 1}]; a.self = a)"),
                &text),
            TERCEL_OK);
  std::string bytes(text.data, text.size);
  EXPECT_EQ(tercel_serialize(c_, of("[() => {}]"), &text), TERCEL_EXCEPTION);

  const Runtime second;
  const Context other(second);
  ASSERT_EQ(tercel_deserialize(other.raw(), bytes.data(), bytes.size(), &result_), TERCEL_OK);
  other.set("a", Value(other, result_));
  EXPECT_EQ(tercel::run(other,
                        "[a[0], 1 in a, a[2], escape(a[3]), +a[4], a[5], ...a[6].get(1), a[7], a[8], a[9], "
                        "Object.keys(a[10]), a.self === a]"),
            "1.5,false,-2,%E9%uD800,5,/a/g,2,2,RangeError: r,true,__proto__,true");
  for (size_t i = 0; i < bytes.size(); ++i) {
    EXPECT_EQ(tercel_deserialize(other.raw(), bytes.data(), i, &result_), TERCEL_EXCEPTION) << i;
    bytes[i] = static_cast<char>(~bytes[i]);
    EXPECT_LE(tercel_deserialize(other.raw(), bytes.data(), bytes.size(), &result_), TERCEL_EXCEPTION) << i;
    bytes[i] = static_cast<char>(~bytes[i]);
  }
}

TEST_F(Bindings, ReplaceAndForgetModules) {
  const auto speed = [&] { return run("import('tuning').then((module) => module.speed)"); };
  context_.eval_module("export const speed = 1", "tuning");
  context_.eval_module("export const speed = 2", "tuning");
  for (const char* bad :
       {"export const speed = 3; throw 0", "export {speed} from 'absent'", "await 0; throw 0", "("}) {
    EXPECT_THROW(context_.eval_module(bad, "tuning"), Error);
    EXPECT_EQ(speed(), "2") << bad;
  }
  context_.forget_module("tuning");
  EXPECT_TRUE(speed().starts_with("Error: Cannot import"));
}

}  // namespace
}  // namespace tercel
