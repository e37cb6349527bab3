// Keeps blocks of one size for their next user, since fresh pages cost more than a small job.
#pragma once

#include <pthread.h>
#include <stddef.h>

enum { WP_MOST_IDLE_BLOCKS = 256 };

typedef struct {
  size_t bytes;
  pthread_mutex_t lock;
  int idle_count;
  void *idle[WP_MOST_IDLE_BLOCKS];
} wp_recycler;

// The block that came back last, or else a new one of zeros. NULL if memory ran out.
void *wp_recycler_take(wp_recycler *self);
void wp_recycler_return(wp_recycler *self, void *block);
