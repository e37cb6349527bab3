#include "emulator/device/simt/tally.h"

#include <stdlib.h>

// Every table is made of int64_t, so they share one allocation and add up as one.
static size_t words_of(int64_t rows, size_t row_bytes) { return (size_t)rows * row_bytes / sizeof(int64_t); }

// Returns how many words they take, which is all that it does with no memory.
static size_t place_tables(wp_tally *tally, const wp_simt_launch *launch, int64_t *memory) {
  const wp_bytecode_header *header = launch->request.code.header;
  const size_t blocks_at = words_of(launch->request.device.cores, sizeof(wp_counters));
  const size_t instructions_at = blocks_at + words_of(header->block_count, sizeof(wp_block_tally));
  const size_t cells_at = instructions_at + words_of(header->instruction_count, sizeof(wp_access_tally));
  if (memory) {
    *tally = (wp_tally){(wp_counters *)memory, (wp_block_tally *)(memory + blocks_at),
                        (wp_access_tally *)(memory + instructions_at), memory + cells_at};
  }
  return cells_at + (size_t)launch->buffer_count;
}

int64_t wp_tally_bytes(const wp_simt_launch *launch) {
  return (int64_t)(place_tables(NULL, launch, NULL) * sizeof(int64_t));
}

bool wp_tally_init(wp_tally *tally, const wp_simt_launch *launch) {
  int64_t *memory = calloc(1, (size_t)wp_tally_bytes(launch));
  place_tables(tally, launch, memory);
  return memory != NULL;
}

void wp_tally_release(wp_tally *tally) { free(tally->cores); }

void wp_tally_add(wp_tally *sum, const wp_tally *part, const wp_simt_launch *launch) {
  for (size_t i = place_tables(NULL, launch, NULL); i-- > 0;)
    ((int64_t *)sum->cores)[i] += ((const int64_t *)part->cores)[i];
  sum->most_ub_bytes = wp_max(sum->most_ub_bytes, part->most_ub_bytes);
}
