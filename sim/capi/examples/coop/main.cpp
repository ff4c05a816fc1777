// A host and two clients drill side by side, behind a link with 150 ms of delay: coop [WORLD]. One
// client joins late. It fails if a dig is slow to show, if a hole closes, or if the worlds end up unlike.
#include <algorithm>
#include <cinttypes>

#include "players.hpp"

constexpr int JOINS_AT[] = {0, 60}, DRILL_FRAMES = 180;

static void require(bool holds, const char* failure) {
    if (!holds) throw std::runtime_error(failure);
}

// A held drill, which sinks by 1 m a second.
class Drill {
public:
    explicit Drill(SpeleoVec3 from) : mouth_(from) {}

    SpeleoEditDef bite() {
        const SpeleoVec3 at{mouth_.x, mouth_.y, mouth_.z - bites_ / 60.0};
        SpeleoEditDef edit = speleo::sphere_edit(SPELEO_ACTION_CARVE, at, 1.2);
        edit.strength = bites_++ == 0 ? 1 : 0.3;
        return edit;
    }

    // From the frame of its first bite on.
    bool is_hole_open(const speleo::World& world) const {
        return bites_ == 0 || world.view().sample({mouth_.x, mouth_.y, mouth_.z - 0.8}).density > 0;
    }

private:
    SpeleoVec3 mouth_;
    int bites_ = 0;
};

int main(int count, char** arguments) try {
    const speleo::Spec spec = speleo::Spec::load(count > 1 ? arguments[1] : "flat_plain");
    Host host(spec);
    Client clients[] = {Client(spec), Client(spec)};
    const SpeleoVec3 feet = host.world.view().spawn();
    Drill own(feet), drills[] = {Drill({feet.x - 2, feet.y, feet.z}), Drill({feet.x + 2, feet.y, feet.z})};
    SpeleoViewerDef viewer = speleo::viewer_at(feet);
    viewer.collision_only = 1;
    viewer.detail_radius = 8;
    for (Client& client : clients) client.world.set_viewer(1, viewer);

    size_t most_in_flight = 0;
    for (int frame = 0; frame < DRILL_FRAMES + 4 * DELAY_FRAMES; frame++) {
        const bool is_drilling = frame < DRILL_FRAMES;
        if (is_drilling) host.world.edit(own.bite());
        host.run(frame);
        for (size_t index = 0; index < 2; index++) {
            Client& client = clients[index];
            if (frame == JOINS_AT[index]) host.admit(client.connection);
            if (is_drilling && client.has_joined) client.dig(drills[index].bite(), frame);
            client.run(frame);
            require(drills[index].is_hole_open(client.world), "a client does not see its own hole");
            most_in_flight = std::max(most_in_flight, client.in_flight);
        }
    }

    const SpeleoViewInfo truth = host.world.view().info();
    for (const Client& client : clients) {
        require(client.in_flight == 0, "a prediction was never answered");
        require(client.world.view().info().hash == truth.hash, "a client's world is not the host's");
    }
    std::printf("%" PRIu64 " records, up to %zu predictions in flight; all three have the hash %016" PRIx64 "\n",
                truth.sequence, most_in_flight, truth.hash);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
