// What the suites that install a package share.
#pragma once

#include <stdlib.h>
#include <string.h>

#include "tests/clients/scratch.h"

#define DIST "'" WP_SOURCE_DIR "/dist'"

// The source as it is now, committed or not, in the folder "source".
#define COPY_SOURCE                         \
  "mkdir source && tar -cC '" WP_SOURCE_DIR \
  "' --anchored --exclude='./build*' --exclude=./dist --exclude=./.git --exclude=./.venv . | tar -xC source"

// Gives a build the relative paths of the checkout's own, so that ccache, where it is in use, has every
// object.
#define SHARE_OBJECTS "export TMPDIR=$PWD CCACHE_BASEDIR=$PWD SKBUILD_BUILD_DIR=build-wheel; "

#define POOL_A_LAYER \
  " run --shape 1,4,8,8,8 --kernel-size 3 --stride 2 --padding 1 --out y.npy --out i.npy && test -s y.npy"

#define COUNTING_KERNEL "__global__ void count(int32_t *y) { y[threadIdx.x] = threadIdx.x; }\n"
#define LAUNCH_COUNTING_KERNEL \
  " launch count.asc --grid 1 --block 8 out:count.npy:int32:8 && test -s count.npy"

static inline void forget_the_build(void) {
  const char *path = getenv("PATH");
  ck_assert_ptr_nonnull(path);
  setenv("PATH", path + strlen(WP_BIN_DIR ":"), 1);
  unsetenv("PYTHONPATH");
}

// A scratch folder without the built programs on PATH, and time enough to compile.
static inline void use_clean_folder(TCase *tests) {
  use_scratch_folder(tests);
  tcase_add_checked_fixture(tests, forget_the_build, NULL);
  tcase_set_timeout(tests, 900);
}
