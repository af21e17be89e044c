// The C++ layer: conversions, functions, classes, errors and ownership.

#include <bit>

#include <numeric>

#include "tests/unit/api/support.h"

namespace {

struct Size {
  int width;
  int height;
};

struct Point {
  double length() const { return std::hypot(x, y); }
  void scale(double factor) noexcept { x *= factor, y *= factor; }

  double x;
  double y;
  const std::string unit = "cm";
};

struct Vector : Point {
  Vector(double x, double y) : Point{x, y} {}
};

int twice(int number) { return 2 * number; }

}  // namespace

template <>
struct tercel::Convert<Size> {
  static Size from(const Value& value) { return {value.get<int>("width"), value.get<int>("height")}; }
  static Value to(const Context& context, Size size) {
    return context.value(std::map<std::string, int>{{"width", size.width}, {"height", size.height}});
  }
};

namespace tercel {
namespace {

using Conversions = ApiTest;

TEST_F(Conversions, GoBothWays) {
  using Table = std::map<std::string, std::vector<std::optional<int>>>;
  const Table table{{"__proto__", {1, std::nullopt}}, {"\u00e9", {}}};
  context_.set("table", table);
  EXPECT_EQ(run("JSON.stringify(table)"), "{\"__proto__\":[1,null],\"\u00e9\":[]}");
  EXPECT_EQ(context_.get<Table>("table"), table);
  EXPECT_EQ(context_.value(std::vector<bool>{true, false}).to_json(), "[true,false]");
  EXPECT_EQ(context_.from_json("[0, {\"a\": 2.5}]")[1].get<double>("a"), 2.5);
  EXPECT_TRUE(context_.value(nullptr).is_null());
  context_.set("flip", [](Size size) { return Size{size.height, size.width}; });
  EXPECT_EQ(run("flip({width: 1, height: 2}).width"), "2");
}

TEST_F(Conversions, AWrongArgumentIsNamed) {
  context_.set("twice", twice);
  context_.set("f", [](bool, std::string_view, const std::map<std::string, std::vector<Size>>&) {});
  EXPECT_EQ(run("twice(21) + ' ' + twice.name + twice.length"), "42 twice1");
  EXPECT_EQ(run("twice('1')"), "TypeError: twice: argument 1 must be a number, not \"1\"");
  EXPECT_EQ(run("twice(0.5)"),
            "TypeError: twice: argument 1 must be an integer from -2147483648 to 2147483647, not 0.5");
  EXPECT_EQ(run("f(0)"), "TypeError: f: argument 1 must be a boolean, not 0");
  EXPECT_EQ(run("f(true)"), "TypeError: f: argument 2 must be a string, not undefined");
  EXPECT_EQ(run("f(true, '', {a: [{width: 1, height: null}]})"),
            "TypeError: f: argument 3.a[0].height must be a number, not null");
  EXPECT_EQ(run("f(true, '', {a: Array(4e9)})"),
            "TypeError: f: argument 3.a must have at most 16777216 items");
}

TEST(NumericFunctions, AreCalledDirectlyAndAgreeInEveryTier) {
  for (const tercel_tier tier : kTiers) {
    const Runtime runtime({.max_tier = tier, .eager = true});
    const Context context(runtime);
    context.set("scale", [](double value, int32_t factor) {
      if (factor == 13) throw Error("RangeError", "unlucky");
      return factor == 7 ? std::bit_cast<double>(uint64_t{0xFFFA0000} << 32) : value * factor;
    });
    context.eval(
        R"(function attempt(a, b) { try { return [scale(a, b), 'ok']; } catch (e) { return e.message; } }
                    function warm(a, b) { for (let i = 0; i < 99; i++) attempt(i + 0.5, 2); return attempt(a, b); })");
    EXPECT_EQ(run(context, "warm(1.5, 3)"), "4.5,ok");
    EXPECT_EQ(run(context, "warm(1, 7)"), "NaN,ok");
    EXPECT_EQ(run(context, "warm(1, 13)"), "unlucky");
    EXPECT_EQ(run(context, "warm('1', 2)"), R"(scale: argument 1 must be a number, not "1")");
    EXPECT_EQ(run(context, "warm(1, 2.5)").substr(0, 28), "scale: argument 2 must be an");
  }
}

TEST_F(Conversions, IntegersAreExact) {
  EXPECT_EQ(context_.eval<int64_t>("-Number.MAX_SAFE_INTEGER"), -9007199254740991);
  EXPECT_EQ(context_.eval<uint8_t>("255"), 255);
  EXPECT_THROW(context_.eval<uint8_t>("256"), Error);
  EXPECT_THROW(context_.eval<uint64_t>("-1"), Error);
  EXPECT_THROW(context_.eval<int64_t>("2 ** 53"), Error);
  EXPECT_THROW(context_.eval<int>("NaN"), Error);
  EXPECT_EQ(context_.value(UINT64_MAX).kind(), TERCEL_KIND_BIGINT);
  EXPECT_EQ(context_.value(UINT64_MAX).as<uint64_t>(), UINT64_MAX);
  EXPECT_EQ(context_.eval<int64_t>("-(2n ** 63n)"), INT64_MIN);
  EXPECT_THROW(context_.eval<int64_t>("2n ** 63n"), Error);
}

TEST_F(Conversions, BytesAreNotCopied) {
  context_.set("fill", [](std::span<uint8_t> bytes, const std::vector<int>& from) {
    std::iota(bytes.begin(), bytes.end(), from.at(0));
    return bytes.size();
  });
  EXPECT_EQ(run("var a = new Uint8Array(4); fill(a.subarray(1), [7]); a"), "0,7,8,9");
  EXPECT_EQ(run("fill(a, Object.defineProperty([], 0, {get() { a.buffer.transfer(); return 1; }}))"), "0");

  auto memory = std::make_shared<std::vector<uint8_t>>(4);
  const Value view = context_.wrap_bytes(*memory, memory);
  context_.eval("view => view.fill(5)")(view);
  EXPECT_EQ(memory->back(), 5);
  EXPECT_EQ(view.bytes().data(), memory->data());
  view.detach_bytes();
  EXPECT_EQ(memory.use_count(), 1);
}

TEST_F(Conversions, FunctionsGoBothWays) {
  context_.set("compose", [](const std::function<int(int)>& f) { return [f](int x) { return f(f(x)); }; });
  context_.set("next", [count = std::make_unique<int>(0)]() mutable { return ++*count; });
  context_.set("boxed", [](const Context& context, const Value& item) {
    const Value box = context.object();
    box.set("item", item);
    return box;
  });
  EXPECT_EQ(run("[compose(x => x * 3)(2), next(), next(), boxed('a').item, boxed.length]"), "18,1,2,a,1");
  EXPECT_EQ(context_.get("Array").construct(3).call_method("fill", "x").call_method<std::string>("join", 1),
            "x1x1x");
  EXPECT_EQ(failure_of([&] { context_.object().call_method("run"); }),
            "TypeError: The value has no method run");
}

TEST_F(Conversions, JsonIgnoresWhatScriptsHaveChanged) {
  context_.eval("JSON.parse = JSON.stringify = () => 'changed'");
  EXPECT_EQ(context_.from_json(" [1 ] ").to_json(), "[1]");
  EXPECT_THROW(context_.from_json("{"), Error);
  EXPECT_EQ(failure_of([&] { context_.eval("undefined").to_json(); }),
            "TypeError: undefined cannot be written as JSON");
}

using Classes = ApiTest;

TEST_F(Classes, HaveConstructorsMethodsAndProperties) {
  context_.define_class<Vector(double, double)>("Point")
      .method("scale", &Vector::scale)
      .method("plus", [](const Vector& a, const Vector& b) { return Vector(a.x + b.x, a.y + b.y); })
      .property("x", &Vector::x)
      .property("unit", &Vector::unit)
      .property("length", &Vector::length);
  EXPECT_EQ(run("var p = new Point(1, 2); p.x = 1.5; p.scale(2); [p.length, p.plus(p).x, p.plus(p) "
                "instanceof Point]"),
            "5,6,true");
  EXPECT_EQ(run("p.unit = 'm'; p.unit"), "cm");
  EXPECT_EQ(run("class Big extends Point { get area() { return this.x ** 2; } } new Big(3, 0).area"), "9");
  EXPECT_EQ(run("p.plus({})"), "TypeError: plus: argument 1 must be an instance of Point, not #<Object>");
  EXPECT_EQ(run("p.scale.call(1, 1)"), "TypeError: scale: this must be an instance of Point, not 1");
  EXPECT_EQ(run("new Point(1)"), "TypeError: Point: argument 2 must be a number, not undefined");
  EXPECT_EQ(run("Point(1, 2)"), "TypeError: Constructor Point requires 'new'");
  EXPECT_EQ(context_.get("p").as<Vector&>().y, 4);
}

TEST_F(Classes, ShareObjectsWithTheHost) {
  const auto point = std::make_shared<Point>(Point{1, 2});
  EXPECT_THROW(context_.value(point), std::logic_error);
  context_.define_class<Point>("Point").property("x", &Point::x);
  context_.set("point", point);
  EXPECT_EQ(run("point.x = 7; new Point"), "TypeError: Illegal constructor");
  EXPECT_EQ(point->x, 7);
  EXPECT_EQ(context_.get<std::shared_ptr<Point>>("point"), point);
  runtime_ = Runtime();
  EXPECT_EQ(point.use_count(), 1);
}

using Errors = ApiTest;

TEST_F(Errors, ReachTheHostAsData) {
  try {
    context_.eval("function inner() {\n  throw Object.assign(new RangeError('far'), {code: 7});\n}\ninner();",
                  "a.js");
    FAIL();
  } catch (const Error& error) {
    EXPECT_EQ(error.name(), "RangeError");
    EXPECT_EQ(error.message(), "far");
    EXPECT_EQ(error.value().get<int>("code"), 7);
    ASSERT_EQ(error.stack().size(), 2U);
    const Location& place = error.stack()[0];
    EXPECT_EQ(std::tuple(place.function, place.file, place.line, place.column),
              std::tuple("inner", "a.js", 2U, 23U));
    EXPECT_EQ(error.stack()[1].line, 4U);
  }
  EXPECT_EQ(run("throw 42"), "42");
}

TEST_F(Errors, ASyntaxErrorHasItsPlace) {
  try {
    context_.eval("1;\nlet a = ;", "b.js");
    FAIL();
  } catch (const Error& error) {
    const Location& place = error.stack().at(0);
    EXPECT_EQ(std::tuple(error.name(), place.file, place.line, place.column),
              std::tuple("SyntaxError", "b.js", 2U, 9U));
  }
}

TEST_F(Errors, HostExceptionsBecomeScriptErrors) {
  context_.set("plain", [] { throw std::runtime_error("disk full"); });
  context_.set("named", [](const std::string& name) { throw Error(name, "no"); });
  context_.set("odd", [] { throw 1; });
  context_.set("through", [](const Value& function) { function(); });
  EXPECT_EQ(run("try { plain() } catch (e) { e.constructor.name + e.message }"), "Errordisk full");
  EXPECT_EQ(run("try { named('RangeError') } catch (e) { e instanceof RangeError }"), "true");
  EXPECT_EQ(run("named('QuotaError')"), "QuotaError: no");
  EXPECT_EQ(run("odd()"), "Error: The host threw an unknown exception");
  EXPECT_EQ(run("var own = {}; try { through(() => { throw own; }) } catch (e) { e === own }"), "true");
}

using Ownership = ApiTest;

TEST_F(Ownership, ValuesMayOutliveTheirContextAndRuntime) {
  const Value kept = Context(runtime_).eval("var secret = 5; () => secret");
  runtime_.collect_garbage();
  EXPECT_EQ(kept.call<int>(), 5);
  context_.set("cycle", [kept, context = context_] {});
  runtime_ = Runtime();
  EXPECT_EQ(failure_of([&] { Value(kept).call(); }), "tercel: the runtime has been destroyed");
  EXPECT_TRUE(Value().is_undefined());
}

TEST_F(Ownership, AValueStaysInItsRuntime) {
  const Runtime other;
  EXPECT_EQ(failure_of([&] { Context(other).set("a", context_.object()); }),
            "tercel: the value belongs to another runtime");
}

TEST_F(Ownership, ContextsAreSeparateAndCollected) {
  context_.eval("Array.prototype.mark = globalThis.mark = 1");
  const auto token = std::make_shared<int>();
  for (int i = 0; i < 200; ++i) {
    const Context fresh(runtime_);
    fresh.set("f", [token] {});
    EXPECT_EQ(tercel::run(fresh, "throw [typeof mark, [].mark, typeof console, typeof print].join()"),
              "\"undefined,,undefined,undefined\"");
  }
  runtime_.collect_garbage();
  EXPECT_LT(token.use_count(), 10);
}

}  // namespace
}  // namespace tercel
