// Ctrl-C and SIGTERM put off until the program has shown what it has. It then ends by that signal.
#pragma once

#include <stdbool.h>

// A second signal ends the program at once.
void wp_interruption_defer(void);

// Names the socket whose reader a signal is to wake, or -1 for none.
void wp_interruption_wakes(int socket);

bool wp_is_interrupted(void);
