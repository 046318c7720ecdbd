"""What people read: TensorBoard, the log, progress bars and pages."""
