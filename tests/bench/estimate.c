// Prints the estimate beside published times of the Ascend 950. docs/estimate.md gives the records' format.
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "emulator/model/estimate.h"
#include "emulator/model/profiler.h"
#include "tests/bench/microkernels.h"

enum { MOST_RECORDS = 1024, DEFAULT_CORES = 64 };

static int64_t integer_or(const json_t *record, const char *key, int64_t fallback) {
  const json_t *value = json_object_get(record, key);
  return value ? json_integer_value(value) : fallback;
}

static const char *text_of(const json_t *record, const char *key) {
  const char *text = json_string_value(json_object_get(record, key));
  return text ? text : "";
}

static int64_t item_of(const json_t *list, size_t index) {
  return json_integer_value(json_array_get(list, index));
}

static int64_t element_bytes(const json_t *record) {
  return wp_dtypes[wp_max(wp_name_find(WP_NAMES(wp_dtypes), text_of(record, "dtype")), 0)].bytes;
}

static const json_t *first_shape(const json_t *record) {
  return json_array_get(json_object_get(record, "shapes"), 0);
}

static int64_t tensor_bytes(const json_t *record) {
  int64_t bytes = element_bytes(record);
  for (size_t axis = 0; axis < json_array_size(first_shape(record)); axis++)
    bytes *= item_of(first_shape(record), axis);
  return bytes;
}

// The number after "SIMT, " in a record's `impl`, or 0.
static int64_t simt_number(const json_t *record) {
  const char *impl = text_of(record, "impl");
  return strncmp(impl, "SIMT,", 5) == 0 ? strtol(impl + 5, NULL, 10) : 0;
}

static bool plan_launch(const json_t *record, custom_plan *custom) {
  if (strcmp(text_of(record, "op"), "empty") != 0) return false;
  bool mixed = strstr(text_of(record, "impl"), "calling");
  plan_empty_kernel(custom, integer_or(record, "blocks", 1), mixed ? WP_LAUNCH_MIXED : WP_LAUNCH_PLAIN);
  return true;
}

static bool plan_read(const json_t *record, custom_plan *custom) {
  if (strcmp(text_of(record, "op"), "read_gm_to_ub") != 0) return false;
  const json_t *tile = json_object_get(record, "tile");
  plan_read_kernel(custom, integer_or(record, "cores", DEFAULT_CORES),
                   (read_job){item_of(first_shape(record), 0),
                              item_of(first_shape(record), 1) * element_bytes(record), item_of(tile, 0),
                              item_of(tile, 1) * element_bytes(record), integer_or(record, "passes", 1)});
  return true;
}

static bool plan_threads(const json_t *record, custom_plan *custom) {
  int64_t number = simt_number(record);
  int64_t cores = integer_or(record, "cores", DEFAULT_CORES);
  if (number && strcmp(text_of(record, "op"), "copy") == 0) {
    plan_thread_kernel(custom, cores, (thread_job){tensor_bytes(record), element_bytes(record), number, 1});
  } else if (number && strcmp(text_of(record, "op"), "add") == 0) {
    plan_thread_kernel(
        custom, cores,
        (thread_job){tensor_bytes(record), number, integer_or(record, "total_threads", 0) / cores, 2});
  } else {
    return false;
  }
  return true;
}

// Vector kernels that a job can express. Hand-written ones had the whole physical UB.
static bool plan_job(const json_t *record, custom_plan *custom) {
  const char *impl = text_of(record, "impl");
  wp_job job = {.shapes = {true, 2}, .cores = {true, integer_or(record, "cores", DEFAULT_CORES)}};
  snprintf(job.op, sizeof job.op, "%s", text_of(record, "op"));
  snprintf(job.dtype, sizeof job.dtype, "%s", text_of(record, "dtype"));
  for (int i = 0; i < job.shapes.count; i++) {
    const json_t *shape = json_array_get(json_object_get(record, "shapes"), i);
    wp_list *list = &job.shapes.lists[i];
    for (; list->count < wp_min((int64_t)json_array_size(shape), WP_MAX_RANK); list->count++)
      list->values[list->count] = item_of(shape, list->count);
  }
  if (strcmp(impl, "vector") == 0) {
    job.ub_bytes = (wp_number){true, WP_MAX_UB_BYTES};
    job.override.tile_elements = (wp_number){true, integer_or(record, "tile_elems", 0)};
    job.override.double_buffer = (wp_number){true, json_is_true(json_object_get(record, "double_buffer"))};
  } else if (strcmp(impl, "framework reference") != 0) {
    return false;
  }
  wp_error error;
  wp_plan *plan = wp_plan_create(&job, NULL, 0, &error);
  if (!plan) return false;
  custom->plan = *plan;
  wp_plan_destroy(plan);
  return true;
}

static const struct {
  const char *name;
  bool (*plan)(const json_t *record, custom_plan *custom);
} groups[] = {{"launch", plan_launch},
              {"DMA reads", plan_read},
              {"SIMT copy and add", plan_threads},
              {"add and maximum jobs", plan_job}};

static double estimate_us(const wp_plan *plan) {
  wp_profiler profiler;
  wp_error error = {.message = "memory ran out"};
  bool ready = wp_profiler_init(&profiler, &plan->device);
  if (ready) wp_profiler_begin(&profiler, plan, WP_FULL_BUDGET);
  if (!ready || wp_profiler_advance(&profiler, INT64_MAX, &error) != WP_TASK_DONE) {
    fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
  }
  double time_us = wp_estimate_of(&profiler.profile).time_us;
  wp_profiler_release(&profiler);
  return time_us;
}

static void print_conditions(const json_t *record) {
  static const char *const keys[] = {"op",   "shapes",     "dtype",         "blocks", "cores",
                                     "tile", "tile_elems", "double_buffer", "impl"};
  for (int i = 0; i < WP_COUNT(keys); i++) {
    const json_t *value = json_object_get(record, keys[i]);
    if (!value || json_is_null(value) || (json_is_array(value) && json_array_size(value) == 0)) continue;
    if (i > 2 && !json_is_string(value)) printf(" %s", keys[i]);
    putchar(' ');
    if (json_is_string(value)) {
      fputs(json_string_value(value), stdout);
    } else {
      json_dumpf(value, stdout, JSON_COMPACT | JSON_ENCODE_ANY);
    }
  }
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void print_group(int group, const json_t *records) {
  static custom_plan custom;
  double errors[MOST_RECORDS];
  size_t count = 0;
  printf("\n| %s | Measured us | Estimated us | Error |\n|---|--:|--:|--:|\n", groups[group].name);
  for (size_t i = 0; i < json_array_size(records) && count < MOST_RECORDS; i++) {
    const json_t *record = json_array_get(records, i);
    if (json_object_get(record, "doubt") || !groups[group].plan(record, &custom)) continue;
    double measured = json_number_value(json_object_get(record, "us"));
    double estimated = estimate_us(&custom.plan);
    errors[count++] = fabs(estimated / measured - 1);
    putchar('|');
    print_conditions(record);
    printf(" | %.2f | %.2f | %+.0f%% |\n", measured, estimated, 100 * (estimated / measured - 1));
  }
  if (count == 0) return;
  qsort(errors, count, sizeof errors[0], ascending);
  printf("\n%zu records: median error %.1f%%, worst %.1f%%\n", count,
         50 * (errors[count / 2] + errors[(count - 1) / 2]), 100 * errors[count - 1]);
}

int main(int argc, char **argv) {
  FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
  if (!file) {
    fputs("Usage: bench_estimate TIMINGS.jsonl\n", stderr);
    return 2;
  }
  json_t *records = json_array();
  while (json_array_append_new(records, json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL)) == 0) continue;
  fclose(file);
  for (int group = 0; group < WP_COUNT(groups); group++) print_group(group, records);
  json_decref(records);
  return EXIT_SUCCESS;
}
