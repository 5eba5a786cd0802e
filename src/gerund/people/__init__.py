"""Finding people in pictures, and following them through video."""
