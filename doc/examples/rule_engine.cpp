// A shop lets its customers write pricing rules in JavaScript. Each thread of a pool has a runtime, which it
// rewinds after each rule. So a rule that misbehaves fails alone, and leaves nothing behind for the next.
//
// c++ -std=c++20 -pthread rule_engine.cpp $(pkg-config --cflags --libs tercel)

#include <atomic>
#include <iostream>
#include <tercel/tercel.hpp>
#include <thread>

namespace {

struct Order {
  std::string country;
  std::map<std::string, double> prices;

  double total() const {
    double sum = 0;
    for (const auto& [item, price] : prices) sum += price;
    return sum;
  }
};

struct Rule {
  const char* name;
  const char* source;
};

constexpr Rule kRules[] = {
    {"bulk.js", "export default (order) => (order.total() > 100 ? order.total() / 10 : 0)"},
    {"tax.js", "export default async (order) => order.prices.kettle * (await taxRate(order.country))"},
    {"typo.js", "export default (order) =>\n  order.items.length"},
    {"text.js", "export default () => 'free'"},
    {"spin.js", "export default () => { for (;;) try { for (;;); } catch {} }"},
    {"hoard.js", "export default () => { const all = []; for (;;) all.push(new Float64Array(1e6)); }"},
    {"dive.js", "export default function dive() { return dive() + 1; }"},
};

// A rule can reach what is defined here, and nothing else.
tercel::Context make_context(const tercel::Runtime& runtime) {
  tercel::Context context(runtime);
  context.define_class<Order>("Order")
      .property("country", &Order::country)
      .property("prices", &Order::prices)
      .method("total", &Order::total);
  context.set("taxRate", [](std::string_view country) { return country == "NO" ? 0.25 : 0.2; });
  return context;
}

// The rule gets a copy of the order, since a rewind does not undo changes to the host's own objects.
std::string apply(const tercel::Runtime& runtime, const tercel::Context& context, const Rule& rule,
                  Order order) {
  try {
    const tercel::TimeLimit limit(runtime, std::chrono::seconds(1));
    const tercel::Value exports = context.eval_module(rule.source, rule.name);
    return "discount " + std::to_string(exports["default"](std::move(order)).await<int>());
  } catch (const tercel::Error& error) {
    const auto& stack = error.stack();
    return error.what() + (stack.empty() ? "" : " (line " + std::to_string(stack[0].line) + ")");
  } catch (const tercel::Stopped& stop) {
    return stop.what();
  }
}

}  // namespace

int main() {
  const Order order{"NO", {{"kettle", 80}, {"teapot", 40}}};
  std::vector<std::string> outcomes(std::size(kRules));
  std::atomic<size_t> next = 0;
  std::vector<std::thread> pool(3);
  for (std::thread& thread : pool) {
    thread = std::thread([&] {
      const tercel::Runtime runtime({.memory_limit = size_t{32} << 20, .allow_eval = false});
      const tercel::Context context = make_context(runtime);
      runtime.savepoint();
      for (size_t i = next++; i < outcomes.size(); i = next++) {
        outcomes[i] = apply(runtime, context, kRules[i], order);
        runtime.rewind();
      }
    });
  }
  for (std::thread& thread : pool) thread.join();
  for (size_t i = 0; i < outcomes.size(); ++i) std::cout << kRules[i].name << ": " << outcomes[i] << '\n';
}
