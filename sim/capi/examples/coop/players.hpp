// A host, its clients, and what they send each other.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <speleo.hpp>
#include <string>

#include "link.hpp"

using Bytes = std::vector<uint8_t>;

// From a client: an edit that it has predicted.
struct Wish {
    SpeleoEditDef edit;
    SpeleoTicket prediction;
};

// From the host: records, with the predictions that they answer.
struct Update {
    std::vector<Bytes> records;
    std::vector<SpeleoTicket> answered;
};

struct Connection {
    Link<Wish> wishes;
    Link<Update> updates;
};

class Host {
public:
    explicit Host(const speleo::Spec& spec) : world(spec) {}

    // What the guest has missed may be the whole world. In timed frames it is encoded on another thread.
    void admit(Connection& connection) {
        guests_.push_back({&connection, std::nullopt, {}});
        joining_[world.request_records(0)] = &guests_.back();
    }

    void run(int frame) {
        for (Guest& guest : guests_) {
            while (const auto wish = guest.connection->wishes.receive(frame)) take(guest, *wish);
        }
        // A wish is answered once it has an outcome, whether that made it or refused it.
        for (const SpeleoOutcome& outcome : speleo::outcomes(world.step(SPELEO_LOCKSTEP))) {
            const auto waiting = waiting_.extract(outcome.ticket);
            if (waiting) waiting.mapped().first->answered.push_back(waiting.mapped().second);
            if (const auto joining = joining_.extract(outcome.ticket))
                send(*joining.mapped(), speleo::records(outcome), outcome.sequence, frame);
        }
        const speleo::View view = world.view();
        const uint64_t latest = view.info().sequence;
        for (Guest& guest : guests_) {
            if (guest.sent && (*guest.sent < latest || !guest.answered.empty()))
                send(guest, view.records(*guest.sent), latest, frame);
        }
    }

    speleo::World world;

private:
    struct Guest {
        Connection* connection;
        std::optional<uint64_t> sent;  // the sequence number that it will have, once it has joined
        std::vector<SpeleoTicket> answered;
    };

    static void send(Guest& guest, speleo::Span<SpeleoBytes> records, uint64_t sequence, int frame) {
        Update update{{}, std::exchange(guest.answered, {})};
        for (const SpeleoBytes& record : records) update.records.emplace_back(record.data, record.data + record.size);
        guest.connection->updates.send(frame, std::move(update));
        guest.sent = sequence;
    }

    // A game checks its own rules here, such as the player's reach.
    void take(Guest& guest, const Wish& wish) {
        try {
            waiting_[world.edit(wish.edit)] = {&guest, wish.prediction};
        } catch (const speleo::Error&) {
            guest.answered.push_back(wish.prediction);
        }
    }

    std::deque<Guest> guests_;
    std::map<SpeleoTicket, Guest*> joining_;
    std::map<SpeleoTicket, std::pair<Guest*, SpeleoTicket>> waiting_;
};

class Client {
public:
    explicit Client(const speleo::Spec& spec) : world(spec) {}

    void dig(const SpeleoEditDef& edit, int frame) {
        connection.wishes.send(frame, {edit, world.predict(edit)});
        in_flight++;
    }

    void run(int frame) {
        while (const auto update = connection.updates.receive(frame)) take(*update);
        for (const SpeleoOutcome& outcome : speleo::outcomes(world.step(SPELEO_LOCKSTEP))) {
            if (outcome.status != SPELEO_STATUS_OK)
                throw std::runtime_error(std::string(speleo::text(outcome.message)));
        }
    }

    speleo::World world;
    Connection connection;
    bool has_joined = false;
    size_t in_flight = 0;

private:
    void take(const Update& update) {
        has_joined = true;
        std::vector<SpeleoBytes> records;
        for (const Bytes& record : update.records) records.push_back({record.data(), record.size()});
        world.apply_and_retire(records, update.answered);
        in_flight -= update.answered.size();
    }
};
