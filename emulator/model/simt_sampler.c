#include "emulator/model/simt_sampler.h"

#include <math.h>

#include "emulator/model/strata.h"

enum {
  MOST_DEPTH = 8,     // of the loops that are sampled
  INNER_SHARES = 6,   // a loop's allowance is that of the loop around it, over this
  WATCHED_TURNS = 3,  // give a step, and confirm it
  FEWEST_TURNS = 4,   // that are worth sampling
  BLOCK_EFFORT = 500,
  INSTRUCTION_EFFORT = 14,
  WARP_EFFORT = 1,     // for each instruction
  ACCESS_EFFORT = 20,  // of each warp
  SECTOR_EFFORT = 2,
  WIDE_EFFORT = 130,    // for each warp of a vector of longs
  LANE_EFFORT = 6,      // to count its turns and skip them
  REGISTER_EFFORT = 2,  // to watch it
};

// How a value has moved from turn to turn.
typedef struct {
  uint64_t serial, scalar, step;
  bool has_step, is_steady;
  bool was_steady;  // when the loop was last sampled, so that its step needs no confirming
} trend;

// The turns that were left when sampling began, but for the last, are cut into strata. Each has one run: a
// turn that warms the data cache, and then those that are measured.
typedef struct {
  int64_t turns, strata, run;
  int64_t stratum;
  int64_t taken;                       // turns, with those skipped
  int64_t measured_from, measured_to;  // in `taken`
  wp_simt_sample before;
} schedule;

struct wp_sampled_loop {
  uint32_t header, latch;
  int64_t allowance;
  int64_t began, turn_began;  // in effort
  int64_t watched_turns, unwatched_turns;
  bool was_sampled;   // the last time that it ran
  schedule sampling;  // all zeros until it is
  trend operands[2];  // of its test
  trend *registers;
};

static const wp_bytecode *code_of(const wp_simt_sampler *self) { return wp_code_of(self->batch); }

static size_t trend_count(const wp_simt_launch *launch) {
  return MOST_DEPTH * (size_t)launch->request.code.header->register_count;
}

int64_t wp_simt_sampler_bytes(const wp_simt_launch *launch) {
  return wp_batch_bytes(launch) + wp_tally_bytes(launch) +
         (int64_t)(launch->request.code.header->block_count * sizeof(uint16_t) +
                   MOST_DEPTH * sizeof(wp_sampled_loop) + trend_count(launch) * sizeof(trend) +
                   (size_t)launch->batch_lanes * sizeof(int64_t));
}

bool wp_simt_sampler_init(wp_simt_sampler *self, wp_simt_launch *launch) {
  const wp_bytecode *code = &launch->request.code;
  *self = (wp_simt_sampler){
      wp_batch_create(launch), .most_warps = WP_MAX_WARPS,
      .latches = calloc(code->header->block_count, sizeof *self->latches),
      .loops = calloc(1, MOST_DEPTH * sizeof *self->loops + trend_count(launch) * sizeof(trend)),
      .turns_left = calloc((size_t)launch->batch_lanes, sizeof *self->turns_left)};
  if (!self->batch || !self->latches || !self->loops || !self->turns_left ||
      !wp_tally_init(&self->tally, launch))
    return false;
  self->batch->tally = &self->tally;
  for (size_t depth = 0; depth < MOST_DEPTH; depth++)
    self->loops[depth].registers = (trend *)(self->loops + MOST_DEPTH) + depth * code->header->register_count;
  for (uint32_t number = 0; number < code->header->block_count; number++) {
    const wp_basic_block *block = &code->blocks[number];
    for (int i = 0; i < wp_edge_count(code->instructions[block->end - 1].opcode); i++) {
      if (block->edges[i].target <= number) self->latches[block->edges[i].target] = (uint16_t)(number + 1);
    }
  }
  return true;
}

void wp_simt_sampler_release(wp_simt_sampler *self) {
  wp_batch_destroy(self->batch);
  wp_tally_release(&self->tally);
  free(self->latches);
  free(self->loops);
  free(self->turns_left);
}

static wp_counters *counted(const wp_simt_sampler *self) {
  return &self->tally.cores[self->batch->blocks->core];
}

static void spend(wp_simt_sampler *self, int64_t effort) {
  self->effort += effort;
  self->added.effort += (double)effort;
}

void wp_simt_sampler_begin(wp_simt_sampler *self, int64_t block, int64_t allowance) {
  wp_batch_begin(self->batch, block);
  *counted(self) = (wp_counters){0};
  self->added = (wp_simt_sample){0};
  self->block_allowance = allowance;
  self->has_skipped = false;
  self->depth = self->call_warps = 0;
  spend(self, BLOCK_EFFORT + self->batch->launch->block_bytes / 32);
}

wp_simt_sample wp_simt_sampler_total(const wp_simt_sampler *self) {
  wp_simt_sample total = self->added;
  wp_counters_add(&total.counters, counted(self), 1);
  return total;
}

static void watch(const wp_sampled_loop *loop, trend *seen, wp_value value, bool is_long) {
  const uint64_t moved = value.scalar - seen->scalar;
  const uint64_t step = is_long ? moved : (uint64_t)(int32_t)moved;
  const bool is_confirmed = (seen->has_step && step == seen->step) || (loop->was_sampled && seen->was_steady);
  const bool has_step = loop->watched_turns > 0 && seen->serial == wp_serial_of(value);
  *seen =
      (trend){wp_serial_of(value), value.scalar, step, has_step, has_step && is_confirmed, seen->was_steady};
}

static void watch_registers(wp_simt_sampler *self, wp_sampled_loop *loop) {
  const wp_bytecode *code = code_of(self);
  for (uint32_t i = code->header->constant_count; i < code->header->register_count; i++) {
    if (code->register_types[i] == WP_TYPE_MASK) continue;
    watch(loop, &loop->registers[i], self->batch->strand->registers[i],
          code->register_types[i] == WP_TYPE_LONG);
  }
  spend(self, (int64_t)(code->header->register_count - code->header->constant_count) * REGISTER_EFFORT);
  loop->watched_turns++;
}

static const wp_instruction *terminator_of(const wp_bytecode *code, uint32_t block) {
  return &code->instructions[code->blocks[block].end - 1];
}

// The comparison of integers by which a loop's last block decides whether to go round again, or NULL.
static const wp_instruction *test_of(const wp_bytecode *code, uint32_t latch) {
  const wp_instruction *branch = terminator_of(code, latch);
  if (branch->opcode != WP_OP_BRANCH) return NULL;
  for (uint32_t end = code->blocks[latch].end - 1; end > wp_block_start(code, latch); end--) {
    const wp_instruction *each = &code->instructions[end - 1];
    if (each->result != branch->operands[0]) continue;
    return each->opcode == WP_OP_EQUAL || each->opcode == WP_OP_SLESS || each->opcode == WP_OP_ULESS ? each
                                                                                                     : NULL;
  }
  return NULL;
}

static bool repeats_if_true(const wp_simt_sampler *self, const wp_sampled_loop *loop) {
  return code_of(self)->blocks[loop->latch].edges[0].target == loop->header;
}

// How many more turns a lane takes whose test now compares x with y, if x gains `gain` on y in each. -1 if it
// may never end.
static int64_t turns_until_end(const wp_instruction *test, bool repeats_if_holds, uint64_t x, uint64_t y,
                               int64_t gain) {
  const uint64_t all_bits = test->type == WP_TYPE_LONG ? UINT64_MAX : UINT32_MAX;
  const uint64_t sign = test->opcode == WP_OP_SLESS ? all_bits / 2 + 1 : 0;
  const uint64_t speed = gain > 0 ? (uint64_t)gain : -(uint64_t)gain;
  const uint64_t distance = (gain > 0 ? y - x : x - y) & all_bits;
  const bool holds = test->opcode == WP_OP_EQUAL ? x == y : (x ^ sign) < (y ^ sign);
  if (holds != repeats_if_holds) return 0;
  if (speed == 0 || distance / speed >= INT64_MAX / 2) return -1;
  if (test->opcode == WP_OP_EQUAL) return !holds && distance % speed == 0 ? (int64_t)(distance / speed) : -1;
  if (holds != (gain > 0)) return -1;  // x moves away from y
  // From below, x need only reach y. From above, it must pass it.
  return (int64_t)((holds ? distance - 1 : distance) / speed) + 1;
}

// Sets each active lane's turns, just before the test runs. Returns the most, or -1 if they cannot be
// counted.
static int64_t count_turns(wp_simt_sampler *self, const wp_sampled_loop *loop, const wp_instruction *test) {
  const wp_batch *batch = self->batch;
  const bool repeats_if_holds = repeats_if_true(self, loop) != test->mode;
  const int64_t gain = (int64_t)(loop->operands[0].step - loop->operands[1].step);
  int64_t most = 0;
  for (wp_lane_walk walk = wp_walk(wp_active(batch), UINT64_MAX); wp_next_lane(&walk);) {
    const int64_t turns = turns_until_end(
        test, repeats_if_holds, wp_lane_of(wp_operand_of(batch, test, 0), test->type, walk.lane),
        wp_lane_of(wp_operand_of(batch, test, 1), test->type, walk.lane), gain);
    if (turns < 0) return -1;
    self->turns_left[walk.lane] = turns;
    most = wp_max(most, turns);
    spend(self, LANE_EFFORT);
  }
  return most;
}

// Just before the branch. Lanes that would have left the loop meanwhile leave it now.
static void skip(wp_simt_sampler *self, wp_sampled_loop *loop, int64_t turns) {
  const wp_bytecode *code = code_of(self);
  wp_batch *batch = self->batch;
  wp_value *registers = batch->strand->registers;
  for (uint32_t i = code->header->constant_count; i < code->header->register_count; i++) {
    loop->registers[i].was_steady = loop->registers[i].is_steady;
    if (!loop->registers[i].is_steady) continue;
    const uint64_t scalar = registers[i].scalar + (uint64_t)turns * loop->registers[i].step;
    registers[i].scalar = code->register_types[i] == WP_TYPE_LONG ? scalar : (uint32_t)scalar;
  }
  uint32_t staying[WP_MAX_WARPS] = {0};
  for (wp_lane_walk walk = wp_walk(wp_active(batch), UINT64_MAX); wp_next_lane(&walk);) {
    if (self->turns_left[walk.lane] > turns)
      staying[walk.lane / WP_WARP_LANES] |= 1U << walk.lane % WP_WARP_LANES;
  }
  const bool repeats = repeats_if_true(self, loop);
  const wp_instruction *branch = terminator_of(code, loop->latch);
  wp_assign(&batch->values, &registers[branch->operands[0]],
            wp_choose(&batch->values, WP_TYPE_MASK, staying, wp_uniform(repeats), wp_uniform(!repeats),
                      UINT64_MAX));
  self->has_skipped = loop->was_sampled = true;
}

static wp_range stratum_of(const schedule *sampling) {
  return wp_stratum(sampling->stratum, sampling->strata, sampling->turns);
}

// What has been counted since `before` covered `taken` things, and also stands for `skipped` more.
static void extrapolate(wp_simt_sampler *self, const wp_simt_sample *before, int64_t taken, int64_t skipped) {
  wp_simt_sample since = wp_simt_sampler_total(self);
  for (int i = 0; i < WP_COUNTER_COUNT; i++) since.counters.of[i] -= before->counters.of[i];
  wp_counters_scale(&since.counters, skipped, taken);
  wp_counters_add(&self->added.counters, &since.counters, 1);
  const double times = (double)skipped / (double)taken;
  self->added.effort += (since.effort - before->effort) * times;
  self->added.syncs += (since.syncs - before->syncs) * times;
}

static void end_run(wp_simt_sampler *self, schedule *sampling) {
  extrapolate(self, &sampling->before, sampling->run, stratum_of(sampling).count - 1 - sampling->run);
  sampling->stratum++;
}

static int64_t spare_effort(const wp_simt_sampler *self, const wp_sampled_loop *loop) {
  return wp_max(loop->began + loop->allowance - self->effort, 0);
}

// If they cost as much as the last.
static int64_t affordable_turns(const wp_simt_sampler *self, const wp_sampled_loop *loop) {
  return spare_effort(self, loop) / wp_max(self->effort - loop->turn_began, 1);
}

static int64_t pick(wp_simt_sampler *self, int64_t count) {
  return wp_irrational_offset(++self->picks, count);
}

// Returns the turns before the next run, or after the last run those before the loop's last turn.
static int64_t place_run(wp_simt_sampler *self, wp_sampled_loop *loop) {
  schedule *sampling = &loop->sampling;
  const wp_range stratum = stratum_of(sampling);
  const int64_t taken = sampling->taken;
  if (sampling->stratum == sampling->strata) {
    *sampling = (schedule){0};
    loop->watched_turns = 0;
    return stratum.first - taken;
  }
  const int64_t affordable = affordable_turns(self, loop) / (sampling->strata - sampling->stratum);
  sampling->run = wp_clamp(affordable - 1, 1, sampling->run);
  const int64_t start = stratum.first + pick(self, stratum.count - sampling->run);
  sampling->taken = start;
  sampling->measured_from = start + 1;
  sampling->measured_to = start + 1 + sampling->run;
  return start - taken;
}

// For a loop with `left` more turns. False if it can afford to go on in full for now.
static bool begin_sampling(wp_simt_sampler *self, wp_sampled_loop *loop, int64_t left) {
  const int64_t affordable = affordable_turns(self, loop);
  if (left <= wp_max(affordable, FEWEST_TURNS)) {
    loop->unwatched_turns = wp_max(wp_min(left, affordable) - WATCHED_TURNS, 0);
    loop->watched_turns = 0;
    return false;
  }
  const int64_t strata = wp_max((int64_t)sqrt((double)affordable), 1);
  loop->sampling = (schedule){left - 1, strata, wp_max(affordable / strata - 1, 1)};
  return true;
}

// Called just before the test. Returns the turns to skip at the branch.
static int64_t decide(wp_simt_sampler *self, wp_sampled_loop *loop, const wp_instruction *test) {
  schedule *sampling = &loop->sampling;
  if (sampling->strata) {
    if (++sampling->taken == sampling->measured_from) sampling->before = wp_simt_sampler_total(self);
    if (sampling->taken < sampling->measured_to) return 0;
    end_run(self, sampling);
    const int64_t turns = place_run(self, loop);
    return count_turns(self, loop, test) > turns ? turns : 0;
  }
  for (int i = 0; i < WP_COUNT(loop->operands); i++)
    watch(loop, &loop->operands[i], wp_operand_of(self->batch, test, i), test->type == WP_TYPE_LONG);
  const int64_t needed = loop->was_sampled ? WATCHED_TURNS - 1 : WATCHED_TURNS;  // with this one
  if (loop->watched_turns + 1 < needed || !loop->operands[0].is_steady || !loop->operands[1].is_steady)
    return 0;
  const int64_t left = count_turns(self, loop, test);
  return left > 0 && begin_sampling(self, loop, left) ? place_run(self, loop) : 0;
}

// Of the work whose cost depends on more than the instructions.
static int64_t memory_effort(const wp_simt_sampler *self, int64_t warps) {
  const int64_t *of = counted(self)->of;
  return of[WP_WARP_ACCESSES] * ACCESS_EFFORT + of[WP_WARP_SECTORS] * SECTOR_EFFORT +
         self->batch->values.wide_vectors * warps * WIDE_EFFORT;
}

static void run_up_to(wp_simt_sampler *self, const wp_instruction *end) {
  wp_batch *batch = self->batch;
  if (batch->state != WP_BATCH_RUNNING) return;
  int count = (int)(end - code_of(self)->instructions - batch->strand->next_instruction);
  const int64_t warps = __builtin_popcountll(wp_active(batch)->warps);
  const int64_t issuing = count * (INSTRUCTION_EFFORT + warps * WARP_EFFORT);
  const int64_t before = memory_effort(self, warps);
  wp_batch_run(batch, &count);
  spend(self, issuing + memory_effort(self, warps) - before);
}

// Runs a loop's last block up to its branch.
static void end_turn(wp_simt_sampler *self, wp_sampled_loop *loop) {
  const wp_bytecode *code = code_of(self);
  const wp_instruction *test = test_of(code, loop->latch);
  if (loop->unwatched_turns > 0) {
    loop->unwatched_turns = spare_effort(self, loop) > 0 ? loop->unwatched_turns - 1 : 0;
  } else if (test && self->effort >= self->patience) {
    run_up_to(self, test);
    if (self->batch->state != WP_BATCH_RUNNING) return;
    const bool was_watching = !loop->sampling.strata;
    const int64_t turns = decide(self, loop, test);
    run_up_to(self, terminator_of(code, loop->latch));
    if (was_watching && !loop->unwatched_turns) watch_registers(self, loop);
    if (turns > 0 && self->batch->state == WP_BATCH_RUNNING) skip(self, loop, turns);
  }
  loop->turn_began = self->effort;
}

// Returns the innermost loop around the basic block, or NULL. Loops are contiguous.
static wp_sampled_loop *find_loop(wp_simt_sampler *self, uint32_t block) {
  wp_sampled_loop *loops = self->loops;
  while (self->depth > 0 && (block < loops[self->depth - 1].header || block > loops[self->depth - 1].latch))
    self->depth--;
  wp_sampled_loop *around = self->depth > 0 ? &loops[self->depth - 1] : NULL;
  if (!self->latches[block] || (around && around->header == block) || self->depth == MOST_DEPTH)
    return around;
  wp_sampled_loop *loop = &loops[self->depth++];
  const bool was_sampled = loop->header == block && loop->was_sampled;
  *loop = (wp_sampled_loop){
      block,
      self->latches[block] - 1U,
      around ? wp_min(around->allowance / INNER_SHARES, spare_effort(self, around)) : self->block_allowance,
      self->effort,
      self->effort,
      .unwatched_turns = was_sampled ? 0 : 1,  // so that the common loop of three costs no counting
      .was_sampled = was_sampled,
      .operands = {{.was_steady = true}, {.was_steady = true}},
      .registers = loop->registers};
  return loop;
}

// Just after a fork, whose threads are `lanes`.
static void begin_call(wp_simt_sampler *self, wp_lanes *lanes) {
  wp_batch *batch = self->batch;
  wp_block *block = batch->blocks;
  self->call_warps = __builtin_popcountll(lanes->warps);
  self->running_warps = (int)wp_min(self->call_warps, self->most_warps);
  self->before_call = wp_simt_sampler_total(self);
  if (self->running_warps == self->call_warps) return;
  const uint64_t running = ((UINT64_C(1) << self->running_warps) - 1)
                           << pick(self, self->call_warps - self->running_warps + 1);
  for (uint64_t warps = lanes->warps & ~running; warps;) {
    const int warp = wp_take_bit(&warps);
    block->threads -= wp_population(lanes->bits[warp]);
    lanes->bits[warp] = 0;
  }
  lanes->warps &= running;
  batch->started = *lanes;
  block->cache_lines = WP_CACHE_LINES;  // stays a power of two
  for (int times = self->call_warps / self->running_warps; times > 1; times /= 2) block->cache_lines /= 2;
  self->has_skipped = true;
}

void wp_simt_sampler_step(wp_simt_sampler *self) {
  wp_batch *batch = self->batch;
  if (!wp_batch_enter(batch)) return;
  const uint32_t number = batch->strand->block;
  const wp_basic_block *block = &code_of(self)->blocks[number];
  const wp_instruction *end = &code_of(self)->instructions[block->end];
  wp_sampled_loop *loop = find_loop(self, number);
  // Lanes that wait in other strands would not be moved on.
  if (loop && loop->latch == number && !batch->parked_places && !batch->launch->polls) end_turn(self, loop);
  run_up_to(self, end);
  if (batch->state == WP_BATCH_FAULTED) return;
  if (end[-1].opcode == WP_OP_FORK) begin_call(self, batch->strand->waiting[block->edges[0].target]);
  if (batch->blocks->is_scalar && self->running_warps < self->call_warps) {
    extrapolate(self, &self->before_call, self->running_warps, self->call_warps - self->running_warps);
    self->call_warps = 0;
  }
  // No other block runs, so there is none to wait for.
  if (batch->state == WP_BATCH_AT_SYNC) self->added.syncs++;
  batch->state = WP_BATCH_RUNNING;
}
