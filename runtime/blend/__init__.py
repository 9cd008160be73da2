"""The user's file: its settings, its conversion, and the game data of BGE and UPBGE."""
