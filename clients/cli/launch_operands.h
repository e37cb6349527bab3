// The operands of `launch`, one for each of a kernel's parameters.
#pragma once

#include "clients/cli/files/tensor_file.h"
#include "clients/cli/session.h"
#include "emulator/base/bytecode.h"

typedef struct {
  const char *parameter;
  char *path;             // where to save it; NULL for an inout that is only read
  wp_tensor_view tensor;  // its data comes with the reply
} wp_launch_output;

// It starts zeroed, and needs closing whatever happens.
typedef struct {
  json_t *arguments, *inputs;  // as the request has them
  size_t file_count, output_count;
  wp_tensor_file files[WP_MAX_PARAMETERS];
  warpool_tensor tensors[WP_MAX_PARAMETERS];  // the same, as libwarpool takes them
  wp_launch_output outputs[WP_MAX_PARAMETERS];
} wp_launch_operands;

// Reads the words after the source file's name, and adds the files that they name to the session's uses.
bool wp_launch_operands_read(wp_session *session, const warpool_kernel_info *kernel,
                             wp_launch_operands *operands, wp_error *error);

void wp_launch_operands_close(wp_launch_operands *operands);
