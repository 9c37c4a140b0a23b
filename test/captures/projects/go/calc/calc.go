package calc

import "os"

var _ = os.Exit

func init() {
	// ON LOAD
}

func Add(a, b int) int {
	// ON CALL
	return a + b
}
