#include "clients/cli/view/failure.h"

#include <string.h>

#include "clients/cli/view/table.h"
#include "clients/cli/view/text.h"
#include "emulator/base/error.h"

static void print_details(FILE *out, json_t *failure) {
  json_t *details = json_copy(failure);
  json_object_del(details, "code");
  json_object_del(details, "message");
  if (json_object_size(details) > 0) wp_print_section(out, "device fault", details);
  json_decref(details);
}

void wp_print_failure(FILE *out, json_t *failure) {
  const json_t *message = json_object_get(failure, "message");
  const char *code = json_string_value(json_object_get(failure, "code"));
  fputs("warpool: ", out);
  wp_print_escaped(out, json_string_value(message), json_string_length(message));
  fputc('\n', out);
  if (code && strcmp(code, wp_code_names[WP_DEVICE_FAULT]) == 0) print_details(out, failure);
}
