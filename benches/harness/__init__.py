"""The parts of `benches/run` and `benches/instructions`."""
