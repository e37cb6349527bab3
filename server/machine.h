// How much of the machine this process may use.
#pragma once

#include <stdint.h>

typedef struct {
  int64_t memory_bytes, cpus;  // INT64_MAX where there is no limit
} wp_machine_share;

// The tightest limits of a process's cgroups and their ancestors, in either version. `membership` is the path
// of its /proc/PID/cgroup, and `root` is where the hierarchies are mounted.
wp_machine_share wp_cgroup_allowance(const char *membership, const char *root);

// The least that the hardware, the cgroups, the resource limits and OpenMP's variables allow.
wp_machine_share wp_machine_allowance(void);
