package ws

import (
	"context"
	"encoding/json"
	"testing"
)

func FuzzSignal(f *testing.F) {
	f.Add([]byte(`{"offer": "v=0", "refusal": "no"}`))
	echo := func(_ context.Context, _ Remote, offer string) Signal { return Signal{Answer: offer} }
	f.Fuzz(func(t *testing.T, text []byte) {
		p := peer{hub: &Hub{config: Config{Answer: echo}}}
		got := p.answer(t.Context(), 0, text)
		if got != (Signal{Answer: got.Answer}) || got.Answer != "" && !json.Valid(text) {
			t.Fatalf("the answer is %+v", got)
		}
	})
}
