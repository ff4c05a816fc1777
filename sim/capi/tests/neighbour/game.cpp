// Calls into two static libraries of Rust's.
#include <speleo.hpp>

extern "C" size_t neighbour_count(size_t count);

int main() {
    speleo::World world(speleo::Spec::load("maze"));
    world.set_viewer(1, speleo::viewer_at(world.view().spawn()));
    for (int frame = 0; frame < 10000; ++frame) {
        world.begin_frame(4);
        if (neighbour_count(7) != 7) return 1;
        if (world.end_frame().meshes_added_count > 0) return 0;
    }
    return 2;
}
