// A finished search as a reply.
#include <math.h>
#include <stdio.h>

#include "emulator/model/profile_report.h"
#include "emulator/model/tune.h"
#include "emulator/ops/catalog.h"

enum { MOST_DIFFERENCES = 6 };

static void write_choice(const wp_candidate *candidate, wp_writer *out) {
  out->text(out, "strategy", candidate->strategy->name);
  out->begin_map(out, "override");
  wp_job_write_keys(&(wp_job){.override = candidate->override}, wp_override_keys, out);
  out->end(out);
  out->text(out, "bound", candidate->bound);
  out->integer(out, "steps", candidate->steps);
}

static void write_candidates(const wp_tuning *tuning, wp_writer *out) {
  out->begin_list(out, "candidates");
  for (int64_t i = 0; i < tuning->candidate_count; i++) {
    out->begin_map(out, NULL);
    write_choice(&tuning->candidates[i], out);
    out->real(out, "time_us", tuning->candidates[i].time_us);
    out->end(out);
  }
  out->end(out);
}

static void write_finalist(const wp_finalist *finalist, wp_writer *out) {
  write_choice(finalist->candidate, out);
  wp_time_range_write(wp_time_range_of(&finalist->demand), out);
  wp_comparison_write(&finalist->comparison, out);
  out->boolean(out, "changes_kernel", finalist->candidate->changes_kernel);
}

// What it takes to use a plan. Where its strategy is not the planner's choice, the planner says why.
static void write_usage(const wp_plan *plan, const wp_plan *vendor, wp_writer *out) {
  out->integer(out, "tiling_key", plan->tiling_key);
  out->integer(out, "block_dim", plan->block_dim);
  wp_plan_write_review(plan, out);
  for (int i = 0; plan->strategy != vendor->strategy && i < vendor->considered_count; i++) {
    if (vendor->considered[i].name == plan->strategy->name)
      out->text(out, "passed_over", vendor->considered[i].text);
  }
  wp_job job = plan->job;
  if (plan->block_dim > 0) snprintf(job.strategy, sizeof job.strategy, "%s", plan->strategy->name);
  snprintf(job.revision, sizeof job.revision, "%s", wp_revision_names[plan->planner->revision]);
  out->begin_map(out, "job");
  wp_job_write(&job, out);
  out->end(out);
}

static void write_contender(const char *key, const wp_contender *contender, const wp_plan *vendor,
                            wp_writer *out) {
  const wp_plan *plan = &contender->plan;
  out->begin_map(out, key);
  write_choice(&(wp_candidate){plan->strategy, plan->job.override,
                               .steps = wp_profile_total(&contender->profile).of[WP_STEPS],
                               .bound = wp_estimate_of(&contender->profile).bound},
               out);
  wp_time_range_write(wp_time_range_of(&contender->demand), out);
  wp_profile_write(&contender->profile, (wp_profile_options){0}, out);
  write_usage(plan, vendor, out);
  out->end(out);
}

typedef struct {
  const char *name;
  int64_t vendor, best;
  double weight;
} difference;

// The time of the part of the chip that a counter loads.
static double time_behind(wp_counter counter, const wp_estimate *estimate) {
  const double *pipe_us = estimate->slowest.pipe_us;
  if (counter >= WP_WARPS) return pipe_us[WP_PIPE_SIMT];
  if (counter >= WP_VECTOR_FUNCTIONS) return pipe_us[WP_PIPE_VECTOR];
  if (counter >= WP_DMA_STORES) return pipe_us[WP_PIPE_STORE];
  if (counter >= WP_DMA_LOADS) return pipe_us[WP_PIPE_LOAD];
  return counter == WP_STEPS ? pipe_us[WP_PIPE_SCALAR] : estimate->memory.read_us + estimate->memory.write_us;
}

static difference weigh(const char *name, int64_t vendor, int64_t best, double time_us) {
  double change = fabs((double)vendor - (double)best) / fmax(fmax((double)vendor, (double)best), 1);
  return (difference){name, vendor, best, change * time_us};
}

static int64_t busy_cores(const wp_contender *contender) {
  int64_t busy = 0;
  for (int64_t core = 0; core < contender->plan.device.cores; core++)
    busy += contender->cores[core].of[WP_STEPS] > 0;
  return busy;
}

// Ranked by their relative change, times the time that they stand behind in the vendor's plan.
static void write_counters(const wp_contender *vendor, const wp_contender *best, wp_writer *out) {
  wp_counters before = wp_profile_total(&vendor->profile);
  wp_counters after = wp_profile_total(&best->profile);
  wp_estimate estimate = wp_estimate_of(&vendor->profile);
  difference all[WP_COUNTER_COUNT + 2] = {
      weigh("busy_cores", busy_cores(vendor), busy_cores(best), estimate.time_us),
      weigh("threads", vendor->plan.threads, best->plan.threads, estimate.slowest.pipe_us[WP_PIPE_SIMT])};
  for (int i = 0; i < WP_COUNTER_COUNT; i++) {
    all[i + 2] = weigh(wp_counter_names[i], before.of[i], after.of[i], time_behind(i, &estimate));
  }
  for (int rank = 0; rank < MOST_DIFFERENCES; rank++) {
    difference *most = all;
    for (difference *each = all; each < all + WP_COUNT(all); each++) {
      if (each->weight > most->weight) most = each;
    }
    if (most->weight == 0) break;
    most->weight = 0;
    out->begin_map(out, NULL);
    out->text(out, "counter", most->name);
    out->integer(out, "vendor", most->vendor);
    out->integer(out, "best", most->best);
    out->end(out);
  }
}

static void write_part(const char *name, double vendor_us, double best_us, wp_writer *out) {
  if (vendor_us == 0 && best_us == 0) return;
  out->begin_map(out, NULL);
  out->text(out, "counter", name);
  out->real(out, "vendor", vendor_us);
  out->real(out, "best", best_us);
  out->end(out);
}

// Two strategies count different things, but they load the same pipes.
static void write_pipes(const wp_contender *vendor, const wp_contender *best, wp_writer *out) {
  const wp_estimate before = wp_estimate_of(&vendor->profile);
  const wp_estimate after = wp_estimate_of(&best->profile);
  write_part("launch_us", before.launch_us, after.launch_us, out);
  for (int pipe = 0; pipe < WP_PIPE_COUNT; pipe++)
    write_part(wp_pipes[pipe].time_key, before.slowest.pipe_us[pipe], after.slowest.pipe_us[pipe], out);
}

// The fastest is worth knowing of if it gains, or if the vendor's plan is spoiled.
static void write_others(const wp_tuning *tuning, wp_writer *out) {
  const wp_finalist *fastest = &tuning->finalists[0];
  const bool shows_fastest = tuning->finalist_count > 0 && fastest != tuning->advised &&
                             (wp_gains(&fastest->comparison) || wp_plan_spoilers(&tuning->vendor.plan));
  if (shows_fastest) {
    out->begin_map(out, "fastest");
    write_finalist(fastest, out);
    write_usage(&tuning->fastest, &tuning->vendor.plan, out);
    out->end(out);
  }
  out->begin_list(out, "runners_up");
  for (int i = shows_fastest ? 1 : 0; i < tuning->finalist_count; i++) {
    if (&tuning->finalists[i] == tuning->advised) continue;
    out->begin_map(out, NULL);
    write_finalist(&tuning->finalists[i], out);
    out->end(out);
  }
  out->end(out);
}

int64_t wp_tune_report_bytes(wp_tune_options options) {
  enum { FIXED_ENTRIES = 2048, CANDIDATE_ENTRIES = 7 };
  int64_t candidates = options.candidates ? WP_MAX_CANDIDATES : 0;
  return (FIXED_ENTRIES + candidates * CANDIDATE_ENTRIES) * WP_ENTRY_BYTES;
}

void wp_tuning_write(const wp_tuning *tuning, wp_writer *out) {
  const wp_contender *vendor = &tuning->vendor;
  const wp_contender *best = tuning->advised ? &tuning->best : vendor;
  out->text(out, "revision", wp_revision_names[vendor->plan.planner->revision]);
  wp_advice_write(tuning->advised ? &tuning->advised->comparison : &(wp_comparison){WP_SAME, 1}, out);
  write_contender("vendor", vendor, &vendor->plan, out);
  write_contender("best", best, &vendor->plan, out);
  write_others(tuning, out);
  out->begin_list(out, "differences");
  if (best->plan.strategy == vendor->plan.strategy) {
    write_counters(vendor, best, out);
  } else {
    write_pipes(vendor, best, out);
  }
  out->end(out);
  out->integer(out, "evaluated", tuning->candidate_count);
  out->begin_map(out, "rejected");
  for (int row = 0; row < WP_MAX_REJECTIONS && tuning->rejected[row].rule; row++) {
    out->integer(out, tuning->rejected[row].rule, tuning->rejected[row].count);
  }
  out->end(out);
  if (tuning->options.candidates) write_candidates(tuning, out);
}
