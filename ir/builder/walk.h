#pragma once

// The order of work, and control flow.

#include "ir/builder/parts/builder.h"

namespace tercel::ir {

void walk(Builder& b, const Instruction* begin, const Instruction* end);
void walk_rest_of_block(Builder& b, Instruction* from, const RegisterSet* live);
// Takes those of a call's paths whose results decide the branch that follows it, and sends them on their
// ways.
void test_known_results(Builder& b, std::vector<Path>& returns);
void jump_to(Builder& b, Instruction* target, Path path);
void visit_switch(Builder& b, Instruction& op);
void visit_loop(Builder& b, const Instruction& op);
void visit_return(Builder& b, Node* value);

}  // namespace tercel::ir
