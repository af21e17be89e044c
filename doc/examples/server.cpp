// The core of a server whose tenants write their own handlers. A library is compiled once for all of them.
// Each tenant has a runtime that is loaded and warmed once, and rewound after each request. So every request
// runs hot code, and none sees what another did.
//
// c++ -std=c++20 server.cpp $(pkg-config --cflags --libs tercel)

#include <iostream>
#include <map>
#include <tercel/tercel.hpp>

namespace {

constexpr const char* kLibrary = R"(
  const escapeHtml = (text) => text.replace(/[<&]/g, (c) => (c === "<" ? "&lt;" : "&amp;"));
  const tag = (name, text) => `<${name}>${escapeHtml(text)}</${name}>`;
)";

constexpr const char* kShop = R"(
  let cart = [];
  async function handle(path) {
    if (path === "/") return tag("p", `${cart.length} in the cart`);
    cart.push(path);
    return tag("p", `added ${cart.join(" & ")}`);
  }
)";

constexpr const char* kBlog = R"(
  function handle(path) {
    if (path === "/deface") String.prototype.replace = () => "defaced";
    if (path === "/spin") for (;;);
    if (path === "/hoard") for (globalThis.all = []; ; ) all.push(new Float64Array(1e6));
    if (path === "/missing") throw new RangeError("no such post");
    return tag("h1", "Tea & kettles");
  }
)";

// One thread at a time may use a tenant. Programs may be shared by all threads.
class Tenant {
 public:
  // Throws if the tenant's script fails to load, or to answer for "/".
  Tenant(const tercel::Program& library, const tercel::Program& script) {
    warm_up(library, script);
    runtime_.savepoint();
  }

  std::string serve(std::string_view path) const {
    std::string response = respond(path);
    // By now the request's values and its time limit are gone. This also undoes a request that was stopped.
    runtime_.rewind();
    return response;
  }

 private:
  // What this changes stays in the savepoint, so it must use no real visitor's data.
  void warm_up(const tercel::Program& library, const tercel::Program& script) {
    const tercel::TimeLimit limit(runtime_, std::chrono::seconds(10));
    const tercel::Context context(runtime_);
    context.run<void>(library);
    context.run<void>(script);
    handle_ = context.get("handle");
    for (int i = 0; i < 1000; ++i) handle_("/").await<std::string>();
  }

  std::string respond(std::string_view path) const {
    try {
      const tercel::TimeLimit limit(runtime_, std::chrono::seconds(1));
      return "200 " + handle_(path).await<std::string>();
    } catch (const tercel::Error& error) {
      return std::string("500 ") + error.what();
    } catch (const tercel::Stopped& stop) {
      return std::string("503 ") + stop.what();
    }
  }

  tercel::Runtime runtime_{{.memory_limit = size_t{32} << 20, .allow_eval = false}};
  tercel::Value handle_;
};

constexpr std::pair<const char*, const char*> kRequests[] = {
    {"shop", "/kettle"}, {"shop", "/teapot"},  {"blog", "/deface"}, {"blog", "/"}, {"blog", "/spin"},
    {"blog", "/hoard"},  {"blog", "/missing"}, {"blog", "/"},       {"shop", "/"},
};

}  // namespace

int main() try {
  const tercel::Program library(kLibrary, "library.js");
  std::map<std::string, Tenant> tenants;
  tenants.try_emplace("shop", library, tercel::Program(kShop, "shop.js"));
  tenants.try_emplace("blog", library, tercel::Program(kBlog, "blog.js"));
  for (const auto& [name, path] : kRequests)
    std::cout << name << path << ": " << tenants.at(name).serve(path) << '\n';
} catch (const std::exception& error) {
  std::cerr << "A tenant failed to start: " << error.what() << '\n';
  return 1;
}
