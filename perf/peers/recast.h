// A C face on Recast and Detour, for cgo.
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct PeerMesh PeerMesh;

// Both return NULL if Recast cannot build the mesh. Monotone regions bake sooner, and watershed ones search sooner.
PeerMesh *peerFromCells(const uint8_t *costs, int width, int height, int monotone);
PeerMesh *peerFromLevel(const float *vertices, int vertexCount, const int *triangles, int triangleCount, int monotone);
void peerFree(PeerMesh *mesh);

// Six numbers a pair: x, y and z of each end. The length is negative where the path falls short.
void peerFindPaths(PeerMesh *mesh, const float *pairs, int count, float *lengths);
// Writes the middle of each polygon, on the floor, unless points is NULL. Returns their number.
int peerMiddles(PeerMesh *mesh, float *points);

#ifdef __cplusplus
}
#endif
