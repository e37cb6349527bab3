#include "emulator/model/calibration/findings.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "emulator/ops/plan.h"

enum { ADVISED_JOBS = 20, WARNING_BYTES = 400 };
#define OUTLIER_DEVIATIONS 5.0
#define OUTLIER_FACTOR 1.5  // at least, between a time and its fitted estimate
#define LONE_FACTOR 2.0     // between a time and what the other jobs predict
#define MOST_ERROR 1e15     // JSON has no infinity
#define UNIT_FACTOR 1000.0  // between one unit of time and the next
#define POOR_ERROR 0.15

#define SETTLED_WIDTH 0.3  // as a logarithm: about 15% either way
#define SETTLED_SHARE 0.5  // of the width of its range
#define SETTLED_VARIANCE 0.5
#define LEAST_CURVATURE 0.01   // of a constant that shows in the times at all
#define TELLING_CURVATURE 3.0  // of one that they would settle if the others were known
#define LEAST_CORRELATION 0.3

typedef enum { FIXED, SETTLED, TIED, WEAK, UNSEEN } standing;
static const char *const standing_names[] = {
    [FIXED] = "fixed", [SETTLED] = "settled", [TIED] = "tied", [WEAK] = "weak", [UNSEEN] = "unseen"};

// To four digits, which must not take it out of its range.
static double value_at(const wp_leeway *leeway, wp_constant constant, const wp_point *point) {
  const wp_constant_range *range = &leeway->fit->sample.prior->ranges[constant];
  const double value = wp_prior_value(leeway->fit->sample.prior, constant, point->of[constant]);
  const double marks[] = {range->value, range->low, range->high};
  for (int i = 0; i < WP_COUNT(marks); i++) {
    if (fabs(value - marks[i]) <= 1e-3 * marks[i] + 1e-12) return marks[i];
  }
  char digits[32];
  snprintf(digits, sizeof digits, "%.4g", value);
  return strtod(digits, NULL);
}

static bool move_together(const wp_leeway *leeway, int a, int b) {
  const wp_point *rows = leeway->covariance.rows;
  return a != b && fabs(rows[a].of[b]) >= LEAST_CORRELATION * sqrt(rows[a].of[a] * rows[b].of[b]);
}

static double width_of(const wp_bounds *box, int constant) {
  return box->high.of[constant] - box->low.of[constant];
}

static standing standing_of(const wp_leeway *leeway, int i) {
  const wp_prior *prior = leeway->fit->sample.prior;
  const double curvature = leeway->fit->best.curvature.rows[i].of[i];
  const double width = width_of(&leeway->box, i);
  if (width == 0) return FIXED;
  if (leeway->covariance.rows[i].of[i] <= SETTLED_VARIANCE &&
      width <= fmax(SETTLED_WIDTH / prior->scale[i], SETTLED_SHARE * width_of(&prior->plausible, i)))
    return SETTLED;
  for (int other = 0; other < WP_CONSTANT_COUNT && curvature >= TELLING_CURVATURE; other++) {
    if (move_together(leeway, i, other)) return TIED;
  }
  return curvature < LEAST_CURVATURE ? UNSEEN : WEAK;
}

static void write_row(const wp_leeway *leeway, int i, wp_writer *out) {
  const standing status = standing_of(leeway, i);
  out->begin_map(out, NULL);
  out->text(out, "constant", wp_name_at(wp_constant_keys, i));
  out->text(out, "status", standing_names[status]);
  out->real(out, "before", leeway->fit->sample.prior->ranges[i].value);
  out->real(out, "value", value_at(leeway, i, &leeway->fit->best.point));
  out->real(out, "low", value_at(leeway, i, &leeway->box.low));
  out->real(out, "high", value_at(leeway, i, &leeway->box.high));
  out->begin_list(out, "moves_with");
  for (int other = 0; other < WP_CONSTANT_COUNT && status == TIED; other++) {
    if (move_together(leeway, i, other)) out->text(out, NULL, wp_name_at(wp_constant_keys, other));
  }
  out->end(out);
  out->end(out);
}

// Adds `constants`, as a job takes them, and `fitted`. Returns the values as they are written.
static wp_timing write_constants(const wp_leeway *leeway, wp_writer *out) {
  const wp_prior *prior = leeway->fit->sample.prior;
  wp_timing fitted;
  wp_job job = {.constants.ranges.given = true};
  for (int i = 0; i < WP_CONSTANT_COUNT; i++) {
    fitted.of[i] = value_at(leeway, i, &leeway->fit->best.point);
    job.constants.of[i] = (wp_real){prior->ranges[i].evidence != WP_ABSENT, fitted.of[i]};
    if (width_of(&prior->allowed, i) == 0) continue;
    job.constants.ranges.of[i] =
        (wp_interval){value_at(leeway, i, &leeway->box.low), value_at(leeway, i, &leeway->box.high)};
  }
  wp_job_write(&job, out);
  out->begin_list(out, "fitted");
  for (int i = 0; i < WP_CONSTANT_COUNT; i++) {
    if (job.constants.of[i].given) write_row(leeway, i, out);
  }
  out->end(out);
  return fitted;
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double wp_quantile(double *values, int count, double share) {
  qsort(values, (size_t)count, sizeof *values, ascending);
  return values[(int)ceil(share * count) - 1];
}

// Returns the median.
static double write_errors(const wp_findings *findings, bool is_after, wp_writer *out) {
  const int count = findings->given->count;
  for (int job = 0; job < count; job++) {
    const wp_prediction *prediction = &findings->predictions[job];
    const double time_us = is_after ? prediction->held_out_us : prediction->before_us;
    findings->scratch[job] = fmin(fabs(time_us / findings->given->measured_us[job] - 1), MOST_ERROR);
  }
  const double median = wp_quantile(findings->scratch, count, 0.5);
  out->begin_map(out, is_after ? "after" : "before");
  out->real(out, "median", median);
  out->real(out, "p90", wp_quantile(findings->scratch, count, 0.9));
  out->real(out, "worst", findings->scratch[count - 1]);
  out->end(out);
  return median;
}

static double factor_between(double a, double b) { return fmax(a / b, b / a); }

static bool is_outlier(const wp_findings *findings, int job, double fitted_us) {
  const double least = fmax(OUTLIER_FACTOR, exp(OUTLIER_DEVIATIONS * findings->leeway->fit->noise));
  return factor_between(fitted_us, findings->given->measured_us[job]) > least;
}

static void write_jobs(const wp_findings *findings, const wp_timing *fitted, wp_writer *out) {
  out->begin_list(out, "jobs");
  for (int job = 0; job < findings->given->count; job++) {
    const wp_plan *plan = findings->given->plans[job];
    const double fitted_us = wp_time_with(&findings->demands[job], fitted);
    out->begin_map(out, NULL);
    if (plan->job.name[0]) out->text(out, "name", plan->job.name);
    out->text(out, "strategy", plan->summary.strategy);
    out->real(out, "measured_us", findings->given->measured_us[job]);
    out->real(out, "before_us", findings->predictions[job].before_us);
    out->real(out, "held_out_us", findings->predictions[job].held_out_us);
    out->real(out, "fitted_us", fitted_us);
    out->boolean(out, "outlier", is_outlier(findings, job, fitted_us));
    out->end(out);
  }
  out->end(out);
}

// `job` is its number, or -1.
__attribute__((format(printf, 4, 5))) static void warn(wp_writer *out, const char *code, int job,
                                                       const char *format, ...) {
  char message[WARNING_BYTES];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  out->begin_map(out, NULL);
  out->text(out, "code", code);
  if (job >= 0) out->integer(out, "job", job);
  out->text(out, "message", message);
  out->end(out);
}

static void warn_of_job(const wp_findings *findings, int job, const wp_timing *fitted, wp_writer *out) {
  const double measured_us = findings->given->measured_us[job];
  const double fitted_us = wp_time_with(&findings->demands[job], fitted);
  const double held_out_us = findings->predictions[job].held_out_us;
  if (is_outlier(findings, job, fitted_us)) {
    const bool is_unit = factor_between(factor_between(measured_us, fitted_us), UNIT_FACTOR) < 3;
    warn(out, "outlier", job, "measured %g us, but the fit gives %.5g us and all but ignores it; %s",
         measured_us, fitted_us, is_unit ? "is it in another unit?" : "check the job and its time");
  } else if (factor_between(held_out_us, measured_us) > LONE_FACTOR) {
    warn(out, "unconfirmed", job,
         "measured %g us, but the other jobs predict %.5g us; the fit follows it, so check it, or time one "
         "like it",
         measured_us, held_out_us);
  }
}

static void warn_of_constant(const wp_prior *prior, wp_constant constant, double value, wp_writer *out) {
  const wp_constant_range *range = &prior->ranges[constant];
  if (value >= range->low && value <= range->high) return;
  warn(out, "out_of_range", -1, "%s is %.4g, outside its plausible range of %.4g to %.4g",
       wp_name_at(wp_constant_keys, (int)constant), value, range->low, range->high);
}

void wp_findings_write(const wp_findings *findings, wp_writer *out) {
  const int count = findings->given->count;
  out->text(out, "chip", wp_device_name(&findings->given->device));
  out->begin_map(out, "held_out_error");
  out->integer(out, "folds", findings->folds);
  const double before = write_errors(findings, false, out);
  const double after = write_errors(findings, true, out);
  out->end(out);
  const wp_timing fitted = write_constants(findings->leeway, out);
  write_jobs(findings, &fitted, out);
  out->begin_list(out, "warnings");
  if (count < ADVISED_JOBS)
    warn(out, "few_jobs", -1, "%d jobs settle few constants, and say little of the error; time about 30",
         count);
  if (after >= before) {
    warn(out, "no_gain", -1,
         "the fit predicts jobs that were left out of it no better than the constants before it");
  } else if (after > POOR_ERROR) {
    warn(out, "poor_fit", -1, "no constants explain these times well; the ranges do not cover that error");
  }
  for (int job = 0; job < count; job++) warn_of_job(findings, job, &fitted, out);
  for (int i = 0; i < WP_CONSTANT_COUNT; i++)
    warn_of_constant(findings->leeway->fit->sample.prior, i, fitted.of[i], out);
  out->end(out);
  out->text(out, "note", WP_ESTIMATE_NOTE);
}

int64_t wp_findings_bytes(int job_count) {
  enum { ROW_ENTRIES = 20, ROW_BYTES = ROW_ENTRIES * WP_ENTRY_BYTES + WP_LABEL_BYTES + WARNING_BYTES };
  return (int64_t)(job_count + WP_CONSTANT_COUNT + 4) * ROW_BYTES;
}
