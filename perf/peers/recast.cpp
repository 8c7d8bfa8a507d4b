#include "recast.h"

#include <cmath>
#include <memory>
#include <vector>

#include <recastnavigation/DetourNavMeshBuilder.h>
#include <recastnavigation/DetourNavMeshQuery.h>
#include <recastnavigation/Recast.h>

struct PeerMesh {
	dtNavMesh mesh;
	dtNavMeshQuery query;
	std::vector<dtPolyRef> corridor;
	std::vector<float> corners;
};

namespace {

// The settings of Recast's demo, which are the defaults of mesh.BakeConfig too.
const float voxelSize = 0.3f, voxelHeight = 0.2f, slope = 45, simplification = 1.3f;
const int headroom = 10, climb = 4, radius = 2, mergeArea = 400, longestEdge = 40;
const int mostNodes = 65535;

template <class T> using Owned = std::unique_ptr<T, void (*)(T *)>;

// finish takes solid voxels on to a mesh. Flat ground is neither eroded nor given heights.
PeerMesh *finish(rcContext &context, rcHeightfield &solids, bool flat, bool monotone) {
	Owned<rcCompactHeightfield> open(rcAllocCompactHeightfield(), rcFreeCompactHeightfield);
	Owned<rcContourSet> contours(rcAllocContourSet(), rcFreeContourSet);
	Owned<rcPolyMesh> polys(rcAllocPolyMesh(), rcFreePolyMesh);
	Owned<rcPolyMeshDetail> detail(rcAllocPolyMeshDetail(), rcFreePolyMeshDetail);
	bool built = rcBuildCompactHeightfield(&context, headroom, climb, solids, *open) &&
		(flat || rcErodeWalkableArea(&context, radius, *open)) &&
		(monotone ? rcBuildRegionsMonotone(&context, *open, 0, 0, mergeArea)
		          : rcBuildDistanceField(&context, *open) && rcBuildRegions(&context, *open, 0, 0, mergeArea)) &&
		rcBuildContours(&context, *open, simplification, flat ? 0 : longestEdge, *contours) &&
		rcBuildPolyMesh(&context, *contours, DT_VERTS_PER_POLYGON, *polys) &&
		(flat || rcBuildPolyMeshDetail(&context, *polys, *open, 6 * voxelSize, voxelHeight, *detail));
	if (!built) return nullptr;

	std::vector<unsigned short> flags(polys->npolys, 1);
	dtNavMeshCreateParams params = {};
	params.verts = polys->verts, params.vertCount = polys->nverts;
	params.polys = polys->polys, params.polyCount = polys->npolys, params.nvp = polys->nvp;
	params.polyFlags = flags.data(), params.polyAreas = polys->areas;
	params.detailMeshes = detail->meshes;
	params.detailVerts = detail->verts, params.detailVertsCount = detail->nverts;
	params.detailTris = detail->tris, params.detailTriCount = detail->ntris;
	params.cs = polys->cs, params.ch = polys->ch, params.walkableClimb = climb * polys->ch;
	params.buildBvTree = true;
	rcVcopy(params.bmin, polys->bmin);
	rcVcopy(params.bmax, polys->bmax);
	unsigned char *data;
	int size;
	auto peer = std::make_unique<PeerMesh>();
	if (!dtCreateNavMeshData(&params, &data, &size) || dtStatusFailed(peer->mesh.init(data, size, DT_TILE_FREE_DATA)) ||
		dtStatusFailed(peer->query.init(&peer->mesh, rcMin(polys->npolys + 1, mostNodes))))
		return nullptr;
	peer->corridor.resize(polys->npolys);
	peer->corners.resize(3 * (polys->npolys + 2));
	return peer.release();
}

} // namespace

PeerMesh *peerFromCells(const uint8_t *costs, int width, int height, int monotone) {
	rcContext context(false);
	rcHeightfield solids;
	const float low[3] = {0, -1, 0}, high[3] = {float(width), 1, float(height)};
	if (!rcCreateHeightfield(&context, solids, width, height, low, high, 1, 1)) return nullptr;
	for (int y = 0; y < height; y++)
		for (int x = 0; x < width; x++)
			if (costs[y * width + x] != 255) rcAddSpan(&context, solids, x, y, 0, 1, RC_WALKABLE_AREA, 1);
	return finish(context, solids, true, monotone);
}

PeerMesh *peerFromLevel(const float *vertices, int vertexCount, const int *triangles, int triangleCount, int monotone) {
	rcContext context(false);
	rcHeightfield solids;
	float low[3], high[3];
	int width, depth;
	rcCalcBounds(vertices, vertexCount, low, high);
	rcCalcGridSize(low, high, voxelSize, &width, &depth);
	std::vector<unsigned char> areas(triangleCount);
	rcMarkWalkableTriangles(&context, slope, vertices, vertexCount, triangles, triangleCount, areas.data());
	if (!rcCreateHeightfield(&context, solids, width, depth, low, high, voxelSize, voxelHeight) ||
		!rcRasterizeTriangles(&context, vertices, vertexCount, triangles, areas.data(), triangleCount, solids, climb))
		return nullptr;
	rcFilterLowHangingWalkableObstacles(&context, climb, solids);
	rcFilterLedgeSpans(&context, headroom, climb, solids);
	rcFilterWalkableLowHeightSpans(&context, headroom, solids);
	return finish(context, solids, false, monotone);
}

void peerFree(PeerMesh *mesh) { delete mesh; }

void peerFindPaths(PeerMesh *peer, const float *pairs, int count, float *lengths) {
	const float reach[3] = {1.5f, 1.5f, 1.5f};
	const dtQueryFilter filter;
	for (int i = 0; i < count; i++) {
		dtPolyRef from = 0, to = 0;
		float start[3], goal[3];
		int polys = 0, corners = 0;
		lengths[i] = -1;
		peer->query.findNearestPoly(pairs + 6 * i, reach, &filter, &from, start);
		peer->query.findNearestPoly(pairs + 6 * i + 3, reach, &filter, &to, goal);
		peer->query.findPath(from, to, start, goal, &filter, peer->corridor.data(), &polys, peer->corridor.size());
		if (polys == 0) continue;
		float *points = peer->corners.data();
		peer->query.findStraightPath(start, goal, peer->corridor.data(), polys, points, nullptr, nullptr, &corners, peer->corners.size() / 3);
		if (peer->corridor[polys - 1] != to) continue;
		lengths[i] = 0;
		for (float *p = points + 3; p < points + 3 * corners; p += 3)
			lengths[i] += std::sqrt(rcSqr(p[0] - p[-3]) + rcSqr(p[2] - p[-1]));
	}
}

int peerMiddles(PeerMesh *peer, float *points) {
	const dtMeshTile *tile = static_cast<const dtNavMesh &>(peer->mesh).getTile(0);
	for (int i = 0; points && i < tile->header->polyCount; i++) {
		const dtPoly &poly = tile->polys[i];
		float middle[3] = {};
		for (int v = 0; v < poly.vertCount; v++) rcVmad(middle, middle, tile->verts + 3 * poly.verts[v], 1.0f / poly.vertCount);
		peer->query.closestPointOnPoly(peer->mesh.getPolyRefBase(tile) | i, middle, points + 3 * i, nullptr);
	}
	return tile->header->polyCount;
}
