// From a register of pointers to host addresses. No lane gets one outside its own buffer, checked or not.
#pragma once

#include "emulator/device/simt/batch.h"

// Lanes that reach one buffer and, if that lies in a block's memory, belong to one block.
typedef struct {
  const wp_instruction *instruction;
  const wp_simt_buffer *buffer;
  wp_block *block;  // whose memory it is; else NULL
  int64_t start;    // of the buffer in that memory
  const wp_lanes *lanes;
  uint64_t warps;
  bool is_uniform;
  // A lane is at byte `offset + vector->words[lane]` of the buffer.
  int64_t offset;
  wp_vector *vector;
  wp_addresses host;
} wp_access;

typedef void wp_access_visitor(wp_batch *batch, const wp_access *access, void *context);

// Visits all active lanes of the instruction's first operand, until one faults. False then.
bool wp_visit_accesses(wp_batch *batch, const wp_instruction *instruction, wp_access_visitor *visit,
                       void *context);

static inline int64_t wp_offset_of(const wp_access *access, int lane) {
  return access->offset + access->vector->words[lane];
}
