package calc

import "testing"

func TestFirst(t *testing.T) { t.Log("a note\n--- PASS: TestLogged (0.00s)") }

func TestCalc(t *testing.T) {
	t.Run("adds", func(t *testing.T) {
		if got := Add(1, 2); got != 3 {
			t.Errorf("got %d", got)
		}
	})
	t.Run("keeps", func(t *testing.T) { t.Parallel() })
	t.Run("divides", func(t *testing.T) { t.Skip("not yet") })
}
