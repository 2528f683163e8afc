"""Laws over sequences whose denoiser, h and conditionals are known exactly."""
