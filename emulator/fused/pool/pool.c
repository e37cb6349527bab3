#include "emulator/fused/pool/set_up.h"

_Static_assert(sizeof(wp_pool_setup) <= WP_FUSED_CONSTANT_BYTES, "the constants must fit in a job");

wp_shape wp_pooling_shape(const wp_pooling *pooling) {
  const int64_t *output = pooling->geometry.output;
  return (wp_shape){WP_POOLING_RANK,
                    {pooling->planes, output[WP_D], output[WP_H], output[WP_W], pooling->channels}};
}

static bool is_unpooled(const wp_window_geometry *geometry, int axis) {
  return geometry->kernel[axis] == 1 && geometry->padding[axis] == 0 &&
         geometry->output[axis] == geometry->input[axis] &&
         (geometry->stride[axis] == 1 || geometry->input[axis] == 1);
}

static bool wants_whole(const wp_boxes *wanted, int axis, int64_t extent) {
  for (int i = 0; i < wanted->count; i++) {
    if (wanted->boxes[i].extent[axis] != extent) return false;
  }
  return true;
}

// Rows that no window crosses or cuts are one long row, with the same indices. D then takes H's place.
static void join_rows(wp_window_geometry *geometry, wp_boxes *wanted) {
  const int64_t width = geometry->input[WP_W];
  if (!is_unpooled(geometry, WP_H) || !is_unpooled(geometry, WP_W) || !wants_whole(wanted, WP_W_AXIS, width))
    return;
  geometry->input[WP_W] = geometry->output[WP_W] = width * geometry->input[WP_H];
  geometry->stride[WP_W] = 1;
  int64_t *const fields[] = {geometry->input,  geometry->output,  geometry->kernel,
                             geometry->stride, geometry->padding, geometry->dilation};
  for (int i = 0; i < WP_COUNT(fields); i++) {
    fields[i][WP_H] = fields[i][WP_D];
    fields[i][WP_D] = fields[i] == geometry->padding ? 0 : 1;
  }
  for (wp_box *box = wanted->boxes; box < wanted->boxes + wanted->count; box++) {
    *box = (wp_box){{box->first[WP_PLANES_AXIS], 0, box->first[WP_D_AXIS], box->first[WP_H_AXIS] * width,
                     box->first[WP_CHANNELS_AXIS]},
                    {box->extent[WP_PLANES_AXIS], 1, box->extent[WP_D_AXIS], box->extent[WP_H_AXIS] * width,
                     box->extent[WP_CHANNELS_AXIS]}};
  }
}

void wp_fuse_pooling(const wp_pooling *given, wp_fused_job *job) {
  wp_pool_setup *setup = (wp_pool_setup *)job->constants;
  *setup = (wp_pool_setup){*given, wp_dtypes[given->dtype].bytes,
                           .pitch = {[WP_W_AXIS] = given->channels, [WP_CHANNELS_AXIS] = 1}};
  join_rows(&setup->pooling.geometry, &job->wanted);
  for (int axis = WP_W; axis >= WP_D; axis--)
    setup->pitch[axis] = setup->pitch[axis + 1] * setup->pooling.geometry.input[axis];
  job->blocks.shape = wp_pooling_shape(&setup->pooling);
  if (!wp_set_up_sweeps(wp_window_cycles(job), setup, job)) wp_set_up_windows(setup, job);
}
