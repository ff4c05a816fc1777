// Crawlers that come for the player over floors, walls and ceilings.
#pragma once

#include <algorithm>
#include <deque>
#include <string>
#include <vector>

#include "player.hpp"

class Creatures {
public:
    static constexpr double RADIUS = 0.3;

    struct Crawler {
        SpeleoVec3 at;
        std::deque<SpeleoVec3> ahead;
    };

    // On the walls and the ceiling around the player.
    void release(const speleo::View& view, const Player& player) {
        const SpeleoVec3 half{16, 16, 16};
        for (const SpeleoFacing facing : {SPELEO_FACING_WALL, SPELEO_FACING_CEILING}) {
            const SpeleoSpotQuery query{player.eye - half, player.eye + half, 6, facing, mover(view), all_.size()};
            for (const SpeleoSpot& spot : view.spots(query)) all_.push_back({spot.at + spot.normal * RADIUS, {}});
        }
    }

    // One search serves them all. It runs in the frames' budget, while they keep to their old ways.
    void hunt(speleo::World& world, const Player& player, double seconds) {
        const speleo::View view = world.view();
        for (Crawler& crawler : all_) crawl(crawler, SPEED * seconds);
        if ((waited_ += seconds) < PAUSE || ticket_ || all_.empty()) return;
        waited_ = 0;
        const auto goal = view.closest(player.eye);
        if (!goal) return;
        std::vector<SpeleoVec3> starts;
        for (Crawler& crawler : all_) {
            // A dig may have taken its wall away, or a fill buried it.
            const auto rock = view.closest(crawler.at);
            if (rock && std::fabs(rock->distance - RADIUS) > 0.5) crawler = {rock->at + rock->normal * RADIUS, {}};
            starts.push_back(crawler.at);
        }
        ticket_ = world.find_paths(speleo::path_query({starts.data(), starts.size()}, {&goal->at, 1}, mover(view), 64));
    }

    void take_ways(const SpeleoEvents& events) {
        for (const SpeleoOutcome& outcome : speleo::outcomes(events)) {
            if (outcome.ticket != ticket_) continue;
            ticket_.reset();
            auto crawler = all_.begin();
            for (const SpeleoWay& way : speleo::ways(outcome)) follow(*crawler++, speleo::points(way));
        }
    }

    const std::vector<Crawler>& all() const { return all_; }

    // For the window's title.
    std::string tally(const Player& player) const {
        if (all_.empty()) return "";
        const auto is_near = [&](const Crawler& crawler) { return length(crawler.at - player.eye) < 4; };
        return "; " + std::to_string(std::count_if(all_.begin(), all_.end(), is_near)) + " of " +
               std::to_string(all_.size()) + " creatures near";
    }

private:
    // In metres a second; and the seconds between searches.
    static constexpr double SPEED = 3, PAUSE = 0.5;

    static SpeleoMover mover(const speleo::View& view) {
        SpeleoMover crawler = view.mover(SPELEO_GAIT_CRAWL);
        crawler.radius = RADIUS;
        return crawler;
    }

    // It has moved since it asked, so it joins the way where that is nearest.
    static void follow(Crawler& crawler, speleo::Span<SpeleoVec3> points) {
        const auto is_nearer = [&](SpeleoVec3 a, SpeleoVec3 b) {
            return length(a - crawler.at) < length(b - crawler.at);
        };
        crawler.ahead.assign(std::min_element(points.begin(), points.end(), is_nearer), points.end());
    }

    static void crawl(Crawler& crawler, double metres) {
        while (!crawler.ahead.empty() && metres > 0) {
            const SpeleoVec3 gap = crawler.ahead.front() - crawler.at;
            crawler.at = crawler.at + unit(gap) * std::fmin(metres, length(gap));
            if ((metres -= length(gap)) >= 0) crawler.ahead.pop_front();
        }
    }

    std::vector<Crawler> all_;
    std::optional<SpeleoTicket> ticket_;
    double waited_ = 0;
};
