// The OpenMP team.
#pragma once

#include "emulator/base/task.h"

// Calls `work` once on each of the slice's threads, numbered from 0, and waits for all of them.
void wp_on_each_thread(wp_slice slice, void (*work)(void *context, int thread), void *context);
