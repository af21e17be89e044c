#pragma once

// What a user can do about a traced event.

#include <string_view>

namespace tercel::report {

// What the report says of one cause in the trace.
struct Advice {
  const char* title;
  const char* text;
  // How much of a function's time such a fault tends to cost, from 0 to 1.
  double weight;
};

// Null for a cause that is no fault of the script's, such as code that runs for the first time.
const Advice* advice_for(std::string_view cause);

}  // namespace tercel::report
