// times SNAPSHOT TICKS prints the nanoseconds of each tick from a snapshot.
// times AGENTS prints the least time of every call in a world of that many.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "throng.h"

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1e9 + t.tv_nsec;
}

static void check(throng_result result) {
    if (result != THRONG_OK) fprintf(stderr, "%s\n", throng_last_error()), exit(1);
}

// Repeats a call for 30 ms and at least three times, with something untimed before and after it.
#define AROUND(name, before, call, after)                             \
    do {                                                              \
        double least = INFINITY, began = now();                       \
        for (int n = 0; n < 3 || (now() - began < 3e7 && n < 200); n++) { \
            before;                                                   \
            double start = now();                                     \
            check(call);                                              \
            least = fmin(least, now() - start);                       \
            after;                                                    \
        }                                                             \
        printf("%-22s %12.2f us\n", name, least / 1e3);               \
    } while (0)
#define TIME(name, call) AROUND(name, , call, )

static void ticks(const char *path, int count) {
    throng_snapshot snapshot;
    throng_world w;
    check(throng_snapshot_read(path, &snapshot));
    check(throng_open(snapshot, 1, &w));
    while (count-- > 0) {
        double start = now();
        check(throng_step(w));
        printf("%.0f\n", now() - start);
    }
}

static void calls(size_t agents) {
    int across = ceil(sqrt(agents)), side = 2 * across + 8;
    throng_agent *army = calloc(agents, sizeof *army);
    throng_id *ids = calloc(agents, sizeof *ids), *rows = calloc(agents, sizeof *rows);
    throng_command *commands = calloc(agents, sizeof *commands);
    throng_agent_state *states = calloc(agents, sizeof *states);
    throng_query *queries = calloc(agents, sizeof *queries);
    throng_event *events = calloc(agents, sizeof *events);
    throng_hit *hits = calloc(agents, sizeof *hits);
    float *x = calloc(agents, sizeof *x), *y = calloc(agents, sizeof *y);
    for (size_t i = 0; i < agents; i++) {
        army[i] = (throng_agent){.pos = {1 + i % across * 2, 1 + i / across * 2}, .radius = 0.5, .max_speed = 3, .team = i % 2};
        queries[i] = (throng_query){.a = army[i].pos, .radius = 3, .limit = 1};
    }
    throng_config config = {.width = side, .height = side, .workers = 1};
    throng_footprint_def hut = {.cells = {side - 5, 1, side - 3, 3}};
    throng_goal goal = {.kind = THRONG_TO, .a = {side - 2, side - 2}};
    throng_world w = 0, other;
    throng_footprint footprint;
    throng_order order;
    throng_snapshot snapshot = 0, copy;
    uint64_t hash;
    size_t count, size;
    uint8_t cut;

    AROUND("create", , throng_create(&config, &w), throng_destroy(w));
    AROUND("spawn all", (throng_destroy(w), throng_create(&config, &w)), throng_spawn(w, army, agents, ids), );
    TIME("status", throng_status(w, &hash, NULL));
    TIME("set_relation", throng_set_relation(w, 2, 3, THRONG_ALLY));
    TIME("fill", throng_fill(w, &hut.cells, 0, 2));
    AROUND("add_obstacle", throng_create(&config, &other), throng_add_obstacle(other, (throng_vec[]){{1, 1}, {3, 1}, {2, 3}}, 3, 0), throng_destroy(other));
    AROUND("place", , throng_place(w, &hut, &footprint), throng_lift(w, footprint));
    AROUND("lift", throng_place(w, &hut, &footprint), throng_lift(w, footprint), );
    check(throng_place(w, &hut, &footprint));
    TIME("set_footprint_cost", throng_set_footprint_cost(w, footprint, 2 + n % 2));
    TIME("set_footprint_team", throng_set_footprint_team(w, footprint, 1));
    for (size_t i = 0; i < agents; i++) commands[i] = (throng_command){ids[i], {.kind = THRONG_TO, .a = army[i].pos}, .kind = THRONG_SET_GOAL};
    TIME("apply to one", throng_apply(w, commands, 1, NULL));
    TIME("apply to all", throng_apply(w, commands, agents, NULL));
    TIME("move one", throng_move(w, ids, 1, &goal, 1));
    TIME("move all", throng_move(w, ids, agents, &goal, 1));
    AROUND("new_order", , throng_new_order(w, &goal, 1, &order), throng_release(w, order));
    AROUND("release", throng_new_order(w, &goal, 1, &order), throng_release(w, order), );
    AROUND("join all", throng_new_order(w, &goal, 1, &order), throng_join(w, order, ids, agents), throng_release(w, order));
    TIME("retarget", throng_retarget(w, order, &goal, 1));
    for (int tick = 0; tick < 4; tick++) check(throng_step(w));
    TIME("step", throng_step(w));
    TIME("events", throng_events(w, events, agents, &count));
    TIME("status with hash", throng_status(w, NULL, &hash));
    TIME("read ids, x, y", throng_read(w, &(throng_columns){.ids = rows, .x = x, .y = y}, agents, &count));
    TIME("get one", throng_get(w, ids, 1, states));
    TIME("get all", throng_get(w, ids, agents, states));
    TIME("find one", throng_find(w, queries, 1, hits, agents, &count));
    TIME("find for all", throng_find(w, queries, agents, hits, agents, &count));
    TIME("nearest_enemies", throng_nearest_enemies(w, 5, NULL, hits, agents, &count));
    TIME("would_cut", throng_would_cut(w, &hut, order, NULL, 0, &cut));
    TIME("save", throng_save(w, &snapshot));
    TIME("restore", throng_restore(w, snapshot));
    AROUND("open", , throng_open(snapshot, 1, &other), throng_destroy(other));
    throng_snapshot_encode(snapshot, NULL, 0, &size);
    uint8_t *bytes = malloc(size);
    TIME("snapshot_encode", throng_snapshot_encode(snapshot, bytes, size, &size));
    AROUND("snapshot_decode", , throng_snapshot_decode(bytes, size, &copy), throng_snapshot_free(copy));
    TIME("snapshot_write", throng_snapshot_write(snapshot, "times.save"));
    AROUND("snapshot_read", , throng_snapshot_read("times.save", &copy), throng_snapshot_free(copy));
    AROUND("record", remove("times.replay"), throng_record(w, "times.replay"), throng_record_end(w));
}

int main(int argc, char **argv) {
    if (argc == 3) {
        ticks(argv[1], atoi(argv[2]));
    } else {
        calls(atoi(argv[1]));
    }
    return 0;
}
