"""What `import vgc_rl` offers. No call exits, or leaves a process behind."""
