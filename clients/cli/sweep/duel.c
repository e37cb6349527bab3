#include "clients/cli/sweep/duel.h"

#include <stdlib.h>
#include <string.h>

#include "clients/cli/sweep/sample.h"
#include "clients/cli/view/progress.h"
#include "clients/cli/workload/pipeline.h"

enum { DUELS_IN_FLIGHT = 8, SMALLEST_SAMPLE = 64 };

void wp_estimate_add(wp_sweep_estimate *sum, const wp_sweep_estimate *estimate, double weight) {
  sum->time_us += weight * estimate->time_us;
  sum->low_us += weight * estimate->low_us;
  sum->high_us += weight * estimate->high_us;
}

static const char *plain_verdict(const wp_sweep_estimate *baseline, const wp_sweep_estimate *candidate) {
  bool gains = candidate->time_us < baseline->time_us;
  const wp_sweep_estimate *faster = gains ? candidate : baseline;
  const wp_sweep_estimate *slower = gains ? baseline : candidate;
  if (slower->time_us <= WP_LEAST_GAIN * faster->time_us) return "same";
  if (faster->high_us > slower->low_us) return "unjudged";
  return gains ? "better" : "worse";
}

wp_duel wp_duel_begin(const wp_sweep *sweep, size_t first_job, size_t end_job, int baseline, int candidate) {
  wp_duel duel = {first_job, end_job, baseline, candidate};
  for (size_t job = first_job; job < end_job; job++) {
    const wp_sweep_cell *before = wp_sweep_cell_at(sweep, job, baseline);
    const wp_sweep_cell *after = wp_sweep_cell_at(sweep, job, candidate);
    if (!before->has_estimate || !after->has_estimate) continue;
    duel.job_count++;
    wp_estimate_add(&duel.baseline_sum, &before->estimate, sweep->workload.jobs[job].weight);
    wp_estimate_add(&duel.candidate_sum, &after->estimate, sweep->workload.jobs[job].weight);
  }
  if (duel.job_count == 0) return duel;
  double after_us = duel.candidate_sum.time_us;
  duel.outcome = json_pack("{sf ss}", "speedup", after_us > 0 ? duel.baseline_sum.time_us / after_us : 1,
                           "verdict", plain_verdict(&duel.baseline_sum, &duel.candidate_sum));
  return duel;
}

static bool is_open(const wp_duel *duel) {
  return strcmp(wp_text_at(duel->outcome, "verdict"), "unjudged") == 0;
}

typedef struct {
  const wp_sweep *sweep;
  wp_duel *duels;
  wp_sample sample;   // of the request that is being made
  size_t *most_jobs;  // for each duel, in its next request; 0 once it needs none
  wp_progress progress;
} judging;

static json_t *next_comparison(void *context, size_t task, const char **method) {
  judging *state = context;
  const wp_duel *duel = &state->duels[task];
  wp_sample *sample = &state->sample;
  if (state->most_jobs[task] == 0) return NULL;
  wp_sample_draw(sample, state->sweep, duel, state->most_jobs[task]);
  state->most_jobs[task] = sample->count;
  if (!sample->is_whole)
    json_object_set_new(duel->outcome, "sampled_jobs", json_integer((json_int_t)sample->count));
  json_t *baseline = json_array();
  json_t *candidate = json_array();
  json_t *weights = json_array();
  for (const wp_sampled_job *each = sample->jobs; each < sample->jobs + sample->count; each++) {
    json_array_append_new(baseline, wp_cell_job(state->sweep, each->baseline));
    json_array_append_new(candidate, wp_cell_job(state->sweep, each->candidate));
    json_array_append_new(weights, json_real(each->weight));
  }
  *method = "compare";
  return json_pack("{s[oo] so sb}", "variants", baseline, candidate, "weights", weights, "total_only", true);
}

static const warpool_kernel *kernel_of_job(void *context, size_t task, size_t job) {
  (void)task;
  const wp_sample *sample = &((judging *)context)->sample;
  if (job < sample->count) return sample->jobs[job].baseline->kernel;
  return sample->jobs[job - sample->count].candidate->kernel;
}

static bool wants_fewer_jobs(const json_t *refusal) {
  const char *code = wp_text_at(refusal, "code");
  return strcmp(code, wp_code_names[WP_TOO_LARGE]) == 0 ||
         strcmp(code, wp_code_names[WP_DEADLINE_EXCEEDED]) == 0;
}

static bool take_comparison(void *context, size_t task, json_t *reply, bool refused) {
  judging *state = context;
  json_t *outcome = state->duels[task].outcome;
  if (refused && wp_refusal_ends_work(state->sweep->session, reply)) return false;
  if (refused && wants_fewer_jobs(reply) && state->most_jobs[task] / 2 >= SMALLEST_SAMPLE) {
    state->most_jobs[task] /= 2;
    return true;
  }
  if (refused) {
    json_object_del(outcome, "sampled_jobs");
    json_object_set(outcome, "error", reply);
  } else {
    const json_t *sides = json_object_get(json_object_get(reply, "total"), "variants");
    wp_copy_fields(outcome, json_array_get(sides, 1), (const char *[]){"verdict", "decided_by", NULL});
  }
  state->most_jobs[task] = 0;
  wp_progress_step(&state->progress);
  return true;
}

bool wp_duels_judge(const wp_sweep *sweep, wp_duel *duels, size_t count) {
  judging state = {
      sweep, duels, {calloc(sweep->workload.count, sizeof(wp_sampled_job))}, calloc(count, sizeof(size_t))};
  bool ok = state.sample.jobs && state.most_jobs;
  if (!ok) wp_session_fail_with(sweep->session, WP_TOO_LARGE, "no memory for the verdicts");
  size_t open = 0;
  for (size_t i = 0; ok && i < count; i++) {
    if (!is_open(&duels[i])) continue;
    state.most_jobs[i] = duels[i].job_count;
    open++;
  }
  if (open > 0) {
    state.progress = wp_progress_start(stderr, 0, open);
    ok = wp_pipeline_run(sweep->session, &(wp_pipeline){&state, count, DUELS_IN_FLIGHT, next_comparison,
                                                        take_comparison, .kernel_of_job = kernel_of_job});
    wp_progress_end(&state.progress);
  }
  free(state.sample.jobs);
  free(state.most_jobs);
  return ok;
}
