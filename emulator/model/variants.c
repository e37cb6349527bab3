// Compares variants on each job, and on the weighted total. Such a row holds each variant against the first,
// and its winner against the runner-up.
#include <stdlib.h>

#include "emulator/model/comparison.h"
#include "emulator/model/survey.h"

typedef struct {
  wp_task task;
  wp_variant_plans given;
  wp_survey survey;
  int compared;  // of `results`
  wp_comparer comparer;
  // Each job's row and then the total's. The first variant needs no comparison, so its place has the
  // winner's.
  wp_comparison results[];
} comparing;

static int result_count(const wp_variant_plans *variants) {
  return (variants->job_count + 1) * variants->variant_count;
}

static wp_weighted_demands workload_at(const comparing *self, int row, int variant) {
  const int jobs = self->given.job_count;
  const wp_demand *demands = self->survey.demands + variant * jobs;
  return row < jobs ? (wp_weighted_demands){demands + row, NULL, 1}
                    : (wp_weighted_demands){demands, self->given.weights, jobs};
}

// The first of the fastest, leaving one out.
static int fastest_in(const comparing *self, int row, int except) {
  int fastest = -1;
  double least_us = 0;
  for (int variant = 0; variant < self->given.variant_count; variant++) {
    const double time_us = wp_weighted_range(workload_at(self, row, variant)).time_us;
    if (variant == except || (fastest >= 0 && time_us >= least_us)) continue;
    fastest = variant;
    least_us = time_us;
  }
  return fastest < 0 ? except : fastest;
}

static void begin_comparison(comparing *self) {
  const int row = self->compared / self->given.variant_count;
  const int variant = self->compared % self->given.variant_count;
  const int candidate = variant > 0 ? variant : fastest_in(self, row, -1);
  const int baseline = variant > 0 ? 0 : fastest_in(self, row, candidate);
  wp_comparer_begin(&self->comparer, workload_at(self, row, baseline), workload_at(self, row, candidate));
}

static wp_task_state advance(wp_task *task, wp_slice slice, wp_error *error) {
  comparing *self = (comparing *)task;
  const wp_task_state state = wp_survey_advance(&self->survey, slice.until_ns, error);
  if (state == WP_TASK_FAILED) {
    const int jobs = self->given.job_count;
    wp_error_append(error, "; in variants[%d][%d]", self->survey.done / jobs, self->survey.done % jobs);
  }
  if (state != WP_TASK_DONE) return state;
  while (self->compared < result_count(&self->given)) {
    if (self->comparer.stage == WP_COMPARED) begin_comparison(self);
    if (wp_comparer_advance(&self->comparer, slice.until_ns))
      self->results[self->compared++] = self->comparer.result;
    if (wp_now_ns() >= slice.until_ns) break;
  }
  return self->compared < result_count(&self->given) ? WP_TASK_RUNNING : WP_TASK_DONE;
}

static void write_row(const comparing *self, int row, const char *key, wp_writer *out) {
  const wp_comparison *results = self->results + row * self->given.variant_count;
  const int winner = fastest_in(self, row, -1);
  out->begin_map(out, key);
  out->begin_list(out, "variants");
  for (int variant = 0; variant < self->given.variant_count; variant++) {
    out->begin_map(out, NULL);
    wp_time_range_write(wp_weighted_range(workload_at(self, row, variant)), out);
    wp_comparison_write(variant > 0 ? &results[variant] : &(wp_comparison){WP_SAME, 1}, out);
    out->end(out);
  }
  out->end(out);
  if (!self->given.total_only) {
    out->begin_map(out, "winner");
    out->integer(out, "variant", winner);
    out->integer(out, "runner_up", fastest_in(self, row, winner));
    wp_comparison_write(&results[0], out);
    out->end(out);
  }
  out->end(out);
}

static void report(const wp_task *task, wp_writer *out) {
  const comparing *self = (const comparing *)task;
  write_row(self, self->given.job_count, "total", out);
  out->begin_list(out, "jobs");
  for (int row = 0; !self->given.total_only && row < self->given.job_count; row++)
    write_row(self, row, NULL, out);
  out->end(out);
  out->text(out, "note", WP_ESTIMATE_NOTE);
}

static void destroy(wp_task *task) {
  comparing *self = (comparing *)task;
  wp_survey_release(&self->survey);
  free(self->survey.demands);
  free(self);
}

static size_t task_bytes(const wp_variant_plans *variants) {
  return sizeof(comparing) + (size_t)result_count(variants) * sizeof(wp_comparison);
}

wp_task_needs wp_compare_needs(const wp_variant_plans *variants) {
  const int64_t entries =
      (result_count(variants) + variants->job_count + 2) * (int64_t)(WP_COMPARISON_ENTRIES + 4);
  return (wp_task_needs){(int64_t)task_bytes(variants) +
                             wp_survey_bytes(variants->plans, variants->variant_count * variants->job_count),
                         entries * WP_ENTRY_BYTES};
}

wp_task *wp_compare_start(const wp_variant_plans *variants) {
  const int count = variants->variant_count * variants->job_count;
  comparing *self = malloc(task_bytes(variants));
  if (!self) return NULL;
  *self = (comparing){{advance, report, destroy},
                      *variants,
                      {variants->plans, calloc((size_t)count, sizeof(wp_demand)), count}};
  if (variants->total_only) self->compared = count + 1;  // past the jobs' rows and the total's winner
  if (self->survey.demands) return &self->task;
  destroy(&self->task);
  return NULL;
}
