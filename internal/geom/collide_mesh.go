package geom

import "github.com/entrain/entrain/vec"

// collideMesh handles a mesh or a height field, and a convex shape. With onPath, that moves along s.path.
func (s *Scratch) collideMesh(a, b *Shape, pose vec.Pose, margin float32, onPath bool) {
	slop := slopOf(b, b)
	s.a = convex{}
	s.b.place(b, pose)
	s.clip.reset(margin, slop)
	s.meshContacts.runs = s.meshContacts.runs[:0]
	query := newContactQuery(a, b, pose, margin, slop)
	s.meshContacts.triangles = a.mesh.appendNear(s.meshContacts.triangles[:0], &query)
	var cache planeCache
	for _, triangle := range s.meshContacts.triangles {
		first := len(s.clip.points)
		normal := s.collideTriangle(a, triangle, &cache)
		run := pointRun{first: first}
		if onPath && len(s.clip.points) > first {
			normal, run.lead, run.face = s.followTriangle(a, triangle, first, normal, &cache)
		}
		if points := s.clip.points[first:]; len(points) > 0 {
			// B's own vertices keep their ids from one triangle to the next.
			for i := range points {
				if id := points[i].ID; id != witnessID && id&(crossingBit|ownerB) != ownerB {
					points[i].ID = scramble(scramble(id)+uint32(triangle.index())) | crossingBit
				}
			}
			run.normal = normal.narrow()
			s.meshContacts.add(run, points)
		}
	}
	s.mergeMeshContacts(slop)
}
