"""What the panels of all three experiments share."""
