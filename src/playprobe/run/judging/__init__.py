"""Runs in which nothing is played: rules judge a recording or a live stream."""
