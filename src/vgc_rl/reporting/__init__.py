"""TensorBoard, the log and progress bars."""
