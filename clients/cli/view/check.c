#include "clients/cli/view/views.h"

#include <string.h>

#include "clients/cli/view/table.h"
#include "clients/cli/view/verdict.h"

static void print_list(FILE *out, const char *title, json_t *records) {
  if (json_array_size(records) == 0) return;
  json_t *section = json_pack("{sO}", title, records);
  wp_print_fields(out, section);
  json_decref(section);
}

static void print_run(FILE *out, const json_t *result) {
  json_t *fault = json_object_get(result, "fault");
  json_t *not_run = json_object_get(result, "not_run");
  const char *run = wp_is_spoiled(result) ? "Run as given, but without the vendor's defects" : "Run as given";
  if (fault) {
    wp_print_section(out, "Run as given, it FAILS", fault);
  } else if (not_run) {
    wp_print_section(out, "It was not run", not_run);
  } else if (json_is_true(json_object_get(result, "outputs_equal"))) {
    fprintf(out, "\n%s, it has no fault, and its outputs equal the planned run's.\n", run);
  } else {
    fprintf(out, "\n%s, it has no fault, but its outputs DIFFER from the planned run's.\n", run);
  }
}

static void print_differences(FILE *out, const json_t *result) {
  json_t *differences = json_object_get(result, "differences");
  if (json_array_size(differences) == 0) {
    fputs("Every field is as planned for that strategy.\n", out);
    return;
  }
  print_list(out, "Fields that DIFFER", differences);
  const json_t *hints = json_object_get(result, "hints");
  for (size_t i = 0; i < json_array_size(hints); i++)
    fprintf(out, "  Note: %s.\n", json_string_value(json_array_get(hints, i)));
}

static void print_origin(FILE *out, const json_t *result) {
  const json_int_t line = wp_integer_at(result, "line"), launches = wp_integer_at(result, "launches");
  if (json_is_false(json_object_get(result, "fits_job"))) {
    fprintf(out, "The launch on line %lld of the log seems to be ANOTHER job's.\n", line);
  } else if (launches > 1) {
    fprintf(out, "Of the log's %lld launches, this is the one on line %lld.\n", launches, line);
  }
}

void wp_print_check(FILE *out, json_t *result) {
  const char *strategy = wp_text_at(result, "strategy");
  const char *planned = wp_text_at(result, "planned_strategy");
  print_origin(out, result);
  wp_print_line(out, "The tiling is of %s; revision %s %s %s.", strategy, wp_text_at(result, "revision"),
                strcmp(strategy, planned) == 0 ? "also plans" : "plans ANOTHER strategy,", planned);
  if (json_object_get(result, "note")) wp_print_line(out, "That is %s.", wp_text_at(result, "note"));
  print_differences(out, result);
  print_list(out, "Fields that the vendor's kernel never reads", json_object_get(result, "unread_fields"));
  print_list(out,
             wp_is_spoiled(result) ? "Hazards: the vendor's kernel SPOILS memory or results"
                                   : "Hazards, of which none spoils memory or results",
             json_object_get(result, "hazards"));
  print_run(out, result);
}
