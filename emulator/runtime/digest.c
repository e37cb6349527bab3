// Each chunk is hashed with its offset as the seed. The hashes are added up, which any order of chunks does
// alike, and the sum is hashed with the tensor's type.
#include "emulator/api/tensors.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "emulator/runtime/chunks.h"

typedef struct {
  wp_chunks chunks;
  wp_tensor_type type;
  const char *data;
  _Atomic uint64_t sum_low, sum_high;
} digest_task;

typedef union {
  uint16_t halves[WP_CHUNK_BYTES / 2];
  uint32_t singles[WP_CHUNK_BYTES / 4];
} chunk_copy;

// Both turn every NaN into all ones.
static void copy_halves(uint16_t *to, const char *from, int64_t count, int16_t infinity) {
#pragma omp simd
  for (int64_t i = 0; i < count; i++) {
    uint16_t bits;
    memcpy(&bits, from + i * 2, sizeof bits);
    to[i] = (int16_t)(bits & INT16_MAX) > infinity ? UINT16_MAX : bits;
  }
}

static void copy_singles(uint32_t *to, const char *from, int64_t count, int32_t infinity) {
#pragma omp simd
  for (int64_t i = 0; i < count; i++) {
    uint32_t bits;
    memcpy(&bits, from + i * 4, sizeof bits);
    to[i] = (int32_t)(bits & INT32_MAX) > infinity ? UINT32_MAX : bits;
  }
}

static void hash_chunk(wp_task *task, int64_t offset, int64_t bytes) {
  digest_task *digest = (digest_task *)task;
  const wp_dtype_info *dtype = &wp_dtypes[digest->type.dtype];
  const char *data = digest->data + offset;
  chunk_copy copy;
  if (dtype->float_bytes == 2) copy_halves(copy.halves, data, bytes / 2, (int16_t)dtype->infinity);
  if (dtype->float_bytes == 4) copy_singles(copy.singles, data, bytes / 4, (int32_t)dtype->infinity);
  const void *hashed = dtype->float_bytes ? (const void *)&copy : data;
  XXH128_hash_t hash = XXH3_128bits_withSeed(hashed, (size_t)bytes, (uint64_t)offset);
  digest->sum_low += hash.low64;
  digest->sum_high += hash.high64;
}

static void report(const wp_task *task, wp_writer *out) {
  const digest_task *digest = (const digest_task *)task;
  char text[sizeof(wp_list_text) + 64];
  snprintf(text, sizeof text, "%s %s %" PRIx64 " %" PRIx64, wp_dtypes[digest->type.dtype].name,
           wp_format_shape(&digest->type.shape).text, digest->sum_high, digest->sum_low);
  XXH128_hash_t hash = XXH3_128bits(text, strlen(text));
  snprintf(text, sizeof text, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
  out->text(out, "digest", text);
}

wp_task *wp_digest_start(const wp_tensor_type *type, const void *data) {
  digest_task *digest = malloc(sizeof *digest);
  if (!digest) return NULL;
  *digest = (digest_task){.type = *type, .data = data};
  wp_task *task = wp_chunks_start(&digest->chunks, wp_tensor_bytes(type), hash_chunk);
  task->report = report;
  return task;
}
