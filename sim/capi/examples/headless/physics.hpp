// A Jolt world with a static body for each collision mesh, and a dynamic one for each fallen piece.
#pragma once

#include "jolt.hpp"

#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/BroadPhase/ObjectVsBroadPhaseLayerFilterTable.h>
#include <Jolt/Physics/Collision/ObjectLayerPairFilterTable.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/PhysicsSystem.h>

#include <map>

class Physics {
public:
    Physics() {
        layers_.MapObjectToBroadPhaseLayer(GROUND, JPH::BroadPhaseLayer(GROUND));
        layers_.MapObjectToBroadPhaseLayer(MOVING, JPH::BroadPhaseLayer(MOVING));
        pairs_.EnableCollision(MOVING, GROUND);
        pairs_.EnableCollision(MOVING, MOVING);
        filter_.emplace(layers_, LAYER_COUNT, pairs_, LAYER_COUNT);
        system_.Init(MAX_BODIES, 0, MAX_CONTACTS, MAX_CONTACTS, layers_, *filter_, pairs_);
        system_.SetGravity(to_direction(UP * -9.81));
    }

    void mirror_meshes(const SpeleoEvents& events) {
        for (SpeleoMeshId id : speleo::meshes_removed(events)) {
            if (const auto gone = ground_.extract(id)) remove(gone.mapped());
        }
        for (const SpeleoMesh& mesh : speleo::meshes_added(events)) {
            if (mesh.flags & SPELEO_MESH_COLLISION) ground_[mesh.id] = add_ground(mesh);
        }
    }

    // Jolt does not collide one mesh shape with another, so a piece falls as its convex hull.
    JPH::BodyID add_piece(const SpeleoPiece& piece) {
        JPH::ConvexHullShapeSettings hull;
        for (const SpeleoVertex& vertex : speleo::Span(piece.vertices, piece.vertex_count))
            hull.mPoints.emplace_back(vertex.position[0], vertex.position[1], vertex.position[2]);
        JPH::BodyCreationSettings body(built(hull), to_position(piece.origin), JPH::Quat::sIdentity(),
                                       JPH::EMotionType::Dynamic, MOVING);
        body.mOverrideMassProperties = JPH::EOverrideMassProperties::CalculateInertia;
        body.mMassPropertiesOverride.mMass = float(piece.cubic_metres * ROCK_DENSITY);
        // The ground has no thickness, so a small, fast piece could step over it.
        body.mMotionQuality = JPH::EMotionQuality::LinearCast;
        body.mFriction = 0.8f;
        return add(body);
    }

    // Jolt lets a sleeping body hang where its support was, so this wakes those near by.
    void remove(JPH::BodyID id) {
        JPH::AABox near_by = bodies().GetTransformedShape(id).GetWorldSpaceBounds();
        near_by.ExpandBy(JPH::Vec3::sReplicate(0.1f));
        bodies().RemoveBody(id);
        bodies().DestroyBody(id);
        bodies().ActivateBodiesInAABox(near_by, {}, {});
    }

    void step(float seconds, JPH::JobSystem& jobs) {
        if (system_.Update(seconds, 1, &scratch_, &jobs) != JPH::EPhysicsUpdateError::None)
            throw std::runtime_error("Jolt has no room for its contacts");
    }

    SpeleoVec3 middle(JPH::BodyID id) { return from_position(bodies().GetCenterOfMassPosition(id)); }
    JPH::PhysicsSystem& system() { return system_; }
    JPH::TempAllocator& scratch() { return scratch_; }

    // Jolt silently leaves degenerate and repeated triangles out of a shape, which makes holes.
    size_t triangles_given = 0, triangles_kept = 0;

private:
    enum Layer : uint8_t { GROUND, MOVING, LAYER_COUNT };
    static constexpr JPH::uint MAX_BODIES = 16384, MAX_CONTACTS = 1024;
    static constexpr double ROCK_DENSITY = 2600;  // kilograms a cubic metre

    JPH::BodyID add_ground(const SpeleoMesh& mesh) {
        JPH::VertexList points;
        for (const SpeleoVertex& vertex : speleo::vertices(mesh))
            points.emplace_back(vertex.position[0], vertex.position[1], vertex.position[2]);
        JPH::IndexedTriangleList triangles;
        for (size_t first = 0; first < mesh.index_count; first += 3)
            triangles.emplace_back(mesh.indices[first], mesh.indices[first + 1], mesh.indices[first + 2], 0);
        JPH::MeshShapeSettings settings(std::move(points), std::move(triangles));
        // A tile that is being drilled is built again in every frame.
        settings.mBuildQuality = JPH::MeshShapeSettings::EBuildQuality::FavorBuildSpeed;

        const JPH::RefConst<JPH::Shape> shape = built(settings);
        triangles_given += mesh.index_count / 3;
        triangles_kept += shape->GetStats().mNumTriangles;
        JPH::BodyCreationSettings body(shape, to_position(mesh.origin), JPH::Quat::sIdentity(),
                                       JPH::EMotionType::Static, GROUND);
        body.mFriction = 0.8f;
        return add(body);
    }

    static JPH::RefConst<JPH::Shape> built(const JPH::ShapeSettings& settings) {
        const JPH::ShapeSettings::ShapeResult result = settings.Create();
        if (result.HasError())
            throw std::runtime_error(("Jolt refused a shape: " + result.GetError()).c_str());
        return result.Get().GetPtr();
    }

    JPH::BodyID add(const JPH::BodyCreationSettings& body) {
        const JPH::BodyID id = bodies().CreateAndAddBody(body, JPH::EActivation::Activate);
        if (id.IsInvalid()) throw std::runtime_error("Jolt has no room for another body");
        return id;
    }

    JPH::BodyInterface& bodies() { return system_.GetBodyInterface(); }

    JPH::BroadPhaseLayerInterfaceTable layers_{LAYER_COUNT, LAYER_COUNT};
    JPH::ObjectLayerPairFilterTable pairs_{LAYER_COUNT};
    std::optional<JPH::ObjectVsBroadPhaseLayerFilterTable> filter_;  // it copies the two, once filled
    JPH::TempAllocatorImpl scratch_{8 << 20};
    JPH::PhysicsSystem system_;
    std::map<SpeleoMeshId, JPH::BodyID> ground_;
};
