"""Pictures, encoders and engines: plain Python on arrays, paths and dataclasses."""
