#include "tests/kernels/compiling.h"

#include <stdlib.h>
#include <unistd.h>

#include "tests/support/suite.h"

wp_compiled compile_text(const char *source, const char *entry) {
  char path[] = "/tmp/warpool-kernel-XXXXXX.asc";
  int fd = mkstemps(path, (int)strlen(".asc"));
  ck_assert(fd >= 0 && write(fd, source, strlen(source)) == (ssize_t)strlen(source));
  close(fd);
  wp_compiled kernel;
  bool compiled = wp_compile(&(wp_compile_options){path, entry}, &kernel);
  unlink(path);
  ck_assert_msg(compiled, "%.3000s", kernel.diagnostics);
  return kernel;
}
