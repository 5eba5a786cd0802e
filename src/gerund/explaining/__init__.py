"""Why a photo got its answer."""
