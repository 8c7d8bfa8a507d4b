/* Throng: a crowd and RTS simulation kernel. C99 or C++. docs/c-library.md is the manual.
 *
 * - A function returns THRONG_OK or an error, which throng_last_error() explains. One that fails has changed nothing.
 * - Zero a struct, then set what you need: a zero field is a default that works.
 * - All memory is the caller's, and no pointer is kept. An array may be NULL if its count is 0.
 * - A result of unknown length takes a capacity and gives a count. If the count is the greater, the error is
 *   THRONG_TOO_SMALL, and nothing else is written.
 * - Any thread may call. Calls on one world take turns; different worlds run at once.
 * - The caller's floating-point mode affects no result, and is as it was when a call returns.
 * - Never unload the library.
 */
#ifndef THRONG_H
#define THRONG_H

#include <stddef.h>
#include <stdint.h>

#ifndef THRONG_API
#define THRONG_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define THRONG_ABI_VERSION 1

typedef int32_t throng_result;
enum {
    THRONG_OK,
    THRONG_BAD_HANDLE, /* the world or snapshot has been freed, or never was one */
    THRONG_NULL,       /* a pointer that is needed is NULL */
    THRONG_INVALID,    /* a value is out of range */
    THRONG_STALE,      /* the agent, order or footprint has gone */
    THRONG_LIMIT,      /* a world can hold no more, or a count is absurd */
    THRONG_TOO_SMALL,  /* a capacity is */
    THRONG_BAD_DATA,   /* a snapshot is truncated, corrupt, newer, or of another kind of world */
    THRONG_IO,         /* a file cannot be read or written */
    THRONG_BROKEN      /* a fault inside the library. The world can now only be destroyed */
};

/* Handles and ids. Zero is none. The low 32 bits of an agent's id are a small index that no other living
 * agent has, for arrays of your own; the whole id never names a second agent. */
typedef uint64_t throng_world, throng_snapshot, throng_id, throng_order, throng_footprint;

typedef struct { float x, y; } throng_vec;
typedef struct { int32_t x0, y0, x1, y1; } throng_cells; /* x1 and y1 are excluded */

/* Movement classes. A set of them has the bit 1 << class for each; 0 is all but air. */
enum { THRONG_GROUND, THRONG_HOVER, THRONG_WATER, THRONG_AIR };
/* A cell costs from 1 to 254, or is blocked. */
enum { THRONG_OPEN = 1, THRONG_BLOCKED = 255 };

/* THRONG_ABI_VERSION as the library was built. */
THRONG_API int32_t throng_abi_version(void);
/* Lockstep peers must have the same. */
THRONG_API int32_t throng_simulation_version(void);
/* Why this thread's last failed call failed, in UTF-8. Never NULL. The next failure on the thread overwrites it. */
THRONG_API const char *throng_last_error(void);

/* ---- Worlds ---- */

enum { THRONG_CROWD, THRONG_ORCA };
typedef struct {
    const uint8_t *costs;  /* width * height, row by row, for all classes but air; NULL is all open */
    int32_t width, height; /* in cells; both 0 is an endless plane */
    float cell_size;       /* default 1 */
    float dt;              /* seconds per tick; default 1/20 */
    int32_t workers;       /* threads, the caller's included; default one per core. Never changes a result */
    uint8_t model;
} throng_config;

THRONG_API throng_result throng_create(const throng_config *config, throng_world *world);
/* Also ends a recording. The world is gone even if that fails. */
THRONG_API throng_result throng_destroy(throng_world world);
THRONG_API throng_result throng_step(throng_world world);
/* The steps so far, and a checksum of all state. Either may be NULL. */
THRONG_API throng_result throng_status(throng_world world, uint64_t *tick, uint64_t *hash);

/* Of the 64 teams, each starts as its own ally and all others' enemy. */
enum { THRONG_ENEMY, THRONG_NEUTRAL, THRONG_ALLY };
THRONG_API throng_result throng_set_relation(throng_world world, uint8_t team, uint8_t other, uint8_t relation);

/* ---- Terrain and footprints ---- */

typedef struct {
    throng_cells cells;
    uint8_t cost; /* default THRONG_BLOCKED */
    uint8_t classes;
    uint8_t breachable; /* it stops bodies, but breaching goals may route through it at its cost */
} throng_footprint_def;

THRONG_API throng_result throng_fill(throng_world world, const throng_cells *cells, uint8_t classes, uint8_t cost);
/* A solid polygon, for good. Two points make a thin wall. */
THRONG_API throng_result throng_add_obstacle(throng_world world, const throng_vec *points, size_t count, uint8_t classes);
THRONG_API throng_result throng_place(throng_world world, const throng_footprint_def *def, throng_footprint *footprint);
THRONG_API throng_result throng_lift(throng_world world, throng_footprint footprint);
THRONG_API throng_result throng_set_footprint_cost(throng_world world, throng_footprint footprint, uint8_t cost);
/* Gives a footprint a team, which lets queries find it. */
THRONG_API throng_result throng_set_footprint_team(throng_world world, throng_footprint footprint, uint8_t team);

/* ---- Agents and orders ---- */

typedef struct {
    throng_order order; /* to follow from the start */
    throng_vec pos, vel;
    float radius; /* the one field that must be set */
    float max_speed;
    float mass;             /* default radius squared */
    float accel, turn_rate; /* per second, the latter in radians; default unlimited */
    uint8_t team, movement_class;
    int8_t priority; /* in giving way; each level counts as four times the mass */
} throng_agent;

enum {
    THRONG_STOP,
    THRONG_HOLD,  /* stay, whatever pushes */
    THRONG_DRIVE, /* at the velocity a */
    THRONG_TO,    /* gather round the point a */
    THRONG_INTO,  /* the rectangle from a to b */
    THRONG_EXIT,  /* the same, and be removed there */
    THRONG_NEAR,  /* within reach of the footprint target */
    THRONG_CHASE  /* within reach of the agent target */
};
typedef struct {
    uint64_t target;
    throng_vec a, b;
    float reach;
    uint8_t kind, breaching;
} throng_goal;

/* Adds all the agents or none. ids may be NULL. */
THRONG_API throng_result throng_spawn(throng_world world, const throng_agent *agents, size_t count, throng_id *ids);
/* Gives agents one shared goal. Of several goals, which must be places, each agent takes the nearest by route. */
THRONG_API throng_result throng_move(throng_world world, const throng_id *ids, size_t count, const throng_goal *goals, size_t goal_count);
/* An order is a shared goal that lasts until it is released and has no members, as a rally point does. */
THRONG_API throng_result throng_new_order(throng_world world, const throng_goal *goals, size_t goal_count, throng_order *order);
THRONG_API throng_result throng_join(throng_world world, throng_order order, const throng_id *ids, size_t count);
THRONG_API throng_result throng_retarget(throng_world world, throng_order order, const throng_goal *goals, size_t goal_count);
THRONG_API throng_result throng_release(throng_world world, throng_order order);

enum {
    THRONG_SET_GOAL, /* goal; the point of a THRONG_TO is then the agent's own, which it returns to if pushed */
    THRONG_REMOVE,
    THRONG_TELEPORT,     /* to vec */
    THRONG_SUSPEND,      /* out of space, as into a transport */
    THRONG_RESUME,       /* at vec */
    THRONG_IMPULSE,      /* knock back with the velocity vec */
    THRONG_GUIDE,        /* be exactly at vec after the next step */
    THRONG_SET_VELOCITY, /* vec */
    THRONG_SET_RADIUS,   /* value */
    THRONG_SET_SPEED,    /* value */
    THRONG_SET_TEAM      /* team */
};
typedef struct {
    throng_id agent;
    throng_goal goal;
    throng_vec vec;
    float value;
    uint8_t kind, team;
} throng_command;

/* Carries out commands in order. Unlike other calls it can succeed in part: each command stands or fails alone.
 * Returns the first error, and each command's own in results, which may be NULL. */
THRONG_API throng_result throng_apply(throng_world world, const throng_command *commands, size_t count, throng_result *results);

/* ---- Reading ---- */

enum { THRONG_IDLE, THRONG_MOVING, THRONG_ARRIVED, THRONG_UNREACHABLE, THRONG_HELD, THRONG_SUSPENDED, THRONG_GONE = 255 };
/* Where to copy all agents' values, by row. Any may be NULL. Rows change with each step, spawn and removal. */
typedef struct {
    throng_id *ids;
    float *x, *y, *vx, *vy, *radius;
    float *remaining; /* the cost of the route still to go */
    uint8_t *state, *team;
} throng_columns;
/* With NULL columns it only counts. */
THRONG_API throng_result throng_read(throng_world world, const throng_columns *columns, size_t capacity, size_t *count);

typedef struct {
    throng_order order;
    throng_vec pos, vel;
    throng_vec heading; /* only with a turn rate */
    uint8_t state;      /* THRONG_GONE for a stale id */
} throng_agent_state;
/* Reads the given agents, in the given order. */
THRONG_API throng_result throng_get(throng_world world, const throng_id *ids, size_t count, throng_agent_state *states);

enum {
    THRONG_EVENT_ARRIVED = 0,
    THRONG_EVENT_EXITED = 1,
    THRONG_EVENT_UNREACHABLE = 2,
    THRONG_EVENT_REACHABLE = 3,
    THRONG_EVENT_LOST = 4,   /* all that it was sent to has gone */
    THRONG_EVENT_BREACH = 6, /* footprint is in its way */
    THRONG_EVENT_BLOCKED = 9 /* by agents that it may not push */
};
typedef struct {
    throng_id agent;
    throng_order order;
    throng_footprint footprint;
    throng_vec pos;
    int32_t goal; /* which of several it has reached */
    uint8_t kind;
} throng_event;
/* What happened in the last step. */
THRONG_API throng_result throng_events(throng_world world, throng_event *events, size_t capacity, size_t *count);

/* ---- Queries ---- */

enum {
    THRONG_CIRCLE, /* within radius of a */
    THRONG_BOX,    /* from a to b */
    THRONG_CONE,   /* within radius of a, and half_angle of the direction b */
    THRONG_RAY     /* a shot of some radius from a to b, through walls */
};
typedef struct {
    uint64_t ignore_teams; /* the bit 1 << team for each */
    throng_id except;
    throng_vec a, b;
    float radius, half_angle;
    uint32_t limit; /* only so many of the nearest; default all */
    uint8_t shape;
    uint8_t footprints; /* also those with a team */
} throng_query;
typedef struct {
    throng_id agent; /* one of these two is set, or for "nothing" neither */
    throng_footprint footprint;
    float distance;  /* to its surface */
    uint32_t source; /* the index of the query, or the row of the seeker */
} throng_hit;

/* Gives the hits of all the queries, query by query, nearest first. */
THRONG_API throng_result throng_find(throng_world world, const throng_query *queries, size_t query_count, throng_hit *hits, size_t capacity, size_t *count);
/* Gives each row its nearest enemy, agent or footprint, within range. ranges, if not NULL, has one for each
 * row in its place; an agent whose range is negative does not seek. */
THRONG_API throng_result throng_nearest_enemies(throng_world world, float range, const float *ranges, throng_hit *hits, size_t capacity, size_t *count);
/* Sets cut to 1 if a footprint would cut an order's members, or agents like the spawns, off from its goal. */
THRONG_API throng_result throng_would_cut(throng_world world, const throng_footprint_def *def, throng_order order, const throng_agent *spawns, size_t count, uint8_t *cut);

/* ---- Snapshots and replays. Paths are UTF-8. ---- */

/* Saves into *snapshot, or if that is 0 into a new one. For rollback, reuse a few. */
THRONG_API throng_result throng_save(throng_world world, throng_snapshot *snapshot);
THRONG_API throng_result throng_restore(throng_world world, throng_snapshot snapshot);
/* Makes a new world from a snapshot. */
THRONG_API throng_result throng_open(throng_snapshot snapshot, int32_t workers, throng_world *world);
THRONG_API throng_result throng_snapshot_free(throng_snapshot snapshot);
THRONG_API throng_result throng_snapshot_encode(throng_snapshot snapshot, uint8_t *bytes, size_t capacity, size_t *count);
THRONG_API throng_result throng_snapshot_decode(const uint8_t *bytes, size_t count, throng_snapshot *snapshot);
/* Replaces the file only once the new one is whole. */
THRONG_API throng_result throng_snapshot_write(throng_snapshot snapshot, const char *path);
THRONG_API throng_result throng_snapshot_read(const char *path, throng_snapshot *snapshot);

/* Records all further calls in a replay file, which must not exist yet. */
THRONG_API throng_result throng_record(throng_world world, const char *path);
/* Ends the recording, and tells if writing it has failed. */
THRONG_API throng_result throng_record_end(throng_world world);

#ifdef __cplusplus
}
#endif

#endif
