// Runs a SIMT kernel's batches on the host's threads.
//
// A thread runs its batch to the end, and begins it again with the next blocks. A batch is set aside only
// where it may wait for blocks that have not run: at a SyncAll, or in a polling loop. As on the chip, as many
// blocks as there are cores can be under way at once.
#include "emulator/runtime/simt_launch.h"

#include <pthread.h>
#include <stdlib.h>

#include "emulator/device/simt/checks/checks.h"
#include "emulator/emulator.h"
#include "emulator/runtime/team.h"

enum {
  CLOCK_INSTRUCTIONS = 128,  // between looks at the clock
  LONGEST_CLAIM = 64,        // in batches; neighbours tend to read neighbouring memory
};

typedef struct {
  wp_batch *first, *last;
} queue;

typedef struct {
  _Alignas(64) wp_batch *batch;   // under way, done and ready for reuse, or NULL
  int64_t next_block, end_block;  // claimed and not yet begun
  int64_t ended_blocks;
  wp_tally tally;
  bool lacks_memory;
} worker;

typedef struct {
  wp_task task;
  wp_simt_launch launch;
  int threads;
  int64_t until_ns, syncs;
  _Alignas(64) pthread_mutex_t lock;  // guards what follows
  wp_claims claims;                   // of batches
  int64_t spare_batches;
  queue set_aside, at_sync;
  worker workers[];
} launcher;

static void push(queue *list, wp_batch *batch) {
  batch->next = NULL;
  if (list->first) {
    list->last->next = batch;
  } else {
    list->first = batch;
  }
  list->last = batch;
}

static wp_batch *pop(queue *list) {
  wp_batch *batch = list->first;
  if (batch) list->first = batch->next;
  return batch;
}

static int64_t batch_count(const wp_simt_launch *launch) {
  return wp_ceil_div(launch->blocks, launch->batch_blocks);
}

// Whether a block may wait for others.
static bool waits(const wp_simt_launch *launch) { return launch->syncs_all || launch->polls; }

static bool is_running(const worker *me) { return me->batch && me->batch->state == WP_BATCH_RUNNING; }
static bool has_work(const worker *me) { return is_running(me) || me->next_block < me->end_block; }

static int64_t most_batches(const wp_simt_launch *launch, int threads) {
  int64_t resident = waits(launch) ? wp_ceil_div(launch->request.device.cores, launch->batch_blocks) : 0;
  return wp_min(resident + threads, batch_count(launch));
}

// Called with the lock held, for a worker without a running batch. Gives it new blocks, or else one that
// waited.
static void find_work(launcher *self, worker *me) {
  wp_batch_state state = me->batch ? me->batch->state : WP_BATCH_DONE;
  if (state != WP_BATCH_DONE) {
    push(state == WP_BATCH_AT_SYNC ? &self->at_sync : &self->set_aside, me->batch);
    me->batch = NULL;
  }
  if (self->claims.claimed < self->claims.units && (me->batch || self->spare_batches > 0)) {
    if (!me->batch) self->spare_batches--;
    const wp_range batches = wp_claim(&self->claims, self->threads);
    me->next_block = batches.first * self->launch.batch_blocks;
    me->end_block = wp_min(me->next_block + batches.count * self->launch.batch_blocks, self->launch.blocks);
  } else if (self->set_aside.first) {
    wp_batch_destroy(me->batch);
    me->batch = pop(&self->set_aside);
    me->batch->state = WP_BATCH_RUNNING;
  }
}

// Returns the worker's running batch, or NULL if there is none for it now.
static wp_batch *next_batch(launcher *self, worker *me) {
  if (!has_work(me)) {
    pthread_mutex_lock(&self->lock);
    find_work(self, me);
    pthread_mutex_unlock(&self->lock);
    if (!has_work(me)) return NULL;
  }
  const bool resumes = is_running(me);
  if (!me->batch) me->batch = wp_batch_create(&self->launch);
  me->lacks_memory = !me->batch;
  if (!me->batch) return NULL;
  me->batch->tally = self->launch.request.checked ? &me->tally : NULL;
  if (resumes) return me->batch;
  wp_batch_begin(me->batch, me->next_block);
  me->next_block += me->batch->block_count;
  return me->batch;
}

static void serve(void *context, int thread) {
  launcher *self = context;
  worker *me = &self->workers[thread];
  int instructions = CLOCK_INSTRUCTIONS;
  for (wp_batch *batch = next_batch(self, me); batch; batch = next_batch(self, me)) {
    wp_batch_run(batch, &instructions);
    if (batch->state == WP_BATCH_DONE) me->ended_blocks += batch->block_count;
    if (batch->state == WP_BATCH_FAULTED) return;
    if (instructions > 0 && batch->state != WP_BATCH_DONE) continue;
    if (wp_now_ns() >= self->until_ns) return;
    instructions = CLOCK_INSTRUCTIONS;
  }
}

// Of faults that threads met in the same slice, the one in the earliest block.
static bool check_workers(const launcher *self, wp_error *error) {
  const wp_batch *first = NULL;
  for (const worker *each = self->workers; each < self->workers + self->threads; each++) {
    const wp_batch *batch = each->batch;
    if (each->lacks_memory) return wp_fail_for_memory(error);
    if (batch && batch->state == WP_BATCH_FAULTED && (!first || batch->faulty_block < first->faulty_block))
      first = batch;
  }
  if (first) *error = first->fault;
  return !first;
}

// Once every block is at a SyncAll or has ended, lets them go on.
static bool pass_sync(launcher *self, int64_t ended_blocks, wp_error *error) {
  int64_t waiting = 0;
  for (const wp_batch *batch = self->at_sync.first; batch; batch = batch->next) waiting++;
  if (waiting == 0 || waiting + ended_blocks < self->launch.blocks) return true;
  if (ended_blocks > 0) {
    wp_fault_sync_all(self->at_sync.first, ended_blocks);
    *error = self->at_sync.first->fault;
    return false;
  }
  if (self->launch.request.checked) wp_order_at_sync_all(&self->launch, self->at_sync.first);
  self->set_aside = self->at_sync;
  self->at_sync = (queue){0};
  self->syncs++;
  return true;
}

static bool finish(launcher *self, wp_error *error) {
  if (!self->launch.request.checked) return true;
  wp_tally *total = &self->workers->tally;
  for (int thread = 1; thread < self->threads; thread++)
    wp_tally_add(total, &self->workers[thread].tally, &self->launch);
  bool is_whole = wp_check_outputs_written(&self->launch, total->written_cells, error);
  wp_simt_launch_drop_shadows(&self->launch);  // here, since the loop's thread destroys the task
  return is_whole;
}

static wp_task_state advance(wp_task *task, wp_slice slice, wp_error *error) {
  launcher *self = (launcher *)task;
  self->until_ns = slice.until_ns;
  if (batch_count(&self->launch) == 1) slice.threads = 1;
  wp_on_each_thread(slice, serve, self);
  int64_t ended_blocks = 0;
  for (int thread = 0; thread < self->threads; thread++) ended_blocks += self->workers[thread].ended_blocks;
  if (!check_workers(self, error) || !pass_sync(self, ended_blocks, error)) return WP_TASK_FAILED;
  if (ended_blocks < self->launch.blocks) return WP_TASK_RUNNING;
  return finish(self, error) ? WP_TASK_DONE : WP_TASK_FAILED;
}

wp_simt_findings wp_simt_findings_of(const wp_task *task) {
  const launcher *self = (const launcher *)task;
  return (wp_simt_findings){&self->launch, &self->workers->tally, self->syncs};
}

static void report(const wp_task *task, wp_writer *out) {
  const wp_simt_findings findings = wp_simt_findings_of(task);
  const wp_simt_request *request = &findings.launch->request;
  int64_t input_bytes = 0;
  for (int i = 0; i < request->tensor_count; i++) {
    if (request->tensors[i].use != WP_USE_OUT) input_bytes += request->tensors[i].bytes;
  }
  wp_simt_profile_write(&findings, input_bytes, true, out);
}

static void destroy(wp_task *task) {
  launcher *self = (launcher *)task;
  for (worker *each = self->workers; each < self->workers + self->threads; each++) {
    wp_batch_destroy(each->batch);
    wp_tally_release(&each->tally);
  }
  while (self->set_aside.first) wp_batch_destroy(pop(&self->set_aside));
  while (self->at_sync.first) wp_batch_destroy(pop(&self->at_sync));
  wp_simt_launch_release(&self->launch);
  pthread_mutex_destroy(&self->lock);
  free(self);
}

static size_t launcher_bytes(int threads) { return sizeof(launcher) + (size_t)threads * sizeof(worker); }

bool wp_simt_check(const wp_simt_request *request, int threads, wp_task_needs *needs, wp_error *error) {
  const char *lacking = wp_chip_lacks(request->device.chip, WP_UNIT_SIMT);
  if (lacking) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "chip is %s, which has no %s to run the kernel on",
                   wp_device_name(&request->device), lacking);
  }
  wp_simt_launch launch;
  if (!wp_simt_launch_plan(&launch, request, threads, error)) return false;
  int64_t own = (int64_t)launcher_bytes(threads) + most_batches(&launch, threads) * wp_batch_bytes(&launch) +
                (request->checked ? threads * wp_tally_bytes(&launch) : 0);
  *needs = (wp_task_needs){wp_add_sat(wp_simt_launch_bytes(&launch), own),
                           request->checked ? wp_simt_profile_bytes(request) : 0};
  return true;
}

wp_task *wp_simt_start(const wp_simt_request *request, int threads) {
  launcher *self = aligned_alloc(_Alignof(launcher), launcher_bytes(threads));
  if (!self) return NULL;
  memset(self, 0, launcher_bytes(threads));
  self->task = (wp_task){advance, request->checked ? report : NULL, destroy};
  self->threads = threads;
  pthread_mutex_init(&self->lock, NULL);
  wp_error checked_before;
  bool is_ready = wp_simt_launch_plan(&self->launch, request, threads, &checked_before) &&
                  wp_simt_launch_equip(&self->launch);
  for (int thread = 0; is_ready && request->checked && thread < threads; thread++)
    is_ready = wp_tally_init(&self->workers[thread].tally, &self->launch);
  if (!is_ready) {
    destroy(&self->task);
    return NULL;
  }
  // A block that may be waited for must not lie unbegun in a claim.
  self->claims = (wp_claims){batch_count(&self->launch), waits(&self->launch) ? 1 : LONGEST_CLAIM};
  self->spare_batches = most_batches(&self->launch, threads);
  return &self->task;
}
