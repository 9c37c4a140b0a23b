"""Household accounts."""
