// The last frames' times as bars: the whole frame in grey, Speleo's part in green, and its budget as
// a red line. It also draws the crosshair.
#pragma once

#include <cmath>
#include <deque>

#include "gl.hpp"

class Graph {
public:
    void add(double whole_ms, double speleo_ms) {
        frames_.push_back({whole_ms, speleo_ms});
        if (frames_.size() > FRAMES) frames_.pop_front();
    }

    void draw(int width, int height, double budget_ms) const {
        glMatrixMode(GL_PROJECTION);
        glLoadIdentity();
        glOrtho(0, width, 0, height, -1, 1);
        glMatrixMode(GL_MODELVIEW);
        glLoadIdentity();
        double left = 0;
        for (const auto& [whole_ms, speleo_ms] : frames_) {
            glColor3f(0.35f, 0.35f, 0.35f);
            glRectd(left, 0, left + 1, std::fmin(whole_ms, TOP_MS) * PIXELS_PER_MS);
            glColor3f(0.3f, 0.9f, 0.4f);
            glRectd(left, 0, left + 2, std::fmin(speleo_ms, TOP_MS) * PIXELS_PER_MS);
            left += 2;
        }
        glColor3f(1, 0.3f, 0.2f);
        glRectd(0, budget_ms * PIXELS_PER_MS, 2 * FRAMES, budget_ms * PIXELS_PER_MS + 1);
        glColor3f(1, 1, 1);
        glRecti(width / 2 - 2, height / 2 - 2, width / 2 + 2, height / 2 + 2);
    }

private:
    static constexpr size_t FRAMES = 120;
    static constexpr double PIXELS_PER_MS = 4, TOP_MS = 25;
    std::deque<std::pair<double, double>> frames_;
};
