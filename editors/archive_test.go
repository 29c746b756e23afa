package editors

import "testing"

func TestNeovimOpensAnArchivesEntry(t *testing.T) { runNeovim(t, "archive.lua") }
