package editors

import "testing"

func TestNeovimNeverGoesStale(t *testing.T) { runNeovim(t, "daemon.lua") }
