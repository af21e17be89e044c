// The advice that goes with each cause.

#include "engine/report/advice.h"

#include <algorithm>
#include <utility>

namespace tercel::report {
namespace {

constexpr Advice kType = {
    "A value changed its type",
    "The code was compiled for the types that it had seen, and now has to allow for others. Convert such "
    "values "
    "where they come in, with Number() for one, so that each variable and field keeps one type.",
    0.6};
constexpr Advice kOverflow = {"An integer left 32 bits",
                              "The code goes on with floating-point numbers. If you want 32-bit arithmetic, "
                              "say so with `| 0` or Math.imul().",
                              0.1};
constexpr Advice kShape = {
    "An object had an unexpected shape",
    "Give these objects the same properties in the same order, all of them in the constructor.", 0.2};
constexpr Advice kMegamorphic = {"A property is used on objects of many shapes",
                                 "Each access here needs a lookup. Make these objects with the same "
                                 "properties in the same order, as one class does.",
                                 0.7};
constexpr Advice kManyKeys = {"A property is looked up by many keys",
                              "Each access here needs a lookup. A Map is quicker for keys that vary.", 0.05};
constexpr Advice kElements = {"An array left its kind",
                              "An array of only integers, or only numbers, holds them unboxed. One other "
                              "value, such as null or a string, "
                              "boxes them all for good. Mark a missing number with NaN or -1.",
                              0.5};
constexpr Advice kBounds = {"An index was out of bounds, or hit a hole",
                            "Fill arrays in order, and test an index against the length before you use it.",
                            0.2};
constexpr Advice kCallee = {
    "A call site met another function",
    "A call is inlined only while it has one target, or a few. Define methods once, and not in a loop.", 0.1};
constexpr Advice kPrototype = {"A prototype changed while code relied on it",
                               "Each such change empties caches and throws optimized code away. Set up "
                               "prototypes and classes before the hot "
                               "loop starts, and keep what varies in a field.",
                               0.8};
constexpr Advice kReassigned = {
    "A global was reassigned after code took it for a constant",
    "The code is compiled again, once. Use `const` where you can, and locals in hot loops.", 0.02};
constexpr Advice kImpure = {
    "A recursion could not be memoized",
    "A recursion that only computes has its results remembered. If this one repeats its calls, move the side "
    "effect out of it.",
    0.4};
constexpr Advice kLarge = {"A hot function is too large to optimize",
                           "Move its hot parts into functions of their own.", 0.5};

constexpr std::pair<std::string_view, const Advice*> kByCause[] = {{"type", &kType},
                                                                   {"overflow", &kOverflow},
                                                                   {"not-integer", &kOverflow},
                                                                   {"shape", &kShape},
                                                                   {"many-shapes", &kMegamorphic},
                                                                   {"many-keys", &kManyKeys},
                                                                   {"element-kind", &kElements},
                                                                   {"wider-elements", &kElements},
                                                                   {"out-of-bounds", &kBounds},
                                                                   {"hole", &kBounds},
                                                                   {"callee", &kCallee},
                                                                   {"overwritten", &kPrototype},
                                                                   {"redefined", &kPrototype},
                                                                   {"added", &kPrototype},
                                                                   {"deleted", &kPrototype},
                                                                   {"chain-changed", &kPrototype},
                                                                   {"inherited-elements", &kPrototype},
                                                                   {"reassigned", &kReassigned},
                                                                   {"writes", &kImpure},
                                                                   {"too-large", &kLarge}};

}  // namespace

const Advice* advice_for(std::string_view cause) {
  const auto* found = std::ranges::find(kByCause, cause, &std::pair<std::string_view, const Advice*>::first);
  return found == std::end(kByCause) ? nullptr : found->second;
}

}  // namespace tercel::report
