#include "check.hpp"

using namespace speleo;

TEST(a_search_gives_the_same_way_at_once_and_as_an_outcome) {
    World world(hall());
    const std::vector<SpeleoVec3> from{{0, 0, -24}}, to{{12, 5, -24}};
    const SpeleoMover walker = world.view().mover(SPELEO_GAIT_WALK);
    const auto direct = world.view().paths(path_query(from, to, walker));
    CHECK(direct.size() == 1 && direct[0].reach == SPELEO_REACH_FOUND && near(direct[0].length, 13, 0.01));

    const SpeleoTicket ticket = world.find_paths(path_query(from, to, walker));
    const SpeleoOutcome outcome = outcomes(world.step(SPELEO_LOCKSTEP))[0];
    CHECK(outcome.ticket == ticket && ways(outcome).size() == 1);
    CHECK(ways(outcome)[0].length == direct[0].length && ways(outcome)[0].point_count == direct[0].point_count);

    CHECK(world.view().path_holds(points(direct[0]), walker) == direct[0].point_count);
    world.edit(sphere_edit(SPELEO_ACTION_FILL, {6, 2.5, -24}, 2));
    settle(world);
    CHECK(world.view().path_holds(points(direct[0]), walker) < direct[0].point_count / 2);
}

TEST(queries_that_seek_give_answers_worked_by_hand) {
    const View view = World(hall()).view();
    CHECK(near(view.closest(AIR)->distance, 3, 0.005) && !view.closest(AIR, 1));
    CHECK(near(view.push_out({1, 2, -26}, 0.5, 2)->z, -23, 0.01) && !view.push_out({1, 2, -26}, 0.5, 2, 1));
    CHECK(near(view.find(AIR, "flint", 8)->z, -24.25) && !view.find(AIR, "flint", 2));

    const Grid grid = view.grid({0, 0, -25}, {1, 0, -22}, 1);
    CHECK(grid.size() == 8 && grid.points[2] == 4 && near(grid[0], -1) && near(grid[7], 2) && grid.rock[0] == 1);
    const auto spots =
        view.spots({{-8, -8, -30}, {8, 8, -10}, 5, SPELEO_FACING_CEILING, view.mover(SPELEO_GAIT_CRAWL), 0});
    CHECK(spots.size() == 5 && spots[4].normal.z == -1);
    CHECK(view.props({-8, -8, -30}, {8, 8, -10}).size() > 0);

    const Rooms rooms = World(Spec::load("tunnel_network")).view().rooms({-50, -50, -99}, {50, 50, 0});
    CHECK(rooms.size() > 3 && rooms.links.size() > 2 && rooms.links[0].ids[0] < rooms.links[0].ids[1]);
}
