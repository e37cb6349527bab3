#include "clients/cli/sweep/sample.h"

#include <math.h>
#include <stdlib.h>

#include "clients/c/kernel.h"
#include "emulator/base/numbers.h"
#include "protocol/limits.h"

enum { RESERVE = 256, ITEM_BYTES = 9 };  // for the rest of a request; of a number or a header, at most

typedef struct {
  int64_t items, bytes, payloads;
} wire_size;

// NOLINTNEXTLINE(misc-no-recursion): as deep as a job that the daemon took
static void measure(json_t *value, wire_size *size) {
  size->items++;
  size->bytes += ITEM_BYTES + (int64_t)json_string_length(value);
  for (size_t i = 0; i < json_array_size(value); i++) measure(json_array_get(value, i), size);
  for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
    size->items++;
    size->bytes += ITEM_BYTES + (int64_t)json_object_iter_key_len(at);
    measure(json_object_iter_value(at), size);
  }
}

static void measure_cell(const wp_sweep_cell *cell, wire_size *size) {
  measure(json_object_get(cell->row, "job"), size);
  int64_t code_bytes = cell->kernel ? (int64_t)cell->kernel->info.checked.bytes : 0;
  if (code_bytes >= WP_PAYLOAD_BYTES) {
    size->payloads++;
  } else {
    size->bytes += code_bytes;
  }
}

// How many fit in a request, if all are like the largest.
static size_t room_for(const wp_sample *sample) {
  int64_t room = WP_MAX_WORKLOAD_PLANS / 2;
  for (size_t i = 0; i < sample->count; i++) {
    wire_size size = {1, ITEM_BYTES};  // its weight
    measure_cell(sample->jobs[i].baseline, &size);
    measure_cell(sample->jobs[i].candidate, &size);
    room = wp_min(room, (wp_request_limits.items - RESERVE) / size.items);
    room = wp_min(room, (wp_request_limits.envelope_bytes - RESERVE) / size.bytes);
    if (size.payloads > 0) room = wp_min(room, WP_MAX_PAYLOADS / size.payloads);
  }
  return (size_t)room;
}

static double both_us(const wp_sampled_job *job) {
  return job->baseline->estimate.time_us + job->candidate->estimate.time_us;
}

static int by_gain(const void *one, const void *other) {
  const wp_sampled_job *first = one;
  const wp_sampled_job *second = other;
  double difference = first->baseline->estimate.time_us / both_us(first) -
                      second->baseline->estimate.time_us / both_us(second);
  if (difference == 0) return first->baseline < second->baseline ? -1 : 1;
  return difference < 0 ? -1 : 1;
}

// Lays the jobs end to end in the order of their gain, each as long as its weighted time, and takes those at
// evenly spaced marks. Each then stands for the time around its marks, so a heavy job is never left out.
static void thin_out(wp_sample *sample, size_t marks) {
  qsort(sample->jobs, sample->count, sizeof *sample->jobs, by_gain);
  double spacing = 0;
  for (size_t i = 0; i < sample->count; i++)
    spacing += sample->jobs[i].weight * both_us(&sample->jobs[i]) / (double)marks;
  size_t kept = 0;
  double place = 0;
  for (size_t i = 0; i < sample->count; i++) {
    wp_sampled_job job = sample->jobs[i];
    double marks_before = round(place);
    place += job.weight * both_us(&job) / spacing;
    job.weight = (round(place) - marks_before) / both_us(&job);
    if (job.weight > 0) sample->jobs[kept++] = job;
  }
  sample->count = kept;
}

void wp_sample_draw(wp_sample *sample, const wp_sweep *sweep, const wp_duel *duel, size_t most) {
  sample->count = 0;
  for (size_t job = duel->first_job; job < duel->end_job; job++) {
    wp_sampled_job each = {wp_sweep_cell_at(sweep, job, duel->baseline),
                           wp_sweep_cell_at(sweep, job, duel->candidate), sweep->workload.jobs[job].weight};
    if (each.baseline->has_estimate && each.candidate->has_estimate && both_us(&each) > 0)
      sample->jobs[sample->count++] = each;
  }
  size_t room = (size_t)wp_min((int64_t)most, (int64_t)room_for(sample));
  sample->is_whole = sample->count <= room;
  if (!sample->is_whole) thin_out(sample, room);
}
