#include "clients/cli/files/formats.h"

#include <ctype.h>
#include <string.h>

#include "emulator/base/numbers.h"

enum { EXAMINED_BYTES = 4096 };

static size_t examined(const wp_contents *file) {
  return (size_t)wp_min((int64_t)file->bytes, EXAMINED_BYTES);
}

static bool has_at(const wp_contents *file, size_t offset, const char *mark) {
  return file->bytes >= offset + strlen(mark) && memcmp(file->data + offset, mark, strlen(mark)) == 0;
}

static bool is_zip(const wp_contents *file) { return has_at(file, 0, "PK\3\4"); }

static bool is_zip_of(const wp_contents *file, const char *member) {
  return is_zip(file) && memmem(file->data, examined(file), member, strlen(member));
}

static bool is_npz(const wp_contents *file) { return is_zip_of(file, ".npy"); }

static bool is_torch(const wp_contents *file) {
  return is_zip_of(file, "/data.pkl") || has_at(file, 0, "\x80\2\x8a\n");
}

static bool is_pickle(const wp_contents *file) {
  return has_at(file, 0, "\x80\4\x95") || has_at(file, 0, "\x80\5\x95");
}

// A 64-bit length, then JSON.
static bool is_safetensors(const wp_contents *file) { return has_at(file, 8, "{\"") && file->data[7] == 0; }

static bool is_hdf5(const wp_contents *file) { return has_at(file, 0, "\x89HDF\r\n"); }

static bool is_packed(const wp_contents *file) { return is_zip(file) || has_at(file, 0, "\x1f\x8b\x08"); }

static bool is_text(const wp_contents *file) {
  for (size_t i = 0; i < examined(file); i++) {
    unsigned char byte = (unsigned char)file->data[i];
    if (byte < ' ' && !isspace(byte)) return false;
  }
  return file->bytes > 0;
}

static bool is_utf16(const wp_contents *file) {
  return has_at(file, 0, "\xff\xfe") && file->bytes >= 4 && file->data[3] == 0;
}

typedef struct {
  const char *extensions[4];
  bool (*matches)(const wp_contents *file);  // NULL if its bytes have no mark
  const char *name, *remedy;
} format;

static const format formats[] = {
    {{".npz"}, is_npz, "a NumPy .npz archive", "save one of its arrays with np.save"},
    {{".pt", ".pth", ".ckpt"},
     is_torch,
     "a file from PyTorch's torch.save",
     "save the tensor with np.save(name, tensor.numpy()); for a model, warpool.jobs_of in Python gives its "
     "jobs"},
    {{".safetensors"}, is_safetensors, "a .safetensors file", "save one of its tensors with np.save"},
    {{".onnx"},
     NULL,
     "an ONNX model",
     "make a job file with: python -m warpool jobs MODEL.onnx > jobs.jsonl"},
    {{".pb"}, NULL, "an ONNX or other protobuf file", "save the tensor with np.save"},
    {{".pkl", ".pickle"}, is_pickle, "a Python pickle", "save the array with np.save"},
    {{".h5", ".hdf5"}, is_hdf5, "an HDF5 file", "save one of its arrays with np.save"},
    {{".zip", ".gz"}, is_packed, "a compressed file", "unpack it first"},
    {{".txt", ".csv", ".tsv"}, is_utf16, "UTF-16 text", "save numbers with np.save, or a JSON job as UTF-8"},
    {{".txt", ".csv", ".tsv"}, is_text, "text", "save numbers with np.save, or give a JSON job to --job"},
};

static bool is_named_as(const char *path, const format *kind) {
  for (const char *const *extension = kind->extensions; *extension; extension++) {
    if (wp_path_has_extension(path, *extension)) return true;
  }
  return false;
}

bool wp_check_not_foreign(const char *path, const wp_contents *file, bool fits_as_raw, wp_error *error) {
  for (const format *kind = formats; kind < formats + WP_COUNT(formats); kind++) {
    bool named = is_named_as(path, kind);
    bool is_of_kind = kind->matches ? kind->matches(file) : named;
    if (is_of_kind && (named || !fits_as_raw)) {
      return wp_fail(error, WP_INVALID_ARGUMENT, "this looks like %s, and a tensor must be .npy or raw; %s",
                     kind->name, kind->remedy);
    }
  }
  return true;
}

bool wp_standard_input_is_json(void) {
  const wp_contents *start = wp_standard_input_start(EXAMINED_BYTES);
  size_t at = has_at(start, 0, "\xef\xbb\xbf") ? 3 : 0;
  while (at < start->bytes && isspace((unsigned char)start->data[at])) at++;
  return is_text(start) && (has_at(start, at, "{") || has_at(start, at, "["));
}
