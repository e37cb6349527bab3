// The kernels that a client has compiled for jobs' `source`, kept while their files hold the same bytes.
#pragma once

#include <jansson.h>
#include <sys/queue.h>

#include "clients/c/warpool.h"

// The most recently used comes first.
typedef struct {
  TAILQ_HEAD(wp_cached_kernels, wp_cached_kernel) entries;
  int count;
} wp_kernel_cache;

void wp_kernel_cache_init(wp_kernel_cache *cache);
void wp_kernel_cache_destroy(wp_kernel_cache *cache);

// As warpool_compile, with the macros that `plan` lists for its `source`. The caller frees the kernel.
warpool_kernel *wp_kernel_cache_compile(wp_kernel_cache *cache, const char *path, const json_t *plan,
                                        const warpool_compile_options *options, char **diagnostics,
                                        warpool_error *error);
