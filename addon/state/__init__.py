"""What the add-on knows of play and of the user's choices for it. No file stores any of it."""
