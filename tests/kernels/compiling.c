#include "tests/kernels/compiling.h"

#include <stdlib.h>
#include <unistd.h>

#include "tests/support/suite.h"

bool try_to_compile_text(const char *source, const char *entry, wp_compiled *kernel) {
  char path[] = "/tmp/warpool-kernel-XXXXXX.asc";
  int fd = mkstemps(path, (int)strlen(".asc"));
  ck_assert(fd >= 0 && write(fd, source, strlen(source)) == (ssize_t)strlen(source));
  close(fd);
  bool compiled = wp_compile(&(wp_compile_options){path, entry}, kernel);
  unlink(path);
  return compiled;
}

wp_compiled compile_text(const char *source, const char *entry) {
  wp_compiled kernel;
  bool compiled = try_to_compile_text(source, entry, &kernel);
  ck_assert_msg(compiled, "%.3000s", kernel.diagnostics);
  return kernel;
}

wp_bytecode bytecode_of(const wp_program_bytes *program) {
  wp_bytecode code;
  wp_error error;
  ck_assert_msg(wp_bytecode_open(program->bytes, program->size, &code, &error), "%s", error.message);
  return code;
}
