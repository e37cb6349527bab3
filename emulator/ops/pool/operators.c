// The pooling operators. They share one contract, and differ in their tensors, keys and planners.
#include "emulator/ops/pool/pool.h"

static const char *const max_keys[] = {"shape",    "kernel_size", "stride",      "padding",
                                       "dilation", "ceil_mode",   "data_format", "index_dtype",
                                       "rules",    "tiling",      NULL};
static const char *const average_keys[] = {
    "shape",       "kernel_size", "stride", "padding", "ceil_mode", "count_include_pad", "divisor_override",
    "data_format", "tiling",      NULL};
static const char *const adaptive_max_keys[] = {"shape", "output_size", "data_format", "index_dtype",
                                                "rules", "tiling",      NULL};
static const char *const adaptive_average_keys[] = {"shape", "output_size", "data_format", "tiling", NULL};

#define POOLING .validate = wp_pool_validate, .state_defaults = wp_pool_state_defaults
#define FORWARD .inputs = {"x"}, .shape_key = "shape", POOLING
#define BACKWARD .outputs = {"grad_x"}, .takes_gradient = true, POOLING
#define MAX FORWARD, .outputs = {"values", "indices"}, .kernel_tensors = {"x", "y", "argmax"}
#define AVERAGE FORWARD, .outputs = {"values"}, .kernel_tensors = {"x", "y"}
#define MAX_BACKWARD                                                                                      \
  BACKWARD, .inputs = {"grad", "indices"}, .kernel_tensors = {"grad", "argmax", "y"}, .indices_input = 1, \
            .pick_indices = wp_pool_pick_indices, .first_stray_index = wp_pool_first_stray_index,         \
            .explain_stray_index = wp_pool_explain_stray_index
#define AVERAGE_BACKWARD BACKWARD, .inputs = {"grad"}, .kernel_tensors = {"grad", "y"}

#define AVERAGES "Avg", "Average"
#define BACKWARDS "Grad", "Backward"
#define LOGGED_AS(own, ...) .logged_as = {own, {__VA_ARGS__}}

const wp_operator wp_pool_operators[WP_POOL_OPERATORS] = {
    {"max_pool3d", "3-D max pooling; gives values and argmax indices", MAX, .keys = max_keys,
     .planners = wp_max_pool_planners, LOGGED_AS("MaxPool3DWithArgmaxV2", AVERAGES, BACKWARDS, "Adaptive"),
     .variant = 0},
    {"max_pool2d", "2-D max pooling; gives values and argmax indices", MAX, .keys = max_keys,
     .planners = wp_max_pool2d_planners, LOGGED_AS("MaxPoolWithArgmaxV3", AVERAGES, BACKWARDS, "Adaptive"),
     .variant = WP_POOL_2D},
    {"avg_pool3d", "3-D average pooling", AVERAGE, .keys = average_keys, .planners = wp_average_planners,
     .variant = WP_POOL_AVERAGE},
    {"avg_pool2d", "2-D average pooling", AVERAGE, .keys = average_keys, .planners = wp_average_planners,
     .variant = WP_POOL_2D | WP_POOL_AVERAGE},
    {"adaptive_max_pool3d", "3-D adaptive max pooling; gives values and argmax indices", MAX,
     .keys = adaptive_max_keys, .planners = wp_equal_window_planners,
     LOGGED_AS("MaxPool3DWithArgmaxV2", AVERAGES, BACKWARDS), .variant = WP_POOL_ADAPTIVE},
    {"adaptive_max_pool2d", "2-D adaptive max pooling; gives values and argmax indices", MAX,
     .keys = adaptive_max_keys, .planners = wp_equal_window_planners,
     LOGGED_AS("MaxPool3DWithArgmaxV2", AVERAGES, BACKWARDS), .variant = WP_POOL_2D | WP_POOL_ADAPTIVE},
    {"adaptive_avg_pool3d", "3-D adaptive average pooling", AVERAGE, .keys = adaptive_average_keys,
     .planners = wp_average_planners, .variant = WP_POOL_AVERAGE | WP_POOL_ADAPTIVE},
    {"adaptive_avg_pool2d", "2-D adaptive average pooling", AVERAGE, .keys = adaptive_average_keys,
     .planners = wp_average_planners, .variant = WP_POOL_2D | WP_POOL_AVERAGE | WP_POOL_ADAPTIVE},
    {"max_pool3d_backward", "the gradient of 3-D max pooling", MAX_BACKWARD, .keys = max_keys,
     .planners = wp_max_pool3d_backward_planners,
     LOGGED_AS("MaxPool3DGradWithArgmax", AVERAGES, "Adaptive", "MaxPoolGradWithArgmax"),
     .variant = WP_POOL_BACKWARD},
    {"max_pool2d_backward", "the gradient of 2-D max pooling", MAX_BACKWARD, .keys = max_keys,
     .planners = wp_max_pool2d_backward_planners,
     LOGGED_AS("MaxPoolGradWithArgmaxV3", AVERAGES, "Adaptive", "Pool3D"),
     .variant = WP_POOL_2D | WP_POOL_BACKWARD},
    {"avg_pool3d_backward", "the gradient of 3-D average pooling", AVERAGE_BACKWARD, .keys = average_keys,
     .planners = wp_average_backward_planners, .variant = WP_POOL_AVERAGE | WP_POOL_BACKWARD},
    {"avg_pool2d_backward", "the gradient of 2-D average pooling", AVERAGE_BACKWARD, .keys = average_keys,
     .planners = wp_average_backward_planners, .variant = WP_POOL_2D | WP_POOL_AVERAGE | WP_POOL_BACKWARD},
    {"adaptive_max_pool3d_backward", "the gradient of 3-D adaptive max pooling", MAX_BACKWARD,
     .keys = adaptive_max_keys, .planners = wp_adaptive_max_backward_planners,
     .variant = WP_POOL_ADAPTIVE | WP_POOL_BACKWARD},
    {"adaptive_max_pool2d_backward", "the gradient of 2-D adaptive max pooling", MAX_BACKWARD,
     .keys = adaptive_max_keys, .planners = wp_adaptive_max_backward_planners,
     .variant = WP_POOL_2D | WP_POOL_ADAPTIVE | WP_POOL_BACKWARD},
    {"adaptive_avg_pool3d_backward", "the gradient of 3-D adaptive average pooling", AVERAGE_BACKWARD,
     .keys = adaptive_average_keys, .planners = wp_average_backward_planners,
     .variant = WP_POOL_AVERAGE | WP_POOL_ADAPTIVE | WP_POOL_BACKWARD},
    {"adaptive_avg_pool2d_backward", "the gradient of 2-D adaptive average pooling", AVERAGE_BACKWARD,
     .keys = adaptive_average_keys, .planners = wp_average_backward_planners,
     .variant = WP_POOL_2D | WP_POOL_AVERAGE | WP_POOL_ADAPTIVE | WP_POOL_BACKWARD},
};
