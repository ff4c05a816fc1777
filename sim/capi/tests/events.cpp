#include <algorithm>
#include <map>
#include <set>

#include "check.hpp"

using namespace speleo;

TEST(events_add_up_to_the_resident_lists) {
    World world(hall());
    std::map<SpeleoMeshId, const SpeleoVertex*> held;
    std::set<uint64_t> stones;
    for (double x : {0, 30}) {
        look(world, {x, 0, -24});
        world.edit(sphere_edit(SPELEO_ACTION_CARVE, {x, 0, -24}, 2));
        while (!world.stats().is_idle) {
            const SpeleoEvents events = world.step(SPELEO_LOCKSTEP);
            for (SpeleoMeshId id : meshes_removed(events)) CHECK(held.erase(id));
            for (const SpeleoMesh& mesh : meshes_added(events))
                CHECK(held.emplace(mesh.id, mesh.vertices).second);
            for (uint64_t id : props_removed(events)) CHECK(stones.erase(id));
            for (const SpeleoProp& prop : props_added(events)) CHECK(stones.insert(prop.id).second);
        }
    }
    const SpeleoResident resident = world.resident();
    CHECK(resident.mesh_count == held.size() && resident.prop_count == stones.size() && !stones.empty());
    for (const SpeleoProp& prop : props(resident)) {
        CHECK(stones.count(prop.id) && text(prop.kind) == "stone" && near(prop.position.z, -24, 0.2));
    }
    std::set<uint32_t> flags;
    for (const SpeleoMesh& mesh : meshes(resident)) {
        CHECK(held.at(mesh.id) == mesh.vertices && mesh.origin.x == mesh.tile[0] * (8 << mesh.level));
        CHECK(bool(mesh.flags & SPELEO_MESH_COLLISION) == (mesh.level == 0));
        flags.insert(mesh.flags);
        for (int axis = 0; axis < 3; axis++) {
            const auto [low, high] =
                std::minmax_element(vertices(mesh).begin(), vertices(mesh).end(),
                                    [&](auto& a, auto& b) { return a.position[axis] < b.position[axis]; });
            CHECK(low->position[axis] == mesh.bounds_min[axis] &&
                  high->position[axis] == mesh.bounds_max[axis]);
        }
    }
    CHECK(flags == std::set<uint32_t>{SPELEO_MESH_RENDER, SPELEO_MESH_RENDER | SPELEO_MESH_COLLISION});
}

TEST(simplified_meshes_are_smaller_and_offer_short_indices) {
    const auto index_count = [](double simplify) {
        SpeleoWorldDef def = world_def();
        def.simplify = simplify;
        World world(hall(), def);
        look(world);
        settle(world);
        size_t count = 0;
        for (const SpeleoMesh& mesh : meshes(world.resident())) {
            std::vector<uint16_t> own = world.short_indices(mesh).value();
            CHECK(std::equal(own.begin(), own.end(), indices(mesh).begin(), indices(mesh).end()));
            CHECK(fails(SPELEO_STATUS_BAD_ARGUMENT, "`capacity`", [&] {
                call(speleo_mesh_short_indices, world.get(), mesh.id, own.data(), own.size() - 1);
            }));
            count += own.size();
        }
        return count;
    };
    CHECK(index_count(0.2) * 10 < index_count(0));
    CHECK(fails(SPELEO_STATUS_BAD_ARGUMENT, "`simplify` must be from 0 to 0.5", [&] { index_count(0.6); }));
}

TEST(the_cap_on_props_and_the_queued_records_are_seen) {
    const auto stones = [](size_t cap) {
        SpeleoWorldDef def = world_def();
        def.max_props = cap;
        World world(hall(), def);
        look(world);
        settle(world);
        return world.resident().prop_count;
    };
    const size_t all = stones(world_def().max_props), some = stones(all - 1);
    CHECK(some > 0 && some < all);

    World world(hall());
    for (int count = 0; count < 3; count++) world.edit(sphere_edit(SPELEO_ACTION_CARVE, FLOOR, 4));
    world.step(0);
    CHECK(world.stats().queued_records == 3);
}

TEST(a_removed_mesh_lasts_one_frame_and_a_retained_one_until_its_release) {
    World world(hall());
    look(world);
    settle(world);
    const SpeleoResident resident = world.resident();
    const SpeleoMesh first = resident.meshes[0], second = resident.meshes[1];
    const std::vector<uint32_t> before(indices(first).begin(), indices(first).end());
    RetainedMesh kept = world.retain(first.id);
    CHECK(speleo_mesh_release(world.get(), second.id, nullptr) == SPELEO_STATUS_STALE_ID);

    world.drop_viewer(1);
    for (Span<SpeleoMeshId> gone{nullptr, 0}; !std::count(gone.begin(), gone.end(), second.id);) {
        gone = meshes_removed(world.step(SPELEO_LOCKSTEP));
    }
    CHECK(ask<SpeleoMesh>(speleo_mesh_get, world.get(), second.id).indices[0] == second.indices[0]);
    settle(world);
    world.step(0);
    CHECK(fails(SPELEO_STATUS_STALE_ID, "neither", [&] { world.retain(second.id); }));
    CHECK(world.resident().mesh_count == 0 && kept->indices == first.indices);
    CHECK(std::equal(before.begin(), before.end(), kept->indices));
    kept.reset();
    CHECK(fails(SPELEO_STATUS_STALE_ID, "neither", [&] { world.retain(first.id); }));
}

TEST(each_shape_yields_its_volume_and_power_spares_hard_rock) {
    World world(hall());
    const double pi = std::acos(-1.0);
    const auto yield = [&](const SpeleoEditDef& edit) {
        double volume = 0;
        for (const SpeleoYield& rock : yields(effects(outcome_of(world, world.edit(edit)))[0])) {
            CHECK(text(rock.material) == "flint");
            volume += rock.cubic_metres;
        }
        outcome_of(world, world.undo());
        return volume;
    };
    SpeleoEditDef edit = sphere_edit(SPELEO_ACTION_CARVE, {0, 0, -28}, 1);
    // A yield is what the lattice holds, which is within 5% of the brush.
    CHECK(near(yield(edit) / (4 * pi / 3), 1, 0.05));
    edit.shape = SPELEO_SHAPE_CAPSULE;
    edit.to = {3, 0, -28};
    CHECK(near(yield(edit) / (4 * pi / 3 + 3 * pi), 1, 0.05));
    edit.shape = SPELEO_SHAPE_BOX;
    edit.half_extents = {3, 2, 1};
    CHECK(near(yield(edit) / 48, 1, 0.05));
    edit.power = 2;
    CHECK(yield(edit) == 0 && world.view().info().sequence == 8);
}

TEST(a_cut_loose_block_comes_back_as_a_piece) {
    World world(hall());
    SpeleoEditDef pillar = sphere_edit(SPELEO_ACTION_FILL, FLOOR, 0.6),
                  cut = sphere_edit(SPELEO_ACTION_CARVE, {1, 2, -23}, 1);
    pillar.shape = SPELEO_SHAPE_CAPSULE;
    pillar.to = {1, 2, -20};
    cut.loosen = 8;
    world.edit(pillar);
    const SpeleoOutcome& outcome = outcome_of(world, world.edit(cut));
    CHECK(outcome.sequence == 2 && effects(outcome)[0].piece_count == 1);
    const SpeleoPiece& piece = pieces(effects(outcome)[0])[0];
    CHECK(near(piece.center_of_mass.z, -20.8, 0.2) && near(piece.cubic_metres, 2.7, 0.4));
    CHECK(*std::max_element(piece.indices, piece.indices + piece.index_count) + 1 == piece.vertex_count);
}

TEST(the_density_volume_shows_the_floor) {
    World world(hall());
    look(world);
    size_t cells = 0;
    while (!world.stats().is_idle) {
        for (const SpeleoDirtyBox& box : volume_boxes(world.step(SPELEO_LOCKSTEP)))
            cells += box.size[0] * box.size[1] * box.size[2];
    }
    const SpeleoDensityCube cube = world.density_volume()[0];
    const auto at = [&](double z) { return cube.bytes.data[(int(z / cube.cell_size) & 31) * 32 * 32]; };
    CHECK(cells == cube.bytes.size && cube.resolution == 32 && at(-25) == 255 && at(-23) == 0);
}
