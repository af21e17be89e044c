// A host written against the released C++ header. Add to it; never change or remove a line.

#include <iostream>
#include <tercel/tercel.hpp>

namespace {

struct Point {
  double x;
  double y;

  double sum() const { return x + y; }
  void scale(double by) { x *= by, y *= by; }
};

struct Size {
  int width;
};

}  // namespace

template <>
struct tercel::Convert<Size> {
  static Size from(const Value& value) { return {value.get<int>("width")}; }
  static Value to(const Context& context, Size size) {
    return context.value(std::map<std::string, int>{{"width", size.width}});
  }
};

int main() {
  const tercel::Runtime runtime(
      {.memory_limit = 64 << 20, .allow_eval = false, .on_import = [](const tercel::Import& import) {
         if (!import.try_resolve(import.specifier())) import.resolve(import.specifier(), "export default 1");
       }});
  const tercel::Context context(runtime);
  context.install_library();
  context.define_class<Point(double, double)>("Point")
      .property("x", &Point::x)
      .property("sum", &Point::sum)
      .method("scale", &Point::scale);
  context.set("widen", [](Size size, std::optional<int> by) { return Size{size.width + by.value_or(1)}; });
  context.set("count", [](const std::vector<std::string>& words, std::span<uint8_t> bytes) {
    return words.size() + bytes.size();
  });
  context.set("later", [](const tercel::Context& caller) {
    tercel::Promise promise(caller);
    promise.resolve(5);
    return promise;
  });
  context.set("refuse", [] { throw tercel::Error("RangeError", "no"); });

  std::cout << context.eval_module("export {default as one} from 'other'", "main").get<int>("one")
            << context.eval<int>("const p = new Point(0.5, 0.5); p.scale(2); p.sum")
            << context.eval<Size>("widen({width: 2})").width
            << context.eval<int>("count(['a'], new Uint8Array(3))")
            << context.eval("later()").await().to_json() << context.from_json("6").to_json()
            << context.eval<std::function<int(int)>>("(n) => n + 1")(6);
  try {
    context.eval("refuse()", "rules.js");
  } catch (const tercel::Error& error) {
    std::cout << ' ' << error.name() << ' ' << error.message();
  }
  try {
    const tercel::TimeLimit limit(runtime, std::chrono::milliseconds(1));
    context.eval("for (;;);");
  } catch (const tercel::Stopped& stop) {
    std::cout << (stop.reason() == TERCEL_TIMEOUT ? " stopped\n" : "\n");
  }
}
