"""The networks, and the file formats that store them."""
