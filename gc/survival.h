#pragma once

// Decides when a young collection need not mark.
//
// While a script builds a large structure, or replaces the parts of one, nearly all young cells survive.
// Finding that out takes far longer than making them all old. So once markings have shown it, a stretch
// of allocation is *promoted* unmarked, and then a marking looks again. The stretches grow while the answer
// stays the same. What dies in one waits for a full collection.

#include <cstddef>

namespace tercel {

class Survival {
 public:
  bool promotes_all() const { return stretch_left_ > 0; }
  void note_promoted(size_t allocated);
  // Markings are judged together until they have covered `sample_size` bytes of allocation.
  void note_marked(size_t allocated, size_t survived, size_t sample_size, size_t longest_stretch);

 private:
  size_t allocated_ = 0;
  size_t survived_ = 0;
  // What has been allocated since a sample last had much garbage.
  size_t streak_ = 0;
  size_t stretch_left_ = 0;
};

}  // namespace tercel
