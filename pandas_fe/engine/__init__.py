"""Running steps: choosing columns, fitting, replaying, and the state that travels with a frame."""
