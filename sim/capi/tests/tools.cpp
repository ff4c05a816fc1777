// Tools, groups and protected zones.
#include <cstring>

#include "check.hpp"

using namespace speleo;

static double total(Span<SpeleoYield> rocks) {
    double sum = 0;
    for (const SpeleoYield& rock : rocks) sum += rock.cubic_metres;
    return sum;
}

TEST(a_flatten_lowers_a_disc_of_the_floor_and_a_restore_brings_it_back) {
    World world(hall());
    const uint64_t fresh = world.view().info().hash;
    SpeleoEditDef edit = sphere_edit(SPELEO_ACTION_FLATTEN, {1, 2, -27}, 3);
    edit.shape = SPELEO_SHAPE_CYLINDER;
    edit.to = AIR;
    edit.plane_at = {0, 0, -25};
    const double dug = total(removed(effects(outcome_of(world, world.edit(edit)))[0]));
    CHECK(near(dug, 9 * std::acos(-1.0), 0.6) && near(world.view().raycast(AIR, {1, 2, -30})->at.z, -25, 0.01));
    edit.action = SPELEO_ACTION_RESTORE;
    CHECK(total(added(effects(outcome_of(world, world.edit(edit)))[0])) > dug - 0.01);
    CHECK(world.view().info().hash == fresh);
    edit.action = SPELEO_ACTION_PAINT;
    CHECK(fails(SPELEO_STATUS_BAD_ARGUMENT, "`material`", [&] { world.edit(edit); }));
}

TEST(a_group_reports_its_tags_and_that_a_zone_clipped_it) {
    World world(hall());
    world.protect(5, sphere_edit(SPELEO_ACTION_CARVE, FLOOR, 1));
    std::vector<SpeleoEditDef> edits(2, sphere_edit(SPELEO_ACTION_CARVE, FLOOR, 3));
    edits[0].roughness_amplitude = 0.3;
    edits[1].action = SPELEO_ACTION_SMOOTH;
    edits[1].tag = 77;
    const SpeleoEffect effect = effects(outcome_of(world, world.group(edits)))[0];
    CHECK(effect.sequence == 2 && effect.details->is_clipped && tags(effect).size() == 1 && tags(effect)[0] == 77);
    CHECK(world.view().protected_at(FLOOR)[0] == 5 && world.view().sample({1, 2, -24.5}).density < 0);
    outcome_of(world, world.unprotect(5));
    CHECK(world.view().protected_at(FLOOR).empty());
    CHECK(fails(SPELEO_STATUS_STALE_ID, "no protected zone 5", [&] { world.unprotect(5); }));
    CHECK(fails(SPELEO_STATUS_BAD_ARGUMENT, "`count`", [&] { world.group({nullptr, 0}); }));
}

TEST(an_array_of_defs_from_an_older_header_has_its_own_stride) {
    World world(hall());
    const size_t size = offsetof(SpeleoEditDef, roughness_amplitude);
    std::vector<uint64_t> memory(2 * size / sizeof(uint64_t));
    for (size_t index = 0; index < 2; index++) {
        SpeleoEditDef edit = sphere_edit(SPELEO_ACTION_CARVE, {9.0 * double(index), 0, -28}, 1);
        edit.size = size;
        std::memcpy(&memory[index * size / sizeof(uint64_t)], &edit, size);
    }
    outcome_of(world, world.group({reinterpret_cast<const SpeleoEditDef*>(memory.data()), 2}));
    CHECK(world.view().sample({0, 0, -28}).density > 0 && world.view().sample({9, 0, -28}).density > 0);
}

TEST(a_prediction_shows_until_it_is_retired_and_is_no_record) {
    World world(hall());
    const SpeleoVec3 under{1, 2, -24.5};
    const std::vector<SpeleoTicket> guess{world.predict(sphere_edit(SPELEO_ACTION_CARVE, FLOOR, 1))};
    CHECK(total(removed(effects(outcome_of(world, guess[0]))[0])) > 2);
    CHECK(world.view().sample(under).density > 0 && world.view().info().sequence == 0);
    outcome_of(world, world.retire(guess));
    CHECK(world.view().sample(under).density < 0);
    CHECK(fails(SPELEO_STATUS_STALE_ID, "no prediction", [&] { world.apply_and_retire({nullptr, 0}, guess); }));
}
