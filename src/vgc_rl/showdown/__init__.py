"""Installs and runs the Showdown simulator, and reads its data. All use of Node is here."""
