// Jolt's job system as Speleo's workers, so that Speleo starts no thread of its own.
#pragma once

#include "jolt.hpp"

#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Physics/PhysicsSettings.h>

class Workers {
public:
    explicit Workers(uint32_t count)
        : count_(count),
          pool_(threadless_pool(count)),
          jobs_(JPH::cMaxPhysicsJobs, JPH::cMaxPhysicsBarriers, int(count)) {}

    const speleo::Pool& pool() const { return pool_; }
    JPH::JobSystem& jobs() { return jobs_; }

    // Call it after `begin_frame`. Nothing need wait for these jobs: `end_frame` does what they
    // leave, and one that starts late finds no work or the next frame's.
    void lend_to_speleo() {
        for (uint32_t worker = 0; worker < count_; worker++)
            jobs_.CreateJob("speleo", JPH::Color::sOrange, [this] { pool_.run_jobs(); });
    }

private:
    static speleo::Pool threadless_pool(uint32_t host_workers) {
        SpeleoPoolDef def = speleo::pool_def();
        def.workers = 0;
        def.host_workers = host_workers;
        return speleo::Pool(def);
    }

    uint32_t count_;
    speleo::Pool pool_;
    JPH::JobSystemThreadPool jobs_;  // last, so that its threads end before the pool does
};
