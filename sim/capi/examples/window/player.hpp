// A camera that flies, or walks as a capsule by Speleo's sweeps.
#pragma once

#include "../vec3.hpp"

struct Player {
    static constexpr double EYE_HEIGHT = 1.6, RADIUS = 0.3;

    SpeleoVec3 eye;
    double yaw = 0, pitch = 0;  // radians from X, and from level
    double rise = 0;            // metres a second
    bool flies = false;

    SpeleoVec3 right() const { return {std::sin(yaw), -std::cos(yaw), 0}; }
    SpeleoVec3 forward() const {
        return {std::cos(yaw) * std::cos(pitch), std::sin(yaw) * std::cos(pitch), std::sin(pitch)};
    }

    std::optional<SpeleoHit> aim(const speleo::View& view) const {
        return view.raycast(eye, eye + forward() * 60);
    }

    // `keys` is right, forward and up, each from -1 to 1.
    void move(const speleo::View& view, SpeleoVec3 keys, double seconds) {
        if (flies) {
            eye = eye + (right() * keys.x + forward() * keys.y + UP * keys.z) * (16 * seconds);
            rise = 0;
            return;
        }
        SpeleoVec3 motion = (right() * keys.x + unit(level(forward())) * keys.y) * (5 * seconds);
        for (int slide = 0; slide < 3; slide++) {
            const auto hit = advance(view, motion);
            if (!hit) break;
            motion = unit(motion) * (length(motion) - hit->distance);
            motion = motion - hit->normal * dot(motion, hit->normal);
        }
        rise = std::fmax(rise - 9.81 * seconds, -50);
        if (const auto hit = advance(view, UP * (rise * seconds)))
            rise = hit->normal.z > 0 && keys.z > 0 ? 5 : 0;
    }

    // Moves as far as it can, and then a little off the rock, which also frees it from a fill.
    std::optional<SpeleoHit> advance(const speleo::View& view, SpeleoVec3 motion) {
        const auto hit = view.sweep({eye - UP * (EYE_HEIGHT - RADIUS), eye, RADIUS}, motion);
        eye = eye + (hit ? unit(motion) * hit->distance + hit->normal * 0.001 : motion);
        return hit;
    }
};
