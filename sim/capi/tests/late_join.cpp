#include "check.hpp"

using namespace speleo;

TEST(a_late_peer_gets_a_stored_world_from_an_outcome) {
    World first(hall()), peer(hall());
    outcome_of(first, first.edit(sphere_edit(SPELEO_ACTION_CARVE, FLOOR, 2)));
    const auto state = first.view().state();
    SpeleoWorldDef def = world_def();
    def.state = {state.data(), state.size()};
    def.max_edit_bytes = 1000;
    CHECK(fails(SPELEO_STATUS_BAD_ARGUMENT, "max_edit_bytes", [&] { World{def}; }));
    def.max_edit_bytes = 1 << 20;
    World host(def);

    CHECK(fails(SPELEO_STATUS_BAD_ARGUMENT, "since", [&] { host.request_records(2); }));
    const SpeleoOutcome& answer = outcome_of(host, host.request_records(0));
    CHECK(answer.sequence == 1 && records(answer).size() == 1);
    CHECK(outcome_of(peer, peer.apply(records(answer))).sequence == 1);
    CHECK(peer.view().info().hash == first.view().info().hash);
}
