#include "server/machine.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <uv.h>

#include "emulator/base/numbers.h"
#include "emulator/emulator.h"

// The file's first or second word. 0 if it is missing or says that there is no limit, as "max" and -1 do.
static int64_t read_number(const char *folder, const char *name, int word) {
  char path[PATH_MAX];
  char words[2][32] = {"", ""};
  FILE *file = snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX ? fopen(path, "re") : NULL;
  if (!file) return 0;
  int count = fscanf(file, "%31s %31s", words[0], words[1]);
  fclose(file);
  return word < count ? wp_max(strtoll(words[word], NULL, 10), 0) : 0;
}

static void limit_memory(wp_machine_share *allowance, int64_t bytes) {
  if (bytes > 0) allowance->memory_bytes = wp_min(allowance->memory_bytes, bytes);
}

static void limit_cpus(wp_machine_share *allowance, int64_t quota, int64_t period) {
  if (quota > 0 && period > 0) allowance->cpus = wp_min(allowance->cpus, wp_ceil_div(quota, period));
}

static void apply_group(wp_machine_share *allowance, const char *folder) {
  limit_memory(allowance, read_number(folder, "memory.max", 0));
  limit_memory(allowance, read_number(folder, "memory.high", 0));
  limit_memory(allowance, read_number(folder, "memory.limit_in_bytes", 0));
  limit_cpus(allowance, read_number(folder, "cpu.max", 0), read_number(folder, "cpu.max", 1));
  limit_cpus(allowance, read_number(folder, "cpu.cfs_quota_us", 0),
             read_number(folder, "cpu.cfs_period_us", 0));
}

// A container may see only the top of its group's path, so missing folders are passed over.
static void apply_ancestry(wp_machine_share *allowance, const char *root, const char *controllers,
                           const char *group) {
  char folder[PATH_MAX];
  if (snprintf(folder, sizeof folder, "%s/%s%s", root, controllers, group) >= PATH_MAX) return;
  char *below_top = folder + strlen(folder) - strlen(group);
  apply_group(allowance, folder);
  for (char *slash = strrchr(below_top, '/'); slash; slash = strrchr(below_top, '/')) {
    *slash = 0;
    apply_group(allowance, folder);
  }
}

wp_machine_share wp_cgroup_allowance(const char *membership, const char *root) {
  wp_machine_share allowance = {INT64_MAX, INT64_MAX};
  FILE *file = fopen(membership, "re");
  if (!file) return allowance;
  // Each line is ID:CONTROLLERS:PATH. Version 2 names no controllers, and is mounted at the root itself.
  for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
    char *rest = line;
    strsep(&rest, ":");
    const char *controllers = strsep(&rest, ":");
    const char *group = strsep(&rest, "\n");
    if (group) apply_ancestry(&allowance, root, controllers, group);
  }
  fclose(file);
  return allowance;
}

wp_machine_share wp_machine_allowance(void) {
  static const int resources[] = {RLIMIT_AS, RLIMIT_DATA};
  wp_machine_share allowance = wp_cgroup_allowance("/proc/self/cgroup", "/sys/fs/cgroup");
  limit_memory(&allowance, (int64_t)uv_get_total_memory());
  for (int i = 0; i < WP_COUNT(resources); i++) {
    struct rlimit limit;
    if (getrlimit(resources[i], &limit) == 0 && limit.rlim_cur < INT64_MAX)
      limit_memory(&allowance, (int64_t)limit.rlim_cur);
  }
  allowance.cpus = wp_min(allowance.cpus, wp_team_threads());
  return allowance;
}
