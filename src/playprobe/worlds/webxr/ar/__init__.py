"""AR apps, played with an emulated phone that follows a path through a scanned room."""
