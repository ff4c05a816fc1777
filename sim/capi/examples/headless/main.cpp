// A host with no window: headless [WORLD [STRATA]]. A Jolt character drills its way down the main
// route, through three strata unless told otherwise. It fails if Jolt drops a triangle, or if a body
// gets into rock.
#include "churn.hpp"
#include "miner.hpp"

void check_mining(Game& game, const Miner& miner) {
    double drilled = 0;
    for (SpeleoTicket bite : miner.bites) drilled += game.mined[bite];
    std::printf("drilled %.0f cubic metres in %zu edits; the feet sank %.3f m at most\n", drilled,
                miner.bites.size(), game.feet_depth.deepest);
    require(drilled > 0, "the drill met no rock");

    std::printf("cut down %zu blocks; %zu pieces fell, and sank %.3f m at most; %zu were crumbs\n",
                miner.block_cuts.size(), game.pieces, game.rubble_depth.deepest, game.crumbs);
    require(!miner.block_cuts.empty(), "there was no place for a block");
    // A block hangs 2.6 m over the route, and its shaft is cleared to 0.5 m.
    for (SpeleoTicket cut : miner.block_cuts) require(game.dropped[cut] > 1.5, "a block did not fall");
}

void check_jolt(const Game& game) {
    const size_t given = game.physics.triangles_given, rejected = given - game.physics.triangles_kept;
    std::printf("Jolt was given %zu triangles and rejected %zu\n", given, rejected);
    require(rejected == 0, "triangles were rejected");

    std::printf("Jolt's threads ran %zu of Speleo's %zu slices of work\n", game.slices_on_jolt, game.slices);
    require(game.slices_on_jolt > 0, "Speleo did not run on Jolt's threads");
}

void play(const speleo::Spec& spec, size_t strata) {
    const JoltRuntime runtime;
    Workers workers(2);
    Game game(spec, workers);
    Miner miner(game);

    size_t slot = 0;
    while (!miner.has_arrived() && slot < strata) {
        miner.walk_to_next_point();
        slot = std::max(slot, game.world.view().place(game.eye()).slot);
    }
    require(slot >= std::min(strata, game.world.view().info().stratum_count - 1), "the route ended",
            game.character.feet());
    miner.dig_underfoot();
    std::printf("walked into stratum %zu, to a depth of %.1f m, in %zu ticks and %zu frames of waiting\n",
                slot, -game.character.feet().z, game.ticks, game.frames_waited);
    // The route of a world with one stratum ends where it begins.
    if (game.world.view().info().stratum_count > 1) check_mining(game, miner);
    check_jolt(game);
}

int main(int count, char** arguments) try {
    const auto spec = speleo::Spec::load(count > 1 ? arguments[1] : "default");
    play(spec, count > 2 ? std::stoul(arguments[2]) : 3);
    churn(spec);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
