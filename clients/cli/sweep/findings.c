#include "clients/cli/sweep/findings.h"

#include <math.h>
#include <string.h>

#include "emulator/base/numbers.h"

static double estimate(const wp_sweep *sweep, size_t job, int variant) {
  const wp_sweep_cell *cell = wp_sweep_cell_at(sweep, job, variant);
  return cell->has_estimate ? cell->estimate.time_us : 0;
}

static const char *strategy_of(const wp_sweep *sweep, size_t job, int variant) {
  return wp_text_at(wp_sweep_cell_at(sweep, job, variant)->row, "strategy");
}

// With the estimate that the findings rest on, which a kept row may not have.
static json_t *describe(const wp_sweep *sweep, size_t job, int variant) {
  json_t *side = wp_row_describe(wp_sweep_row(sweep, job, variant));
  json_object_set_new(side, "estimate_us", json_real(estimate(sweep, job, variant)));
  return side;
}

static bool beats(const wp_sweep *sweep, size_t job, int variant, int rival) {
  double own = estimate(sweep, job, variant);
  double other = estimate(sweep, job, rival);
  return own > 0 && (other == 0 || wp_estimate_exceeds(other, own));
}

// The first of equals.
static int fastest(const wp_sweep *sweep, size_t job) {
  int best = 0;
  for (int i = 1; i < sweep->variants.count; i++) {
    if (beats(sweep, job, i, best)) best = i;
  }
  return best;
}

static json_t *revisions_of(const wp_sweep *sweep, int variant) {
  json_t *seen = json_object();
  json_t *revisions = json_array();
  for (size_t job = 0; job < sweep->workload.count; job++) {
    const char *revision = wp_text_at(wp_sweep_cell_at(sweep, job, variant)->row, "revision");
    if (!*revision || json_object_get(seen, revision)) continue;
    json_object_set_new(seen, revision, json_null());
    json_array_append_new(revisions, json_string(revision));
  }
  json_decref(seen);
  return revisions;
}

static bool is_among_fastest(const wp_sweep *sweep, size_t job, int variant) {
  return wp_sweep_job_is_finished(sweep, job) &&
         estimate(sweep, job, variant) <= WP_LEAST_GAIN * estimate(sweep, job, fastest(sweep, job));
}

// Alone, and under any plausible constants.
static bool wins_outright(const wp_standings *standings, size_t job, int variant) {
  if (fastest(standings->sweep, job) != variant) return false;
  json_t *winner = wp_standings_job_winner(standings, job);
  bool wins = strcmp(wp_text_at(winner, "verdict"), "better") == 0;
  json_decref(winner);
  return wins;
}

static json_t *variant_totals(const wp_standings *standings, int variant) {
  const wp_sweep *sweep = standings->sweep;
  int ran = 0;
  int illegal = 0;
  int failed = 0;
  int leads = 0;
  int wins = 0;
  int pairs = 0;
  double logs = 0;
  for (size_t job = 0; job < sweep->workload.count; job++) {
    const json_t *row = wp_sweep_row(sweep, job, variant);
    const char *code = wp_row_error(row);
    bool is_illegal = strcmp(code, wp_code_names[WP_ILLEGAL_TILING]) == 0;
    if (is_illegal) {
      illegal++;
    } else if (*code) {
      failed++;
    } else if (row) {
      ran++;
    }
    if (estimate(sweep, job, variant) == 0) continue;
    if (is_among_fastest(sweep, job, variant)) leads++;
    if (wins_outright(standings, job, variant)) wins++;
    if (estimate(sweep, job, 0) == 0) continue;
    pairs++;
    logs += log(estimate(sweep, job, 0) / estimate(sweep, job, variant));
  }
  json_t *totals = json_pack("{ss so}", "variant", sweep->variants.items[variant].name, "revisions",
                             revisions_of(sweep, variant));
  json_object_update_new(totals, wp_standings_total(standings, variant));
  json_object_update_new(
      totals, json_pack("{si si si si si so?}", "ran", ran, "illegal", illegal, "failed", failed, "fastest",
                        leads, "wins", wins, "speedup", pairs ? json_real(exp(logs / pairs)) : NULL));
  return totals;
}

json_t *wp_sweep_totals(const wp_standings *standings) {
  json_t *totals = json_array();
  for (int i = 0; i < standings->sweep->variants.count; i++)
    json_array_append_new(totals, variant_totals(standings, i));
  return totals;
}

// What is left of a row's job without the keys that must not change its outputs.
static json_t *computation(const json_t *row) {
  static const char *const keys[] = {"name",     "chip",     "cores", "ub_bytes", "revision",
                                     "strategy", "override", "rules", "source",   "constants"};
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

json_t *wp_sweep_spoiled(const wp_sweep *sweep) {
  json_t *spoiled = json_array();
  for (size_t i = 0; i < sweep->cell_count; i++) {
    const wp_sweep_cell *cell = &sweep->cells[i];
    for (size_t at = 0; wp_cell_result(cell) && at < json_array_size(cell->spoilers); at++) {
      json_t *entry = json_object();
      wp_copy_fields(entry, cell->row, (const char *[]){"job_id", "name", "variant", NULL});
      wp_copy_fields(entry, json_array_get(cell->spoilers, at), (const char *[]){"code", "message", NULL});
      json_array_append_new(spoiled, entry);
    }
  }
  return spoiled;
}

int wp_sweep_own_plan_jobs(const wp_sweep *sweep) {
  int count = 0;
  for (size_t job = 0; job < sweep->workload.count; job++) {
    bool is_own = false;
    for (int i = 0; i < sweep->variants.count; i++) is_own |= wp_sweep_cell_at(sweep, job, i)->has_own_plan;
    count += is_own;
  }
  return count;
}

static void add_crossover(const wp_standings *standings, const char *key, size_t from, size_t to,
                          json_t *found) {
  const wp_sweep *sweep = standings->sweep;
  if (!wp_sweep_job_is_finished(sweep, from) || !wp_sweep_job_is_finished(sweep, to)) return;
  int before = fastest(sweep, from);
  int after = fastest(sweep, to);
  if (estimate(sweep, from, before) == 0 || estimate(sweep, to, after) == 0) return;
  bool overtaken = beats(sweep, from, before, after) && beats(sweep, to, after, before);
  if (!overtaken && strcmp(strategy_of(sweep, from, before), strategy_of(sweep, to, after)) == 0) return;
  json_t *sides[] = {describe(sweep, from, before), describe(sweep, to, after)};
  json_object_set_new(sides[0], "winner", wp_standings_job_winner(standings, from));
  json_object_set_new(sides[1], "winner", wp_standings_job_winner(standings, to));
  json_array_append_new(found, json_pack("{ss so so}", "key", key, "from", sides[0], "to", sides[1]));
}

json_t *wp_sweep_crossovers(const wp_standings *standings) {
  const wp_sweep *sweep = standings->sweep;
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
      size_t position = (job - entry->first) / stride % count;  // among the key's values
      if (position + 1 < count) add_crossover(standings, key, job, job + stride, found);
    }
  }
  return found;
}

static bool was_planners_choice(const wp_sweep *sweep, size_t job, int variant) {
  const json_t *row = wp_sweep_row(sweep, job, variant);
  const char *asked = wp_text_at(json_object_get(row, "job"), "strategy");
  return estimate(sweep, job, variant) > 0 && !json_object_get(row, "source") &&
         (!*asked || strcmp(asked, "auto") == 0);
}

json_t *wp_sweep_moves(const wp_standings *standings) {
  const wp_sweep *sweep = standings->sweep;
  json_t *moves = json_array();
  for (size_t job = 0; job < sweep->workload.count; job++) {
    const char *before = strategy_of(sweep, job, 0);
    for (int i = 1; i < sweep->variants.count && was_planners_choice(sweep, job, 0); i++) {
      const char *after = strategy_of(sweep, job, i);
      if (!was_planners_choice(sweep, job, i) || strcmp(before, after) == 0) continue;
      json_t *move = json_pack("{so so}", "from", describe(sweep, job, 0), "to", describe(sweep, job, i));
      json_object_update_new(move, wp_standings_against_first(standings, job, i));
      json_array_append_new(moves, move);
    }
  }
  return moves;
}
