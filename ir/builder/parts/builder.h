#pragma once

// The builder runs through the bytecode once, in order, with a node for each register in place of its value.
// Everything that needs to know JavaScript happens here: speculation, the choice of representations, inlining
// and escape analysis.
//
// Its state is in the parts below, each of which guards its own. All else is free functions over a Builder:
// those in this folder make nodes, and those in the folder above lower one family of opcodes each.

#include "ir/builder/parts/checkpoints.h"
#include "ir/builder/parts/counters.h"
#include "ir/builder/parts/cursor.h"
#include "ir/builder/parts/fields.h"
#include "ir/builder/parts/flow.h"
#include "ir/builder/parts/inlining.h"
#include "ir/builder/parts/loops.h"
#include "ir/builder/parts/registers.h"
#include "ir/builder/parts/shapes.h"
#include "ir/builder/parts/virtuals.h"

namespace tercel::ir {

struct Builder {
  Builder(const BuildRequest& request, BuiltGraph& output, LoopHints& hints)
      : request(request),
        graph(output.graph),
        data(*graph.data),
        frame_pointer(graph.add({.op = Op::kFramePointer, .rep = Rep::kWord})),
        loops(*this, hints),
        inlining(*this, output.decisions),
        assumptions_(output.assumptions) {}
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  // The code is thrown away when the fact changes. The last two give false, and assume nothing, if it already
  // has.
  void assume(Fact fact) { assumptions_.push_back(fact); }
  bool assume(Invariant invariant) {
    if (runtime().holds(invariant)) assume(Fact::invariant(invariant));
    return runtime().holds(invariant);
  }
  bool assume(Protocol protocol) {
    if (cursor.realm().is_pristine(protocol)) assume(Fact::protocol(cursor.realm(), protocol));
    return cursor.realm().is_pristine(protocol);
  }

 private:
  Path path_;

 public:
  const BuildRequest& request;
  Graph& graph;
  CodeData& data;
  Node* const frame_pointer;

  Cursor cursor{request, graph};
  Flow flow{*this, path_};
  Registers registers{*this, path_};
  Checkpoints checkpoints{*this, path_};
  Virtuals virtuals{*this, path_};
  Shapes shapes{path_};
  Counters counters{*this, path_};
  Loops loops;
  Inlining inlining;

 private:
  std::vector<Fact>& assumptions_;
};

}  // namespace tercel::ir
