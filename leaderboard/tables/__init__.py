"""This package takes a board's tables off the site: as exports, and as dated snapshots."""
