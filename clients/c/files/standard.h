// Standard input and output as files that a command names.
#pragma once

#include <stdbool.h>

// Such a name means the descriptor itself: opening it again fails on a socket, and loses a file's position.
bool wp_names_standard_input(const char *path);
bool wp_names_standard_output(const char *path);

// After a failed read or write, waits if that is all that a non-blocking descriptor needs. Returns whether to
// try again. `event` is POLLIN or POLLOUT.
bool wp_await_descriptor(int fd, short event);
