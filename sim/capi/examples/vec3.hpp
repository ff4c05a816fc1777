// The little arithmetic that the hosts do on points.
#pragma once

#include <cmath>
#include <speleo.hpp>

constexpr SpeleoVec3 UP{0, 0, 1};

inline SpeleoVec3 operator+(SpeleoVec3 a, SpeleoVec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline SpeleoVec3 operator*(SpeleoVec3 a, double by) { return {a.x * by, a.y * by, a.z * by}; }
inline SpeleoVec3 operator-(SpeleoVec3 a, SpeleoVec3 b) { return a + b * -1; }
inline double dot(SpeleoVec3 a, SpeleoVec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline double length(SpeleoVec3 a) { return std::sqrt(dot(a, a)); }
inline SpeleoVec3 unit(SpeleoVec3 a) { return length(a) > 0 ? a * (1 / length(a)) : a; }
inline SpeleoVec3 level(SpeleoVec3 a) { return {a.x, a.y, 0}; }
