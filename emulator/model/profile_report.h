// A profile and its estimate as a reply.
#pragma once

#include "emulator/model/profile.h"

// Adds the fields of a `profile` reply, but for the plan, to the map that is open.
void wp_profile_write(const wp_profile *profile, wp_profile_options options, wp_writer *out);

// The most that those take on the wire.
int64_t wp_profile_bytes(const wp_launch_facts *launch, wp_profile_options options);
enum { WP_BUFFER_ENTRIES = 5 };  // for each buffer of its UB map
