// The private folder that one compilation hands to clang.
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct {
  char root[PATH_MAX - 32];
  char language[PATH_MAX];   // the folder of warpool's headers
  char prelude[PATH_MAX];    // the one that includes the rest
  char stand_ins[PATH_MAX];  // the folder of empty files in place of the host's headers
  char program[PATH_MAX];    // the rewritten source
} wp_workspace;

// After a failure `problem` says why. The workspace needs removing either way.
bool wp_workspace_create(wp_workspace *workspace, FILE *problem);
void wp_workspace_remove(const wp_workspace *workspace);

// Ends the prelude with the user's macros. Defined before it, one such as T or N would break the language.
bool wp_workspace_define(const wp_workspace *workspace, const char *const *defines, FILE *problem);

bool wp_workspace_write_program(const wp_workspace *workspace, const char *text, size_t size, FILE *problem);

// Makes a stand-in for each header of the host's that the file at `path` includes. False if none was new.
bool wp_workspace_add_stand_ins(const wp_workspace *workspace, const char *path);

// The build makes this table from the files under include/.
typedef struct {
  const char *name;  // NULL in the last row
  const unsigned char *bytes;
  size_t size;
} wp_embedded_header;

extern const wp_embedded_header wp_embedded_headers[];
