package bridge

import (
	"encoding/json"
	"errors"

	"github.com/entrain/entrain/internal/match/property"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// pickRange is how far a pick reaches, in metres.
const pickRange = 500

// pageRequest is a request to the manager, with an id that the page chose.
type pageRequest struct {
	ID      uint64
	Request json.RawMessage
}

type ray struct{ Origin, Direction property.Vector }

// pick is where a ray meets a body. The body is "0" if it meets none.
type pick struct {
	Body  string          `json:"body"`
	Point property.Vector `json:"point"`
	At    property.Vector `json:"at"` // the point in the body's frame
}

// sendRequest sends a request to the manager. If the client rejects it, the page gets a refusal at once.
func (b *Bridge) sendRequest(a *pageRequest) {
	var (
		request manager.Request
		number  uint64
	)
	err := json.Unmarshal(a.Request, &request)
	if err == nil {
		number, err = b.client.Ask(request)
	}
	if err != nil {
		b.changes.Answers = append(b.changes.Answers, manager.Answer{Request: a.ID, Reason: err.Error()})
		return
	}
	if b.requestIDs == nil {
		b.requestIDs = map[uint64]uint64{}
	}
	b.requestIDs[number] = a.ID
}

func (b *Bridge) onAnswer(answer manager.Answer) {
	number := answer.Request
	answer.Request = b.requestIDs[number]
	delete(b.requestIDs, number)
	b.changes.Answers = append(b.changes.Answers, answer)
}

func (b *Bridge) pick(r *ray) error {
	if b.client.Match() == nil {
		return errors.New("the client is not in a sector")
	}
	world := b.client.Match().World()
	hit, err := world.CastRay(vec.Vec3(r.Origin), vec.Vec3(r.Direction).Unit().Scale(pickRange), physics.Query{})
	pose, _ := world.Pose(hit.Body)
	b.changes.Pick = &pick{idText(hit.Body), property.Vector(hit.Point), property.Vector(pose.Rotation.Unrotate(hit.Point.Sub(pose.Position)))}
	return err
}
