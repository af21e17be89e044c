// A host's classes, as scripts see them.

#include <variant>

#include "tests/unit/api/support.h"

namespace tercel {
namespace {

enum class Team : uint8_t { kRed, kBlue };

struct Vector {
  Vector plus(const Vector& other) const { return {x + other.x, y + other.y}; }
  double x = 0;
  double y = 0;
};

struct Named {
  std::string name = "unnamed";
};

struct Entity {
  static inline int alive = 0;
  static inline int difficulty = 1;

  Entity() { ++alive; }
  Entity(const Entity&) = delete;
  Entity& operator=(const Entity&) = delete;
  virtual ~Entity() { --alive; }
  Entity& heal(double amount) {
    health += amount;
    return *this;
  }
  double scaled(double factor) const {
    if (factor < 0) throw Error("RangeError", "negative");
    return health * factor;
  }
  void move(double x, double y) { position = {x, y}; }
  void move(const Vector& to) { position = to; }

  Vector position;
  double health = 100;
  float speed = 1;
  int32_t level = 1;
  Team team = Team::kRed;
  std::vector<int> items;
  std::map<std::string, double> stats;
  std::function<void()> on_hit;
};

struct Player : Named, Entity {
  int score = 7;
};

void define_game(const Context& context) {
  context.define_enum<Team>("Team", {{"Red", Team::kRed}, {"Blue", Team::kBlue}});
  context.define_class<Vector(double, double), Vector()>("Vector")
      .property("x", &Vector::x)
      .property("y", &Vector::y)
      .method("plus", &Vector::plus);
  context.define_class<Named>("Named").property("name", &Named::name);
  context.define_class<Entity()>("Entity")
      .property("position", &Entity::position)
      .property("copy", [](const Entity& entity) { return entity.position; })
      .property("health", &Entity::health)
      .property("speed", &Entity::speed)
      .property("level", &Entity::level)
      .property("team", &Entity::team)
      .property("items", &Entity::items)
      .property("stats", &Entity::stats)
      .method("heal", &Entity::heal)
      .method("scaled", &Entity::scaled)
      .method("move", overload(member<void(double, double)>(&Entity::move),
                               member<void(const Vector&)>(&Entity::move)))
      .method("onHit",
              [](Entity& entity, std::function<void()> handler) { entity.on_hit = std::move(handler); })
      .method("hit", [](Entity& entity) { entity.on_hit(); })
      .static_method("count", [] { return Entity::alive; })
      .static_property("difficulty", &Entity::difficulty)
      .iterable(&Entity::items)
      .holds(&Entity::on_hit);
  context.define_class<Player(), Entity, Named>("Player").property("score", &Player::score);
}

class Game : public ApiTest {
 protected:
  Game() {
    define_game(context_);
    context_.eval("var e = new Entity");
  }
  Entity& entity() const { return context_.get("e").as<Entity&>(); }
};

TEST_F(Game, LosesNoWrite) {
  EXPECT_EQ(run("e.position.x = 5; e.items.push(3, 1, 2); e.items.sort(); e.stats.mana = 4; "
                "e.heal(1).heal(1) === e"),
            "true");
  EXPECT_EQ(entity().position.x, 5);
  EXPECT_EQ(entity().items, (std::vector{1, 2, 3}));
  EXPECT_EQ(entity().stats.at("mana"), 4);
  EXPECT_EQ(entity().health, 102);
  EXPECT_EQ(run("JSON.stringify([e.items, e.stats, Array.isArray(e.items), e.position === e.position])"),
            R"([[1,2,3],{"mana":4},true,true])");
  EXPECT_EQ(run("e.items.splice(0, 2); delete e.stats.mana; [[...e], Object.keys(e.stats).length]"), "3,0");
  EXPECT_TRUE(run("e.copy.x = 1").starts_with("TypeError"));
  EXPECT_TRUE(run("e.items.push('text')").starts_with("TypeError"));
}

TEST_F(Game, KeepsAnObjectForItsMember) {
  context_.eval("e.move(1, 2); var place = e.position, items = e.items; e = null");
  runtime_.collect_garbage();
  EXPECT_EQ(run("items.push(4); [Entity.count(), place.y, items]"), "1,2,4");
}

TEST_F(Game, HasOneScriptObjectForEachObject) {
  std::shared_ptr<Entity> hero = std::make_shared<Player>();
  context_.set("hero", [&] { return hero; });
  context_.set("pointer", [&](bool exists) { return exists ? hero.get() : nullptr; });
  context_.eval<void>("hero().tag = 1");
  runtime_.collect_garbage();
  EXPECT_EQ(run("[hero() === pointer(true), hero().tag, pointer(false) === null]"), "true,1,true");
  EXPECT_EQ(
      run("[hero() instanceof Player, hero() instanceof Entity, hero().score, hero().health, hero().name]"),
      "true,true,7,100,unnamed");
}

TEST_F(Game, TakesBackWhatItLent) {
  Entity local;
  context_.set("lent", &local);
  context_.eval("var place = lent.position");
  context_.forget(&local);
  EXPECT_TRUE(run("lent.health").starts_with("TypeError"));
  EXPECT_TRUE(run("place.x").starts_with("TypeError"));
}

TEST_F(Game, LendsAConstObjectOnlyForReading) {
  Entity local;
  context_.set("view", [&] { return &std::as_const(local); });
  context_.set("whole", [&] { return &local; });
  EXPECT_TRUE(run("var lent = view(); lent.position.x = 1").starts_with("TypeError"));
  EXPECT_EQ(run("[view() === lent, whole() === lent, lent.position.x = 2]"), "true,true,2");
  context_.forget(&std::as_const(local));
  EXPECT_TRUE(run("lent.health").starts_with("TypeError"));
}

TEST_F(Game, CollectsYoungCyclesWithoutAFullCollection) {
  context_.eval<void>(R"(for (let i = 0; i < 1e5; i++) {
    const made = new Entity;
    made.onHit(() => made.health--);
    if (i % 1000 === 0) e = made;
    e.hit();
  })");
  EXPECT_LT(Entity::alive, 50'000);
  EXPECT_EQ(entity().health, -900);
}

TEST_F(Game, CollectsCyclesThroughTheHost) {
  context_.eval<void>(
      "e.onHit(() => e.health--); for (let i = 0; i < 1e4; i++) { const e = new Entity; e.onHit(() => "
      "e.health--); }");
  for (int i = 0; i < 100; ++i) {
    const Context other(runtime_);
    define_game(other);
    other.eval<void>("const e = new Player; e.onHit(() => e.health--)");
  }
  runtime_.collect_garbage();
  EXPECT_LT(Entity::alive, 10);
  EXPECT_EQ(run("e.hit(); e.health"), "99");
}

TEST_F(Game, KeepsTheCallbackOfAnObjectThatOnlyTheHostHolds) {
  const auto held =
      context_.eval<std::shared_ptr<Entity>>("{ const e = new Entity; e.onHit(() => e.health--); e }");
  runtime_.collect_garbage();
  held->on_hit();
  EXPECT_EQ(held->health, 99);
}

TEST_F(Game, HasWeakValues) {
  const WeakValue kept(context_.get("e"));
  const WeakValue dropped(context_.eval("({})"));
  runtime_.collect_garbage();
  EXPECT_TRUE(kept.lock(context_).is_object());
  EXPECT_TRUE(dropped.lock(context_).is_undefined());
}

TEST_F(Game, HasEnumsOverloadsAndStatics) {
  EXPECT_EQ(run("e.team = Team.Blue; e.move(new Vector(3, 4)); Entity.difficulty = 3; [e.team, e.position.y, "
                "new Vector().x]"),
            "1,4,0");
  EXPECT_EQ(std::exchange(Entity::difficulty, 1), 3);
  for (const char* wrong : {"e.team = 2", "e.move('x')", "new Named"})
    EXPECT_TRUE(run(wrong).starts_with("TypeError")) << run(wrong);
}

TEST_F(Game, InterceptsNamesAndIndexes) {
  struct Bag {
    std::map<std::string, int> named;
  };
  context_.define_class<Bag()>("Bag")
      .method("size", [](const Bag& bag) { return bag.named.size(); })
      .intercept_names(
          [](const Bag& bag, const std::string& key) {
            return bag.named.contains(key) ? std::optional(bag.named.at(key)) : std::nullopt;
          },
          [](Bag& bag, const std::string& key, int item) { bag.named[key] = item; },
          [](Bag& bag, const std::string& key) { bag.named.erase(key); })
      .intercept_indexes(
          [](const Bag&, uint32_t index) { return index < 3 ? std::optional(index * 2) : std::nullopt; })
      .intercept_keys([](const Bag& bag) {
        std::vector<std::string> keys;
        keys.reserve(bag.named.size());
        for (const auto& [key, item] : bag.named) keys.push_back(key);
        return keys;
      });
  EXPECT_EQ(run("var bag = new Bag; bag.a = 1; bag.b = 2; delete bag.a; [bag.a, bag.b, 'b' in bag, "
                "bag.size(), bag[2], bag[3], Object.keys(bag)]"),
            ",2,true,1,4,,b");
  EXPECT_EQ(run("var sum = 0; for (let i = 0; i < 1e4; i++) bag.b = i, sum += bag.b + bag[1]; sum"),
            "50015000");
}

TEST_F(Game, ConvertsTuplesVariantsAndSpans) {
  context_.set("swap", [](const std::pair<int, std::string>& pair) {
    return std::tuple(pair.second, pair.first, true);
  });
  context_.set("which", [](const std::variant<double, std::string, Entity*>& item) { return item.index(); });
  context_.set("twice", [](std::span<float> all) { all.back() *= 2; });
  EXPECT_EQ(
      run("var a = Float32Array.of(1, 2); twice(a); [swap([1, 'a']), which(1), which(''), which(e), a]"),
      "a,1,true,0,1,2,1,4");
  for (const char* wrong : {"twice(new Int32Array(1))", "which({})", "swap([1])"})
    EXPECT_TRUE(run(wrong).starts_with("TypeError")) << wrong;
  EXPECT_EQ(Record(context_, {"id", "name", "tags"})(1, "é", std::vector{2}).to_json(),
            R"({"id":1,"name":"é","tags":[2]})");
}

// Each function is optimized for an Entity and numbers, and then meets something else.
TEST(HotMembers, AgreeWithTheInterpreterWhenTheirGuardsFail) {
  constexpr std::string_view kScript = R"(
    const functions = [(e, x) => (e.health = x, e.health + 1), (e, x) => (e.speed = x, e.speed), (e, x) => (e.level = x, e.level),
      (e, x) => e.scaled(x), (e, x) => (e.position.x = x, e.position.plus(e.copy).x), (e, x) => (e.move(x, 1), e.position.x)];
    const log = [];
    for (const original of functions) {
      for (const odd of [[new Player, 2], [Object.create(Entity.prototype), 1], [Object.setPrototypeOf(new Vector, Entity.prototype), 1],
                         [fixed, 1], [lent, 1], ...[0.1, -1, -0, NaN, 2 ** 31, "3", null].map((x) => [new Entity, x])]) {
        const f = eval(`(${original}) // ${log.length}`), e = new Entity;
        for (let i = 0; i < 30; i++) f(e, i);
        try { log.push(f(...odd)); } catch (error) { log.push(error.message); }
      }
    }
    log.map((item) => (Object.is(item, -0) ? "-0" : item)).join("\n"))";
  const auto outcome = [&](tercel_tier tier) {
    const Entity fixed;
    Entity lent;
    const Runtime runtime({.max_tier = tier, .eager = true});
    const Context context(runtime);
    define_game(context);
    context.set("fixed", &fixed);
    context.set("lent", &lent);
    context.forget(&lent);
    return context.eval<std::string>(kScript);
  };
  EXPECT_EQ(outcome(TERCEL_TIER_OPTIMIZING), outcome(TERCEL_TIER_INTERPRETER));
}

}  // namespace
}  // namespace tercel
