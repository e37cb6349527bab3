// A kernel's source text. It is read when the kernel is compiled, and never goes to the daemon.
#pragma once

#include "clients/c/warpool.h"
#include "emulator/compiler/compiler.h"
#include "protocol/packer.h"

// Writes a list of {file, lines}, for each file that the bytecode names and that can be read.
void wp_sources_pack(const wp_compiled *compiled, wp_packer *packer);

// As warpool_reply_add_source, from such a list.
void wp_sources_quote(const msgpack_object *sources, warpool_reply *reply);
