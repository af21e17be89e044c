// A script's hold on its shared source.

#include "engine/vm/core/script.h"

#include "engine/compiler/source.h"
#include "engine/vm/core/host.h"
#include "engine/vm/core/linker.h"
#include "engine/vm/core/prelinked.h"
#include "engine/vm/core/runtime.h"
#include "gc/snapshot.h"

namespace tercel {

Script::~Script() { drop_source(); }

Result<void> Script::adopt(std::shared_ptr<compile::Source> source) {
  Runtime& self = runtime();
  if (!self.source_uses.contains(source.get())) TRY(self.make_room_for(source->fixed_bytes()));
  source_ = std::move(source);
  if (++self.source_uses[source_.get()] == 1) self.heap.charge(source_->fixed_bytes());
  if (!source_->is_checked()) return {};
  is_repeated = !source_->note_first_use();

  const syntax::Program& program = source_->program();
  if (program.source_url().length() > 0) source_url.set(this, String::intern(view_of(program.source_url())));
  if (program.may_ask_arguments()) realm->expect_inspection(Protocol::kUnaskedArguments);
  if (program.may_ask_identities()) realm->expect_inspection(Protocol::kUnaskedIdentities);
  return {};
}

void Script::drop_source() {
  if (!source_) return;
  Runtime& self = runtime();
  if (--self.source_uses[source_.get()] == 0) {
    self.source_uses.erase(source_.get());
    if (self.prelinked) self.prelinked->forget(*source_);
    self.host->forget_source(*source_);
    self.heap.refund(source_->fixed_bytes());
  }
  source_.reset();
}

StringView Script::text() const { return source_ ? view_of(source_->text()) : StringView(); }

Script::LineAndColumn Script::locate(uint32_t position) const {
  if (!source_) return {1, position + 1};
  const auto [line, column] = source_->locate(position);
  uint32_t skipped = 0;
  for (const auto& [start, length] : hidden_) {
    if (start + column > position && start < position) skipped += std::min(length, position - start);
  }
  return {line, column - skipped};
}

void Script::save(Snapshot& snapshot) {
  if (!source_) snapshot.before_rewind([this] { drop_source(); });
}

}  // namespace tercel
