"""Logic bricks in play: sensors fire controllers, which turn actuators on and off."""
