package editors

import "testing"

func TestNeovimQuickFixes(t *testing.T) { runNeovim(t, "fixes.lua") }
