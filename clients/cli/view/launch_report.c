#include "clients/cli/view/launch_report.h"

#include "clients/cli/view/run_report.h"
#include "clients/cli/view/table.h"

static json_t *describe_outputs(const json_t *outputs) {
  json_t *rows = json_array();
  for (size_t i = 0; i < json_array_size(outputs); i++) {
    json_t *row = json_object();
    wp_copy_fields(row, json_array_get(outputs, i),
                   (const char *[]){"argument", "dtype", "shape", "digest", "file", NULL});
    json_object_update_missing_new(row, json_pack("{ss}", "file", "not saved; use inout:FILE:RESULT"));
    json_array_append_new(rows, row);
  }
  return rows;
}

void wp_print_launch(FILE *out, json_t *result) {
  json_t *report = json_object();
  wp_copy_fields(report, json_object_get(result, "launch"), (const char *[]){"entry", "grid", "block", NULL});
  json_object_set_new(report, "outputs", describe_outputs(json_object_get(result, "outputs")));
  wp_print_execution(out, report, result);
  json_decref(report);
}
