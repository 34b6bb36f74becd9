"""Pure functions from pixels or landmarks to the numbers that a head reads."""
