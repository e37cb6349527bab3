// Prints the estimate beside published times of real chips. record.h gives the records' format.
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "emulator/model/calibration/findings.h"
#include "tests/bench/estimate/record.h"
#include "tests/bench/estimate/trials.h"

enum { MOST_TRIALS = 1024 };

static const struct {
  const char *name;
  trial_runner *run;
  bool is_fitted;  // by fit_timing
} kinds[] = {{"empty kernels", run_empty},
             {"DMA reads", run_dma_reads},
             {"add and maximum jobs", run_vector_job},
             {"add and maximum kernels", run_ub_vector_kernel},
             {"SIMT copies", run_copy, true},
             {"SIMT adds", run_add, true},
             {"SIMT gathers", run_gather, true},
             {"SIMT sparse products", run_sparse_matvec, true},
             {"one warp's loads", run_warp_loads, true},
             {"SIMT transposes", run_transpose}};

static trial trials[MOST_TRIALS];
static int trial_count;

// Keeps the records that a kernel here can express, and that nobody doubts.
static void run_records(const json_t *records) {
  for (size_t i = 0; i < json_array_size(records); i++) {
    const json_t *record = json_array_get(records, i);
    for (int kind = 0; kind < WP_COUNT(kinds) && !json_object_get(record, "doubt"); kind++) {
      trial run = {
          .record = record, .measured_us = json_number_value(json_object_get(record, "us")), .kind = kind};
      if (!kinds[kind].run(record, &run)) continue;
      if (trial_count == MOST_TRIALS) errx(EXIT_FAILURE, "there are over %d records to run", MOST_TRIALS);
      trials[trial_count++] = run;
    }
  }
}

static void print_conditions(const json_t *record) {
  enum { UNLABELLED_KEYS = 3 };  // the first
  static const char *const keys[] = {"op",   "shapes",     "dtype",         "blocks", "cores",
                                     "tile", "tile_elems", "double_buffer", "impl"};
  for (int i = 0; i < WP_COUNT(keys); i++) {
    const json_t *value = json_object_get(record, keys[i]);
    if (!value || json_is_null(value) || (json_is_array(value) && json_array_size(value) == 0)) continue;
    if (i >= UNLABELLED_KEYS && !json_is_string(value)) printf(" %s", keys[i]);
    putchar(' ');
    if (json_is_string(value)) {
      fputs(json_string_value(value), stdout);
    } else {
      json_dumpf(value, stdout, JSON_COMPACT | JSON_ENCODE_ANY);
    }
  }
  const int64_t alignment = number_after(record, "kernel", "aligned to ");
  if (alignment) printf(", aligned to %ld", alignment);
}

static wp_timing timing_at(const trial *run, double place) {
  const wp_scenario scenario = wp_scenario_at(place);
  return wp_timing_in(&run->demand.launch.device, &scenario);
}

static double error_of(const trial *run, const wp_timing *timing) {
  return 100 * (estimate_of(run, timing) / run->measured_us - 1);
}

static void print_summary(const char *title, double *errors, int count) {
  if (count == 0) return;
  for (int i = 0; i < count; i++) errors[i] = fabs(errors[i]);
  const double lower_median = wp_quantile(errors, count, 0.5);
  printf("%s, %d records: median error %.1f%%, worst %.1f%%\n", title, count,
         (errors[count / 2] + lower_median) / 2, errors[count - 1]);
}

static void print_estimates(void) {
  double errors[MOST_TRIALS];
  int count = 0;
  int inside = 0;
  for (int kind = 0; kind < WP_COUNT(kinds); kind++) {
    const int first = count;
    for (const trial *run = trials; run < trials + trial_count; run++) {
      if (run->kind != kind) continue;
      if (count == first)
        printf("| %s | Measured us | Estimated us | Error |\n|---|--:|--:|--:|\n", kinds[kind].name);
      const wp_timing favourable = timing_at(run, -1), usual = timing_at(run, 0),
                      unfavourable = timing_at(run, 1);
      if (error_of(run, &favourable) <= 0 && error_of(run, &unfavourable) >= 0) inside++;
      errors[count++] = error_of(run, &usual);
      putchar('|');
      print_conditions(run->record);
      printf(" | %.2f | %.2f | %+.0f%% |\n", run->measured_us, estimate_of(run, &usual),
             error_of(run, &usual));
    }
    if (count == first) continue;
    putchar('\n');
    print_summary(kinds[kind].name, errors + first, count - first);
    putchar('\n');
  }
  print_summary("All", errors, count);
  printf("%d lie between low_us and high_us\n", inside);
}

// Fits without each part in turn, and predicts it. The parts are single records, or whole kinds.
static void print_left_out(const trial *const *fitted, int count, bool by_kind) {
  double errors[MOST_TRIALS];
  int predicted = 0;
  for (int part = 0; part < (by_kind ? WP_COUNT(kinds) : count); part++) {
    const trial *kept[MOST_TRIALS];
    int kept_count = 0;
    for (int i = 0; i < count; i++) {
      if ((by_kind ? fitted[i]->kind : i) != part) kept[kept_count++] = fitted[i];
    }
    if (kept_count == 0 || kept_count == count) continue;
    const wp_timing timing = fit_timing(kept, kept_count);
    const int first = predicted;
    for (int i = 0; i < count; i++) {
      if ((by_kind ? fitted[i]->kind : i) == part) errors[predicted++] = error_of(fitted[i], &timing);
    }
    if (by_kind) print_summary(kinds[part].name, errors + first, predicted - first);
  }
  print_summary(by_kind ? "Each kind left out" : "Each record left out", errors, predicted);
}

static void print_fit(void) {
  const trial *fitted[MOST_TRIALS];
  int count = 0;
  for (const trial *run = trials; run < trials + trial_count; run++) {
    if (kinds[run->kind].is_fitted) fitted[count++] = run;
  }
  if (count == 0) return;
  const wp_timing timing = fit_timing(fitted, count);
  printf("\nFitted to %d records:\n", count);
  for (int i = 0; i < FITTED_COUNT; i++)
    printf("%s %.3g\n", wp_name_at(wp_constant_keys, fitted_constants[i]), timing.of[fitted_constants[i]]);
  putchar('\n');
  print_left_out(fitted, count, true);
  print_left_out(fitted, count, false);
}

static void read_records(const char *path, json_t *records) {
  FILE *file = fopen(path, "r");
  if (!file) err(2, "%s", path);
  while (json_array_append_new(records, json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL)) == 0) continue;
  if (!feof(file)) errx(2, "%s has a line that is not JSON", path);
  fclose(file);
}

int main(int argc, char **argv) {
  const bool fits = argc > 1 && strcmp(argv[1], "--fit") == 0;
  const int first_file = fits ? 2 : 1;
  if (argc <= first_file) errx(2, "usage: bench_estimate [--fit] TIMINGS.jsonl...");
  json_t *records = json_array();
  for (int i = first_file; i < argc; i++) read_records(argv[i], records);
  run_records(records);
  print_estimates();
  if (fits) print_fit();
  json_decref(records);
  return EXIT_SUCCESS;
}
