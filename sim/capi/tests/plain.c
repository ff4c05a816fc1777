/* A host in plain C99, and the sizes that ABI version 1 fixed on 64-bit targets. */
#include <speleo.h>
#include <stdio.h>

#define SIZE(type, bytes) typedef char type##_keeps_its_size[sizeof(void*) != 8 || sizeof(type) == bytes ? 1 : -1]
/* A def may grow at its end. */
#define LAST(type, field, byte) typedef char type##_keeps_its_fields[sizeof(void*) != 8 || offsetof(type, field) == byte ? 1 : -1]

LAST(SpeleoEditDef, material, 136);
LAST(SpeleoPoolDef, user, 24);
LAST(SpeleoViewerDef, sight, 60);
LAST(SpeleoWorldDef, max_props, 112);
SIZE(SpeleoBiome, 80);
SIZE(SpeleoBuffer, 24);
SIZE(SpeleoBytes, 16);
SIZE(SpeleoCapsule, 56);
SIZE(SpeleoDensityCube, 64);
SIZE(SpeleoDensityVolume, 16);
SIZE(SpeleoDirtyBox, 32);
SIZE(SpeleoEffect, 72);
SIZE(SpeleoError, 2048);
SIZE(SpeleoEvents, 240);
SIZE(SpeleoHit, 96);
SIZE(SpeleoJob, 48);
SIZE(SpeleoMesh, 152);
SIZE(SpeleoOrb, 32);
SIZE(SpeleoOutcome, 80);
SIZE(SpeleoPassage, 64);
SIZE(SpeleoPassages, 24);
SIZE(SpeleoPath, 24);
SIZE(SpeleoPiece, 120);
SIZE(SpeleoPlace, 264);
SIZE(SpeleoProp, 128);
SIZE(SpeleoRecords, 24);
SIZE(SpeleoResident, 72);
SIZE(SpeleoRock, 72);
SIZE(SpeleoRoute, 56);
SIZE(SpeleoSample, 40);
SIZE(SpeleoStats, 232);
SIZE(SpeleoStratum, 192);
SIZE(SpeleoString, 16);
SIZE(SpeleoVec3, 24);
SIZE(SpeleoVertex, 24);
SIZE(SpeleoViewInfo, 152);
SIZE(SpeleoWalk, 48);
SIZE(SpeleoYield, 40);
SIZE(SpeleoZone, 80);

int main(void) {
    SpeleoError error;
    SpeleoSpec* spec;
    SpeleoWorldDef def;
    SpeleoWorld* world;
    SpeleoViewerDef viewer;
    SpeleoEvents events;
    size_t meshes = 0;
    int frame;

#define TRY(call) if ((call) != SPELEO_STATUS_OK) return fprintf(stderr, "%s\n", error.message), 1
    TRY(speleo_check_version(SPELEO_ABI_VERSION, &error));
    TRY(speleo_spec_load("maze", &spec, &error));
    TRY(speleo_world_def_defaults(&def, sizeof def, &error));
    def.spec = spec;
    TRY(speleo_world_create(&def, &world, &error));
    TRY(speleo_spec_destroy(spec, &error));
    TRY(speleo_viewer_def_defaults(&viewer, sizeof viewer, &error));
    TRY(speleo_set_viewer(world, 1, &viewer, NULL, &error));
    for (frame = 0; frame < 100 && meshes == 0; frame++) {
        TRY(speleo_step(world, SPELEO_LOCKSTEP, &events, &error));
        meshes += events.meshes_added_count;
    }
    TRY(speleo_world_destroy(world, &error));
    return meshes == 0;
}
