// The compiled form of a pattern, for subjects of either width.
//
// The machine has a position, a file of 32-bit registers (two for each group, then loop counters and saved
// positions) and a stack of choices. A choice is an instruction to resume at, a position and one more word.
// To fail is to pop a choice and resume there; undoing a register write is a choice like any other, which
// resumes at kUndo. So control only ever goes to a constant target or to the top of the stack, every table is
// immutable, and each instruction can be translated to machine code on its own, in one pass.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "engine/regexp/char_set.h"
#include "engine/regexp/regexp.h"

namespace tercel::regexp {

// Each operation, with the meaning of its operands a, b and c. "Fails" is implied where it cannot do its job.
#define TERCEL_REGEXP_OPS(V)                                                                                \
  V(Unit)          /* consumes the code unit a */                                                           \
  V(Text)          /* consumes b units, equal to those at text[a] */                                        \
  V(Class)         /* consumes a character of class a */                                                    \
  V(TextBehind)    /* Text, moving left */                                                                  \
  V(ClassBehind)   /* Class, moving left */                                                                 \
  V(Run)           /* consumes b to c characters of class a, as many as it can, for good */                 \
  V(GreedyRun)     /* Run that leaves one choice, for the GiveBack that follows and that it skips */        \
  V(GiveBack)      /* resumed: moves left to the next position that passes guard b, within class a's run */ \
  V(LazyRun)       /* consumes class a until guard b passes; leaves a choice for the TakeMore it skips */   \
  V(TakeMore)      /* resumed: consumes one character of class a and goes back to the LazyRun */            \
  V(Fork)          /* goes on, leaving a choice for b; guard a may rule out either way */                   \
  V(Switch)        /* jumps by the next unit, through jump table a */                                       \
  V(Jump)          /* jumps forward to b */                                                                 \
  V(Loop)          /* jumps back to b, and polls */                                                         \
  V(Mark)          /* sets register a to the position, never to be undone */                                \
  V(Save)          /* sets register a to the position */                                                    \
  V(Clear)         /* sets the registers from a up to b to -1 */                                            \
  V(Discard)       /* Clear, never to be undone */                                                          \
  V(ResetCount)    /* sets register a to 0 */                                                               \
  V(Count)         /* adds 1 to register a */                                                               \
  V(JumpIfBelow)   /* jumps to b if register a is less than c */                                            \
  V(JumpIfReached) /* jumps to b if register a is at least c */                                             \
  V(CheckProgress) /* fails if the position equals register a */                                            \
  V(Enter)         /* keeps the position and the stack height in registers a and a + 1 */                   \
  V(Leave)         /* returns to that position and drops the choices made since */                          \
  V(InputStart)                                                                                             \
  V(InputEnd)                                                                                               \
  V(LineStart)                                                                                              \
  V(LineEnd)                                                                                                \
  V(WordBoundary)  /* or, if a is set, the opposite; b is the CaseMode */                                   \
  V(BackReference) /* consumes the text of group a; b is the CaseMode; moves left if c is set */            \
  V(Undo)          /* resumed: restores a register and fails */                                             \
  V(NextStart)     /* resumed: no match begins here, so the search moves on */                              \
  V(Fail)                                                                                                   \
  V(Accept)

enum class Op : uint8_t {
#define TERCEL_DECLARE_OP(name) k##name,
  TERCEL_REGEXP_OPS(TERCEL_DECLARE_OP)
#undef TERCEL_DECLARE_OP
};

// One instruction. A jump target is always operand b, and is an index into the code.
struct Instruction {
  Op op : 8;
  uint32_t a : 24;
  uint32_t b;
  uint32_t c;
};

// Every program begins with the same three instructions, and is entered after them.
inline constexpr uint32_t kUndoAddress = 0;
inline constexpr uint32_t kNextStartAddress = 1;
inline constexpr uint32_t kFailAddress = 2;
inline constexpr uint32_t kEntryAddress = 3;

struct Choice {
  uint32_t address;
  // For kUndo, the old value of the register.
  int32_t position;
  // For kUndo, the register. For kGiveBack, the position at which the run is shortest.
  int32_t extra;
};

// Tables that look at the next code unit have a slot for each Latin-1 unit, and these two.
inline constexpr uint32_t kWideSlot = 256;
inline constexpr uint32_t kEndSlot = 257;
inline constexpr uint32_t kSlotCount = 258;

// A set of characters in the form that is quickest to test.
struct CharClass {
  std::array<bool, 256> latin1{};
  // Whether a surrogate pair must be read as one character to test it.
  bool reads_pairs = false;
  // The longest range past Latin-1, which settles most wide characters without a search.
  Range main_range{1, 0};
  CharSet wide;

  bool contains(char32_t c) const {
    if (c <= kMaxLatin1) return latin1[c];
    return (c >= main_range.first && c <= main_range.last) || wide.contains(c);
  }
};

// For each slot, which ways on can still lead to a match.
using Guard = std::array<uint8_t, kSlotCount>;
inline constexpr uint8_t kFirstWay = 1;
inline constexpr uint8_t kSecondWay = 2;

// What is known about where a match can begin, so that the search skips other places.
struct StartFilter {
  // One for each bit of a mask.
  static constexpr uint32_t kMaxWidth = 8;
  static constexpr int32_t kNone = -1;

  uint32_t width = 0;
  // The code unit that every match begins with.
  int32_t first_unit = kNone;
  // The class of an unlimited run that opens the pattern. When a match fails, none begins later in that run.
  int32_t leading_class = kNone;
  uint32_t min_length = 0;
  // No match begins further than this from the end of the subject.
  uint32_t max_distance_to_end = UINT32_MAX;
  bool only_at_input_start = false;
  // Bit n of a unit's mask is set if the unit can be at offset n of a match, for each n below `width`.
  std::array<uint8_t, kSlotCount> masks{};
};

// A program's machine code for subjects of one width, or its progress towards getting some.
struct NativeCode {
  // What keeps the code in memory.
  struct Owner {
    virtual ~Owner() = default;
  };

  MatchStatus (*entry)(NativeCall*) = nullptr;
  std::unique_ptr<Owner> owner;
  size_t size = 0;
  // The most choices that the code leaves between two tests for room.
  uint32_t unchecked_choices = 0;
  bool was_tried = false;
  // The work that the bytecode has done.
  size_t heat = 0;
};

// What every match reads comes first, in as few cache lines as it can.
struct Program : PatternInfo {
  // For Latin-1 subjects, and for UTF-16 ones.
  NativeCode native[2];
  uint32_t register_count = 0;
  StartFilter start;
  std::vector<Instruction> code;
  std::u16string text;
  std::vector<CharClass> classes;
  std::vector<Guard> guards;
  std::vector<std::array<uint32_t, kSlotCount>> jump_tables;
  // See openings.h. Only machine code reads them.
  std::vector<uint32_t> openings;
};

}  // namespace tercel::regexp
