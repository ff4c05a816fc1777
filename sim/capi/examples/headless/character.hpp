// A Jolt character with the size, step and slope of the world's walker.
#pragma once

#include "physics.hpp"

#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/RotatedTranslatedShape.h>

class Character {
public:
    Character(Physics& physics, const SpeleoMover& walker, SpeleoVec3 feet) : physics_(physics) {
        const float radius = float(walker.radius), half_height = float(walker.height / 2);
        const JPH::Vec3 up = to_direction(UP);
        JPH::CharacterVirtualSettings settings;
        // Jolt's capsule lies along Y, around its middle.
        settings.mShape =
            new JPH::RotatedTranslatedShape(up * half_height, JPH::Quat::sFromTo(JPH::Vec3::sAxisY(), up),
                                            new JPH::CapsuleShape(half_height - radius, radius));
        settings.mUp = up;
        settings.mSupportingVolume = JPH::Plane(up, -radius);
        settings.mMaxSlopeAngle = JPH::DegreesToRadians(float(walker.slope));
        // Every triangle faces the air, so a wrongly wound one would let the character through.
        settings.mBackFaceMode = JPH::EBackFaceMode::IgnoreBackFaces;
        // Each tile is a body of its own, so Jolt cannot know that the edges between tiles are smooth.
        settings.mEnhancedInternalEdgeRemoval = true;
        body_ = new JPH::CharacterVirtual(&settings, to_position(feet), JPH::Quat::sIdentity(),
                                          &physics.system());
        stairs_.mWalkStairsStepUp = up * float(walker.step);
        stairs_.mStickToFloorStepDown = -up * float(walker.step);
    }

    // `velocity` is level. Gravity and the rock do the rest.
    void walk(SpeleoVec3 velocity, float seconds) {
        const JPH::Vec3 gravity = physics_.system().GetGravity();
        const float rise = is_standing() ? 0 : body_->GetLinearVelocity().GetZ();
        body_->SetLinearVelocity(to_direction(velocity + UP * rise) + gravity * seconds);
        body_->ExtendedUpdate(seconds, gravity, stairs_, {}, {}, {}, {}, physics_.scratch());
    }

    SpeleoVec3 feet() const { return from_position(body_->GetPosition()); }
    bool is_standing() const { return body_->GetGroundState() == JPH::CharacterBase::EGroundState::OnGround; }

private:
    Physics& physics_;
    JPH::Ref<JPH::CharacterVirtual> body_;
    JPH::CharacterVirtual::ExtendedUpdateSettings stairs_;
};
