"""The Showdown simulator: its install, its subprocess and its data. Only this knows of Node."""
