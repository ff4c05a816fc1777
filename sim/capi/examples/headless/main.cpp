// A host with no window: headless [WORLD]. A Bullet capsule walks the main route while the world
// streams around it, and digs. It fails if the body ever gets into rock.
#include <algorithm>
#include <string>

#include "physics.hpp"

constexpr double SPEED = 5;  // metres a second
constexpr size_t STRATA_TO_CROSS = 3;

void require(bool holds, const char* fault, SpeleoVec3 at) {
    if (holds) return;
    char place[100];
    std::snprintf(place, sizeof place, " at (%.2f, %.2f, %.2f)", at.x, at.y, at.z);
    throw std::runtime_error(fault + std::string(place));
}

struct Game {
    speleo::World world;
    SpeleoViewInfo info = world.view().info();
    Physics physics{world.view().spawn(), info.walker_radius, info.walker_height};
    size_t ticks = 0, digs = 0;
    double dug = 0, deepest = 0;

    // Runs frames until there is ground around the body, and then one tick of physics.
    void tick(SpeleoVec3 velocity, bool hop = false) {
        const SpeleoVec3 at = physics.middle(), reach{2, 2, 2};
        SpeleoViewerDef viewer = speleo::viewer_at(at);
        viewer.detail_radius = 6;
        viewer.distance = 24;
        viewer.vertical_distance = 8;
        world.set_viewer(1, viewer);
        do {
            const SpeleoEvents events = world.step(SPELEO_LOCKSTEP);
            physics.apply(events);
            for (const SpeleoOutcome& outcome : speleo::outcomes(events)) count(outcome);
        } while (!world.view().ready(at - reach, at + reach));
        physics.tick(velocity, hop);
        ticks++;

        // The field is the judge: it knows nothing of Bullet or of the meshes.
        const double depth = -world.view().sample(physics.feet()).density;
        deepest = std::max(deepest, depth);
        require(depth < info.walker_radius, "the body fell into rock", physics.feet());
    }

    void count(const SpeleoOutcome& outcome) {
        require(outcome.status == SPELEO_STATUS_OK, "a command was refused", physics.feet());
        for (const SpeleoEffect& effect : speleo::effects(outcome)) {
            digs++;
            for (const SpeleoYield& rock : speleo::yields(effect)) dug += rock.cubic_metres;
        }
    }

    void walk_to(SpeleoVec3 goal) {
        for (int tries = 1; length(level(goal - physics.feet())) > 0.4; tries++) {
            require(tries < 600, "the body is stuck", physics.feet());
            tick(unit(level(goal - physics.feet())) * SPEED, tries % 45 == 0);
        }
    }

    // Rebuilds the tiles that the body is in, and leaves its floor alone.
    void dig_overhead() {
        world.edit(speleo::sphere_edit(SPELEO_ACTION_CARVE, physics.feet() + UP * 3, 1.5));
    }

    // The body must drop into the pit, and stop on its floor.
    void dig_underfoot() {
        const SpeleoVec3 rim = physics.feet();
        world.edit(speleo::sphere_edit(SPELEO_ACTION_CARVE, rim, 2));
        for (int count = 0; count < 180; count++) tick({});
        require(rim.z - physics.feet().z > 1.5, "the body did not drop into its pit", physics.feet());
    }
};

void play(const speleo::Spec& spec) {
    Game game{speleo::World(spec)};
    const speleo::View start = game.world.view();
    const auto route = start.route();
    size_t slot = 0;
    for (size_t point = 0; point < route.size() && slot < STRATA_TO_CROSS; point++) {
        game.walk_to(route[point]);
        require(std::abs(game.physics.feet().z - route[point].z) < 2, "the body left the route",
                route[point]);
        if (point % 40 == 0) game.dig_overhead();
        slot = std::max(slot, start.place(game.physics.middle()).slot);
    }
    require(slot >= std::min(STRATA_TO_CROSS, game.info.stratum_count - 1), "the route ended",
            game.physics.feet());
    game.dig_underfoot();
    std::printf("walked into stratum %zu in %zu ticks, to a depth of %.1f m\n", slot, game.ticks,
                -game.physics.feet().z);
    std::printf("dug %.0f cubic metres in %zu edits; the feet sank %.3f m at most\n", game.dug, game.digs,
                game.deepest);
    std::printf("Bullet took %zu triangles and rejected %zu\n", game.physics.triangles,
                game.physics.rejected);
    require(game.physics.rejected == 0, "triangles were rejected", game.physics.feet());
}

// Worlds go with jobs running, commands queued and meshes held. It is here for the sanitizers.
void churn(const speleo::Spec& spec) {
    SpeleoPoolDef pool_setup = speleo::pool_def();
    pool_setup.workers = 2;
    const speleo::Pool pool(pool_setup);
    int busy = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        SpeleoWorldDef def = speleo::world_def();
        def.pool = seed % 2 ? pool.get() : nullptr;
        speleo::World world(spec.with_seed(seed), def);
        const SpeleoVec3 feet = world.view().spawn();
        world.set_viewer(1, speleo::viewer_at(feet));
        for (uint64_t frame = 0; frame <= seed % 4; frame++) {
            const SpeleoEvents events = world.step(SPELEO_LOCKSTEP);
            for (const SpeleoMesh& mesh : speleo::meshes_added(events))
                speleo::call(speleo_mesh_retain, world.get(), mesh.id);
        }
        busy += world.stats().backlog > 0;
        world.edit(speleo::sphere_edit(SPELEO_ACTION_CARVE, feet, 3));
        world.begin_frame(1000);
        world.reconfigure(spec);
    }
    std::printf("destroyed %d worlds with work in flight\n", busy);
    require(busy == 100, "a world had no work", {});
}

int main(int count, char** arguments) try {
    const auto spec = speleo::Spec::load(count > 1 ? arguments[1] : "default");
    play(spec);
    churn(spec);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
