#include "emulator/model/simt_profiler.h"

#include <math.h>
#include <string.h>

#include "emulator/model/simt_profile.h"
#include "emulator/model/simt_sampler.h"
#include "emulator/model/strata.h"
#include "emulator/ops/simt_call.h"

enum {
  MOST_EFFORT = 1000 * 1000 * 1000,     // ends a kernel whose loops cannot be sampled, and may never end
  CLOCK_EFFORT = 20 * 1000,             // between looks at the clock
  PILOT_SHARES = 16,                    // the pilot's allowance is the budget over this
  LONG_BLOCK_SHARES = 4,                // the same for a block that is too long to run in full
  MOST_PILOT_EFFORT = 3 * 1000 * 1000,  // past this, the pilot begins again with fewer warps
  THINNING = 8,                         // times fewer
  UNLIKE_RATIO = 3,                     // of the efforts of blocks that are not alike
  UNEVEN_SAMPLES = 64,                  // of blocks, once they have proved unlike
  NEAR_BYTES = 1 << 30,                 // lanes further apart are counted otherwise on blank memory
};

// The plan's rounds only say which blocks are likely to be alike. Faults gather in the one with the last
// round.
enum { PILOT = -1, MORE_ROUNDS, LAST_ROUND, FEWER_ROUNDS, NO_ROUND, GROUP_COUNT };

struct wp_simt_profiler {
  const wp_plan *plan;
  wp_counters *cores;
  int64_t budget;
  wp_simt_call call;
  wp_simt_launch launch;
  wp_simt_sampler sampler;
  wp_range groups[GROUP_COUNT];
  int group;                // the pilot is a first run of block 0, which shows what a block costs
  int64_t restarted;        // the effort spent when a block last began again
  double pilot_effort;      // had it skipped nothing
  double block_effort;      // that is expected of a sampled one
  bool is_uneven;           // the groups proved wrong, so all blocks form the last
  int64_t allowance;        // for each block
  int64_t sample, samples;  // of the group
  wp_counters sum;          // of those so far
  double syncs;
  bool is_whole;     // nothing has been left out
  wp_error doubted;  // a fault that came after a skip
  wp_ub_buffer buffers[WP_MAX_ARRAYS + 1];
};

static bool plan_launch(const wp_plan *plan, wp_simt_call *call, wp_simt_launch *launch) {
  wp_error error;
  wp_simt_call_init(call, plan, &(wp_run_request){wp_isa_fastest(), .checked = true}, NULL);
  call->request.is_blank = true;
  // As for a host thread to each block, so that no batch has more than one.
  return wp_simt_launch_plan(launch, &call->request, WP_MAX_BLOCKS, &error);
}

int64_t wp_simt_profiler_bytes(const wp_plan *plan) {
  wp_simt_call call;
  wp_simt_launch launch;
  if (!plan->strategy->simt || !plan_launch(plan, &call, &launch)) return 0;
  return (int64_t)sizeof(wp_simt_profiler) + wp_simt_launch_bytes(&launch) + wp_simt_sampler_bytes(&launch);
}

static void group_blocks(wp_simt_profiler *self) {
  const wp_program *program = &self->plan->program;
  const int64_t last = (program->items - 1) % program->blocks;
  const int64_t busy = wp_min(program->items, program->blocks);
  self->groups[MORE_ROUNDS] = (wp_range){0, last};
  self->groups[LAST_ROUND] = (wp_range){last, 1};
  self->groups[FEWER_ROUNDS] = (wp_range){last + 1, busy - last - 1};
  self->groups[NO_ROUND] = (wp_range){busy, program->blocks - busy};
}

wp_simt_profiler *wp_simt_profiler_create(const wp_plan *plan, int64_t budget, wp_counters *cores) {
  wp_simt_profiler *self = calloc(1, sizeof *self);
  if (!self) return NULL;
  self->plan = plan;
  self->cores = cores;
  self->budget = budget;
  self->group = PILOT;
  self->allowance = budget / PILOT_SHARES;
  self->is_whole = true;
  group_blocks(self);
  if (!plan_launch(plan, &self->call, &self->launch) || !wp_simt_launch_equip(&self->launch) ||
      !wp_simt_sampler_init(&self->sampler, &self->launch)) {
    wp_simt_profiler_destroy(self);
    return NULL;
  }
  wp_simt_sampler_begin(&self->sampler, 0, self->allowance);
  return self;
}

void wp_simt_profiler_destroy(wp_simt_profiler *self) {
  if (!self) return;
  wp_simt_sampler_release(&self->sampler);
  wp_simt_launch_release(&self->launch);
  free(self);
}

int64_t wp_simt_profiler_effort(const wp_simt_profiler *self) { return self->sampler.effort; }

// The blocks among which the sample under way lies.
static wp_range stratum_of(const wp_simt_profiler *self) {
  const wp_range group = self->groups[self->group];
  const wp_range stratum = wp_stratum(self->sample, self->samples, group.count);
  return (wp_range){group.first + stratum.first, stratum.count};
}

// At an irrational offset in its stratum. Samples of uneven work begin with block 0 itself.
static int64_t sampled_block(const wp_simt_profiler *self) {
  if (self->group == PILOT) return 0;
  const wp_range stratum = stratum_of(self);
  const int64_t draw = self->is_uneven ? self->sample : self->sample + 1;
  const uint32_t fraction = (uint32_t)draw * 0x9e3779b9U;  // wp_irrational_offset's, in 32 bits
  return stratum.first + (fraction * stratum.count >> 32);
}

// If the whole launch is within the budget, nothing is skipped unless it proves far longer.
static void end_pilot(wp_simt_profiler *self, double block_effort) {
  const bool fits = block_effort * (double)self->launch.blocks <= (double)self->budget;
  if (fits) self->sampler.patience = wp_max(self->sampler.patience, 2 * self->budget);
  if (fits) self->sampler.most_warps = WP_MAX_WARPS;
  self->pilot_effort = block_effort;
  const int64_t aim = self->budget / LONG_BLOCK_SHARES;
  // Short outer loops leave most of an allowance unused, and long ones overrun it.
  const int64_t spent = self->sampler.effort - self->restarted;
  self->allowance = aim * wp_clamp(self->allowance / spent, 1, PILOT_SHARES);
  self->block_effort = fits ? block_effort : fmin(block_effort, 1.5 * (double)aim);
}

// Each group has its share of the budget, and a block at least.
static void begin_group(wp_simt_profiler *self) {
  const int64_t count = self->groups[self->group].count;
  const double share = (double)self->budget * (double)count / (double)self->launch.blocks;
  self->samples = wp_min(wp_max((int64_t)(share / self->block_effort), 1), count);
  self->sample = 0;
  self->sum = (wp_counters){0};
  if (self->samples < count) self->is_whole = false;
}

static void credit(wp_simt_profiler *self, wp_range blocks, const wp_counters *each) {
  const int64_t cores = self->plan->device.cores;
  for (int64_t i = 0; i < wp_min(blocks.count, cores); i++)
    wp_counters_add(&self->cores[(blocks.first + i) % cores], each, wp_ceil_div(blocks.count - i, cores));
}

// Blocks that are alike count as their samples' mean, so that no core seems slowest by chance.
static void add_sample(wp_simt_profiler *self, const wp_simt_sample *total) {
  const wp_range group = self->groups[self->group];
  const bool takes_mean = self->samples < group.count && !self->is_uneven;
  if (!takes_mean) credit(self, stratum_of(self), &total->counters);
  wp_counters_add(&self->sum, &total->counters, 1);
  self->syncs = fmax(self->syncs, total->syncs);
  if (self->sampler.has_skipped) self->is_whole = false;
  if (++self->sample < self->samples || !takes_mean) return;
  wp_counters_scale(&self->sum, 1, self->samples);
  credit(self, group, &self->sum);
}

// A user's kernel may share its work out in any way.
static bool is_unlike_pilot(const wp_simt_profiler *self, double effort) {
  return self->plan->has_source && (self->group == MORE_ROUNDS || self->group == FEWER_ROUNDS) &&
         self->samples < self->groups[self->group].count &&
         (effort > UNLIKE_RATIO * self->pilot_effort || UNLIKE_RATIO * effort < self->pilot_effort);
}

// Starts over with more samples, each of which counts only for its neighbours.
static void take_as_uneven(wp_simt_profiler *self) {
  memset(self->cores, 0, (size_t)self->plan->device.cores * sizeof *self->cores);
  self->is_uneven = true;
  self->group = GROUP_COUNT - 1;
  self->groups[self->group] = (wp_range){0, self->launch.blocks};
  self->sample = 0;
  self->samples = wp_min(self->launch.blocks, UNEVEN_SAMPLES);
  self->allowance = self->budget / self->samples;
}

// False if it was the last.
static bool end_block(wp_simt_profiler *self) {
  const wp_simt_sample total = wp_simt_sampler_total(&self->sampler);
  if (self->group == PILOT) {
    end_pilot(self, total.effort);
  } else if (is_unlike_pilot(self, total.effort)) {
    take_as_uneven(self);
  } else {
    add_sample(self, &total);
  }
  while (self->sample == self->samples) {
    if (++self->group == GROUP_COUNT) return false;
    begin_group(self);
  }
  wp_simt_sampler_begin(&self->sampler, sampled_block(self), self->allowance);
  return true;
}

static bool is_exact(const wp_simt_profiler *self) {
  const wp_simt_request *request = &self->call.request;
  for (int i = 0; i < request->tensor_count; i++) {
    if (request->tensors[i].bytes > NEAR_BYTES) return false;
  }
  return self->is_whole && !self->plan->has_source && self->plan->strategy->simt->is_oblivious;
}

static wp_profile profile_of(wp_simt_profiler *self) {
  const wp_simt_findings findings = {&self->launch, &self->sampler.tally, (int64_t)fmin(self->syncs, 0x1p62)};
  return (wp_profile){wp_simt_facts(&findings, wp_plan_input_bytes(self->plan), self->buffers), self->cores,
                      is_exact(self)};
}

static bool restart_block(wp_simt_profiler *self, int most_warps, int64_t patience, wp_error *error) {
  wp_simt_sampler *sampler = &self->sampler;
  const int64_t effort = sampler->effort;
  wp_simt_sampler_release(sampler);
  if (!wp_simt_sampler_init(sampler, &self->launch)) return wp_fail_for_memory(error);
  sampler->effort = self->restarted = effort;
  sampler->most_warps = most_warps;
  sampler->patience = patience;
  wp_simt_sampler_begin(sampler, sampled_block(self), self->allowance);
  return true;
}

static bool thin_long_pilot(wp_simt_profiler *self, wp_error *error) {
  const wp_simt_sampler *sampler = &self->sampler;
  if (self->group != PILOT || sampler->patience || sampler->running_warps <= 1 ||
      sampler->effort - self->restarted < MOST_PILOT_EFFORT)
    return true;
  return restart_block(self, (int)wp_ceil_div(sampler->running_warps, THINNING), 0, error);
}

// Skipping can mislead a user's kernel, as where a counter wraps round now and then. So its fault counts only
// if it comes again when nothing is skipped.
static bool handle_fault(wp_simt_profiler *self, wp_error *error) {
  if (self->plan->has_source && self->sampler.has_skipped) {
    self->doubted = self->sampler.batch->fault;
    return restart_block(self, WP_MAX_WARPS, INT64_MAX, error);
  }
  *error = self->sampler.batch->fault;
  if (self->plan->has_source) wp_error_append(error, " (in a profile, where every tensor reads as zeros)");
  return false;
}

static bool check_effort(const wp_simt_profiler *self, wp_error *error) {
  if (self->sampler.effort < MOST_EFFORT) return true;
  const wp_bytecode *code = &self->call.request.code;
  const wp_instruction *last = &code->instructions[code->blocks[self->sampler.batch->strand->block].end - 1];
  wp_error_set(error, WP_TOO_LARGE, "the kernel is too long to profile in full, and ");
  if (self->doubted.code != WP_OK) {
    wp_error_append(error, "skipping turns of its loops gives %.400s", self->doubted.message);
  } else {
    wp_error_append(error, "its loop at %.120s:%u does not count to a limit on memory of zeros",
                    wp_bytecode_text(code, code->lines[last->line].file), code->lines[last->line].line);
  }
  wp_error_append(error, "; a checked run skips nothing");
  return false;
}

wp_task_state wp_simt_profiler_advance(wp_simt_profiler *self, int64_t until_ns, wp_profile *profile,
                                       wp_error *error) {
  do {
    for (const int64_t end = self->sampler.effort + CLOCK_EFFORT; self->sampler.effort < end;) {
      wp_simt_sampler_step(&self->sampler);
      const wp_batch_state state = self->sampler.batch->state;
      if (state == WP_BATCH_FAULTED && !handle_fault(self, error)) return WP_TASK_FAILED;
      if (state != WP_BATCH_DONE || end_block(self)) continue;
      *profile = profile_of(self);
      return WP_TASK_DONE;
    }
    if (!check_effort(self, error) || !thin_long_pilot(self, error)) return WP_TASK_FAILED;
  } while (wp_now_ns() < until_ns);
  return WP_TASK_RUNNING;
}
