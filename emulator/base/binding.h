// OMP_PROC_BIND and its like make an OpenMP runtime pin the first thread to one CPU. Whatever that thread
// starts would inherit the one CPU: the daemon's team, or a private daemon under PyTorch.
#pragma once

#include <stdbool.h>

// Lets the calling thread run on every CPU that this process's OpenMP runtime was given. Does nothing unless
// the environment asks for binding, and returns whether it does.
bool wp_binding_lift(void);

// Takes the requests for binding out of the environment.
void wp_binding_forget(void);
