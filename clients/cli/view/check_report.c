#include "clients/cli/view/check_report.h"

#include <string.h>

#include "clients/cli/view/figures.h"
#include "clients/cli/view/table.h"
#include "clients/cli/view/text.h"

static void print_differences(FILE *out, const json_t *result) {
  json_t *differences = json_object_get(result, "differences");
  if (json_array_size(differences) == 0) {
    fputs("Every field is as planned for that strategy.\n", out);
    return;
  }
  json_t *section = json_pack("{sO}", "Fields that DIFFER", differences);
  wp_print_fields(out, section);
  json_decref(section);
  const json_t *hints = json_object_get(result, "hints");
  for (size_t i = 0; i < json_array_size(hints); i++)
    fprintf(out, "  Note: %s.\n", json_string_value(json_array_get(hints, i)));
}

void wp_print_check(FILE *out, json_t *result) {
  const char *strategy = wp_text_at(result, "strategy");
  const char *planned = wp_text_at(result, "planned_strategy");
  fprintf(out, "The tiling is of %s; revision ", strategy);
  wp_print_text(out, wp_text_at(result, "revision"));
  fputs(strcmp(strategy, planned) == 0 ? " also plans " : " plans ANOTHER strategy, ", out);
  wp_print_text(out, planned);
  fputs(".\n", out);
  print_differences(out, result);
  json_t *fault = json_object_get(result, "fault");
  if (fault) {
    wp_print_section(out, "Run as given, it FAILS", fault);
  } else if (json_is_true(json_object_get(result, "outputs_equal"))) {
    fputs("\nRun as given, it has no fault, and its outputs equal the planned run's.\n", out);
  } else {
    fputs("\nRun as given, it has no fault, but its outputs DIFFER from the planned run's.\n", out);
  }
}
