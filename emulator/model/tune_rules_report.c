// A finished search for rules as a reply.
#include "emulator/model/tune_rules.h"
#include "emulator/ops/catalog.h"

typedef struct {
  const wp_rule_choices *rules;
  const wp_rule_outcome *fitted, *held_out;
} advice;

static advice advice_of(const wp_rule_tuning *tuning, wp_temper temper) {
  const wp_rule_outcome *outcomes = &tuning->outcomes[1 + temper * WP_TESTS];
  return (advice){&tuning->found[temper][WP_FOLDS], &outcomes[WP_ON_ALL], &outcomes[WP_HELD_OUT]};
}

// Rules must pass both tests, so they get the weaker verdict. The speed-up is that of all jobs.
static wp_comparison judge(advice given) {
  wp_comparison result = given.fitted->comparison;
  if (!wp_gains(&given.held_out->comparison)) result.verdict = WP_SAME;
  if (result.verdict == WP_BETTER) result = given.held_out->comparison;
  result.speedup = given.fitted->comparison.speedup;
  return result;
}

static int rank_of(advice given) {
  const wp_comparison comparison = judge(given);
  return wp_gain_rank(&comparison);
}

static void write_changes(const wp_rule_tuning *tuning, const wp_rule_choices *rules, wp_writer *out) {
  const wp_rule_space *space = &tuning->trials.space;
  wp_job job = {0};
  wp_rule_space_apply(space, rules, &job);
  out->begin_map(out, "rules");
  wp_job_write_keys(&job, wp_rule_keys, out);
  out->end(out);
  out->begin_list(out, "changes");
  for (int i = 0; i < space->count; i++) {
    if (rules->of[i] == space->vendor.of[i]) continue;
    out->begin_map(out, NULL);
    out->text(out, "rule", space->keys[i]->name);
    out->integer(out, "vendor", space->knobs[i].values[space->vendor.of[i]]);
    out->integer(out, "best", space->knobs[i].values[rules->of[i]]);
    out->boolean(out, "changes_kernel", space->ranges[i]->changes_kernel);
    out->text(out, "meaning", space->keys[i]->help);
    out->end(out);
  }
  out->end(out);
}

static void write_total(const wp_rule_tuning *tuning, const char *key, const wp_rule_outcome *outcome,
                        wp_writer *out) {
  out->begin_map(out, key);
  wp_time_range_write(wp_weighted_range(wp_outcome_workload(tuning, outcome)), out);
  if (outcome != tuning->outcomes) wp_comparison_write(&outcome->comparison, out);
  out->end(out);
}

static void write_plan(const char *key, const wp_rule_outcome *outcome, int job, wp_writer *out) {
  out->begin_map(out, key);
  out->text(out, "strategy", outcome->plans[job].strategy->name);
  out->real(out, "time_us", wp_usual_time(&outcome->demands[job]));
  out->end(out);
}

static void write_moves(const wp_rule_tuning *tuning, const wp_rule_outcome *outcome, wp_writer *out) {
  const wp_rule_workload *workload = &tuning->trials.workload;
  out->begin_list(out, "moves");
  for (int job = 0; job < workload->count; job++) {
    if (outcome->plans[job].identity == tuning->outcomes[0].plans[job].identity) continue;
    out->begin_map(out, NULL);
    out->integer(out, "job", job);
    out->real(out, "weight", workload->weights[job]);
    write_plan("vendor", tuning->outcomes, job, out);
    write_plan("best", outcome, job, out);
    out->end(out);
  }
  out->end(out);
}

static void write_advice(const wp_rule_tuning *tuning, advice given, wp_writer *out) {
  const wp_comparison comparison = judge(given);
  wp_advice_write(&comparison, out);
  write_changes(tuning, given.rules, out);
  write_total(tuning, "best", given.fitted, out);
  write_total(tuning, "held_out", given.held_out, out);
  write_moves(tuning, given.fitted, out);
}

static int count_own_plans(const wp_rule_tuning *tuning) {
  int count = 0;
  for (int job = 0; job < tuning->trials.workload.count; job++)
    count += tuning->outcomes[0].plans[job].is_own;
  return count;
}

int64_t wp_rule_tuning_report_bytes(int job_count) {
  enum { FIXED_ENTRIES = 512, MOVE_ENTRIES = 8 };
  return (FIXED_ENTRIES + 2 * (int64_t)job_count * MOVE_ENTRIES) * WP_ENTRY_BYTES;
}

void wp_rule_tuning_write(const wp_rule_tuning *tuning, wp_writer *out) {
  advice fastest = advice_of(tuning, WP_BOLD);
  advice other = advice_of(tuning, WP_CAUTIOUS);
  if (other.fitted->comparison.speedup > fastest.fitted->comparison.speedup) {
    other = fastest;
    fastest = advice_of(tuning, WP_CAUTIOUS);
  }
  advice advised = rank_of(other) > rank_of(fastest) ? other : fastest;
  if (rank_of(advised) == 0)
    advised = (advice){&tuning->trials.space.vendor, tuning->outcomes, tuning->outcomes};
  out->text(out, "op", tuning->leader->op->name);
  out->text(out, "revision", wp_revision_names[tuning->leader->planner->revision]);
  write_total(tuning, "vendor", tuning->outcomes, out);
  write_advice(tuning, advised, out);
  if (fastest.fitted->comparison.speedup > advised.fitted->comparison.speedup &&
      wp_gains(&fastest.fitted->comparison)) {
    out->begin_map(out, "fastest");
    write_advice(tuning, fastest, out);
    out->end(out);
  }
  out->integer(out, "job_count", tuning->trials.workload.count);
  out->integer(out, "own_plan_jobs", count_own_plans(tuning));
  out->integer(out, "folds", tuning->trials.fold_count);
  out->integer(out, "evaluated", tuning->trials.evaluated);
  out->text(out, "note", WP_ESTIMATE_NOTE);
}
