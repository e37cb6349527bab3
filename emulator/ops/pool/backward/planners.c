// The vendor's planners for a max pool's backward, of which one revision is known.
#include "emulator/ops/pool/backward/backward.h"
#include "emulator/ops/pool/simt/threads.h"

const wp_planner wp_max_pool3d_backward_planners[] = {
    {"3510", WP_REVISION_2026_08, {&wp_backward_scatter, &wp_backward_simt}},
    {0},
};

const wp_planner wp_max_pool2d_backward_planners[] = {
    {"3510",
     WP_REVISION_2026_08,
     {&wp_backward_ksize_one, &wp_backward_simt_2d, &wp_backward_scatter_2d, &wp_backward_nhwc,
      &wp_backward_scalar}},
    {0},
};
