#include <filesystem>

#include "check.hpp"

using namespace speleo;

static SpeleoWorldDef in_new_folder(const char* folder) {
    std::filesystem::remove_all(folder);
    SpeleoWorldDef def = world_def();
    def.save_folder = folder;
    return def;
}

static SpeleoEditDef hole(int place) { return sphere_edit(SPELEO_ACTION_CARVE, {double(place), 0, -24}, 0.5); }

static void append_to_string(void* user, SpeleoLogLevel level, const char* message) {
    if (level != SPELEO_LOG_LEVEL_INFO) *static_cast<std::string*>(user) += std::string(message) + "\n";
}

TEST(the_destructor_keeps_every_accepted_edit_during_a_frame_too) {
    const SpeleoWorldDef def = in_new_folder("dropped");
    {
        World world(hall(), def);
        for (int place = 0; place < 50; place++) {
            world.edit(hole(place));
            if (place == 25) world.begin_frame(0);
        }
    }
    CHECK(World(def).view().info().sequence == 50);
}

TEST(the_destructor_logs_a_late_refusal_and_a_write_that_fails) {
    std::string log;
    SpeleoWorldDef def = in_new_folder("blocked");
    def.user = &log;
    def.on_log = append_to_string;
    {
        World world(hall(), def);
        // Starting over needs a new file of this name.
        std::filesystem::create_directory("blocked/snapshot.new");
        world.start_over(World(hall()).view().state());
        world.undo();
    }
    CHECK(log.find("command 2 was refused: there is no edit to undo") != std::string::npos);
    CHECK(log.find("the last edits were not saved: ") != std::string::npos);
}

TEST(a_peer_with_its_own_edit_follows_the_host_only_once_it_has_started_over) {
    World host(hall()), peer(hall());
    outcome_of(host, host.edit(hole(1)));
    outcome_of(peer, peer.edit(hole(2)));
    CHECK(fails(SPELEO_STATUS_REFUSED, "records of its own", [&] { peer.apply(host.view().records(1)); }));
    CHECK(fails(SPELEO_STATUS_BAD_DATA, "the state is damaged", [&] { peer.start_over({nullptr, 0}); }));

    CHECK(outcome_of(peer, peer.start_over(host.view().state())).sequence == 1);
    outcome_of(host, host.edit(hole(3)));
    CHECK(outcome_of(peer, peer.apply(host.view().records(1))).status == SPELEO_STATUS_OK);
    CHECK(peer.view().info().hash == host.view().info().hash);
}
