// A finished search as a reply.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "emulator/model/search.h"
#include "emulator/model/tune.h"

enum { MOST_DIFFERENCES = 6 };

static void write_choice(const wp_candidate *candidate, wp_writer *out) {
  out->text(out, "strategy", candidate->strategy->name);
  out->begin_map(out, "override");
  wp_job_write_keys(&(wp_job){.override = candidate->override}, wp_override_keys, out);
  out->end(out);
  out->real(out, "time_us", candidate->time_us);
  out->text(out, "bound", candidate->bound);
}

static void write_candidates(const char *key, const wp_candidate *candidates, int64_t count, wp_writer *out) {
  out->begin_list(out, key);
  for (int64_t i = 0; i < count; i++) {
    out->begin_map(out, NULL);
    write_choice(&candidates[i], out);
    out->end(out);
  }
  out->end(out);
}

static void write_contender(const char *key, const wp_contender *contender, wp_writer *out) {
  const wp_plan *plan = &contender->plan;
  out->begin_map(out, key);
  write_choice(&(wp_candidate){plan->strategy, plan->job.override, contender->time_us,
                               wp_estimate_of(&contender->profile).bound},
               out);
  wp_profile_write(&contender->profile, (wp_profile_options){0}, out);
  wp_job job = plan->job;
  if (plan->block_dim > 0) snprintf(job.strategy, sizeof job.strategy, "%s", plan->strategy->name);
  out->begin_map(out, "job");
  wp_job_write(&job, out);
  out->end(out);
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
static void write_differences(const wp_contender *vendor, const wp_contender *best, wp_writer *out) {
  wp_counters before = wp_profile_total(&vendor->profile);
  wp_counters after = wp_profile_total(&best->profile);
  wp_estimate estimate = wp_estimate_of(&vendor->profile);
  difference all[WP_COUNTER_COUNT + 2] = {
      weigh("busy_cores", busy_cores(vendor), busy_cores(best), vendor->time_us),
      weigh("threads", vendor->plan.threads, best->plan.threads, estimate.slowest.pipe_us[WP_PIPE_SIMT])};
  for (int i = 0; i < WP_COUNTER_COUNT; i++) {
    all[i + 2] = weigh(wp_counter_names[i], before.of[i], after.of[i], time_behind(i, &estimate));
  }
  out->begin_list(out, "differences");
  for (int rank = 0; rank < MOST_DIFFERENCES; rank++) {
    difference *most = all;
    for (difference *each = all; each < all + WP_COUNT(all); each++)
      most = each->weight > most->weight ? each : most;
    if (most->weight == 0) break;
    most->weight = 0;
    out->begin_map(out, NULL);
    out->text(out, "counter", most->name);
    out->integer(out, "vendor", most->vendor);
    out->integer(out, "best", most->best);
    out->end(out);
  }
  out->end(out);
}

int64_t wp_tune_report_bytes(bool with_candidates) {
  enum { FIXED_ENTRIES = 1024, CANDIDATE_ENTRIES = 7 };
  int64_t candidates = with_candidates ? 2 * WP_SEARCH_POINTS : 0;
  return (FIXED_ENTRIES + candidates * CANDIDATE_ENTRIES) * WP_ENTRY_BYTES;
}

void wp_tuning_write(const wp_tuning *tuning, bool with_candidates, wp_writer *out) {
  write_contender("vendor", &tuning->vendor, out);
  write_contender("best", &tuning->best, out);
  out->real(out, "speedup", tuning->best.time_us > 0 ? tuning->vendor.time_us / tuning->best.time_us : 1);
  int winners = tuning->finalist_count > 0 && tuning->finalists[0].time_us == tuning->best.time_us;
  write_candidates("runners_up", tuning->finalists + winners, tuning->finalist_count - winners, out);
  write_differences(&tuning->vendor, &tuning->best, out);
  out->integer(out, "evaluated", tuning->candidate_count);
  out->begin_map(out, "rejected");
  for (int row = 0; row < WP_MAX_RULES && tuning->rejected[row].rule; row++) {
    out->integer(out, tuning->rejected[row].rule, tuning->rejected[row].count);
  }
  out->end(out);
  if (with_candidates) write_candidates("candidates", tuning->candidates, tuning->candidate_count, out);
}
