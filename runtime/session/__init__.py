"""What outlasts a scene: the schedule of a tick, input, audio, saves, scripts, replay and bake."""
