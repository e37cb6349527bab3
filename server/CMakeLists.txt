pkg_check_modules(LIBUV REQUIRED IMPORTED_TARGET libuv)
pkg_check_modules(POPT REQUIRED IMPORTED_TARGET popt)
find_package(Threads REQUIRED)

add_library(wp_server STATIC connection.c executor.c listener.c methods.c outbox.c pool.c server.c store.c
                             work.c methods/info.c methods/operands.c methods/plan.c methods/planned_job.c
                             methods/analysis.c methods/cancel.c methods/run.c methods/tensors.c)
target_link_libraries(wp_server PUBLIC wp_protocol wp_emulator PkgConfig::LIBUV Threads::Threads)

add_executable(warpoold main.c)
target_link_libraries(warpoold PRIVATE wp_server PkgConfig::POPT)
install(TARGETS warpoold)
