#include <tuple>

#include "check.hpp"

using namespace speleo;

// Null for every pointer but the last, and zero for every number.
template <class... Parameters>
static bool refuses_zeros(SpeleoStatus (*function)(Parameters...)) {
    std::tuple<Parameters...> arguments{};
    const SpeleoStatus silent = std::apply(function, arguments);
    SpeleoError error{};
    std::get<sizeof...(Parameters) - 1>(arguments) = &error;
    return std::apply(function, arguments) == silent && silent != SPELEO_STATUS_OK &&
           silent != SPELEO_STATUS_INTERNAL && error.message[0];
}

TEST(every_function_refuses_null_with_a_message) {
#define FUNCTION(name) CHECK(refuses_zeros(name));
#include "functions.inc"
}

TEST(a_null_among_good_arguments_is_named_and_changes_nothing) {
    World world(hall());
    const View view = world.view();
    SpeleoSample sample;
    constexpr auto BAD = SPELEO_STATUS_BAD_ARGUMENT;
    CHECK(fails(BAD, "`out`", [&] { call(speleo_step, world.get(), 1.0, nullptr); }));
    CHECK(fails(BAD, "`def`", [&] { call(speleo_edit, world.get(), nullptr, nullptr); }));
    CHECK(fails(BAD, "`spec`", [&] { call(speleo_reconfigure, world.get(), nullptr, nullptr); }));
    CHECK(fails(BAD, "`points`", [&] { call(speleo_view_sample, view.get(), nullptr, 1u, &sample); }));
    CHECK(fails(BAD, "`view`", [&] { ask<SpeleoVec3>(speleo_view_spawn, nullptr); }));
    CHECK(fails(BAD, "`records[].data`", [&] { world.apply(std::vector<SpeleoBytes>{{nullptr, 5}}); }));
    CHECK(world.stats().frame == 0 && world.stats().is_idle);
}

TEST(bad_enums_numbers_and_text_are_named) {
    World world(hall());
    const auto refuses = [&](const char* words, auto spoil) {
        SpeleoEditDef edit = sphere_edit(SPELEO_ACTION_CARVE, FLOOR, 1);
        spoil(edit);
        return fails(SPELEO_STATUS_BAD_ARGUMENT, words, [&] { world.edit(edit); });
    };
    CHECK(refuses("`shape` must be from 0 to 4, not 5", [](auto& edit) { edit.shape = 5; }));
    CHECK(refuses("`action`", [](auto& edit) { edit.action = ~0u; }));
    CHECK(refuses("NaN", [](auto& edit) { edit.radius = NAN; }));
    CHECK(refuses("`power`", [](auto& edit) { edit.power = -2; }));
    CHECK(refuses("not UTF-8", [](auto& edit) { edit.material = "\xFF"; }));
    CHECK(fails(SPELEO_STATUS_BAD_ARGUMENT, "`budget_ms`", [&] { world.step(NAN); }));
    CHECK(fails(SPELEO_STATUS_BAD_ARGUMENT, "`slot` must be below 1", [&] { world.view().stratum(1); }));

    SpeleoWorldDef def = world_def();
    CHECK(fails(SPELEO_STATUS_BAD_ARGUMENT, "`spec` or `state`", [&] { World{def}; }));
    def.simd = 5;
    CHECK(fails(SPELEO_STATUS_BAD_ARGUMENT, "`simd`", [&] { World(hall(), def); }));
    SpeleoPoolDef pool_setup = pool_def();
    pool_setup.workers = 257;
    CHECK(fails(SPELEO_STATUS_BAD_ARGUMENT, "at most 256", [&] { Pool{pool_setup}; }));
    CHECK(fails(SPELEO_STATUS_BAD_DATA, "a.toml:2:1: unknown key `sed`",
                [] { Spec::parse("a.toml", "\nsed = 1"); }));
}

TEST(a_newer_header_or_an_unfilled_def_is_refused) {
    World world(hall());
    CHECK(speleo_check_version(SPELEO_ABI_VERSION + 1, nullptr) == SPELEO_STATUS_BAD_VERSION);
    for (size_t size : {size_t{0}, sizeof(SpeleoViewerDef) + 8}) {
        SpeleoViewerDef def = viewer_at(FLOOR);
        def.size = size;
        CHECK(fails(SPELEO_STATUS_BAD_VERSION, "_defaults", [&] { world.set_viewer(1, def); }));
    }
}

TEST(stale_ids_are_errors_and_a_late_refusal_is_logged) {
    std::string log;
    SpeleoWorldDef def = world_def();
    def.user = &log;
    def.on_log = [](void* user, SpeleoLogLevel level, const char* message) {
        if (level == SPELEO_LOG_LEVEL_WARNING) *static_cast<std::string*>(user) += message;
    };
    World world(hall(), def);
    CHECK(fails(SPELEO_STATUS_STALE_ID, "no viewer 7", [&] { world.drop_viewer(7); }));
    CHECK(fails(SPELEO_STATUS_STALE_ID, "mesh 7", [&] { world.retain(7); }));
    const SpeleoOutcome& outcome = outcome_of(world, world.harvest(7));
    CHECK(outcome.status == SPELEO_STATUS_STALE_ID && outcome.message.size > 0);
    CHECK(log == "command 1 was refused: " + std::string(text(outcome.message)));
}

TEST(frame_calls_out_of_order_or_from_a_callback_are_errors) {
    struct Reentry {
        SpeleoWorld* world;
        SpeleoStatus status;
    } reentry{};
    SpeleoWorldDef def = world_def();
    def.user = &reentry;
    def.on_zone_end = [](void* user, uint64_t) {
        auto* seen = static_cast<Reentry*>(user);
        seen->status = speleo_begin_frame(seen->world, 1, nullptr);
    };
    World world(hall(), def);
    reentry.world = world.get();
    CHECK(fails(SPELEO_STATUS_OUT_OF_ORDER, "no frame", [&] { world.end_frame(); }));
    world.begin_frame(1);
    CHECK(reentry.status == SPELEO_STATUS_BUSY);
    CHECK(fails(SPELEO_STATUS_OUT_OF_ORDER, "not ended", [&] { world.step(1); }));
    CHECK(fails(SPELEO_STATUS_OUT_OF_ORDER, "until it ends", [&] { world.stats(); }));
    world.end_frame();
    CHECK(world.stats().frame == 1);
    CHECK(fails(SPELEO_STATUS_REFUSED, "recorded_frames", [&] { world.capture(); }));
}

int main() {}
