// .npy files: any bytes give a tensor that lies within them, or an error.
#include "clients/cli/files/npy.h"

#include "clients/cli/files/tensor_file.h"
#include "tests/fuzz/target.h"

static void check_round_trip(const wp_tensor_type *type) {
  char text[WP_NPY_MAX_WRITTEN_HEADER];
  size_t bytes = wp_npy_format(type, text);
  wp_npy_header header;
  wp_error error;
  bool parsed = wp_npy_parse(text, bytes, &type->dtype, &header, &error);
  assert(parsed && header.data_offset == bytes && header.type.dtype == type->dtype);
  assert(wp_shape_equal(&header.type.shape, &type->shape));
}

static void read_as(const uint8_t *data, size_t size, const wp_dtype *stated) {
  // The header is parsed from the heap first, because ASan cannot see where a mapped file ends.
  wp_npy_header header;
  wp_error error;
  if (!wp_npy_has_magic(data, size) || !wp_npy_parse(data, size, stated, &header, &error)) return;
  assert(header.data_offset <= size);
  check_round_trip(&header.type);

  wp_tensor_file file;
  if (!wp_tensor_file_read(file_holding(data, size), NULL, stated, &file, &error)) return;
  assert(header.data_offset + (size_t)wp_tensor_bytes(&file.tensor.type) == size);
  wp_tensor_file_close(&file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  read_as(data, size, NULL);
  read_as(data, size, &(wp_dtype){WP_BFLOAT16});
  return 0;
}
