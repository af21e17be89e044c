// The prompt: editing lines, continuing unfinished input, and printing results.

#include "engine/shell/repl.h"

#include <histedit.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <clocale>
#include <cmath>
#include <csignal>
#include <cwchar>
#include <memory>

#include "engine/shell/bindings.h"
#include "engine/shell/history_file.h"
#include "engine/shell/output.h"

namespace tercel::shell {
namespace {

constexpr size_t kListWidth = 80;
// How often a prompt looks at tasks that another thread may bring.
constexpr double kLongestSleepMs = 100;

constexpr std::string_view kHelp = R"(Tab completes a name, and the arrow keys bring back earlier lines.
`_` is the last result. `await`, `import` and `require` work. A pasted block runs as one input.
Ctrl-C stops running code or drops the input. Ctrl-D or .exit leaves.
)";

// These ask the terminal to put pasted text between two marks, and to stop doing so.
constexpr std::string_view kMarkPastes = "\x1b[?2004h";
constexpr std::string_view kStopMarkingPastes = "\x1b[?2004l";

// It runs in a context of its own, whose builtins the user has not changed.
constexpr std::string_view kHelpers = R"js((global) => {
  let last;
  const take = (value) => Object.defineProperty(global, "_", { value, writable: true, configurable: true });
  Object.defineProperty(global, "_", { get: () => last, set: take, configurable: true });

  const NAME = /^[\p{IDS}$_][\p{IDC}$]*$/u;
  // How a text may end in a literal, and a simple one of the same type. What was typed is never evaluated.
  const LITERALS = [
    [/["'`]$/, '""'],
    [/(?<![\p{IDC}$.])\d[\d_]*n$/u, "0n"],
    [/(?<![\p{IDC}$])(\d*\.\d*|\(\s*-?[\d.]+\s*\))(?<!\D\.)$/u, "0"],
    [/\/.+\/[dgimsuvy]*$/, "/./"],
    [/\}\s*\)$/, "({})"],
  ];
  const evaluate = global.eval;

  // A bracket after a name or another bracket is an index, and not an array.
  function endsInArray(text) {
    let start = text.length;
    for (let depth = 0; start-- > 0 && (depth += (text[start] === "]") - (text[start] === "[")) > 0; );
    return text.endsWith("]") && start >= 0 && !/[\p{IDC}$)\]"'`.]$/u.test(text.slice(0, start));
  }

  // The value of the literal or the chain of names that a text ends in.
  function valueAtEnd(text) {
    const literal = endsInArray(text) ? "[]" : LITERALS.find(([pattern]) => pattern.test(text))?.[1];
    if (literal) return evaluate(literal);
    const [name, owner] = splitLastName(text);
    if (!NAME.test(name)) return undefined;
    if (owner !== undefined) return valueAtEnd(owner)?.[name];
    return evaluate(name);
  }

  // The name that a text ends in, and what stands before its dot if it has one.
  function splitLastName(text) {
    const [name] = text.match(/(?<![\p{IDC}$])[\p{IDC}$]*$/u);
    const before = text.slice(0, text.length - name.length);
    return [name, before.endsWith(".") && !before.endsWith("...") ? before.replace(/\??\.$/, "") : undefined];
  }

  return {
    remember(value) { last = value; },
    complete(text, lexicalNames) {
      const [stem, owner] = splitLastName(text);
      const names = new Set(owner === undefined ? Array.prototype.values.call(lexicalNames) : []);
      let object = Object((owner === undefined ? global : valueAtEnd(owner)) ?? Object.create(null));
      for (let depth = 0; object !== null && depth < 100; object = Object.getPrototypeOf(object), depth++) {
        for (const name of Object.getOwnPropertyNames(object)) names.add(name);
      }
      return [...names].filter((name) => name.startsWith(stem) && NAME.test(name)).sort();
    },
  };
})js";

// For the signal handler. The runtime is set only while it runs a script.
std::atomic<tercel_runtime*> running_runtime;
std::atomic<bool> is_input_dropped;

void on_control_c(int) {
  if (tercel_runtime* runtime = running_runtime) {
    tercel_interrupt(runtime);
    cut_waits_short(TERCEL_INTERRUPTED);
  } else {
    is_input_dropped = true;
  }
}

bool is_in_name(unsigned char c) { return std::isalnum(c) || c == '_' || c == '$' || c >= 0x80; }

bool is_key_waiting() {
  pollfd input{STDIN_FILENO, POLLIN, 0};
  return poll(&input, 1, 0) > 0 && (input.revents & POLLIN);
}

std::string in_columns(const std::vector<std::string>& names) {
  const size_t width = std::ranges::max(names, {}, &std::string::size).size() + 2;
  const size_t columns = std::max<size_t>(kListWidth / width, 1);
  std::string text;
  for (size_t i = 0; i < names.size(); ++i) {
    const bool ends_row = (i + 1) % columns == 0 || i + 1 == names.size();
    text += names[i] + (ends_row ? "\n" : std::string(width - names[i].size(), ' '));
  }
  return text;
}

class Repl {
 public:
  explicit Repl(const ReplHost& host) : host_(host), context_(host.context) {
    history(history_.get(), &history_event_, H_SETSIZE, HistoryFile::kLength);
    history(history_.get(), &history_event_, H_SETUNIQUE, 1);
    history(history_.get(), &history_event_, H_LOAD, history_file_.path().c_str());
    EditLine* editor = editor_.get();
    el_set(editor, EL_CLIENTDATA, this);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_HIST, history, history_.get());
    el_set(editor, EL_PROMPT, +[](EditLine* at) { return of(at).input_.empty() ? "> " : "... "; });
    el_set(
        editor, EL_GETCFN,
        +[](EditLine* at, wchar_t* character) { return of(at).read_character(character); });
    el_set(
        editor, EL_ADDFN, "complete", "Complete a name",
        +[](EditLine* at, int) { return of(at).complete(); });
    el_set(editor, EL_ADDFN, "begin-paste", "Take pasted text", mark_paste<true>);
    el_set(editor, EL_ADDFN, "end-paste", "Take typed text", mark_paste<false>);
    el_set(editor, EL_BIND, "\\e[200~", "begin-paste", nullptr);
    el_set(editor, EL_BIND, "\\e[201~", "end-paste", nullptr);
    el_set(editor, EL_BIND, "^I", "complete", nullptr);
    el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
    el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
    el_source(editor, nullptr);
  }

  void run() {
    write_output(std::string("Tercel ") + tercel_version() + ". Type .help for help, or Ctrl-D to leave.\n");
    guard([&] { return load_helpers(); });
    while (!is_over_) {
      int count = 0;
      // Otherwise the prompt comes first, and the terminal echoes what is typed at once after it.
      el_set(editor_.get(), EL_PREP_TERM, 1);
      const char* line = el_gets(editor_.get(), &count);
      if (line && count > 0) {
        take_line(line);
        continue;
      }
      write_output("\n");
      const bool is_dropped = is_input_dropped.exchange(false);
      if (!is_dropped && !is_over_) run_if_complete();
      input_.clear();
      is_pasting_ = false;
      if (!is_dropped) return;
    }
  }

 private:
  static Repl& of(EditLine* editor) {
    void* repl = nullptr;
    el_get(editor, EL_CLIENTDATA, &repl);
    return *static_cast<Repl*>(repl);
  }

  template <bool kBegins>
  static unsigned char mark_paste(EditLine* editor, int) {
    of(editor).is_pasting_ = kBegins;
    return CC_NORM;
  }

  // Runs something that may run a script, under Ctrl-C and the time limit, and then the jobs.
  void guard(const std::function<tercel_status()>& body) {
    tercel_runtime* runtime = tercel_context_runtime(context_);
    limit_waits(host_.timeout_ms);
    running_runtime = runtime;
    tercel_set_timeout(runtime, host_.timeout_ms);
    const auto succeeds = [&](tercel_status status) {
      if (status != TERCEL_OK && !host_.report(status)) is_over_ = true;
      return status == TERCEL_OK;
    };
    succeeds(body());
    while (!is_over_ && !succeeds(host_.run_jobs())) continue;
    tercel_set_timeout(runtime, 0);
    running_runtime = nullptr;
    limit_waits(0);
    // Takes up a Ctrl-C that came too late, so that it does not stop the next input.
    tercel_wait(context_, 0);
  }

  tercel_status load_helpers() {
    tercel_value create;
    TRY_STATUS(evaluate_apart(context_, kHelpers, "tercel:repl", &create));
    const tercel_value global = tercel_global(context_);
    return tercel_call(context_, create, tercel_undefined(), &global, 1, &helpers_);
  }

  void take_line(std::string_view line) {
    const bool is_command = line == ".help\n" || line == ".exit\n";
    if (is_command) run_if_complete();
    if (is_over_) return;
    if (input_.empty()) {
      is_over_ = line == ".exit\n";
      if (line == ".help\n") write_output(kHelp);
      if (is_command || line.find_first_not_of(" \t\r\n") == std::string_view::npos) return;
    }
    input_ += line;
    // A terminal that does not mark a paste still sends it faster than anyone types.
    if (!is_pasting_ && !is_key_waiting()) run_if_complete();
  }

  void run_if_complete() {
    if (input_.empty() || tercel_is_input_incomplete(context_, input_.data(), input_.size())) return;
    input_.erase(input_.find_last_not_of('\n') + 1);
    history(history_.get(), &history_event_, H_ENTER, input_.c_str());
    history_file_.add(input_);
    // The prompt does not wake for the timer of an AbortSignal.timeout.
    guard([&] { return tercel_run_task(context_); });
    if (!is_over_) guard([&] { return evaluate(); });
    input_.clear();
  }

  tercel_status evaluate() {
    TRY_STATUS(host_.note_input({"[input " + std::to_string(input_count_ + 1) + "]", input_}));
    ++input_count_;
    tercel_value value;
    TRY_STATUS(tercel_eval_input(context_, input_.data(), input_.size(), &value));
    tercel_text text;
    tercel_status status = call_method(context_, helpers_, "remember", {value}, nullptr);
    if (status == TERCEL_OK) status = tercel_inspect(context_, value, output_has_color(), &text);
    if (status == TERCEL_OK) status = write_output(std::string(text.data, text.size) + "\n");
    tercel_release(context_, value);
    return status;
  }

  // Runs timers until a key is pressed. False if the line is given up.
  bool wait_for_key() {
    // With the signal blocked, one that comes just before the wait still ends it.
    sigset_t control_c;
    sigemptyset(&control_c);
    sigaddset(&control_c, SIGINT);
    for (;;) {
      const double due = tercel_time_to_next_task(tercel_context_runtime(context_));
      if (due == 0) {
        const size_t writes = write_count();
        guard([&] { return tercel_run_task(context_); });
        if (write_count() != writes) el_set(editor_.get(), EL_REFRESH);
      }
      sigset_t before;
      pthread_sigmask(SIG_BLOCK, &control_c, &before);
      const timespec pause{0, std::lround(std::clamp(due, 0.0, kLongestSleepMs) * 1e6)};
      pollfd input{STDIN_FILENO, POLLIN, 0};
      const bool gives_up = is_input_dropped || is_over_;
      const int ready = gives_up ? 0 : ppoll(&input, 1, due < 0 ? nullptr : &pause, &before);
      const int failure = errno;
      pthread_sigmask(SIG_SETMASK, &before, nullptr);
      if (gives_up || (ready < 0 && failure != EINTR)) return false;
      if (ready > 0) return true;
    }
  }

  // For libedit: 1 for a character, and 0 for the end of the input.
  int read_character(wchar_t* character) {
    std::mbstate_t state{};
    for (char byte = 0; wait_for_key() && read(STDIN_FILENO, &byte, 1) == 1;) {
      const size_t outcome = std::mbrtowc(character, &byte, 1, &state);
      if (outcome <= 1) return 1;
      if (outcome == static_cast<size_t>(-1)) state = {};
    }
    *character = 0;
    return 0;
  }

  tercel_status find_names(std::string_view typed, std::vector<std::string>& names) {
    tercel_value text;
    TRY_STATUS(new_string(context_, typed, &text));
    tercel_value lexical_names;
    TRY_STATUS(tercel_lexical_names(context_, &lexical_names));
    tercel_value list{};
    tercel_status status = call_method(context_, helpers_, "complete", {text, lexical_names}, &list);
    if (status == TERCEL_OK) {
      status = for_each_element(context_, list, [&](tercel_value name) {
        return append_text(context_, name, names.emplace_back());
      });
    }
    for (const tercel_value held : {text, lexical_names, list}) tercel_release(context_, held);
    // A getter that throws just leaves nothing to offer.
    return status == TERCEL_EXCEPTION ? TERCEL_OK : status;
  }

  unsigned char complete() {
    const LineInfo& line = *el_line(editor_.get());
    const std::string text(line.buffer, line.cursor);
    const size_t typed = std::find_if_not(text.rbegin(), text.rend(), is_in_name) - text.rbegin();
    if (is_pasting_ || (typed == 0 && !text.ends_with('.')))
      return el_insertstr(editor_.get(), is_pasting_ ? "\t" : "  ") == 0 ? CC_REFRESH : CC_ERROR;
    std::vector<std::string> names;
    guard([&] { return find_names(text, names); });
    if (names.empty()) return CC_ERROR;

    // They are sorted, so all share what the first and the last do.
    const std::string& first = names.front();
    size_t common = std::ranges::mismatch(first, names.back()).in1 - first.begin();
    while ((first[common] & 0xC0) == 0x80) --common;
    if (common > typed) el_insertstr(editor_.get(), first.substr(typed, common - typed).c_str());
    if (common > typed || names.size() == 1) return CC_REFRESH;
    write_output("\n" + in_columns(names));
    return CC_REDISPLAY;
  }

  const ReplHost& host_;
  tercel_context* context_;
  HistoryFile history_file_;
  std::unique_ptr<History, void (*)(History*)> history_{history_init(), history_end};
  std::unique_ptr<EditLine, void (*)(EditLine*)> editor_{el_init("tercel", stdin, stdout, stderr), el_end};
  HistEvent history_event_{};
  tercel_value helpers_{};
  size_t input_count_ = 0;
  // The lines so far of an input that is not complete.
  std::string input_;
  bool is_pasting_ = false;
  bool is_over_ = false;
};

}  // namespace

void run_repl(const ReplHost& host) {
  // Source is always UTF-8.
  std::setlocale(LC_CTYPE, "C.UTF-8");
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  // Without SA_RESTART, Ctrl-C also ends a blocked read or write.
  struct sigaction action{};
  action.sa_handler = on_control_c;
  sigaction(SIGINT, &action, nullptr);
  const bool marks_pastes = is_output_smart_terminal();
  if (marks_pastes) write_output(kMarkPastes);
  Repl(host).run();
  if (marks_pastes) write_output(kStopMarkingPastes);
  std::signal(SIGINT, SIG_DFL);
}

}  // namespace tercel::shell
