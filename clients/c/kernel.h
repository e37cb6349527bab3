#pragma once

#include <msgpack.h>
#include <stdatomic.h>

#include "clients/c/warpool.h"
#include "emulator/base/bytecode.h"

// All but `files` points into the image, which is its own copy.
struct warpool_kernel {
  warpool_kernel_info info;
  warpool_parameter parameters[WP_MAX_PARAMETERS];
  msgpack_unpacked sources;  // as wp_sources_pack wrote them
  char **files;
  void *image;
  uint64_t digest;  // of what the files held, if it was compiled as a job's `source`
  atomic_int holders;
};

// Adds a holder, for whom warpool_kernel_free is called once more. Accepts NULL.
warpool_kernel *wp_kernel_retain(const warpool_kernel *kernel);
