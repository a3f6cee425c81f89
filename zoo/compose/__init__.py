"""Turns strategies into one graph of steps, fits each step once, and applies them."""
