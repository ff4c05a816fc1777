// A host in a window: window [WORLD]. A world file is loaded again whenever it is saved.
#include <filesystem>
#include <utility>

#include "creatures.hpp"
#include "drill.hpp"
#include "graph.hpp"
#include "scene.hpp"

constexpr double BUDGET_MS = 4;
constexpr const char* CONTROLS =
    "Mouse: look; hold left to use the tool; right lays a block. W A S D: move. Space: jump or rise.\n"
    "1 to 7: drill, bore, fill, paint, smooth, flatten, restore. 8: protect a place, or free it.\n"
    "Shift: sink. F: fly or walk. Z: undo. C: let creatures loose.\n"
    "P: save the last frames to speleo-capture.json. Esc: quit.";

class Game {
public:
    Game(GLFWwindow* window, const char* name)
        : window_(window), name_(name), world_(speleo::Spec::load(name), def()) {
        glfwSetWindowUserPointer(window, this);
        glfwSetKeyCallback(
            window, [](GLFWwindow* from, int key, int, int action, int) { on_press(from, key, action); });
        glfwSetMouseButtonCallback(
            window, [](GLFWwindow* from, int button, int action, int) { on_press(from, button, action); });
        glfwSetInputMode(window, GLFW_CURSOR, GLFW_CURSOR_DISABLED);
        glfwGetCursorPos(window, &mouse_.x, &mouse_.y);
    }

    void frame(double seconds) {
        glfwPollEvents();
        try {
            while (!presses_.empty()) act(take_press());
            if (glfwGetMouseButton(window_, GLFW_MOUSE_BUTTON_LEFT)) drill_.run(world_, player_, seconds);
            creatures_.hunt(world_, player_, std::fmin(seconds, 0.1));
            reload_if_saved();
        } catch (const speleo::Error& refusal) {
            std::puts(refusal.what());  // The world goes on as it was.
        }
        const speleo::View view = world_.view();
        steer(view, std::fmin(seconds, 0.1));
        SpeleoViewerDef camera = speleo::viewer_at(player_.eye);
        camera.sight = true;
        world_.set_viewer(1, camera);

        // Speleo's workers build the next meshes while this thread draws the ones that it has.
        world_.begin_frame(BUDGET_MS);
        int width, height;
        glfwGetFramebufferSize(window_, &width, &height);
        glViewport(0, 0, width, height);
        scene_.draw(view, player_, creatures_, double(width) / std::max(height, 1));
        graph_.draw(width, height, BUDGET_MS);
        const SpeleoEvents events = world_.end_frame();
        scene_.apply(events);
        drill_.count(events);
        creatures_.take_ways(events);
        glfwSwapBuffers(window_);
        show(world_.stats(), seconds * 1000);
    }

private:
    static SpeleoWorldDef def() {
        SpeleoWorldDef def = speleo::world_def();
        def.simplify = 0.2;
        def.recorded_frames = 600;
        def.on_log = [](void*, SpeleoLogLevel, const char* message) { std::puts(message); };
        return def;
    }

    // GLFW's keys and mouse buttons have different numbers, so they can share a queue.
    static void on_press(GLFWwindow* window, int code, int action) {
        if (action == GLFW_PRESS)
            static_cast<Game*>(glfwGetWindowUserPointer(window))->presses_.push_back(code);
    }

    int take_press() {
        const int code = presses_.front();
        presses_.pop_front();
        return code;
    }

    void act(int code) {
        if (code >= GLFW_KEY_1 && code < GLFW_KEY_1 + Drill::TOOL_COUNT)
            drill_.tool = Drill::Tool(code - GLFW_KEY_1);
        switch (code) {
            case GLFW_MOUSE_BUTTON_RIGHT: lay_block(); break;
            case GLFW_KEY_8: toggle_zone(); break;
            case GLFW_KEY_C: creatures_.release(world_.view(), player_); break;
            case GLFW_KEY_F: player_.flies = !player_.flies; break;
            case GLFW_KEY_Z: world_.undo(); break;
            case GLFW_KEY_P: world_.capture().save("speleo-capture.json"); break;
            case GLFW_KEY_ESCAPE: glfwSetWindowShouldClose(window_, GLFW_TRUE); break;
        }
    }

    // Frees the zones that the player looks at. If there are none, it protects a ball there.
    void toggle_zone() {
        const speleo::View view = world_.view();
        const auto hit = player_.aim(view);
        if (!hit) return;
        const auto zones = view.protected_at(hit->at);
        for (const uint64_t id : zones) world_.unprotect(id);
        if (zones.empty()) world_.protect(++last_zone_, speleo::sphere_edit(SPELEO_ACTION_CARVE, hit->at, 3));
        std::puts(zones.empty() ? "protected" : "freed");
    }

    // On a grid of 1 m, against the rock that the player looks at.
    void lay_block() {
        const auto hit = player_.aim(world_.view());
        if (!hit) return;
        const SpeleoVec3 at = hit->at + hit->normal * 0.25;
        const SpeleoVec3 middle{std::floor(at.x) + 0.5, std::floor(at.y) + 0.5, std::floor(at.z) + 0.5};
        SpeleoEditDef block = speleo::sphere_edit(SPELEO_ACTION_FILL, middle, 0);
        block.shape = SPELEO_SHAPE_BOX;
        block.half_extents = {0.5, 0.5, 0.5};
        world_.edit(block);
    }

    void steer(const speleo::View& view, double seconds) {
        const SpeleoVec3 before = mouse_;
        glfwGetCursorPos(window_, &mouse_.x, &mouse_.y);
        player_.yaw -= (mouse_.x - before.x) / 400;
        player_.pitch = std::clamp(player_.pitch - (mouse_.y - before.y) / 400, -1.5, 1.5);
        const auto axis = [&](int more, int less) {
            return double(glfwGetKey(window_, more) - glfwGetKey(window_, less));
        };
        player_.move(view,
                     {axis(GLFW_KEY_D, GLFW_KEY_A), axis(GLFW_KEY_W, GLFW_KEY_S),
                      axis(GLFW_KEY_SPACE, GLFW_KEY_LEFT_SHIFT)},
                     seconds);
    }

    // A preset has no file, and so always has the same time.
    std::filesystem::file_time_type saved_at() const {
        std::error_code absent;
        return std::filesystem::last_write_time(name_, absent);
    }

    void reload_if_saved() {
        if (const auto now = saved_at(); std::exchange(loaded_at_, now) == now) return;
        world_.reconfigure(speleo::Spec::load(name_));
        std::printf("reloaded %s\n", name_);
    }

    void show(const SpeleoStats& stats, double whole_ms) {
        graph_.add(whole_ms, stats.frame_ms);
        char title[200];
        std::snprintf(title, sizeof title,
                      "Speleo: frame %.1f ms, of which Speleo %.2f ms; jobs %.2f ms; backlog %.0f; meshes "
                      "%.1f MiB, %zu triangles; depth %.1f m",
                      whole_ms, stats.frame_ms, stats.job_ms, double(stats.backlog),
                      double(stats.mesh_bytes) / (1 << 20), scene_.triangles(), -player_.eye.z);
        glfwSetWindowTitle(window_, (title + drill_.tally() + creatures_.tally(player_)).c_str());
    }

    GLFWwindow* window_;
    const char* name_;
    std::filesystem::file_time_type loaded_at_ = saved_at();
    speleo::World world_;
    Player player_{world_.view().spawn() + UP * (Player::EYE_HEIGHT + 0.3)};
    Drill drill_;
    Creatures creatures_;
    Scene scene_;
    Graph graph_;
    uint64_t last_zone_ = 0;
    SpeleoVec3 mouse_{};
    std::deque<int> presses_;
};

int main(int count, char** arguments) try {
    std::setvbuf(stdout, nullptr, _IONBF, 0);
    glfwSetErrorCallback([](int, const char* message) { std::fprintf(stderr, "%s\n", message); });
    GLFWwindow* window = glfwInit() ? glfwCreateWindow(1280, 720, "Speleo", nullptr, nullptr) : nullptr;
    if (!window) throw std::runtime_error("cannot open a window");
    glfwMakeContextCurrent(window);
    glfwSwapInterval(1);

    Game game(window, count > 1 ? arguments[1] : "default");
    std::puts(CONTROLS);
    for (double before = glfwGetTime(); !glfwWindowShouldClose(window);) {
        const double now = glfwGetTime();
        game.frame(now - std::exchange(before, now));
    }
    glfwTerminate();
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
