#include "clients/c/kernel_cache.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

#include "clients/c/failure.h"
#include "clients/c/json.h"
#include "clients/c/kernel.h"

enum {
  MOST_KERNELS = 1024,
  MOST_TRIES = 3,  // to compile files that are being written meanwhile
  READ_BYTES = 16 << 10,
};

typedef struct wp_cached_kernel {
  TAILQ_ENTRY(wp_cached_kernel) link;
  json_t *recipe;  // the path and the options that it was compiled with
  warpool_kernel *kernel;
} cached_kernel;

static void drop(wp_kernel_cache *cache, cached_kernel *entry) {
  TAILQ_REMOVE(&cache->entries, entry, link);
  cache->count--;
  json_decref(entry->recipe);
  warpool_kernel_free(entry->kernel);
  free(entry);
}

void wp_kernel_cache_init(wp_kernel_cache *cache) {
  TAILQ_INIT(&cache->entries);
  cache->count = 0;
}

void wp_kernel_cache_destroy(wp_kernel_cache *cache) {
  for (cached_kernel *entry = TAILQ_FIRST(&cache->entries), *next; entry; entry = next) {
    next = TAILQ_NEXT(entry, link);
    drop(cache, entry);
  }
}

// A file that is no longer a readable, regular one counts as empty.
static uint64_t digest_file(const char *path, uint64_t digest) {
  int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status;
  if (fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {
    char block[READ_BYTES];
    for (ssize_t got; (got = read(fd, block, sizeof block)) > 0;) digest = XXH64(block, (size_t)got, digest);
  }
  if (fd >= 0) close(fd);
  return XXH64("", 0, digest);  // marks the file's end
}

// Names are left out, so that a copy of the files elsewhere is the same kernel.
static uint64_t digest_files(const warpool_kernel *kernel) {
  uint64_t digest = 0;
  for (const char *const *file = kernel->info.files; *file; file++) digest = digest_file(*file, digest);
  return digest;
}

static int64_t nanoseconds(struct timespec time) { return time.tv_sec * 1000000000 + time.tv_nsec; }

static int64_t wall_clock_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return nanoseconds(now);
}

// A time in the future comes from a file server's clock, and tells nothing.
static bool changed_since(const warpool_kernel *kernel, int64_t since_ns) {
  for (const char *const *file = kernel->info.files; *file; file++) {
    struct stat status;
    int64_t changed_ns = stat(*file, &status) == 0 ? nanoseconds(status.st_ctim) : 0;
    if (changed_ns > since_ns && changed_ns <= wall_clock_ns()) return true;
  }
  return false;
}

// The digest is taken after clang has read the files, so it holds only if none was saved in between.
static warpool_kernel *compile_and_digest(const char *path, const warpool_compile_options *options,
                                          char **diagnostics, warpool_error *error) {
  for (int tries = 1;; tries++) {
    int64_t began_ns = wall_clock_ns();
    warpool_kernel *kernel = warpool_compile(path, options, diagnostics, error);
    if (!kernel) return NULL;
    kernel->digest = digest_files(kernel);
    if (tries == MOST_TRIES || !changed_since(kernel, began_ns)) return kernel;
    warpool_kernel_free(kernel);
  }
}

static json_t *list_of(const char *const *words) {
  json_t *list = json_array();
  for (; words && *words; words++) json_array_append_new(list, json_string_nocheck(*words));
  return list;
}

static json_t *make_recipe(const char *path, const json_t *plan, const warpool_compile_options *options) {
  json_t *defines = list_of(options->defines);
  const char *name;
  json_t *type;
  json_object_foreach(json_object_get(json_object_get(plan, "source"), "defines"), name, type) {
    if (json_is_string(type))
      json_array_append_new(defines, json_sprintf("%s=%s", name, json_string_value(type)));
  }
  return json_pack("{so so so so so}", "path", json_string_nocheck(path), "defines", defines, "entry",
                   json_string_nocheck(options->entry ? options->entry : ""), "include_dirs",
                   list_of(options->include_dirs), "clang", list_of(options->clang));
}

// Takes it out if its files have changed.
static warpool_kernel *find(wp_kernel_cache *cache, const json_t *recipe) {
  cached_kernel *entry = TAILQ_FIRST(&cache->entries);
  while (entry && !json_equal(entry->recipe, recipe)) entry = TAILQ_NEXT(entry, link);
  if (!entry) return NULL;
  if (digest_files(entry->kernel) != entry->kernel->digest) {
    drop(cache, entry);
    return NULL;
  }
  TAILQ_REMOVE(&cache->entries, entry, link);
  TAILQ_INSERT_HEAD(&cache->entries, entry, link);
  return wp_kernel_retain(entry->kernel);
}

static void keep(wp_kernel_cache *cache, json_t *recipe, const warpool_kernel *kernel) {
  cached_kernel *entry = malloc(sizeof *entry);
  if (!entry) return;
  if (cache->count == MOST_KERNELS) drop(cache, TAILQ_LAST(&cache->entries, wp_cached_kernels));
  *entry = (cached_kernel){.recipe = json_incref(recipe), .kernel = wp_kernel_retain(kernel)};
  TAILQ_INSERT_HEAD(&cache->entries, entry, link);
  cache->count++;
}

warpool_kernel *wp_kernel_cache_compile(wp_kernel_cache *cache, const char *path, const json_t *plan,
                                        const warpool_compile_options *options, char **diagnostics,
                                        warpool_error *error) {
  warpool_compile_options given = options ? *options : (warpool_compile_options){0};
  json_t *recipe = make_recipe(path, plan, &given);
  const char **defines = recipe ? wp_json_words(json_object_get(recipe, "defines")) : NULL;
  warpool_kernel *kernel = defines ? find(cache, recipe) : NULL;
  if (!defines) {
    wp_client_lack_memory(error, "a kernel");
  } else if (!kernel) {
    given.defines = defines;
    kernel = compile_and_digest(path, &given, diagnostics, error);
    if (kernel) keep(cache, recipe, kernel);
  }
  free((void *)defines);
  json_decref(recipe);
  return kernel;
}
