"""From tracks to players: who is who, and where they are while offscreen."""
