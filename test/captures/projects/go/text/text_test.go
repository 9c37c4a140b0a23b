package text

import "testing"

func TestShouts(t *testing.T) {}
