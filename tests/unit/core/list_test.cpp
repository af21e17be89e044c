#include "tests/unit/core/support.h"

namespace tercel {
namespace {

class Lists : public CoreTest, public testing::WithParamInterface<size_t> {};
INSTANTIATE_TEST_SUITE_P(Sizes, Lists, testing::Values(0, 1, 65'535, 65'536));

TEST_P(Lists, KeepTheirItemsThroughACollection) {
  const size_t size = GetParam();
  RootedValue root;
  {
    ValueVector items;
    for (size_t i = 0; i < size; ++i) items.push_back(String::from_utf8("item " + std::to_string(i)));
    root.value = List::create(items).value();
  }
  Heap::current().collect_all();
  const List list(root.value);
  EXPECT_EQ(root.value.is_list(), size <= List::kMaxLength);
  EXPECT_EQ(root.value.cell_index_or_zero() != 0, size > 0);
  ASSERT_EQ(list.size(), size);
  for (size_t i = 0; i < size; ++i)
    ASSERT_EQ(list.items()[i].as_string()->to_utf8(), "item " + std::to_string(i));
}

TEST_P(Lists, HaveNoLimitThatScriptsSee) {
  const std::string size = std::to_string(GetParam());
  eval("var items = Array.from({length: " + size +
       "}, (_, i) => 'k' + i); function count() { return arguments.length; }");
  EXPECT_EQ(text("count(...items)"), size);
  EXPECT_EQ(text("count.apply(null, items)"), size);
  EXPECT_EQ(text("count.bind(null, ...items)()"), size);
  eval("var table = Object.fromEntries(items.map((key) => [key, 1]))");
  EXPECT_EQ(text("Object.keys(table).length"), size);
  EXPECT_EQ(text("var n = 0; for (const key in table) n += key === items[n]; n"), size);
}

}  // namespace
}  // namespace tercel
