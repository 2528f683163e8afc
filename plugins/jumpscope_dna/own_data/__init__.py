"""From a user's file to a `Dataset`: records, then windows, then a target."""
