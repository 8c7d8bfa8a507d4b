/* An army crosses a marsh to a gate, while guards hunt it. Half way, the game is saved and goes on in a new world.
 *
 *   go build -buildmode=c-shared -o libthrong.so ./cmd/libthrong
 *   cc -Icmd/libthrong examples/c/siege.c -L. -lthrong -Wl,-rpath,'$ORIGIN' -o siege && ./siege
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "throng.h"

enum { SIDE = 96, SOLDIERS = 1200, GUARDS = 20, AGENTS = SOLDIERS + GUARDS, TICKS = 300 };

static void check(throng_result result) {
    if (result != THRONG_OK) {
        fprintf(stderr, "throng: %s\n", throng_last_error());
        exit(1);
    }
}

static throng_world build(void) {
    static uint8_t costs[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) {
        int x = i % SIDE, y = i / SIDE;
        costs[i] = x >= 40 && x < 46 && y < 60 ? 5 : THRONG_OPEN;
    }
    throng_world world;
    check(throng_create(&(throng_config){.width = SIDE, .height = SIDE, .costs = costs, .dt = 0.125f, .workers = 2}, &world));

    throng_footprint tower;
    check(throng_place(world, &(throng_footprint_def){.cells = {52, 30, 58, 40}}, &tower));
    throng_order to_gate;
    check(throng_new_order(world, &(throng_goal){.kind = THRONG_EXIT, .a = {80, 20}, .b = {96, 60}}, 1, &to_gate));

    static throng_agent agents[AGENTS];
    for (int i = 0; i < SOLDIERS; i++) {
        agents[i] = (throng_agent){.pos = {2 + i % 24, 10 + i / 24}, .radius = 0.375f, .max_speed = 3, .order = to_gate};
    }
    for (int i = 0; i < GUARDS; i++) {
        agents[SOLDIERS + i] = (throng_agent){.pos = {64, 20 + 2 * i}, .radius = 0.5f, .max_speed = 4, .team = 1};
    }
    check(throng_spawn(world, agents, AGENTS, NULL));
    return world;
}

/* Each guard kills the nearest soldier if it is in reach, and else gives chase: three calls for any number of them. */
static int fight(throng_world world) {
    static throng_id ids[AGENTS];
    static uint8_t team[AGENTS];
    static throng_hit hits[AGENTS];
    size_t rows;
    check(throng_read(world, &(throng_columns){.ids = ids, .team = team}, AGENTS, &rows));
    check(throng_nearest_enemies(world, 12, NULL, hits, AGENTS, &rows));

    throng_command commands[GUARDS];
    size_t count = 0;
    for (size_t row = 0; row < rows; row++) {
        if (team[row] != 1 || hits[row].agent == 0) continue;
        commands[count++] = hits[row].distance < 1
            ? (throng_command){.kind = THRONG_REMOVE, .agent = hits[row].agent}
            : (throng_command){.kind = THRONG_SET_GOAL, .agent = ids[row], .goal = {.kind = THRONG_CHASE, .target = hits[row].agent}};
    }
    throng_result results[GUARDS];
    throng_result first = throng_apply(world, commands, count, results);
    if (first != THRONG_STALE) check(first); /* two guards may pick one soldier */

    int killed = 0;
    for (size_t i = 0; i < count; i++) killed += commands[i].kind == THRONG_REMOVE && results[i] == THRONG_OK;
    return killed;
}

static throng_world save_and_load(throng_world world) {
    throng_snapshot snapshot = 0;
    size_t size;
    check(throng_save(world, &snapshot));
    check(throng_destroy(world));
    throng_snapshot_encode(snapshot, NULL, 0, &size); /* THRONG_TOO_SMALL, and the size */
    uint8_t *bytes = malloc(size);
    check(throng_snapshot_encode(snapshot, bytes, size, &size));
    check(throng_snapshot_free(snapshot));

    check(throng_snapshot_decode(bytes, size, &snapshot));
    free(bytes);
    check(throng_open(snapshot, 3, &world));
    check(throng_snapshot_free(snapshot));
    return world;
}

int main(void) {
    if (throng_abi_version() != THRONG_ABI_VERSION) {
        fprintf(stderr, "throng.h and the library are of different releases\n");
        return 1;
    }
    throng_world world = build();
    int killed = 0, escaped = 0;
    for (int tick = 0; tick < TICKS; tick++) {
        if (tick % 10 == 0) killed += fight(world);
        if (tick == TICKS / 2) world = save_and_load(world);
        check(throng_step(world));

        static throng_event events[4 * AGENTS];
        size_t count;
        check(throng_events(world, events, 4 * AGENTS, &count));
        for (size_t i = 0; i < count; i++) escaped += events[i].kind == THRONG_EVENT_EXITED;
    }
    uint64_t hash;
    check(throng_status(world, NULL, &hash));
    printf("%d killed, %d escaped, hash %016" PRIx64 "\n", killed, escaped, hash);
    check(throng_destroy(world));
    return 0;
}
