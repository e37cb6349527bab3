// Compiles a built-in kernel for each type of its tensors, and writes the bytecode as a table in C.
//
// Usage: embed_kernel CLANG SOURCE TABLE OUTPUT [INDICES]
#include <stdio.h>
#include <stdlib.h>

#include "emulator/base/numbers.h"
#include "emulator/base/tensor.h"
#include "emulator/compiler/compiler.h"

enum { CLANG = 1, SOURCE, TABLE, OUTPUT, INDICES };

static const wp_dtype value_types[] = {WP_FLOAT32, WP_FLOAT16, WP_BFLOAT16};
static const wp_dtype index_types[] = {WP_INT32, WP_INT64};

// A string is far quicker to compile than a list of numbers.
static void write_program(FILE *out, const char *name, int row, wp_program_bytes program) {
  enum { LINE_BYTES = 32 };
  fprintf(out, "static _Alignas(8) const char %s_%d[%zu] =", name, row, program.size + 1);
  for (size_t first = 0; first < program.size; first += LINE_BYTES) {
    fputs("\n\"", out);
    for (size_t i = first; i < first + LINE_BYTES && i < program.size; i++)
      fprintf(out, "\\%o", ((const unsigned char *)program.bytes)[i]);
    fputc('"', out);
  }
  fputs(";\n", out);
}

static bool write_build(FILE *out, char **arguments, int row, wp_dtype values, wp_dtype indices) {
  char defines[4][64];
  snprintf(defines[0], sizeof defines[0], "DTYPE_X=%s", wp_dtypes[values].in_kernels);
  snprintf(defines[1], sizeof defines[1], "DTYPE_Y=%s", wp_dtypes[values].in_kernels);
  snprintf(defines[2], sizeof defines[2], "DTYPE_GRAD=%s", wp_dtypes[values].in_kernels);
  snprintf(defines[3], sizeof defines[3], "DTYPE_ARGMAX=%s", wp_dtypes[indices].in_kernels);
  const wp_compile_options options = {
      .path = arguments[SOURCE],
      .defines = (const char *[]){defines[0], defines[1], defines[2], defines[3], NULL},
      .clang = (const char *[]){arguments[CLANG], NULL}};
  wp_compiled compiled;
  const bool is_compiled = wp_compile(&options, &compiled);
  if (is_compiled) {
    write_program(out, "fast", row, compiled.fast);
    write_program(out, "checked", row, compiled.checked);
  } else {
    fprintf(stderr, "%s\n", compiled.diagnostics ? compiled.diagnostics : "error: out of memory");
  }
  wp_compiled_release(&compiled);
  return is_compiled;
}

static bool write_table(FILE *out, char **arguments, int index_count) {
  const int rows = WP_COUNT(value_types) * index_count;
  fputs("#include \"emulator/ops/simt_call.h\"\n", out);
  for (int row = 0; row < rows; row++) {
    if (!write_build(out, arguments, row, value_types[row / index_count], index_types[row % index_count]))
      return false;
  }
  fprintf(out, "const wp_kernel_build %s[] = {\n", arguments[TABLE]);
  for (int row = 0; row < rows; row++) {
    fprintf(out, "{%d, %d, {{fast_%d, sizeof fast_%d - 1}, {checked_%d, sizeof checked_%d - 1}}},\n",
            value_types[row / index_count], index_types[row % index_count], row, row, row, row);
  }
  fputs("{0}};\n", out);
  return true;
}

int main(int count, char **arguments) {
  if (count <= OUTPUT) {
    fputs("usage: embed_kernel CLANG SOURCE TABLE OUTPUT [INDICES]\n", stderr);
    return EXIT_FAILURE;
  }
  FILE *out = fopen(arguments[OUTPUT], "w");
  if (!out) {
    perror(arguments[OUTPUT]);
    return EXIT_FAILURE;
  }
  const bool is_whole =
      write_table(out, arguments, count > INDICES ? WP_COUNT(index_types) : 1) && !ferror(out);
  if (fclose(out) == 0 && is_whole) return EXIT_SUCCESS;
  remove(arguments[OUTPUT]);
  return EXIT_FAILURE;
}
