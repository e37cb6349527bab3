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

// `folder` holds the installed programs.
static inline void assert_it_pools(const char *folder) {
  setenv("INSTALLED", folder, 1);
  write_file("x.bin", (const float[]){1, 5, 7, 3}, 4 * sizeof(float));
  shell(0,
        "$INSTALLED/warpool run x.bin --shape 1,1,1,1,4 --dtype float32 --kernel-size 1,1,2 --out y.bin "
        "--out i.bin");
  ck_assert_str_eq(shell(0, "echo $(od -An -tf4 y.bin) at $(od -An -td4 i.bin)"), "5 7 at 1 2\n");
}

static inline void assert_it_launches_a_kernel(const char *folder) {
  const char kernel[] =
      "__global__ void square(int32_t *y) { y[threadIdx.x] = threadIdx.x * threadIdx.x; }\n";
  setenv("INSTALLED", folder, 1);
  write_file("square.asc", kernel, strlen(kernel));
  shell(0, "$INSTALLED/warpool launch square.asc --block 4 out:y.bin:int32:4");
  ck_assert_str_eq(shell(0, "echo $(od -An -td4 y.bin)"), "0 1 4 9\n");
}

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
