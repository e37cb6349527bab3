#include "emulator/base/job.h"

#define KEY(field, kind, help) \
  { #field, kind, offsetof(wp_job, field), help }

static const wp_job_key keys[] = {
    KEY(op, WP_KEY_WORD, "operator (default max_pool3d)"),
    KEY(name, WP_KEY_LABEL, "free label, echoed in results"),
    KEY(shape, WP_KEY_LIST, "input shape, in data_format order (default: the input's own)"),
    KEY(dtype, WP_KEY_WORD, "input element type (default: the input's own, else float32)"),
    KEY(kernel_size, WP_KEY_LIST, "window extents: one value, or one per axis"),
    KEY(stride, WP_KEY_LIST, "distance between windows (default: kernel_size)"),
    KEY(padding, WP_KEY_LIST, "padding on both sides, at most half the kernel (default 0)"),
    KEY(dilation, WP_KEY_LIST, "distance between a window's taps (default 1)"),
    KEY(ceil_mode, WP_KEY_FLAG, "round output extents up"),
    KEY(data_format, WP_KEY_WORD, "NCDHW (default) or NDHWC; in two dimensions NCHW or NHWC"),
    KEY(index_dtype, WP_KEY_WORD, "int32 (default) or int64"),
    KEY(chip, WP_KEY_WORD, "virtual chip (default ascend950)"),
    KEY(cores, WP_KEY_INTEGER, "vector cores, 1 to 1024 (default: the chip's)"),
    KEY(ub_bytes, WP_KEY_INTEGER, "unified buffer per core, 16384 to 262144 (default: the chip's)"),
    KEY(revision, WP_KEY_WORD, "revision of the vendor's planner and kernels (default 2026-02)"),
    KEY(strategy, WP_KEY_WORD, "auto (default) for the vendor's choice, or a strategy's name"),
};

const wp_names wp_job_keys = {keys, sizeof keys[0], WP_COUNT(keys)};
