"""The window's side of writing plugins: reloading, stopping, listing and checking them."""
