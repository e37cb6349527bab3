// The plans of the last few jobs. Most clients repeat their jobs, and a repeated tiny one takes the daemon
// 23,000 instructions; it would take 39,000 if its plan were encoded again, and 71,000 if it were made again.
// Only the loop's thread calls these.
#pragma once

#include "emulator/emulator.h"
#include "protocol/packer.h"

enum { WP_RECENT_PLANS = 8 };

typedef struct {
  wp_plan *plan;
  uint64_t number;  // from 1
  int references;
  wp_packer encoded;  // as a map, once a reply has needed it
} wp_shared_plan;

typedef struct {
  wp_shared_plan *shared;  // NULL in an unused slot
  int input_count;
  wp_tensor_type inputs[WP_MAX_INPUTS];
  wp_job job;
} wp_recent_plan;

// It starts zeroed.
typedef struct {
  int oldest;
  wp_recent_plan slots[WP_RECENT_PLANS];
} wp_recent_plans;

// As wp_plan_create. The caller releases the result.
wp_shared_plan *wp_recent_plans_get(wp_recent_plans *recent, const wp_job *job, const wp_tensor_type *inputs,
                                    int input_count, wp_error *error);
void wp_recent_plans_clear(wp_recent_plans *recent);

// Adds the plan to the map that is open.
void wp_shared_plan_pack(wp_shared_plan *shared, const char *key, wp_packer *packer);

void wp_shared_plan_release(wp_shared_plan *shared);  // takes NULL
