// What makes this host a test. A game needs none of it.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <string_view>

#include "../vec3.hpp"

inline void require(bool holds, const char* fault) {
    if (!holds) throw std::runtime_error(fault);
}

inline void require(bool holds, const char* fault, SpeleoVec3 at) {
    if (holds) return;
    char place[100];
    std::snprintf(place, sizeof place, " at (%.2f, %.2f, %.2f)", at.x, at.y, at.z);
    throw std::runtime_error(fault + std::string(place));
}

// Keeps a body out of rock by the density field, which knows nothing of Jolt or of the meshes.
struct DepthCheck {
    const char* fault;
    double limit;  // metres
    double deepest = 0;

    void operator()(const speleo::View& view, SpeleoVec3 at) {
        deepest = std::max(deepest, -view.sample(at).density);
        require(deepest < limit, fault, at);
    }
};

// A host may read a mesh's arrays in place, up to the frame that removes it. Jolt copies them, so
// this reads them again at that last moment.
class ArrayCheck {
public:
    void operator()(const SpeleoEvents& events) {
        for (SpeleoMeshId id : speleo::meshes_removed(events)) {
            const auto gone = held_.extract(id);
            require(!gone.empty(), "a mesh was removed that had not been added");
            const auto& [mesh, hash] = gone.mapped();
            require(hash_of(mesh) == hash, "a resident mesh's arrays changed", mesh.origin);
        }
        for (const SpeleoMesh& mesh : speleo::meshes_added(events)) held_[mesh.id] = {mesh, hash_of(mesh)};
    }

private:
    template <class T>
    static size_t hash_of(speleo::Span<T> all) {
        return std::hash<std::string_view>()(
            {reinterpret_cast<const char*>(all.data()), all.size() * sizeof(T)});
    }
    static size_t hash_of(const SpeleoMesh& mesh) {
        return hash_of(speleo::vertices(mesh)) ^ hash_of(speleo::indices(mesh));
    }

    std::map<SpeleoMeshId, std::pair<SpeleoMesh, size_t>> held_;
};
