#include "clients/cli/view/views.h"

#include "clients/cli/view/table.h"

static json_t *verdict(const json_t *comparison) {
  json_int_t elements = wp_integer_at(comparison, "elements");
  json_int_t real = wp_integer_at(comparison, "real");
  json_int_t zeros = wp_integer_at(comparison, "zero_sign");
  json_int_t nans = wp_integer_at(comparison, "nan_payload");
  json_int_t flushed = wp_integer_at(comparison, "flushed_subnormal");
  json_int_t tolerated = wp_integer_at(comparison, "within_tolerance");
  if (real + zeros + nans + flushed + tolerated == 0)
    return json_sprintf("all %lld elements are identical", elements);
  char flushes[64] = "";
  if (flushed) snprintf(flushes, sizeof flushes, ", %lld where the chip flushes a subnormal", flushed);
  char tolerance[64] = "";
  if (tolerated) snprintf(tolerance, sizeof tolerance, ", %lld within the tolerance", tolerated);
  return json_sprintf(
      "%s: %lld of %lld elements differ; harmless: %lld in a zero's sign, %lld in a NaN's payload%s%s",
      real ? "DIFFERENT" : "equivalent", real, elements, zeros, nans, flushes, tolerance);
}

static json_t *describe_largest(const json_t *largest) {
  json_int_t ulps = wp_integer_at(largest, "ulps");
  return json_sprintf("%.3g absolute, %.3g relative, %lld ulp%s; --atol and --rtol set a tolerance",
                      wp_real_at(largest, "absolute"), wp_real_at(largest, "relative"), ulps,
                      ulps == 1 ? "" : "s");
}

static json_t *describe_comparison(const json_t *comparison) {
  json_t *section =
      json_pack("{sO so}", "expected", json_object_get(comparison, "file"), "result", verdict(comparison));
  const json_t *largest = json_object_get(comparison, "largest");
  if (largest) json_object_set_new(section, "largest", describe_largest(largest));
  const json_t *differences = json_object_get(comparison, "differences");
  json_t *rows = json_array();
  for (size_t i = 0; i < json_array_size(differences); i++) {
    json_t *row = json_object();
    wp_copy_fields(row, json_array_get(differences, i),
                   (const char *[]){"coordinate", "core", "got", "expected", "ulps", "kind", NULL});
    json_array_append_new(rows, row);
  }
  if (json_array_size(rows) > 0) json_object_set(section, "first differences", rows);
  json_decref(rows);
  return section;
}

static void add_outputs(json_t *report, const json_t *outputs) {
  json_t *rows = json_array();
  json_object_set_new(report, "outputs", rows);
  for (size_t i = 0; i < json_array_size(outputs); i++) {
    json_t *row = json_pack("{sI}", "output", (json_int_t)i);
    json_object_update(row, json_array_get(outputs, i));
    const json_t *comparison = json_object_get(row, "comparison");
    if (comparison) {
      char title[48];
      snprintf(title, sizeof title, "comparison of output %zu", i);
      json_object_set_new(report, title, describe_comparison(comparison));
      json_object_del(row, "comparison");
    }
    json_array_append_new(rows, row);
  }
}

// Prints `report` with the host time added, then the estimate and counters of a checked run or launch.
static void print_execution(FILE *out, json_t *report, const json_t *result) {
  double host_ms = (double)wp_integer_at(json_object_get(result, "timing"), "run_ns") / 1e6;
  json_object_set_new(report, "host time", json_sprintf("%.3f ms", host_ms));
  const json_t *profile = json_object_get(result, "profile");
  if (profile) json_object_set_new(report, "checks", json_string("no device fault"));
  wp_print_fields(out, report);
  if (!profile) return;
  fputc('\n', out);
  wp_print_estimate(out, profile);
  wp_print_counters(out, profile);
  wp_print_hot_lines(out, json_object_get(profile, "lines"));
}

void wp_print_run(FILE *out, json_t *result) {
  const json_t *plan = json_object_get(result, "plan");
  json_t *report = json_object();
  wp_copy_fields(report, plan,
                 (const char *[]){"name", "op", "strategy", "planned_as", "note", "notes", "tiling_key",
                                  "block_dim", NULL});
  wp_name_users_kernel(report, plan);
  add_outputs(report, json_object_get(result, "outputs"));
  if (json_array_size(json_object_get(plan, "hazards")) > 0)
    wp_copy_fields(report, plan, (const char *[]){"hazards", NULL});
  print_execution(out, report, result);
  json_decref(report);
}

static json_t *describe_arguments(const json_t *outputs) {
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
  json_object_set_new(report, "outputs", describe_arguments(json_object_get(result, "outputs")));
  print_execution(out, report, result);
  json_decref(report);
}
