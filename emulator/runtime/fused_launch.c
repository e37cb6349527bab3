// Runs a fused job's pieces on the host's threads.
#include <stdlib.h>
#include <string.h>

#include "emulator/fused/job.h"
#include "emulator/host/recycler.h"
#include "emulator/runtime/blame.h"
#include "emulator/runtime/launch.h"
#include "emulator/runtime/team.h"

enum {
  CLOCK_WORK = 1 << 17,  // between looks at the clock
  CLAIM_WORK = 1 << 21,
  CACHED_BYTES = 36 << 20,  // tensors that mostly stay in a host's last cache level
};

// A thread's memory, which is recycled. Setting a tiny job up takes longer than running it.
typedef struct {
  uint64_t plan_number;  // of the last job here, if that had this thread alone; else 0
  wp_fused_job job;
  wp_fused_thread thread;
} workplace;

typedef struct {
  _Alignas(64) workplace *place;
  wp_range pieces;  // claimed and not yet finished
  int64_t part;     // of the first of them
} worker;

typedef struct {
  wp_task task;
  const wp_plan *plan;
  wp_fused_job job;
  int64_t until_ns;
  int threads;
  wp_claims claims;
  worker workers[];
} launch;

static wp_recycler workplaces = {sizeof(workplace), PTHREAD_MUTEX_INITIALIZER};

int64_t wp_fused_thread_bytes(void) { return sizeof(workplace); }

static int64_t tensor_bytes(const wp_plan *plan) {
  int64_t bytes = wp_plan_input_bytes(plan);
  for (int i = 0; i < plan->summary.output_count; i++) bytes += wp_tensor_bytes(&plan->summary.outputs[i]);
  return bytes;
}

int64_t wp_fused_work(const wp_plan *plan) {
  enum { BYTES_PER_TAP = 16 };  // that take as long to move
  return wp_add_sat(plan->summary.taps, tensor_bytes(plan) / BYTES_PER_TAP);
}

static void take_step(const wp_fused_job *job, worker *me) {
  wp_fused_step step = {
      .block = me->pieces.first / job->shares, .share = me->pieces.first % job->shares, .part = me->part};
  wp_box block;
  wp_grid_tile(&job->blocks, step.block, &block);
  int64_t parts = 1;
  for (int i = 0; i < job->wanted.count; i++) {
    if (wp_box_intersect(job->blocks.shape.rank, &block, &job->wanted.boxes[i], &step.outputs))
      parts = job->routine(job, &me->place->thread, &step);
  }
  if (++me->part < parts) return;
  me->part = 0;
  me->pieces = (wp_range){me->pieces.first + 1, me->pieces.count - 1};
}

static void serve(void *context, int thread) {
  launch *self = context;
  worker *me = &self->workers[thread];
  for (int64_t work = 0;; work += self->job.piece_work) {
    if (me->pieces.count == 0) me->pieces = wp_claim(&self->claims, self->threads);
    if (me->pieces.count == 0) break;
    if (work >= CLOCK_WORK) {
      if (wp_now_ns() >= self->until_ns) break;
      work = 0;
    }
    take_step(&self->job, me);
  }
  __sync_synchronize();  // publishes streaming stores
}

static wp_task_state advance(wp_task *task, wp_slice slice, wp_error *error) {
  launch *self = (launch *)task;
  self->until_ns = slice.until_ns;
  wp_on_each_thread(slice, serve, self);
  int64_t failed = INT64_MAX;
  for (const worker *each = self->workers; each < self->workers + self->threads; each++) {
    if (each->pieces.count > 0) return WP_TASK_RUNNING;
    failed = wp_min(failed, each->place->thread.failed_element);
  }
  if (failed == INT64_MAX) return WP_TASK_DONE;
  const int indices = self->plan->op->indices_input;
  if (indices) {
    wp_blame_index(self->plan, self->job.inputs[indices], failed, error);
  } else {
    wp_blame_element(self->plan, failed, self->job.failure, error);
  }
  return WP_TASK_FAILED;
}

static void destroy(wp_task *task) {
  launch *self = (launch *)task;
  // In reverse, so that the next launch gives each thread the scratch that is still in its cache.
  for (int i = self->threads - 1; i >= 0; i--) wp_recycler_return(&workplaces, self->workers[i].place);
  free(self->job.shared);
  free(self);
}

static bool take_workplaces(launch *self, int threads) {
  while (self->threads < threads) {
    workplace *place = wp_recycler_take(&workplaces);
    if (!place) return false;
    place->thread.failed_element = INT64_MAX;
    self->workers[self->threads++] = (worker){place};
  }
  return true;
}

static void set_up(launch *self, wp_range items, const wp_run_request *request) {
  workplace *first = self->workers->place;
  const uint64_t number = self->threads == 1 ? request->plan_number : 0;
  if (number && first->plan_number == number && first->job.isa == request->isa) {
    self->job = first->job;
    return;
  }
  self->job = (wp_fused_job){request->isa, self->threads, .streams = tensor_bytes(self->plan) > CACHED_BYTES,
                             .shares = 1};
  self->plan->strategy->stand_in(self->plan, items, &self->job);
  for (const worker *each = self->workers; each < self->workers + self->threads; each++) {
    each->place->plan_number = number;
    each->place->thread.warm = false;
  }
  if (number) first->job = self->job;
}

static bool equip(launch *self, wp_range items, const wp_run_request *request) {
  if (!take_workplaces(self, request->threads)) return false;
  set_up(self, items, request);
  wp_fused_job *job = &self->job;
  memcpy(job->inputs, request->inputs, sizeof job->inputs);
  memcpy(job->outputs, request->outputs, sizeof job->outputs);
  self->claims.units = wp_grid_tiles(&job->blocks) * job->shares;
  self->claims.longest = wp_max(CLAIM_WORK / job->piece_work, 1);
  job->piece_work = wp_min(job->piece_work, CLOCK_WORK);
  if (job->shared_bytes) job->shared = calloc(1, (size_t)job->shared_bytes);
  return job->shared || !job->shared_bytes;
}

wp_task *wp_fused_launch_start(const wp_plan *plan, wp_range items, const wp_run_request *request) {
  launch *self = aligned_alloc(_Alignof(launch), sizeof *self + (size_t)request->threads * sizeof(worker));
  if (!self) return NULL;
  *self = (launch){{advance, NULL, destroy}, plan};
  if (equip(self, items, request)) return &self->task;
  destroy(&self->task);
  return NULL;
}
