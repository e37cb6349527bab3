#include "clients/cli/files/tensor_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "clients/cli/files/npy.h"
#include "tests/clients/scratch.h"

static wp_tensor_file file;
static wp_error error;

static const struct {
  const char *code;
  wp_dtype dtype;
  int swapped_bytes;
} types[] = {{"f4", WP_FLOAT32, 4},        {"f2", WP_FLOAT16, 2},   {"V2", WP_BFLOAT16, 2},
             {"i8", WP_INT64, 8},          {"c8", WP_COMPLEX64, 4}, {"u1", WP_UINT8, 1},
             {"bfloat16", WP_BFLOAT16, 2}, {"u4", WP_UINT32, 4}};

static int64_t column_major(const wp_shape *shape, int64_t element) {
  int64_t position = 0;
  for (int axis = shape->rank - 1; axis >= 0; axis--) {
    position = position * shape->dims[axis] + element % shape->dims[axis];
    element /= shape->dims[axis];
  }
  return position;
}

START_TEST(every_way_of_saving_gives_the_same_tensor) {
  unsigned seed = (unsigned)_i;
  bool fortran = _i & 1;
  bool big = _i & 2;
  int row = _i / 4 % WP_COUNT(types);
  wp_tensor_type type = {types[row].dtype, {rand_r(&seed) % 6}};
  char extents[64] = "";
  for (int axis = 0; axis < type.shape.rank; axis++) {
    type.shape.dims[axis] = 1 + rand_r(&seed) % 4;
    snprintf(extents + strlen(extents), 8, "%d, ", (int)type.shape.dims[axis]);
  }
  static char plain[8192];
  static char saved[8192];
  int size = wp_dtypes[type.dtype].bytes;
  size_t bytes = (size_t)wp_tensor_bytes(&type);
  for (int i = 0; i < (int)bytes; i++) {
    int64_t element = fortran ? column_major(&type.shape, i / size) : i / size;
    int byte = big ? (i % size) ^ (types[row].swapped_bytes - 1) : i % size;
    saved[element * size + byte] = plain[i] = (char)rand_r(&seed);
  }
  char header[256];
  snprintf(header, sizeof header, "{'descr': '%c%s', 'fortran_order': %s, 'shape': (%s), }  \n",
           big ? '>' : '<', types[row].code, fortran ? "True" : "False", extents);
  write_npy("x.npy", 1 + _i % 3, header, saved, bytes);

  ck_assert_msg(wp_tensor_file_read("x.npy", NULL, NULL, &file, &error), "%s", error.message);
  ck_assert(file.tensor.type.dtype == type.dtype && wp_shape_equal(&file.tensor.type.shape, &type.shape));
  ck_assert_mem_eq(file.tensor.data, plain, bytes);
  ck_assert_int_eq(file.storage.mapped, !fortran && !big);
  wp_tensor_file_close(&file);
}

START_TEST(other_writers_headers_are_read) {
  write_npy("x", 1, "{\"shape\":(1L,2L),\"fortran_order\":False,\"descr\":\"<u2\"}", "abcd", 4);
  ck_assert(wp_tensor_file_peek("x", NULL, NULL, &file, &error) && file.tensor.type.dtype == WP_UINT16);
  assert_contains(shell(2, "warpool plan x --kernel-size 1"), "name its type with --dtype");
  ck_assert(wp_tensor_file_read("x", NULL, &(wp_dtype){WP_BFLOAT16}, &file, &error));
  ck_assert_int_eq(file.tensor.type.dtype, WP_BFLOAT16);
  ck_assert_str_eq(wp_format_shape(&file.tensor.type.shape).text, "[1, 2]");
  wp_tensor_file_close(&file);
}

static const struct {
  int version;
  const char *descr, *shape, *message;
} bad_headers[] = {
    {4, "'<f4'", "(2,)", "version is 4"},
    {1, "'<f8'", "(1,)", "'<f8' (float64)"},
    {1, "'|O'", "(1,)", "dtype is '|O'"},
    {1, "[('a', '<f4')]", "(2,)", "not a record"},
    {1, "'<f4'", "(-2,)", "none negative"},
    {1, "'<f4'", "(1,1,1,1,1,1,1,1,2)", "at most 8"},
    {1, "'<f4'", "(99999999999999999999999, 4)", "2^56"},
    {1, "'<f4'", "(3,)", "truncated: it holds 8 bytes of data, and float32 [3] takes 12"},
    {1, "'<f4'", "(1,)", "too long"},
    {1, "'<f4'", "(2,), 'x': 1", "unknown key 'x'"},
};

START_TEST(a_bad_header_is_explained) {
  char header[256];
  snprintf(header, sizeof header, "{'descr': %s, 'fortran_order': False, 'shape': %s}", bad_headers[_i].descr,
           bad_headers[_i].shape);
  write_npy("x.npy", bad_headers[_i].version, header, "12345678", 8);
  ck_assert(!wp_tensor_file_read("x.npy", NULL, NULL, &file, &error));
  assert_contains(error.message, "x.npy: ");
  assert_contains(error.message, bad_headers[_i].message);
}

START_TEST(a_written_header_parses_and_no_prefix_of_it_does) {
  wp_tensor_type type = {(wp_dtype)_i, {1, {3}}};
  char whole[WP_NPY_MAX_WRITTEN_HEADER] = {0};
  size_t offset = wp_npy_format(&type, whole);
  ck_assert_uint_eq(offset % 64, 0);
  assert_contains(whole + 10, "'shape': (3,)");
  size_t bytes = offset + (size_t)wp_tensor_bytes(&type);
  wp_npy_header header = {0};
  for (size_t cut = 1; cut <= bytes; cut++) {
    char *exact = memcpy(malloc(cut), whole, cut);
    bool parsed = wp_npy_parse(exact, cut, NULL, &header, &error) && wp_npy_check_size(&header, cut, &error);
    free(exact);
    ck_assert_int_eq(parsed, cut == bytes);
  }
  ck_assert(header.type.dtype == type.dtype && header.data_offset == offset);
}

START_TEST(a_raw_file_needs_a_type_of_its_size) {
  write_file("x.bin", "\1\2\3\4\5\6\7\10", 8);
  wp_shape shape = {2, {2, 2}};
  ck_assert(!wp_tensor_file_read("x.bin", &shape, NULL, &file, &error));
  assert_contains(error.message, "--shape and --dtype");
  ck_assert(!wp_tensor_file_read("x.bin", &shape, &(wp_dtype){WP_FLOAT32}, &file, &error));
  assert_contains(error.message, "holds 8 bytes, and float32 [2, 2] takes 16");
  ck_assert(wp_tensor_file_read("x.bin", &shape, &(wp_dtype){WP_FLOAT16}, &file, &error));
  ck_assert_mem_eq(file.tensor.data, "\1\2\3\4\5\6\7\10", 8);
  wp_tensor_file_close(&file);
}

static const struct {
  const char *name;
  char start[32];
  size_t bytes;
  const char *says;
} foreigners[] = {
    {"x.npz", "PK\3\4 arr_0.npy", 32, ".npz archive"},
    {"x.pt", "PK\3\4 x/data.pkl", 32, "torch.save"},
    {"x.PTH", "\x80\2\x8a\n", 32, "torch.save"},
    {"x.safetensors", "\x38\0\0\0\0\0\0\0{\"x\":", 32, ".safetensors file"},
    {"x.pkl", "\x80\4\x95", 32, "pickle"},
    {"x.h5", "\x89HDF\r\n", 32, "HDF5"},
    {"x.npy.gz", "\x1f\x8b\x08", 32, "unpack"},
    {"x.txt", "1.0 2.0\n", 8, "like text"},
    {"x.csv", "\xff\xfe\x31\0,\0\x32\0", 8, "UTF-16"},
};

START_TEST(another_format_is_named_even_if_its_size_fits) {
  const wp_dtype bytes = WP_UINT8;
  const wp_shape fitting = {1, {(int64_t)foreigners[_i].bytes}};
  const char *const names[] = {foreigners[_i].name, "x.npy", "x.bin"};
  for (int i = 0; i < WP_COUNT(names); i++) {
    write_file(names[i], foreigners[_i].start, foreigners[_i].bytes);
    ck_assert(!wp_tensor_file_read(names[i], NULL, NULL, &file, &error));
    assert_contains(error.message, foreigners[_i].says);
    ck_assert(!wp_tensor_file_peek(names[i], &(wp_shape){1, {99}}, &bytes, &file, &error));
    assert_contains(error.message, foreigners[_i].says);
  }
  ck_assert(!wp_tensor_file_read(names[0], &fitting, &bytes, &file, &error));
  assert_contains(error.message, foreigners[_i].says);
  ck_assert(
      wp_tensor_file_peek("x.bin", &fitting, &bytes, &file, &error));  // raw data may start with anything
}

START_TEST(a_model_is_told_by_its_name) {
  write_file("x.onnx", "\x08\x07\x12", 3);
  ck_assert(!wp_tensor_file_read("x.onnx", NULL, NULL, &file, &error));
  assert_contains(error.message, "ONNX");
}

void add_tests(TCase *tests) {
  use_scratch_folder(tests);
  tcase_add_loop_test(tests, every_way_of_saving_gives_the_same_tensor, 0, 72);
  tcase_add_test(tests, other_writers_headers_are_read);
  tcase_add_loop_test(tests, a_bad_header_is_explained, 0, WP_COUNT(bad_headers));
  tcase_add_loop_test(tests, a_written_header_parses_and_no_prefix_of_it_does, 0, WP_DTYPE_COUNT);
  tcase_add_loop_test(tests, another_format_is_named_even_if_its_size_fits, 0, WP_COUNT(foreigners));
  tcase_add_test(tests, a_model_is_told_by_its_name);
  tcase_add_test(tests, a_raw_file_needs_a_type_of_its_size);
}
