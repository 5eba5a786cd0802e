"""From how a video moves to any action's name."""
