// Prints the hash of agents that drift at denormal speeds, on several threads.
// With an argument it steps past entry.c, to show that the scene does depend on the mode.
#include <inttypes.h>
#include <stdio.h>

#include "throng.h"

throng_result goStep(throng_world);

int main(int argc, char **argv) {
    (void)argv;
    enum { AGENTS = 6000 };
    static throng_agent agents[AGENTS];
    static throng_id ids[AGENTS];
    for (int i = 0; i < AGENTS; i++) agents[i] = (throng_agent){.pos = {0, 3 * i}, .radius = 1, .max_speed = 1};
    throng_world world;
    uint64_t hash;
    int failed = throng_create(&(throng_config){.model = THRONG_ORCA, .workers = 4}, &world) ||
                 throng_spawn(world, agents, AGENTS, ids) ||
                 throng_move(world, ids, AGENTS, &(throng_goal){.kind = THRONG_DRIVE, .a = {0x1p-130f, 0.25f}}, 1);
    for (int tick = 0; tick < 8 && !failed; tick++) failed = argc > 1 ? goStep(world) : throng_step(world);
    if (failed || throng_status(world, NULL, &hash)) return fprintf(stderr, "%s\n", throng_last_error()), 1;
    printf("%016" PRIx64 "\n", hash);
    return throng_destroy(world);
}
