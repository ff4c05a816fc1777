// Times Recast's usual build of tiles of 8 m, each with a border. Each comes on the standard input as a 32-bit count and
// that many triangles of nine floats, with Y up. Prints the seconds for all, and the polygons.
#include <Recast.h>

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <vector>

constexpr float CELL = 0.25f, SIDE = 8, SLOPE = 45;
// The default walker, in cells.
constexpr int HEIGHT = 7, CLIMB = 2, RADIUS = 1;
constexpr int BORDER = RADIUS + 3, WIDTH = 32 + 2 * BORDER;
constexpr float PAD = BORDER * CELL;

static int polygons_of(const std::vector<float>& corners) {
    const int count = int(corners.size() / 9);
    std::vector<int> indices(corners.size() / 3);
    for (size_t index = 0; index < indices.size(); index++) indices[index] = int(index);
    std::vector<unsigned char> areas(size_t(count), 0);
    const float low[3] = {-PAD, 0, -PAD}, high[3] = {SIDE + PAD, SIDE + HEIGHT * CELL, SIDE + PAD};
    rcContext context(false);
    rcHeightfield field;
    rcCompactHeightfield compact;
    rcContourSet contours;
    rcPolyMesh mesh;
    rcPolyMeshDetail* detail = rcAllocPolyMeshDetail();
    rcCreateHeightfield(&context, field, WIDTH, WIDTH, low, high, CELL, CELL);
    rcMarkWalkableTriangles(&context, SLOPE, corners.data(), 3 * count, indices.data(), count, areas.data());
    rcRasterizeTriangles(&context, corners.data(), areas.data(), count, field, CLIMB);
    rcFilterLowHangingWalkableObstacles(&context, CLIMB, field);
    rcFilterLedgeSpans(&context, HEIGHT, CLIMB, field);
    rcFilterWalkableLowHeightSpans(&context, HEIGHT, field);
    rcBuildCompactHeightfield(&context, HEIGHT, CLIMB, field, compact);
    rcErodeWalkableArea(&context, RADIUS, compact);
    rcBuildDistanceField(&context, compact);
    rcBuildRegions(&context, compact, BORDER, 8, 20);
    rcBuildContours(&context, compact, 1.3f, 48, contours);
    rcBuildPolyMesh(&context, contours, 6, mesh);
    rcBuildPolyMeshDetail(&context, mesh, compact, 6 * CELL, CELL, *detail);
    rcFreePolyMeshDetail(detail);
    return mesh.npolys;
}

int main() {
    std::vector<std::vector<float>> tiles;
    for (uint32_t count; std::fread(&count, sizeof count, 1, stdin) == 1;) {
        std::vector<float>& corners = tiles.emplace_back(9 * size_t(count));
        if (std::fread(corners.data(), sizeof(float), corners.size(), stdin) != corners.size()) return 1;
    }
    const auto start = std::chrono::steady_clock::now();
    int polygons = 0;
    for (const auto& corners : tiles) polygons += polygons_of(corners);
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    std::printf("%f %d\n", time.count(), polygons);
}
