// What Speleo has handed out, on the GPU. All is drawn relative to the eye, so floats stay small.
#pragma once

#include <algorithm>
#include <array>
#include <map>

#include "creatures.hpp"
#include "gl.hpp"

constexpr const char* VERTEX_SHADER = R"(#version 120
attribute float rock;
uniform vec4 rock_colors[64];
varying vec3 place, normal;
varying vec4 color;
void main() {
    place = (gl_ModelViewMatrix * gl_Vertex).xyz;
    normal = gl_NormalMatrix * gl_Normal;
    color = rock < 0.0 ? gl_Color : rock_colors[int(min(rock, 63.0))];
    gl_Position = gl_ModelViewProjectionMatrix * gl_Vertex;
})";

// A lamp a little above the eye. The alpha of `fog` is its density for each metre.
constexpr const char* FRAGMENT_SHADER = R"(#version 120
uniform vec4 fog, ambient;
varying vec3 place, normal;
varying vec4 color;
void main() {
    float range = length(place);
    float lamp = abs(dot(normalize(normal), normalize(vec3(0.5, 1.0, 0.0) - place))) / (1.0 + range * range / 300.0);
    vec3 lit = mix(fog.rgb, color.rgb * (ambient.rgb + lamp), exp(-range * fog.a));
    gl_FragColor = vec4(pow(lit, vec3(1.0 / 2.2)), color.a);
})";

class Scene {
public:
    void apply(const SpeleoEvents& events) {
        for (SpeleoMeshId id : speleo::meshes_removed(events)) {
            gl::DeleteBuffers()(2, tiles_.extract(id).mapped().buffers);
        }
        for (const SpeleoMesh& mesh : speleo::meshes_added(events)) {
            Tile& tile = tiles_[mesh.id] = {mesh, {}};
            gl::GenBuffers()(2, tile.buffers);
            bind(tile);
            gl::BufferData()(GL_ARRAY_BUFFER, GLsizeiptr(mesh.vertex_count * sizeof(SpeleoVertex)),
                             mesh.vertices, GL_STATIC_DRAW);
            gl::BufferData()(GL_ELEMENT_ARRAY_BUFFER, GLsizeiptr(mesh.index_count * 4), mesh.indices,
                             GL_STATIC_DRAW);
        }
        for (uint64_t id : speleo::props_removed(events)) props_.erase(id);
        for (const SpeleoProp& prop : speleo::props_added(events)) {
            props_[prop.id] = {prop, std::hash<std::string_view>()(speleo::text(prop.kind))};
        }
    }

    size_t triangles() const {
        size_t count = 0;
        for (const auto& [id, tile] : tiles_) count += tile.mesh.index_count / 3;
        return count;
    }

    void draw(const speleo::View& view, const Player& player, const Creatures& creatures, double aspect) {
        gl::UseProgram()(program_);
        const SpeleoPlace place = view.place(player.eye);
        set_light(view, place);
        glMatrixMode(GL_PROJECTION);
        glLoadIdentity();
        glFrustum(-0.07 * aspect, 0.07 * aspect, -0.07, 0.07, 0.1, 400);
        glMatrixMode(GL_MODELVIEW);
        glLoadIdentity();
        glRotated(-90 - player.pitch * DEGREES, 1, 0, 0);
        glRotated(90 - player.yaw * DEGREES, 0, 0, 1);
        glEnable(GL_DEPTH_TEST);
        draw_tiles(player);
        gl::VertexAttrib1f()(rock_, -1);
        for (const auto& [id, prop] : props_) draw_prop(prop.first, prop.second, player.eye);
        for (const auto& crawler : creatures.all()) draw_crawler(crawler.at - player.eye);
        if (place.has_water) draw_water(place, player.eye);
        glDisable(GL_DEPTH_TEST);
        gl::UseProgram()(0);
    }

private:
    static constexpr double DEGREES = 57.29577951308232;
    struct Tile {
        SpeleoMesh mesh;
        GLuint buffers[2];
    };

    static void bind(const Tile& tile) {
        gl::BindBuffer()(GL_ARRAY_BUFFER, tile.buffers[0]);
        gl::BindBuffer()(GL_ELEMENT_ARRAY_BUFFER, tile.buffers[1]);
    }

    static void push_at(SpeleoVec3 offset) {
        glPushMatrix();
        glTranslated(offset.x, offset.y, offset.z);
    }

    void set_light(const speleo::View& view, const SpeleoPlace& place) const {
        std::array<float, 4 * 64> rocks{};
        for (size_t number = 0; number < std::min<size_t>(view.info().rock_count, 64); number++) {
            std::copy_n(view.rock(number).color, 4, &rocks[4 * number]);
        }
        const float* tint = place.is_submerged ? place.water_color : place.fog_color;
        const float fog[4] = {tint[0], tint[1], tint[2],
                              place.is_submerged ? 0.1f : float(place.fog_density) / 16};
        float ambient[4];
        for (int part = 0; part < 4; part++)
            ambient[part] = place.ambient_color[part] * float(place.ambient_intensity);
        gl::Uniform4fv()(gl::GetUniformLocation()(program_, "rock_colors"), 64, rocks.data());
        gl::Uniform4fv()(gl::GetUniformLocation()(program_, "fog"), 1, fog);
        gl::Uniform4fv()(gl::GetUniformLocation()(program_, "ambient"), 1, ambient);
        glClearColor(std::pow(fog[0], 0.4545f), std::pow(fog[1], 0.4545f), std::pow(fog[2], 0.4545f), 1);
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    }

    void draw_tiles(const Player& player) const {
        const auto field = [](size_t offset) { return reinterpret_cast<const void*>(offset); };
        glEnable(GL_CULL_FACE);
        glEnableClientState(GL_VERTEX_ARRAY);
        glEnableClientState(GL_NORMAL_ARRAY);
        gl::EnableVertexAttribArray()(rock_);
        for (const auto& [id, tile] : tiles_) {
            const float *low = tile.mesh.bounds_min, *high = tile.mesh.bounds_max;
            const SpeleoVec3 offset = tile.mesh.origin - player.eye, from{low[0], low[1], low[2]},
                             to{high[0], high[1], high[2]};
            if (dot(offset + (from + to) * 0.5, player.forward()) < -length(to - from) / 2)
                continue;  // behind the eye
            bind(tile);
            glVertexPointer(3, GL_FLOAT, sizeof(SpeleoVertex), field(offsetof(SpeleoVertex, position)));
            glNormalPointer(GL_SHORT, sizeof(SpeleoVertex), field(offsetof(SpeleoVertex, normal)));
            gl::VertexAttribPointer()(rock_, 1, GL_UNSIGNED_BYTE, GL_FALSE, sizeof(SpeleoVertex),
                                      field(offsetof(SpeleoVertex, rock)));
            push_at(offset);
            glDrawElements(GL_TRIANGLES, GLsizei(tile.mesh.index_count), GL_UNSIGNED_INT, nullptr);
            glPopMatrix();
        }
        gl::DisableVertexAttribArray()(rock_);
        glDisable(GL_CULL_FACE);
    }

    // There are no assets here, so each prop is a double spike, coloured by a hash of its kind.
    static void draw_prop(const SpeleoProp& prop, size_t kind, SpeleoVec3 eye) {
        const float* turn = prop.rotation;
        push_at(prop.position - eye);
        glRotated(2 * std::acos(std::clamp(turn[3], -1.f, 1.f)) * DEGREES, turn[0], turn[1], turn[2]);
        glScalef(prop.scale, prop.scale, prop.scale);
        const auto shade = [&](int shift) { return 0.15f + float(kind >> shift & 7) / 14; };
        glColor3f(shade(0), shade(3), shade(6));
        draw_spike(0.15f, 0.45f);
        glPopMatrix();
    }

    static void draw_crawler(SpeleoVec3 offset) {
        push_at(offset);
        glColor3f(1, 0.05f, 0.02f);
        draw_spike(float(Creatures::RADIUS), float(Creatures::RADIUS));
        glPopMatrix();
    }

    static void draw_spike(float radius, float half_length) {
        glBegin(GL_TRIANGLES);
        for (int face = 0; face < 8; face++) {
            const float x = face & 1 ? 1 : -1, y = face & 2 ? 1 : -1, z = face & 4 ? 1 : -1;
            glNormal3f(x, y, z * radius / half_length);
            glVertex3f(x * radius, 0, 0);
            glVertex3f(0, y * radius, 0);
            glVertex3f(0, 0, z * half_length);
        }
        glEnd();
    }

    static void draw_water(const SpeleoPlace& place, SpeleoVec3 eye) {
        push_at(UP * (place.water_height - eye.z));
        glEnable(GL_BLEND);
        glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
        glColor4fv(place.water_color);
        glNormal3f(0, 0, 1);
        glRectf(-300, -300, 300, 300);
        glDisable(GL_BLEND);
        glPopMatrix();
    }

    GLuint program_ = gl::program(VERTEX_SHADER, FRAGMENT_SHADER);
    GLuint rock_ = GLuint(gl::GetAttribLocation()(program_, "rock"));
    std::map<SpeleoMeshId, Tile> tiles_;
    std::map<uint64_t, std::pair<SpeleoProp, size_t>> props_;
};
