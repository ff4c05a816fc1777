// Speleo: deep, diggable, smooth-voxel cave worlds. C99 and C++17.
// Generated from sim/capi/src by cbindgen; change it there.
//
// The types come first. The functions follow in the order of use: specs, pools, worlds, commands,
// frames, meshes, captures and views. These rules hold wherever an item does not say otherwise.
//
// Units     Metres, right-handed, Z up. Quaternions are X, Y, Z, W. Colours are linear RGBA.
// Errors    Every function returns a status. On a failure it changes nothing and writes no output,
//           but for a message in `error`. That may be NULL; any other NULL pointer is an error,
//           unless it is an array of no elements.
// Inputs    They are copied, and are yours again on return. Text is UTF-8 that ends in a zero.
// Defs      Fill a definition with its `_defaults` function, and then change fields. Its `size`
//           lets a later library add more.
// Growth    Outputs keep their size: new fields take the place of `reserved`, which is zero.
//           Enums can gain values.
// Objects   Each is destroyed once, when no other call is using it. They can be destroyed in any
//           order. There is no global state. A world locks what it must, so calls that change it
//           take it as const too.
// Threads   "Any thread" means at any time, during a frame too. "Frame thread" means one thread at
//           a time for each world; a second gets SPELEO_STATUS_BUSY.
// Floats    On x86-64 and AArch64, a call sets the default floating-point mode and restores yours,
//           so flush-to-zero, rounding and traps change no result.
// Callbacks They must return: no exception, longjmp or fiber switch.

#ifndef SPELEO_H
#define SPELEO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Define SPELEO_SHARED to use the shared library. The CMake package does.
#if !defined(SPELEO_SHARED)
#define SPELEO_API
#elif defined(_WIN32)
#define SPELEO_API __declspec(dllimport)
#else
#define SPELEO_API __attribute__((visibility("default")))
#endif

// Rises when a release adds to this header. A library serves its own version and all before.
#define SPELEO_ABI_VERSION 2

// As an edit's `power`: it carves rock of any hardness.
#define SPELEO_ANY_HARDNESS -1.0

// As a frame's budget: a fixed amount of work, so that the events are the same whatever the clock
// and the threads.
#define SPELEO_LOCKSTEP -1.0

// In a mesh's `flags`: draw it.
#define SPELEO_MESH_RENDER 1

// In a mesh's `flags`: collide with it. Only level 0 has it.
#define SPELEO_MESH_COLLISION 2

// The most vertices of a mesh for `speleo_mesh_short_indices`.
#define SPELEO_MAX_SHORT_VERTICES 65535

// How a call or a command ended.
enum SpeleoStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // It worked.
    SPELEO_STATUS_OK = 0,
    // A NULL pointer, an unknown enum value, or a number out of range.
    SPELEO_STATUS_BAD_ARGUMENT = 1,
    // The header is newer than the library, or a def's `size` was not set.
    SPELEO_STATUS_BAD_VERSION = 2,
    // No viewer, prop, mesh, protected zone or prediction has that id now.
    SPELEO_STATUS_STALE_ID = 3,
    // The world's state or its budgets do not allow it.
    SPELEO_STATUS_REFUSED = 4,
    // A world file, a save or a record is missing, invalid, damaged or too new.
    SPELEO_STATUS_BAD_DATA = 5,
    // The system refused a file or a thread, or another world has the save open.
    SPELEO_STATUS_SYSTEM = 6,
    // The call does not fit this point of a frame.
    SPELEO_STATUS_OUT_OF_ORDER = 7,
    // Another frame-thread call is running on this world.
    SPELEO_STATUS_BUSY = 8,
    // A bug in Speleo was caught. If the world cannot go on, its next frame says so.
    SPELEO_STATUS_INTERNAL = 9,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SpeleoStatus SpeleoStatus;
#else
typedef uint32_t SpeleoStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How far a way gets.
enum SpeleoReach
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // It ends at a goal.
    SPELEO_REACH_FOUND = 0,
    // There is no way within the range. It ends at the nearest place that was reached.
    SPELEO_REACH_UNREACHABLE = 1,
    // The same, but the search met its limit before it could tell.
    SPELEO_REACH_UNKNOWN = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SpeleoReach SpeleoReach;
#else
typedef uint32_t SpeleoReach;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How much a log message matters.
enum SpeleoLogLevel
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // A world was made.
    SPELEO_LOG_LEVEL_INFO = 0,
    // A queued command was refused, or a save's torn end was dropped.
    SPELEO_LOG_LEVEL_WARNING = 1,
    // The save cannot be written, or a job failed.
    SPELEO_LOG_LEVEL_ERROR = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SpeleoLogLevel SpeleoLogLevel;
#else
typedef uint32_t SpeleoLogLevel;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A kind of work in a frame.
enum SpeleoStage
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Changes the world, as a frame begins and as it ends.
    SPELEO_STAGE_BARRIER = 0,
    // Applies records.
    SPELEO_STAGE_EDIT = 1,
    // Proves which blocks of a tile have no surface.
    SPELEO_STAGE_CLASSIFY = 2,
    // Evaluates the others.
    SPELEO_STAGE_DENSITY = 3,
    // Makes triangles.
    SPELEO_STAGE_MESH = 4,
    // Places a cell's props.
    SPELEO_STAGE_DECO = 5,
    // Fills a box of the density volume.
    SPELEO_STAGE_VOLUME = 6,
    // None of the others.
    SPELEO_STAGE_OTHER = 7,
    // Lays out a stratum's passages and route, once for each spec.
    SPELEO_STAGE_PLAN = 8,
    // Joins a tile's triangles to those of finer tiles beside it.
    SPELEO_STAGE_SEAM = 9,
    // Proves which tiles a viewer with `sight` cannot see.
    SPELEO_STAGE_SIGHT = 10,
    // Takes away the triangles that a tile can do without.
    SPELEO_STAGE_SIMPLIFY = 11,
    // Searches for paths.
    SPELEO_STAGE_PATH = 12,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SpeleoStage SpeleoStage;
#else
typedef uint32_t SpeleoStage;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How a walk ended.
enum SpeleoVerdict
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // The walker arrived.
    SPELEO_VERDICT_CONNECTED = 0,
    // There is no way on near the guide.
    SPELEO_VERDICT_BLOCKED = 1,
    // The budget ran out.
    SPELEO_VERDICT_UNKNOWN = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SpeleoVerdict SpeleoVerdict;
#else
typedef uint32_t SpeleoVerdict;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What an edit makes of its brush's inside.
enum SpeleoAction
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Air.
    SPELEO_ACTION_CARVE = 0,
    // Rock.
    SPELEO_ACTION_FILL = 1,
    // Its rock gets the type `material`.
    SPELEO_ACTION_PAINT = 2,
    // Its surface is evened out.
    SPELEO_ACTION_SMOOTH = 3,
    // Air on the side of `plane_normal`, and rock on the other.
    SPELEO_ACTION_FLATTEN = 4,
    // What was generated.
    SPELEO_ACTION_RESTORE = 5,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SpeleoAction SpeleoAction;
#else
typedef uint32_t SpeleoAction;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The shape of an edit's brush.
enum SpeleoShape
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // It uses `at` and `radius`.
    SPELEO_SHAPE_SPHERE = 0,
    // It uses `at`, `half_extents` and `rotation`.
    SPELEO_SHAPE_BOX = 1,
    // It uses `at`, `to` and `radius`.
    SPELEO_SHAPE_CAPSULE = 2,
    // It has flat ends, and uses `at`, `to` and `radius`.
    SPELEO_SHAPE_CYLINDER = 3,
    // One of the world's shapes. It uses `stamp`, `at`, `rotation` and `scale`.
    SPELEO_SHAPE_STAMP = 4,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SpeleoShape SpeleoShape;
#else
typedef uint32_t SpeleoShape;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What to do with a save folder.
enum SpeleoSaveMode
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Goes on in it, whatever `spec` and `state` are. If it is absent or empty, it is made from them.
    SPELEO_SAVE_MODE_OPEN = 0,
    // Makes it, and refuses one that is not empty.
    SPELEO_SAVE_MODE_CREATE = 1,
    // Starts from it, and never writes to it.
    SPELEO_SAVE_MODE_READ = 2,
    // Goes on from what is sound in a damaged one, and keeps a copy of its journal.
    SPELEO_SAVE_MODE_SALVAGE = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SpeleoSaveMode SpeleoSaveMode;
#else
typedef uint32_t SpeleoSaveMode;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Vector instructions. They change speed, never results. One that the CPU lacks is an error.
enum SpeleoSimd
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    SPELEO_SIMD_AUTO = 0,
    // What every CPU of the target has.
    SPELEO_SIMD_BASELINE = 1,
    SPELEO_SIMD_AVX2 = 2,
    SPELEO_SIMD_AVX512 = 3,
    SPELEO_SIMD_NEON = 4,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SpeleoSimd SpeleoSimd;
#else
typedef uint32_t SpeleoSimd;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How a mover gets about.
enum SpeleoGait
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // On floors, up a step and down a drop. It is an upright capsule, and its points are its feet.
    SPELEO_GAIT_WALK = 0,
    // Along floors, walls and ceilings. Its points are the centres of a ball that touches them.
    SPELEO_GAIT_CRAWL = 1,
    // Through air. Its points are the centres of a ball.
    SPELEO_GAIT_FLY = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SpeleoGait SpeleoGait;
#else
typedef uint32_t SpeleoGait;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A kind of surface. A floor is no steeper than the mover's `slope`, and a ceiling likewise.
enum SpeleoFacing
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    SPELEO_FACING_FLOOR = 0,
    SPELEO_FACING_WALL = 1,
    SPELEO_FACING_CEILING = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SpeleoFacing SpeleoFacing;
#else
typedef uint32_t SpeleoFacing;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The frames that a flight recorder held. It never changes, and any threads can use it at once.
typedef struct SpeleoCapture SpeleoCapture;

// Owns a result's memory, until `speleo_memory_destroy`.
typedef struct SpeleoMemory SpeleoMemory;

// The workers that run the jobs of any number of worlds. Any threads can use it at once.
typedef struct SpeleoPool SpeleoPool;

// A valid description of a world. It never changes, and any threads can use it at once.
typedef struct SpeleoSpec SpeleoSpec;

// A world as one frame left it. It never changes, any threads can use it at once, and it can
// outlive the world. Queries work anywhere, loaded or not. Their strings live as long as the view.
typedef struct SpeleoView SpeleoView;

// A cave world that streams around its viewers. It changes only as a frame begins and ends.
typedef struct SpeleoWorld SpeleoWorld;

// Why a call failed. It is the caller's, and is written only on a failure.
typedef struct SpeleoError {
    // UTF-8 that ends in a zero. It can have several lines, and ends in "..." if it was cut.
    char message[2048];
} SpeleoError;

// A run of bytes.
typedef struct SpeleoBytes {
    const uint8_t *data;
    size_t size;
} SpeleoBytes;

// Bytes that are the caller's.
typedef struct SpeleoBuffer {
    struct SpeleoBytes bytes;
    // Destroy it to free them.
    struct SpeleoMemory *memory;
} SpeleoBuffer;

// UTF-8 text with no zero at its end. It lives as long as the struct that it came in. A name that
// is absent has a size of 0. `data` is never NULL.
typedef struct SpeleoString {
    const char *data;
    // In bytes.
    size_t size;
} SpeleoString;

// Texts about a spec, which are the caller's.
typedef struct SpeleoWarnings {
    const struct SpeleoString *warnings;
    size_t count;
    // Destroy it to free them.
    struct SpeleoMemory *memory;
} SpeleoWarnings;

// A creature's way of moving, and its size in metres. Begin with `speleo_view_mover`.
typedef struct SpeleoMover {
    // A SpeleoGait.
    uint32_t gait;
    // Leave them 0.
    uint32_t reserved[5];
    // From 0.05 to 4.
    double radius;
    // A walker's whole height, up to 16.
    double height;
    // The highest step that a walker takes, up to 4, and the furthest that it drops, up to 16.
    double step;
    double drop;
    // The steepest ground that a walker stands on, in degrees.
    double slope;
} SpeleoMover;

// A point or a direction, in world metres.
typedef struct SpeleoVec3 {
    double x;
    double y;
    double z;
} SpeleoVec3;

// Asks the way from each of up to 4,096 places to the nearest of as many others. An end within 2 m of a
// place for the mover snaps to it, and others are refused.
typedef struct SpeleoPathQuery {
    const struct SpeleoVec3 *from;
    size_t from_count;
    const struct SpeleoVec3 *to;
    size_t to_count;
    struct SpeleoMover mover;
    // No search goes further than this many metres from its start, up to 2,048.
    double within;
} SpeleoPathQuery;

// A path that a mover can follow.
typedef struct SpeleoWay {
    // At most 0.5 m apart. There is at least one.
    const struct SpeleoVec3 *points;
    size_t point_count;
    // In metres.
    double length;
    SpeleoReach reach;
    uint32_t reserved[5];
} SpeleoWay;

// One for each start of a query. They are the caller's.
typedef struct SpeleoWays {
    const struct SpeleoWay *ways;
    size_t count;
    // Destroy it to free them.
    struct SpeleoMemory *memory;
} SpeleoWays;

// Names a queued command, and counts from 1. A command that is sure to fail is refused at once.
// The others get a SpeleoOutcome in a later frame, and can still be refused there. A `ticket`
// parameter may be NULL.
typedef uint64_t SpeleoTicket;

// Who runs jobs. The thread that ends a frame always does, so both counts can be 0.
typedef struct SpeleoPoolDef {
    // Set by `speleo_pool_def_defaults`.
    size_t size;
    // The threads that Speleo starts, up to 256; 0 starts none. Default: one less than the cores.
    uint32_t workers;
    // How many of your own threads can be in `speleo_pool_run_jobs` at once, up to 256. Default: 0.
    uint32_t host_workers;
    // Each thread that Speleo starts calls it first, to be given a name, a priority or an affinity.
    // Lanes count from 1. Default: NULL.
    void (*on_worker_start)(void *user, uint32_t lane);
    // For the callback. Keep it valid until the pool and its worlds are destroyed.
    void *user;
} SpeleoPoolDef;

// Called inside `speleo_world_create` and frame-thread calls, on the caller's thread. `message`
// ends in a zero, and lives for the call. Without it, `speleo_world_destroy` writes to standard
// error if the save fails.
typedef void (*SpeleoLogCallback)(void *user, SpeleoLogLevel level, const char *message);

// What a zone does.
typedef struct SpeleoJob {
    // The stage's name. It ends in a zero, and lives as long as the library.
    const char *name;
    SpeleoStage stage;
    // A tile's or a volume's level, or else 0.
    uint32_t level;
    // A tile's coordinates, a volume's first cell, or the X, Y and stratum of a cell of props.
    int32_t place[3];
    uint32_t reserved[5];
} SpeleoJob;

// Called as a zone begins, on the thread that runs it, so on several at once. `job` lives for the
// call. What it returns is given to the callback for the zone's end.
typedef uint64_t (*SpeleoZoneBeginCallback)(void *user, const struct SpeleoJob *job);

// Called as a zone ends, on the same thread. Zones do not nest.
typedef void (*SpeleoZoneEndCallback)(void *user, uint64_t token);

// What a world starts from, and how it runs. Pointers default to NULL.
typedef struct SpeleoWorldDef {
    // Set by `speleo_world_def_defaults`.
    size_t size;
    // A new world's spec. Give this or `state`, unless `save_folder` has a save.
    const struct SpeleoSpec *spec;
    // What `speleo_view_state` gave, for a game with its own save system.
    struct SpeleoBytes state;
    // The folder that the world is kept in, by a thread of its own. Without it, nothing is saved.
    const char *save_folder;
    // A SpeleoSaveMode. Default: OPEN.
    uint32_t save_mode;
    // A SpeleoSimd. Default: AUTO.
    uint32_t simd;
    // Its workers. Without it, the world starts one thread less than there are cores.
    const struct SpeleoPool *pool;
    // The most mesh events in a frame; tiles that must change together can exceed it, and so can an
    // edit's beside them. Default: 256.
    size_t max_mesh_changes;
    // The most bytes of resident meshes; the furthest give way. Default: 1 GiB.
    size_t max_mesh_bytes;
    // How many frames the flight recorder keeps, up to 262,144 zones in all. Default: 0.
    size_t recorded_frames;
    SpeleoLogCallback on_log;
    SpeleoZoneBeginCallback on_zone_begin;
    SpeleoZoneEndCallback on_zone_end;
    // For the three callbacks. Keep it valid until the world is destroyed.
    void *user;
    // The most resident props; the furthest give way. Default: 1,000,000.
    size_t max_props;
    // The most bytes of vertices and indices in a frame's new meshes, or 0 for no limit. One group of
    // tiles that must change together can exceed it, and then comes alone. Default: 0.
    size_t max_upload_bytes;
    // How far meshes may stray from the plain surface to save triangles, in cells of each one's own
    // level: from 0 to 0.5. 99% of the surface stays within it, and all within three times that.
    // Default: 0, which is off.
    double simplify;
    // The most bytes of stored edits that stay loaded, from 1 MiB. Those read longest ago give way, and
    // load again when they are needed. Default: 64 MiB.
    size_t max_edit_bytes;
} SpeleoWorldDef;

// A place around which meshes and props are kept. Distances are half-sizes of boxes, in metres.
typedef struct SpeleoViewerDef {
    // Set by `speleo_viewer_def_defaults`.
    size_t size;
    struct SpeleoVec3 at;
    // Level 0 reaches at least this far, up to 128. Default: 24.
    double detail_radius;
    // Some level reaches at least this far along X and Y, up to 2,048. Default: 200.
    double distance;
    // The same along Z. Default: 48.
    double vertical_distance;
    // If not 0, it wants only level 0 within `detail_radius`, and no props. Default: 0.
    uint32_t collision_only;
    // If not 0, it wants only the meshes and props that an eye within 4 m of it may see, and all within
    // 8 m. It is for cameras. Default: 0.
    uint32_t sight;
} SpeleoViewerDef;

// One change to the terrain, of at most 50,000 cubic metres. A wide, thin one is refused too if it
// has more than 2^25 lattice points in or within 7 voxels of it.
typedef struct SpeleoEditDef {
    // Set by `speleo_edit_def_defaults`.
    size_t size;
    // A SpeleoAction. Default: CARVE.
    uint32_t action;
    // A SpeleoShape. Default: SPHERE.
    uint32_t shape;
    // The brush's middle, or one end of a capsule's or a cylinder's axis.
    struct SpeleoVec3 at;
    // The other end.
    struct SpeleoVec3 to;
    // In metres. Default: 1.
    double radius;
    // Half a box's size along its own axes, in metres. Default: 1, 1, 1.
    struct SpeleoVec3 half_extents;
    // A box's or a stamp's turn, as a quaternion of any length. Default: none.
    float rotation[4];
    // The share of the way to the brush's shape that the field moves, above 0 and up to 1. A held
    // tool sends one weak edit a frame. Default: 1.
    double strength;
    // It leaves rock whose hardness is above this, unless it is a fill or a restore. Default:
    // SPELEO_ANY_HARDNESS.
    double power;
    // It also removes and reports the pieces that it cuts loose, if they are at most this many
    // metres wide, up to 16. Default: 0, for none.
    double loosen;
    // The rock type that a paint gives, or that a fill or a flatten makes. Default: NULL, for the one
    // native to the place; a paint needs a name.
    const char *material;
    // Noise moves the brush's wall in and out by up to this many metres, at most 16. Default: 0.
    double roughness_amplitude;
    // About the metres from one of its lumps to the next. Default: 2.
    double roughness_wavelength;
    // A point on a flatten's plane.
    struct SpeleoVec3 plane_at;
    // Toward the air, of any length. Default: 0, 0, 1.
    struct SpeleoVec3 plane_normal;
    // A number of yours, which travels in the record and comes back in each peer's SpeleoEffect.
    // Default: 0, for none.
    uint64_t tag;
    // The name of a stamp's shape, among those of the last frame's spec. Default: NULL.
    const char *stamp;
    // A stamp's scale, from 0.01 to 100. Default: 1.
    double scale;
} SpeleoEditDef;

// Names one mesh of one world. It is never 0 and never used again: a rebuilt tile gets a new one.
typedef uint64_t SpeleoMeshId;

// A point of a mesh: 24 bytes with no padding, in a layout that will not change.
typedef struct SpeleoVertex {
    // At byte 0. In metres from the mesh's `origin`.
    float position[3];
    // At byte 12. A unit vector toward the air, times 32,767.
    int16_t normal[3];
    // At byte 18. Its rock type, for `speleo_view_rock`.
    uint8_t rock;
    // At byte 19. Its stratum's slot; in a gap, the slot above.
    uint8_t stratum;
    // At byte 20. The palette of the biome that owns it; 0 without biomes.
    uint8_t palette;
    // At byte 21. The surface's tilt, from 0 for level to 255 for upright.
    uint8_t slope;
    // At byte 22. The nearest other biome's weight times 255, which is 128 on the border.
    uint8_t neighbor_weight;
    // At byte 23. That biome's palette.
    uint8_t neighbor_palette;
} SpeleoVertex;

// The surface in one tile of 32 x 32 x 32 cells. Together, the resident meshes are closed.
//
// Its arrays are the world's own. They never change or move, and any thread can read them. They
// live until the start of the frame after the one that removes the mesh, or longer with
// `speleo_mesh_retain`.
typedef struct SpeleoMesh {
    SpeleoMeshId id;
    // The tile's lowest corner, in world metres.
    struct SpeleoVec3 origin;
    // The box around its vertices, in metres from `origin`.
    float bounds_min[3];
    float bounds_max[3];
    const struct SpeleoVertex *vertices;
    size_t vertex_count;
    // Three for each triangle, counter-clockwise as seen from the air. There is at least one.
    const uint32_t *indices;
    size_t index_count;
    // The indices from here on are the sky, which is the roof of a `surface_world`.
    size_t first_sky_index;
    // A hash of its place and content, the same on every platform.
    uint64_t hash;
    // Counts tiles of its level from the world's origin.
    int32_t tile[3];
    // A cell is 2 to this power voxels wide.
    uint32_t level;
    // SPELEO_MESH_RENDER and SPELEO_MESH_COLLISION.
    uint32_t flags;
    uint32_t reserved[7];
} SpeleoMesh;

// The light of a landmark.
typedef struct SpeleoOrb {
    float color[4];
    float intensity;
    // The emitter's size, in metres.
    float radius;
    // It is dark beyond this many metres.
    float falloff;
    // Shadow rays stop at this many metres.
    float shadow_distance;
} SpeleoOrb;

// An asset for you to place. It lives as long as the events or the list that it came in.
typedef struct SpeleoProp {
    // The same for every viewer, level and run of one spec.
    uint64_t id;
    // The world file's `asset`.
    struct SpeleoString kind;
    // In world metres.
    struct SpeleoVec3 position;
    // A unit quaternion. The asset's up is Z.
    float rotation[4];
    // A uniform scale.
    float scale;
    // A hint to stop drawing it this many metres away; 0 for never.
    float cull_distance;
    // All zero without `has_orb`.
    struct SpeleoOrb orb;
    bool has_orb;
    // A hint to give it a shadow.
    bool cast_shadow;
    // Whether it is a landmark rather than a decoration.
    bool is_landmark;
    uint8_t reserved[21];
} SpeleoProp;

// An amount of one rock type.
typedef struct SpeleoYield {
    struct SpeleoString material;
    double cubic_metres;
    uint64_t reserved[2];
} SpeleoYield;

// Rock that a carve cut loose. It is gone from the field, and is yours to copy and simulate.
typedef struct SpeleoPiece {
    // In world metres. The vertices are relative to it.
    struct SpeleoVec3 origin;
    // In world metres, for an even density.
    struct SpeleoVec3 center_of_mass;
    double cubic_metres;
    const struct SpeleoVertex *vertices;
    size_t vertex_count;
    // A closed surface: three for each triangle, counter-clockwise as seen from outside.
    const uint32_t *indices;
    size_t index_count;
    // What the world lost with it, as a survey counts that. It is part of its effect's `removed`.
    const struct SpeleoYield *removed;
    size_t removed_count;
    uint64_t reserved[2];
} SpeleoPiece;

// The rest of a SpeleoEffect.
typedef struct SpeleoEffectDetails {
    // Of those of its edits that have one, in order.
    const uint64_t *tags;
    size_t tag_count;
    // Whether a protected zone kept it from some of its brush.
    bool is_clipped;
    uint64_t reserved[5];
} SpeleoEffectDetails;

// What one record did: an edit, a group, an undo, a zone, a harvest or a reconfigure.
typedef struct SpeleoEffect {
    // Counts records from 1.
    uint64_t sequence;
    // What an edit's brush did: a carve's `removed` without its pieces', or a fill's `added`.
    const struct SpeleoYield *yields;
    size_t yield_count;
    const struct SpeleoPiece *pieces;
    size_t piece_count;
    // The rock that an edit took from the world, pieces included, and the rock that it gave. A survey
    // around it changes by just their difference.
    const struct SpeleoYield *removed;
    const struct SpeleoYield *added;
    uint32_t removed_count;
    uint32_t added_count;
    // Never NULL.
    const struct SpeleoEffectDetails *details;
} SpeleoEffect;

// What became of a command. Views now see its records; their meshes and props follow, all in one
// frame. It lives as long as its SpeleoEvents.
typedef struct SpeleoOutcome {
    SpeleoTicket ticket;
    // Why it was refused, if it was.
    struct SpeleoString message;
    // The world's sequence number after its records; 0 for a refusal, a retirement or a command about
    // viewers.
    uint64_t sequence;
    // One for each of its records, but for a peer's repeats and whole states; or its prediction's.
    const struct SpeleoEffect *effects;
    size_t effect_count;
    // A refusal changed nothing.
    SpeleoStatus status;
    // A search's answer: one for each of its starts.
    uint32_t way_count;
    const struct SpeleoWay *ways;
    // The answer to `speleo_request_records`, which brings a peer to `sequence`.
    const struct SpeleoBytes *records;
    size_t record_count;
} SpeleoOutcome;

// Bytes of a SpeleoDensityCube that changed. It does not wrap around.
typedef struct SpeleoDirtyBox {
    // The cube's level.
    uint32_t level;
    // Its lowest corner in the cube's storage, in cells.
    uint32_t offset[3];
    // In cells.
    uint32_t size[3];
    uint32_t reserved;
} SpeleoDirtyBox;

// What changed in a frame. Apply all of it, removals first, before you draw or simulate again.
// Its arrays and strings are the world's, and live until the next frame begins.
typedef struct SpeleoEvents {
    // A rebuilt tile's old mesh is here, and its new one is in `meshes_added`.
    const SpeleoMeshId *meshes_removed;
    size_t meshes_removed_count;
    const struct SpeleoMesh *meshes_added;
    size_t meshes_added_count;
    // The ids of props.
    const uint64_t *props_removed;
    size_t props_removed_count;
    const struct SpeleoProp *props_added;
    size_t props_added_count;
    // The commands that ended.
    const struct SpeleoOutcome *outcomes;
    size_t outcome_count;
    // The parts of the density volume to upload again.
    const struct SpeleoDirtyBox *volume_boxes;
    size_t volume_box_count;
    // Not empty if the save has begun to fail. The world goes on in memory, and writing is tried
    // again every second. Or else it names a place whose stored edits have been found damaged.
    struct SpeleoString save_error;
    uint64_t reserved[16];
} SpeleoEvents;

// What the events so far add up to. The two lists are the world's, and live until the next
// `speleo_resident`.
typedef struct SpeleoResident {
    // By id.
    const struct SpeleoMesh *meshes;
    size_t mesh_count;
    // By id.
    const struct SpeleoProp *props;
    size_t prop_count;
    // A hash of their content, the same on every platform.
    uint64_t hash;
    uint64_t reserved[4];
} SpeleoResident;

// One level of the density volume: the edited field around a viewer, for shadow rays.
//
// Cell c is the point c * cell_size, and is stored at c modulo `resolution`, with X varying
// fastest. Its byte is 255 * (0.5 - 0.5 * density / cell_size), clamped, so rock is high.
typedef struct SpeleoDensityCube {
    // `resolution` cubed of them.
    struct SpeleoBytes bytes;
    // In metres.
    double cell_size;
    // The lowest cell that it holds.
    int32_t first_cell[3];
    // Cells along each edge.
    uint32_t resolution;
    // 0 is the finest.
    uint32_t level;
    uint32_t reserved[5];
} SpeleoDensityCube;

// The cubes that have been filled, finest first. They and their bytes are the world's, and live
// until a frame begins or ends. The list also ends at the next `speleo_density_volume`.
typedef struct SpeleoDensityVolume {
    const struct SpeleoDensityCube *cubes;
    size_t cube_count;
} SpeleoDensityVolume;

// One slice of a job, or one barrier.
typedef struct SpeleoZone {
    struct SpeleoJob job;
    // Since its frame began.
    double start_ms;
    double duration_ms;
    // 0 for the frame thread, then the pool's threads, then your workers.
    uint32_t lane;
    uint32_t reserved[3];
} SpeleoZone;

// Where the last frame's time went, and how the world stands.
typedef struct SpeleoStats {
    // Counts frames from 1.
    uint64_t frame;
    // The frame thread's time in Speleo's frame.
    double frame_ms;
    // Your own time between `speleo_begin_frame` and `speleo_end_frame`, which is not part of that.
    double host_ms;
    // The frame's two barriers, which are.
    double barrier_ms;
    // Its jobs, summed over all threads.
    double job_ms;
    // The tiles whose jobs ended, empty ones included.
    uint64_t tiles_built;
    uint64_t triangles_built;
    // The changes to tiles and cells, and the records, that are waiting.
    uint64_t backlog;
    // The memory of the resident meshes.
    uint64_t mesh_bytes;
    // The memory of the edits and their undo history.
    uint64_t edit_bytes;
    // They are the world's, and live until the next `speleo_stats`.
    const struct SpeleoZone *zones;
    size_t zone_count;
    // The threads that can run jobs, the frame thread included.
    uint32_t lanes;
    // Whether further frames would change nothing.
    bool is_idle;
    // Whether the resident meshes and props show every record that views see.
    bool is_current;
    // The records in the `backlog`. At 65,536, more are REFUSED.
    uint64_t queued_records;
    uint8_t reserved[120];
} SpeleoStats;

// A view's state and sizes.
typedef struct SpeleoViewInfo {
    // A hash of the spec, the edits and the harvests. Peers that agree have the same.
    uint64_t hash;
    // The number of records so far: edits, undos, harvests and reconfigures.
    uint64_t sequence;
    uint64_t seed;
    // In metres. A level-0 tile is 32 voxels wide.
    double voxel_size;
    // The edits that the budgets have been charged.
    uint64_t edits_spent;
    // Their brushes' volume.
    double cubic_metres_spent;
    // The number of edits that can be undone.
    size_t undoable;
    size_t stratum_count;
    size_t rock_count;
    // The capsule that the main route is made for, in metres.
    double walker_radius;
    double walker_height;
    uint64_t reserved[8];
} SpeleoViewInfo;

// Records for a peer's `speleo_apply_records`. They are the caller's.
typedef struct SpeleoRecords {
    // Each has at most 750,000 bytes.
    const struct SpeleoBytes *records;
    size_t count;
    // Destroy it to free them.
    struct SpeleoMemory *memory;
} SpeleoRecords;

// A feature that has an `at`.
typedef struct SpeleoFeature {
    struct SpeleoString name;
    // What it does, such as "carve".
    struct SpeleoString action;
    // Its origin, after its anchor has moved it.
    struct SpeleoVec3 at;
    // Its stratum's slot.
    size_t slot;
    uint64_t reserved[4];
} SpeleoFeature;

// The array is the caller's, and its strings live as long as the view.
typedef struct SpeleoFeatures {
    const struct SpeleoFeature *features;
    size_t count;
    // Destroy it to free them.
    struct SpeleoMemory *memory;
} SpeleoFeatures;

// A level rectangle, in world metres.
typedef struct SpeleoRectangle {
    double min_x;
    double min_y;
    double max_x;
    double max_y;
} SpeleoRectangle;

// The surface of one copy of a `flood` feature.
typedef struct SpeleoLake {
    struct SpeleoString name;
    // What the game draws it with.
    struct SpeleoString material;
    // They cover it, and reach a little into the rock around it.
    const struct SpeleoRectangle *rectangles;
    size_t rectangle_count;
    // The Z of its surface.
    double height;
    // Its stratum's slot.
    size_t slot;
    float color[4];
    uint64_t reserved[4];
} SpeleoLake;

// The arrays are the caller's, and their strings live as long as the view.
typedef struct SpeleoLakes {
    const struct SpeleoLake *lakes;
    size_t count;
    // Destroy it to free them.
    struct SpeleoMemory *memory;
} SpeleoLakes;

// The field at one point.
typedef struct SpeleoSample {
    // Negative in rock. Near the surface it is about the distance to it in metres; it stops at 4.
    double density;
    // The rock type that is there, or would be if it were not air.
    struct SpeleoString material;
    uint64_t reserved[2];
} SpeleoSample;

// Where a ray or a capsule meets rock.
typedef struct SpeleoHit {
    // On the rock, in world metres.
    struct SpeleoVec3 at;
    // A unit vector toward the air.
    struct SpeleoVec3 normal;
    // How far the ray or the capsule went, in metres.
    double distance;
    struct SpeleoString material;
    // If false, the way was clear and the rest is zero.
    bool is_hit;
    uint8_t reserved[23];
} SpeleoHit;

// All points within a radius of a segment. Equal ends make a sphere.
typedef struct SpeleoCapsule {
    // The ends of its axis, at most 16 m apart.
    struct SpeleoVec3 from;
    struct SpeleoVec3 to;
    // From 0.001 to 4 m.
    double radius;
} SpeleoCapsule;

// What a box holds. It is the caller's.
typedef struct SpeleoSurvey {
    // Each rock type that is in it.
    const struct SpeleoYield *rocks;
    size_t rock_count;
    // The rest of it, in cubic metres.
    double air;
    // Destroy it to free them.
    struct SpeleoMemory *memory;
    uint64_t reserved[4];
} SpeleoSurvey;

// One layer of the world.
typedef struct SpeleoStratum {
    struct SpeleoString name;
    // Text for the game.
    struct SpeleoString title;
    // Its kind of cave, such as "maze".
    struct SpeleoString archetype;
    // What the game draws its ground with.
    struct SpeleoString material;
    // The same for its sky.
    struct SpeleoString ceiling_material;
    // Heights in world metres.
    double top;
    double bottom;
    // 0 without `has_water`.
    double water_height;
    size_t biome_count;
    float water_color[4];
    bool has_water;
    uint8_t reserved[63];
} SpeleoStratum;

// A rock type.
typedef struct SpeleoRock {
    struct SpeleoString name;
    // A carve with less `power` leaves it.
    double hardness;
    // For previews.
    float color[4];
    uint64_t reserved[4];
} SpeleoRock;

// A biome of a stratum.
typedef struct SpeleoBiome {
    struct SpeleoString name;
    // Text for the game.
    struct SpeleoString title;
    // For previews.
    float color[4];
    // The number that its vertices carry.
    uint32_t palette;
    uint32_t reserved[7];
} SpeleoBiome;

// The surroundings of a point: its stratum, biome, water, fog and light.
typedef struct SpeleoPlace {
    // The stratum's slot.
    size_t slot;
    // The biome that owns the point, if the stratum has any.
    struct SpeleoString biome;
    // The nearest other, if one is within two cells.
    struct SpeleoString neighbor_biome;
    // That one's weight, from 0 inside the owner to 0.5 on the border.
    double neighbor_weight;
    // The biome cell's climate, each from 0 to 1.
    double relief;
    double moisture;
    // The Z of the water's surface, in world metres.
    double water_height;
    float water_color[4];
    // What the game draws it with.
    struct SpeleoString water_material;
    float fog_color[4];
    // From 0 to 1.
    double fog_density;
    float ambient_color[4];
    double ambient_intensity;
    // The name of a sheet near the stratum's top, such as cloud, and its Z in world metres.
    struct SpeleoString ceiling_layer;
    double ceiling_layer_height;
    // The same near its bottom.
    struct SpeleoString floor_layer;
    double floor_layer_height;
    // False above the world, under it and in a gap. The rest is then zero.
    bool is_in_stratum;
    bool has_water;
    // Whether the point is below the water's surface.
    bool is_submerged;
    // A hint to draw the fog as a volume.
    bool is_fog_volumetric;
    uint32_t reserved[15];
} SpeleoPlace;

// The ids of some protected zones, in rising order.
typedef struct SpeleoZoneIds {
    const uint64_t *ids;
    size_t count;
    // Destroy it to free them.
    struct SpeleoMemory *memory;
} SpeleoZoneIds;

// A line of points that is the caller's.
typedef struct SpeleoPath {
    const struct SpeleoVec3 *points;
    size_t point_count;
    // Destroy it to free them.
    struct SpeleoMemory *memory;
} SpeleoPath;

// The way from the spawn down through the strata.
typedef struct SpeleoRoute {
    // Foot positions on the generated floor, at most 0.5 m apart.
    struct SpeleoPath path;
    // The slot in which it ends.
    size_t last_slot;
    // False if it ends early, at a stratum that has no switchback.
    bool is_complete;
    uint8_t reserved[15];
    // The metres of it on which the top of the walker's head is under water.
    double submerged;
} SpeleoRoute;

// A way down from one stratum to the next.
typedef struct SpeleoPassage {
    // The slot that it leaves.
    size_t slot;
    // Its shape, such as "switchback". Only that one is sure to be walkable.
    struct SpeleoString style;
    // A line along its floor, from the upper landing to the lower.
    const struct SpeleoVec3 *floor;
    size_t floor_count;
    // Whether it carries the main route.
    bool is_main;
    uint8_t reserved[23];
} SpeleoPassage;

// Every passage, from the top. They are the caller's.
typedef struct SpeleoPassages {
    const struct SpeleoPassage *passages;
    size_t count;
    // Destroy it to free them.
    struct SpeleoMemory *memory;
} SpeleoPassages;

// What a walk found.
typedef struct SpeleoWalk {
    // The spots that the walker stood on if it arrived, or else only the last.
    struct SpeleoPath path;
    SpeleoVerdict verdict;
    uint32_t reserved[5];
} SpeleoWalk;

// A point, or none.
typedef struct SpeleoFound {
    struct SpeleoVec3 at;
    // If false, `at` is zero.
    bool is_found;
    uint8_t reserved[15];
} SpeleoFound;

// Asks for places in a box at which a mover fits.
typedef struct SpeleoSpotQuery {
    struct SpeleoVec3 min;
    struct SpeleoVec3 max;
    // The most spots, up to 4,096.
    uint32_t count;
    // A SpeleoFacing.
    uint32_t facing;
    // A walker on a floor must be able to stand there. Otherwise a ball of its radius must fit.
    struct SpeleoMover mover;
    // Another gives other spots.
    uint64_t seed;
} SpeleoSpotQuery;

// A place on the surface.
typedef struct SpeleoSpot {
    // A walker's feet. A ball's centre is its radius further along the normal.
    struct SpeleoVec3 at;
    // A unit vector toward the air.
    struct SpeleoVec3 normal;
} SpeleoSpot;

// They are the caller's.
typedef struct SpeleoSpots {
    const struct SpeleoSpot *spots;
    size_t count;
    // Destroy it to free them.
    struct SpeleoMemory *memory;
} SpeleoSpots;

// The field at the points of a grid, with X varying fastest and then Y. It is the caller's.
typedef struct SpeleoGrid {
    // The points along each axis.
    size_t size[3];
    // In metres, and negative in rock.
    const double *density;
    // Rock types' numbers, as for `speleo_view_rock`.
    const uint8_t *rock;
    // Destroy it to free them.
    struct SpeleoMemory *memory;
} SpeleoGrid;

// A room, or a junction of tunnels.
typedef struct SpeleoRoom {
    // The same in every run of one spec.
    uint64_t id;
    // Where the world's walker can stand, near its middle.
    struct SpeleoVec3 at;
    // In metres; 0 for a junction.
    double radius;
    // Its stratum's.
    size_t slot;
    uint64_t reserved[2];
} SpeleoRoom;

// Two rooms between which the walker can go directly.
typedef struct SpeleoLink {
    uint64_t ids[2];
} SpeleoLink;

// They are the caller's.
typedef struct SpeleoRooms {
    // By id.
    const struct SpeleoRoom *rooms;
    size_t room_count;
    const struct SpeleoLink *links;
    size_t link_count;
    // Destroy it to free them.
    struct SpeleoMemory *memory;
} SpeleoRooms;

// By id. They are the caller's.
typedef struct SpeleoProps {
    const struct SpeleoProp *props;
    size_t count;
    // Destroy it to free them.
    struct SpeleoMemory *memory;
} SpeleoProps;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Call it once with SPELEO_ABI_VERSION, to learn if the library is too old. Any thread.
SPELEO_API SpeleoStatus speleo_check_version(uint32_t version, struct SpeleoError *error);

// Frees a result. Any thread.
SPELEO_API
SpeleoStatus speleo_memory_destroy(struct SpeleoMemory *memory,
                                   struct SpeleoError *error);

// Loads a preset by its name, such as "default", or else a world file or a season manifest by its
// path. The message lists a file's faults with their lines. Destroy `out`. Any thread.
SPELEO_API
SpeleoStatus speleo_spec_load(const char *preset_or_path,
                              struct SpeleoSpec **out,
                              struct SpeleoError *error);

// The same from `size` bytes of text, which need no zero at their end. `name` stands for the file
// in messages, and meshes and a `layout.season` are looked for beside it. A mesh must be in that
// folder or under it. Destroy `out`. Any thread.
SPELEO_API
SpeleoStatus speleo_spec_parse(const char *name,
                               const char *text,
                               size_t size,
                               struct SpeleoSpec **out,
                               struct SpeleoError *error);

// The same for a file of your own, whose meshes may be anywhere. Destroy `out`. Any thread.
SPELEO_API
SpeleoStatus speleo_spec_parse_trusted(const char *name,
                                       const char *text,
                                       size_t size,
                                       struct SpeleoSpec **out,
                                       struct SpeleoError *error);

// The same world from another seed. Destroy `out`. Any thread.
SPELEO_API
SpeleoStatus speleo_spec_with_seed(const struct SpeleoSpec *spec,
                                   uint64_t seed,
                                   struct SpeleoSpec **out,
                                   struct SpeleoError *error);

// A world file that gives every key, tags and decorations included. Any thread.
SPELEO_API
SpeleoStatus speleo_spec_text(const struct SpeleoSpec *spec,
                              struct SpeleoBuffer *out,
                              struct SpeleoError *error);

// A text for each setting that can have no effect as written, which names it and says why.
// Destroy `out->memory`. Any thread.
SPELEO_API
SpeleoStatus speleo_spec_warnings(const struct SpeleoSpec *spec,
                                  struct SpeleoWarnings *out,
                                  struct SpeleoError *error);

// A hash of every key, the same on every platform. Any thread.
SPELEO_API
SpeleoStatus speleo_spec_hash(const struct SpeleoSpec *spec,
                              uint64_t *out,
                              struct SpeleoError *error);

// Worlds that were given it are not affected. Any thread.
SPELEO_API SpeleoStatus speleo_spec_destroy(struct SpeleoSpec *spec, struct SpeleoError *error);

// A mover of a SpeleoGait, with the sizes of the world's `walker`. Any thread.
SPELEO_API
SpeleoStatus speleo_view_mover(const struct SpeleoView *view,
                               uint32_t gait,
                               struct SpeleoMover *out,
                               struct SpeleoError *error);

// It blocks until it has them all, which can take longer than a frame. Destroy `out->memory`. Any thread.
SPELEO_API
SpeleoStatus speleo_view_paths(const struct SpeleoView *view,
                               struct SpeleoPathQuery query,
                               struct SpeleoWays *out,
                               struct SpeleoError *error);

// The same in the frames' jobs, inside their budget. The answer is in its SpeleoOutcome. Up to 1,024 can
// wait. Any thread.
SPELEO_API
SpeleoStatus speleo_find_paths(const struct SpeleoWorld *world,
                               struct SpeleoPathQuery query,
                               SpeleoTicket *ticket,
                               struct SpeleoError *error);

// How many of a path's `count` points, from its first, a mover can still follow. It is far quicker than a
// search. Any thread.
SPELEO_API
SpeleoStatus speleo_view_path_holds(const struct SpeleoView *view,
                                    const struct SpeleoVec3 *points,
                                    size_t count,
                                    struct SpeleoMover mover,
                                    size_t *out,
                                    struct SpeleoError *error);

// Fills a def. `size` is its `sizeof`. Any thread.
SPELEO_API
SpeleoStatus speleo_pool_def_defaults(struct SpeleoPoolDef *def,
                                      size_t size,
                                      struct SpeleoError *error);

// Starts a pool's threads, which sleep until there are jobs. Destroy `out`. Any thread.
SPELEO_API
SpeleoStatus speleo_pool_create(const struct SpeleoPoolDef *def,
                                struct SpeleoPool **out,
                                struct SpeleoError *error);

// Lends the calling thread: it runs jobs until none is ready or their frame's budget is spent, and
// never sleeps. Have your workers call it after `speleo_begin_frame`. A late call, or none, does no
// harm, since `speleo_end_frame` does what is left. Give it 256 KiB of stack.
//
// `out`, which may be NULL, tells whether it took a job. It takes none while `host_workers` other
// calls are running, and is refused if that is 0. Any thread.
SPELEO_API
SpeleoStatus speleo_pool_run_jobs(const struct SpeleoPool *pool,
                                  bool *out,
                                  struct SpeleoError *error);

// Its threads end once the worlds that use it are destroyed too. Any thread but those.
SPELEO_API SpeleoStatus speleo_pool_destroy(struct SpeleoPool *pool, struct SpeleoError *error);

// Fills a def. `size` is its `sizeof`. Any thread.
SPELEO_API
SpeleoStatus speleo_world_def_defaults(struct SpeleoWorldDef *def,
                                       size_t size,
                                       struct SpeleoError *error);

// Makes a world with no viewers. Destroy or close `out`. Any thread.
SPELEO_API
SpeleoStatus speleo_world_create(const struct SpeleoWorldDef *def,
                                 struct SpeleoWorld **out,
                                 struct SpeleoError *error);

// With a save folder it is `speleo_world_close`, so no accepted edit is lost. With none, it abandons
// its queued jobs and commands, and waits for its running jobs. It frees every mesh, retained or
// not. Frame thread, during a frame too.
SPELEO_API
SpeleoStatus speleo_world_destroy(struct SpeleoWorld *world,
                                  struct SpeleoError *error);

// Applies the queued records, flushes the save if there is one, and destroys the world, whatever
// the status. A failed write is logged too, and so is a queued command that is refused. `out`,
// which may be NULL, gets the last sequence number. Frame thread, during a frame too.
SPELEO_API
SpeleoStatus speleo_world_close(struct SpeleoWorld *world,
                                uint64_t *out,
                                struct SpeleoError *error);

// Fills a def. `size` is its `sizeof`. Any thread.
SPELEO_API
SpeleoStatus speleo_viewer_def_defaults(struct SpeleoViewerDef *def,
                                        size_t size,
                                        struct SpeleoError *error);

// Adds or moves the viewer with an id of your choice. A world can have 256. Any thread.
SPELEO_API
SpeleoStatus speleo_set_viewer(const struct SpeleoWorld *world,
                               uint64_t id,
                               const struct SpeleoViewerDef *def,
                               SpeleoTicket *ticket,
                               struct SpeleoError *error);

// Releases what only this viewer wanted. Any thread.
SPELEO_API
SpeleoStatus speleo_drop_viewer(const struct SpeleoWorld *world,
                                uint64_t id,
                                SpeleoTicket *ticket,
                                struct SpeleoError *error);

// Forgets where the viewers have been. Once idle, the world then holds exactly what a new one with
// the same viewers would. Any thread.
SPELEO_API
SpeleoStatus speleo_drop_hysteresis(const struct SpeleoWorld *world,
                                    SpeleoTicket *ticket,
                                    struct SpeleoError *error);

// Chooses the viewer that the density volume follows. With a NULL `id`, it is the one with the
// lowest id that is not collision-only. Any thread.
SPELEO_API
SpeleoStatus speleo_set_volume_viewer(const struct SpeleoWorld *world,
                                      const uint64_t *id,
                                      SpeleoTicket *ticket,
                                      struct SpeleoError *error);

// Changes the spec and keeps the edits. The old meshes stay until one frame can replace them all.
// Any thread.
SPELEO_API
SpeleoStatus speleo_reconfigure(const struct SpeleoWorld *world,
                                const struct SpeleoSpec *spec,
                                SpeleoTicket *ticket,
                                struct SpeleoError *error);

// Removes a resident prop for good. For any other id the outcome is STALE_ID. Any thread.
SPELEO_API
SpeleoStatus speleo_harvest(const struct SpeleoWorld *world,
                            uint64_t prop,
                            SpeleoTicket *ticket,
                            struct SpeleoError *error);

// The same for any id that has not been harvested, as a server with no props needs. Any thread.
SPELEO_API
SpeleoStatus speleo_harvest_unseen(const struct SpeleoWorld *world,
                                   uint64_t prop,
                                   SpeleoTicket *ticket,
                                   struct SpeleoError *error);

// Applies the next of a host's `speleo_view_records`, in order: all of them or none. Repeats are
// ignored. They are decoded on the calling thread. A world with records of its own is REFUSED,
// unless these show that the host has them too; see `speleo_start_over`. Any thread.
SPELEO_API
SpeleoStatus speleo_apply_records(const struct SpeleoWorld *world,
                                  const struct SpeleoBytes *records,
                                  size_t count,
                                  SpeleoTicket *ticket,
                                  struct SpeleoError *error);

// `speleo_view_records` for a peer that may be far behind, encoded on another thread. The answer is in
// its SpeleoOutcome, for the world as the next frame finds it. Up to 64 can wait. Any thread.
SPELEO_API
SpeleoStatus speleo_request_records(const struct SpeleoWorld *world,
                                    uint64_t since,
                                    SpeleoTicket *ticket,
                                    struct SpeleoError *error);

// Replaces the world, and its save, with a host's `speleo_view_state`. The world's own records are
// dropped for good, and it can then apply the host's. The state is decoded on the calling thread.
// Any thread.
SPELEO_API
SpeleoStatus speleo_start_over(const struct SpeleoWorld *world,
                               struct SpeleoBytes state,
                               SpeleoTicket *ticket,
                               struct SpeleoError *error);

// Waits until every published record is on the disk, and gives the sequence number of the last.
// Without it, that happens about a second after each. Any thread.
SPELEO_API
SpeleoStatus speleo_flush(const struct SpeleoWorld *world,
                          uint64_t *out,
                          struct SpeleoError *error);

// The sequence number that is on the disk, or why the last write failed. It does not wait.
// Any thread.
SPELEO_API
SpeleoStatus speleo_flushed(const struct SpeleoWorld *world,
                            uint64_t *out,
                            struct SpeleoError *error);

// Fills a def. `size` is its `sizeof`. Any thread.
SPELEO_API
SpeleoStatus speleo_edit_def_defaults(struct SpeleoEditDef *def,
                                      size_t size,
                                      struct SpeleoError *error);

// Changes the rock, whether or not the place is loaded. Any thread.
SPELEO_API
SpeleoStatus speleo_edit(const struct SpeleoWorld *world,
                         const struct SpeleoEditDef *def,
                         SpeleoTicket *ticket,
                         struct SpeleoError *error);

// Makes an array of 1 to 1,024 edits in order, as one record that one undo takes back. If any is
// refused, none is made. Any thread.
SPELEO_API
SpeleoStatus speleo_edit_group(const struct SpeleoWorld *world,
                               const struct SpeleoEditDef *defs,
                               size_t count,
                               SpeleoTicket *ticket,
                               struct SpeleoError *error);

// Keeps later edits and falling rock out of a brush of any size, under a new id of your choice. It
// reads only the def's shape. A world can have 4,096 such zones. Any thread.
SPELEO_API
SpeleoStatus speleo_protect(const struct SpeleoWorld *world,
                            uint64_t id,
                            const struct SpeleoEditDef *brush,
                            SpeleoTicket *ticket,
                            struct SpeleoError *error);

// Ends a protection. Any thread.
SPELEO_API
SpeleoStatus speleo_unprotect(const struct SpeleoWorld *world,
                              uint64_t id,
                              SpeleoTicket *ticket,
                              struct SpeleoError *error);

// Takes back the latest edit or group exactly: its rock, its props and its charge. Any thread.
SPELEO_API
SpeleoStatus speleo_undo(const struct SpeleoWorld *world,
                         SpeleoTicket *ticket,
                         struct SpeleoError *error);

// Shows an edit, or a group of `count`, in meshes and queries until it is retired. It is no record:
// saves, peers, budgets and the hash never see it, and no rock falls. Its ticket names it. A world
// can have 1,024. Any thread.
SPELEO_API
SpeleoStatus speleo_predict(const struct SpeleoWorld *world,
                            const struct SpeleoEditDef *defs,
                            size_t count,
                            SpeleoTicket *ticket,
                            struct SpeleoError *error);

// Takes back predictions: all of them, or none if one is a STALE_ID. Any thread.
SPELEO_API
SpeleoStatus speleo_retire(const struct SpeleoWorld *world,
                           const SpeleoTicket *predictions,
                           size_t count,
                           SpeleoTicket *ticket,
                           struct SpeleoError *error);

// `speleo_apply_records` and `speleo_retire` in one frame or, if either is refused, neither. So a
// hole stays open while its record takes over from its prediction. Any thread.
SPELEO_API
SpeleoStatus speleo_apply_and_retire(const struct SpeleoWorld *world,
                                     const struct SpeleoBytes *records,
                                     size_t record_count,
                                     const SpeleoTicket *predictions,
                                     size_t prediction_count,
                                     SpeleoTicket *ticket,
                                     struct SpeleoError *error);

// Runs a whole frame: `speleo_begin_frame` and `speleo_end_frame`. Frame thread.
SPELEO_API
SpeleoStatus speleo_step(const struct SpeleoWorld *world,
                         double budget_ms,
                         struct SpeleoEvents *out,
                         struct SpeleoError *error);

// Takes the queued commands, starts the frame's jobs on the workers, and returns. The last frame's
// events end here.
//
// `budget_ms` is SPELEO_LOCKSTEP, or counts from now: the frame starts at least one job, and no
// other that is likely to end later. The rest carries over. Frame thread.
SPELEO_API
SpeleoStatus speleo_begin_frame(const struct SpeleoWorld *world,
                                double budget_ms,
                                struct SpeleoError *error);

// Works on the frame's jobs until they or the budget run out, and publishes the results. After
// INTERNAL the frame is over too, with nothing published, and the next one goes on. Frame thread.
SPELEO_API
SpeleoStatus speleo_end_frame(const struct SpeleoWorld *world,
                              struct SpeleoEvents *out,
                              struct SpeleoError *error);

// Lists every resident mesh and prop again, as after the loss of a device. Frame thread.
SPELEO_API
SpeleoStatus speleo_resident(const struct SpeleoWorld *world,
                             struct SpeleoResident *out,
                             struct SpeleoError *error);

// The density volume, with no copy. Events tell which of its boxes changed. Frame thread.
SPELEO_API
SpeleoStatus speleo_density_volume(const struct SpeleoWorld *world,
                                   struct SpeleoDensityVolume *out,
                                   struct SpeleoError *error);

// Frame thread, between frames.
SPELEO_API
SpeleoStatus speleo_stats(const struct SpeleoWorld *world,
                          struct SpeleoStats *out,
                          struct SpeleoError *error);

// Describes a mesh whose arrays still live. Any thread.
SPELEO_API
SpeleoStatus speleo_mesh_get(const struct SpeleoWorld *world,
                             SpeleoMeshId id,
                             struct SpeleoMesh *out,
                             struct SpeleoError *error);

// Writes a mesh's indices in 16 bits to `out`, which has room for `capacity` of them and may be a
// mapped buffer. It is BAD_ARGUMENT if that is less than its `index_count`, or if it has more than
// SPELEO_MAX_SHORT_VERTICES. Any thread.
SPELEO_API
SpeleoStatus speleo_mesh_short_indices(const struct SpeleoWorld *world,
                                       SpeleoMeshId id,
                                       uint16_t *out,
                                       size_t capacity,
                                       struct SpeleoError *error);

// Keeps a mesh's arrays alive, with no copy, until a matching release or the world's end. They do
// not count toward `max_mesh_bytes` once it is removed. Any thread.
SPELEO_API
SpeleoStatus speleo_mesh_retain(const struct SpeleoWorld *world,
                                SpeleoMeshId id,
                                struct SpeleoError *error);

// Undoes one retain. With none left to undo, it is STALE_ID. Any thread.
SPELEO_API
SpeleoStatus speleo_mesh_release(const struct SpeleoWorld *world,
                                 SpeleoMeshId id,
                                 struct SpeleoError *error);

// Takes the recorder's frames, copying only pointers. It is refused if there are none.
// Destroy `out`. Frame thread.
SPELEO_API
SpeleoStatus speleo_capture_create(const struct SpeleoWorld *world,
                                   struct SpeleoCapture **out,
                                   struct SpeleoError *error);

// Writes Chrome trace JSON, for `speleo profile`, Perfetto or Tracy's importer. It takes too long
// for a frame thread. Any thread.
SPELEO_API
SpeleoStatus speleo_capture_save(const struct SpeleoCapture *capture,
                                 const char *path,
                                 struct SpeleoError *error);

// Any thread.
SPELEO_API
SpeleoStatus speleo_capture_destroy(struct SpeleoCapture *capture,
                                    struct SpeleoError *error);

// The world as the last frame left it, copying only pointers. Destroy `out`. Any thread.
SPELEO_API
SpeleoStatus speleo_view_create(const struct SpeleoWorld *world,
                                struct SpeleoView **out,
                                struct SpeleoError *error);

// Any thread.
SPELEO_API SpeleoStatus speleo_view_destroy(struct SpeleoView *view, struct SpeleoError *error);

// Any thread.
SPELEO_API
SpeleoStatus speleo_view_info(const struct SpeleoView *view,
                              struct SpeleoViewInfo *out,
                              struct SpeleoError *error);

// Its spec. Destroy `out`. Any thread.
SPELEO_API
SpeleoStatus speleo_view_spec(const struct SpeleoView *view,
                              struct SpeleoSpec **out,
                              struct SpeleoError *error);

// Whether up-to-date collision meshes for all of a box have been handed out. An edit makes it
// false only where it has moved the ground. Hold a body still until it is true. Any thread.
SPELEO_API
SpeleoStatus speleo_view_ready(const struct SpeleoView *view,
                               struct SpeleoVec3 min,
                               struct SpeleoVec3 max,
                               bool *out,
                               struct SpeleoError *error);

// The same for meshes of any level and age. The surface is closed inside such a box. Any thread.
SPELEO_API
SpeleoStatus speleo_view_covered(const struct SpeleoView *view,
                                 struct SpeleoVec3 min,
                                 struct SpeleoVec3 max,
                                 bool *out,
                                 struct SpeleoError *error);

// What a peer at sequence number `since` must apply to equal this view. For one more than 4,096
// records or 4 MiB behind it is the whole state, compressed on the calling thread. Any thread.
SPELEO_API
SpeleoStatus speleo_view_records(const struct SpeleoView *view,
                                 uint64_t since,
                                 struct SpeleoRecords *out,
                                 struct SpeleoError *error);

// All that a save would hold, for a SpeleoWorldDef's `state` or for `speleo_start_over`. It is
// compressed on the calling thread. Any thread.
SPELEO_API
SpeleoStatus speleo_view_state(const struct SpeleoView *view,
                               struct SpeleoBuffer *out,
                               struct SpeleoError *error);

// The features that have an `at` and were not dropped, from the top and in the order written.
// Destroy `out->memory`. Any thread.
SPELEO_API
SpeleoStatus speleo_view_features(const struct SpeleoView *view,
                                  struct SpeleoFeatures *out,
                                  struct SpeleoError *error);

// A text for each of those that is dropped, buried or cut by the main route, or would spill. It
// plans every stratum, so keep it off a frame thread. Destroy `out->memory`. Any thread.
SPELEO_API
SpeleoStatus speleo_view_feature_warnings(const struct SpeleoView *view,
                                          struct SpeleoWarnings *out,
                                          struct SpeleoError *error);

// The parts of lakes' surfaces that are in a box, which is at most 2,048 m wide. Destroy
// `out->memory`. Any thread.
SPELEO_API
SpeleoStatus speleo_view_lakes(const struct SpeleoView *view,
                               struct SpeleoVec3 min,
                               struct SpeleoVec3 max,
                               struct SpeleoLakes *out,
                               struct SpeleoError *error);

// Writes `count` samples to `out`, one for each point. Neighbours in the list share work.
// Any thread.
SPELEO_API
SpeleoStatus speleo_view_sample(const struct SpeleoView *view,
                                const struct SpeleoVec3 *points,
                                size_t count,
                                struct SpeleoSample *out,
                                struct SpeleoError *error);

// The first rock from `from` to `to`, which are at most 20 km apart. It is within half a voxel of
// the collision mesh. A ray that starts in rock hits at distance 0. Any thread.
SPELEO_API
SpeleoStatus speleo_view_raycast(const struct SpeleoView *view,
                                 struct SpeleoVec3 from,
                                 struct SpeleoVec3 to,
                                 struct SpeleoHit *out,
                                 struct SpeleoError *error);

// Where a capsule first touches the collision triangles as it moves by `motion`, of at most 1 km.
// One that starts more than 0.1 mm into rock hits at distance 0, even with no motion. One that only
// touches can slide along or move away. Any thread.
SPELEO_API
SpeleoStatus speleo_view_sweep(const struct SpeleoView *view,
                               struct SpeleoCapsule capsule,
                               struct SpeleoVec3 motion,
                               struct SpeleoHit *out,
                               struct SpeleoError *error);

// The rock in a box, by type. An edit within the box changes that by just what it reports. The box
// may touch 2^28 cells, which is a cube of about 160 m at the default voxel size. Any thread.
SPELEO_API
SpeleoStatus speleo_view_survey(const struct SpeleoView *view,
                                struct SpeleoVec3 min,
                                struct SpeleoVec3 max,
                                struct SpeleoSurvey *out,
                                struct SpeleoError *error);

// Slots count from 0 at the top. Any thread.
SPELEO_API
SpeleoStatus speleo_view_stratum(const struct SpeleoView *view,
                                 size_t slot,
                                 struct SpeleoStratum *out,
                                 struct SpeleoError *error);

// `number` is what a vertex carries. A reconfigure can change the numbers. Any thread.
SPELEO_API
SpeleoStatus speleo_view_rock(const struct SpeleoView *view,
                              size_t number,
                              struct SpeleoRock *out,
                              struct SpeleoError *error);

// `index` is below the stratum's `biome_count`. Any thread.
SPELEO_API
SpeleoStatus speleo_view_biome(const struct SpeleoView *view,
                               size_t slot,
                               size_t index,
                               struct SpeleoBiome *out,
                               struct SpeleoError *error);

// Any thread.
SPELEO_API
SpeleoStatus speleo_view_place(const struct SpeleoView *view,
                               struct SpeleoVec3 point,
                               struct SpeleoPlace *out,
                               struct SpeleoError *error);

// The protected zones that hold a point. Destroy `out->memory`. Any thread.
SPELEO_API
SpeleoStatus speleo_view_protected(const struct SpeleoView *view,
                                   struct SpeleoVec3 point,
                                   struct SpeleoZoneIds *out,
                                   struct SpeleoError *error);

// Where a player's feet start, with the walker's capsule 1 mm clear of the rock. Any thread.
SPELEO_API
SpeleoStatus speleo_view_spawn(const struct SpeleoView *view,
                               struct SpeleoVec3 *out,
                               struct SpeleoError *error);

// The main route. Edits do not move it. It plans every stratum, so keep it off a frame thread.
// Destroy `out->path.memory`. Any thread.
SPELEO_API
SpeleoStatus speleo_view_route(const struct SpeleoView *view,
                               struct SpeleoRoute *out,
                               struct SpeleoError *error);

// It plans every stratum too. Destroy `out->memory`. Any thread.
SPELEO_API
SpeleoStatus speleo_view_passages(const struct SpeleoView *view,
                                  struct SpeleoPassages *out,
                                  struct SpeleoError *error);

// Walks the world's walker over the edited field, within 10 m of a guide of `count` points, from
// its first to its last. `max_spots` bounds the search. Destroy `out->path.memory`. Any thread.
SPELEO_API
SpeleoStatus speleo_view_walk(const struct SpeleoView *view,
                              const struct SpeleoVec3 *guide,
                              size_t count,
                              size_t max_spots,
                              struct SpeleoWalk *out,
                              struct SpeleoError *error);

// The nearest point of the collision triangles within so many metres, up to 64. The distance is negative
// from inside rock. Any thread.
SPELEO_API
SpeleoStatus speleo_view_closest(const struct SpeleoView *view,
                                 struct SpeleoVec3 at,
                                 double within,
                                 struct SpeleoHit *out,
                                 struct SpeleoError *error);

// The nearest centre within so many metres, up to 32, at which an upright capsule is clear of rock. Its
// whole `height` is from twice its radius to 16 m. Any thread.
SPELEO_API
SpeleoStatus speleo_view_push_out(const struct SpeleoView *view,
                                  struct SpeleoVec3 at,
                                  double radius,
                                  double height,
                                  double within,
                                  struct SpeleoFound *out,
                                  struct SpeleoError *error);

// The nearest point of a rock type within so many metres, up to 64. Any thread.
SPELEO_API
SpeleoStatus speleo_view_find(const struct SpeleoView *view,
                              struct SpeleoVec3 at,
                              const char *material,
                              double within,
                              struct SpeleoFound *out,
                              struct SpeleoError *error);

// Spread evenly. The box may touch 32,768 tiles of level 0. Destroy `out->memory`. Any thread.
SPELEO_API
SpeleoStatus speleo_view_spots(const struct SpeleoView *view,
                               struct SpeleoSpotQuery query,
                               struct SpeleoSpots *out,
                               struct SpeleoError *error);

// Samples at `min` and at each `spacing` metres from there, up to and including `max`: at most 2^24.
// Destroy `out->memory`. Any thread.
SPELEO_API
SpeleoStatus speleo_view_grid(const struct SpeleoView *view,
                              struct SpeleoVec3 min,
                              struct SpeleoVec3 max,
                              double spacing,
                              struct SpeleoGrid *out,
                              struct SpeleoError *error);

// The rooms in a box as they were generated, up to 1,024. Each link is walked, so keep it off a frame
// thread. Destroy `out->memory`. Any thread.
SPELEO_API
SpeleoStatus speleo_view_rooms(const struct SpeleoView *view,
                               struct SpeleoVec3 min,
                               struct SpeleoVec3 max,
                               struct SpeleoRooms *out,
                               struct SpeleoError *error);

// The props in a box, whether or not they are handed out. Destroy `out->memory`. Any thread.
SPELEO_API
SpeleoStatus speleo_view_props(const struct SpeleoView *view,
                               struct SpeleoVec3 min,
                               struct SpeleoVec3 max,
                               struct SpeleoProps *out,
                               struct SpeleoError *error);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* SPELEO_H */
