// A host that runs a script, and then prints the tiers and back ends that its trace has named, lowest first.
// It compiles on its own thread, so that what it reaches does not depend on timing.

#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tercel/tercel.h>
#include <unistd.h>

static struct {
  const char* event;
  const char* field;
  const char* name;
  bool is_seen;
} stages[] = {{"osr", "from", "interpreter", false},
              {"compile", "tier", "template", false},
              {"compile", "backend", "quick", false},
              {"compile", "backend", "llvm", false}};
enum { kStageCount = sizeof stages / sizeof stages[0] };

static void on_trace(void* data, const tercel_trace_event* event) {
  (void)data;
  for (const tercel_trace_field* field = event->fields; field < event->fields + event->field_count; ++field) {
    for (int i = 0; i < kStageCount; ++i) {
      if (strcmp(event->event, stages[i].event) == 0 && strcmp(field->name, stages[i].field) == 0)
        stages[i].is_seen |= strcmp(field->text, stages[i].name) == 0;
    }
  }
}

static void on_log(void* data, tercel_log_level level, const char* text, size_t size) {
  (void)data;
  (void)level;
  printf("%.*s\n", (int)size, text);
}

int main(int argc, char** argv) {
  FILE* file = argc == 2 ? fopen(argv[1], "r") : NULL;
  char* source = NULL;
  size_t capacity = 0;
  const ssize_t size = file ? getdelim(&source, &capacity, '\0', file) : -1;
  // As a daemon does. The plugin must be found all the same.
  if (size < 0 || (getenv("LEAVE_FOLDER") && chdir("/") != 0)) return 2;

  tercel_options options;
  tercel_options_init(&options, sizeof options);
  options.use_threads = false;
  options.trace = TERCEL_TRACE_TIER;
  options.on_trace = on_trace;
  options.on_log = on_log;
  tercel_context* context = tercel_context_create(tercel_runtime_create(&options));
  if (tercel_install_library(context, TERCEL_LIBRARY_CONSOLE) != TERCEL_OK ||
      tercel_eval(context, source, (size_t)size, argv[1], NULL) != TERCEL_OK)
    return 1;
  printf("reached");
  for (int i = 0; i < kStageCount; ++i) {
    if (stages[i].is_seen) printf(" %s", stages[i].name);
  }
  printf("\n");
  return 0;
}
