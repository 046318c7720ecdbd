"""The encoder, the network and the checkpoint file."""
