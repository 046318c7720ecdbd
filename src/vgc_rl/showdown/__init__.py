"""Everything that touches Node: install, subprocess, dex tables and teams."""
