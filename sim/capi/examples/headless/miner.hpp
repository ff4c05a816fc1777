// The player: it follows the main route, drills the walls, and cuts down blocks behind itself.
#pragma once

#include "game.hpp"

class Miner {
public:
    explicit Miner(Game& game) : game_(game), route_(game.world.view().route()) {}

    bool has_arrived() const { return next_ == route_.size(); }

    void walk_to_next_point() {
        const SpeleoVec3 goal = route_[next_];
        for (int ticks = 0; length(level(goal - feet())) > ARRIVED; ticks++) {
            require(ticks < 10 * TICKS_A_SECOND, "the character is stuck", feet());
            const SpeleoVec3 heading = unit(level(goal - feet()));
            drill(heading);
            game_.tick(heading * SPEED);
        }
        require(std::abs(feet().z - goal.z) < 2, "the character left the route", goal);
        next_++;
        if (next_ % POINTS_A_BLOCK == 0) cut_down_block(route_[next_ - POINTS_BEHIND]);
    }

    // The character must drop into the pit, and stop on its floor. The slab gives it one anywhere.
    void dig_underfoot() {
        while (!game_.rubble.empty()) game_.tick({});
        const SpeleoVec3 rim = feet();
        const double depth = 2;
        game_.world.edit(box(SPELEO_ACTION_FILL, rim - UP * depth, {depth, depth, 1}));
        game_.world.edit(speleo::sphere_edit(SPELEO_ACTION_CARVE, rim, depth));
        for (int ticks = 0; ticks < 3 * TICKS_A_SECOND; ticks++) game_.tick({});
        const bool is_on_floor = std::abs(rim.z - depth - feet().z) < game_.max_depth;
        require(is_on_floor && game_.character.is_standing(), "the character is not on its pit's floor",
                feet());
    }

    std::vector<SpeleoTicket> bites, block_cuts;

private:
    static constexpr double SPEED = 5;        // metres a second
    static constexpr double ARRIVED = 0.4;    // metres from a point of the route
    static constexpr double DRILL_RANGE = 5;  // metres
    static constexpr double LOOSEN = 2;       // metres: the widest piece that falls
    static constexpr size_t POINTS_A_BLOCK = 100, POINTS_BEHIND = 12;

    // One weak, rough edit a tick, at the wall ahead and to the right.
    void drill(SpeleoVec3 heading) {
        const SpeleoVec3 aim = unit(heading + SpeleoVec3{heading.y, -heading.x, 0.7});
        const auto hit = game_.world.view().raycast(game_.eye(), game_.eye() + aim * DRILL_RANGE);
        if (!hit) return;
        SpeleoEditDef bite = speleo::sphere_edit(SPELEO_ACTION_CARVE, hit->at, 0.8);
        bite.strength = 0.3;
        bite.roughness_amplitude = 0.3;
        bite.roughness_wavelength = 0.7;
        bite.loosen = LOOSEN;
        if (spares_route(bite.at, bite.radius + bite.roughness_amplitude))
            bites.push_back(game_.world.edit(bite));
    }

    // Hangs a block from a rod that is too long to fall, in a cleared shaft, and then cuts the rod.
    void cut_down_block(SpeleoVec3 floor) {
        for (double height = 1; height <= 8; height++) {
            if (!spares_route(floor + UP * height, 1.5)) return;
        }
        const std::vector<SpeleoEditDef> hanging{box(SPELEO_ACTION_CARVE, floor + UP * 3, {1, 1, 2.5}),
                                                 box(SPELEO_ACTION_FILL, floor + UP * 3, {0.4, 0.4, 0.4}),
                                                 box(SPELEO_ACTION_FILL, floor + UP * 5.5, {0.2, 0.2, 2.5})};
        game_.world.group(hanging);
        SpeleoEditDef cut = box(SPELEO_ACTION_CARVE, floor + UP * 4, {1, 1, 0.5});
        cut.loosen = LOOSEN;
        block_cuts.push_back(game_.world.edit(cut));
    }

    // Whether a ball keeps clear of the floor that the character is on or has yet to walk.
    bool spares_route(SpeleoVec3 at, double radius) const {
        const auto is_clear = [&](SpeleoVec3 point) { return length(point - at) > radius + 2 * ARRIVED; };
        return is_clear(feet()) && std::all_of(route_.begin() + next_, route_.end(), is_clear);
    }

    static SpeleoEditDef box(SpeleoAction action, SpeleoVec3 at, SpeleoVec3 half_extents) {
        SpeleoEditDef def = speleo::sphere_edit(action, at, 1);
        def.shape = SPELEO_SHAPE_BOX;
        def.half_extents = half_extents;
        return def;
    }

    SpeleoVec3 feet() const { return game_.character.feet(); }

    Game& game_;
    speleo::Route route_;
    size_t next_ = 0;
};
