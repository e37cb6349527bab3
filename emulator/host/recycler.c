#include "emulator/host/recycler.h"

#include <stdbool.h>
#include <sys/mman.h>

void *wp_recycler_take(wp_recycler *self) {
  pthread_mutex_lock(&self->lock);
  void *block = self->idle_count ? self->idle[--self->idle_count] : NULL;
  pthread_mutex_unlock(&self->lock);
  if (block) return block;
  // Mapped, so that only the pages that a job touches cost anything.
  block = mmap(NULL, self->bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return block == MAP_FAILED ? NULL : block;
}

void wp_recycler_return(wp_recycler *self, void *block) {
  pthread_mutex_lock(&self->lock);
  bool kept = self->idle_count < WP_MOST_IDLE_BLOCKS;
  if (kept) self->idle[self->idle_count++] = block;
  pthread_mutex_unlock(&self->lock);
  if (!kept) munmap(block, self->bytes);
}
