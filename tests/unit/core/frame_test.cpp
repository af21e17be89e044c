#include <thread>

#include "engine/vm/core/function_code.h"
#include "engine/vm/operations/calls.h"
#include "tests/unit/core/support.h"

namespace tercel {
namespace {

// For each call on the stack: its name, its line, and how many slots its frame lies above the probe's.
Result<Value> probe(Realm&, CallArgs) {
  std::string text;
  for (Frame* frame = runtime().top_frame->caller(); frame; frame = frame->caller()) {
    const auto note = [&](FunctionCode* code, const Instruction* instruction, uint32_t depth) {
      const ptrdiff_t height = frame->slots() - depth - runtime().top_frame->slots();
      if (code->form == FunctionForm::kTopLevel) return;
      text += display_name(*code) + ":" + std::to_string(locate(code, instruction).line) + "@" +
              std::to_string(height) + " ";
    };
    if (!frame->inline_site())
      note(frame->callee.as<Function>()->code(), reinterpret_cast<const Instruction*>(frame->site), 0);
    for (const InlineSite* site = frame->inline_site(); site; site = site->caller)
      note(site->code, site->instruction, site->depth);
  }
  return String::from_utf8(text);
}

Result<Value> is_inlined(Realm&, CallArgs) {
  const InlineSite* site = runtime().top_frame->caller()->inline_site();
  return Value::boolean(site && site->caller);
}

TEST(Frames, HaveTheirRoomBackAfterARequestThatWasSeenHalfway) {
  const Engine engine;
  Runtime& shared = runtime();
  shared.stop_request = StopReason::kInterrupt;
  std::thread requester([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    shared.stack_limit = UINTPTR_MAX;
  });
  EXPECT_EQ(shared.clear_stop(), StopReason::kInterrupt);
  requester.join();
  EXPECT_EQ(engine.text("(() => 'called')()"), "called");
}

TEST(Frames, LieAtTheSamePlacesInEveryTier) {
  std::set<std::string> stacks;
  for (const Tier tier : {Tier::kInterpreter, Tier::kTemplate, Tier::kOptimizing}) {
    const Engine engine({.max_tier = tier, .eager = true});
    engine.define("probe", probe);
    engine.define("isInlined", is_inlined);
    engine.eval(R"(function inner(a, b, c) { return [probe(), isInlined()]; }
                   function outer(x) { return inner(x); }
                   var last; for (let i = 0; i < 60; i++) last = outer(i, 1, 2))");
    stacks.insert(engine.text("last[0]"));
    EXPECT_EQ(engine.eval("last[1]").is_true(), tier == Tier::kOptimizing);
  }
  ASSERT_EQ(stacks.size(), 1U);
  EXPECT_TRUE(stacks.begin()->starts_with("inner:1@") &&
              stacks.begin()->find(" outer:2@") != std::string::npos);
}

TEST(Frames, TooFewArgumentsAreCopiedAndPadded) {
  Value stack[32];
  auto* frame = reinterpret_cast<Frame*>(stack + 20);
  *frame = {.caller_distance = 9, .argument_count = 1, .receiver = Value::int32(7)};
  frame->arguments()[0] = Value::int32(1);
  frame->arguments()[1] = Value::int32(99);
  Frame* padded = pad_frame(frame, 1, 3);
  EXPECT_EQ(padded->caller(), frame->caller());
  EXPECT_EQ(padded->argument_count, 1U);
  EXPECT_EQ((*padded)[kReceiverRegister], Value::int32(7));
  EXPECT_EQ((*padded)[kFirstArgumentRegister], Value::int32(1));
  EXPECT_TRUE(padded->arguments()[1].is_undefined() && padded->arguments()[2].is_undefined());
  EXPECT_LE(padded->arguments() + 3, frame->slots());
}

TEST(Frames, AreNotNeededForTheExtremeOfASpread) {
  const Engine engine({.stack_bytes = size_t{256} << 10});
  engine.eval("var list = Array.from({length: 60000}, (_, i) => i)");
  EXPECT_EQ(engine.text("[Math.max(...list), Math.min(5, ...list)]"), "59999,0");
  EXPECT_EQ(engine.text("try { Math.hypot(...list) } catch (error) { error.name }"), "RangeError");
}

TEST(Frames, OfAGeneratorResumeInItsCodeUntilThatIsDiscarded) {
  const Engine engine({.eager = true});
  const FunctionCode& code = *engine
                                  .eval(R"(const scale = {size: 1};
                                             function* steps() { for (;;) yield scale.size; }
                                             const running = steps();
                                             for (let i = 0; i < 80; i++) running.next();
                                             steps)")
                                  .as<Function>()
                                  ->code();
  const ResumePoint& point = *code.bytecode->resume_points.back();
  EXPECT_NE(point.entry, nullptr);
  engine.eval("scale.size = 2");
  EXPECT_EQ(point.entry, nullptr);
  EXPECT_EQ(engine.text("running.next().value"), "2");
}

TEST(Frames, OverflowAtTheSameDepthInEveryTier) {
  std::set<std::string> depths;
  for (const Tier tier : {Tier::kInterpreter, Tier::kTemplate, Tier::kOptimizing}) {
    const Engine engine({.stack_bytes = size_t{256} << 10, .max_tier = tier, .eager = true});
    depths.insert(
        engine.text("var depth = 0; function dive(a) { depth++; dive(); } try { dive(); } catch {} depth"));
  }
  EXPECT_EQ(depths.size(), 1U);
}

}  // namespace
}  // namespace tercel
