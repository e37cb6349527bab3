// Tensors read from .npy files and raw dumps.
#pragma once

#include "clients/c/files/contents.h"
#include "emulator/base/tensor.h"

// Borrowed data: little-endian, row-major, at any alignment.
typedef struct {
  wp_tensor_type type;
  const void *data;
} wp_tensor_view;

typedef struct {
  wp_tensor_view tensor;
  wp_contents storage;
} wp_tensor_file;

// A raw file needs `shape` and `dtype`, which may otherwise be NULL: a .npy file states its own.
// Data that is already little-endian and row-major is not copied. Errors start with the path.
bool wp_tensor_file_read(const char *path, const wp_shape *shape, const wp_dtype *dtype, wp_tensor_file *file,
                         wp_error *error);

// The same for the type alone. It reads only the header, and leaves nothing to close.
bool wp_tensor_file_peek(const char *path, const wp_shape *shape, const wp_dtype *dtype, wp_tensor_file *file,
                         wp_error *error);

// A .npy file as its header says, and any other as a row of uint8. `expected` is as in wp_npy_parse.
bool wp_tensor_file_read_any(const char *path, wp_dtype expected, wp_tensor_file *file, wp_error *error);

// Safe on a zeroed file.
void wp_tensor_file_close(wp_tensor_file *file);
