// Calls every function, rightly and wrongly, in the folder that it is run in. Prints the hash, and leaves calls.replay.
#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "throng.h"

#define CHECK(ok) ((ok) || (fprintf(stderr, "line %d: %s (%s)\n", __LINE__, #ok, throng_last_error()), exit(1), 0))
#define OK(call) CHECK((call) == THRONG_OK)
#define FAILS(call, code, text) CHECK((call) == (code) && strstr(throng_last_error(), text))

enum { AGENTS = 12 };
static throng_id ids[AGENTS];
static throng_order rally;
static throng_footprint house;
static const throng_config config = {.width = 32, .height = 32, .cell_size = 2, .workers = 1};
static const throng_goal corner = {.kind = THRONG_TO, .a = {60, 60}};
static const throng_footprint_def wall = {.cells = {20, 0, 21, 32}};

static uint64_t hash_of(throng_world world) {
    uint64_t hash;
    OK(throng_status(world, NULL, &hash));
    return hash;
}

static void build(throng_world w) {
    OK(throng_fill(w, &(throng_cells){4, 4, 8, 9}, 1 << THRONG_GROUND, 7));
    OK(throng_add_obstacle(w, (throng_vec[]){{30, 40}, {36, 40}, {33, 45}}, 3, 0));
    OK(throng_place(w, &(throng_footprint_def){.cells = {10, 2, 12, 5}, .cost = 9, .breachable = 1}, &house));
    OK(throng_set_footprint_cost(w, house, 6));
    OK(throng_set_footprint_team(w, house, 2));
    OK(throng_set_relation(w, 0, 3, THRONG_ALLY));
    OK(throng_new_order(w, (throng_goal[]){corner, {.kind = THRONG_INTO, .a = {50, 2}, .b = {60, 9}, .breaching = 1}}, 2, &rally));
    throng_agent agents[AGENTS];
    for (int i = 0; i < AGENTS; i++) agents[i] = (throng_agent){.pos = {4, 4 + 4 * i}, .radius = 0.5, .max_speed = 3, .team = i % 2};
    agents[11] = (throng_agent){rally, {4, 48}, {1, 0}, 0.75, 2, 5, 6, 1.5, 1, THRONG_HOVER, -2};
    OK(throng_spawn(w, agents, AGENTS, ids));
}

static void query(throng_world w) {
    throng_query queries[] = {
        {.shape = THRONG_CIRCLE, .a = {4, 4}, .radius = 9, .except = ids[0]},
        {.shape = THRONG_BOX, .a = {0, 0}, .b = {30, 13}, .ignore_teams = 3, .footprints = 1},
        {.shape = THRONG_CONE, .a = {4, 18}, .b = {0, -1}, .radius = 30, .half_angle = 0.1f, .limit = 1},
        {.shape = THRONG_RAY, .a = {0, 24}, .b = {9, 24}},
    };
    throng_hit hits[AGENTS] = {{.agent = 77}};
    size_t count;
    FAILS(throng_find(w, queries, 4, hits, 4, &count), THRONG_TOO_SMALL, "5 are needed");
    CHECK(count == 5 && hits[0].agent == 77);
    OK(throng_find(w, queries, 4, hits, 5, &count));
    CHECK(hits[0].agent == ids[1] && hits[0].distance == 3.5 && hits[1].agent == ids[2] && hits[1].source == 0);
    CHECK(hits[2].footprint == house && hits[2].source == 1 && hits[3].agent == ids[3] && hits[4].agent == ids[5] && hits[4].source == 3);
    OK(throng_nearest_enemies(w, 0, (float[AGENTS]){5, -1, 3}, hits, AGENTS, &count));
    CHECK(count == AGENTS && hits[0].agent == ids[1] && hits[1].agent == 0 && hits[2].agent == 0);
    uint8_t cut = 9;
    OK(throng_would_cut(w, &wall, rally, NULL, 0, &cut));
    CHECK(cut == 1);
    OK(throng_would_cut(w, &(throng_footprint_def){.cells = {20, 9, 21, 32}}, rally, &(throng_agent){.pos = {2, 2}, .radius = 1}, 1, &cut));
    CHECK(cut == 0);
}

static void command(throng_world w) {
    OK(throng_move(w, ids, 2, &(throng_goal){.kind = THRONG_NEAR, .target = house, .reach = 1}, 1));
    OK(throng_join(w, rally, ids + 2, 2));
    OK(throng_retarget(w, rally, &corner, 1));
    throng_command commands[] = {
        {ids[4], .kind = THRONG_SET_GOAL, .goal = {.kind = THRONG_TO, .a = {5, 20}}},
        {ids[5], .kind = THRONG_REMOVE},
        {ids[5], .kind = THRONG_SUSPEND},
        {ids[6], .kind = THRONG_SUSPEND},
        {ids[7], .kind = THRONG_SUSPEND},
        {ids[7], .kind = THRONG_RESUME, .vec = {9, 30}},
        {ids[8], .kind = THRONG_TELEPORT, .vec = {12, 30}},
        {ids[8], .kind = THRONG_SET_GOAL, .goal.kind = THRONG_HOLD},
        {ids[9], .kind = THRONG_IMPULSE, .vec = {5, 0}},
        {ids[10], .kind = THRONG_GUIDE, .vec = {5, 44}},
        {ids[0], .kind = THRONG_SET_VELOCITY, .vec = {1, 1}},
        {ids[1], .kind = THRONG_SET_RADIUS, .value = 0.25},
        {ids[2], .kind = THRONG_SET_SPEED, .value = 1},
        {ids[3], .kind = THRONG_SET_TEAM, .team = 3},
        {ids[3], .kind = 99},
    };
    throng_result results[15];
    FAILS(throng_apply(w, commands, 15, results), THRONG_STALE, "commands[2]");
    for (int i = 0; i < 15; i++) CHECK(results[i] == (i == 2 ? THRONG_STALE : i == 14 ? THRONG_INVALID : THRONG_OK));

    int arrived = 0;
    for (int tick = 0; tick < 30; tick++) {
        throng_event events[AGENTS];
        size_t count;
        OK(throng_step(w));
        OK(throng_events(w, events, AGENTS, &count));
        for (size_t i = 0; i < count; i++) arrived += events[i].kind == THRONG_EVENT_ARRIVED && events[i].agent == ids[4] && events[i].pos.x > 4;
    }
    CHECK(arrived == 1);
    OK(throng_release(w, rally));
    OK(throng_lift(w, house));
}

static void read_back(throng_world w) {
    throng_agent_state states[AGENTS];
    OK(throng_get(w, ids, AGENTS, states));
    CHECK(states[5].state == THRONG_GONE && states[6].state == THRONG_SUSPENDED && states[8].state == THRONG_HELD);
    CHECK(states[8].pos.x == 12 && states[8].pos.y == 30 && states[11].order == rally && states[11].heading.x != 0);

    throng_id row_ids[AGENTS];
    float x[AGENTS], y[AGENTS], vx[AGENTS], vy[AGENTS], radius[AGENTS], remaining[AGENTS];
    uint8_t state[AGENTS], team[AGENTS];
    throng_columns columns = {row_ids, x, y, vx, vy, radius, remaining, state, team};
    size_t rows;
    OK(throng_read(w, NULL, 0, &rows));
    CHECK(rows == AGENTS - 1);
    FAILS(throng_read(w, &columns, rows - 1, &rows), THRONG_TOO_SMALL, "capacity");
    OK(throng_read(w, &columns, AGENTS, &rows));
    for (size_t row = 0; row < rows; row++) {
        uint32_t i = (uint32_t)row_ids[row];
        CHECK(x[row] == states[i].pos.x && y[row] == states[i].pos.y && vx[row] == states[i].vel.x && vy[row] == states[i].vel.y);
        CHECK(state[row] == states[i].state && (i != 1 || radius[row] == 0.25) && (i != 3 || (team[row] == 3 && remaining[row] > 50)));
    }
}

// Calls all that take a world. With the right one, all that take a pointer get NULL.
static void refuse_all(throng_world w, throng_result code, const char *text) {
    size_t count;
    throng_hit hit;
#define REFUSED(call) FAILS(call, code, text)
    REFUSED(throng_fill(w, NULL, 0, 1));
    REFUSED(throng_add_obstacle(w, NULL, 3, 0));
    REFUSED(throng_place(w, NULL, &(throng_footprint){0}));
    REFUSED(throng_place(w, &wall, NULL));
    REFUSED(throng_spawn(w, NULL, 1, NULL));
    REFUSED(throng_move(w, NULL, 1, &corner, 1));
    REFUSED(throng_move(w, ids, 1, NULL, 1));
    REFUSED(throng_new_order(w, &corner, 1, NULL));
    REFUSED(throng_join(w, rally, NULL, 1));
    REFUSED(throng_retarget(w, rally, NULL, 1));
    REFUSED(throng_apply(w, NULL, 1, NULL));
    REFUSED(throng_read(w, NULL, 0, NULL));
    REFUSED(throng_get(w, ids, 1, NULL));
    REFUSED(throng_events(w, NULL, 99, NULL));
    REFUSED(throng_find(w, NULL, 1, &hit, 1, &count));
    REFUSED(throng_nearest_enemies(w, 1, NULL, NULL, AGENTS, &count));
    REFUSED(throng_would_cut(w, &wall, rally, NULL, 0, NULL));
    REFUSED(throng_save(w, NULL));
    REFUSED(throng_record(w, NULL));
    if (code == THRONG_NULL) return;
    REFUSED(throng_step(w));
    REFUSED(throng_status(w, NULL, NULL));
    REFUSED(throng_set_relation(w, 0, 1, 0));
    REFUSED(throng_lift(w, house));
    REFUSED(throng_set_footprint_cost(w, house, 1));
    REFUSED(throng_set_footprint_team(w, house, 1));
    REFUSED(throng_release(w, rally));
    REFUSED(throng_restore(w, 0));
    REFUSED(throng_record_end(w));
}

static void refuse_values(throng_world w) {
    throng_world none = 0;
    FAILS(throng_create(NULL, &none), THRONG_NULL, "config");
    FAILS(throng_create(&config, NULL), THRONG_NULL, "world");
    FAILS(throng_create(&(throng_config){.width = 1 << 30, .height = 1 << 30}, &none), THRONG_INVALID, "too large");
    FAILS(throng_create(&(throng_config){.model = 2}, &none), THRONG_INVALID, "model");
    CHECK(none == 0);
    FAILS(throng_spawn(w, (throng_agent[]){{.radius = 1}, {.radius = NAN}}, 2, NULL), THRONG_INVALID, "agents[1]");
    FAILS(throng_spawn(w, &(throng_agent){0}, SIZE_MAX, NULL), THRONG_LIMIT, "at most");
    FAILS(throng_move(w, ids, SIZE_MAX, &corner, 1), THRONG_LIMIT, "ids");
    FAILS(throng_move(w, ids, AGENTS, &corner, 1), THRONG_STALE, "5v1");
    FAILS(throng_move(w, ids, 1, &(throng_goal){.kind = 8}, 1), THRONG_INVALID, "kind of goal");
    FAILS(throng_move(w, ids, 1, NULL, 0), THRONG_INVALID, "number of places");
    FAILS(throng_lift(w, house), THRONG_STALE, "footprint");
    FAILS(throng_find(w, &(throng_query){.shape = 4}, 1, NULL, 0, &(size_t){0}), THRONG_INVALID, "shape");
    FAILS(throng_record(w, "calls.replay"), THRONG_IO, "exists");
}

static void save_and_load(throng_world w) {
    uint64_t hash = hash_of(w);
    throng_snapshot saved = 0, loaded = 0;
    OK(throng_save(w, &saved));
    OK(throng_step(w));
    CHECK(hash_of(w) != hash);
    OK(throng_restore(w, saved));
    CHECK(hash_of(w) == hash);
    throng_snapshot first = saved;
    OK(throng_save(w, &saved));
    CHECK(saved == first);

    throng_world copy;
    OK(throng_snapshot_write(saved, "ünï.save"));
    OK(throng_snapshot_read("ünï.save", &loaded));
    OK(throng_open(loaded, 2, &copy));
    CHECK(hash_of(copy) == hash);
    OK(throng_destroy(copy));
    OK(throng_snapshot_free(loaded));

    static uint8_t bytes[1 << 20];
    size_t size;
    OK(throng_snapshot_encode(saved, bytes, sizeof bytes, &size));
    FAILS(throng_snapshot_decode(bytes, size - 1, &first), THRONG_BAD_DATA, "");
    bytes[size / 2] ^= 1;
    FAILS(throng_snapshot_decode(bytes, size, &first), THRONG_BAD_DATA, "");
    FAILS(throng_snapshot_read("calls.replay", &first), THRONG_BAD_DATA, "");
    FAILS(throng_snapshot_read("missing", &first), THRONG_IO, "missing");
    FAILS(throng_snapshot_write(saved, "missing/save"), THRONG_IO, "missing");
    FAILS(throng_snapshot_write(saved, NULL), THRONG_NULL, "path");
    FAILS(throng_snapshot_read(NULL, &first), THRONG_NULL, "path");
    FAILS(throng_snapshot_decode(NULL, 9, &first), THRONG_NULL, "bytes");
    FAILS(throng_snapshot_encode(saved, NULL, size, &size), THRONG_NULL, "bytes");
    FAILS(throng_open(saved, 0, NULL), THRONG_NULL, "world");
    FAILS(throng_restore(w, loaded), THRONG_BAD_HANDLE, "no snapshot");
    FAILS(throng_snapshot_free(loaded), THRONG_BAD_HANDLE, "no snapshot");
    FAILS(throng_step(saved), THRONG_BAD_HANDLE, "no world");
    OK(throng_snapshot_free(saved));
}

static void *step_until_destroyed(void *world) {
    CHECK(*throng_last_error() == 0);
    throng_result result;
    while ((result = throng_step(*(throng_world *)world)) == THRONG_OK) {}
    CHECK(result == THRONG_BAD_HANDLE);
    return NULL;
}

static void share_between_threads(throng_world w) {
    pthread_t threads[3];
    for (int i = 0; i < 3; i++) pthread_create(&threads[i], NULL, step_until_destroyed, &w);
    for (uint64_t tick = 0; tick < 100;) OK(throng_status(w, &tick, NULL));
    OK(throng_destroy(w));
    for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
}

static void survive_a_panic(void) {
    throng_world w;
    OK(throng_create(&config, &w));
    throng_agent *unreadable = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    FAILS(throng_spawn(w, unreadable, 1, NULL), THRONG_BROKEN, "panic");
    refuse_all(w, THRONG_BROKEN, "earlier call");
    OK(throng_destroy(w));
}

int main(void) {
    throng_world w;
    OK(throng_create(&config, &w));
    OK(throng_record(w, "calls.replay"));
    build(w);
    query(w);
    command(w);
    read_back(w);
    OK(throng_record_end(w));
    uint64_t hash = hash_of(w);
    printf("version %d, hash %016" PRIx64 "\n", throng_simulation_version(), hash);

    refuse_all(w, THRONG_NULL, "is NULL");
    refuse_values(w);
    CHECK(hash_of(w) == hash);
    save_and_load(w);
    share_between_threads(w);
    refuse_all(w, THRONG_BAD_HANDLE, "no world");
    refuse_all(0, THRONG_BAD_HANDLE, "no world");
    FAILS(throng_destroy(w), THRONG_BAD_HANDLE, "no world");
    survive_a_panic();
    return 0;
}
