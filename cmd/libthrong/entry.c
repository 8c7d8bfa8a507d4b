//go:build cgo

// The functions of throng.h, which call their Go halves in the default floating-point mode.

#ifdef _WIN32
#define THRONG_API __declspec(dllexport)
#endif

#include <stdio.h>

#include "_cgo_export.h"
#include "fpmode.h"

// A new thread inherits the mode of the one that starts it, and Go starts its first while the library loads.
// The linker puts the constructor that does so between these two: it has no priority, and comes in the first object.
static fp_mode loader_mode;
__attribute__((constructor(101))) static void before_go_starts(void) { loader_mode = fp_enter(); }
__attribute__((constructor)) static void after_go_starts(void) { fp_leave(loader_mode); }

int32_t throng_internal_mode_is_default(void) { return fp_is_default(); }

static _Thread_local char last_error[1024];

void throng_internal_set_error(const char *text) { snprintf(last_error, sizeof last_error, "%s", text); }

const char *throng_last_error(void) { return last_error; }

int32_t throng_abi_version(void) { return THRONG_ABI_VERSION; }

#define ENTER(call)             \
    fp_mode host = fp_enter();  \
    int32_t result = call;      \
    fp_leave(host);             \
    return result

int32_t throng_simulation_version(void) { ENTER(goSimulationVersion()); }

// cgo has no const, hence the casts.

throng_result throng_create(const throng_config *config, throng_world *world) { ENTER(goCreate((void *)config, world)); }
throng_result throng_destroy(throng_world world) { ENTER(goDestroy(world)); }
throng_result throng_step(throng_world world) { ENTER(goStep(world)); }
throng_result throng_status(throng_world world, uint64_t *tick, uint64_t *hash) { ENTER(goStatus(world, tick, hash)); }
throng_result throng_set_relation(throng_world world, uint8_t team, uint8_t other, uint8_t relation) {
    ENTER(goSetRelation(world, team, other, relation));
}
throng_result throng_fill(throng_world world, const throng_cells *cells, uint8_t classes, uint8_t cost) {
    ENTER(goFill(world, (void *)cells, classes, cost));
}
throng_result throng_add_obstacle(throng_world world, const throng_vec *points, size_t count, uint8_t classes) {
    ENTER(goAddObstacle(world, (void *)points, count, classes));
}
throng_result throng_place(throng_world world, const throng_footprint_def *def, throng_footprint *footprint) {
    ENTER(goPlace(world, (void *)def, footprint));
}
throng_result throng_lift(throng_world world, throng_footprint footprint) { ENTER(goLift(world, footprint)); }
throng_result throng_set_footprint_cost(throng_world world, throng_footprint footprint, uint8_t cost) {
    ENTER(goSetFootprintCost(world, footprint, cost));
}
throng_result throng_set_footprint_team(throng_world world, throng_footprint footprint, uint8_t team) {
    ENTER(goSetFootprintTeam(world, footprint, team));
}
throng_result throng_spawn(throng_world world, const throng_agent *agents, size_t count, throng_id *ids) {
    ENTER(goSpawn(world, (void *)agents, count, ids));
}
throng_result throng_move(throng_world world, const throng_id *ids, size_t count, const throng_goal *goals, size_t goal_count) {
    ENTER(goMove(world, (void *)ids, count, (void *)goals, goal_count));
}
throng_result throng_new_order(throng_world world, const throng_goal *goals, size_t goal_count, throng_order *order) {
    ENTER(goNewOrder(world, (void *)goals, goal_count, order));
}
throng_result throng_join(throng_world world, throng_order order, const throng_id *ids, size_t count) {
    ENTER(goJoin(world, order, (void *)ids, count));
}
throng_result throng_retarget(throng_world world, throng_order order, const throng_goal *goals, size_t goal_count) {
    ENTER(goRetarget(world, order, (void *)goals, goal_count));
}
throng_result throng_release(throng_world world, throng_order order) { ENTER(goRelease(world, order)); }
throng_result throng_apply(throng_world world, const throng_command *commands, size_t count, throng_result *results) {
    ENTER(goApply(world, (void *)commands, count, results));
}
throng_result throng_read(throng_world world, const throng_columns *columns, size_t capacity, size_t *count) {
    ENTER(goRead(world, (void *)columns, capacity, count));
}
throng_result throng_get(throng_world world, const throng_id *ids, size_t count, throng_agent_state *states) {
    ENTER(goGet(world, (void *)ids, count, states));
}
throng_result throng_events(throng_world world, throng_event *events, size_t capacity, size_t *count) {
    ENTER(goEvents(world, events, capacity, count));
}
throng_result throng_find(throng_world world, const throng_query *queries, size_t query_count, throng_hit *hits, size_t capacity, size_t *count) {
    ENTER(goFind(world, (void *)queries, query_count, hits, capacity, count));
}
throng_result throng_nearest_enemies(throng_world world, float range, const float *ranges, throng_hit *hits, size_t capacity, size_t *count) {
    ENTER(goNearestEnemies(world, range, (void *)ranges, hits, capacity, count));
}
throng_result throng_would_cut(throng_world world, const throng_footprint_def *def, throng_order order, const throng_agent *spawns, size_t count, uint8_t *cut) {
    ENTER(goWouldCut(world, (void *)def, order, (void *)spawns, count, cut));
}
throng_result throng_save(throng_world world, throng_snapshot *snapshot) { ENTER(goSave(world, snapshot)); }
throng_result throng_restore(throng_world world, throng_snapshot snapshot) { ENTER(goRestore(world, snapshot)); }
throng_result throng_open(throng_snapshot snapshot, int32_t workers, throng_world *world) {
    ENTER(goOpen(snapshot, workers, world));
}
throng_result throng_snapshot_free(throng_snapshot snapshot) { ENTER(goSnapshotFree(snapshot)); }
throng_result throng_snapshot_encode(throng_snapshot snapshot, uint8_t *bytes, size_t capacity, size_t *count) {
    ENTER(goSnapshotEncode(snapshot, bytes, capacity, count));
}
throng_result throng_snapshot_decode(const uint8_t *bytes, size_t count, throng_snapshot *snapshot) {
    ENTER(goSnapshotDecode((void *)bytes, count, snapshot));
}
throng_result throng_snapshot_write(throng_snapshot snapshot, const char *path) {
    ENTER(goSnapshotWrite(snapshot, (void *)path));
}
throng_result throng_snapshot_read(const char *path, throng_snapshot *snapshot) {
    ENTER(goSnapshotRead((void *)path, snapshot));
}
throng_result throng_record(throng_world world, const char *path) { ENTER(goRecord(world, (void *)path)); }
throng_result throng_record_end(throng_world world) { ENTER(goRecordEnd(world)); }
