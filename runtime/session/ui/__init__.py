"""The HUD and menus. They are laid out and worked with no window, and come out as a draw list."""
