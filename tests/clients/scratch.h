// A folder of its own for each test, with files and shell commands in it.
#pragma once

#include <stddef.h>

#include "tests/support/suite.h"

// Each test then starts in an empty folder, with the built programs on PATH and no WARPOOL_SERVER.
void use_scratch_folder(TCase *tests);

void write_file(const char *path, const void *data, size_t bytes);

// `dictionary` is the header's text.
void write_npy(const char *path, int version, const char *dictionary, const void *data, size_t bytes);

// Asserts the command's exit status. Returns its output and errors, which last until the next call.
const char *shell(int status, const char *command);

void assert_contains(const char *text, const char *part);

// Saves a Markdown page's code blocks of one language, of which it must have some.
void extract_blocks(const char *page, const char *language, const char *path);

// Runs `setup` and then the page's `sh` blocks, and looks for each line of its `text` blocks in what they
// print.
void follow_page(const char *page, const char *setup);
