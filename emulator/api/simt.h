// A launch of a SIMT kernel, as its caller states it.
#pragma once

#include "emulator/api/device.h"
#include "emulator/api/isa.h"
#include "emulator/base/bytecode.h"

enum { WP_MAX_LAUNCH_TENSORS = 120 };
#define WP_MAX_LAUNCH_THREADS (INT64_C(1) << 36)

typedef enum { WP_USE_READ, WP_USE_OUT, WP_USE_IN_OUT } wp_tensor_use;

typedef struct {
  const char *name;
  int parameter;  // that leads to it
  wp_tensor_use use;
  int element_bytes;
  int64_t bytes;
  void *data;      // aligned as a tensor is, and followed by WP_TENSOR_PADDING readable bytes
  bool is_tiling;  // reading it counts as no traffic
} wp_simt_tensor;

// What it points to must outlive the launch.
typedef struct {
  wp_bytecode code;
  wp_device device;
  wp_isa isa;
  bool checked;
  // For a profile: tensors without data read as zeros and forget what is written, and no accesses are
  // compared.
  bool is_blank;
  int launch_bound;         // unless 0, it replaces that of each SIMT function, as compiling them anew would
  bool fills_launch_bound;  // each SIMT call then starts that many threads, whatever it asks for
  int64_t grid[3];
  int64_t block[3];  // ones in the mixed form
  int64_t dynamic_ub_bytes;
  uint64_t tiling_key;
  uint64_t arguments[WP_MAX_PARAMETERS];  // a number's bits, or a pointer
  const wp_simt_tensor *tensors;
  int tensor_count;
} wp_simt_request;

// The pointer by which a kernel reaches one of the request's tensors.
uint64_t wp_simt_tensor_pointer(int tensor);

typedef struct {
  const void *bytes;
  size_t size;
} wp_bytecode_bytes;

// Both programs of one compiled kernel.
typedef struct {
  wp_bytecode_bytes fast, checked;
} wp_kernel_code;
