#include <atomic>
#include <cstring>
#include <set>
#include <thread>

#include "check.hpp"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

using namespace speleo;

static World world_on(const SpeleoPoolDef& pool_setup) {
    const Pool pool(pool_setup);
    SpeleoWorldDef def = world_def();
    def.pool = pool.get();
    return World(Spec::load("tunnel_network"), def);
}

TEST(each_worker_calls_its_start_hook_on_its_own_thread) {
    std::thread::id threads[4];
    SpeleoPoolDef def = pool_def();
    def.workers = 3;
    def.user = threads;
    def.on_worker_start = [](void* user, uint32_t lane) {
        static_cast<std::thread::id*>(user)[lane] = std::this_thread::get_id();
    };
    CHECK(fails(SPELEO_STATUS_REFUSED, "host_workers", [&] { Pool(def).run_jobs(); }));
    threads[0] = std::this_thread::get_id();
    const std::set<std::thread::id> all(threads, threads + 4);
    CHECK(all.size() == 4 && !all.count({}));
}

TEST(a_host_s_workers_can_run_every_job) {
    SpeleoPoolDef pool_setup = pool_def();
    pool_setup.workers = 0;
    pool_setup.host_workers = 2;
    const Pool pool(pool_setup);
    SpeleoWorldDef def = world_def();
    def.pool = pool.get();
    World world(hall(), def), plain(hall());
    look(world);
    look(plain);
    while (!world.stats().is_idle) {
        world.begin_frame(SPELEO_LOCKSTEP);
        std::thread threads[3];
        for (std::thread& thread : threads) thread = std::thread([&] { pool.run_jobs(); });
        for (std::thread& thread : threads) thread.join();
        world.end_frame();
        for (const SpeleoZone& zone : zones(world.stats())) {
            CHECK((zone.lane == 0) == (zone.job.stage == SPELEO_STAGE_BARRIER) && zone.lane < 3);
        }
    }
    settle(plain);
    CHECK(world.resident().mesh_count > 0 && world.resident().hash == plain.resident().hash);
}

TEST(commands_views_and_retains_work_from_another_thread_during_frames) {
    World world(hall());
    look(world);
    settle(world);
    const SpeleoMeshId id = world.resident().meshes[0].id;
    const RetainedMesh kept = world.retain(id);
    std::atomic<bool> is_done{false};
    std::thread digger([&] {
        for (int x = 0; x < 200; x++) {
            world.edit(sphere_edit(SPELEO_ACTION_CARVE, {x * 0.1, 0, -24}, 1));
            CHECK(world.view().sample(AIR).density > 2 && world.retain(id)->hash == kept->hash);
        }
        is_done = true;
    });
    while (!is_done || !world.stats().is_idle) world.step(1);
    digger.join();
    CHECK(world.view().info().sequence == 200);
}

#ifdef __x86_64__
// The bits of a dug world's meshes and props, and of a ray and a sweep in it, with a mode in force.
static std::vector<uint64_t> bits_in_mode(unsigned mode, uint32_t threads) {
    SpeleoPoolDef pool_setup = pool_def();
    pool_setup.workers = threads;
    const unsigned own = _mm_getcsr();
    _mm_setcsr(mode);
    World world = world_on(pool_setup);
    const SpeleoVec3 feet = world.view().spawn();
    look(world, feet);
    world.edit(sphere_edit(SPELEO_ACTION_CARVE, feet, 1.7));
    settle(world);
    const SpeleoHit ray = *world.view().raycast(feet, {feet.x, feet.y, -99});
    const SpeleoHit sweep = *world.view().sweep({feet, feet, 0.3}, {1e-310, 0.1, -9});
    const double distances[2] = {ray.distance, sweep.distance};
    std::vector<uint64_t> bits{0, 0, world.resident().hash, world.view().info().hash};
    std::memcpy(bits.data(), distances, sizeof distances);
    CHECK(_mm_getcsr() == mode);
    _mm_setcsr(own);
    return bits;
}

TEST(flush_to_zero_rounding_and_traps_change_no_bit) {
    constexpr unsigned PLAIN = 0x1F80, FLUSH = 0x8040, TRUNCATE = 0x6000, TRAPS = 0x0680;
    const auto expected = bits_in_mode(PLAIN, 0);
    CHECK(bits_in_mode(PLAIN | FLUSH, 0) == expected);
    CHECK(bits_in_mode((PLAIN | FLUSH | TRUNCATE) & ~TRAPS, 1) == expected);
}
#endif
