// One direction of a mock connection: reliable, in order, and late.
#pragma once

#include <deque>
#include <optional>
#include <utility>

// 150 ms, at 60 frames a second.
constexpr int DELAY_FRAMES = 9;

template <class Message>
class Link {
public:
    void send(int frame, Message message) { flying_.emplace_back(frame + DELAY_FRAMES, std::move(message)); }

    std::optional<Message> receive(int frame) {
        if (flying_.empty() || flying_.front().first > frame) return std::nullopt;
        Message message = std::move(flying_.front().second);
        flying_.pop_front();
        return message;
    }

private:
    std::deque<std::pair<int, Message>> flying_;
};
