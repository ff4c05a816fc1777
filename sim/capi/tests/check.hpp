// What the tests of the C ABI share. .ci/embed builds and runs them.
#pragma once

#include <cmath>
#include <speleo.hpp>
#include <string>

#define CHECK(...) ((__VA_ARGS__) ? void() : fail(__FILE__, __LINE__, #__VA_ARGS__))
// It runs as the program starts, which needs no list of tests.
#define TEST(name)                                                         \
    static void name();                                                    \
    static const int name##_ran = (name(), std::printf("ok %s\n", #name)); \
    static void name()

[[noreturn]] inline void fail(const char* file, int line, const char* what) {
    std::fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
    std::abort();
}

template <class Body>
bool fails(SpeleoStatus status, const char* words, Body body) {
    try {
        body();
    } catch (const speleo::Error& error) {
        if (error.status == status && std::string(error.what()).find(words) != std::string::npos) return true;
        std::fprintf(stderr, "status %u: %s\n", unsigned(error.status), error.what());
    }
    return false;
}

inline bool near(double a, double b, double within = 1e-6) { return std::abs(a - b) <= within; }

// A level hall from Z = -24 to -16, under water to -22, so that answers can be worked by hand.
inline speleo::Spec hall() {
    return speleo::Spec::parse("hall.toml", R"(
        spine.radius = 0
        density_volume = { resolution = 32, levels = 1 }
        scatter = { near_radius = 8, far_radius = 8 }
        rocks.flint = { hardness = 3, color = [0.25, 0.5, 0.75, 1] }
        biomes.bog = { palette = 9, atmosphere = { floor_layer = "mist" } }
        [[strata]]
        name = "hall"
        archetype = "flat_plain"
        transition = "hard"
        height = 32
        rock = "flint"
        biomes = ["bog"]
        water = { enabled = true, level = 0.3125 }
        atmosphere.fog_density = 0.75
        decorations = [{ profile = { asset = "stone", surface = "floor" }, density = 0.5 }]
        params = { ceiling_level = 0.5, column_density = 0, floor_roughness.amplitude = 0, ceiling_roughness.amplitude = 0 }
    )");
}

constexpr SpeleoVec3 FLOOR{1, 2, -24}, AIR{1, 2, -21};

inline void look(speleo::World& world, SpeleoVec3 at = FLOOR) {
    SpeleoViewerDef viewer = speleo::viewer_at(at);
    viewer.detail_radius = 4;
    viewer.distance = 40;
    viewer.vertical_distance = 8;
    world.set_viewer(1, viewer);
}

inline void settle(speleo::World& world) {
    while (!world.stats().is_idle) world.step(SPELEO_LOCKSTEP);
}

// It lives until the next frame.
inline const SpeleoOutcome& outcome_of(speleo::World& world, SpeleoTicket ticket) {
    for (int frame = 0; frame < 1000; frame++) {
        for (const SpeleoOutcome& outcome : speleo::outcomes(world.step(SPELEO_LOCKSTEP))) {
            if (outcome.ticket == ticket) return outcome;
        }
    }
    fail(__FILE__, __LINE__, "the command never ended");
}
