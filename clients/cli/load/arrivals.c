#include "clients/cli/load/arrivals.h"

#include <math.h>
#include <xxhash.h>

typedef enum { DRAW_JOB, DRAW_GAP } draw_purpose;

// In [0, 1). It depends on the arrival's number alone, so the order of jobs is the same at every rate.
static double draw(const wp_arrivals *arrivals, draw_purpose purpose) {
  int64_t counter[] = {arrivals->number, purpose};
  return (double)(XXH3_64bits_withSeed(counter, sizeof counter, arrivals->traffic->seed) >> 11) * 0x1p-53;
}

static size_t choose_job(const wp_arrivals *arrivals) {
  const double *cumulative = arrivals->traffic->cumulative_weights;
  size_t low = 0, high = arrivals->traffic->job_count - 1;
  double point = draw(arrivals, DRAW_JOB) * cumulative[high];
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (point < cumulative[middle]) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

wp_arrivals wp_arrivals_start(const wp_traffic *traffic) {
  wp_arrivals arrivals = {.traffic = traffic};
  arrivals.job = choose_job(&arrivals);
  return arrivals;
}

void wp_arrivals_advance(wp_arrivals *arrivals) {
  const wp_traffic *traffic = arrivals->traffic;
  arrivals->number++;
  if (arrivals->number < traffic->recorded_count) {
    arrivals->job = traffic->recorded[arrivals->number].job;
    arrivals->gaps = traffic->recorded[arrivals->number].gaps;
  } else {
    arrivals->job = choose_job(arrivals);
    arrivals->gaps += traffic->poisson ? -log1p(-draw(arrivals, DRAW_GAP)) : 1;
  }
  if (wp_traffic_is_open(traffic)) arrivals->time_ns = wp_whole_ns(arrivals->gaps * 1e9 / traffic->rate);
}

void wp_traffic_record(wp_traffic *traffic, wp_draw *draws, int64_t count) {
  for (wp_arrivals next = wp_arrivals_start(traffic); next.number < count; wp_arrivals_advance(&next))
    draws[next.number] = (wp_draw){next.job, next.gaps};
  traffic->recorded = draws;
  traffic->recorded_count = count;
}
