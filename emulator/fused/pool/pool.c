#include "emulator/fused/pool/set_up.h"

_Static_assert(sizeof(wp_pool_setup) <= WP_FUSED_CONSTANT_BYTES, "the constants must fit in a job");

wp_shape wp_pooling_shape(const wp_pooling *pooling) {
  const int64_t *output = pooling->geometry.output;
  return (wp_shape){WP_POOLING_RANK,
                    {pooling->planes, output[WP_D], output[WP_H], output[WP_W], pooling->channels}};
}

void wp_fuse_pooling(const wp_pooling *pooling, wp_fused_job *job) {
  wp_pool_setup *setup = (wp_pool_setup *)job->constants;
  *setup = (wp_pool_setup){*pooling, wp_dtypes[pooling->dtype].bytes};
  setup->pitch[WP_CHANNELS_AXIS] = 1;
  setup->pitch[WP_W + 1] = pooling->channels;
  for (int axis = WP_W; axis >= WP_D; axis--)
    setup->pitch[axis] = setup->pitch[axis + 1] * pooling->geometry.input[axis];
  job->blocks.shape = wp_pooling_shape(pooling);
  if (!wp_set_up_sweeps(wp_window_cycles(job), setup, job)) wp_set_up_windows(setup, job);
}
