// The header of NumPy's .npy format, versions 1 to 3.
#pragma once

#include <stddef.h>

#include "emulator/base/tensor.h"

typedef struct {
  wp_tensor_type type;
  bool big_endian;
  bool fortran_order;
  size_t data_offset;
} wp_npy_header;

bool wp_npy_has_magic(const void *file, size_t bytes);

// `stated` is the dtype that the user gave, or NULL. A 16-bit float type says that 16-bit integers are its
// bit patterns.
bool wp_npy_parse(const void *file, size_t bytes, const wp_dtype *stated, wp_npy_header *header,
                  wp_error *error);

// Whether a file of `bytes` holds exactly the data that its header declares.
bool wp_npy_check_size(const wp_npy_header *header, size_t bytes, wp_error *error);

enum { WP_NPY_MAX_WRITTEN_HEADER = 320 };

// Writes the header of a little-endian, row-major array and returns its length.
size_t wp_npy_format(const wp_tensor_type *type, char header[WP_NPY_MAX_WRITTEN_HEADER]);
