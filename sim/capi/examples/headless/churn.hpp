// Worlds are destroyed with jobs running, commands queued and meshes held, for the sanitizers.
#pragma once

#include "checks.hpp"

inline void churn(const speleo::Spec& spec) {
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
    require(busy == 100, "a world had no work");
}
