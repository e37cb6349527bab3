#include "server/recent_plans.h"

#include <stdlib.h>
#include <string.h>

static bool is_plan_for(const wp_recent_plan *slot, const wp_job *job, const wp_tensor_type *inputs,
                        int input_count) {
  if (!slot->shared || slot->input_count != input_count) return false;
  for (int i = 0; i < input_count; i++) {
    if (slot->inputs[i].dtype != inputs[i].dtype || !wp_shape_equal(&slot->inputs[i].shape, &inputs[i].shape))
      return false;
  }
  // Comparing bytes forgets no key. At worst, padding makes equal jobs differ.
  return memcmp((const char *)&slot->job, (const char *)job, sizeof *job) == 0;
}

static void remember(wp_recent_plans *recent, wp_shared_plan *shared, const wp_job *job,
                     const wp_tensor_type *inputs, int input_count) {
  wp_recent_plan *slot = &recent->slots[recent->oldest];
  recent->oldest = (recent->oldest + 1) % WP_RECENT_PLANS;
  wp_shared_plan_release(slot->shared);
  slot->shared = shared;
  shared->references++;
  slot->input_count = input_count;
  for (int i = 0; i < input_count; i++) slot->inputs[i] = inputs[i];
  memcpy(&slot->job, job, sizeof *job);
}

wp_shared_plan *wp_recent_plans_get(wp_recent_plans *recent, const wp_job *job, const wp_tensor_type *inputs,
                                    int input_count, wp_error *error) {
  for (const wp_recent_plan *slot = recent->slots; slot < recent->slots + WP_RECENT_PLANS; slot++) {
    if (!is_plan_for(slot, job, inputs, input_count)) continue;
    slot->shared->references++;
    return slot->shared;
  }
  wp_plan *plan = wp_plan_create(job, inputs, input_count, error);
  if (!plan) return NULL;
  wp_shared_plan *shared = malloc(sizeof *shared);
  if (!shared) {
    wp_plan_destroy(plan);
    wp_error_set(error, WP_OVERLOADED, "memory ran out");
    return NULL;
  }
  static uint64_t last_number;
  *shared = (wp_shared_plan){.plan = plan, .number = ++last_number, .references = 1};
  wp_packer_init(&shared->encoded);
  // A job holds only the address of a user's kernel, where the next request may have another.
  if (!job->source.given) remember(recent, shared, job, inputs, input_count);
  return shared;
}

void wp_recent_plans_clear(wp_recent_plans *recent) {
  for (int i = 0; i < WP_RECENT_PLANS; i++) {
    wp_shared_plan_release(recent->slots[i].shared);
    recent->slots[i].shared = NULL;
  }
}

void wp_shared_plan_pack(wp_shared_plan *shared, const char *key, wp_packer *packer) {
  wp_packer *encoded = &shared->encoded;
  if (encoded->used == 0 || encoded->failed) {
    wp_packer_clear(encoded);
    encoded->writer.begin_map(&encoded->writer, NULL);
    wp_plan_write(shared->plan, &encoded->writer);
    encoded->writer.end(&encoded->writer);
  }
  if (encoded->failed) packer->failed = true;
  wp_pack_encoded_value(packer, key, encoded->buffer, encoded->used);
}

void wp_shared_plan_release(wp_shared_plan *shared) {
  if (!shared || --shared->references > 0) return;
  wp_plan_destroy(shared->plan);
  wp_packer_destroy(&shared->encoded);
  free(shared);
}
