#include "clients/cli/view/views.h"

#include <string.h>

#include "clients/c/text.h"
#include "clients/cli/view/table.h"
#include "emulator/base/error.h"

static void print_details(FILE *out, json_t *failure) {
  json_t *details = json_copy(failure);
  json_object_del(details, "code");
  json_object_del(details, "message");
  if (json_object_size(details) > 0) wp_print_section(out, "device fault", details);
  json_decref(details);
}

// In a compiler's form, which editors can follow.
static void print_access(FILE *out, const char *file, json_int_t line, const char *source, const char *note) {
  if (line == 0) return;
  wp_print_line(out, "%s:%lld: %s", file, line, note);
  if (*source) wp_print_line(out, "%5lld | %s", line, source);
}

static void print_fault(FILE *out, json_t *fault) {
  if (!json_object_get(fault, "line")) {
    print_details(out, fault);
    return;
  }
  char note[64];
  snprintf(note, sizeof note, "error: %.48s", wp_text_at(fault, "check"));
  print_access(out, wp_text_at(fault, "file"), wp_integer_at(fault, "line"), wp_text_at(fault, "source"),
               note);
  print_access(out, wp_text_at(fault, "other_file"), wp_integer_at(fault, "other_line"),
               wp_text_at(fault, "other_source"), "note: the other access");
}

static void print_diagnostics(FILE *out, const char *words) {
  fputs("warpool: the kernel does not compile\n", out);
  wp_print_lines(out, words);
  if (*words && words[strlen(words) - 1] != '\n') fputc('\n', out);
}

void wp_print_failure(FILE *out, json_t *failure) {
  const json_t *message = json_object_get(failure, "message");
  const char *code = wp_text_at(failure, "code");
  if (strcmp(code, "compile_error") == 0) {
    print_diagnostics(out, wp_text_at(failure, "message"));
    return;
  }
  fputs("warpool: ", out);
  wp_print_escaped(out, json_string_value(message), json_string_length(message));
  fputc('\n', out);
  if (strcmp(code, wp_code_names[WP_DEVICE_FAULT]) == 0) print_fault(out, failure);
}
