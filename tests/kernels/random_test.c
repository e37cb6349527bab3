// Holds the machine against the host's C compiler, on random kernels. WARPOOL_RANDOM_KERNELS=COUNT or
// FIRST:COUNT chooses the seeds, for a longer run, and WARPOOL_SHOW_KERNELS=1 prints their sources.
#include <dlfcn.h>
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/kernels/launching.h"
#include "tests/kernels/random_kernel.h"
#include "tests/support/random.h"

enum { QUICK_SEEDS = 6, MOST_BLOCKS = 7, MOST_THREADS = 200 };

typedef struct {
  uint64_t longs[RANDOM_INPUTS];
  uint32_t words[RANDOM_INPUTS];
  float floats[RANDOM_INPUTS];
  uint32_t word;
  uint64_t wide;
  int blocks, threads;
} inputs;

typedef struct {
  uint64_t results[MOST_BLOCKS * MOST_THREADS * RANDOM_RESULTS];
  uint32_t counters[RANDOM_COUNTERS];
} outputs;

// The machine takes other ways for lanes that are equal, or lie close, so each array has its own spread.
static uint64_t random_integer(uint64_t *state, int style) {
  static const uint64_t edges[] = {0, INT32_MAX, UINT32_MAX, INT64_MAX, (uint64_t)INT32_MIN, UINT16_MAX};
  const uint64_t any = (uint64_t)random_between(state, 0, UINT32_MAX) << 32;
  switch (style) {
    case 0: return (uint64_t)random_between(state, 0, 12);
    case 1: return (uint64_t)random_between(state, -1000, 1000);
    case 2: return INT32_MAX + (uint64_t)random_between(state, -5, 5);
    case 3: return RANDOM_ROW(state, edges) + (uint64_t)random_between(state, -2, 2);
    case 4: return any >> random_between(state, 0, 63);
    default: return any + (uint64_t)random_between(state, 0, UINT32_MAX);
  }
}

static int random_style(uint64_t *state) { return (int)random_between(state, 0, 5); }

static void choose_inputs(uint64_t *state, inputs *in) {
  static const float special[] = {0.0F, -0.0F, NAN, INFINITY, -INFINITY, 1e-40F, 0.5F, 2147483648.0F};
  const int long_style = random_style(state), word_style = random_style(state);
  for (int i = 0; i < RANDOM_INPUTS; i++) {
    in->longs[i] = random_integer(state, long_style);
    in->words[i] = (uint32_t)random_integer(state, word_style);
    in->floats[i] =
        random_one_in(state, 8) ? RANDOM_ROW(state, special) : (float)random_between(state, -999, 999) / 6;
  }
  in->word = (uint32_t)random_integer(state, random_style(state));
  in->wide = random_integer(state, random_style(state));
  in->blocks = (int)random_between(state, 1, MOST_BLOCKS);
}

// The caller closes the library.
static void *build_natively(const char *source) {
  char folder[] = "/tmp/warpool-native-XXXXXX", path[64], library[64];
  ck_assert_ptr_nonnull(mkdtemp(folder));
  snprintf(path, sizeof path, "%s/kernel.c", folder);
  snprintf(library, sizeof library, "%s/kernel.so", folder);
  FILE *file = fopen(path, "w");
  ck_assert(file && fprintf(file, "%s%s", random_kernel_prelude, source) > 0 && fclose(file) == 0);
  char *command[] = {WP_C_COMPILER, "-w", "-shared", "-fPIC", "-ffp-contract=off",
                     path,          "-o", library,   "-lm",   NULL};
  pid_t child;
  int status = 0;
  ck_assert(posix_spawnp(&child, command[0], NULL, NULL, command, environ) == 0 &&
            waitpid(child, &status, 0) == child);
  ck_assert_msg(status == 0, "%s does not compile", path);
  void *handle = dlopen(library, RTLD_NOW);
  ck_assert_msg(handle, "%s", dlerror());
  ck_assert(unlink(path) == 0 && unlink(library) == 0 && rmdir(folder) == 0);
  return handle;
}

static void run_natively(void *library, const inputs *in, outputs *out) {
  void (*one_thread)(const uint64_t *, const uint32_t *, const float *, uint64_t *, uint32_t *, uint32_t,
                     uint64_t) = dlsym(library, "kernel");
  uint32_t *thread = dlsym(library, "threadIdx"), *block = dlsym(library, "blockIdx");
  *(uint32_t *)dlsym(library, "blockDim") = (uint32_t)in->threads;
  for (*block = 0; *block < (uint32_t)in->blocks; ++*block) {
    for (*thread = 0; *thread < (uint32_t)in->threads; ++*thread)
      one_thread(in->longs, in->words, in->floats, out->results, out->counters, in->word, in->wide);
  }
}

static void compare(const outputs *found, const outputs *wanted, int seed) {
  for (int i = 0; i < WP_COUNT(found->results); i++) {
    if (found->results[i] == wanted->results[i]) continue;
    ck_abort_msg("seed %d: result %d of thread %d is %#lx, not %#lx", seed, i % RANDOM_RESULTS,
                 i / RANDOM_RESULTS, found->results[i], wanted->results[i]);
  }
  ck_assert_mem_eq(found->counters, wanted->counters, sizeof found->counters);
}

START_TEST(a_random_kernel_gives_what_its_native_build_does) {
  enum { LAUNCHES = 4 };
  static inputs in;
  static outputs found, wanted;
  uint64_t state = (uint64_t)_i;
  const bool is_mixed = random_one_in(&state, 4);
  in.threads = (int)random_between(&state, 1, MOST_THREADS);
  char *source = write_random_kernel(&state, is_mixed ? in.threads : 0);
  if (getenv("WARPOOL_SHOW_KERNELS")) fputs(source, stderr);
  wp_compiled kernel = compile_text(source, NULL);
  void *library = build_natively(source);
  for (int launch = 0; launch < LAUNCHES; launch++) {
    choose_inputs(&state, &in);
    memset(&found, 0, sizeof found);
    memset(&wanted, 0, sizeof wanted);
    run_natively(library, &in, &wanted);
    launch_everywhere(&kernel,
                      &(test_launch){{in.blocks},
                                     {is_mixed ? 1 : in.threads},
                                     {IN(in.longs), IN(in.words), IN(in.floats), INOUT(found.results),
                                      INOUT(found.counters), WORD(in.word), LONG(in.wide)},
                                     .threads = 1 + launch % 2});
    compare(&found, &wanted, _i);
  }
  dlclose(library);
  wp_compiled_release(&kernel);
  free(source);
}

void add_tests(TCase *tests) {
  const char *seeds = getenv("WARPOOL_RANDOM_KERNELS"), *colon = seeds ? strchr(seeds, ':') : NULL;
  const int first = colon ? (int)strtol(seeds, NULL, 10) : 0;
  const int count = seeds ? (int)strtol(colon ? colon + 1 : seeds, NULL, 10) : QUICK_SEEDS;
  tcase_add_loop_test(tests, a_random_kernel_gives_what_its_native_build_does, first, first + count);
}
