"""What is drawn over the game: lines in the scene, and text on the screen."""
