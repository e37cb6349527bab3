// Tensors saved as .npy files and raw dumps.
#pragma once

#include "clients/cli/files/npy.h"
#include "clients/cli/files/output.h"
#include "clients/cli/files/tensor_file.h"

typedef struct {
  char bytes[WP_NPY_MAX_WRITTEN_HEADER];
} wp_tensor_header;

// Makes the tensor the file's contents: raw if its name ends in .bin or .raw. `header` must last until it is
// saved.
static inline void wp_output_hold_tensor(wp_output *file, const wp_tensor_view *tensor,
                                         wp_tensor_header *header) {
  bool raw = wp_path_has_extension(file->name, ".bin") || wp_path_has_extension(file->name, ".raw");
  file->parts[0] = (struct iovec){header->bytes, raw ? 0 : wp_npy_format(&tensor->type, header->bytes)};
  file->parts[1] = (struct iovec){(void *)tensor->data, (size_t)wp_tensor_bytes(&tensor->type)};
}
