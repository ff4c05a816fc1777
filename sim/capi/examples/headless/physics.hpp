// A Bullet world that mirrors Speleo's collision meshes, and one capsule in it.
#pragma once

#include <btBulletDynamicsCommon.h>

#include <map>

#include "../vec3.hpp"

inline btVector3 to_bullet(SpeleoVec3 a) { return {btScalar(a.x), btScalar(a.y), btScalar(a.z)}; }
inline SpeleoVec3 from_bullet(const btVector3& a) { return {a.x(), a.y(), a.z()}; }

// One tile. Bullet reads Speleo's own arrays, which live for as long as the mesh is resident.
struct Ground : btTriangleCallback {
    explicit Ground(const SpeleoMesh& mesh) {
        btIndexedMesh part;
        part.m_numTriangles = int(mesh.index_count / 3);
        part.m_triangleIndexBase = reinterpret_cast<const unsigned char*>(mesh.indices);
        part.m_triangleIndexStride = 3 * sizeof(uint32_t);
        part.m_numVertices = int(mesh.vertex_count);
        part.m_vertexBase = reinterpret_cast<const unsigned char*>(mesh.vertices);
        part.m_vertexStride = sizeof(SpeleoVertex);
        part.m_vertexType = PHY_FLOAT;
        triangles.addIndexedMesh(part);
        shape = std::make_unique<btBvhTriangleMeshShape>(&triangles, true);
        object.setCollisionShape(shape.get());
        object.getWorldTransform().setOrigin(to_bullet(mesh.origin));

        const float *low = mesh.bounds_min, *high = mesh.bounds_max;
        shape->processAllTriangles(this, {low[0], low[1], low[2]}, {high[0], high[1], high[2]});
    }

    // Bullet reports no bad triangle: it makes no contact with one whose normal is this short. So
    // count those that its tree gives back and that it will collide with.
    void processTriangle(btVector3* corners, int, int) override {
        const btVector3 normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
        accepted += normal.length() >= SIMD_EPSILON;
    }

    btTriangleIndexVertexArray triangles;
    std::unique_ptr<btBvhTriangleMeshShape> shape;
    btCollisionObject object;
    size_t accepted = 0;
};

class Physics {
public:
    Physics(SpeleoVec3 feet, double radius, double height)
        : half_height_(height / 2),
          capsule_(btScalar(radius), btScalar(height - 2 * radius)),
          body_(80, nullptr, &capsule_) {
        body_.getWorldTransform().setOrigin(to_bullet(feet + UP * (half_height_ + 0.2)));
        body_.setAngularFactor(0);
        body_.setFriction(0);
        body_.setActivationState(DISABLE_DEACTIVATION);
        world_.setGravity({0, 0, -9.81f});
        world_.setForceUpdateAllAabbs(false);
        world_.addRigidBody(&body_);
    }

    void apply(const SpeleoEvents& events) {
        for (SpeleoMeshId id : speleo::meshes_removed(events)) {
            if (auto gone = grounds_.extract(id)) world_.removeCollisionObject(&gone.mapped().object);
        }
        for (const SpeleoMesh& mesh : speleo::meshes_added(events)) {
            if (!(mesh.flags & SPELEO_MESH_COLLISION)) continue;
            Ground& ground = grounds_.try_emplace(mesh.id, mesh).first->second;
            world_.addCollisionObject(&ground.object, btBroadphaseProxy::StaticFilter,
                                      btBroadphaseProxy::DefaultFilter);
            triangles += mesh.index_count / 3;
            rejected += mesh.index_count / 3 - ground.accepted;
        }
    }

    // Moves on by one tick. The body is given a level velocity, and gravity and the rock do the rest.
    void tick(SpeleoVec3 velocity, bool hop) {
        velocity.z = hop ? 3.5 : std::fmin(body_.getLinearVelocity().z(), 3.5);
        body_.setLinearVelocity(to_bullet(velocity));
        world_.stepSimulation(1.0f / 60, 0);
    }

    SpeleoVec3 middle() const { return from_bullet(body_.getWorldTransform().getOrigin()); }
    SpeleoVec3 feet() const { return middle() - UP * half_height_; }

    size_t triangles = 0, rejected = 0;

private:
    // The Bullet world comes last, since it must go before the things in it.
    double half_height_;
    btCapsuleShapeZ capsule_;
    btRigidBody body_;
    std::map<SpeleoMeshId, Ground> grounds_;
    btDefaultCollisionConfiguration configuration_;
    btCollisionDispatcher dispatcher_{&configuration_};
    btDbvtBroadphase broadphase_;
    btSequentialImpulseConstraintSolver solver_;
    btDiscreteDynamicsWorld world_{&dispatcher_, &broadphase_, &solver_, &configuration_};
};
