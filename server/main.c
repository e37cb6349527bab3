// warpoold.
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "server/server.h"

enum { EXIT_USAGE = 2 };

// By default idle OpenMP threads spin for milliseconds, which stalls any thread that shares their CPU.
// libgomp reads its setting before main, so the program starts over with it.
static void shorten_openmp_spin(const char **argv) {
  if (getenv("GOMP_SPINCOUNT") || getenv("OMP_WAIT_POLICY")) return;
  setenv("GOMP_SPINCOUNT", "3000", 0);
  setenv("KMP_BLOCKTIME", "1", 0);
  char program[PATH_MAX];
  if (realpath("/proc/self/exe", program)) execv(program, (char *const *)argv);
}

int main(int argc, const char **argv) {
  shorten_openmp_spin(argv);
  wp_config config;
  wp_error error = {.code = WP_OK};
  bool serving = wp_config_parse(argc, argv, &config, &error);
  if (serving) wp_server_run(&config, &error);
  wp_config_release(&config);
  if (error.code == WP_OK) return EXIT_SUCCESS;
  fprintf(stderr, "warpoold: %s\n", error.message);
  return serving ? EXIT_FAILURE : EXIT_USAGE;
}
