// What a checked launch of a SIMT kernel counted, as a profile and by source line.
#pragma once

#include "emulator/base/writer.h"
#include "emulator/device/simt/launch.h"
#include "emulator/device/simt/tally.h"

// Adds `profile` to the map that is open. `syncs` counts the launch's SyncAlls.
void wp_simt_profile_write(const wp_simt_launch *launch, const wp_tally *tally, int64_t syncs,
                           wp_writer *out);

// The most that it takes on the wire.
int64_t wp_simt_profile_bytes(const wp_simt_launch *launch);
