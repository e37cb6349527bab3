#include "emulator/api/tensors.h"

#include <stdlib.h>
#include <string.h>

#include "emulator/runtime/chunks.h"

typedef struct {
  wp_chunks chunks;
  char *to;
  const char *from;
} copy;

static void copy_chunk(wp_task *task, int64_t offset, int64_t bytes) {
  const copy *self = (copy *)task;
  if (self->from) {
    memcpy(self->to + offset, self->from + offset, (size_t)bytes);
  } else {
    memset(self->to + offset, 0, (size_t)bytes);
  }
}

wp_task *wp_copy_start(void *to, const void *from, int64_t bytes) {
  copy *self = malloc(sizeof *self);
  if (!self) return NULL;
  *self = (copy){.to = to, .from = from};
  return wp_chunks_start(&self->chunks, bytes, copy_chunk);
}
