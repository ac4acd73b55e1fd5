package physics

import (
	"bytes"
	"testing"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/encoding/bodyprop"
	"github.com/entrain/entrain/shape"
)

// declareDamping declares an existing field as a property for the rest of a test.
func declareDamping(t *testing.T, format int) {
	declared := bodyProperties
	t.Cleanup(func() { bodyProperties = declared })
	bodyProperties = bodyprop.Bind[BodyDef]([]bodyprop.Property{{ID: 1, Format: format, Field: "LinearDamping", Name: "trial", Max: 5}})
}

func worldWithDamping(t *testing.T, damping float32) *World {
	w, _ := NewWorld(Settings{})
	if _, err := w.Add(BodyDef{Shape: shape.Sphere(1), Motion: Kinematic, LinearDamping: damping}); err != nil {
		t.Fatal(err)
	}
	return w
}

func TestANewPropertyChangesOnlyTheBodiesThatUseIt(t *testing.T) {
	plain, damped := worldWithDamping(t, 0), worldWithDamping(t, 2)
	keyframe := plain.AppendKeyframe(nil, nil)
	declareDamping(t, 2)
	if w := worldWithDamping(t, 0); w.Hash() != plain.Hash() || !bytes.Equal(w.AppendKeyframe(nil, nil), keyframe) {
		t.Error("a body that does not use the property has another hash or keyframe")
	}
	w := worldWithDamping(t, 2)
	if w.Hash() == damped.Hash() {
		t.Error("the hash leaves out the property")
	}
	data := w.AppendKeyframe([]byte("x"), nil)
	if data[0] != 'x' || data[1] != 2 {
		t.Fatalf("the keyframe starts with %x, want format 2 after the x", data[:2])
	}
	data[1] = 1
	if _, err := LoadKeyframe(data[1:], nil); err == nil {
		t.Error("a keyframe of format 1 may hold a property of format 2")
	}
	if _, err := w.Add(BodyDef{Shape: shape.Sphere(1), LinearDamping: 6}); err == nil {
		t.Error("a value out of range is accepted")
	}
}

func TestADeclaredPropertyIsLoaded(t *testing.T) {
	declareDamping(t, 1)
	w := worldWithDamping(t, 2)
	loaded, err := LoadKeyframe(w.AppendKeyframe(nil, nil), nil)
	if err != nil || loaded.Hash() != w.Hash() {
		t.Errorf("the keyframe gives another world, or the error %v", err)
	}
	client, _ := NewWorld(Settings{})
	err = syncWorld{client}.LoadDefinition(1, syncWorld{w}.AppendDefinition(nil, 1, nil), nil)
	if err != nil || (syncWorld{client}).DefinitionHash(1) != (syncWorld{w}).DefinitionHash(1) {
		t.Errorf("replication gives another body, or the error %v", err)
	}
}

func TestAnEmptyPropertyListIsRefused(t *testing.T) {
	var w bitpack.Writer
	w.Bits(propertiesFollow, 2)
	w.Count(0)
	writeParameters(&w, &BodyDef{})
	r := bitpack.NewReader(w.Data())
	readParameters(r, &BodyDef{}, 1)
	if r.Err() == nil {
		t.Error("it was read")
	}
}
