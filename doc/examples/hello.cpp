// c++ -std=c++20 hello.cpp $(pkg-config --cflags --libs tercel)
#include <iostream>
#include <tercel/tercel.hpp>

int main() try {
  tercel::Runtime runtime;
  tercel::Context context(runtime);
  context.set("multiply", [](double a, double b) { return a * b; });
  std::cout << context.eval<std::string>("`Hello from C++: ${multiply(6, 7)}`") << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
