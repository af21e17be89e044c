// Each runtime has its own locale and time zone, and Intl keeps to the runtime's limits.

#include "tests/unit/api/process_support.h"
#include "tests/unit/api/support.h"

namespace tercel {
namespace {

using namespace std::chrono_literals;

constexpr const char* kNoMemory = "the script passed its memory limit";

TEST(Locale, RuntimesDiffer) {
  const Runtime swedish({.locale = "SV-se", .time_zone = "Europe/Stockholm"});
  const Runtime american({.locale = "en-US-u-hc-h23", .time_zone = "-08:00"});
  const Context one(swedish);
  const Context other(american);
  const auto expect = [&](const char* code, const char* in_one, const char* in_other) {
    EXPECT_EQ(run(one, code), in_one);
    EXPECT_EQ(run(other, code), in_other);
  };
  expect("new Date(0).toLocaleString()", "1970-01-01 01:00:00", "12/31/1969, 16:00:00");
  expect("new Date(0).getHours()", "1", "16");
  expect("(0.5).toLocaleString()", "0,5", "0.5");
  expect("'ä'.localeCompare('z')", "1", "-1");
  expect("new Intl.Collator().resolvedOptions().locale", "sv-SE", "en-US");
  expect("new Intl.DateTimeFormat().resolvedOptions().timeZone", "Europe/Stockholm", "-08:00");
}

TEST(Locale, AnUnknownOneIsRefused) {
  const auto message = [](const Options& options) -> std::string {
    try {
      const Runtime runtime(options);
    } catch (const std::invalid_argument& error) {
      return error.what();
    }
    return "";
  };
  EXPECT_EQ(message({.locale = "en_US"}), "tercel: unknown locale \"en_US\"");
  EXPECT_EQ(message({.locale = "qqq"}), "tercel: unknown locale \"qqq\"");
  EXPECT_EQ(message({.time_zone = "Mars/Olympus"}), "tercel: unknown time zone \"Mars/Olympus\"");

  tercel_options options;
  tercel_options_init(&options, sizeof options);
  options.locale = "-";
  EXPECT_EQ(tercel_runtime_create(&options), nullptr);
  EXPECT_EQ(errno, EINVAL);
}

TEST(Locale, FormattersFollowAChangeOfTz) {
  const auto child = [] {
    const Runtime runtime({.locale = "de"});
    const Context context(runtime);
    const auto time_in = [&](const char* zone) {
      setenv("TZ", zone, 1);
      return run(context, "new Date(0).toLocaleTimeString()");
    };
    return time_in("Asia/Tokyo") == "09:00:00" && time_in("America/Denver") == "17:00:00";
  };
  EXPECT_EQ(status_of_child(child), 0);
}

TEST(Locale, FormattersAreChargedAndRefunded) {
  const Runtime runtime({.memory_limit = size_t{8} << 20});
  const Context context(runtime);
  context.eval(R"(
    function make(i) {
      const format = new Intl.DateTimeFormat('en', {timeZone: `+0${i / 60 | 0}${i / 10 % 6 | 0}${i % 10}`});
      format.format(0);
      return format;
    })");
  EXPECT_EQ(run(context, "for (let i = 0; i < 600; i++) make(i); 'done'"), "done");
  EXPECT_EQ(run(context, "Array.from({length: 600}, (_, i) => make(i)).length"), kNoMemory);
  EXPECT_EQ(run(context, "(10n ** 500000n).toLocaleString()"), kNoMemory);
}

TEST(Locale, LongWorkCanBeStopped) {
  const Runtime runtime;
  const Context context(runtime);
  for (const char* code : {"Intl.getCanonicalLocales({length: 2 ** 53 - 1})",
                           "new Intl.ListFormat().format(function* () { for (;;) yield ''; }())"}) {
    const TimeLimit limit(runtime, 20ms);
    EXPECT_EQ(run(context, code), "the script ran past its time limit") << code;
  }
}

}  // namespace
}  // namespace tercel
