#include "clients/cli/files/tensor_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "clients/cli/files/formats.h"
#include "clients/cli/files/npy.h"
#include "emulator/base/numbers.h"

enum { HEADER_ROOM = 64 << 10 };  // NumPy itself refuses a header of more than 10,000 bytes

// Steps to the next row-major coordinate of `shape`, and returns how far that is in a column-major array.
static int64_t advance(const wp_shape *shape, const int64_t *strides, int64_t *coordinate) {
  int64_t distance = 0;
  for (int axis = shape->rank - 1; axis >= 0; axis--) {
    if (++coordinate[axis] < shape->dims[axis]) return distance + strides[axis];
    coordinate[axis] = 0;
    distance -= (shape->dims[axis] - 1) * strides[axis];
  }
  return distance;
}

static void copy_to_row_major(char *to, const char *from, const wp_tensor_type *type) {
  int64_t size = wp_dtypes[type->dtype].bytes;
  int64_t strides[WP_MAX_RANK] = {size};
  int64_t coordinate[WP_MAX_RANK] = {0};
  for (int axis = 1; axis < type->shape.rank; axis++) {
    strides[axis] = strides[axis - 1] * type->shape.dims[axis - 1];
  }
  for (const char *end = to + wp_tensor_bytes(type); to < end; to += size) {
    memcpy(to, from, (size_t)size);
    from += advance(&type->shape, strides, coordinate);
  }
}

// The two halves of a complex number are swapped separately.
static void swap_bytes(char *data, const wp_tensor_type *type) {
  const wp_dtype_info *dtype = &wp_dtypes[type->dtype];
  int size = dtype->float_bytes ? dtype->float_bytes : dtype->bytes;
  for (const char *end = data + wp_tensor_bytes(type); data < end; data += size) {
    for (int low = 0, high = size - 1; low < high; low++, high--) {
      char byte = data[low];
      data[low] = data[high];
      data[high] = byte;
    }
  }
}

static bool normalise(wp_tensor_file *file, const wp_npy_header *header, wp_error *error) {
  size_t bytes = (size_t)wp_tensor_bytes(&header->type);
  if (bytes == 0 || (!header->fortran_order && !header->big_endian)) return true;
  char *data = calloc(bytes, 1);
  if (!data) return wp_fail(error, WP_TOO_LARGE, "no memory to reorder its %zu bytes", bytes);
  if (header->fortran_order) {
    copy_to_row_major(data, file->tensor.data, &header->type);
  } else {
    memcpy(data, file->tensor.data, bytes);
  }
  if (header->big_endian) swap_bytes(data, &header->type);
  wp_contents_free(&file->storage);
  file->storage = (wp_contents){data, bytes};
  file->tensor.data = data;
  return true;
}

static bool read_npy(wp_tensor_file *file, bool with_data, const wp_dtype *dtype, wp_error *error) {
  wp_npy_header header;
  if (!wp_npy_parse(file->storage.data, file->storage.bytes, dtype, &header, error)) return false;
  if (!file->storage.partial && !wp_npy_check_size(&header, file->storage.bytes, error)) return false;
  file->tensor = (wp_tensor_view){header.type, file->storage.data + header.data_offset};
  return !with_data || normalise(file, &header, error);
}

static bool read_raw(wp_tensor_file *file, const wp_shape *shape, const wp_dtype *dtype, wp_error *error) {
  if (!shape || !dtype) {
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "not a .npy file; raw data needs --shape and --dtype (element-wise: --shapes)");
  }
  file->tensor = (wp_tensor_view){{*dtype, *shape}, file->storage.data};
  if (!wp_tensor_type_check(&file->tensor.type, "shape", error)) return false;
  int64_t needed = wp_tensor_bytes(&file->tensor.type);
  if (file->storage.partial || (int64_t)file->storage.bytes == needed) return true;
  return wp_fail(error, WP_INVALID_ARGUMENT, "the file holds %zu bytes, and %s %s takes %" PRId64,
                 file->storage.bytes, wp_dtypes[*dtype].name, wp_format_shape(shape).text, needed);
}

static bool decode(const char *path, bool with_data, const wp_shape *shape, const wp_dtype *dtype,
                   wp_tensor_file *file, wp_error *error) {
  if (wp_npy_has_magic(file->storage.data, file->storage.bytes))
    return read_npy(file, with_data, dtype, error);
  bool named_npy = wp_path_has_extension(path, ".npy");
  bool fits = named_npy ? read_npy(file, with_data, dtype, error) : read_raw(file, shape, dtype, error);
  if (!fits && file->storage.bytes == 0) return wp_fail(error, WP_INVALID_ARGUMENT, "the file is empty");
  wp_error foreign;
  if (wp_check_not_foreign(path, &file->storage, fits, &foreign)) return fits;
  if (!fits && !named_npy && shape && dtype) wp_error_append(&foreign, " (if it is raw, %s)", error->message);
  *error = foreign;
  return false;
}

static bool refuse_file(const char *path, wp_tensor_file *file, const wp_error *cause, wp_error *error) {
  wp_tensor_file_close(file);
  return wp_fail(error, cause->code, "%.300s: %s", path, cause->message);
}

static bool read_file(const char *path, bool with_data, const wp_shape *shape, const wp_dtype *dtype,
                      wp_tensor_file *file, wp_error *error) {
  *file = (wp_tensor_file){0};
  wp_error cause;
  if (wp_contents_read(path, with_data ? SIZE_MAX : HEADER_ROOM, &file->storage, &cause) &&
      decode(path, with_data, shape, dtype, file, &cause)) {
    return true;
  }
  return refuse_file(path, file, &cause, error);
}

bool wp_tensor_file_read_any(const char *path, wp_dtype expected, wp_tensor_file *file, wp_error *error) {
  *file = (wp_tensor_file){0};
  wp_error cause;
  if (!wp_contents_read(path, SIZE_MAX, &file->storage, &cause))
    return refuse_file(path, file, &cause, error);
  wp_shape shape = {1, {(int64_t)file->storage.bytes}};
  wp_dtype dtype = wp_npy_has_magic(file->storage.data, file->storage.bytes) ? expected : WP_UINT8;
  return decode(path, true, &shape, &dtype, file, &cause) || refuse_file(path, file, &cause, error);
}

bool wp_tensor_file_read(const char *path, const wp_shape *shape, const wp_dtype *dtype, wp_tensor_file *file,
                         wp_error *error) {
  return read_file(path, true, shape, dtype, file, error);
}

bool wp_tensor_file_peek(const char *path, const wp_shape *shape, const wp_dtype *dtype, wp_tensor_file *file,
                         wp_error *error) {
  bool ok = read_file(path, false, shape, dtype, file, error);
  wp_tensor_file_close(file);
  file->tensor.data = NULL;
  return ok;
}

void wp_tensor_file_close(wp_tensor_file *file) { wp_contents_free(&file->storage); }
