// RAII and spans over speleo.h, for C++17. That header has the units, lifetimes and threads.
//
// A failure throws speleo::Error. With exceptions off it prints the message and aborts, so make the
// calls that may fail in C, on an object's get().
#ifndef SPELEO_HPP
#define SPELEO_HPP

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "speleo.h"

namespace speleo {

struct Error : std::runtime_error {
    Error(SpeleoStatus code, const char* message) : std::runtime_error(message), status(code) {}
    SpeleoStatus status;
};

// Calls any speleo_ function, with all of its arguments but `error`.
template <class Function, class... Arguments>
void call(Function function, Arguments... arguments) {
    SpeleoError error;
    const SpeleoStatus status = function(arguments..., &error);
    if (status == SPELEO_STATUS_OK) return;
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    throw Error(status, error.message);
#else
    std::fprintf(stderr, "speleo: %s\n", error.message);
    std::abort();
#endif
}

// The same for one with an output, which it returns.
template <class Output, class Function, class... Arguments>
Output ask(Function function, Arguments... arguments) {
    Output output{};
    speleo::call(function, arguments..., &output);
    return output;
}

// Elements that are not its own. In C++20 it converts to std::span.
template <class T>
class Span {
public:
    Span(const T* data, size_t size) : data_(data), size_(size) {}
    Span(const std::vector<T>& all) : Span(all.data(), all.size()) {}
    const T* data() const { return data_; }
    size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    const T* begin() const { return data_; }
    const T* end() const { return data_ + size_; }
    const T& operator[](size_t index) const { return data_[index]; }

private:
    const T* data_;
    size_t size_;
};

// Nothing in here is kept compatible.
namespace detail {

template <class Def>
Def defaults(SpeleoStatus (*fill)(Def*, size_t, SpeleoError*)) {
    call(speleo_check_version, uint32_t{SPELEO_ABI_VERSION});
    Def def;
    call(fill, &def, sizeof def);
    return def;
}

struct Destroy {
    void operator()(SpeleoCapture* object) const { speleo_capture_destroy(object, nullptr); }
    void operator()(SpeleoMemory* object) const { speleo_memory_destroy(object, nullptr); }
    void operator()(SpeleoPool* object) const { speleo_pool_destroy(object, nullptr); }
    void operator()(SpeleoSpec* object) const { speleo_spec_destroy(object, nullptr); }
    void operator()(SpeleoView* object) const { speleo_view_destroy(object, nullptr); }
    void operator()(SpeleoWorld* object) const { speleo_world_destroy(object, nullptr); }
};

}  // namespace detail

// Destroys any speleo_ object.
template <class T>
using Owned = std::unique_ptr<T, detail::Destroy>;

// A result that is the caller's, with the memory that it is in.
template <class T>
struct Array : Span<T> {
    Array(const T* first, size_t count, SpeleoMemory* owner) : Span<T>(first, count), memory(owner) {}
    Owned<SpeleoMemory> memory;
};

// Its points are foot positions.
struct Route : Array<SpeleoVec3> {
    explicit Route(const SpeleoRoute& route)
        : Array(route.path.points, route.path.point_count, route.path.memory),
          last_slot(route.last_slot),
          is_complete(route.is_complete),
          submerged(route.submerged) {}
    size_t last_slot;
    bool is_complete;
    double submerged;
};

// Its elements are the rock types in a box.
struct Survey : Array<SpeleoYield> {
    explicit Survey(const SpeleoSurvey& survey)
        : Array(survey.rocks, survey.rock_count, survey.memory), air(survey.air) {}
    double air;
};

// Its elements are densities, and `rock` has each one's rock type.
struct Grid : Array<double> {
    explicit Grid(const SpeleoGrid& grid)
        : Array(grid.density, grid.size[0] * grid.size[1] * grid.size[2], grid.memory),
          rock(grid.rock, size()),
          points{grid.size[0], grid.size[1], grid.size[2]} {}
    Span<uint8_t> rock;
    size_t points[3];  // along each axis
};

struct Rooms : Array<SpeleoRoom> {
    explicit Rooms(const SpeleoRooms& all)
        : Array(all.rooms, all.room_count, all.memory), links(all.links, all.link_count) {}
    Span<SpeleoLink> links;
};

inline std::string_view text(SpeleoString string) { return {string.data, string.size}; }
inline Span<SpeleoVertex> vertices(const SpeleoMesh& mesh) { return {mesh.vertices, mesh.vertex_count}; }
inline Span<uint32_t> indices(const SpeleoMesh& mesh) { return {mesh.indices, mesh.index_count}; }
inline Span<SpeleoMeshId> meshes_removed(const SpeleoEvents& of) {
    return {of.meshes_removed, of.meshes_removed_count};
}
inline Span<SpeleoMesh> meshes_added(const SpeleoEvents& of) {
    return {of.meshes_added, of.meshes_added_count};
}
inline Span<uint64_t> props_removed(const SpeleoEvents& of) {
    return {of.props_removed, of.props_removed_count};
}
inline Span<SpeleoProp> props_added(const SpeleoEvents& of) { return {of.props_added, of.props_added_count}; }
inline Span<SpeleoOutcome> outcomes(const SpeleoEvents& of) { return {of.outcomes, of.outcome_count}; }
inline Span<SpeleoDirtyBox> volume_boxes(const SpeleoEvents& of) {
    return {of.volume_boxes, of.volume_box_count};
}
inline Span<SpeleoMesh> meshes(const SpeleoResident& of) { return {of.meshes, of.mesh_count}; }
inline Span<SpeleoProp> props(const SpeleoResident& of) { return {of.props, of.prop_count}; }
inline Span<SpeleoEffect> effects(const SpeleoOutcome& of) { return {of.effects, of.effect_count}; }
inline Span<SpeleoYield> yields(const SpeleoEffect& of) { return {of.yields, of.yield_count}; }
inline Span<SpeleoYield> removed(const SpeleoEffect& of) { return {of.removed, of.removed_count}; }
inline Span<SpeleoYield> added(const SpeleoEffect& of) { return {of.added, of.added_count}; }
inline Span<SpeleoYield> removed(const SpeleoPiece& of) { return {of.removed, of.removed_count}; }
inline Span<SpeleoPiece> pieces(const SpeleoEffect& of) { return {of.pieces, of.piece_count}; }
inline Span<uint64_t> tags(const SpeleoEffect& of) { return {of.details->tags, of.details->tag_count}; }
inline Span<SpeleoWay> ways(const SpeleoOutcome& of) { return {of.ways, of.way_count}; }
inline Span<SpeleoBytes> records(const SpeleoOutcome& of) { return {of.records, of.record_count}; }
inline Span<SpeleoVec3> points(const SpeleoWay& of) { return {of.points, of.point_count}; }
inline Span<SpeleoZone> zones(const SpeleoStats& of) { return {of.zones, of.zone_count}; }

inline SpeleoPoolDef pool_def() { return detail::defaults(speleo_pool_def_defaults); }
inline SpeleoWorldDef world_def() { return detail::defaults(speleo_world_def_defaults); }

inline SpeleoViewerDef viewer_at(SpeleoVec3 at) {
    SpeleoViewerDef def = detail::defaults(speleo_viewer_def_defaults);
    def.at = at;
    return def;
}

inline SpeleoEditDef sphere_edit(SpeleoAction action, SpeleoVec3 at, double radius) {
    SpeleoEditDef def = detail::defaults(speleo_edit_def_defaults);
    def.action = action;
    def.at = at;
    def.radius = radius;
    return def;
}

// The name must live until the edit has been sent.
inline SpeleoEditDef stamp_edit(SpeleoAction action, const char* shape, SpeleoVec3 at) {
    SpeleoEditDef def = sphere_edit(action, at, 1);
    def.shape = SPELEO_SHAPE_STAMP;
    def.stamp = shape;
    return def;
}

// The points must live until it has been asked.
inline SpeleoPathQuery path_query(Span<SpeleoVec3> from, Span<SpeleoVec3> to, const SpeleoMover& mover,
                                  double within = 256) {
    return {from.data(), from.size(), to.data(), to.size(), mover, within};
}

struct Spec : Owned<SpeleoSpec> {
    explicit Spec(SpeleoSpec* spec) : Owned<SpeleoSpec>(spec) {}
    static Spec load(const char* preset_or_path) {
        return Spec(ask<SpeleoSpec*>(speleo_spec_load, preset_or_path));
    }
    static Spec parse(const char* name, std::string_view file) {
        return Spec(ask<SpeleoSpec*>(speleo_spec_parse, name, file.data(), file.size()));
    }
    static Spec parse_trusted(const char* name, std::string_view file) {
        return Spec(ask<SpeleoSpec*>(speleo_spec_parse_trusted, name, file.data(), file.size()));
    }
    Spec with_seed(uint64_t seed) const { return Spec(ask<SpeleoSpec*>(speleo_spec_with_seed, get(), seed)); }
    Array<SpeleoString> warnings() const {
        const auto all = ask<SpeleoWarnings>(speleo_spec_warnings, get());
        return {all.warnings, all.count, all.memory};
    }
};

struct Pool : Owned<SpeleoPool> {
    explicit Pool(const SpeleoPoolDef& def) : Owned<SpeleoPool>(ask<SpeleoPool*>(speleo_pool_create, &def)) {}
    bool run_jobs() const { return ask<bool>(speleo_pool_run_jobs, get()); }
};

struct Capture : Owned<SpeleoCapture> {
    explicit Capture(SpeleoCapture* capture) : Owned<SpeleoCapture>(capture) {}
    void save(const char* path) const { call(speleo_capture_save, get(), path); }
};

// The strings in its answers live as long as it does, so do not take them from a temporary.
struct View : Owned<SpeleoView> {
    explicit View(SpeleoView* view) : Owned<SpeleoView>(view) {}
    SpeleoViewInfo info() const { return ask<SpeleoViewInfo>(speleo_view_info, get()); }
    SpeleoVec3 spawn() const { return ask<SpeleoVec3>(speleo_view_spawn, get()); }
    SpeleoStratum stratum(size_t slot) const { return ask<SpeleoStratum>(speleo_view_stratum, get(), slot); }
    SpeleoRock rock(size_t number) const { return ask<SpeleoRock>(speleo_view_rock, get(), number); }
    SpeleoPlace place(SpeleoVec3 at) const { return ask<SpeleoPlace>(speleo_view_place, get(), at); }
    Array<uint64_t> protected_at(SpeleoVec3 at) const {
        const auto all = ask<SpeleoZoneIds>(speleo_view_protected, get(), at);
        return {all.ids, all.count, all.memory};
    }
    SpeleoSample sample(SpeleoVec3 at) const {
        return ask<SpeleoSample>(speleo_view_sample, get(), &at, size_t{1});
    }
    bool ready(SpeleoVec3 low, SpeleoVec3 high) const {
        return ask<bool>(speleo_view_ready, get(), low, high);
    }
    std::optional<SpeleoHit> raycast(SpeleoVec3 from, SpeleoVec3 to) const {
        return found(ask<SpeleoHit>(speleo_view_raycast, get(), from, to));
    }
    std::optional<SpeleoHit> sweep(SpeleoCapsule capsule, SpeleoVec3 motion) const {
        return found(ask<SpeleoHit>(speleo_view_sweep, get(), capsule, motion));
    }
    Survey survey(SpeleoVec3 low, SpeleoVec3 high) const {
        return Survey(ask<SpeleoSurvey>(speleo_view_survey, get(), low, high));
    }
    std::optional<SpeleoHit> closest(SpeleoVec3 at, double within = 16) const {
        return found(ask<SpeleoHit>(speleo_view_closest, get(), at, within));
    }
    std::optional<SpeleoVec3> push_out(SpeleoVec3 at, double radius, double height,
                                       double within = 16) const {
        return found(ask<SpeleoFound>(speleo_view_push_out, get(), at, radius, height, within));
    }
    std::optional<SpeleoVec3> find(SpeleoVec3 at, const char* material, double within) const {
        return found(ask<SpeleoFound>(speleo_view_find, get(), at, material, within));
    }
    Grid grid(SpeleoVec3 low, SpeleoVec3 high, double spacing) const {
        return Grid(ask<SpeleoGrid>(speleo_view_grid, get(), low, high, spacing));
    }
    Rooms rooms(SpeleoVec3 low, SpeleoVec3 high) const {
        return Rooms(ask<SpeleoRooms>(speleo_view_rooms, get(), low, high));
    }
    Array<SpeleoProp> props(SpeleoVec3 low, SpeleoVec3 high) const {
        const auto all = ask<SpeleoProps>(speleo_view_props, get(), low, high);
        return {all.props, all.count, all.memory};
    }
    SpeleoMover mover(SpeleoGait gait) const { return ask<SpeleoMover>(speleo_view_mover, get(), gait); }
    Array<SpeleoSpot> spots(const SpeleoSpotQuery& query) const {
        const auto all = ask<SpeleoSpots>(speleo_view_spots, get(), query);
        return {all.spots, all.count, all.memory};
    }
    Array<SpeleoWay> paths(const SpeleoPathQuery& query) const {
        const auto all = ask<SpeleoWays>(speleo_view_paths, get(), query);
        return {all.ways, all.count, all.memory};
    }
    size_t path_holds(Span<SpeleoVec3> way, const SpeleoMover& mover) const {
        return ask<size_t>(speleo_view_path_holds, get(), way.data(), way.size(), mover);
    }
    Array<SpeleoFeature> features() const {
        const auto all = ask<SpeleoFeatures>(speleo_view_features, get());
        return {all.features, all.count, all.memory};
    }
    Array<SpeleoString> feature_warnings() const {
        const auto all = ask<SpeleoWarnings>(speleo_view_feature_warnings, get());
        return {all.warnings, all.count, all.memory};
    }
    Array<SpeleoLake> lakes(SpeleoVec3 low, SpeleoVec3 high) const {
        const auto all = ask<SpeleoLakes>(speleo_view_lakes, get(), low, high);
        return {all.lakes, all.count, all.memory};
    }
    Route route() const { return Route(ask<SpeleoRoute>(speleo_view_route, get())); }
    Array<SpeleoBytes> records(uint64_t since) const {
        const auto all = ask<SpeleoRecords>(speleo_view_records, get(), since);
        return {all.records, all.count, all.memory};
    }
    Array<uint8_t> state() const {
        const auto buffer = ask<SpeleoBuffer>(speleo_view_state, get());
        return {buffer.bytes.data, buffer.bytes.size, buffer.memory};
    }

private:
    static std::optional<SpeleoHit> found(const SpeleoHit& hit) {
        return hit.is_hit ? std::optional<SpeleoHit>(hit) : std::nullopt;
    }
    static std::optional<SpeleoVec3> found(const SpeleoFound& point) {
        return point.is_found ? std::optional<SpeleoVec3>(point.at) : std::nullopt;
    }
};

// Its arrays live until the last copy of this is gone, which must be before its world is.
using RetainedMesh = std::shared_ptr<const SpeleoMesh>;

// With a save folder its destructor keeps every accepted edit, and logs a failure; close() throws it.
struct World : Owned<SpeleoWorld> {
    explicit World(const Spec& spec, SpeleoWorldDef def = world_def())
        : World((def.spec = spec.get(), def)) {}
    explicit World(const SpeleoWorldDef& def)
        : Owned<SpeleoWorld>(ask<SpeleoWorld*>(speleo_world_create, &def)) {}
    uint64_t close() { return ask<uint64_t>(speleo_world_close, release()); }

    SpeleoTicket set_viewer(uint64_t id, const SpeleoViewerDef& def) {
        return ask<SpeleoTicket>(speleo_set_viewer, get(), id, &def);
    }
    SpeleoTicket drop_viewer(uint64_t id) { return ask<SpeleoTicket>(speleo_drop_viewer, get(), id); }
    SpeleoTicket edit(const SpeleoEditDef& def) { return ask<SpeleoTicket>(speleo_edit, get(), &def); }
    SpeleoTicket group(Span<SpeleoEditDef> defs) {
        return ask<SpeleoTicket>(speleo_edit_group, get(), defs.data(), defs.size());
    }
    SpeleoTicket protect(uint64_t id, const SpeleoEditDef& brush) {
        return ask<SpeleoTicket>(speleo_protect, get(), id, &brush);
    }
    SpeleoTicket unprotect(uint64_t id) { return ask<SpeleoTicket>(speleo_unprotect, get(), id); }
    SpeleoTicket undo() { return ask<SpeleoTicket>(speleo_undo, get()); }
    SpeleoTicket harvest(uint64_t prop) { return ask<SpeleoTicket>(speleo_harvest, get(), prop); }
    SpeleoTicket reconfigure(const Spec& spec) {
        return ask<SpeleoTicket>(speleo_reconfigure, get(), spec.get());
    }
    SpeleoTicket apply(Span<SpeleoBytes> records) {
        return ask<SpeleoTicket>(speleo_apply_records, get(), records.data(), records.size());
    }
    SpeleoTicket request_records(uint64_t since) { return ask<SpeleoTicket>(speleo_request_records, get(), since); }
    SpeleoTicket predict(const SpeleoEditDef& def) { return predict_group({&def, 1}); }
    SpeleoTicket predict_group(Span<SpeleoEditDef> defs) {
        return ask<SpeleoTicket>(speleo_predict, get(), defs.data(), defs.size());
    }
    SpeleoTicket retire(Span<SpeleoTicket> predictions) {
        return ask<SpeleoTicket>(speleo_retire, get(), predictions.data(), predictions.size());
    }
    SpeleoTicket apply_and_retire(Span<SpeleoBytes> records, Span<SpeleoTicket> predictions) {
        return ask<SpeleoTicket>(speleo_apply_and_retire, get(), records.data(), records.size(),
                                 predictions.data(), predictions.size());
    }
    SpeleoTicket start_over(Span<uint8_t> state) {
        return ask<SpeleoTicket>(speleo_start_over, get(), SpeleoBytes{state.data(), state.size()});
    }
    SpeleoTicket find_paths(const SpeleoPathQuery& query) {
        return ask<SpeleoTicket>(speleo_find_paths, get(), query);
    }
    uint64_t flush() { return ask<uint64_t>(speleo_flush, get()); }

    SpeleoEvents step(double budget_ms) { return ask<SpeleoEvents>(speleo_step, get(), budget_ms); }
    void begin_frame(double budget_ms) { call(speleo_begin_frame, get(), budget_ms); }
    SpeleoEvents end_frame() { return ask<SpeleoEvents>(speleo_end_frame, get()); }

    View view() const { return View(ask<SpeleoView*>(speleo_view_create, get())); }
    SpeleoStats stats() const { return ask<SpeleoStats>(speleo_stats, get()); }
    SpeleoResident resident() const { return ask<SpeleoResident>(speleo_resident, get()); }
    Capture capture() const { return Capture(ask<SpeleoCapture*>(speleo_capture_create, get())); }
    Span<SpeleoDensityCube> density_volume() const {
        const auto volume = ask<SpeleoDensityVolume>(speleo_density_volume, get());
        return {volume.cubes, volume.cube_count};
    }
    // Nothing if the mesh has too many vertices for 16 bits.
    std::optional<std::vector<uint16_t>> short_indices(const SpeleoMesh& mesh) const {
        if (mesh.vertex_count > SPELEO_MAX_SHORT_VERTICES) return std::nullopt;
        std::vector<uint16_t> all(mesh.index_count);
        call(speleo_mesh_short_indices, get(), mesh.id, all.data(), all.size());
        return all;
    }
    RetainedMesh retain(SpeleoMeshId id) const {
        auto mesh = std::make_unique<SpeleoMesh>(ask<SpeleoMesh>(speleo_mesh_get, get(), id));
        call(speleo_mesh_retain, get(), id);
        return {mesh.release(), [world = get()](const SpeleoMesh* kept) {
                    speleo_mesh_release(world, kept->id, nullptr);
                    delete kept;
                }};
    }
};

}  // namespace speleo

#endif  // SPELEO_HPP
