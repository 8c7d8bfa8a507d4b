package kernels

import "github.com/throng/throng/internal/halfplane"

// Plane returns the half-plane that avoid finds for agent i and its j-th neighbour.
func (b *Block) Plane(i, j int) halfplane.Plane {
	rank, neighbor := int32(b.First+i), b.Neighbors[i+j*stride]
	return b.between(&b.Bodies[rank], &b.Bodies[neighbor], neighbor-rank, b.Urgency[i+j*b.UrgencyStride], b.Shares[i+j*stride])
}
