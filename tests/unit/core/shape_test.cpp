#include "engine/object/shape.h"

#include "engine/vm/feedback/caches.h"
#include "tests/unit/core/support.h"

namespace tercel {
namespace {

class Shapes : public CoreTest {
 protected:
  Shape* root() { return Object::create(realm())->shape(); }
  bool is_dictionary(std::string_view source) { return object(source)->shape()->is_dictionary(); }
};

TEST_F(Shapes, TransitionsAreCachedByKeyAndAttributes) {
  Shape* with_a = root()->add("a"_key, kDefaultAttributes);
  root()->add("b"_key, kDefaultAttributes);
  EXPECT_EQ(root()->add("a"_key, kDefaultAttributes), with_a);
  EXPECT_NE(root()->add("a"_key, kEnumerable), with_a);
  EXPECT_EQ(with_a->parent.get(), root());
}

TEST_F(Shapes, FindEachPropertyAtItsOwnOffset) {
  Shape* shape = root();
  const auto key = [](int i) { return PropertyKey::from_text(std::string_view("p" + std::to_string(i))); };
  for (int i = 0; i < 40; ++i) shape = shape->add(key(i), kDefaultAttributes);
  std::set<std::pair<Storage, uint32_t>> places;
  for (int i = 0; i < 40; ++i) {
    const Property property = shape->find(key(i)).value_or(Property{});
    EXPECT_EQ(property.attributes, kDefaultAttributes);
    places.emplace(property.storage, property.offset);
  }
  EXPECT_EQ(places.size(), 40U);
  EXPECT_FALSE(shape->find(key(40)));
  EXPECT_FALSE(shape->parent->find(key(39)));
}

TEST_F(Shapes, HoldThePrototype) {
  eval("var base = {}, make = (parent) => Object.assign(Object.create(parent), {x: 1})");
  EXPECT_EQ(object("make(base)")->shape(), object("make(base)")->shape());
  EXPECT_NE(object("make(base)")->shape(), object("make(null)")->shape());
  EXPECT_EQ(object("make(base)")->shape()->prototype.get(), object("base"));
}

TEST_F(Shapes, ACachedWalkEndsWhenTheChainChanges) {
  Object* leaf = object("var top = {size: 1}, middle = Object.create(top); Object.create(middle)");
  Name* name = "size"_key.as_name();
  const CacheEntry entry = learn_read(realm(), {}, leaf, name);
  EXPECT_EQ(entry.action, CacheAction::kHolderField);
  EXPECT_EQ(entry.target.get(), object("top"));
  EXPECT_NE(runtime().megamorphic->find_read(leaf->word, name->index()), nullptr);
  eval("middle.size = 2");
  EXPECT_EQ(runtime().megamorphic->find_read(leaf->word, name->index()), nullptr);
  EXPECT_EQ(leaf->peek("size"_key), Value::int32(2));
  EXPECT_EQ(learn_read(realm(), {}, leaf, "missing"_key.as_name()).action, CacheAction::kAbsent);
}

TEST_F(Shapes, StaySharedAfterADeletion) {
  eval("function make() { const o = Object.create(null); o.a = o.b = o.c = 1; delete o.b; return o; }");
  EXPECT_EQ(object("make()")->shape(), object("make()")->shape());
  EXPECT_FALSE(is_dictionary("make()"));
  EXPECT_EQ(text("var o = make(); o.b = 2; Object.keys(o)"), "c,a,b");
}

TEST_F(Shapes, BecomeADictionaryForTheOneObjectThatChurns) {
  eval(
      "function churn(times) { const o = {}; while (times--) { o.a = o.b = 1; delete o[times & 1 ? 'a' : "
      "'b']; } return o; }");
  EXPECT_FALSE(is_dictionary("churn(" + std::to_string(Shape::kMaxSharedEdits / 2) + ")"));
  EXPECT_TRUE(is_dictionary("churn(" + std::to_string(Shape::kMaxSharedEdits * 4) + ")"));
  EXPECT_FALSE(is_dictionary("churn(1)"));
}

TEST_F(Shapes, BecomeADictionaryPastTheLimitOfKeys) {
  eval("function table(size) { const o = {}; for (let i = 0; i < size; i++) o['k' + i] = i; return o; }");
  EXPECT_FALSE(is_dictionary("table(" + std::to_string(Shape::kMaxSharedProperties) + ")"));
  EXPECT_TRUE(is_dictionary("table(" + std::to_string(Shape::kMaxSharedProperties + 1) + ")"));
  EXPECT_FALSE(
      is_dictionary("new (new Function(Object.keys(table(300)).map((key) => `this.${key} = 1`).join(';')))"));
}

TEST_F(Shapes, AreFoundAgainWhetherOrNotTheyHaveSiblings) {
  eval("var base = {}; function grow(key) { const o = Object.create(base); o[key] = 1; return o; }");
  const Shape* first = object("var first = grow('first'); first")->shape();
  EXPECT_FALSE(first->parent->has_listed_children);
  Heap::current().collect_all();
  EXPECT_EQ(object("grow('first')")->shape(), first);
  const Shape* second = object("var second = grow('second'); second")->shape();
  EXPECT_TRUE(first->parent->has_listed_children);
  Heap::current().collect_all();
  EXPECT_EQ(object("grow('first')")->shape(), first);
  EXPECT_EQ(object("grow('second')")->shape(), second);
}

TEST_F(CoreTest, ASpreadCopyOfPlainDataHasTheShapeOfItsSource) {
  const Object* source = object("var source = Object.assign({a: 1}, {b: 2, c: 3, d: 4, e: 5, f: 6}); source");
  EXPECT_EQ(object("({...source})")->shape(), source->shape());
  EXPECT_EQ(clone_by_shape(realm(), object("Object.freeze(source)")), nullptr);
}

}  // namespace
}  // namespace tercel
