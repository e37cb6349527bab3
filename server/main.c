// warpoold.
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "emulator/base/binding.h"
#include "emulator/base/descriptors.h"
#include "server/daemon.h"
#include "server/methods.h"

enum { EXIT_USAGE = 2 };

// They are meant for other programs. The kernels overflow a small stack, and a team of huge ones cannot
// start.
static bool forget_stack_sizes(void) {
  static const char *const variables[] = {"OMP_STACKSIZE", "GOMP_STACKSIZE", "KMP_STACKSIZE"};
  bool any = false;
  for (int i = 0; i < WP_COUNT(variables); i++) {
    any |= getenv(variables[i]) != NULL;
    unsetenv(variables[i]);
  }
  return any;
}

// By default idle OpenMP threads spin for milliseconds, which stalls any thread that shares their CPU, and a
// bound team would share one with the loop. libgomp reads its settings before main, so the program starts
// over with better ones.
static void settle_openmp(const char **argv) {
  bool was_bound = wp_binding_lift();
  bool had_stack_size = forget_stack_sizes();
  bool spin_is_chosen = getenv("GOMP_SPINCOUNT") || getenv("OMP_WAIT_POLICY");
  if (spin_is_chosen && !was_bound && !had_stack_size) return;
  wp_binding_forget();
  if (!spin_is_chosen) {
    setenv("GOMP_SPINCOUNT", "3000", 0);
    setenv("KMP_BLOCKTIME", "1", 0);
  }
  char program[PATH_MAX];
  if (realpath("/proc/self/exe", program)) execv(program, (char *const *)argv);
}

static void print_methods(void) {
  puts("\nServes these MessagePack-RPC methods until SIGINT or SIGTERM:");
  for (int row = 0; row < wp_methods.count; row++) {
    const wp_method *method = (const wp_method *)wp_methods.rows + row;
    printf("  %-8s %s\n", method->name, method->help);
  }
}

int main(int argc, const char **argv) {
  wp_reserve_standard_descriptors();
  settle_openmp(argv);
  wp_config config;
  wp_error error = {.code = WP_OK};
  bool serving = wp_config_parse(argc > 0 ? argv + 1 : argv, print_methods, &config, &error);
  if (serving) wp_daemon_run(&config, &error);
  if (error.code == WP_OK) return EXIT_SUCCESS;
  fprintf(stderr, "warpoold: %s\n", error.message);
  return serving ? EXIT_FAILURE : EXIT_USAGE;
}
