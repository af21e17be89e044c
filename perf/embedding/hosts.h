// The classes, rows and scripts of a game and a data pipeline, which both engines are measured on.

#pragma once

#include <array>
#include <string>
#include <vector>

namespace bench {

struct Vec3 {
  double x, y, z;

  Vec3 plus(const Vec3& other) const { return {x + other.x, y + other.y, z + other.z}; }
};

struct Entity {
  double x = 0;
  double health = 0;

  double damage(double amount) { return health -= amount; }
};

// Each of these functions takes a count of turns, and gives that count if the class works.
constexpr int kTurns = 100'000;
constexpr const char* kMemberLoop =
    "n => { const e = new Entity(); for (let i = 0; i < n; i++) e.x += 0.5; return e.x * 2; }";
constexpr const char* kMethodLoop =
    "n => { const e = new Entity(); let left = 0; for (let i = 0; i < n; i++) left = e.damage(0.5); "
    "return left * -2; }";
constexpr const char* kNewObjectLoop =
    "n => { const w = new Vec3(1, 2, 3); let v = new Vec3(0, 0, 0); for (let i = 0; i < n; i++) v = "
    "v.plus(w); "
    "return v.x; }";

struct Row {
  int id;
  std::string name;
  std::string country;
  double price;
  int quantity;
  bool active;

  // What kScore gives.
  double score() const {
    return active && country != "NO" ? price * quantity : static_cast<double>(name.size());
  }
};

constexpr std::array kRowKeys{"id", "name", "country", "price", "quantity", "active"};
constexpr const char* kScore = "r => (r.active && r.country !== 'NO' ? r.price * r.quantity : r.name.length)";
constexpr int kRows = 10'000;

inline std::vector<Row> make_rows() {
  std::vector<Row> rows;
  rows.reserve(kRows);
  for (int i = 0; i < kRows; ++i) {
    rows.push_back({i, "customer " + std::to_string(i * 7919 % 100'000), i % 3 ? "DE" : "NO",
                    (i % 1000) / 4.0, i % 9, i % 5 != 0});
  }
  return rows;
}

// Aborts unless `score` is right for each row.
template <class Score>
void score_rows(const std::vector<Row>& rows, Score score) {
  for (const Row& row : rows) {
    if (score(row) != row.score()) std::abort();
  }
}

}  // namespace bench
