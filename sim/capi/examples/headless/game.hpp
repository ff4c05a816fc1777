// The frame loop: Speleo builds while Jolt simulates, and then Jolt gets what changed.
#pragma once

#include <deque>

#include "character.hpp"
#include "checks.hpp"
#include "workers.hpp"

constexpr int TICKS_A_SECOND = 60;
constexpr double SIMPLIFY = 0.2;  // cells

// A piece of rock that was cut loose, until the game clears it away.
struct Rubble {
    JPH::BodyID body;
    SpeleoTicket cut;  // the edit that freed it
    uint64_t viewer;
    double first_height;
    int ticks_left = 4 * TICKS_A_SECOND;
};

class Game {
public:
    Game(const speleo::Spec& spec, Workers& workers) : world(spec, lean_def(workers)), workers_(workers) {}

    // One tick of physics, and before it any frames that the bodies must wait for their ground.
    void tick(SpeleoVec3 velocity) {
        move_viewers();
        while (!has_ground()) {
            begin_frame();
            end_frame();
            frames_waited++;
        }
        begin_frame();
        character.walk(velocity, 1.0f / TICKS_A_SECOND);
        physics.step(1.0f / TICKS_A_SECOND, workers_.jobs());
        check_depths();
        end_frame();
        clear_old_rubble();
        ticks++;
    }

    SpeleoVec3 eye() const { return character.feet() + UP * (0.9 * walker.height); }

    speleo::World world;
    const SpeleoMover walker = world.view().mover(SPELEO_GAIT_WALK);
    Physics physics;
    Character character{physics, walker, world.view().spawn()};
    std::deque<Rubble> rubble;

    // A lean mesh strays by up to three times SIMPLIFY, and Jolt lets bodies overlap by 2 cm.
    const double max_depth = 3 * SIMPLIFY * world.view().info().voxel_size + 0.02;
    DepthCheck feet_depth{"the character fell into rock", max_depth};
    DepthCheck rubble_depth{"a piece fell into rock", max_depth};
    size_t ticks = 0, frames_waited = 0, pieces = 0, crumbs = 0, slices = 0, slices_on_jolt = 0;
    std::map<SpeleoTicket, double> mined;    // cubic metres, by edit
    std::map<SpeleoTicket, double> dropped;  // metres that an edit's pieces fell, at most

private:
    enum Viewer : uint64_t { CAMERA, CHARACTER, FIRST_PIECE };
    // In metres from a body's middle: what it can touch in a tick, and what is kept ready for it.
    static constexpr double REACH = 2, GROUND_RADIUS = 6;
    // In cubic metres. A lean tile's surface can move by centimetres when it is built again, which
    // would leave a smaller piece under it. A game shows those as particles.
    static constexpr double MIN_PIECE = 0.01;

    static SpeleoWorldDef lean_def(const Workers& workers) {
        SpeleoWorldDef def = speleo::world_def();
        def.pool = workers.pool().get();
        def.simplify = SIMPLIFY;
        return def;
    }

    // The camera gets only what it can see, so each body asks for its own ground.
    void move_viewers() {
        SpeleoViewerDef camera = speleo::viewer_at(eye());
        camera.detail_radius = GROUND_RADIUS;
        camera.distance = 24;
        camera.vertical_distance = 8;
        camera.sight = true;
        world.set_viewer(CAMERA, camera);
        keep_ground(CHARACTER, character_middle());
        for (const Rubble& piece : rubble) keep_ground(piece.viewer, physics.middle(piece.body));
    }

    void keep_ground(uint64_t viewer, SpeleoVec3 at) {
        SpeleoViewerDef def = speleo::viewer_at(at);
        def.detail_radius = GROUND_RADIUS;
        def.collision_only = true;
        world.set_viewer(viewer, def);
    }

    // A new piece waits here too, until the meshes that still show it in the wall have gone.
    bool has_ground() {
        const speleo::View view = world.view();
        const SpeleoVec3 reach{REACH, REACH, REACH};
        const auto is_ready = [&](SpeleoVec3 at) { return view.ready(at - reach, at + reach); };
        return is_ready(character_middle()) &&
               std::all_of(rubble.begin(), rubble.end(),
                           [&](const Rubble& piece) { return is_ready(physics.middle(piece.body)); });
    }

    // A game gives milliseconds here. Lockstep makes every run of this test the same.
    void begin_frame() {
        world.begin_frame(SPELEO_LOCKSTEP);
        workers_.lend_to_speleo();
    }

    void end_frame() {
        const SpeleoEvents events = world.end_frame();
        physics.mirror_meshes(events);
        check_arrays_(events);
        for (const SpeleoOutcome& outcome : speleo::outcomes(events)) take(outcome);
        for (const SpeleoZone& zone : speleo::zones(world.stats())) {
            slices++;
            slices_on_jolt += zone.lane > 0;  // The pool has no lanes but Jolt's.
        }
    }

    void take(const SpeleoOutcome& outcome) {
        if (outcome.status != SPELEO_STATUS_OK)
            throw std::runtime_error(std::string(speleo::text(outcome.message)));
        for (const SpeleoEffect& effect : speleo::effects(outcome)) {
            for (const SpeleoYield& rock : speleo::removed(effect))
                mined[outcome.ticket] += rock.cubic_metres;
            for (const SpeleoPiece& piece : speleo::pieces(effect)) {
                if (piece.cubic_metres < MIN_PIECE) {
                    crumbs++;
                    continue;
                }
                const JPH::BodyID body = physics.add_piece(piece);
                rubble.push_back({body, outcome.ticket, FIRST_PIECE + pieces++, physics.middle(body).z});
                keep_ground(rubble.back().viewer, physics.middle(body));
            }
        }
    }

    void check_depths() {
        const speleo::View view = world.view();
        feet_depth(view, character.feet());
        for (const Rubble& piece : rubble) rubble_depth(view, physics.middle(piece.body));
    }

    void clear_old_rubble() {
        for (Rubble& piece : rubble) piece.ticks_left--;
        for (; !rubble.empty() && rubble.front().ticks_left <= 0; rubble.pop_front()) {
            const Rubble& piece = rubble.front();
            dropped[piece.cut] =
                std::max(dropped[piece.cut], piece.first_height - physics.middle(piece.body).z);
            physics.remove(piece.body);
            world.drop_viewer(piece.viewer);
        }
    }

    SpeleoVec3 character_middle() const { return character.feet() + UP * (walker.height / 2); }

    Workers& workers_;
    ArrayCheck check_arrays_;
};
