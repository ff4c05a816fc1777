// Tools that work for as long as they are held, and what they have mined.
#pragma once

#include <cstdio>
#include <map>
#include <set>
#include <string>

#include "player.hpp"

class Drill {
public:
    // In the order of their keys, from 1.
    enum Tool { DRILL, BORE, FILL, PAINT, SMOOTH, FLATTEN, RESTORE, TOOL_COUNT };
    Tool tool = DRILL;

    // One weak edit for each tick that has passed.
    void run(speleo::World& world, const Player& player, double seconds) {
        const speleo::View view = world.view();
        const auto hit = player.aim(view);
        if (!hit) return;
        SpeleoEditDef bite = speleo::sphere_edit(ACTIONS[tool], hit->at, RADIUS);
        const std::string last_rock(speleo::text(view.rock(view.info().rock_count - 1).name));
        if (tool == BORE) {
            bite.shape = SPELEO_SHAPE_CYLINDER;
            bite.at = hit->at + hit->normal * 0.5;
            bite.to = hit->at - hit->normal * 0.5;
            bite.roughness_amplitude = 0.3;
        }
        if (tool == PAINT) bite.material = last_rock.c_str();
        if (tool == FLATTEN) bite.plane_at = player.eye - UP * Player::EYE_HEIGHT;
        bite.strength = STRENGTH;
        for (owed_ += seconds; owed_ >= TICK; owed_ -= TICK) {
            const SpeleoTicket ticket = world.edit(bite);
            if (bite.action == SPELEO_ACTION_CARVE) tickets_.insert(ticket);
        }
    }

    void count(const SpeleoEvents& events) {
        for (const SpeleoOutcome& outcome : speleo::outcomes(events)) {
            if (!tickets_.erase(outcome.ticket)) continue;
            for (const SpeleoEffect& effect : speleo::effects(outcome))
                for (const SpeleoYield& rock : speleo::removed(effect))
                    mined_[std::string(speleo::text(rock.material))] += rock.cubic_metres;
        }
    }

    // For the window's title.
    std::string tally() const {
        std::string text;
        for (const auto& [rock, cubic_metres] : mined_) {
            char amount[32];
            std::snprintf(amount, sizeof amount, "%.1f m3 of ", cubic_metres);
            text += (text.empty() ? "; mined " : ", ") + (amount + rock);
        }
        return std::string("; ") + NAMES[tool] + text;
    }

private:
    // In metres, and in seconds.
    static constexpr double RADIUS = 1.2, TICK = 1.0 / 60;
    static constexpr double STRENGTH = 0.04;
    static constexpr const char* NAMES[TOOL_COUNT] = {"drill",  "bore",    "fill",   "paint",
                                                      "smooth", "flatten", "restore"};
    static constexpr SpeleoAction ACTIONS[TOOL_COUNT] = {
        SPELEO_ACTION_CARVE,  SPELEO_ACTION_CARVE,   SPELEO_ACTION_FILL,   SPELEO_ACTION_PAINT,
        SPELEO_ACTION_SMOOTH, SPELEO_ACTION_FLATTEN, SPELEO_ACTION_RESTORE};

    double owed_ = 0;  // seconds that it has yet to work for
    std::set<SpeleoTicket> tickets_;
    std::map<std::string, double> mined_;
};
