#include "clients/cli/view/views.h"

#include "clients/cli/view/table.h"

json_t *wp_describe_skipped(json_t *entry) {
  if (json_is_string(entry)) return json_incref(entry);
  return json_sprintf("%s: case %s: %s", wp_text_at(entry, "place"), wp_text_at(entry, "id"),
                      wp_text_at(entry, "reason"));
}

void wp_print_own_plans(FILE *out, const json_t *result) {
  const json_int_t count = wp_integer_at(result, "own_plan_jobs");
  if (count > 0)
    fprintf(out, "Jobs with warpool's own plan, since the vendor's is not modelled: %lld.\n", count);
}

static void print_list(FILE *out, const char *title, const json_t *list) {
  if (json_array_size(list) > 0) fprintf(out, "\n%s (%zu)\n", title, json_array_size(list));
  for (size_t i = 0; i < json_array_size(list); i++) {
    json_t *line = wp_describe_skipped(json_array_get(list, i));
    wp_print_line(out, "  %s", json_string_value(line));
    json_decref(line);
  }
}

void wp_print_omissions(FILE *out, const json_t *omissions) {
  print_list(out, "Skipped cases", json_object_get(omissions, "skipped"));
  print_list(out, "Notes", json_object_get(omissions, "notes"));
}
