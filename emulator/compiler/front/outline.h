// The declarations of a source, outside function bodies. They are found by their shape, with no knowledge of
// types, since host code names types that the device's headers lack.
#pragma once

#include "emulator/compiler/front/source.h"

typedef enum {
  WP_DECLARATION_SCOPE,  // a namespace or `extern "C" {`
  WP_DECLARATION_CLASS,
  WP_DECLARATION_FUNCTION,
  WP_DECLARATION_OTHER
} wp_declaration_kind;

enum { WP_NO_PARENT = -1 };

// Positions are tokens, and 0 where there is none.
typedef struct {
  wp_declaration_kind kind;
  int first, last;
  int parent;                           // the scope or class around it
  int next;                             // the first declaration after it that does not lie inside it
  int name;                             // the first that it declares; an operator has none
  int owner;                            // the A of `A::name`
  int template_list, parameters, body;  // their opening brackets
  int launch_bound;
  bool is_entry;
  bool is_for_device;  // by a qualifier or by being constexpr, or it holds something that is
  bool is_host_code;   // though device code seemed to name it
  bool has_lost_body;  // for its errors
  bool is_kept;
} wp_declaration;

typedef struct {
  int token, declaration;
} wp_declared_name;

// Declarations are in the source's order.
typedef struct {
  wp_declaration *declarations;
  int count;
  wp_declared_name *names;
  int name_count;
} wp_outline;

wp_outline wp_outline_read(const wp_source *source);

// Leaves out every declaration that `root` cannot reach through names. That drops host code, unused vector
// code, and most of the language's headers.
void wp_keep_reachable(wp_outline *outline, wp_source *source, int root, const char *root_text);

// Names keep code that is never run: a host function that shares its name with a kernel's variable, or vector
// code in a branch that is not taken. So given an error's token, this sets aside the code around it, in a way
// that fails later if that code is needed after all. False if there is no such way.
bool wp_set_aside(wp_outline *outline, wp_source *source, int at);

// What a function that lost its body calls.
#define WP_UNCOMPILED "__wp_uncompiled"

bool wp_is_device_qualifier(const wp_token *token);

static inline bool wp_is_member(const wp_outline *outline, const wp_declaration *declaration) {
  return declaration->parent != WP_NO_PARENT &&
         outline->declarations[declaration->parent].kind == WP_DECLARATION_CLASS;
}
