// read_tracy PORT: connects to a program on loopback as Tracy does, and listens until it exits.
//
// It prints a line for each zone, plot value and frame: the kind, the name, and the zone's text or
// the value, with tabs between. It fails if zones nest, or if begins and ends do not alternate.
#include <arpa/inet.h>
#include <lz4.h>

#include <common/TracyProtocol.hpp>
#include <common/TracyQueue.hpp>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

using namespace tracy;

static void require(bool condition, const char* problem) {
    if (condition) return;
    std::fprintf(stderr, "read_tracy: %s\n", problem);
    std::exit(1);
}

struct Connection {
    int socket = ::socket(AF_INET, SOCK_STREAM, 0);

    bool read(void* to, size_t size) const { return recv(socket, to, size, MSG_WAITALL) == ssize_t(size); }
    // A program that has exited shows in the next read.
    void write(const void* from, size_t size) const { send(socket, from, size, MSG_NOSIGNAL); }

    explicit Connection(uint16_t port) {
        const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
        require(connect(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0, "cannot connect");
        const uint32_t version = ProtocolVersion;
        write(HandshakeShibboleth, HandshakeShibbolethSize);
        write(&version, sizeof version);
        HandshakeStatus status;
        require(read(&status, sizeof status) && status == HandshakeWelcome, "it speaks another version");
        WelcomeMessage welcome;
        OnDemandPayloadMessage so_far;
        require(read(&welcome, sizeof welcome) && welcome.flags & WelcomeFlag::OnDemand, "it is not on demand");
        require(read(&so_far, sizeof so_far), "its welcome is cut short");
    }
};

// Names come as addresses in the program, which answers questions about them.
struct Row {
    const char* kind;
    uint64_t address;
    std::string detail;
};

struct Reader {
    Connection connection;
    std::vector<Row> rows{};
    std::set<uint64_t> asked{};
    std::map<uint64_t, std::string> names{};
    // Source locations are described in the order of the questions. Each gives its name's address.
    std::vector<uint64_t> locations{};
    std::map<uint64_t, uint64_t> name_addresses{};
    std::map<uint32_t, std::optional<Row>> open_zones{};
    uint32_t thread = 0;
    bool is_in_frame = false;
    std::string last_text{};

    void ask(ServerQuery query, uint64_t address) const {
        const ServerQueryPacket packet{query, address, 0};
        connection.write(&packet, sizeof packet);
    }

    bool ask_once(ServerQuery query, uint64_t address) {
        const bool is_new = asked.insert(address).second;
        if (is_new) ask(query, address);
        return is_new;
    }

    void take(const QueueItem& item, const std::string& text) {
        std::optional<Row>& zone = open_zones[thread];
        switch (item.hdr.type) {
            case QueueType::ThreadContext: thread = item.threadCtx.thread; break;
            case QueueType::SingleStringData: last_text = text; break;
            case QueueType::ZoneBegin:
                require(!zone, "a zone begins inside another");
                zone = Row{"zone", item.zoneBegin.srcloc, ""};
                if (ask_once(ServerQuerySourceLocation, zone->address)) locations.push_back(zone->address);
                break;
            case QueueType::ZoneText:
                require(zone.has_value(), "a text is in no zone");
                zone->detail = last_text;
                break;
            case QueueType::ZoneEnd:
                require(zone.has_value(), "a zone ends that has not begun");
                rows.push_back(*zone);
                zone.reset();
                break;
            case QueueType::SourceLocation:
                name_addresses[locations.at(name_addresses.size())] = item.srcloc.name;
                ask_once(ServerQueryString, item.srcloc.name);
                break;
            case QueueType::FrameMarkMsgStart:
                require(!is_in_frame, "a frame begins inside another");
                is_in_frame = true;
                break;
            case QueueType::FrameMarkMsgEnd:
                require(is_in_frame, "a frame ends that has not begun");
                is_in_frame = false;
                rows.push_back({"frame", item.frameMark.name, ""});
                ask_once(ServerQueryFrameName, item.frameMark.name);
                break;
            case QueueType::PlotDataDouble:
                rows.push_back({"plot", item.plotDataDouble.name, std::to_string(item.plotDataDouble.val)});
                ask_once(ServerQueryPlotName, item.plotDataDouble.name);
                break;
            case QueueType::StringData:
            case QueueType::PlotName:
            case QueueType::FrameName: names[uint64_t{item.stringTransfer.ptr}] = text; break;
            // An exiting program answers questions until it is told that there are no more.
            case QueueType::Terminate: ask(ServerQueryTerminate, 0); break;
            default: break;
        }
    }

    void take_block(const char* at, const char* end) {
        while (at < end) {
            QueueItem item;
            const auto type = QueueType(*at);
            require(type < QueueType::NUM_TYPES, "an item is of no known type");
            std::memcpy(&item, at, QueueDataSize[size_t(type)]);
            at += QueueDataSize[size_t(type)];
            uint16_t length = 0;
            if (type >= QueueType::StringData || type == QueueType::SingleStringData) {
                std::memcpy(&length, at, sizeof length);
                at += sizeof length;
            }
            take(item, std::string(at, length));
            at += length;
        }
    }
};

int main(int count, char** arguments) {
    require(count == 2, "give the port");
    Reader reader{Connection(uint16_t(std::atoi(arguments[1])))};

    // A block may repeat parts of the last 64 KiB before it.
    constexpr size_t WINDOW = 64 * 1024;
    std::string packed, block(TargetFrameSize, 0), history;
    for (lz4sz_t size; reader.connection.read(&size, sizeof size);) {
        packed.resize(size);
        if (!reader.connection.read(packed.data(), size)) break;
        const int length = LZ4_decompress_safe_usingDict(packed.data(), block.data(), int(size), TargetFrameSize,
                                                         history.data(), int(history.size()));
        require(length >= 0, "a block is damaged");
        reader.take_block(block.data(), block.data() + length);
        history.append(block, 0, size_t(length));
        if (history.size() > WINDOW) history.erase(0, history.size() - WINDOW);
    }
    for (const Row& row : reader.rows) {
        const auto located = reader.name_addresses.find(row.address);
        const uint64_t name = located == reader.name_addresses.end() ? row.address : located->second;
        std::printf("%s\t%s\t%s\n", row.kind, reader.names[name].c_str(), row.detail.c_str());
    }
}
