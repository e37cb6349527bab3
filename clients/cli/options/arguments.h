// A command's arguments: its own flags, the job flags and those that every command has.
#pragma once

#include "clients/cli/commands/command.h"

// Fills the session's job, options and files; argv[0] is the command's name. Returns false where there is
// nothing left to do: help was printed, or the failure is recorded in the session.
bool wp_arguments_parse(const wp_command *command, int argc, const char **argv, wp_session *session);
