#include "clients/cli/sweep/findings.h"

#include <math.h>
#include <string.h>

#include "emulator/base/numbers.h"

static double estimate(const wp_sweep *sweep, size_t job, int variant) {
  return wp_row_estimate(wp_sweep_row(sweep, job, variant));
}

static bool beats(const wp_sweep *sweep, size_t job, int variant, int rival) {
  double own = estimate(sweep, job, variant);
  double other = estimate(sweep, job, rival);
  return own > 0 && (other == 0 || wp_estimate_exceeds(other, own));
}

// Only then is it known which variant is the fastest.
static bool is_finished(const wp_sweep *sweep, size_t job) {
  for (int i = 0; i < sweep->variants.count; i++) {
    if (!wp_sweep_row(sweep, job, i)) return false;
  }
  return true;
}

// The first of equals.
static int fastest(const wp_sweep *sweep, size_t job) {
  int best = 0;
  for (int i = 1; i < sweep->variants.count; i++) {
    if (beats(sweep, job, i, best)) best = i;
  }
  return best;
}

static json_t *variant_totals(const wp_sweep *sweep, int variant) {
  int ran = 0;
  int illegal = 0;
  int failed = 0;
  int wins = 0;
  int pairs = 0;
  double logs = 0;
  for (size_t job = 0; job < sweep->workload.count; job++) {
    const json_t *row = wp_sweep_row(sweep, job, variant);
    const char *code = wp_row_error(row);
    bool is_illegal = strcmp(code, wp_code_names[WP_ILLEGAL_TILING]) == 0;
    ran += row && !*code;
    illegal += is_illegal;
    failed += *code && !is_illegal;
    if (estimate(sweep, job, variant) == 0) continue;
    wins += is_finished(sweep, job) && !beats(sweep, job, fastest(sweep, job), variant);
    if (estimate(sweep, job, 0) == 0) continue;
    pairs++;
    logs += log(estimate(sweep, job, 0) / estimate(sweep, job, variant));
  }
  return json_pack("{ss si si si si so?}", "variant", sweep->variants.items[variant].name, "ran", ran,
                   "illegal", illegal, "failed", failed, "fastest", wins, "speedup",
                   pairs ? json_real(exp(logs / pairs)) : NULL);
}

json_t *wp_sweep_totals(const wp_sweep *sweep) {
  json_t *totals = json_array();
  for (int i = 0; i < sweep->variants.count; i++) json_array_append_new(totals, variant_totals(sweep, i));
  return totals;
}

// What is left of a row's job without the keys that must not change its outputs.
static json_t *computation(const json_t *row) {
  static const char *const keys[] = {"name",     "chip",     "cores", "ub_bytes", "revision",
                                     "strategy", "override", "rules", "source"};
  json_t *job = json_copy(json_object_get(row, "job"));
  for (int i = 0; i < WP_COUNT(keys); i++) json_object_del(job, keys[i]);
  return job;
}

// The job's first row that ran the same computation, which may be the variant's own.
static const json_t *reference_row(const wp_sweep *sweep, size_t job, int variant) {
  const json_t *found = wp_sweep_row(sweep, job, variant);
  json_t *own = computation(found);
  for (int i = variant - 1; i >= 0; i--) {
    const json_t *row = wp_sweep_row(sweep, job, i);
    json_t *other = computation(row);
    if (json_object_get(row, "digests") && json_equal(own, other)) found = row;
    json_decref(other);
  }
  json_decref(own);
  return found;
}

json_t *wp_sweep_mismatches(const wp_sweep *sweep) {
  json_t *mismatches = json_array();
  for (size_t job = 0; job < sweep->workload.count; job++) {
    for (int i = 1; i < sweep->variants.count; i++) {
      const json_t *row = wp_sweep_row(sweep, job, i);
      if (!json_object_get(row, "digests")) continue;
      const json_t *reference = reference_row(sweep, job, i);
      if (json_equal(json_object_get(row, "digests"), json_object_get(reference, "digests"))) continue;
      json_array_append_new(mismatches, json_pack("{ss ss ss}", "name", wp_text_at(row, "name"), "variant",
                                                  wp_text_at(row, "variant"), "differs_from",
                                                  wp_text_at(reference, "variant")));
    }
  }
  return mismatches;
}

static void add_crossover(const wp_sweep *sweep, const char *key, size_t from, size_t to, json_t *found) {
  if (!is_finished(sweep, from) || !is_finished(sweep, to)) return;
  int before = fastest(sweep, from);
  int after = fastest(sweep, to);
  const json_t *old = wp_sweep_row(sweep, from, before);
  const json_t *new = wp_sweep_row(sweep, to, after);
  if (wp_row_estimate(old) == 0 || wp_row_estimate(new) == 0) return;
  bool overtaken = beats(sweep, from, before, after) && beats(sweep, to, after, before);
  if (overtaken || strcmp(wp_text_at(old, "strategy"), wp_text_at(new, "strategy")) != 0)
    json_array_append_new(
        found, json_pack("{ss so so}", "key", key, "from", wp_row_describe(old), "to", wp_row_describe(new)));
}

json_t *wp_sweep_crossovers(const wp_sweep *sweep) {
  json_t *found = json_array();
  for (size_t job = 0; job < sweep->workload.count; job++) {
    const wp_workload_job *entry = &sweep->workload.jobs[job];
    const char *key;
    json_t *values;
    size_t stride = 1;
    json_object_foreach(entry->grid, key, values) stride *= json_array_size(values);
    json_object_foreach(entry->grid, key, values) {
      size_t count = json_array_size(values);
      stride /= count;
      if ((job - entry->first) / stride % count + 1 < count)
        add_crossover(sweep, key, job, job + stride, found);
    }
  }
  return found;
}

static bool was_planners_choice(const json_t *row) {
  const char *asked = wp_text_at(json_object_get(row, "job"), "strategy");
  return wp_row_estimate(row) > 0 && !json_object_get(row, "source") &&
         (!*asked || strcmp(asked, "auto") == 0);
}

json_t *wp_sweep_moves(const wp_sweep *sweep) {
  json_t *moves = json_array();
  for (size_t job = 0; job < sweep->workload.count; job++) {
    const json_t *from = wp_sweep_row(sweep, job, 0);
    for (int i = 1; i < sweep->variants.count && was_planners_choice(from); i++) {
      const json_t *to = wp_sweep_row(sweep, job, i);
      if (!was_planners_choice(to) || strcmp(wp_text_at(from, "strategy"), wp_text_at(to, "strategy")) == 0)
        continue;
      json_array_append_new(
          moves, json_pack("{so so sf}", "from", wp_row_describe(from), "to", wp_row_describe(to), "speedup",
                           wp_row_estimate(from) / wp_row_estimate(to)));
    }
  }
  return moves;
}
