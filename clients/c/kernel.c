// A kernel is one image of bytes, whether it was compiled here or in another process.
#include "clients/c/kernel.h"

#include <stdlib.h>
#include <string.h>

#include "clients/c/failure.h"
#include "clients/c/sources.h"
#include "emulator/base/numbers.h"
#include "emulator/base/tensor.h"
#include "emulator/compiler/compiler.h"

enum { FAST, CHECKED, SOURCES, PART_COUNT };
enum { IMAGE_MAGIC = 0x494b5057, PART_ALIGNMENT = 8 };  // "WPKI"

// The parts follow it, each padded to PART_ALIGNMENT.
typedef struct {
  uint32_t magic;
  uint32_t bytes[PART_COUNT];
} image_header;

// For PART_COUNT, the image's size.
static size_t part_offset(const image_header *header, int part) {
  int64_t offset = sizeof *header;
  for (int i = 0; i < part; i++) offset += wp_round_up(header->bytes[i], PART_ALIGNMENT);
  return (size_t)offset;
}

static const char *dtype_of(const wp_bytecode_parameter *parameter) {
  static const struct {
    wp_number_kind number;
    wp_dtype dtype;
  } types[] = {
      {WP_NUMBER_SIGNED, WP_INT8},     {WP_NUMBER_SIGNED, WP_INT16},      {WP_NUMBER_SIGNED, WP_INT32},
      {WP_NUMBER_SIGNED, WP_INT64},    {WP_NUMBER_UNSIGNED, WP_UINT8},    {WP_NUMBER_UNSIGNED, WP_UINT16},
      {WP_NUMBER_UNSIGNED, WP_UINT32}, {WP_NUMBER_UNSIGNED, WP_UINT64},   {WP_NUMBER_FLOAT, WP_FLOAT32},
      {WP_NUMBER_HALF, WP_FLOAT16},    {WP_NUMBER_BFLOAT16, WP_BFLOAT16}, {WP_NUMBER_BOOL, WP_BOOL}};
  for (int i = 0; i < WP_COUNT(types); i++) {
    const wp_dtype_info *dtype = &wp_dtypes[types[i].dtype];
    if (types[i].number == parameter->number && dtype->bytes == parameter->bytes) return dtype->name;
  }
  return NULL;
}

static void describe_entry(warpool_kernel *kernel, const wp_bytecode *code) {
  warpool_kernel_info *info = &kernel->info;
  info->entry = wp_bytecode_text(code, code->header->name);
  info->is_mixed = code->header->is_mixed != 0;
  info->parameter_count = code->header->parameter_count;
  info->parameters = kernel->parameters;
  for (size_t i = 0; i < info->parameter_count; i++) {
    const wp_bytecode_parameter *parameter = &code->parameters[i];
    kernel->parameters[i] = (warpool_parameter){wp_bytecode_text(code, parameter->name), dtype_of(parameter),
                                                parameter->is_pointer != 0};
  }
}

static bool open_image(warpool_kernel *kernel, size_t bytes, wp_error *error) {
  static const char *const no_files[] = {NULL};
  const image_header *header = kernel->image;
  if (bytes < sizeof *header || header->magic != IMAGE_MAGIC || part_offset(header, PART_COUNT) != bytes)
    return wp_fail(error, WP_INVALID_ARGUMENT, "its header or its size is wrong");
  const char *image = kernel->image;
  warpool_kernel_info *info = &kernel->info;
  *info = (warpool_kernel_info){.files = no_files,
                                .fast = {image + part_offset(header, FAST), header->bytes[FAST]},
                                .checked = {image + part_offset(header, CHECKED), header->bytes[CHECKED]},
                                .image = {image, bytes}};
  wp_bytecode code;
  if (!wp_bytecode_open(info->checked.data, info->checked.bytes, &code, error) ||
      !wp_bytecode_open(info->fast.data, info->fast.bytes, &code, error)) {
    return false;
  }
  describe_entry(kernel, &code);
  return msgpack_unpack_next(&kernel->sources, image + part_offset(header, SOURCES), header->bytes[SOURCES],
                             NULL) == MSGPACK_UNPACK_SUCCESS ||
         wp_fail(error, WP_INVALID_ARGUMENT, "its source text cannot be read");
}

// Takes the image, which is NULL if memory ran out.
static warpool_kernel *adopt_image(void *image, size_t bytes, warpool_error *error) {
  warpool_kernel *kernel = image ? calloc(1, sizeof *kernel) : NULL;
  if (!kernel) {
    free(image);
    wp_client_lack_memory(error, "a kernel");
    return NULL;
  }
  kernel->image = image;
  atomic_init(&kernel->holders, 1);
  wp_error cause;
  if (open_image(kernel, bytes, &cause)) return kernel;
  wp_client_fail(error, WARPOOL_INVALID, "this is no kernel's image: %s", cause.message);
  warpool_kernel_free(kernel);
  return NULL;
}

warpool_kernel *warpool_kernel_load(const void *image, size_t bytes, warpool_error *error) {
  void *copy = malloc(bytes + 1);  // malloc(0) may give NULL
  if (copy && bytes > 0) memcpy(copy, image, bytes);
  return adopt_image(copy, bytes, error);
}

static warpool_kernel *make_kernel(const wp_compiled *compiled, warpool_error *error) {
  wp_packer sources;
  wp_packer_init(&sources);
  wp_sources_pack(compiled, &sources);
  const wp_program_bytes parts[] = {compiled->fast, compiled->checked, {sources.buffer, sources.used}};
  image_header header = {IMAGE_MAGIC};
  for (int i = 0; i < PART_COUNT; i++) header.bytes[i] = (uint32_t)parts[i].size;
  size_t bytes = part_offset(&header, PART_COUNT);
  char *image = sources.failed ? NULL : calloc(1, bytes);
  if (image) {
    memcpy(image, &header, sizeof header);
    for (int i = 0; i < PART_COUNT; i++)
      memcpy(image + part_offset(&header, i), parts[i].bytes, header.bytes[i]);
  }
  wp_packer_destroy(&sources);
  return adopt_image(image, bytes, error);
}

static void report_diagnostics(const char *diagnostics, warpool_error *error) {
  if (diagnostics) {
    wp_client_fail(error, WARPOOL_COMPILE_ERROR, "%s", diagnostics);
  } else {
    wp_client_fail(error, WARPOOL_NO_MEMORY, "memory ran out while compiling");
  }
}

warpool_kernel *warpool_compile(const char *path, const warpool_compile_options *options, char **diagnostics,
                                warpool_error *error) {
  warpool_compile_options given = options ? *options : (warpool_compile_options){0};
  wp_compiled compiled;
  bool ok = wp_compile(&(wp_compile_options){.path = path,
                                             .entry = given.entry,
                                             .include_dirs = given.include_dirs,
                                             .defines = given.defines,
                                             .clang = given.clang},
                       &compiled);
  if (!ok) report_diagnostics(compiled.diagnostics, error);
  if (diagnostics) *diagnostics = !ok && compiled.diagnostics ? strdup(compiled.diagnostics) : NULL;
  warpool_kernel *kernel = ok ? make_kernel(&compiled, error) : NULL;
  if (kernel && compiled.files) {
    kernel->files = compiled.files;
    kernel->info.files = (const char *const *)compiled.files;
    compiled.files = NULL;
  }
  wp_compiled_release(&compiled);
  return kernel;
}

const warpool_kernel_info *warpool_kernel_describe(const warpool_kernel *kernel) { return &kernel->info; }

void warpool_reply_add_source(warpool_reply *reply, const warpool_kernel *kernel) {
  if (kernel) wp_sources_quote(&kernel->sources.data, reply);
}

warpool_kernel *wp_kernel_retain(const warpool_kernel *kernel) {
  warpool_kernel *held = (warpool_kernel *)kernel;
  if (held) atomic_fetch_add(&held->holders, 1);
  return held;
}

void warpool_kernel_free(warpool_kernel *kernel) {
  if (!kernel || atomic_fetch_sub(&kernel->holders, 1) > 1) return;
  wp_compiled_release(&(wp_compiled){.files = kernel->files});
  msgpack_unpacked_destroy(&kernel->sources);
  free(kernel->image);
  free(kernel);
}
