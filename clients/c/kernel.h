#pragma once

#include <msgpack.h>

#include "clients/c/warpool.h"
#include "emulator/base/bytecode.h"

// All but `files` points into the image, which is its own copy.
struct warpool_kernel {
  warpool_kernel_info info;
  warpool_parameter parameters[WP_MAX_PARAMETERS];
  msgpack_unpacked sources;  // as wp_sources_pack wrote them
  char **files;
  void *image;
};
