// Jolt's global state, and conversions to and from its vectors.
#pragma once

// Jolt.h must come before Jolt's other headers.
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/RegisterTypes.h>

#include "../vec3.hpp"

// Make one before anything else of Jolt's, and destroy it last.
struct JoltRuntime {
    JoltRuntime() {
        JPH::RegisterDefaultAllocator();
        JPH::Factory::sInstance = new JPH::Factory;
        JPH::RegisterTypes();
    }
    JoltRuntime(const JoltRuntime&) = delete;
    ~JoltRuntime() {
        JPH::UnregisterTypes();
        delete JPH::Factory::sInstance;
        JPH::Factory::sInstance = nullptr;
    }
};

// Jolt has no fixed up axis, so this host keeps Speleo's axes. A game that goes kilometres from the
// origin also needs an anchor, or Jolt's double precision.
inline JPH::Vec3 to_direction(SpeleoVec3 a) { return {float(a.x), float(a.y), float(a.z)}; }
inline JPH::RVec3 to_position(SpeleoVec3 a) { return {JPH::Real(a.x), JPH::Real(a.y), JPH::Real(a.z)}; }
inline SpeleoVec3 from_position(JPH::RVec3Arg a) { return {a.GetX(), a.GetY(), a.GetZ()}; }
