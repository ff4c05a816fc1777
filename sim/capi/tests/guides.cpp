// The snippets of docs/embedding.md and docs/profiling.md, put to work.
#include <atomic>
#include <filesystem>
#include <functional>
#include <set>
#include <thread>

#include "../examples/vec3.hpp"
#include "check.hpp"
#include "snippets.inc"

using namespace speleo;

static SpeleoVec3 cross(SpeleoVec3 a, SpeleoVec3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static SpeleoVec3 rotated(SpeleoVec3 xyz, double w, SpeleoVec3 v) {
    return v + cross(xyz, cross(xyz, v) + v * w) * 2;
}

TEST(placements_keep_up_handedness_and_rotations) {
    for (auto axes : {Placement::Y_UP, Placement::Y_UP_LEFT_HANDED, Placement::Z_UP_LEFT_HANDED}) {
        Placement place{axes, 100, {}};
        const SpeleoVec3 up = place.turn(UP), point{9e6, -5, 7}, v{1, 2, 3};
        CHECK((axes == Placement::Z_UP_LEFT_HANDED ? up.z : up.y) == 1);
        CHECK(dot(cross(place.turn({1, 0, 0}), place.turn({0, 1, 0})), up) ==
              (axes == Placement::Y_UP ? 1 : -1));
        const float q[4] = {0.1f, -0.5f, 0.7f, 0.5f};
        const SpeleoVec3 expected = place.turn(rotated({q[0], q[1], q[2]}, q[3], v));
        CHECK(length(rotated(place.rotation(q), q[3], place.turn(v)) - expected) < 1e-9);

        place.rebase(v * -100);
        CHECK(length(place.to_host({}) - v * 100) == 0);
        place.rebase(place.to_host(point));
        CHECK(length(place.to_host(point)) == 0 &&
              length(place.to_speleo(place.to_host(point + v)) - point - v) == 0);
    }
}

TEST(tiles_meet_exactly_as_floats_near_a_far_anchor) {
    World world(hall());
    look(world, {9e6, 0, -24});
    world.edit(sphere_edit(SPELEO_ACTION_CARVE, {9e6, 0, -24}, 3.3));
    settle(world);
    const Placement place{Placement::Y_UP, 1, {9e6, -65000 * 0.25, 0}};
    // The host's Z of the vertices on the plane X = 9,000 km, from the tiles on each side of it.
    std::multiset<float> sides[2];
    for (const SpeleoMesh& mesh : meshes(world.resident())) {
        for (const SpeleoVertex& vertex : vertices(mesh)) {
            if (mesh.level > 0 || mesh.origin.x + vertex.position[0] != 9e6) continue;
            const double origin = place.to_host(mesh.origin).z;
            const float z = float(origin) - vertex.position[1];
            CHECK(z == origin - vertex.position[1]);
            sides[mesh.origin.x < 9e6].insert(z);
        }
    }
    CHECK(sides[0].size() > 100 && sides[0] == sides[1]);
}

TEST(a_job_system_a_profiler_and_the_recorder_see_the_same_frames) {
    struct Jobs {
        std::vector<std::thread> threads;
        void on_each_worker(std::function<void()> job) { threads.emplace_back(job); }
    } jobs;
    struct Profiler {
        std::atomic<uint64_t> begun{0}, ended{0};
        uint64_t begin(const char*) { return ++begun; }
        void end(uint64_t token) { ended += token; }
    } profiler;
    const Pool pool = lend_workers(1);
    SpeleoWorldDef def = world_def();
    def.pool = pool.get();
    remember_frames(def);
    attach(def, profiler);
    World world(hall(), def);
    look(world);
    uint64_t count = 0;
    while (!world.stats().is_idle) {
        run_frame(world, pool, jobs);
        count += world.stats().zone_count;
    }
    for (std::thread& thread : jobs.threads) thread.join();
    CHECK(count > 100 && profiler.begun == count && profiler.ended == count * (count + 1) / 2);

    CHECK(!capture_if_slow(world, 1e9));
    const auto capture = capture_if_slow(world, 0);
    world.reset();
    capture->save("spike.json");
    CHECK(std::filesystem::file_size("spike.json") > 1000);
    CHECK(fails(SPELEO_STATUS_SYSTEM, "cannot write no/such.json", [&] { capture->save("no/such.json"); }));
}
