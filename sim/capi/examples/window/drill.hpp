// A tool that digs for as long as it is held, and what it has mined.
#pragma once

#include <algorithm>
#include <cstdio>
#include <map>
#include <set>
#include <string>

#include "player.hpp"

class Drill {
public:
    // One weak edit, as strong as the frame was long.
    void run(speleo::World& world, const Player& player, double seconds) {
        const auto hit = player.aim(world.view());
        if (!hit) return;
        SpeleoEditDef bite = speleo::sphere_edit(SPELEO_ACTION_CARVE, hit->at, RADIUS);
        bite.strength = std::clamp(1 - std::exp(-RATE * seconds), 0.001, 1.0);
        tickets_.insert(world.edit(bite));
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
        return text;
    }

private:
    // In metres; and how fast the rock gives way, in shares of the radius a second.
    static constexpr double RADIUS = 1.2, RATE = 2.5;

    std::set<SpeleoTicket> tickets_;
    std::map<std::string, double> mined_;
};
