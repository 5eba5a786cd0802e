"""Keywords and regions in XMP sidecars."""
