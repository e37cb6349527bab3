#include "emulator/compiler/front/workspace.h"

#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "emulator/compiler/front/source.h"

// The prelude holds the whole language, so the headers that kernels name for it are empty.
static const char *const language_headers[] = {
    "algorithm",
    "ascendc/host_api/tiling/template_argument.h",
    "assert.h",
    "basic_api/kernel_basic_intf.h",
    "basic_api/kernel_vec_intf.h",
    "cassert",
    "cfloat",
    "climits",
    "cmath",
    "cstddef",
    "cstdint",
    "float.h",
    "kernel_basic_intf.h",
    "kernel_operator.h",
    "kernel_operator_intf.h",
    "kernel_operator_list_tensor_intf.h",
    "kernel_tiling/kernel_tiling.h",
    "limits",
    "limits.h",
    "math.h",
    "simt_api/asc_bf16.h",
    "simt_api/asc_fp16.h",
    "simt_api/asc_simt.h",
    "simt_api/common_functions.h",
    "simt_api/cpp/kernel_simt_intf.h",
    "simt_api/device_atomic_functions.h",
    "simt_api/device_functions.h",
    "simt_api/device_sync_functions.h",
    "simt_api/device_warp_functions.h",
    "simt_api/math_constants.h",
    "simt_api/math_functions.h",
    "simt_api/vector_functions.h",
    "stddef.h",
    "stdint.h",
    "type_traits",
    "utility",
    NULL,
};

// A header in angle brackets that cannot be found is the host's. One in quotes that starts so is the host's,
// or another part of the vendor's toolkit.
static const char *const foreign_prefixes[] = {"acl/",
                                               "aclnn",
                                               "aclrtlaunch_",
                                               "adv_api/",
                                               "atvoss/",
                                               "basic_api/",
                                               "graph/",
                                               "impl/dav_",
                                               "kernel_operator_",
                                               "kernel_vec_intf.h",
                                               "lib/math/",
                                               "lib/matmul",
                                               "platform/platform_",
                                               "pybind11/",
                                               "simt_api/",
                                               "stdio.h",
                                               "stdlib.h",
                                               "string.h",
                                               "tiling/platform/",
                                               "tiling/tiling_api.h",
                                               "torch/",
                                               "torch_npu/",
                                               NULL};

static bool write_file(const char *path, const void *bytes, size_t size) {
  FILE *file = fopen(path, "we");
  if (!file) return false;
  const bool is_written = fwrite(bytes, 1, size, file) == size;
  return fclose(file) == 0 && is_written;
}

// Makes the folders in `name` too. False if the file was there.
static bool add_file(const char *folder, const char *name, const void *bytes, size_t size) {
  char path[PATH_MAX];
  if (snprintf(path, sizeof path, "%s/%s", folder, name) >= (int)sizeof path) {
    errno = ENAMETOOLONG;
    return false;
  }
  for (char *slash = strchr(path + strlen(folder) + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    mkdir(path, S_IRWXU);
    *slash = '/';
  }
  return access(path, F_OK) != 0 && write_file(path, bytes, size);
}

static bool cannot_write(const char *folder, FILE *problem) {
  fprintf(problem, "error: cannot write temporary files in %s: %s\n", folder, strerror(errno));
  return false;
}

bool wp_workspace_create(wp_workspace *workspace, FILE *problem) {
  const char *temporary = getenv("TMPDIR");
  if (!temporary || !*temporary) temporary = "/tmp";
  // clang repeats an absolute path as it is, which is how its output shows warpool's own files.
  char *absolute = realpath(temporary, NULL);
  if (!absolute) return cannot_write(temporary, problem);
  snprintf(workspace->root, sizeof workspace->root, "%s/warpool-XXXXXX", absolute);
  free(absolute);
  if (!mkdtemp(workspace->root)) {
    workspace->root[0] = '\0';
    return cannot_write(temporary, problem);
  }
  snprintf(workspace->language, PATH_MAX, "%s/language", workspace->root);
  snprintf(workspace->prelude, PATH_MAX, "%s/language/warpool/language.h", workspace->root);
  snprintf(workspace->stand_ins, PATH_MAX, "%s/stand-ins", workspace->root);
  snprintf(workspace->program, PATH_MAX, "%s/program.ii", workspace->root);
  bool is_written = mkdir(workspace->language, S_IRWXU) == 0 && mkdir(workspace->stand_ins, S_IRWXU) == 0;
  for (const wp_embedded_header *header = wp_embedded_headers; is_written && header->name; header++) {
    is_written = add_file(workspace->language, header->name, header->bytes, header->size);
  }
  for (const char *const *name = language_headers; is_written && *name; name++) {
    is_written = add_file(workspace->language, *name, "", 0);
  }
  return is_written || cannot_write(temporary, problem);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  remove(path);
  return 0;
}

void wp_workspace_remove(const wp_workspace *workspace) {
  enum { MOST_OPEN_FOLDERS = 8 };
  if (workspace->root[0]) nftw(workspace->root, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

bool wp_workspace_define(const wp_workspace *workspace, const char *const *defines, FILE *problem) {
  FILE *out = fopen(workspace->prelude, "ae");
  for (; out && defines && *defines; defines++) {
    const char *name = *defines, *equals = strchr(name, '='), *value = equals ? equals + 1 : "1";
    // As with clang's -D, a line break ends it. The blank line is for a final backslash.
    fprintf(out, "#define %.*s %.*s\n\n", (int)strcspn(name, "=\r\n"), name, (int)strcspn(value, "\r\n"),
            value);
  }
  return (out && fclose(out) == 0) || cannot_write(workspace->root, problem);
}

bool wp_workspace_write_program(const wp_workspace *workspace, const char *text, size_t size, FILE *problem) {
  return write_file(workspace->program, text, size) || cannot_write(workspace->root, problem);
}

static bool is_foreign(char bracket, const char *name) {
  if (name[0] == '/' || strstr(name, "..")) return false;
  for (const char *const *prefix = foreign_prefixes; *prefix; prefix++) {
    if (wp_has_prefix(name, *prefix)) return true;
  }
  return bracket == '<';
}

bool wp_workspace_add_stand_ins(const wp_workspace *workspace, const char *path) {
  enum { MOST_STAND_INS = 256 };
  FILE *file = fopen(path, "re");
  if (!file) return false;
  int added = 0;
  char line[512], bracket[2], name[256];
  while (added < MOST_STAND_INS && fgets(line, sizeof line, file)) {
    if (sscanf(strchrnul(line, '#'), "# include %1[<\"]%255[^>\"\n]", bracket, name) == 2 &&
        is_foreign(bracket[0], name)) {
      if (add_file(workspace->stand_ins, name, "", 0)) added++;
    }
  }
  fclose(file);
  return added > 0;
}
