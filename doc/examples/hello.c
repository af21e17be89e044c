// cc hello.c $(pkg-config --cflags --libs tercel)
#include <stdio.h>
#include <string.h>
#include <tercel/tercel.h>

int main(void) {
  tercel_runtime* runtime = tercel_runtime_create(NULL);
  tercel_context* context = tercel_context_create(runtime);
  const char* source = "`Hello from C: ${6 * 7}`";
  tercel_value result;
  tercel_text text;
  const bool worked = tercel_eval(context, source, strlen(source), "hello.js", &result) == TERCEL_OK &&
                      tercel_to_text(context, result, &text) == TERCEL_OK;
  if (worked) puts(text.data);
  tercel_runtime_destroy(runtime);
  return worked ? 0 : 1;
}
