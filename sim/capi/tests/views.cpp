#include <filesystem>

#include "check.hpp"

using namespace speleo;

TEST(a_view_outlives_its_world_and_gives_answers_worked_by_hand) {
    const View view = World(hall()).view();
    CHECK(near(view.sample(AIR).density, 3) && text(view.sample({0, 0, -25}).material) == "flint");
    const SpeleoHit ray = *view.raycast(AIR, {9, 2, -27});
    CHECK(near(ray.distance, 5) && near(ray.at.x, 5) && ray.normal.z == 1 && text(ray.material) == "flint");
    CHECK(near(view.sweep({AIR, {1, 2, -20}, 0.5}, {0, 0, -9})->distance, 2.5, 0.005));
    CHECK(!view.sweep({AIR, AIR, 0.5}, {9, 0, 0}) && !view.raycast(AIR, AIR));

    const SpeleoPlace place = view.place({0, 0, -23});
    CHECK(place.is_in_stratum && place.is_submerged && place.water_height == -22 &&
          place.fog_density == 0.75);
    CHECK(text(place.biome) == "bog" && text(place.floor_layer) == "mist" && place.floor_layer_height == -30);
    CHECK(!view.place({0, 0, 9}).is_in_stratum);
    const SpeleoStratum stratum = view.stratum(0);
    CHECK(text(stratum.archetype) == "flat_plain" && stratum.top == 0 && stratum.bottom == -32);
    CHECK(ask<SpeleoBiome>(speleo_view_biome, view.get(), 0u, 0u).palette == 9);
    CHECK(view.info().rock_count == 2 && view.rock(1).hardness == 3 && view.rock(1).color[2] == 0.75f);
}

TEST(a_survey_changes_by_what_an_edit_removed_and_added) {
    World world(hall());
    const auto survey = [&] { return world.view().survey({-9, -8, -28}, {11, 12, -22}); };
    const Survey before = survey();
    CHECK(before.size() == 1 && text(before[0].material) == "flint");
    CHECK(before[0].cubic_metres == 1600 && before.air == 800);

    const SpeleoOutcome dug = outcome_of(world, world.edit(sphere_edit(SPELEO_ACTION_CARVE, FLOOR, 2)));
    const double taken = removed(dug.effects[0])[0].cubic_metres;
    CHECK(near(taken, 16.76, 0.2) && added(dug.effects[0]).size() == 0 && survey().air == 800 + taken);
    const SpeleoOutcome laid = outcome_of(world, world.edit(sphere_edit(SPELEO_ACTION_FILL, FLOOR, 1)));
    CHECK(survey()[0].cubic_metres == 1600 - taken + added(laid.effects[0])[0].cubic_metres);
    CHECK(fails(SPELEO_STATUS_BAD_ARGUMENT, "survey", [&] { world.view().survey({}, {1e4, 1e4, 1e4}); }));
}

TEST(the_main_passage_is_walkable_until_it_is_plugged) {
    World world(Spec::parse("two", "strata = [{ name = 'a', height = 32 }, { name = 'b', height = 32 }]"));
    const View view = world.view();
    const auto all = ask<SpeleoPassages>(speleo_view_passages, view.get());
    const Array<SpeleoPassage> passages(all.passages, all.count, all.memory);
    const SpeleoPassage& main = passages[0];
    CHECK(main.is_main && text(main.style) == "switchback");
    const auto walk = [&](size_t spots) {
        const auto found =
            ask<SpeleoWalk>(speleo_view_walk, world.view().get(), main.floor, main.floor_count, spots);
        call(speleo_memory_destroy, found.path.memory);
        return found.verdict;
    };
    CHECK(walk(1000000) == SPELEO_VERDICT_CONNECTED && walk(3) == SPELEO_VERDICT_UNKNOWN);
    outcome_of(world, world.edit(sphere_edit(SPELEO_ACTION_FILL, main.floor[main.floor_count / 2], 8)));
    CHECK(walk(1000000) == SPELEO_VERDICT_BLOCKED);
}

TEST(a_save_its_bytes_and_a_peer_all_equal_the_world) {
    std::filesystem::remove_all("save");
    SpeleoWorldDef saved = world_def(), copied = world_def();
    saved.save_folder = "save";
    World world(hall(), saved), peer(hall());
    world.reconfigure(hall().with_seed(9));
    outcome_of(world, world.edit(sphere_edit(SPELEO_ACTION_CARVE, FLOOR, 2)));
    const View view = world.view();
    CHECK(view.info().seed == 9 && view.info().hash != peer.view().info().hash && world.flush() == 2);

    CHECK(outcome_of(peer, peer.apply(view.records(0))).sequence == 2 &&
          peer.view().info().hash == view.info().hash);
    const auto state = view.state();
    copied.state = {state.data(), state.size()};
    CHECK(World(copied).view().info().hash == view.info().hash);
    copied.state.size--;
    CHECK(fails(SPELEO_STATUS_BAD_DATA, "`state`", [&] { World{copied}; }));

    CHECK(fails(SPELEO_STATUS_SYSTEM, "in use", [&] { World{saved}; }));
    world.undo();
    CHECK(world.close() == 3 && near(World(saved).view().sample(FLOOR).density, 0));
    saved.save_mode = SPELEO_SAVE_MODE_CREATE;
    CHECK(fails(SPELEO_STATUS_REFUSED, "not empty", [&] { World(hall(), saved); }));
    saved.save_mode = SPELEO_SAVE_MODE_READ;
    CHECK(fails(SPELEO_STATUS_REFUSED, "no save folder", [&] { World(saved).flush(); }));
}

TEST(a_spec_s_text_reads_back_as_the_same_spec) {
    const Spec spec(ask<SpeleoSpec*>(speleo_view_spec, World(hall()).view().get()));
    const auto file = ask<SpeleoBuffer>(speleo_spec_text, spec.get());
    const Owned<SpeleoMemory> memory(file.memory);
    const Spec again =
        Spec::parse("again", {reinterpret_cast<const char*>(file.bytes.data), file.bytes.size});
    const auto hash = [](const Spec& of) { return ask<uint64_t>(speleo_spec_hash, of.get()); };
    CHECK(hash(again) == hash(hall()) && hash(again) != hash(again.with_seed(1)));
}

TEST(a_spec_s_warnings_outlive_it_and_name_the_missing_key) {
    const auto warnings = Spec::parse("dry", "strata = [{ name = 'a', water.level = 0.4 }]").warnings();
    CHECK(warnings.size() == 1 && text(warnings[0]).find("`water.enabled = true`") != std::string_view::npos);
    CHECK(Spec::load("default").warnings().size() == 0);
}

TEST(a_route_tells_how_much_of_it_is_under_water) {
    const auto submerged = [](const std::string& lower) {
        const std::string file = "strata = [{ name = 'a' }, { name = 'b', archetype = '" + lower + "' }]";
        return World(Spec::parse("two", file)).view().route().submerged;
    };
    CHECK(submerged("tunnel_network") == 0 && submerged("underwater") > 20);
}

TEST(a_view_lists_features_and_lakes) {
    const View view = World(Spec::parse("pool", R"toml(
        shapes.ball.formula = "sphere(x, y, z, 3)"
        [[strata]]
        name = "a"
        archetype = "formula"
        params.air = "abs(z - 20) - 6"
        features = { name = "pool", shape = "ball", action = "flood", at = [20, 0, 15], material = "oil" }
    )toml")).view();
    const auto features = view.features();
    CHECK(features.size() == 1 && text(features[0].name) == "pool" && features[0].at.z == -49);
    const auto lakes = view.lakes({0, -9, -64}, {40, 9, 0});
    CHECK(lakes.size() == 1 && text(lakes[0].material) == "oil" && lakes[0].height == -49);
    CHECK(lakes[0].rectangle_count > 10 && lakes[0].rectangles[0].min_x > 16);
    CHECK(text(view.feature_warnings()[0]).find("would spill") != std::string_view::npos);
}

TEST(a_mesh_outside_the_folder_is_read_only_if_the_host_allows_it) {
    const std::string_view file = "shapes.a.mesh = '../no such.obj'\nstrata = { name = 'a' }";
    CHECK(fails(SPELEO_STATUS_BAD_DATA, "outside", [&] { Spec::parse("a", file); }));
    CHECK(fails(SPELEO_STATUS_BAD_DATA, "cannot be read", [&] { Spec::parse_trusted("a", file); }));
}

TEST(a_stamp_digs_one_of_the_world_s_shapes) {
    World world(Spec::parse("rings", R"toml(
        shapes.ring.formula = "length(length(x, y) - 2, z) - 0.75"
        strata = { name = "a", archetype = "formula", params.air = "abs(z - 40) - 4" }
    )toml"));
    SpeleoEditDef ring = stamp_edit(SPELEO_ACTION_CARVE, "ring", {20, 0, -50});
    ring.scale = 2;
    outcome_of(world, world.edit(ring));
    CHECK(near(world.view().sample({24, 0, -50}).density, 1.5) && world.view().sample({20, 0, -50}).density < 0);
    ring.stamp = "rings";
    CHECK(fails(SPELEO_STATUS_BAD_ARGUMENT, "did you mean `ring`", [&] { world.edit(ring); }));
}
